"""Tests for saving and reverting change sets, including inheritance from a parent lexicon."""

from dataclasses import replace

import pytest

from arsa_site.core.errors import InputError
from lexicon.edits import Edit, merge_entries
from lexicon.entries import Entry, Form, compute_entry_key
from lexicon.models import Action, Lexicon
from lexicon.services import change_sets
from tests.lexicon.conftest import get_non_base_entries, get_scores
from tests.lexicon.services.conftest import delete_entry, update_entry

FINE = Entry("fine", "جيد", 3)
POOR = Entry("poor", "رديء", -3)


def revert_change_set(change_set):
    """Save the non-conflicting edits that revert `change_set`, and return the revert plan."""
    plan = change_sets.plan_revert(change_set)
    change_sets.apply_edits(lexicon=change_set.lexicon, edits=plan.clean_edits, action=Action.REVERT)
    return plan


def test_child_edits_override_the_parent_without_modifying_it(make_lexicon):
    parent = make_lexicon(FINE, POOR)
    child = make_lexicon(parent=parent, name="Apps")
    update_entry(child, "fine", score=1)
    delete_entry(child, "poor")
    update_entry(parent, "fine", score=5)
    assert get_scores(child) == {"fine": 1}
    assert get_scores(parent) == {"fine": 5, "poor": -3}


def test_reverted_override_inherits_later_edits_of_the_parent(make_lexicon):
    parent = make_lexicon(FINE)
    child = make_lexicon(parent=parent, name="Apps")
    revert_change_set(update_entry(child, "fine", score=1))
    update_entry(parent, "fine", score=5)
    assert get_scores(child)["fine"] == 5


def test_one_outdated_edit_rolls_back_the_whole_change_set(make_lexicon):
    lexicon = make_lexicon(FINE, POOR)
    update_entry(lexicon, "poor", score=-1)
    with pytest.raises(change_sets.EditConflictError):
        change_sets.apply_edits(lexicon=lexicon, edits=[Edit(FINE, None), Edit(POOR, None)], action=Action.BULK)
    assert len(get_non_base_entries(lexicon)) == 2
    assert lexicon.change_sets.count() == 3


def test_revert_preserves_later_edits_and_reports_conflicts(make_lexicon):
    lexicon = make_lexicon(FINE, POOR)
    edits = [Edit(entry, replace(entry, score=0)) for entry in (FINE, POOR)]
    change_set = change_sets.apply_edits(lexicon=lexicon, edits=edits, action=Action.BULK)
    update_entry(lexicon, "fine", note="later")
    update_entry(lexicon, "poor", score=-5)
    plan = revert_change_set(change_set)
    assert [edit.entry.key for edit in plan.conflicting_edits] == ["poor"]
    assert get_non_base_entries(lexicon) == {"fine": replace(FINE, note="later"), "poor": replace(POOR, score=-5)}


def test_builtin_lexicon_cannot_be_edited(db):
    with pytest.raises(InputError, match="built-in"):
        update_entry(Lexicon.objects.get(builtin="starter"), compute_entry_key("sentiment", "جميل"), score=1)


def save_merge(lexicon):
    """Merge POOR into FINE with a score of 1, and return the change set."""
    edits = [Edit(FINE, replace(merge_entries(FINE, [POOR]), score=1)), Edit(POOR, None)]
    return change_sets.apply_edits(lexicon=lexicon, edits=edits, action=Action.MERGE)


@pytest.mark.parametrize(("include_conflicts", "expected_score"), [(False, 5), (True, 3)])
def test_reverted_merge_removes_the_merged_forms_despite_a_conflict(make_lexicon, include_conflicts, expected_score):
    lexicon = make_lexicon(FINE, POOR)
    change_set = save_merge(lexicon)
    update_entry(lexicon, "fine", score=5)
    edits = change_sets.plan_revert(change_set).list_edits(include_conflicts=include_conflicts)
    change_sets.apply_edits(lexicon=lexicon, edits=edits, action=Action.REVERT)
    assert get_non_base_entries(lexicon) == {"fine": replace(FINE, score=expected_score), "poor": POOR}


def test_reverted_merge_removes_an_edited_merged_form_and_preserves_a_later_form(make_lexicon):
    lexicon = make_lexicon(FINE, POOR)
    change_set = save_merge(lexicon)
    update_entry(lexicon, "fine", forms=(Form(POOR.term, "variant"), Form("طيب")))
    revert_change_set(change_set)
    assert get_non_base_entries(lexicon) == {"fine": replace(FINE, forms=(Form("طيب"),)), "poor": POOR}
