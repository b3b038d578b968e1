"""Exporting the score breakdowns of texts as JSON values, and a run's predictions as table rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from analysis.context import get_run_matcher
from analysis.corpus import get_corpus
from analysis.engine.explanation.breakdown import iter_terms_by_text
from analysis.engine.scoring.features import FEATURES, TOTAL_SCORE_COLUMN, compute_features
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import analyse_texts
from analysis.models import Run
from analysis.runs.explorer import PredictionFilters, get_explorer
from annotation.exports.review_rows import get_split_name
from arsa_site.db import bulk
from lexicon.polarity import get_polarity

_PREDICTION_FIELDS = ("true_label", "predicted_label", "confidence", "score", "decided_by")
_COLUMNS = (
    *("id", "text", "split"),
    *("label", "predicted", "confidence", "lexicon_score", "decided_by"),  # from _PREDICTION_FIELDS
    *FEATURES,
    "terms",
)
_BATCH_SIZE = 10_000  # reviews


class ScoreRecord(TypedDict):
    """A text's lexicon score and its breakdown, as the API returns them."""

    score: float
    label: str  # the polarity of `score`
    features: dict[str, float]  # F1 to F10
    terms: Sequence[Mapping[str, Any]]  # from `Term.as_json`; their "adds" values sum to `score`


class PredictionTable(NamedTuple):
    """The header of a prediction export, and its rows, which are computed lazily."""

    columns: Sequence[str]
    rows: Iterator[list[Any]]


def iter_score_records(texts: Sequence[str], matcher: Matcher) -> Iterator[ScoreRecord]:
    """Yield the score, features and matched terms of each of `texts`."""
    terms = analyse_texts(texts, matcher, spans=True)
    for features, text_terms in zip(compute_features(terms).tolist(), iter_terms_by_text(terms, texts), strict=True):
        score = features[TOTAL_SCORE_COLUMN]
        yield {
            "score": score,
            "label": get_polarity(score).value,
            "features": dict(zip(FEATURES, features, strict=True)),
            "terms": [term.as_json() for term in text_terms],
        }


def build_prediction_table(
    run: Run, filters: PredictionFilters, file_format: str, *, include_held_out: bool = False
) -> PredictionTable:
    """Return the predictions of `run` that match `filters`.

    A labelled held-out review could reveal an error, so it is exported only if `include_held_out` is true. Even then,
    its terms are omitted until the review is marked as seen.
    """
    explorer = get_explorer(run)
    corpus = get_corpus(run.dataset)  # the labels of `explorer.corpus` are those at the time that it was cached
    is_unlabelled = (corpus.labels == "") & (explorer.true_labels == "")
    is_unrestricted = corpus.working | is_unlabelled
    is_matching = explorer.compute_filter_mask(filters)
    redacted_ids = set(corpus.review_ids[is_matching & ~is_unrestricted].tolist())
    redacted_ids -= set(run.dataset.reviews.exclude(seen_by=None).values_list("pk", flat=True))
    review_ids = corpus.review_ids[is_matching & (is_unrestricted | include_held_out)].tolist()
    rows = _iter_rows(run, review_ids, redacted_ids, nest_terms=file_format in ("json", "jsonl"))
    return PredictionTable(_COLUMNS, rows)


def _iter_rows(run: Run, review_ids: list[int], redacted_ids: set[int], *, nest_terms: bool) -> Iterator[list[Any]]:
    """Yield a row of _COLUMNS for each review, with features and terms from the run's lexicon revisions.

    The terms are a list if `nest_terms` is true, and otherwise a JSON string. They are omitted for `redacted_ids`.
    """
    matcher = get_run_matcher(run)
    for batch_ids in bulk.iter_chunks(review_ids, _BATCH_SIZE):
        predictions = run.predictions.filter(review__in=batch_ids).order_by("review__number")
        rows = list(
            predictions.values_list("review__text", "review", "review__external_id", "held_out", *_PREDICTION_FIELDS)
        )
        records = iter_score_records([row[0] for row in rows], matcher)
        for (text, review_id, external_id, held_out, *prediction), record in zip(rows, records, strict=True):
            terms: Sequence[Mapping[str, Any]] | str | None
            if review_id in redacted_ids:
                terms = None if nest_terms else ""
            else:
                terms = record["terms"] if nest_terms else bulk.as_json(record["terms"])
            yield [external_id, text, get_split_name(held_out), *prediction, *record["features"].values(), terms]
