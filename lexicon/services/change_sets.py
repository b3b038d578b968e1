"""Create lexicons and releases, and store edits as change sets, which are the only way to modify entries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.db import transaction

from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db import bulk
from arsa_site.db.locks import acquire_write_lock
from lexicon.edits import Edit, rebase_edit, remove_forms
from lexicon.entries import FIELDS, Entry, deduplicate_forms
from lexicon.models import Action, ChangeSet, EntryVersion, Lexicon, LexiconRevisions, Release, as_lexicon_revisions
from lexicon.services import revisions

MAX_LAYERS = 8  # the maximum length of a chain of lexicons, including the base lexicon
# The error for a request whose `hash_edits` value does not match the edits that it would make.
STALE_EDITS_ERROR = _(
    "The lexicon has changed since this page was loaded, so nothing was saved. Check the current version and retry."
)
_VERSION_COLUMNS = ("change_set_id", "lexicon_id", "revision", "deleted", "inherits", "before", "key", *FIELDS)


class EditConflictError(InputError):
    """Raised when the `before` value of `edit` is not the entry's current value."""

    def __init__(self, edit: Edit) -> None:
        super().__init__(_("Another user has just changed %(term)s, so nothing was saved."), term=edit.entry.term)


def require_editable(lexicon: Lexicon) -> None:
    """Raise InputError if `lexicon` is built in."""
    if lexicon.builtin:
        raise InputError(_("A built-in lexicon cannot be edited. Edit a lexicon that is based on it."))


@acquire_write_lock("lexicon names")
def create_lexicon(*, parent: Lexicon | None, **lexicon_fields: Any) -> Lexicon:
    """Create a lexicon with no revisions. It is hidden until `publish_change_set` publishes its first.

    Raise InputError if the name is in use or the chain would be longer than `MAX_LAYERS`.
    """
    layer = parent.layer + 1 if parent else 0
    if layer >= MAX_LAYERS:
        raise InputError(
            _("A chain of lexicons based on one another can have at most %(limit)s levels."), limit=MAX_LAYERS
        )
    if Lexicon.objects.filter(name=lexicon_fields["name"]).exists():
        raise InputError(_("A lexicon with this name already exists."))
    return Lexicon.objects.create(parent=parent, layer=layer, **lexicon_fields)


def begin_change_set(*, lexicon: Lexicon, edit_count: int, **change_set_fields: Any) -> ChangeSet:
    """Create the change set for the next revision of `lexicon`. It has no effect until `publish_change_set`."""
    *ancestor_revisions, (_lexicon_id, current_revision) = revisions.load_current_revisions(lexicon)
    revision = current_revision + 1
    return ChangeSet.objects.create(
        lexicon=lexicon,
        revision=revision,
        lexicon_revisions=[*ancestor_revisions, (lexicon.pk, revision)],
        edit_count=edit_count,
        **change_set_fields,
    )


def record_edits(change_set: ChangeSet, edits: Sequence[Edit], is_inherited: Sequence[bool] | None = None) -> None:
    """Insert an `EntryVersion` of `change_set` for each of `edits`, without checking for conflicts.

    `is_inherited` gives each version's `inherits` value. The default is false for all.
    """
    change_set_values = (change_set.pk, change_set.lexicon_id, change_set.revision)
    rows = []
    for edit, inherits in zip(edits, is_inherited or [False] * len(edits), strict=True):
        entry_json = edit.entry.as_json()
        entry_values = {**entry_json, "forms": bulk.as_json(entry_json["forms"])}.values()
        before = bulk.as_json(edit.before.as_json()) if edit.before else None
        is_deletion = edit.after is None
        rows.append((*change_set_values, is_deletion, inherits, before, *entry_values))
    bulk.insert_rows(EntryVersion, _VERSION_COLUMNS, rows)


def publish_change_set(change_set: ChangeSet) -> None:
    """Make `change_set` the current revision of its lexicon, and mark the lexicon as ready."""
    lexicon = change_set.lexicon
    lexicon.revision = change_set.revision
    lexicon.is_ready = True
    lexicon.save(update_fields=["revision", "is_ready"])


@transaction.atomic
def create_child_lexicon(*, author: User | None, **lexicon_fields: Any) -> Lexicon:
    """Create and publish a lexicon that inherits all its entries. `lexicon_fields` must include `name` and `parent`."""
    lexicon = create_lexicon(**lexicon_fields)
    publish_change_set(begin_change_set(lexicon=lexicon, edit_count=0, action=Action.CREATE, author=author))
    return lexicon


class ResolvedEdits(NamedTuple):
    """The result of applying edits to a lexicon, with inheritance taken into account."""

    entry_by_key: dict[str, Entry | None]  # the effective entry for each edited key, or None if it is deleted
    is_inherited: list[bool]  # for each edit: whether its result equals the parent's entry


