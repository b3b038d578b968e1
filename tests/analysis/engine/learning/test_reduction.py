"""The estimators of the feature reduction paper."""

from analysis.engine.estimators import InducedClassifier


def test_the_induced_lexicon_excludes_shared_rare_and_function_words():
    texts = ["قلم باب في", "قلم نهر في", "قلم باب لا", "حجر باب", "حجر بحر", "لا حجر"]
    model = InducedClassifier(rounds=1).fit(texts, list("aaabbb"))
    counts_by_class = model.learner_.pipeline_[0].counts_
    assert [model.feature_names_[counts > 0].tolist() for counts in counts_by_class] == [["قلم"], ["حجر"]]
