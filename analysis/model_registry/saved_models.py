"""Saving the model of a run, and loading, applying, exporting and deleting saved models.

The engine's model storage imports scikit-learn, which is slow, so functions import it when they are called.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction

from analysis.context import get_run_matcher
from analysis.corpus import get_corpus
from analysis.engine.contract import MethodInput, MethodResult, get_class_sign
from analysis.engine.evaluation.evaluator import Evaluation
from analysis.engine.evaluation.folds import validate_class_sizes
from analysis.engine.methods import METHODS
from analysis.engine.neural import hub, model_cards
from analysis.engine.settings import get_pretrained_model_name
from analysis.model_registry.embeddings import SiteEmbeddingStore
from analysis.models import Run, SavedModel
from analysis.samples import RunSample
from arsa_site.accounts.access import ANALYST_ROLES
from arsa_site.accounts.models import User
from arsa_site.audit import log
from arsa_site.audit.models import Action
from arsa_site.core.cache import LRUCache
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job

if TYPE_CHECKING:
    from analysis.engine.stored_models import StoredModel

_model_cache: LRUCache[StoredModel] = LRUCache(2)


class ModelFile(NamedTuple):
    """The file name and content of a saved model's download."""

    name: str
    content: bytes


def start_saving_model(*, run: Run, owner: User) -> Job:
    """Enqueue the job that trains and saves the model of `run`."""
    title = Message(_("Save the model of run %(number)s"), {"number": run.pk})
    return jobs.enqueue_unique_job(task="save_model", title=title, owner=owner, run_id=run.pk, owner_id=owner.pk)


@transaction.atomic
def delete_saved_model(*, model: SavedModel, actor: User) -> None:
    """Delete `model` and its file. The runs that applied it are not deleted."""
    log.record_event(Action.REMOVE, model, actor=actor)
    model.delete()
    transaction.on_commit(lambda: model.file.delete(save=False))


def _format_file_name(model: SavedModel) -> str:
    return f"{model}.arsa-model"


def _read_model_content(model: SavedModel | None) -> bytes:
    """Return the stored file of `model`. Raise InputError if `model` is None or its file is missing."""
    if model is None or not model.file.storage.exists(model.file.name):
        raise InputError(_("The model file is missing. Save the run’s model again."))
    with model.file.open("rb") as file:
        return file.read()


def _list_class_signs(run: Run, classes: Sequence[str]) -> list[int]:
    """Return the sign of each of `classes`, from the labels of the dataset that `run` trains on."""
    sign_by_label = get_corpus(run.training_dataset or run.dataset).sign_by_label
    return [get_class_sign(name, sign_by_label) for name in classes]


def export_model_file(model: SavedModel) -> ModelFile:
    """Return `model` as an `.arsa-model` file. Format 1 content, which release 1 stored, is converted to format 2.

    The stored file is not modified. Raise InputError if it is missing, is not an archive, or cannot be converted.
    """
    from analysis.engine.learning.model_files import format2
    from analysis.engine.learning.model_files.archive import ArchiveReader
    from analysis.engine.learning.model_files.reader import read_model_file, reject_invalid_model

    content = _read_model_content(model)
    with reject_invalid_model():
        if format2.MANIFEST_NAME not in ArchiveReader(content):
            document = read_model_file(content)
            class_signs = _list_class_signs(model.run, document.classes)
            content = format2.write_document(replace(document, class_signs=class_signs))
    return ModelFile(_format_file_name(model), content)


def load_saved_model(model: SavedModel | None) -> StoredModel:
    """Return the classifier of `model`, cached in memory. `model` is None if it was deleted after a run was queued.

    Raise InputError if `model` is None, its file is missing or invalid, or its pretrained model is not allowed.
    """
    from analysis.engine.stored_models import StoredModel

    if model and (pretrained_name := get_pretrained_model_name(model.run.settings)):
        SiteEmbeddingStore().require_allowed_model(pretrained_name)
    cache_key = (model.pk, model.created) if model else None
    return _model_cache.get(cache_key, lambda: StoredModel.from_bytes(_read_model_content(model), SiteEmbeddingStore()))


