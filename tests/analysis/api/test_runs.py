"""The REST API for runs and their predictions."""

import io

import pandas as pd
import pytest

from analysis.models import Run


def test_a_researcher_can_export_a_runs_errors_but_not_its_held_out_predictions(demo_dataset, create_api_client):
    researcher = create_api_client("researcher")
    run = Run.objects.first()
    researcher.call_api("get", f"runs/{run.pk}/export/?held_out=true", status=403)
    errors = pd.read_parquet(io.BytesIO(researcher.call_api("get", f"runs/{run.pk}/export/?format=parquet&wrong=true")))
    listed_errors = researcher.list_results(f"runs/{run.pk}/predictions/", wrong=True)
    assert list(errors["id"]) == [prediction["external_id"] for prediction in listed_errors]
    assert len(errors) == run.error_count


def test_exported_features_and_term_contributions_sum_to_the_lexicon_score(demo_dataset, create_api_client):
    admin = create_api_client("admin")
    content = admin.call_api("get", f"runs/{Run.objects.first().pk}/export/?format=jsonl&held_out=true")
    rows = pd.read_json(io.BytesIO(content), lines=True)
    working_rows = rows[rows["split"] == "working"]
    assert len(rows) == demo_dataset.review_count
    assert rows["terms"].count() == len(working_rows) < len(rows)  # held-out reviews have no terms
    contribution_sums = [sum(term["adds"] for term in terms) for terms in working_rows["terms"]]
    assert contribution_sums == pytest.approx(list(working_rows["lexicon_score"]))
    assert list(rows["F1"] + rows["F2"]) == pytest.approx(list(rows["lexicon_score"]))


def test_a_run_accepts_only_valid_settings_of_its_method(demo_dataset, create_api_client, run_pending_jobs):
    researcher = create_api_client("researcher")
    body = {"dataset": demo_dataset.pk, "method": "hybrid", "preset": "paper"}
    researcher.call_api("post", "runs/", body | {"settings": {"threshold": -1}}, status=400)
    misspelling_error = researcher.call_api("post", "runs/", body | {"settings": {"treshold": 3}}, status=400)
    assert "threshold" in misspelling_error["detail"]
    researcher.call_api("post", "runs/", body | {"settings": {"threshold": 3}})
    run_pending_jobs()
    assert researcher.list_results("runs/", method="hybrid")[0]["settings"]["threshold"] == 3


def test_a_run_rejects_a_choice_that_its_method_would_ignore(noisy_dataset, team_lexicon, create_api_client):
    researcher = create_api_client("researcher")
    ordinal_body = {"dataset": noisy_dataset.pk, "method": "ordinal"}
    error = researcher.call_api("post", "runs/", ordinal_body | {"preset": "paper"}, status=400)
    assert "uses the preset ordinal" in error["detail"]
    researcher.call_api("post", "runs/", ordinal_body | {"preset": "ordinal"})

    sweep_body = {"dataset": noisy_dataset.pk, "method": "fff"}
    researcher.call_api("post", "runs/", sweep_body | {"settings": {"classifiers": []}}, status=400)
    researcher.call_api("post", "runs/", sweep_body)
    assert Run.objects.get(method="fff").settings["classifiers"] == ["naive_bayes", "logistic", "svm"]
