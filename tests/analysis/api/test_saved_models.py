"""The REST API for saved models."""

import pytest

from analysis.engine.methods import SAVED_MODEL_METHOD
from analysis.models import Run


def test_a_model_is_saved_used_for_prediction_applied_and_deleted(demo_dataset, create_api_client, run_pending_jobs):
    researcher = create_api_client("researcher")
    researcher.call_api("post", "models/", {"run": Run.objects.get().pk}, status=400)  # the demo's run is not trained
    researcher.call_api("post", "runs/", {"dataset": demo_dataset.pk, "method": "vw"})
    run_pending_jobs()
    run_id = researcher.list_results("runs/")[0]["id"]
    researcher.call_api("post", "models/", {"run": run_id})
    run_pending_jobs()

    model_path = f"models/{researcher.list_results('models/', run=run_id)[0]['id']}/"
    predictions = researcher.call_api("post", f"{model_path}predict/", {"texts": ["ممتاز ورائع", "سيء وفاشل"]})[
        "results"
    ]
    assert [prediction["label"] for prediction in predictions] == ["positive", "negative"]
    assert sum(predictions[0]["chances"].values()) == pytest.approx(1)

    researcher.call_api("post", f"{model_path}apply/", {"dataset": demo_dataset.pk})
    run_pending_jobs()
    assert researcher.list_results("runs/")[0]["method"] == SAVED_MODEL_METHOD
    researcher.call_api("delete", model_path)
    assert researcher.list_results("models/") == []
