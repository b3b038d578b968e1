"""The ranking of suggested lexicon edits."""

import numpy as np

from analysis.engine.curation.candidates import Candidates
from analysis.engine.curation.ranking import EditRanker
from analysis.engine.scoring.incremental import UNDECIDED, ScoredTexts
from lexicon.arabic.tokenise import tokenise

# Pairs of a text and its true sign. زفت is in the starter lexicon, while طرقنش and زرقون are invented words.
REVIEWS = [("مكان جميل", 1)] * 20 + [("مكان زفت", -1)] * 12 + [("مكان طرقنش", -1)] * 10 + [("مكان زرقون", -1)] * 10


def compute_suggestions(matcher, reviews=REVIEWS, rejected_subjects=(), excluded_words=()):
    """Return the suggestions for `reviews` by term, best first."""
    texts, true_signs = zip(*reviews, strict=True)
    scored_texts = ScoredTexts(tokenise(texts), matcher)
    candidates = Candidates(scored_texts.tokens, np.flatnonzero(true_signs), excluded_words)
    ranker = EditRanker(scored_texts, np.array(true_signs), "C2", candidates)
    suggestions = ranker.iter_suggestions(scored_texts, rejected_subjects, layer=1)
    return {suggestion.edit.entry.term: suggestion for suggestion in suggestions}


def test_an_incorrect_sign_and_a_missing_word_rank_first_with_plausible_scores(matcher):
    suggestions = compute_suggestions(matcher)

    assert list(suggestions)[:2] == ["جميل", "زفت"]
    assert suggestions["جميل"].edit.after.score in (2, 3, 4)
    assert len(suggestions["جميل"].impact.fixed) == 20
    assert suggestions["زفت"].is_general
    assert not suggestions["طرقنش"].is_general
    assert -3 <= suggestions["طرقنش"].edit.after.score < 0


def test_rejected_subjects_and_excluded_words_are_not_suggested(matcher):
    suggestions = compute_suggestions(matcher, rejected_subjects={"زفت"}, excluded_words={"زرقون"})
    assert "زفت" not in suggestions
    assert "زرقون" not in suggestions


def test_a_word_that_occurs_only_in_unlabelled_reviews_is_not_suggested(matcher):
    reviews = [(text, UNDECIDED if "زرقون" in text else sign) for text, sign in REVIEWS]
    assert "زرقون" not in compute_suggestions(matcher, reviews)
