"""The template context for lists of reviews with highlighted terms, such as the reviews that an edit changes."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np

from analysis.context import ScoringContext
from analysis.engine.explanation.breakdown import Breakdown, build_breakdowns
from analysis.engine.scoring.incremental import ScoredTexts
from analysis.views.lookups import build_context_query
from annotation.models import Review
from arsa_site.accounts.access import Request
from arsa_site.web.pagination import get_page

REVIEWS_PER_PAGE = 10


class ReviewRow(TypedDict):
    """One row of `analysis/examples.html`."""

    review: Review
    breakdown: Breakdown
    previous_score: float | None  # the score before the change, or None if the list shows no change
    is_fixed: NotRequired[bool]  # whether the change fixes the prediction instead of breaking it


def build_review_rows(
    scoring_context: ScoringContext,
    text_indices: Sequence[int] | np.ndarray,
    scored_texts: ScoredTexts,
    before: ScoredTexts | None = None,
) -> list[ReviewRow]:
    """Return a row for each of `text_indices`, with its breakdown under `scored_texts` and its score under `before`."""
    review_ids = scoring_context.corpus.review_ids[np.asarray(text_indices, np.intp)].tolist()
    review_by_id = Review.objects.select_related("label").in_bulk(review_ids)
    reviews = [review_by_id[review_id] for review_id in review_ids]
    breakdowns = build_breakdowns([review.text for review in reviews], scored_texts.matcher)
    return [
        {"review": review, "breakdown": breakdown, "previous_score": before.scores[text_index] if before else None}
        for review, text_index, breakdown in zip(reviews, text_indices, breakdowns, strict=True)
    ]


def paginate_changed_reviews(
    request: Request, scoring_context: ScoringContext, before: ScoredTexts, after: ScoredTexts
) -> dict[str, Any]:
    """Return the context of `analysis/changed_reviews.html`: a page of the broken reviews, then the fixed ones."""
    impact = scoring_context.compute_impact(before, after)
    page = get_page(request, [*impact.broken.tolist(), *impact.fixed.tolist()], REVIEWS_PER_PAGE)
    rows = build_review_rows(scoring_context, page.items, after, before)
    for text_index, row in zip(page.items, rows, strict=True):
        row["is_fixed"] = text_index in impact.fixed
    return {
        "impact": impact,
        "page": page,
        "rows": rows,
        "context_query": build_context_query(request, scoring_context),
    }
