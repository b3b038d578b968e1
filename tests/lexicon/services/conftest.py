"""Editing functions shared by the service tests."""

from dataclasses import replace

from lexicon.edits import Edit
from lexicon.models import Action
from lexicon.services import change_sets
from tests.lexicon.conftest import get_non_base_entries


def update_entry(lexicon, key, **changes):
    """Save `changes` to the entry with `key`, and return the change set."""
    entry = get_non_base_entries(lexicon)[key]
    return change_sets.apply_edits(lexicon=lexicon, edits=[Edit(entry, replace(entry, **changes))], action=Action.EDIT)


def delete_entry(lexicon, key):
    change_sets.apply_edits(lexicon=lexicon, edits=[Edit(get_non_base_entries(lexicon)[key], None)], action=Action.EDIT)
