"""Import a file, in a background job, as a new lexicon or into an existing one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction

from arsa_site.accounts.access import LEXICON_CREATOR_ROLES
from arsa_site.accounts.models import User
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db import bulk
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job
from arsa_site.tables.reader import TableLayout, open_table
from arsa_site.uploads import services as uploads
from arsa_site.uploads.models import Upload
from lexicon.arabic.normalise import compute_search_keys
from lexicon.catalogue import Catalogue
from lexicon.edits import Edit
from lexicon.entries import Entry, deduplicate_forms
from lexicon.formats import builtin
from lexicon.formats.columns import HEADERS, Columns, infer_columns
from lexicon.formats.reader import LexiconFile, read_entries
from lexicon.models import Action, EntryVersion, Lexicon, as_lexicon_revisions
from lexicon.services import change_sets, revisions

_FILE_ACTIONS = (Action.IMPORT, Action.UPGRADE)  # a change set with any other action is a user's edit


@transaction.atomic
def start_import(
    *,
    upload: Upload,
    layout: TableLayout,
    columns: Columns,
    owner: User | None,
    into: Lexicon | None = None,
    overwrite: bool = False,
    **lexicon_fields: Any,
) -> Job:
    """Claim `upload` and enqueue the job that imports it. `layout` has the keyword arguments for `open_table`.

    If `into` is None, a lexicon is created from `lexicon_fields`, by default as a child of the base lexicon.
    Otherwise the entries are imported into `into`, and conflicting entries are skipped unless `overwrite` is true.
    """
    uploads.claim_upload(upload)
    lexicon = into
    if lexicon is None:
        lexicon_fields["parent"] = lexicon_fields.get("parent") or Lexicon.objects.get(builtin=builtin.BASE)
        lexicon = change_sets.create_lexicon(**lexicon_fields, file_hash=upload.sha256)
    return jobs.enqueue_job(
        task="import_lexicon",
        title=Message(_("Import %(name)s"), {"name": upload.name}),
        owner=owner,
        created_rows=[lexicon] if into is None else [],
        lexicon_id=lexicon.pk,
        upload_id=upload.pk,
        layout=layout,
        columns=columns,
        overwrite=overwrite,
    )


def find_lexicon_by_file_hash(upload: Upload) -> Lexicon | None:
    """Return a lexicon that was created from a file with the same content as `upload`, or None."""
    return Lexicon.objects.filter(file_hash=upload.sha256).first()


def start_inferred_import(
    *, upload: Upload, layout: TableLayout, column_names: Mapping[str, str], **options: Any
) -> Job:
    """Infer the columns of `upload` and call `start_import` with `options`. Discard `upload` if that fails.

    `column_names` maps fields to the column names or numbers that the user specified.
    """
    with uploads.discard_on_error(upload):
        columns = infer_columns(open_table(upload.path, HEADERS.is_header, **layout), column_names)
        return start_import(upload=upload, layout=layout, columns=columns, **options)


@dataclass
class ImportDiff:
    """The edits that importing a file would make to an existing lexicon.

    A conflict reverses the sign of a score, or changes or restores an entry that a user has edited or deleted.
    """

    additions: list[Edit] = field(default_factory=list)
    changes: list[Edit] = field(default_factory=list)
    conflicts: list[Edit] = field(default_factory=list)
    unchanged_count: int = 0

    @property
    def sections(self) -> list[tuple[str, list[Edit]]]:
        """The untranslated title and the edits of each section of the preview page."""
        return [
            (_("Conflicts"), self.conflicts),
            (_("Changes"), self.changes),
            (_("Additions"), self.additions),
        ]


def compute_import_diff(lexicon: Lexicon, lexicon_file: LexiconFile) -> ImportDiff:
    """Compare the entries of `lexicon_file` with the current entries of `lexicon`."""
    lexicon_revisions = revisions.load_current_revisions(lexicon)
    catalogue = revisions.load_catalogue(lexicon_revisions)
    edited_keys = _load_edited_keys(list(dict(lexicon_revisions)))
    imported_entries = lexicon_file.entries
    current_by_imported_key = _match_imported_entries(catalogue, imported_entries)
    reserved_keys = {entry.key for entry in imported_entries}

    diff = ImportDiff()
    for entry in imported_entries:
        current = current_by_imported_key.get(entry.key)
        if current is None:
            section = diff.conflicts if entry.key in edited_keys else diff.additions
            if entry.key in catalogue.snapshot.entries:  # the entry with this key matches another row
                entry = replace(
                    entry, key=catalogue.snapshot.generate_unique_key(entry.kind, entry.term, reserved_keys)
                )
                reserved_keys.add(entry.key)
            section.append(Edit(None, entry))
            continue
        updated = _merge_imported_entry(current, entry, has_score=entry.key not in lexicon_file.unscored_keys)
        if updated == current:
            diff.unchanged_count += 1
        elif current.key in edited_keys or current.score * updated.score < 0:
            diff.conflicts.append(Edit(current, updated))
        else:
            diff.changes.append(Edit(current, updated))
    return diff


def _load_edited_keys(lexicon_ids: Collection[int]) -> set[str]:
    """Return the keys whose latest unreverted change, in any lexicon of `lexicon_ids`, is a user's edit."""
    versions = EntryVersion.objects.filter(lexicon__in=lexicon_ids)
    current_versions = versions.filter(replaced_in=None).exclude(change_set__action__in=_FILE_ACTIONS)
    edited_keys: set[str] = set()
    reverted_keys: set[str] = set()
    for key, reverted_id in current_versions.values_list("key", "change_set__reverts"):
        (reverted_keys if reverted_id else edited_keys).add(key)

    for keys in bulk.iter_chunks(sorted(reverted_keys - edited_keys)):
        history = versions.filter(key__in=keys).order_by("-revision")
        rows = history.values_list("key", "lexicon", "change_set", "change_set__action", "change_set__reverts")
        reverted_changes = set()  # (key, change set id)
        resolved_entries = set()  # (key, lexicon id)
        for key, lexicon_id, change_set_id, action, reverted_id in rows:
            if (key, change_set_id) in reverted_changes or (key, lexicon_id) in resolved_entries:
                continue
            if reverted_id:
                reverted_changes.add((key, reverted_id))
                continue
            resolved_entries.add((key, lexicon_id))
            if action not in _FILE_ACTIONS:
                edited_keys.add(key)
    return edited_keys