def resolve_edits(
    lexicon_revisions: LexiconRevisions, edits: Sequence[Edit], parent_entries: Mapping[str, Entry | None]
) -> ResolvedEdits:
    """Return the result of applying `edits` to the last lexicon of `lexicon_revisions`, without saving.

    `parent_entries` has the parent's effective entries by key. A result that equals the parent's entry is replaced
    by that entry, and any other gets the layer of the edited lexicon.
    """
    layer = len(lexicon_revisions) - 1
    resolved = ResolvedEdits({}, [])
    for edit in edits:
        key = edit.entry.key
        parent_entry = parent_entries.get(key)
        is_inherited = parent_entry == edit.after
        resolved.is_inherited.append(is_inherited)
        if is_inherited:
            resolved.entry_by_key[key] = parent_entry
        else:
            resolved.entry_by_key[key] = replace(edit.after, layer=layer) if edit.after else None
    return resolved


@transaction.atomic
def apply_edits(
    *, lexicon: Lexicon, edits: Sequence[Edit], action: Action, **change_set_fields: Any
) -> ChangeSet | None:
    """Save `edits` atomically as the next change set of `lexicon`. Return None if they change nothing.

    `change_set_fields` are further fields of `ChangeSet`, such as `author` and `reason`. Raise EditConflictError if
    an entry has changed since its edit was built, and InputError if `lexicon` is built in and this is not an upgrade.
    """
    if action != Action.UPGRADE:
        require_editable(lexicon)
    edits = [edit for edit in edits if edit.before != edit.after]
    if not edits:
        return None
    # Lock the row, so that concurrent edits cannot read the same revision number or both pass the conflict check.
    Lexicon.objects.select_for_update(no_key=True).get(pk=lexicon.pk)
    change_set = begin_change_set(lexicon=lexicon, edit_count=len(edits), action=action, **change_set_fields)
    ancestor_revisions = as_lexicon_revisions(change_set.lexicon_revisions[:-1])
    previous_revisions = (*ancestor_revisions, (lexicon.pk, change_set.revision - 1))
    for chunk in bulk.iter_chunks(edits):
        keys = [edit.entry.key for edit in chunk]
        current_entries = revisions.load_effective_entries(previous_revisions, keys)
        for edit in chunk:
            if current_entries.get(edit.entry.key) != edit.before:
                raise EditConflictError(edit)
        current_versions = EntryVersion.objects.filter(lexicon=lexicon, key__in=keys, replaced_in=None)
        current_versions.update(replaced_in=change_set.revision)
        parent_entries = revisions.load_effective_entries(ancestor_revisions, keys)
        record_edits(change_set, chunk, resolve_edits(previous_revisions, chunk, parent_entries).is_inherited)
    publish_change_set(change_set)
    return change_set


@dataclass
class RevertPlan:
    """The edits that undo a change set."""

    clean_edits: list[Edit]  # these preserve all later changes
    conflicting_edits: list[Edit]  # these overwrite a later change

    def list_edits(self, *, include_conflicts: bool) -> list[Edit]:
        """Return the edits to save. A conflicting edit, if included, supersedes a clean edit of the same entry."""
        if not include_conflicts:
            return self.clean_edits
        conflicting_keys = {edit.entry.key for edit in self.conflicting_edits}
        return self.conflicting_edits + [edit for edit in self.clean_edits if edit.entry.key not in conflicting_keys]


def plan_revert(change_set: ChangeSet) -> RevertPlan:
    """Return the inverse of each edit of `change_set`, rebased on the current entry. Nothing is saved.

    The target of a merge always loses the words of the restored entries. If its other fields conflict, it has both a
    clean edit, which reverts only its forms, and a conflicting edit.
    """
    current_entries = revisions.load_current_snapshot(change_set.lexicon).entries
    original_edits = [version.edit for version in change_set.versions.order_by("pk")]
    deleted_entries = [edit.entry for edit in original_edits if edit.after is None]
    deleted_texts = {entry.term for entry in deleted_entries} | _collect_form_texts(*deleted_entries)
    plan = RevertPlan([], [])
    for original_edit in original_edits:
        (current, reverted), has_conflict = rebase_edit(
            original_edit.invert(), current_entries.get(original_edit.entry.key)
        )
        before, after = original_edit
        if deleted_texts and before and after and current and reverted:
            merged_texts = (_collect_form_texts(after) - _collect_form_texts(before)) & deleted_texts
            reverted = remove_forms(reverted, merged_texts)
            forms = deduplicate_forms(current.term, reverted.forms)
            if has_conflict and merged_texts and forms != current.forms:
                plan.clean_edits.append(Edit(current, replace(current, forms=forms)))
        if current != reverted:
            edits = plan.conflicting_edits if has_conflict else plan.clean_edits
            edits.append(Edit(current, reverted))
    return plan


def _collect_form_texts(*entries: Entry) -> set[str]:
    return {form.text for entry in entries for form in entry.forms}


def create_release(*, lexicon: Lexicon, name: str, lexicon_revisions: LexiconRevisions, author: User) -> Release:
    """Create a release of `lexicon` at `lexicon_revisions`. Raise InputError if it already has one called `name`."""
    release, is_new = lexicon.releases.get_or_create(
        name=name, defaults={"lexicon_revisions": lexicon_revisions, "author": author}
    )
    if not is_new:
        raise InputError(_("A release with this name already exists."))
    return release