def compute_predictions(model: SavedModel | None, texts: Sequence[str], progress: Progress) -> dict[str, np.ndarray]:
    """Return the predictions of `model` as arrays, which can be concatenated across consecutive slices of texts.

    "probabilities" has shape (text_count, class_count). A linear model adds "weights", with shape (token_count,).
    """
    predictions = load_saved_model(model).iter_predictions(texts, explain=True, progress=progress)
    probabilities, token_weights = zip(*predictions, strict=True)
    arrays = {"probabilities": np.array(probabilities)}
    if token_weights[0] is not None:
        arrays["weights"] = np.concatenate(token_weights)
    return arrays


def evaluate_saved_model(
    model: SavedModel | None, method_input: MethodInput, predictions: Mapping[str, np.ndarray]
) -> tuple[Evaluation, dict[str, int]]:
    """Return the evaluation of `predictions`, from `compute_predictions`, and the number of exclusions by reason.

    Every text has a prediction. The metrics exclude the texts whose label is not one of the model's classes
    ("unlabelled"), and duplicates of its training texts ("seen").
    """
    stored_model = load_saved_model(model)
    classes = stored_model.classifier.classes_
    cautions = []
    if pretrained_name := get_pretrained_model_name(stored_model.classifier.get_settings()):
        cautions = model_cards.build_overlap_warnings(
            hub.fetch_model(pretrained_name), method_input.source_names, method_input.duplicate_keys
        )
    probabilities = predictions["probabilities"]
    result = MethodResult(
        predicted=classes[np.argmax(probabilities, axis=1)],
        decided_by=np.full(len(probabilities), "model"),
        report={"cautions": [caution.as_json() for caution in cautions]},
        probabilities=probabilities,
        classes=classes.tolist(),
        token_weights=predictions.get("weights"),
    )
    has_known_label = np.isin(method_input.labels, classes)
    is_training_text = np.isin(method_input.duplicate_keys, stored_model.duplicate_keys)
    evaluated_labels = np.where(has_known_label & ~is_training_text, method_input.labels, "")
    exclusion_masks = {"unlabelled": ~has_known_label, "seen": has_known_label & is_training_text}
    exclusion_counts = {reason: int(mask.sum()) for reason, mask in exclusion_masks.items() if mask.any()}
    return Evaluation(replace(method_input, label_names=evaluated_labels), result), exclusion_counts


def _train_model(run: Run, progress: Progress) -> tuple[StoredModel, int]:
    """Train the method of `run` on every labelled review outside its predefined test set.

    Return the model and the number of training reviews, which is 0 for a method that needs no labels.
    """
    from analysis.engine.stored_models import StoredModel

    sample = RunSample.from_run(run)
    needs_labels = METHODS[run.method].needs_labels
    is_training = needs_labels & (sample.labels != "")
    if sample.test_mask is not None:
        is_training &= ~sample.test_mask
    texts = np.array(sample.load_texts(), object)[is_training].tolist()
    labels = sample.labels[is_training]
    duplicate_keys = sample.duplicate_keys[is_training]
    if needs_labels:
        validate_class_sizes(labels, duplicate_keys, 1)
    embedding_store = SiteEmbeddingStore()
    if pretrained_name := get_pretrained_model_name(run.settings):
        embedding_store.require_allowed_model(pretrained_name)
    stored_model = StoredModel.train(
        run.report["model"], get_run_matcher(run), texts, labels, duplicate_keys, embedding_store, progress
    )
    stored_model.class_signs = _list_class_signs(run, stored_model.classifier.classes_.tolist())
    return stored_model, len(texts)


def _save_model(attempt: Attempt, run_id: int, owner_id: int) -> None:
    """Train and store the model of the run, unless the run already has a saved model."""
    run = Run.objects.get(pk=run_id)
    model = SavedModel.objects.filter(run=run).first()
    if model is None:
        stored_model, review_count = _train_model(run, attempt.report_progress)
        classes = stored_model.classifier.classes_.tolist()
        model = SavedModel(run=run, classes=classes, review_count=review_count, owner_id=owner_id)
        content = ContentFile(stored_model.to_bytes())
        with attempt.begin_transaction():
            model.file.save(_format_file_name(model), content)
    with attempt.begin_final_transaction(model.get_absolute_url()):
        pass


SAVE_MODEL = Task(_save_model, roles=ANALYST_ROLES)
