"""Listing, accepting and rejecting the lexicon edits that are suggested for a dataset."""

from itertools import islice
from typing import NamedTuple

import numpy as np
from django.db import transaction

from analysis.context import ScoringContext
from analysis.corpus import Corpus
from analysis.engine.curation.candidates import NO_INDEX, Candidates
from analysis.engine.curation.ranking import EditRanker, Suggestion, compute_subject_key
from analysis.engine.explanation.keywords import count_texts_by_item
from analysis.engine.scoring import occurrences
from analysis.engine.scoring.incremental import UNDECIDED
from analysis.models import RejectedSuggestion
from arsa_site.accounts.models import User
from arsa_site.core.cache import LRUCache
from lexicon.edits import Edit
from lexicon.entries import Entry
from lexicon.models import Action, ChangeSet, EntryVersion, Lexicon
from lexicon.services import change_sets

QUEUE_SIZE = 6

_queue_cache: LRUCache[list[Suggestion]] = LRUCache(2)
_candidates_cache: LRUCache[Candidates] = LRUCache(3)


class UnknownWord(NamedTuple):
    """A word that matches no entry, and the number of working reviews that contain it."""

    term: str
    review_count: int


def _load_excluded_subjects(scoring_context: ScoringContext) -> frozenset[str]:
    """Return the subject keys of the dataset's rejected suggestions, and of accepted ones that are still in effect."""
    dataset = scoring_context.corpus.dataset
    rejected_subjects = RejectedSuggestion.objects.filter(dataset=dataset).values_list("subject", flat=True)
    accepted_terms = EntryVersion.objects.filter(
        lexicon__in=[lexicon for lexicon in scoring_context.workbench.chain if not lexicon.builtin],
        replaced_in=None,
        change_set__in=ChangeSet.objects.filter(action=Action.SUGGESTION, dataset_id=dataset.pk),
    ).values_list("term", flat=True)
    return frozenset({*rejected_subjects, *(compute_subject_key(Entry("", term)) for term in accepted_terms)})


def _get_candidates(corpus: Corpus, review_mask: np.ndarray) -> Candidates:
    """Return the candidate entries in the reviews that the boolean array `review_mask` selects.

    The cache key contains the mask and not the labels. A cached value therefore survives relabelling, and serves both
    the suggestions and the unknown words if every working review is labelled positive or negative.
    """
    return _candidates_cache.get(
        (corpus.dataset.texts_cache_key, np.packbits(review_mask).tobytes()),
        lambda: Candidates(corpus.tokens, np.flatnonzero(review_mask), corpus.metadata_words),
    )


def list_suggestions(scoring_context: ScoringContext, limit: int = QUEUE_SIZE) -> list[Suggestion]:
    """Return up to `limit` suggested edits, best first, or none if no working review is positive or negative."""
    corpus = scoring_context.corpus
    if not corpus.working_signs.any():
        return []
    excluded_subjects = _load_excluded_subjects(scoring_context)

    def rank_suggestions() -> list[Suggestion]:
        scored_texts = scoring_context.scored_texts
        candidates = _get_candidates(corpus, corpus.working_signs != UNDECIDED)
        ranker = EditRanker(scored_texts, corpus.working_signs, scoring_context.zero_rule, candidates)
        suggestions = ranker.iter_suggestions(scored_texts, excluded_subjects, scoring_context.lexicon.layer)
        return list(islice(suggestions, limit))

    cache_key = (
        corpus.dataset.texts_cache_key,
        corpus.dataset.labels_version,
        scoring_context.workbench.lexicon_revisions,
        scoring_context.preset,
        scoring_context.zero_rule,
        excluded_subjects,
        limit,
    )
    return _queue_cache.get(cache_key, rank_suggestions)


@transaction.atomic
def accept_suggestion(
    scoring_context: ScoringContext, edit: Edit, target: Lexicon | None, actor: User
) -> ChangeSet | None:
    """Save `edit` to `target`, or to the dataset's domain lexicon if `target` is None.

    Return the change set, or None if the edit changes nothing.
    """
    return change_sets.apply_edits(
        lexicon=target or scoring_context.get_or_create_domain_lexicon(actor),
        edits=[edit],
        action=Action.SUGGESTION,
        author=actor,
        dataset_id=scoring_context.corpus.dataset.pk,
    )


def reject_suggestion(scoring_context: ScoringContext, edit: Edit, actor: User) -> None:
    """Exclude the term of `edit` from the dataset's suggestions."""
    RejectedSuggestion.objects.get_or_create(
        dataset=scoring_context.dataset, subject=compute_subject_key(edit.entry), defaults={"author": actor}
    )


def list_unknown_words(scoring_context: ScoringContext, limit: int) -> list[UnknownWord]:
    """Return up to `limit` words that match no entry, most frequent first. The reviews need no labels.

    The forms of a lemma count as one word. Words with a rejected or accepted suggestion are excluded.
    """
    corpus = scoring_context.corpus
    candidates = _get_candidates(corpus, corpus.working)
    group_ids = scoring_context.scored_texts.occurrences.group_ids.take(candidates.token_indices)
    is_unknown = (
        (group_ids == occurrences.UNKNOWN) & (candidates.lemma_ids != NO_INDEX) & (candidates.span_lengths == 1)
    )
    text_indices = corpus.tokens.text_indices.take(candidates.token_indices[is_unknown])
    review_counts = count_texts_by_item(candidates.lemma_ids[is_unknown], text_indices, len(candidates.entries))
    excluded_subjects = _load_excluded_subjects(scoring_context)
    unknown_words = (
        UnknownWord(candidates.entries[lemma_id].term, int(review_counts[lemma_id]))
        for lemma_id in np.argsort(-review_counts, kind="stable").tolist()
        if review_counts[lemma_id] and compute_subject_key(candidates.entries[lemma_id]) not in excluded_subjects
    )
    return list(islice(unknown_words, limit))
