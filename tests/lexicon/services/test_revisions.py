"""A property test for loading past revisions after random sequences of changes."""

from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from arsa_site.core.cache import clear_all_caches
from lexicon.edits import Edit, merge_entries
from lexicon.entries import Entry, Form, compute_entry_key
from lexicon.formats.reader import LexiconFile
from lexicon.models import Action, as_lexicon_revisions
from lexicon.services import change_sets, imports, revisions
from tests.lexicon.conftest import get_non_base_entries


def build_entry(term, score, form_texts):
    forms = tuple(Form(text) for text in form_texts - {term})
    return Entry(compute_entry_key("sentiment", term), term, score, forms=forms)


TERM_STRATEGY = st.sampled_from(["جيد", "رديء", "حسن", "مقبول", "سيء"])
ENTRY_STRATEGY = st.builds(build_entry, TERM_STRATEGY, st.integers(-5, 5), st.sets(TERM_STRATEGY, max_size=2))
# (operation, whether it edits the child lexicon, its entries, the index of the change set that it reverts)
STEP_STRATEGY = st.tuples(
    st.sampled_from(["put", "put", "delete", "merge", "import", "revert"]),
    st.booleans(),
    st.lists(ENTRY_STRATEGY, min_size=2, max_size=3, unique_by=lambda entry: entry.key),
    st.integers(0, 99),
)


def build_edits(operation, lexicon, entries, change_set_index):
    """Return the edits that `operation` makes to `lexicon`. A merge of one existing entry is a deletion."""
    current_entries = get_non_base_entries(lexicon)
    if operation == "put":
        return [Edit(current_entries.get(entries[0].key), entries[0])]
    if operation == "import":
        diff = imports.compute_import_diff(lexicon, LexiconFile(entries, []))
        return diff.additions + diff.changes + diff.conflicts
    if operation == "revert":
        history = lexicon.change_sets.order_by("pk")
        plan = change_sets.plan_revert(history[change_set_index % history.count()])
        return plan.list_edits(include_conflicts=True)
    first, *others = [current_entries[entry.key] for entry in entries if entry.key in current_entries] or [None]
    if operation == "merge" and others:
        return [Edit(first, merge_entries(first, others)), *(Edit(other, None) for other in others)]
    return [Edit(first, None)]


@given(st.lists(STEP_STRATEGY, max_size=10))
@settings(max_examples=40)
def test_every_past_revision_is_loaded_exactly_with_and_without_the_cache(make_lexicon, steps):
    with transaction.atomic():  # all examples share one database fixture, so each is rolled back
        clear_all_caches()
        parent = make_lexicon()
        child = make_lexicon(parent=parent, name="Child")
        expected_by_revisions = {}
        for operation, edits_child, entries, change_set_index in steps:
            lexicon = child if edits_child else parent
            edits = build_edits(operation, lexicon, entries, change_set_index)
            expected_entries = get_non_base_entries(lexicon)
            change_set = change_sets.apply_edits(lexicon=lexicon, edits=edits, action=Action.EDIT)
            if change_set is None:
                continue
            expected_entries |= {edit.entry.key: edit.after for edit in edits if edit.before or edit.after}
            expected_by_revisions[as_lexicon_revisions(change_set.lexicon_revisions)] = {
                key: entry for key, entry in expected_entries.items() if entry
            }
            if not edits_child:  # an edit to the parent also creates a new state of the child
                expected_by_revisions[revisions.load_current_revisions(child)] = get_non_base_entries(child)

        for use_cache in (True, False):
            for lexicon_revisions, expected_entries in expected_by_revisions.items():
                if not use_cache:
                    clear_all_caches()
                snapshot = revisions.load_snapshot(lexicon_revisions)
                assert {key: entry for key, entry in snapshot.entries.items() if entry.layer} == expected_entries
        transaction.set_rollback(True)
