"""The record of a soft deletion, and the base model and manager of the models that support it."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, override

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

RETENTION_PERIOD = timedelta(days=30)


class Deletion(models.Model):
    """The soft deletion of one dataset or lexicon, the target.

    Rows whose `deletion` field refers to this row are hidden, and otherwise unchanged. They are the target and, for a
    lexicon, the lexicons that are based on it.
    """

    class Kind(models.TextChoices):
        DATASET = "dataset", _("Dataset")
        LEXICON = "lexicon", _("Lexicon")

    kind = models.CharField(max_length=10, choices=Kind)
    target_id = models.BigIntegerField()
    name = models.CharField(max_length=120)
    deleted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    is_final = models.BooleanField(default=False)  # the purge has started, so the target cannot be restored
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def expires(self) -> datetime:
        """The time after which the target is purged automatically."""
        return self.created + RETENTION_PERIOD


class SoftDeleteManager(models.Manager[Any]):
    """A default manager that excludes soft-deleted rows from every query. `_base_manager` includes them."""

    @override
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(deletion=None)


class Deletable(models.Model):
    """A model whose rows can be soft-deleted. A row is deleted if its `deletion` is set."""

    deletion = models.ForeignKey(Deletion, models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        abstract = True

    @override
    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        """Validate the constraints, including those that involve `deletion` even if `exclude` contains it.

        Names must be unique among the undeleted rows. A ModelForm would skip that constraint, because it has no
        `deletion` field.
        """
        super().validate_constraints({*(exclude or ())} - {"deletion"})
