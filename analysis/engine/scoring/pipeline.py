"""The scorer's entry points, from texts or tokens to terms and total scores.

Scores, features and breakdowns are all derived from the same `Terms`, so they always agree.
"""

from collections.abc import Sequence

import numpy as np

from analysis.engine.scoring.garbage_collection import pause_garbage_collection
from analysis.engine.scoring.matching import SCORE_SCALE, Matcher
from analysis.engine.scoring.rules import RULE_FUNCTIONS
from analysis.engine.scoring.terms import Terms
from analysis.engine.scoring.units import Units
from analysis.engine.scoring.vocabulary import Vocabulary
from lexicon.arabic.tokenise import Tokens, tokenise


@pause_garbage_collection()
def score_texts(texts: Sequence[str], matcher: Matcher) -> np.ndarray:
    """Return the total score of each text, as floats of shape (text_count,).

    >>> from analysis.engine.presets import STANDARD
    >>> from lexicon.entries import Entry, Kind, Snapshot
    >>> lexicon = Snapshot([Entry("good", "جيد", 2), Entry("very", "جدا", kind=Kind.INTENSIFIER)])
    >>> score_texts(["جيد", "جيد جدا", "فندق"], Matcher(lexicon, STANDARD)).tolist()
    [2.0, 3.0, 0.0]
    """
    return compute_total_scores(analyse_texts(texts, matcher))


@pause_garbage_collection()
def analyse_texts(texts: Sequence[str], matcher: Matcher, *, spans: bool = False) -> Terms:
    """Tokenise and score `texts`, and return their terms. If `spans` is true, tokens keep their character offsets."""
    tokens = tokenise(texts, spans=spans)
    return apply_rules(tokens, Vocabulary(tokens, matcher))


@pause_garbage_collection()
def apply_rules(tokens: Tokens, vocabulary: Vocabulary) -> Terms:
    """Return the terms of `tokens`, with every rule of the preset applied. `vocabulary` must have the same word ids."""
    terms = Terms(Units(tokens, vocabulary))
    for rule, apply_rule in RULE_FUNCTIONS.items():
        if rule in vocabulary.matcher.preset.rules:
            apply_rule(terms)
    return terms


def sum_by_text(terms: Terms, values: np.ndarray) -> np.ndarray:
    """Sum `values`, of shape (term_count,), within each text, and return the sums with shape (text_count,)."""
    return np.bincount(terms.text_indices, values, minlength=len(terms.units.tokens))


def compute_total_scores(terms: Terms) -> np.ndarray:
    """Return the sum of each text's contributions in score points, as floats of shape (text_count,)."""
    return sum_by_text(terms, terms.contributions) / SCORE_SCALE
