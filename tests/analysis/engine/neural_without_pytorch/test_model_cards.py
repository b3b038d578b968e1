"""Identification of public corpora."""

import pytest

from analysis.engine.neural import model_cards
from benchmarks.labelled import build_starter_method_input, load_labelled_reviews


@pytest.mark.parametrize(
    ("filename", "corpus_name"),
    [("astd/Tweets.txt", "ASTD"), ("arsarcasm-v2/testing_data.csv", "ArSarcasm"), ("elsahar/PROD.csv", "ElSahar")],
)
def test_a_public_corpus_is_identified_by_its_texts_under_any_name(corpora_directory, filename, corpus_name):
    duplicate_keys = build_starter_method_input(*load_labelled_reviews(filename)).duplicate_keys
    assert model_cards.identify_corpora(["unrelated name"], duplicate_keys) == {corpus_name}
