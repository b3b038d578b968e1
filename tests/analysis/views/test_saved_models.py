"""Saving a run's model, and applying, downloading and deleting it."""

import json

import pytest
from django.urls import reverse

from analysis.models import SavedModel
from tests.analysis.pages import read_download

NEGATIVE_TEXT = "فاشل وزفت"


@pytest.fixture
def saved_model(researcher, noisy_dataset, execute_run, run_pending_jobs):
    researcher.post(reverse("save_model", args=[execute_run(noisy_dataset).pk]))
    run_pending_jobs()
    return SavedModel.objects.get()


def test_page_and_downloaded_file_give_the_same_prediction(researcher, saved_model, run_arsa, tmp_path):
    context = researcher.post(saved_model.get_absolute_url(), {"text": NEGATIVE_TEXT}).context
    predicted_label, probability = context["probabilities"][0]
    assert predicted_label == "negative"
    assert context["token_attribution"].segments[0].contribution < 0

    (tmp_path / "model").write_bytes(read_download(researcher.get(reverse("download_model", args=[saved_model.pk]))))
    process = run_arsa("score", "-", "--model", "model", "--format", "jsonl", stdin=NEGATIVE_TEXT.encode())
    assert json.loads(process.out)["confidence"] == pytest.approx(probability, abs=1e-4)


def test_applying_a_model_creates_a_run_that_excludes_training_texts_and_survives_the_models_deletion(
    researcher, saved_model, noisy_dataset, create_dataset, run_pending_jobs
):
    training_text = noisy_dataset.reviews.first().text
    dataset = create_dataset(f"text,label\nرائع لذيذ,\n{NEGATIVE_TEXT},negative\n{training_text},positive\n", "Other")
    researcher.post(reverse("apply_model", args=[saved_model.pk]), {"dataset": dataset.pk})
    run_pending_jobs()
    run = dataset.runs.filter_finished().get()
    predicted_labels = run.predictions.order_by("review").values_list("predicted_label", flat=True)
    assert list(predicted_labels[:2]) == ["positive", "negative"]
    assert (run.metrics["all"]["reviews"], run.metrics["left_out"]) == (1, {"unlabelled": 1, "seen": 1})

    researcher.post(reverse("delete_model", args=[saved_model.pk]))
    assert not SavedModel.objects.exists()
    assert researcher.get(run.get_absolute_url()).status_code == 200
