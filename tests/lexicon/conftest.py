"""Fixtures and queries shared by the lexicon tests."""

import pytest

from lexicon.edits import Edit
from lexicon.models import Action, Lexicon
from lexicon.services import change_sets, revisions


@pytest.fixture
def make_lexicon(db):
    """Return a function that creates a lexicon with `entries`, as a child of `parent` or else of the base lexicon."""

    def create_lexicon(*entries, parent=None, name="Words"):
        parent = parent or Lexicon.objects.get(builtin="base")
        lexicon = change_sets.create_child_lexicon(name=name, parent=parent, author=None)
        change_sets.apply_edits(lexicon=lexicon, edits=[Edit(None, entry) for entry in entries], action=Action.IMPORT)
        return lexicon

    return create_lexicon


def get_non_base_entries(lexicon):
    """Return the current entries of `lexicon` by key, except those inherited from the base lexicon."""
    return {key: entry for key, entry in revisions.load_current_snapshot(lexicon).entries.items() if entry.layer}


def get_scores(lexicon):
    """Return the score of each entry of `get_non_base_entries`, by key."""
    return {key: entry.score for key, entry in get_non_base_entries(lexicon).items()}
