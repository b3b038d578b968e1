"""A lexicon's accuracy on a dataset over its revisions, for the chart beside the suggestions."""

from functools import partial
from typing import TypedDict

from analysis.context import ScoringContext
from arsa_site.core.cache import LRUCache
from lexicon.models import ChangeSet, LexiconRevisions
from lexicon.services import revisions

MAX_CHART_POINTS = 40


class Accuracies(TypedDict):
    """The accuracy on working and on held-out reviews, or None where no review is evaluated."""

    working: float | None
    held_out: float | None


class AccuracyPoint(Accuracies):
    """The accuracies after `step` change sets."""

    step: int


_accuracy_cache: LRUCache[Accuracies] = LRUCache(2_000)


def _list_revision_history(scoring_context: ScoringContext) -> list[LexiconRevisions]:
    """Return the chain's revisions with each editable lexicon at revision 1, then after each later change set."""
    workbench = scoring_context.workbench
    editable_lexicons = [lexicon for lexicon in workbench.chain if not lexicon.builtin]
    revision_by_lexicon = dict(workbench.lexicon_revisions) | {lexicon.pk: 1 for lexicon in editable_lexicons}
    history = [tuple(revision_by_lexicon.items())]
    change_sets = ChangeSet.objects.filter(lexicon__in=editable_lexicons, revision__gt=1).order_by("pk")
    for lexicon_id, revision in change_sets.values_list("lexicon", "revision"):
        revision_by_lexicon[lexicon_id] = revision
        history.append(tuple(revision_by_lexicon.items()))
    return history


def compute_accuracy_history(scoring_context: ScoringContext) -> list[AccuracyPoint]:
    """Return the accuracies from revision 1 of the editable lexicons to the present, oldest first.

    A long history is sampled at a fixed stride, to about MAX_CHART_POINTS points. The last step is always included.
    """
    history = _list_revision_history(scoring_context)
    last_step = len(history) - 1
    # The stride is a power of two, so that the sampled steps are still cached after it increases.
    stride = 1 << (last_step // MAX_CHART_POINTS).bit_length()
    scored_texts = scoring_context.scored_texts

    def compute_accuracies(lexicon_revisions: LexiconRevisions) -> Accuracies:
        nonlocal scored_texts
        scored_texts = scored_texts.rescore_for_snapshot(revisions.load_snapshot(lexicon_revisions))
        metrics = scoring_context.compute_metrics(scored_texts)
        return {"working": metrics["working"]["accuracy"], "held_out": metrics["held_out"]["accuracy"]}

    dataset = scoring_context.corpus.dataset
    dataset_key = (dataset.pk, dataset.review_count, dataset.labels_version)
    points: list[AccuracyPoint] = []
    # Going backwards from the current scores keeps each incremental rescoring small.
    for step in sorted({*range(0, last_step, stride), last_step}, reverse=True):
        cache_key = (dataset_key, scoring_context.preset, scoring_context.zero_rule, history[step])
        accuracies = _accuracy_cache.get(cache_key, partial(compute_accuracies, history[step]))
        points.append({"step": step, **accuracies})
    return points[::-1]
