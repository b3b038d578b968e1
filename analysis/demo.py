"""The job that loads the demo on first start: a small dataset, a run on it, and two campaigns."""

from typing import Any

import numpy as np

from analysis.active_learning import label_issues
from analysis.context import ScoringContext
from analysis.engine.presets import PAPER, STANDARD
from analysis.engine.scoring.pipeline import score_texts
from analysis.runs.execution import start_run
from annotation.agreement.ratings import Ratings
from annotation.campaigns import lifecycle
from annotation.datasets import schemes
from annotation.imports import label_imports, review_imports, review_reader
from annotation.models import Campaign, Dataset
from arsa_site.config.paths import FIXTURES
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.tables.reader import open_table
from arsa_site.web import builtin_names
from lexicon.services.builtin_lexicons import get_default_lexicon

DATASET_NAME = builtin_names.DEMO_DATASET
REVIEWS_PATH = FIXTURES / "demo-reviews.csv"
GUIDELINES = (
    "Label the writer's **overall** opinion. Where praise and complaint meet, ask whether they would come back.\n\n"
    "صنّف رأي الكاتب **في مجمله**. وإذا اجتمع المدح والذم فاسأل: هل سيعود؟"
)


def _load_demo(attempt: Attempt) -> None:
    """Import the demo dataset and its campaign of model labels, then enqueue the demo's other jobs."""
    metadata = {"source": builtin_names.DEMO_SOURCE, "terms": "MIT", "labelled_by_model": True}
    dataset, _created = Dataset.objects.get_or_create(name=DATASET_NAME, defaults=metadata)
    if dataset.is_ready:  # a user's dataset already has the demo's name
        with attempt.begin_final_transaction(dataset.get_absolute_url()):
            return
    table = open_table(REVIEWS_PATH, review_reader.HEADERS.is_header)
    review_file = review_reader.ReviewFile(table, review_reader.infer_columns(table))
    review_imports.populate_dataset(attempt, dataset, review_file, {})
    # Votes never change a final label in either campaign, so the demo's metrics are the same in every installation.
    campaign_fields: dict[str, Any] = {
        "dataset": dataset,
        "scheme": schemes.get_builtin_scheme("two"),
        "rule": Campaign.Rule.NEVER,
    }
    model_campaign, _created = Campaign.objects.get_or_create(name=builtin_names.DEMO_MODELS, **campaign_fields)
    label_imports.stage_campaign_labels(attempt, model_campaign, *_build_model_ratings(dataset))
    with attempt.begin_final_transaction(dataset.get_absolute_url()):
        dataset.save()
        label_imports.publish_campaign(model_campaign)
        start_run(
            dataset=dataset, lexicon=get_default_lexicon(), preset=STANDARD, method="hybrid", settings={}, owner=None
        )
        practice_campaign = Campaign(
            name=builtin_names.DEMO_PRACTICE, guidelines=GUIDELINES, overlap=2, open_to_all=True, **campaign_fields
        )
        lifecycle.start_campaign(campaign=practice_campaign, users=[], filters={}, gold_count=10, owner=None)
        label_issues.start_label_issue_search(dataset=dataset, owner=None)


def _build_model_ratings(dataset: Dataset) -> tuple[Ratings, list[int]]:
    """Return the labels of three model annotators, and the review id of each rated item.

    The annotators are the dataset's imported labels and two presets. A preset skips the reviews that it scores zero.
    """
    rows = dataset.reviews.order_by("number").values_list("pk", "text", "label__position")
    review_ids, texts, label_positions = zip(*rows, strict=True)
    signs_by_annotator = {"Model: the demo's writer": np.array(label_positions) * 2 - 1}  # positions 0, 1 to -1, +1
    for preset in (STANDARD, PAPER):
        matcher = ScoringContext(None, get_default_lexicon(), preset).matcher
        signs_by_annotator[f"Model: preset {preset.name}"] = np.sign(score_texts(texts, matcher))
    signs = np.array(list(signs_by_annotator.values()))  # shape (annotator_count, review_count)
    annotator_indices, review_indices = signs.nonzero()
    label_indices = (signs[annotator_indices, review_indices] > 0).astype(int)
    ratings = Ratings(
        review_indices, annotator_indices, label_indices, list(signs_by_annotator), ["negative", "positive"], True
    )
    return ratings, list(review_ids)


LOAD_DEMO = Task(_load_demo)
