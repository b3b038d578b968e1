"""Hooks are registered by import path, so only loading them detects a moved or renamed object."""

from importlib import import_module

import pytest

from arsa_site.core import hooks
from arsa_site.deletions.models import Deletion
from arsa_site.deletions.targets import DeletionTarget
from arsa_site.jobs.execution import Task

REGISTRIES = [value for value in vars(hooks).values() if isinstance(value, hooks.Registry)]


@pytest.mark.parametrize("registry", REGISTRIES, ids=lambda registry: registry.kind)
def test_every_registered_name_loads_an_object_of_the_expected_type(registry):
    assert list(registry), f"No app registers a {registry.kind}"
    for name in registry:
        hook = registry.load(name)
        if registry is hooks.TASKS:
            assert isinstance(hook, Task), name
        elif registry is hooks.DELETION_TARGETS:
            assert issubclass(hook, DeletionTarget), name
        else:
            assert callable(hook), name


def test_every_task_name_that_the_migration_stores_is_registered():
    task_names = import_module("arsa_site.jobs.migrations.0003_registered_task_names").TASK_NAMES
    assert set(task_names.values()) - set(hooks.TASKS) == set()


def test_every_kind_of_deletion_has_a_target():
    assert set(hooks.DELETION_TARGETS) == set(Deletion.Kind.values)


def test_a_name_can_be_registered_again_only_with_the_same_import_path():
    registry = hooks.Registry("format")
    registry.register("json", "json:dumps")
    registry.register("json", "json:dumps")
    with pytest.raises(ValueError, match="'json' is already registered as 'json:dumps'"):
        registry.register("json", "json:loads")


def test_loading_an_unregistered_name_raises_lookup_error():
    with pytest.raises(LookupError, match="No format is registered as 'xml'"):
        hooks.Registry("format").load("xml")
