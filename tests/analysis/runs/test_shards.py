"""Distributing a run among subtasks. One worker executes all of them here, so no broker is needed."""

from django.urls import reverse

from analysis.models import Run, SavedModel
from arsa_site.jobs import subtasks


def list_predictions(run):
    fields = ("review", "true_label", "predicted_label", "score", "confidence", "runner_up_label", "weights")
    return list(run.predictions.order_by("review").values_list(*fields))


def test_sharded_run_of_a_saved_model_matches_an_unsharded_run(
    researcher, noisy_dataset, execute_run, run_pending_jobs, settings, monkeypatch
):
    researcher.post(reverse("save_model", args=[execute_run(noisy_dataset).pk]))
    run_pending_jobs()

    def apply_model():
        researcher.post(reverse("apply_model", args=[SavedModel.objects.get().pk]), {"dataset": noisy_dataset.pk})
        run_pending_jobs()
        return Run.objects.latest("pk")

    unsharded_run = apply_model()
    subtask_counts = {}
    start_subtasks = subtasks.start_subtasks

    def count_subtasks(attempt, subtask_name, arguments):
        subtask_ids = start_subtasks(attempt, subtask_name, arguments)
        subtask_counts[subtask_name] = len(subtask_ids)
        return subtask_ids

    settings.ARSA_SHARD_SIZE = 60
    monkeypatch.setattr(subtasks, "should_distribute", lambda: True)
    monkeypatch.setattr(subtasks, "start_subtasks", count_subtasks)
    sharded_run = apply_model()

    assert subtask_counts == {"read_shard": 3, "write_shard": 10}  # 150 reviews, in shards of up to 60 and 15
    assert len(list_predictions(sharded_run)) == 150
    assert list_predictions(sharded_run) == list_predictions(unsharded_run)
