"""Index a snapshot by spelling and by stem, for searching and for the checks.

A "spelling" in this module is a search key: see `compute_search_key`.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import compress, islice, repeat
from operator import contains
from typing import NamedTuple, Self

from arsa_site.tables.columns import is_arabic
from lexicon.arabic import inflect
from lexicon.arabic.normalise import apply_to_words, compute_search_key, compute_search_keys, fold_spelling, strip_marks
from lexicon.entries import Entry, Form, Kind, Relation, Snapshot

_MAX_INCREMENTAL_CHANGES = 500  # for more entries than this, rebuilding is faster than updating one at a time
_SHARD_COUNT = 256


class Posting(NamedTuple):
    """An occurrence of a spelling in `entry`: as `form`, or as the head word if `form` is None."""

    entry: Entry
    form: Form | None


class IndexedEntry(NamedTuple):
    """An entry with its spellings and stems. The first three fields define the order of the entry table."""

    is_foreign: bool  # true for emoji and Latin words, which sort last
    head_spelling: str
    key: str
    spellings: str  # the spellings of the head word and of each form, one on each line
    stems: tuple[str, ...]  # of the head word; empty unless the entry is a single sentiment word
    entry: Entry

    @property
    def form_spellings(self) -> Iterator[tuple[str, Form]]:
        """The `(spelling, form)` pair of each form of the entry."""
        return zip(self.spellings.split("\n")[1:], self.entry.forms, strict=False)

    @property
    def postings(self) -> dict[str, Posting]:
        """The entry's first posting for each of its spellings. Antonyms do not match the entry, so have none."""
        posting_by_spelling = {self.head_spelling: Posting(self.entry, None)}
        for spelling, form in self.form_spellings:
            if form.relation != Relation.ANTONYM:
                posting_by_spelling.setdefault(spelling, Posting(self.entry, form))
        return posting_by_spelling


