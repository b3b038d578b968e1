"""Tests for upgrading the built-in lexicons."""

from dataclasses import replace

from lexicon.entries import compute_entry_key
from lexicon.formats import builtin
from lexicon.services.builtin_lexicons import install_lexicon
from tests.lexicon.conftest import get_scores
from tests.lexicon.services.conftest import delete_entry, update_entry


def test_starter_upgrade_changes_only_the_entries_that_a_child_did_not_override(team_lexicon):
    edited_key, deleted_key, inherited_key = (
        compute_entry_key("sentiment", term) for term in ("جميل", "رائع", "ممتاز")
    )
    update_entry(team_lexicon, edited_key, score=-1)
    delete_entry(team_lexicon, deleted_key)
    upgraded_entries = [
        replace(entry, score=5, note="new")
        for entry in builtin.load_builtin_entries("starter")
        if entry.key in (edited_key, deleted_key, inherited_key)
    ]
    base_lexicon = team_lexicon.parent.parent
    install_lexicon("starter", base_lexicon, upgraded_entries, "another file hash")
    assert get_scores(team_lexicon) == {edited_key: -1, inherited_key: 5}
