"""Export a lexicon revision as a table, a plain list of terms and scores, or a list of corrections."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from arsa_site.tables.writer import FORMATS, iter_csv_chunks
from lexicon.edits import diff_snapshots
from lexicon.entries import Entry, Kind
from lexicon.formats.columns import FORM_FIELDS, Field, list_form_texts
from lexicon.formats.reader import quote_form
from lexicon.models import Action, ChangeSet, EntryVersion, LexiconRevisions, as_lexicon_revisions
from lexicon.services import revisions

PLAIN_TEXT_EXTENSION = "txt"
CORRECTIONS_EXTENSION = "corrections.xlsx"
FILE_EXTENSIONS = (*FORMATS, PLAIN_TEXT_EXTENSION, CORRECTIONS_EXTENSION)
_CORRECTION_HEADERS = ["term", "change", "was", "now", "reason"]


class Correction(NamedTuple):
    """One row of the corrections file."""

    term: str
    change: str  # the name of the changed field, or "added" or "deleted", for which the values are scores
    old_value: str | int
    new_value: str | int
    reason: str


def export_lexicon(lexicon_revisions: LexiconRevisions, extension: str) -> Iterator[bytes]:
    """Return the chunks of a file in the format `extension`, one of `FILE_EXTENSIONS`.

    The file includes inherited entries, except those of the base lexicon, which an import inherits again.
    """
    if extension == CORRECTIONS_EXTENSION:
        return FORMATS["xlsx"](_CORRECTION_HEADERS, iter_corrections(lexicon_revisions))
    is_base_lexicon = len(lexicon_revisions) == 1
    snapshot = revisions.load_snapshot(lexicon_revisions)
    entries = [entry for entry in snapshot.entries.values() if entry.layer or is_base_lexicon]
    entries.sort(key=lambda entry: entry.sort_key)
    if extension == PLAIN_TEXT_EXTENSION:
        sentiment_entries = (entry for entry in entries if entry.kind in (Kind.SENTIMENT, Kind.EMOJI))
        rows = ((text, entry.score) for entry in sentiment_entries for text in entry.scoring_forms)
        return iter_csv_chunks(["term", "score"], rows, bom=False, separator="\t")
    return FORMATS[extension]([field.value for field in Field], map(_build_row, entries))


def iter_corrections(lexicon_revisions: LexiconRevisions) -> Iterator[Correction]:
    """Yield each value that differs from the file that the lexicon was imported from, for that file's authors.

    The baseline is the latest import that created a lexicon of the chain. If there is none, it is the lexicon's
    first revision, based on its ancestors as they are in `lexicon_revisions`.
    """
    *ancestor_revisions, (lexicon_id, _revision) = lexicon_revisions
    initial_imports = ChangeSet.objects.filter(lexicon__in=dict(lexicon_revisions), revision=1, action=Action.IMPORT)
    if initial_import := initial_imports.order_by("-pk").first():
        baseline_revisions = as_lexicon_revisions(initial_import.lexicon_revisions)
    else:
        baseline_revisions = (*ancestor_revisions, (lexicon_id, 1))
    reasons_by_key = _load_reasons(lexicon_revisions[len(baseline_revisions) - 1 :])

    baseline = revisions.load_snapshot(baseline_revisions)
    for edit in diff_snapshots(baseline, revisions.load_snapshot(lexicon_revisions)):
        before, after = edit
        term = (before or edit.entry).term
        reason = "; ".join(dict.fromkeys(reasons_by_key.get(edit.entry.key, [])))
        if before is None:
            yield Correction(term, "added", "", edit.entry.score, reason)
        elif after is None:
            yield Correction(term, "deleted", before.score, "", reason)
        else:
            for field, old_value, new_value in zip(Field, _build_row(before), _build_row(after), strict=True):
                # Setting a score clears the stated polarity, which is not a correction of its own.
                is_cleared_polarity = field == Field.POLARITY and not new_value
                if old_value != new_value and not is_cleared_polarity:
                    yield Correction(term, field.value, old_value, new_value, reason)


def _load_reasons(lexicon_revisions: LexiconRevisions) -> dict[str, list[str]]:
    """Return, by entry key, the non-empty reasons for the edits made after each lexicon's first revision."""
    reasons_by_key = defaultdict(list)
    for lexicon_id, revision in lexicon_revisions:
        versions = EntryVersion.objects.filter(lexicon=lexicon_id, revision__gt=1, revision__lte=revision)
        versions = versions.exclude(change_set__reason="").order_by("pk")
        for key, reason in versions.values_list("key", "change_set__reason"):
            reasons_by_key[key].append(reason)
    return reasons_by_key


def _build_row(entry: Entry) -> list[str | int]:
    """Return the cell of `entry` for each `Field`, in order."""

    def format_cell(field: Field) -> str | int:
        if field not in FORM_FIELDS:
            return getattr(entry, field)
        # The trailing separator prevents a single phrase from being imported as a list of words.
        return "".join(f"{quote_form(text)}; " for text in list_form_texts(entry, field)).strip()

    return [format_cell(field) for field in Field]
