"""The input validation and the token weights that the estimators share."""

import numpy as np
import pytest

from analysis.engine import estimators
from tests.analysis.reviews import CUE_WORDS, generate_separable_reviews


@pytest.mark.parametrize(
    "model",
    [
        estimators.BestClassifier(lexicon_features=False),
        estimators.TermClassifier(),
        estimators.TermClassifier(reduction="pca", size=5),
        estimators.InducedClassifier(rounds=0),
        estimators.TfidfClassifier(classifier="ridge", min_df=2),
    ],
    ids=str,
)
def test_token_weights_sum_to_the_log_odds_minus_those_of_an_empty_text(model):
    texts, labels = generate_separable_reviews()
    analysed_texts = model.fit(texts, labels).analyse_texts([f"{texts[0]} {CUE_WORDS['negative'][0]}", ""])
    probabilities, token_weights, _bounds = model.predict_analysed_texts(analysed_texts, explain=True)
    log_odds = np.log(probabilities[:, 1] / probabilities[:, 0])
    assert token_weights.sum() == pytest.approx(log_odds[0] - log_odds[1], abs=0.01)
    assert token_weights[0] > 0 > token_weights[-1]


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("ab", [0, 1], "texts must be an iterable of str, got a single str"),
        (["a", None], [0, 1], r"texts\[1\] must be str, got NoneType"),
        (["a", "b"], ["good", "good"], r"y must contain at least two classes, got \['good'\]"),
    ],
)
def test_an_invalid_training_set_is_rejected(texts, labels, message):
    with pytest.raises(ValueError, match=message):
        estimators.BestClassifier().fit(texts, labels)