def _match_imported_entries(catalogue: Catalogue, imported_entries: Sequence[Entry]) -> dict[str, Entry]:
    """Return the entry of `catalogue` that each of `imported_entries` updates, if any, by the imported entry's key.

    An entry is matched at most once: by kind and head word; or else by key, which a renamed entry retains; or else by
    kind and search key, provided that this match is unique in both the file and the lexicon.
    """
    spellings = compute_search_keys([entry.term for entry in imported_entries])
    imported_keys_by_word = defaultdict(list)
    for entry, spelling in zip(imported_entries, spellings, strict=True):
        imported_keys_by_word[entry.kind, entry.term, spelling].append(entry.key)

    matches: dict[str, Entry] = {}
    for (kind, term, spelling), imported_keys in imported_keys_by_word.items():
        entry_by_key = {
            entry.key: entry
            for entry in catalogue.list_head_entries(spelling)
            if entry.kind == kind and entry.term == term
        }
        if entry_by_key.keys() <= set(imported_keys):
            matches |= entry_by_key
        else:
            # Pair duplicates in the order of an export, which omits the entries of the base lexicon.
            candidates = sorted(entry_by_key.values(), key=lambda entry: (not entry.layer, entry.sort_key))
            matches.update(zip(imported_keys, candidates, strict=False))

    matched_keys = {entry.key for entry in matches.values()}
    for entry in imported_entries:
        if entry.key not in matches and entry.key not in matched_keys and entry.key in catalogue.snapshot.entries:
            matches[entry.key] = catalogue.snapshot.entries[entry.key]
            matched_keys.add(entry.key)

    spelling_counts = Counter(spellings)
    for entry, spelling in zip(imported_entries, spellings, strict=True):
        if entry.key in matches or spelling_counts[spelling] > 1:
            continue
        candidates = [
            candidate
            for candidate in catalogue.list_head_entries(spelling)
            if candidate.kind == entry.kind and candidate.key not in matched_keys
        ]
        if len(candidates) == 1:
            matches[entry.key] = candidates[0]
    return matches


