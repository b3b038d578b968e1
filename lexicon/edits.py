"""Build, compare and rebase edits to entries, as immutable values. `lexicon.services.change_sets` stores them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from lexicon.entries import (
    FIELDS,
    Entry,
    EntryJSON,
    Form,
    Origin,
    Relation,
    Snapshot,
    compute_fingerprint,
    deduplicate_forms,
)
from lexicon.polarity import Polarity

# A function that returns an entry's new value, or None to delete the entry.
type Rewrite = Callable[[Entry], Entry | None]


class Edit(NamedTuple):
    """A change to one entry. `before` is None for an addition, and `after` is None for a deletion.

    >>> edit = Edit(Entry("key", "good", 3), Entry("key", "good", 4))
    >>> edit.changed_fields, edit.invert().after.score
    (['score'], 3)
    """

    before: Entry | None
    after: Entry | None

    @property
    def entry(self) -> Entry:
        """The entry after the edit or, for a deletion, before it."""
        return self.after or self.before  # type: ignore[return-value]

    @property
    def changed_fields(self) -> list[str]:
        """The names of the fields whose values differ. It is empty for an addition or a deletion."""
        if self.before is None or self.after is None:
            return []
        return [name for name in FIELDS if getattr(self.before, name) != getattr(self.after, name)]

    def invert(self) -> Edit:
        """Return the edit that undoes this one."""
        return Edit(self.after, self.before)

    def as_json(self) -> list[EntryJSON | None]:
        """Return `[before, after]` in JSON-serialisable form."""
        return [entry.as_json() if entry else None for entry in self]

    @classmethod
    def from_json(cls, data: Sequence[Mapping[str, Any] | None]) -> Self:
        """Build an edit from the output of `as_json`."""
        return cls(*(Entry.from_json(values) if values else None for values in data))


class RebasedEdit(NamedTuple):
    """An edit that starts from an entry's current value. `has_conflict` is true if it overwrites a later change."""

    edit: Edit
    has_conflict: bool


def hash_edits(edits: Iterable[Edit]) -> str:
    """Return a hash of `edits`. A page submits it so that the server saves only the edits that were displayed."""
    return compute_fingerprint([edit.as_json() for edit in edits])


def diff_snapshots(older: Snapshot, newer: Snapshot) -> list[Edit]:
    """Return the edits that transform `older` into `newer`, sorted by head word."""
    removed, added = newer.compute_diff(older)
    keys = {entry.key for entry in removed + added}
    candidates = (Edit(older.entries.get(key), newer.entries.get(key)) for key in keys)
    edits = [edit for edit in candidates if edit.before != edit.after]
    return sorted(edits, key=lambda edit: (edit.entry.term, edit.entry.key))


def apply_rewrites(snapshot: Snapshot, rewrites: Iterable[Mapping[str, Rewrite]]) -> list[Edit]:
    """Return the edits that result from applying `rewrites` to `snapshot`, at most one for each entry.

    Each item of `rewrites` maps entry keys to functions. The items are applied in order, so several can modify the
    same entry. A key that is missing from `snapshot`, or that an earlier item deleted, is skipped.
    """
    results: dict[str, Entry | None] = {}
    for rewrite_by_key in rewrites:
        for key, rewrite in rewrite_by_key.items():
            if entry := results.get(key, snapshot.entries.get(key)):
                results[key] = rewrite(entry)
    return [Edit(snapshot.entries[key], after) for key, after in results.items() if after != snapshot.entries[key]]


def rebase_edit(edit: Edit, current: Entry | None) -> RebasedEdit:
    """Apply the fields that `edit` changes to `current`, the entry's latest value (None if it does not exist).

    A field conflicts if `current` has a value that is neither the one before nor the one after `edit`. Forms never
    conflict, because the two lists are merged item by item.
    """
    before, after = edit
    if before is None or after is None or current is None:
        return RebasedEdit(Edit(current, after), has_conflict=current not in (before, after))
    changes: dict[str, Any] = {}
    has_conflict = False
    for name in edit.changed_fields:
        if name == "forms" and current.forms != before.forms:
            added_forms = [form for form in after.forms if form not in before.forms]
            retained_forms = [form for form in current.forms if form in after.forms or form not in before.forms]
            changes[name] = deduplicate_forms(after.term, added_forms + retained_forms)
        else:
            changes[name] = getattr(after, name)
            has_conflict |= getattr(current, name) not in (getattr(before, name), getattr(after, name))
    return RebasedEdit(Edit(current, replace(current, **changes)), has_conflict)


def replace_score(entry: Entry, score: int) -> Entry:
    """Return `entry` with a `score` that a user chose, which supersedes the polarity stated in an imported file.

    A score of zero sets the polarity to neutral, which marks the zero as intentional for the zero-score check.
    """
    if score == entry.score and score:
        return entry
    return replace(entry, score=score, polarity="" if score else Polarity.NEUTRAL)


def remove_forms(entry: Entry, texts: Collection[str]) -> Entry:
    """Return `entry` without the forms whose text is in `texts`."""
    return replace(entry, forms=tuple(form for form in entry.forms if form.text not in texts))


def confirm_forms(entry: Entry, texts: Collection[str]) -> Entry:
    """Return `entry` with the forms whose text is in `texts` marked as confirmed."""
    forms = tuple(form._replace(confirmed=True) if form.text in texts else form for form in entry.forms)
    return replace(entry, forms=forms)


def get_unconfirmed_texts(entry: Entry) -> set[str]:
    """Return the text of each unconfirmed form of `entry`."""
    return {form.text for form in entry.forms if not form.confirmed}


def merge_entries(target: Entry, others: Sequence[Entry], relation: str = Relation.SYNONYM) -> Entry:
    """Return `target` merged with `others`.

    The result has the head word and score of `target`. A blank part of speech, dialect or emotion is filled from the
    first of `others` that has one, and the notes are joined. The head words of `others` become forms with `relation`,
    and their forms are appended. If several forms have the same text, a scoring form takes priority.
    """
    entries = [target, *others]
    forms = list(target.forms)
    for other in others:
        forms += [Form(other.term, relation), *other.forms]
    first_scoring_form_by_text = {form.text: form for form in reversed(forms) if form.is_scoring}
    forms = [first_scoring_form_by_text.get(form.text, form) for form in forms]
    return replace(
        target,
        pos=next((entry.pos for entry in entries if entry.pos), ""),
        dialect=next((entry.dialect for entry in entries if entry.dialect), ""),
        emotion=next((entry.emotion for entry in entries if entry.emotion), ""),
        note="; ".join(dict.fromkeys(entry.note for entry in entries if entry.note)),
        forms=deduplicate_forms(target.term, forms),
    )


def split_entry(snapshot: Snapshot, entry: Entry, texts: Collection[str], head: str, score: int) -> list[Edit]:
    """Return the edits that move the forms `texts` from `entry` to a new entry with `score`.

    `head`, the text of a form of `entry`, becomes the new head word. The new entry inherits the emotion only if its
    score has the same sign as that of `entry`.
    """
    new_entry = Entry(
        key=snapshot.generate_unique_key(entry.kind, head),
        term=head,
        kind=entry.kind,
        pos=entry.pos,
        dialect=entry.dialect,
        emotion=entry.emotion if score * entry.score > 0 else "",
        origin=Origin.EDITOR,
        forms=deduplicate_forms(head, (form for form in entry.forms if form.text in texts)),
    )
    return [Edit(entry, remove_forms(entry, {*texts, head})), Edit(None, replace_score(new_entry, score))]
