"""The extension points through which a lower layer calls an app above it.

Apps register hooks in `AppConfig.ready()`. A hook is registered by import path and imported on first use, so
that starting a command does not import every app's code.
"""

from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any


class Registry:
    """A mapping from stable names to lazily imported objects.

    >>> formats = Registry("format")
    >>> formats.register("json", "json:dumps")
    >>> formats.load("json")([1])
    '[1]'
    """

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.import_paths: dict[str, str] = {}

    def register(self, name: str, import_path: str) -> None:
        """Register the object at `import_path`, "module:attribute". Raise ValueError if `name` has another object."""
        if self.import_paths.setdefault(name, import_path) != import_path:
            raise ValueError(f"The {self.kind} {name!r} is already registered as {self.import_paths[name]!r}.")

    def require_name(self, name: str) -> str:
        """Return `name`. Raise LookupError if it is not registered."""
        if name not in self.import_paths:
            raise LookupError(f"No {self.kind} is registered as {name!r}.")
        return name

    def load(self, name: str) -> Any:
        """Import and return the object registered as `name`."""
        return resolve_name(self.import_paths[self.require_name(name)])

    def __iter__(self) -> Iterator[str]:
        return iter(self.import_paths)


# `Task` objects. `Job.task` stores the name, so renaming one needs a migration.
TASKS = Registry("task")
# Functions that a job distributes to other workers. See `arsa_site.jobs.subtasks`.
SUBTASKS = Registry("subtask")
# Functions without parameters that every worker calls hourly.
PERIODIC_TASKS = Registry("periodic task")
# Functions that take a `Job` that is about to be retried, and raise InputError to prevent that.
RETRY_CHECKS = Registry("retry check")
# Functions without parameters that run after the migrations, whenever a process starts.
SETUP_STEPS = Registry("setup step")
# `DeletionTarget` subclasses, by `Deletion.kind`.
DELETION_TARGETS = Registry("deletion target")
# Implementations of a lower layer's protocol, such as `lexicon.evidence.Evidence`.
PROVIDERS = Registry("provider")
