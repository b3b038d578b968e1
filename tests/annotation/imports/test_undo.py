"""Tests of undoing label imports, and of the conditions that prevent an undo."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from analysis.engine.presets import STANDARD
from analysis.runs.execution import start_run
from annotation.imports.undo import undo_batch
from annotation.models import Annotator, Campaign, Dataset, ImportBatch
from arsa_site.core.errors import InputError
from tests.annotation.page_actions import submit_label_import
from tests.annotation.samples import INITIAL_CSV


def test_undoing_a_label_import_restores_the_final_labels(admin, run_pending_jobs, import_reviews, export_reviews):
    import_reviews(INITIAL_CSV)
    initial_records = export_reviews()
    submit_label_import(admin, b"id,annotator,label\na,huda,neg\nb,huda,pos\n", dataset=Dataset.objects.get().pk)
    run_pending_jobs()
    assert export_reviews(columns="label") == ["negative", "positive"]
    admin.post(reverse("undo_import", args=[ImportBatch.objects.last().pk]))
    assert export_reviews() == initial_records
    run_pending_jobs()
    assert (Campaign.objects.count(), Annotator.objects.count()) == (0, 0)


def test_undo_is_rejected_while_a_run_is_pending(create_dataset, team_lexicon):
    dataset = create_dataset("text\nالأكل لذيذ\n")
    start_run(dataset=dataset, lexicon=team_lexicon, preset=STANDARD, method="lexicon", settings={}, owner=None)
    with pytest.raises(InputError, match="A job is running"):
        undo_batch(batch=dataset.import_batches.get(), actor=None)


def test_undo_is_rejected_if_a_completed_run_uses_the_reviews(
    run_command, import_reviews, admin, run_pending_jobs, team_lexicon
):
    import_reviews(INITIAL_CSV)
    form = {
        "dataset": Dataset.objects.get().pk,
        "lexicon": team_lexicon.pk,
        "preset": "standard",
        "method": "lexicon",
        "seed": 0,
    }
    admin.post(reverse("new_run"), form)
    run_pending_jobs()
    with pytest.raises(CommandError, match="cannot be undone"):
        run_command("undo_import", "R")