def _merge_imported_entry(current: Entry, imported: Entry, *, has_score: bool) -> Entry:
    """Return `current` with the non-blank values of `imported`, and with its forms appended.

    If the row has only a polarity (`has_score` is false), a score that already has the same sign is preserved.
    A confirmed form of `imported` replaces the form with the same text.
    """
    changes = {
        name: getattr(imported, name) for name in ("pos", "dialect", "emotion", "note") if getattr(imported, name)
    }
    has_same_sign = imported.score * current.score > 0
    if imported.score != current.score and (has_score or not has_same_sign):
        changes |= {"score": imported.score, "polarity": imported.polarity}
    confirmed_form_by_text = {form.text: form for form in imported.forms if form.confirmed}
    forms = [confirmed_form_by_text.get(form.text, form) for form in current.forms]
    return replace(current, **changes, forms=deduplicate_forms(current.term, [*forms, *imported.forms]))


def _run_import(
    attempt: Attempt, lexicon_id: int, upload_id: int, layout: TableLayout, columns: Columns, overwrite: bool
) -> None:
    """Run an import job. `Job.params` stores the names of the parameters after `attempt`, so they must not change."""
    lexicon = Lexicon.objects.get(pk=lexicon_id)
    upload = Upload.objects.get(pk=upload_id)
    table = open_table(upload.path, HEADERS.is_header, **layout)
    lexicon_file = read_entries(table, columns, attempt.scale_progress(0, 0.5))
    if lexicon.is_ready:
        diff = compute_import_diff(lexicon, lexicon_file)
        edits = diff.additions + diff.changes + (diff.conflicts if overwrite else [])
        _update_existing_lexicon(attempt, lexicon, upload, edits)
    else:
        _populate_new_lexicon(attempt, lexicon, upload, lexicon_file.entries)


def _update_existing_lexicon(attempt: Attempt, lexicon: Lexicon, upload: Upload, edits: list[Edit]) -> None:
    """Save `edits` as one change set and complete the job, in one transaction."""
    with attempt.begin_final_transaction(f"{lexicon.get_absolute_url()}history/"):
        change_sets.apply_edits(
            lexicon=lexicon, edits=edits, action=Action.IMPORT, author=attempt.job.owner, reason=upload.name
        )
        uploads.discard_upload(upload.pk)


def _populate_new_lexicon(attempt: Attempt, lexicon: Lexicon, upload: Upload, entries: list[Entry]) -> None:
    """Save `entries` as the first revision of `lexicon` in short transactions, then publish it and complete the job."""
    with attempt.begin_transaction():
        lexicon.change_sets.all().delete()  # an interrupted attempt may have left a partial change set
        change_set = change_sets.begin_change_set(
            lexicon=lexicon, edit_count=len(entries), action=Action.IMPORT, author=attempt.job.owner, reason=upload.name
        )
    parent_entries = revisions.load_snapshot(as_lexicon_revisions(change_set.lexicon_revisions[:-1])).entries
    for chunk_index, chunk in enumerate(bulk.iter_chunks(entries)):
        attempt.report_progress(0.5 + chunk_index * bulk.CHUNK_SIZE / len(entries) / 2)
        with attempt.begin_transaction():
            change_sets.record_edits(change_set, [Edit(parent_entries.get(entry.key), entry) for entry in chunk])
    with attempt.begin_final_transaction(lexicon.get_absolute_url()):
        change_sets.publish_change_set(change_set)
        uploads.discard_upload(upload.pk)


def _discard_import(lexicon_id: int, upload_id: int, **params: Any) -> None:
    """Delete the lexicon of a failed or cancelled job if it is unpublished, and release the upload for a retry."""
    bulk.delete_rows(EntryVersion.objects.filter(lexicon=lexicon_id, lexicon__is_ready=False))
    Lexicon.objects.filter(pk=lexicon_id, is_ready=False).delete()
    uploads.release_upload(upload_id)


IMPORT_LEXICON = Task(_run_import, _discard_import, uploads.reclaim_upload, roles=LEXICON_CREATOR_ROLES)
