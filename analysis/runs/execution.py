"""Starting, repeating and resuming runs, and the job that executes one.

A run records the lexicon's revisions when it is requested, so later edits do not affect it.
"""

import platform
from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from typing import Any, TypedDict

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from analysis.context import get_run_matcher
from analysis.engine.contract import Checkpoint, MethodInput
from analysis.engine.evaluation import evaluator
from analysis.engine.evaluation.evaluator import Evaluation
from analysis.engine.evaluation.metrics import EvaluationMetrics
from analysis.engine.methods import METHODS, SAVED_MODEL_METHOD
from analysis.engine.presets import Preset
from analysis.model_registry import saved_models
from analysis.model_registry.embeddings import SiteEmbeddingStore
from analysis.models import Prediction, Run, SavedModel
from analysis.runs import predictions
from analysis.runs.shards import ShardCoordinator, run_subtasks
from analysis.samples import RunSample, count_revisions_from_dataset
from annotation.models import Dataset
from arsa_site import __version__
from arsa_site.accounts.access import ANALYST_ROLES
from arsa_site.accounts.models import User
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, scale_progress
from arsa_site.db import bulk
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job
from arsa_site.jobs.subtasks import should_distribute
from lexicon.models import Lexicon
from lexicon.services import revisions

_RECORDED_PACKAGES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn", "nltk")
# Together, these are the fields of Run that determine its results.
_LEXICON_FIELDS = ("lexicon", "lexicon_revisions", "preset")
_EXPERIMENT_FIELDS = (
    "dataset",
    "training_dataset",
    "applied_model",
    "method",
    "settings",
    "split",
    "split_column",
    "excluded_labels",
    "recipe",
    "seed",
)


class RunMetrics(TypedDict):
    """The JSON in `Run.metrics`, which the API also returns."""

    all: EvaluationMetrics
    working: EvaluationMetrics
    held_out: EvaluationMetrics
    left_out: dict[str, int]  # the number of reviews excluded from the metrics, by key of EXCLUSION_REASONS
    edits_made_on: int  # the number of lexicon revisions that were made while working on these reviews


def start_run(
    *, lexicon: Lexicon, preset: Preset, method: str, settings: Mapping[str, Any], owner: User | None, **fields: Any
) -> Job:
    """Create a run, and enqueue its job. `fields` are further fields of Run, and must include `dataset`.

    Raise InputError, without creating anything, if the labels cannot be split as `settings` specify.
    """
    method_spec = METHODS[method]
    resolved_settings = method_spec.resolve_settings(settings)
    run = Run(
        lexicon=lexicon,
        lexicon_revisions=revisions.load_current_revisions(lexicon),
        preset=evaluator.resolve_preset(method_spec, resolved_settings, preset).as_json(),
        method=method,
        settings=resolved_settings,
        owner=owner,
        **fields,
    )
    if method_spec.needs_labels:
        sample = RunSample.from_run(run)
        evaluator.validate_split(method_spec, resolved_settings, sample.labels, sample.duplicate_keys, sample.test_mask)
    return _enqueue_run(run)


def repeat_run(*, run: Run, owner: User) -> Job:
    """Enqueue a new run with the same settings and lexicon revisions as `run`."""
    fields = {name: getattr(run, name) for name in (*_EXPERIMENT_FIELDS, *_LEXICON_FIELDS)}
    return _enqueue_run(Run(**fields, owner=owner))


def apply_model(*, model: SavedModel, dataset: Dataset, owner: User) -> Job:
    """Enqueue a run that predicts `dataset` with `model`, using the lexicon and preset that it was trained with."""
    fields = {name: getattr(model.run, name) for name in _LEXICON_FIELDS}
    run = Run(**fields, dataset=dataset, applied_model=model, method=SAVED_MODEL_METHOD, settings={}, owner=owner)
    return _enqueue_run(run)


@transaction.atomic
def resume_run(*, run: Run, actor: User) -> None:
    """Retry the job of a stopped run, or enqueue a new job if the run is unfinished and its job has been deleted."""
    run = Run.objects.select_for_update().get(pk=run.pk)
    if run.job:
        jobs.retry_job(run.job, actor=actor)
    elif not run.finished:
        _enqueue_run(run)


@transaction.atomic
def _enqueue_run(run: Run) -> Job:
    """Save `run`, and enqueue the job that executes it."""
    run.save()
    title = Message(_("%(method)s on %(dataset)s"), {"method": Message(run.method_label), "dataset": run.dataset.name})
    job = jobs.enqueue_job(task="execute_run", title=title, owner=run.owner, run_id=run.pk)
    run.job = job
    run.save(update_fields=["job"])
    jobs.record_created_rows(job, [run])
    return job


