"""The estimators of the lexicon methods."""

from analysis.engine.estimators import MajorityClassifier, OrdinalClassifier

TEXTS = ["جيد مقبول كارثة", "رائع ممتاز فاشل"]  # each has two positive terms and one negative term


def test_majority_predicts_the_polarity_with_more_terms():
    assert MajorityClassifier().fit(TEXTS, [1, -1]).predict(TEXTS).tolist() == [1, 1]


def test_ordinal_rules_give_priority_to_a_negative_term():
    assert OrdinalClassifier().fit(TEXTS, [1, -1]).predict(TEXTS).tolist() == [-1, -1]
