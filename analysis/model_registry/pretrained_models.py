"""The allowlist of pretrained models that runs may use. Only an admin can start the download of a new model."""

from django.db import transaction
from django.urls import reverse

from analysis.engine.neural import extra, hub
from analysis.engine.settings import BASE_MODEL, ENCODER, PRETRAINED, Setting
from analysis.model_registry.embeddings import delete_embeddings
from analysis.models import PretrainedModel
from arsa_site.accounts.access import ADMIN_ROLES
from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job

SUGGESTED_MODELS = {
    PRETRAINED.default: _("A classifier for dialect and tweets: positive, negative or neutral."),
    BASE_MODEL.default: _("An encoder to fine-tune, trained on standard, dialectal and classical Arabic."),
    ENCODER.default: _("Small and multilingual. For embeddings, or to fine-tune without a GPU."),
}


def list_allowed_models(setting: Setting) -> list[PretrainedModel]:
    """Return the allowed models that are valid for `setting`: its default, then encoders, then classifiers.

    PRETRAINED requires a classifier. The other settings require an encoder, which a classifier can also serve as.
    """
    models = [model for model in PretrainedModel.objects.all() if model.labels or setting != PRETRAINED]
    return sorted(models, key=lambda model: (model.name != setting.default, bool(model.labels)))


def start_model_download(*, name: str, owner: User) -> Job:
    """Enqueue the job that downloads and allows the model `name`. Raise InputError if packages are missing."""
    extra.require_packages()
    title = Message(_("Download model %(name)s"), {"name": name})
    return jobs.enqueue_unique_job(
        task="allow_pretrained_model", title=title, owner=owner, name=name, owner_id=owner.pk
    )


@transaction.atomic
def remove_pretrained_model(*, model: PretrainedModel) -> None:
    """Remove `model` from the allowlist, and delete its cached embeddings.

    Its finished runs remain, as do its files in the Hugging Face cache, which other programs share.
    """
    model.delete()
    transaction.on_commit(lambda: delete_embeddings(model.version))


def _allow_pretrained_model(attempt: Attempt, name: str, owner_id: int) -> None:
    """Download the model `name` and allow it. It is loaded first, so that a fault fails this job instead of a run."""
    model_files = hub.fetch_model(name, attempt.report_progress)
    from analysis.engine.neural import transformer  # imports PyTorch, which is optional

    attempt.report_progress(0.8)
    labels = transformer.read_model_labels(model_files)
    transformer.load_transformer(model_files, bool(labels))
    if len(model_files.name) > hub.MAX_NAME_LENGTH:
        raise InputError(hub.INVALID_NAME_MESSAGE, name=name)
    with attempt.begin_final_transaction(reverse("pretrained_models")):
        fields = {
            "version": model_files.version,
            "labels": labels,
            "byte_count": model_files.byte_count,
            "owner_id": owner_id,
        }
        PretrainedModel.objects.get_or_create(name=model_files.name, defaults=fields)


ALLOW_PRETRAINED_MODEL = Task(_allow_pretrained_model, roles=ADMIN_ROLES)