class Catalogue:
    """An inverted index of the entries of `snapshot`.

    Catalogues are cached and shared between threads, so `reindex_for_snapshot` returns a copy.

    >>> catalogue = Catalogue(Snapshot([Entry("a", "goodness"), Entry("b", "fine", forms=(Form("Good"),))]))
    >>> [entry.term for entry in catalogue.search("good")]
    ['fine', 'goodness']
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.indexed_entries: dict[str, IndexedEntry] = {}  # by entry key
        self.sorted_entries: list[IndexedEntry] = []
        # The `spellings` of each of `sorted_entries`. A substring search is faster on a separate list.
        self._sorted_spellings: list[str] = []
        self._postings_by_spelling = _PostingIndex()
        self._postings_by_stem = _PostingIndex()
        self._add_entries(list(snapshot.entries.values()))

    def reindex_for_snapshot(self, snapshot: Snapshot) -> Catalogue:
        """Return the catalogue of `snapshot`, another revision of the lexicon, indexing only changed entries."""
        if snapshot is self.snapshot:
            return self
        removed, added = snapshot.compute_diff(self.snapshot)
        if len(removed) > _MAX_INCREMENTAL_CHANGES:
            return Catalogue(snapshot)
        updated = copy(self)
        updated.snapshot = snapshot
        updated.indexed_entries = self.indexed_entries.copy()
        updated.sorted_entries = self.sorted_entries.copy()
        updated._sorted_spellings = self._sorted_spellings.copy()
        updated._postings_by_spelling = self._postings_by_spelling.copy()
        updated._postings_by_stem = self._postings_by_stem.copy()
        for entry in removed:
            updated._remove_entry(entry)
        updated._add_entries(added)
        return updated

    def get_postings(self, spelling: str) -> tuple[Posting, ...]:
        """Return one posting for each entry that has `spelling` as its head word or as a form other than an antonym."""
        return self._postings_by_spelling.get(spelling)

    def list_head_entries(self, spelling: str) -> list[Entry]:
        """Return the entries whose head word has `spelling`."""
        return [entry for entry, form in self._postings_by_spelling.get(spelling) if form is None]

    def list_entries_with_stem(self, stem: str) -> list[Entry]:
        """Return the single-word sentiment entries whose head word has `stem`, which is in folded spelling."""
        return [entry for entry, _form in self._postings_by_stem.get(stem)]

    def search(self, query: str) -> Iterator[Entry]:
        """Yield the entries that match `query` in any spelling, or all entries if `query` is empty.

        Exact matches come first, with head words before forms; then entries that `query` is an inflection of; then
        entries that contain `query` as a substring.
        """
        query = " ".join(query.split())
        search_key = compute_search_key(query)
        if not search_key:
            yield from (indexed_entry.entry for indexed_entry in self.sorted_entries)
            return

        postings = sorted(
            self.get_postings(search_key), key=lambda posting: (posting.form is not None, posting.entry.term)
        )
        word_matches = {entry.key: entry for entry, _form in postings}
        segmentations = inflect.iter_segmentations([_fold_word(query).strip()], self._postings_by_stem)
        for _word_index, (_prefix, stem, _suffix) in segmentations:
            word_matches |= {entry.key: entry for entry in self.list_entries_with_stem(stem)}
        yield from word_matches.values()

        substring_matches = compress(self.sorted_entries, map(contains, self._sorted_spellings, repeat(search_key)))
        yield from (match.entry for match in substring_matches if match.key not in word_matches)

    def _add_entries(self, entries: Sequence[Entry]) -> None:
        """Index `entries` in place. Their keys must not be in the catalogue."""
        # Normalise all texts in one call, which is much faster than one call for each entry.
        texts = [text for entry in entries for text in (entry.term, *(form.text for form in entry.forms))]
        remaining_spellings = iter(compute_search_keys(texts))
        folded_terms = apply_to_words(_fold_word, [entry.term for entry in entries])
        added = []
        for entry, folded_term in zip(entries, folded_terms, strict=True):
            spellings = list(islice(remaining_spellings, len(entry.forms) + 1))
            is_foreign = not is_arabic(folded_term)
            stems = _compute_stems(entry, folded_term)
            indexed_entry = IndexedEntry(is_foreign, spellings[0], entry.key, "\n".join(spellings), stems, entry)
            added.append(indexed_entry)
            self.indexed_entries[entry.key] = indexed_entry
            for spelling, posting in indexed_entry.postings.items():
                self._postings_by_spelling.add(spelling, posting)
            for stem in stems:
                self._postings_by_stem.add(stem, Posting(entry, None))

        if len(added) > _MAX_INCREMENTAL_CHANGES:
            self.sorted_entries = sorted(self.sorted_entries + added)
            self._sorted_spellings = [indexed_entry.spellings for indexed_entry in self.sorted_entries]
        else:
            for indexed_entry in added:
                index = bisect_left(self.sorted_entries, indexed_entry)
                self.sorted_entries.insert(index, indexed_entry)
                self._sorted_spellings.insert(index, indexed_entry.spellings)

    def _remove_entry(self, entry: Entry) -> None:
        """Remove `entry` from every index, in place."""
        indexed_entry = self.indexed_entries.pop(entry.key)
        sort_key = indexed_entry[:3]
        index = bisect_left(self.sorted_entries, sort_key)
        del self.sorted_entries[index]
        del self._sorted_spellings[index]
        for spelling in indexed_entry.postings:
            self._postings_by_spelling.remove(spelling, entry)
        for stem in indexed_entry.stems:
            self._postings_by_stem.remove(stem, entry)


def _fold_word(word: str) -> str:
    return fold_spelling(strip_marks(word))


def _compute_stems(entry: Entry, folded_term: str) -> tuple[str, ...]:
    """Return the distinct stems of `folded_term`, the head word of `entry`, if `entry` is a single sentiment word."""
    if entry.kind != Kind.SENTIMENT or " " in folded_term:
        return ()
    return tuple({stem for stem, _paradigms in inflect.iter_stems(inflect.strip_article(folded_term), entry.pos)})


class _PostingIndex:
    """A copy-on-write map from strings to postings.

    It is sharded into many small dicts, so that a copy shares every shard that it does not modify.
    """

    def __init__(self) -> None:
        self._shards: list[dict[str, tuple[Posting, ...]]] = [{} for _ in range(_SHARD_COUNT)]
        self._writable_shard_indices = set(range(_SHARD_COUNT))

    def copy(self) -> Self:
        """Return a copy that shares all shards. The original must not be modified afterwards."""
        clone = copy(self)
        clone._shards = self._shards.copy()
        clone._writable_shard_indices = set()
        return clone

    def __contains__(self, key: object) -> bool:
        return bool(self._shards[hash(key) % _SHARD_COUNT].get(key))  # type: ignore[call-overload]

    def get(self, key: str) -> tuple[Posting, ...]:
        return self._shards[hash(key) % _SHARD_COUNT].get(key, ())

    def add(self, key: str, posting: Posting) -> None:
        shard = self._get_writable_shard(key)
        shard[key] = (*shard.get(key, ()), posting)

    def remove(self, key: str, entry: Entry) -> None:
        shard = self._get_writable_shard(key)
        shard[key] = tuple(posting for posting in shard[key] if posting.entry is not entry)

    def _get_writable_shard(self, key: str) -> dict[str, tuple[Posting, ...]]:
        """Return the shard for `key`, copying it first if it is shared with another index."""
        index = hash(key) % _SHARD_COUNT
        if index not in self._writable_shard_indices:
            self._shards[index] = self._shards[index].copy()
            self._writable_shard_indices.add(index)
        return self._shards[index]
