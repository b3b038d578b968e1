"""Tests for comparing a file with the lexicon that it is imported into."""

import pytest

from lexicon.edits import Edit
from lexicon.entries import Entry, Form, compute_entry_key
from lexicon.formats.reader import read_lexicon
from lexicon.models import Action
from lexicon.services import change_sets, exports, imports, revisions
from tests.lexicon.services.conftest import update_entry

KEY = compute_entry_key("sentiment", "فخم")


@pytest.fixture
def compute_diff(tmp_path):
    """Return a function that compares the CSV `content` with `lexicon`."""

    def compute_csv_diff(lexicon, content):
        path = tmp_path / "words.csv"
        path.write_text(content)
        return imports.compute_import_diff(lexicon, read_lexicon(path))

    return compute_csv_diff


def export_csv(lexicon):
    return b"".join(exports.export_lexicon(revisions.load_current_revisions(lexicon), "csv")).decode()


def test_own_export_changes_nothing_after_a_head_word_is_renamed_and_reused(make_lexicon, compute_diff):
    lexicon = make_lexicon(Entry(KEY, "فخم", 4))
    update_entry(lexicon, KEY, term="فاخر")
    change_sets.apply_edits(lexicon=lexicon, edits=[Edit(None, Entry(f"{KEY}-2", "فخم", 2))], action=Action.EDIT)
    assert compute_diff(lexicon, export_csv(lexicon)) == imports.ImportDiff(unchanged_count=2)


def test_own_export_changes_nothing_for_duplicate_head_words(make_lexicon, compute_diff):
    lexicon = make_lexicon(*(Entry(f"{KEY}-{suffix}", "فخم", suffix % 5 + 1) for suffix in range(2, 13)))
    assert compute_diff(lexicon, export_csv(lexicon)) == imports.ImportDiff(unchanged_count=11)


def test_former_head_word_matches_a_renamed_entry_unless_the_file_has_the_current_one(make_lexicon, compute_diff):
    lexicon = make_lexicon(Entry(KEY, "فخم", 4))
    update_entry(lexicon, KEY, term="فاخر")
    assert compute_diff(lexicon, "term,score\nفخم,4\n") == imports.ImportDiff(unchanged_count=1)
    [edit] = compute_diff(lexicon, "term,score\nفخم,2\nفاخر,4\n").conflicts
    assert (edit.before, edit.after.key, edit.after.term) == (None, f"{KEY}-2", "فخم")


def test_blank_score_preserves_a_score_with_the_stated_polarity(make_lexicon, compute_diff):
    lexicon = make_lexicon(Entry(KEY, "فخم", 5), Entry("poor", "رديء", -5))
    diff = compute_diff(lexicon, "term,score,polarity\nفخم,,positive\nرديء,-3,negative\n")
    assert [(edit.after.term, edit.after.score) for edit in diff.changes] == [("رديء", -3)]
    assert diff.unchanged_count == 1


def test_file_confirms_a_synonym_but_never_removes_a_confirmation(make_lexicon, compute_diff):
    lexicon = make_lexicon(Entry(KEY, "فخم", 5, forms=(Form("فاخر", confirmed=False), Form("راق"))))
    [edit] = compute_diff(lexicon, "term,score,confirmed_synonyms,synonyms\nفخم,5,فاخر,راق\n").changes
    assert edit.after.forms == (Form("فاخر"), Form("راق"))


def save_revert(change_set):
    edits = change_sets.plan_revert(change_set).clean_edits
    return change_sets.apply_edits(lexicon=change_set.lexicon, edits=edits, action=Action.REVERT, reverts=change_set)


def test_reverted_import_can_be_repeated_without_conflicts(make_lexicon, compute_diff):
    lexicon = make_lexicon(Entry(KEY, "فخم", 5))
    content = "term,score\nفخم,4\nرديء,-3\n"
    diff = compute_diff(lexicon, content)
    save_revert(change_sets.apply_edits(lexicon=lexicon, edits=diff.additions + diff.changes, action=Action.IMPORT))
    assert (len(diff.additions), len(diff.changes)) == (1, 1)
    assert compute_diff(lexicon, content) == diff


def test_edit_that_a_revert_restores_is_a_conflict(make_lexicon, compute_diff):
    lexicon = make_lexicon(Entry(KEY, "فخم", 5))
    content = "term,score\nفخم,4\n"
    save_revert(save_revert(update_entry(lexicon, KEY, score=1)))
    conflicts = compute_diff(lexicon, content).conflicts
    save_revert(change_sets.apply_edits(lexicon=lexicon, edits=conflicts, action=Action.IMPORT))
    assert len(conflicts) == 1
    assert compute_diff(lexicon, content).conflicts == conflicts
