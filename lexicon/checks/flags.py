"""Define the base class of lexicon checks, the flags that they raise and the fixes that they offer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from arsa_site.core.messages import Message, Plural
from arsa_site.core.messages import gettext_noop as _
from lexicon.catalogue import Catalogue, IndexedEntry
from lexicon.edits import Rewrite, replace_score
from lexicon.entries import Entry, compute_fingerprint


@dataclass(frozen=True)
class Fix:
    """One way to resolve a flag."""

    label: Message
    rewrites: Mapping[str, Rewrite]  # by entry key
    is_safe: bool = False  # true if it needs no review by a user, so that it can be applied in bulk


@dataclass(frozen=True)
class Flag:
    """A problem that `check` found in one or more entries."""

    check: Check
    term: str  # the flagged head word, or the form that the entries conflict over
    spelling: str  # the search key of `term`
    entries: tuple[Entry, ...]
    message: Message
    fingerprint_data: Any = None  # JSON-serialisable and part of `id`, so a dismissal expires when it changes
    related_entries: Sequence[Entry] = ()  # displayed after `message`

    @cached_property
    def id(self) -> str:
        """A hash that identifies the flag across revisions. Dismissals store it, so its inputs must not change."""
        entry_keys = sorted(entry.key for entry in self.entries)
        return compute_fingerprint([self.check.id, self.spelling, entry_keys, self.fingerprint_data])

    @property
    def entry(self) -> Entry:
        """The first of `entries`, which is the only one for a single-entry check."""
        return self.entries[0]


class Check:
    """A rule for one type of problem. Subclasses override `list_fixes`, and `check_entry` or `check_spelling`."""

    id: str  # part of `Flag.id`, which dismissals store, so it must not change
    title: str
    explanation: str

    def check_entry(self, indexed_entry: IndexedEntry, catalogue: Catalogue) -> Iterator[Flag]:
        """Yield the flags for one entry of `catalogue`."""
        return iter(())

    def check_spelling(self, spelling: str, catalogue: Catalogue) -> Iterator[Flag]:
        """Yield the flags for the entries that have a head word or form with the search key `spelling`."""
        return iter(())

    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        """Return the alternative fixes for `flag`, which this check raised on `catalogue`."""
        raise NotImplementedError

    def build_flag(
        self,
        indexed_entry: IndexedEntry,
        template: str | Plural,
        fingerprint_data: Any = None,
        related_entries: Sequence[Entry] = (),
        **placeholders: object,
    ) -> Flag:
        """Return a flag for one entry. `template` can use `%(term)s` and `%(score)s` in addition to `placeholders`."""
        entry = indexed_entry.entry
        message = Message(template, {"term": entry.term, "score": format_score(entry.score), **placeholders})
        return Flag(self, entry.term, indexed_entry.head_spelling, (entry,), message, fingerprint_data, related_entries)


def format_score(score: int) -> str:
    """Return `score` with an explicit sign, unless it is zero."""
    return f"{score:+}" if score else "0"


def build_score_fix(entry: Entry, score: int) -> Fix:
    """Return a fix that sets the score of `entry` to `score`."""
    label = Message(_("Set the score of %(term)s to %(score)s"), {"term": entry.term, "score": format_score(score)})
    return Fix(label, {entry.key: lambda current: replace_score(current, score)})


def build_delete_fix(entry: Entry) -> Fix:
    """Return a fix that deletes `entry`."""
    return Fix(Message(_("Delete %(term)s"), {"term": entry.term}), {entry.key: lambda current: None})
