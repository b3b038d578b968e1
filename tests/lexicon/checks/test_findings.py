"""Tests for the flags and fixes of every check, and for incremental rechecking."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicon.catalogue import Catalogue
from lexicon.checks.findings import Findings
from lexicon.edits import apply_rewrites
from lexicon.entries import Entry, Form, Snapshot
from lexicon.formats import builtin


def build_entry(key, term, score, *synonyms, pos="adjective", **fields):
    """Return an entry whose `synonyms` are unconfirmed."""
    return Entry(key, term, score, pos=pos, forms=tuple(Form(text, confirmed=False) for text in synonyms), **fields)


# For each check id: entries that raise exactly one flag of that check, and the flag's term.
CHECK_CASES = {
    "duplicate": ([build_entry("a", "أنيق", 3), build_entry("b", "اَنيق", 3)], "أنيق"),
    "different_scores": ([build_entry("a", "بهي", 3), build_entry("b", "وسيم", 4, "بهي")], "بهي"),
    "opposite_signs": ([build_entry("a", "رائع", 3, "مذهل"), build_entry("b", "صادم", -3, "مذهل")], "مذهل"),
    "sign_mismatch": ([build_entry("a", "قبيح", 3, polarity="negative")], "قبيح"),
    "opposite_synonym": ([build_entry("a", "مخيف", -3, "آمن"), build_entry("b", "آمن", 3)], "مخيف"),
    "oversized_synonyms": ([build_entry("a", "كبير", 1, *(f"كلمة{number}" for number in range(21)))], "كبير"),
    "zero_score": ([build_entry("a", "باهت", 0)], "باهت"),
    "missing_pos": ([build_entry("a", "باهت", -1, pos="")], "باهت"),
    "function_word": ([build_entry("a", "لكن", -1)], "لكن"),
    "stem_collision": ([build_entry("a", "الظلم", -4, pos="noun"), build_entry("b", "ظلم", 2, pos="noun")], "الظلم"),
}


def list_flags(snapshot, check_id):
    return [flag for flag in Findings(Catalogue(snapshot)) if flag.check.id == check_id]


@pytest.mark.parametrize("check_id", CHECK_CASES)
def test_check_raises_one_flag_and_each_fix_resolves_it(check_id):
    entries, expected_term = CHECK_CASES[check_id]
    snapshot = builtin.build_snapshot_on_base(entries)
    [flag] = list_flags(snapshot, check_id)
    fixes = flag.check.list_fixes(flag, Catalogue(snapshot))
    assert flag.term == expected_term
    assert fixes
    for fix in fixes:
        edits = apply_rewrites(snapshot, [fix.rewrites])
        fixed_snapshot = snapshot.apply_changes({edit.entry.key: edit.after for edit in edits})
        assert list_flags(fixed_snapshot, check_id) == [], fix.label


def test_flag_id_changes_with_the_conflicting_score_but_not_with_the_note():
    (first, second), _term = CHECK_CASES["different_scores"]

    def compute_flag_id(entry):
        return list_flags(Snapshot([first, entry]), "different_scores")[0].id

    assert compute_flag_id(replace(second, note="x")) == compute_flag_id(second)
    assert compute_flag_id(replace(second, score=5)) != compute_flag_id(second)


TERM_STRATEGY = st.sampled_from(["ظلم", "الظلم", "أنيق", "انيق", "بهي", "لكن"])
ENTRY_STRATEGY = st.builds(
    Entry,
    key=st.sampled_from("abcde"),
    term=TERM_STRATEGY,
    score=st.integers(-2, 2),
    kind=st.sampled_from(["sentiment", "sentiment", "contrast"]),
    forms=st.lists(st.builds(Form, TERM_STRATEGY, st.sampled_from(["synonym", "antonym"])), max_size=2).map(tuple),
)


@given(st.lists(st.tuples(ENTRY_STRATEGY, st.booleans()), max_size=12))
def test_incremental_recheck_equals_a_full_check(changes):
    snapshot = Snapshot()
    findings = Findings(Catalogue(snapshot))
    for entry, allow_zero_score in changes:
        is_deletion = entry.score == 0 and not allow_zero_score
        snapshot = snapshot.apply_changes({entry.key: None if is_deletion else entry})
        findings = findings.recheck_for_catalogue(findings.catalogue.reindex_for_snapshot(snapshot))
    expected = Findings(Catalogue(snapshot))
    assert sorted(flag.id for flag in findings) == sorted(flag.id for flag in expected)
    assert findings.catalogue.sorted_entries == expected.catalogue.sorted_entries


def has_safe_fix(entries, check_id, term):
    snapshot = Snapshot(entries)
    [flag] = [flag for flag in list_flags(snapshot, check_id) if flag.term == term]
    return any(fix.is_safe for fix in flag.check.list_fixes(flag, Catalogue(snapshot)))


@pytest.mark.parametrize(
    ("first_term", "second_term", "expected"),
    [
        ("أنيق", "اَنيق", True),
        ("لوم", "لوم", True),
        ("لؤم", "لوم", False),
        ("ثأر", "ثار", False),
        ("آمن", "أمن", False),
        ("أعلام", "إعلام", False),
        ("حَر", "حُر", False),
    ],
)
def test_merging_duplicates_is_safe_only_for_equivalent_spellings(first_term, second_term, expected):
    entries = [build_entry("a", first_term, 3), build_entry("b", second_term, 3)]
    assert has_safe_fix(entries, "duplicate", first_term) == expected


@pytest.mark.parametrize(("head_score", "expected"), [(2, True), (0, False), (-2, False)])
def test_fix_for_different_scores_is_safe_only_if_the_signs_agree(head_score, expected):
    entries = [
        build_entry("a", "محبب", head_score),
        build_entry("b", "لطيف", 3, "محبب"),
        build_entry("c", "جذاب", 4, "محبب"),
    ]
    assert has_safe_fix(entries, "different_scores", "محبب") == expected


@pytest.mark.parametrize(("other_synonyms", "expected"), [((), True), (("محبب",), False)])
def test_removing_an_opposite_synonym_is_safe_only_if_its_own_sign_is_undisputed(other_synonyms, expected):
    entries = [
        build_entry("a", "محبب", -2),
        build_entry("b", "لطيف", 3, "محبب", "جذاب", "ظريف"),
        build_entry("c", "جذاب", 4, *other_synonyms),
        build_entry("d", "ظريف", 3),
    ]
    assert has_safe_fix(entries, "opposite_synonym", "لطيف") == expected