def _execute_run(attempt: Attempt, run_id: int) -> None:
    """Evaluate the run, write its predictions, and store its metrics, report and package versions."""
    run = Run.objects.get(pk=run_id)
    bulk.delete_rows(run.predictions.all(), attempt.begin_transaction)  # an earlier attempt may have written some
    shards = ShardCoordinator.start_if_needed(attempt, run)
    sample = RunSample.from_run(run)
    evaluation_fraction = 0.9 if run.is_trained else 0.5  # of the progress bar; writing takes the rest
    evaluation_progress = attempt.scale_progress(0, evaluation_fraction)
    writing_progress = attempt.scale_progress(evaluation_fraction, 1)
    evaluation, exclusion_counts = _evaluate_run(attempt, run, sample, shards, evaluation_progress)

    review_ids = sample.corpora[0].review_ids
    arrays = predictions.build_prediction_arrays(review_ids, evaluation)
    if shards:  # other workers write while this one computes the metrics
        shards.start_writing(arrays, evaluation.method_input.tokens)
    else:
        predictions.write_predictions(attempt, run_id, arrays, writing_progress)

    run.metrics = RunMetrics(
        all=evaluation.compute_metrics(),
        working=evaluation.compute_metrics(sample.working),
        held_out=evaluation.compute_metrics(~sample.working),
        left_out=exclusion_counts,
        edits_made_on=count_revisions_from_dataset(run),
    )
    report = evaluation.build_report()
    for plot in report.get("plots", {}).values():
        plot["reviews"] = review_ids[plot.pop("texts")].tolist()
    method_package_versions = report.pop("versions", {})
    run.report = report
    run.checkpoint = {}
    run.versions = {
        "python": platform.python_version(),
        "arsa-workbench": __version__,
        **{package: version(package) for package in _RECORDED_PACKAGES},
        **method_package_versions,
    }
    if shards:
        shards.finish_writing(writing_progress)
    with attempt.begin_final_transaction(reverse("run", args=[run_id])):
        run.finished = timezone.now()
        run.save()


def _evaluate_run(
    attempt: Attempt, run: Run, sample: RunSample, shards: ShardCoordinator | None, progress: Progress
) -> tuple[Evaluation, dict[str, int]]:
    """Run the method or apply the saved model. Return the evaluation, and the number of exclusions by reason."""
    applies_saved_model = run.method == SAVED_MODEL_METHOD
    # Unless a model is trained afterwards, reading the shards is most of the work.
    reading_fraction = 0.8 if shards and (applies_saved_model or not run.is_trained) else 0.05
    reading_progress = scale_progress(progress, 0, reading_fraction)
    shard_tokens, shard_arrays = shards.collect_read_results(reading_progress) if shards else (None, {})

    def save_checkpoint(steps: dict[str, Any], partial_report: Mapping[str, Any]) -> None:
        with attempt.begin_transaction():
            Run.objects.filter(pk=run.pk).update(checkpoint=steps, report=partial_report)

    method_input = MethodInput(
        tokens=shard_tokens or sample.load_tokens(),
        true_signs=sample.true_signs,
        working=sample.working,
        duplicate_keys=sample.duplicate_keys,
        matcher=get_run_matcher(run),
        seed=run.seed,
        progress=scale_progress(progress, reading_fraction, 1),
        label_names=sample.labels,
        test_mask=sample.test_mask,
        checkpoint=Checkpoint(run.checkpoint, save_checkpoint),
        should_explain=True,
        precomputed_features=shard_arrays.get("features"),
        subtask_runner=partial(run_subtasks, attempt) if should_distribute() else None,
        load_texts=sample.load_texts,
        source_names=(run.dataset.name, run.dataset.source),
        embedding_store=SiteEmbeddingStore(),
    )
    if applies_saved_model:
        model = SavedModel.objects.filter(pk=run.applied_model_id or 0).first()  # None if it has been deleted
        arrays = shard_arrays or saved_models.compute_predictions(model, sample.load_texts(), method_input.progress)
        return saved_models.evaluate_saved_model(model, method_input, arrays)
    method = METHODS[run.method]
    evaluation = Evaluation.run_method(method, run.settings, method_input)
    return evaluation, evaluation.count_exclusions(method.needs_labels)


def _clean_up_run(run_id: int) -> None:
    """Delete the predictions of a failed or cancelled run, and the run too unless it can resume from its checkpoint."""
    bulk.delete_rows(Prediction.objects.filter(run=run_id))
    run = Run.objects.filter(pk=run_id).first()
    if run and not run.can_resume:
        run.delete()


EXECUTE_RUN = Task(_execute_run, _clean_up_run, roles=ANALYST_ROLES)
