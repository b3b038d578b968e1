"""Tests for the check that compares scores with review labels."""

from lexicon.catalogue import Catalogue
from lexicon.checks.findings import CONTRADICTED_SCORE_CHECK
from lexicon.entries import Entry, Snapshot
from lexicon.evidence import Usage


def test_score_is_not_flagged_if_class_imbalance_explains_the_opposite_labels():
    catalogue = Catalogue(Snapshot([Entry("a", "رخيص", -3, pos="adjective")]))
    usage_by_key = {"a": Usage(review_count=20, positive_count=17, negative_count=3)}
    balanced_total = Usage(review_count=200, positive_count=100, negative_count=100)
    imbalanced_total = Usage(review_count=200, positive_count=170, negative_count=30)
    assert len(list(CONTRADICTED_SCORE_CHECK.check_usage(usage_by_key, balanced_total, catalogue))) == 1
    assert list(CONTRADICTED_SCORE_CHECK.check_usage(usage_by_key, imbalanced_total, catalogue)) == []
