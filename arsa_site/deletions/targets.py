"""The interface through which the deletion services handle a dataset or a lexicon without importing its app."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Self

from django.db.models import QuerySet

from arsa_site.core import hooks
from arsa_site.core.messages import Message
from arsa_site.jobs.models import Job

MAX_LISTED_NAMES = 5


@dataclass
class Dependents:
    """The objects of one kind, such as runs, that are deleted together with a target."""

    code: str  # the key in the API's response
    label: str  # untranslated
    count: int
    names: list[str] = field(default_factory=list)  # of at most `MAX_LISTED_NAMES` objects

    @classmethod
    def from_queryset(cls, code: str, label: str, rows: QuerySet[Any]) -> Self:
        """Return the count of `rows` and the names of the oldest ones. Their model must have a `name` field."""
        names = rows.order_by("pk").values_list("name", flat=True)[:MAX_LISTED_NAMES]
        return cls(code, label, rows.count(), list(names))


class DeletionTarget(ABC):
    """The operations on one dataset or lexicon that deleting, restoring and purging it require.

    `hooks.DELETION_TARGETS` has one subclass per `Deletion.Kind`. The row `pk` of `model` may already be deleted.
    """

    model: Any

    def __init__(self, pk: int) -> None:
        self.pk = pk

    def list_with_descendants(self) -> QuerySet[Any]:
        """Return the target and the rows of the same model that are based on it, including deleted rows."""
        return self.model._base_manager.filter(pk=self.pk)

    @abstractmethod
    def list_dependents(self) -> list[Dependents]:
        """Return the objects that are deleted with the target, grouped by kind, for the user to confirm."""

    @abstractmethod
    def list_progress_querysets(self) -> list[QuerySet[Any]]:
        """Return the target's rows in the largest tables. A purge reports the deleted fraction of them as progress."""

    @abstractmethod
    def list_active_jobs(self) -> QuerySet[Job]:
        """Return the queued and running jobs that use the target or its dependents."""

    @abstractmethod
    def list_warnings(self) -> list[Message]:
        """Return the other consequences of the deletion, for the user to confirm."""

    def acquire_lock(self) -> AbstractContextManager[None]:
        """Return a context manager that holds the lock which the target's other writers use. The default has none."""
        return nullcontext()

    def get_delete_error(self) -> Message | None:
        """Return the reason why the target cannot be deleted, or None."""
        return None

    def get_restore_error(self) -> Message | None:
        """Return the reason why the target cannot be restored, or None."""
        return None

    def delete_caches(self) -> None:  # noqa: B027
        """Delete the target's data that is neither in a table nor in a FileField. The default does nothing."""


def get_deletion_target(kind: str, pk: int) -> DeletionTarget:
    """Return the `DeletionTarget` of the row `pk`. `kind` is a value of `Deletion.Kind`."""
    return hooks.DELETION_TARGETS.load(kind)(pk)
