"""Run every check on a lexicon, and update the flags after an edit by rechecking only the affected entries."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Self

from lexicon.catalogue import Catalogue, IndexedEntry
from lexicon.checks import conflicts, fields, labels, synonyms
from lexicon.checks.flags import Check, Flag

CONTRADICTED_SCORE_CHECK = labels.ContradictedScore()
# Every check by id, in display order.
CHECKS: dict[str, Check] = {
    check.id: check
    for check in (
        CONTRADICTED_SCORE_CHECK,
        fields.StatedPolarity(),
        conflicts.OppositeSigns(),
        synonyms.OppositeSynonyms(),
        fields.ScoredFunctionWord(),
        conflicts.Duplicates(),
        conflicts.DifferentScores(),
        conflicts.CollidingStems(),
        synonyms.OversizedList(),
        fields.ZeroScore(),
        fields.MissingPos(),
    )
}


def run_entry_checks(indexed_entry: IndexedEntry, catalogue: Catalogue) -> list[Flag]:
    """Return the flags that the checks raise for `indexed_entry`."""
    return [flag for check in CHECKS.values() for flag in check.check_entry(indexed_entry, catalogue)]


def run_spelling_checks(spelling: str, catalogue: Catalogue) -> list[Flag]:
    """Return the flags for conflicts between the entries that list a word with the search key `spelling`."""
    if len(catalogue.get_postings(spelling)) < 2:
        return []
    return [flag for check in CHECKS.values() for flag in check.check_spelling(spelling, catalogue)]


def list_entry_flags(key: str, catalogue: Catalogue, *, include_forms: bool = True) -> list[Flag]:
    """Return the flags that involve the entry with `key`, without checking the whole lexicon.

    If `include_forms` is false, conflicts over the spellings of the entry's forms are omitted.
    """
    indexed_entry = catalogue.indexed_entries[key]
    flags = []
    # A stem conflict is raised by only one of its entries, so the entries that share a stem are also checked.
    for related_key in sorted(_find_keys_sharing_stem(indexed_entry, catalogue) | {key}):
        flags += run_entry_checks(catalogue.indexed_entries[related_key], catalogue)
    spellings = indexed_entry.postings if include_forms else [indexed_entry.head_spelling]
    for spelling in spellings:
        flags += run_spelling_checks(spelling, catalogue)
    return [flag for flag in flags if indexed_entry.entry in flag.entries]


class Findings:
    """An iterable of all flags of `catalogue`, except those that need a dataset.

    Instances are cached and shared between threads, so `recheck_for_catalogue` returns a copy.

    >>> from lexicon.entries import Entry, Snapshot
    >>> [flag.check.id for flag in Findings(Catalogue(Snapshot([Entry("key", "bland", 0)])))]
    ['zero_score', 'missing_pos']
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._flags_by_key: dict[str, list[Flag]] = {}
        self._flags_by_spelling: dict[str, list[Flag]] = {}
        spellings = {spelling for indexed_entry in catalogue.sorted_entries for spelling in indexed_entry.postings}
        self._run_checks(catalogue.indexed_entries, spellings)

    def __iter__(self) -> Iterator[Flag]:
        for flags in (*self._flags_by_key.values(), *self._flags_by_spelling.values()):
            yield from flags

    def recheck_for_catalogue(self, catalogue: Catalogue) -> Self:
        """Return the findings for `catalogue`, another revision of the lexicon.

        Only the entries that differ, and those that share a stem or a spelling with them, are checked again.
        """
        if catalogue is self.catalogue:
            return self
        removed, added = catalogue.snapshot.compute_diff(self.catalogue.snapshot)
        changed_entries = [self.catalogue.indexed_entries[entry.key] for entry in removed]
        changed_entries += [catalogue.indexed_entries[entry.key] for entry in added]
        keys: set[str] = set()
        spellings: set[str] = set()
        for indexed_entry in changed_entries:
            keys.add(indexed_entry.key)
            keys.update(_find_keys_sharing_stem(indexed_entry, catalogue))
            spellings.update(indexed_entry.postings)
        keys.update(posting.entry.key for spelling in spellings for posting in catalogue.get_postings(spelling))

        updated = copy(self)
        updated.catalogue = catalogue
        updated._flags_by_key = self._flags_by_key.copy()
        updated._flags_by_spelling = self._flags_by_spelling.copy()
        updated._run_checks(keys, spellings)
        return updated

    def _run_checks(self, keys: Iterable[str], spellings: Iterable[str]) -> None:
        """Replace the stored flags for `keys`, which may include keys of deleted entries, and for `spellings`."""
        for key in keys:
            indexed_entry = self.catalogue.indexed_entries.get(key)
            flags = run_entry_checks(indexed_entry, self.catalogue) if indexed_entry else []
            _store_flags(self._flags_by_key, key, flags)
        for spelling in spellings:
            _store_flags(self._flags_by_spelling, spelling, run_spelling_checks(spelling, self.catalogue))


def _find_keys_sharing_stem(indexed_entry: IndexedEntry, catalogue: Catalogue) -> set[str]:
    """Return the keys of the entries of `catalogue` that have any stem of `indexed_entry`."""
    return {entry.key for stem in indexed_entry.stems for entry in catalogue.list_entries_with_stem(stem)}


def _store_flags(flags_by_subject: dict[str, list[Flag]], subject: str, flags: list[Flag]) -> None:
    """Store `flags` under `subject`, an entry key or a spelling, or remove `subject` if `flags` is empty."""
    if flags:
        flags_by_subject[subject] = flags
    else:
        flags_by_subject.pop(subject, None)
