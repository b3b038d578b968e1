"""Parse the rows of a lexicon file into entries."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import regex

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.tables.columns import parse_number
from arsa_site.tables.reader import Table, open_table
from lexicon.entries import (
    CHOICES,
    MAX_SCORE,
    MAX_TERM_LENGTH,
    MIN_SCORE,
    SCORED_KINDS,
    Entry,
    Form,
    Kind,
    Origin,
    compute_entry_key,
    deduplicate_forms,
)
from lexicon.formats.columns import FORM_FIELDS, HEADERS, Columns, Field, infer_columns, parse_choice
from lexicon.polarity import Polarity, get_polarity, parse_polarity

# The score of an entry that has a polarity but no score.
SCORE_FROM_POLARITY: dict[str, int] = {Polarity.POSITIVE: 3, Polarity.NEGATIVE: -3}

_EXPLICIT_SEPARATOR = re.compile("[;؛،,|\xa0]")
_FORM_SEPARATOR = re.compile(r"[;؛،,|\n]|\s{2,}|\xa0")
# A whole list item between backticks, in which a literal backtick is doubled.
_QUOTED_FORM = re.compile(r"(?<![^;؛،,|\n\xa0]) *+`((?:[^`]|``)++)` *+(?![^;؛،,|\r\n\xa0])")
_LETTER_OR_EMOJI = regex.compile(r"[\p{L}\p{Extended_Pictographic}]")
# A form without letters, such as :) or 10/10. A placeholder such as _ or 0 does not match.
_SYMBOLIC_FORM = regex.compile(r"[:=<^*>(]\S+|\d+[/%]\d*|\p{So}")
_EMOJI_SEQUENCE = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Component}--\p{ASCII}]+", regex.V1)


@dataclass
class LexiconFile:
    """The entries of a file, with notes for the user on how the file was interpreted."""

    entries: list[Entry]
    notes: list[Message]
    unscored_keys: frozenset[str] = frozenset()  # the keys of the entries whose score cell is blank or missing


def read_lexicon(path: Path) -> LexiconFile:
    """Read the lexicon file at `path`, inferring its layout and columns. Raise InputError if it is invalid."""
    table = open_table(path, HEADERS.is_header)
    columns = infer_columns(table)
    lexicon_file = read_entries(table, columns)
    return replace(lexicon_file, notes=[*table.build_layout_notes(columns), *lexicon_file.notes])


def read_entries(table: Table, columns: Columns, progress: Progress = ignore_progress) -> LexiconFile:
    """Parse one entry from each row of `table` that has a term.

    Rows with the same kind and term become separate entries, whose keys have the suffixes "-2", "-3" and so on.
    Raise InputError if a required field is not in `columns`, a row is invalid, or there are no entries.
    """
    if Field.TERM not in columns:
        raise InputError(_("No term column was found. Name that column “term”."))
    if not {Field.SCORE, Field.POLARITY, Field.KIND} & set(columns):
        raise InputError(_("No score or polarity column was found. Name that column “score” or “polarity”."))
    entries = []
    skipped_row_numbers = []
    unscored_keys = set()
    key_counts: Counter[str] = Counter()
    for row_number, cells in table.iter_rows(progress):
        row = {field: cells[index].replace("\N{REPLACEMENT CHARACTER}", "").strip() for field, index in columns.items()}
        if not row[Field.TERM]:
            skipped_row_numbers.append(row_number)
            continue
        entry = _parse_entry(row_number, row)
        key_counts[entry.key] += 1
        if key_counts[entry.key] > 1:
            entry = replace(entry, key=f"{entry.key}-{key_counts[entry.key]}")
        entries.append(entry)
        if not row.get(Field.SCORE):
            unscored_keys.add(entry.key)
    if not entries:
        raise InputError(_("The file has no entries."))

    notes = table.build_row_notes(skipped_row_numbers, _("Skipped rows with no word: %(rows)s."))
    if Field.SCORE not in columns:
        notes.append(Message(_("The file has no scores, so positive entries are scored +3 and negative entries -3.")))
    elif _has_unsigned_scores(entries):
        notes.append(Message(_("The scores in the file are unsigned, so each takes the sign of its polarity.")))
        entries = [
            replace(entry, score=-entry.score) if entry.polarity == Polarity.NEGATIVE else entry for entry in entries
        ]
    return LexiconFile(entries, notes, frozenset(unscored_keys))


def split_forms(cell: str, *, split_on_spaces: bool = False) -> list[str]:
    """Split `cell` into the texts of its forms, omitting placeholders such as "_". An item in backticks is literal.

    If `split_on_spaces` is true and `cell` contains no explicit separator, each word is a separate form.

    >>> split_forms("very good; `;)`; _"), split_forms("good fine", split_on_spaces=True)
    (['very good', ';)'], ['good', 'fine'])
    """
    return [text for text, is_form in iter_list_items(cell, split_on_spaces=split_on_spaces) if is_form]


def iter_list_items(cell: str, *, split_on_spaces: bool = False) -> Iterator[tuple[str, bool]]:
    """Yield `(text, is_form)` for each item of `cell`, where `is_form` is false for a placeholder or an empty item."""
    has_separator = not split_on_spaces or _EXPLICIT_SEPARATOR.search(cell)
    # Splitting on a pattern with one group puts the quoted items at the odd indices.
    for index, segment in enumerate(_QUOTED_FORM.split(cell) if "`" in cell else [cell]):
        if index % 2:
            yield segment.replace("``", "`"), True
            continue
        for part in _FORM_SEPARATOR.split(segment) if has_separator else segment.split():
            is_form = bool(_LETTER_OR_EMOJI.search(part) or _SYMBOLIC_FORM.fullmatch(part.strip()))
            yield " ".join(part.strip(" .").split()), is_form


def quote_form(text: str) -> str:
    """Return `text` as a list item that `split_forms` parses unchanged, in backticks if it needs them.

    >>> quote_form("very good"), quote_form("-_-")
    ('very good', '`-_-`')
    """
    if all(map(str.isalpha, text.split(" "))) or ("`" not in text and split_forms(text) == [text]):
        return text
    return f"`{text.replace('`', '``')}`"


def _has_unsigned_scores(entries: list[Entry]) -> bool:
    """Return whether no score is negative although two or more of `entries` state a negative polarity."""
    if any(entry.score < 0 for entry in entries):
        return False
    return sum(entry.polarity == Polarity.NEGATIVE for entry in entries) > 1


def _parse_entry(row_number: int, row: Mapping[str, str]) -> Entry:
    """Parse `row`, which maps fields to cells. Raise InputError, naming `row_number`, if a cell is invalid.

    An unrecognised part of speech, dialect, emotion or origin is not an error: it is appended to the entry's note.
    """
    term = " ".join(row[Field.TERM].split())
    choices = {field: parse_choice(field, row.get(field, "")) for field in CHOICES}
    if row.get(Field.KIND) and not choices[Field.KIND]:
        template = _("Row %(row)s: the kind “%(value)s” is not one of %(kinds)s.")
        raise InputError(template, row=row_number, value=row[Field.KIND], kinds=", ".join(Kind))
    kind = choices[Field.KIND] or (Kind.EMOJI if _EMOJI_SEQUENCE.fullmatch(term) else Kind.SENTIMENT)
    forms = [
        Form(text, *form_type)
        for field, form_type in FORM_FIELDS.items()
        if row.get(field)
        for text in split_forms(row[field], split_on_spaces=field == Field.SYNONYMS)
    ]
    if len(term) > MAX_TERM_LENGTH or any(len(form.text) > MAX_TERM_LENGTH for form in forms):
        template = _("Row %(row)s has a term of more than %(limit)s characters.")
        raise InputError(template, row=row_number, limit=MAX_TERM_LENGTH)
    polarity = _parse_polarity_cell(row_number, row.get(Field.POLARITY, ""))
    unrecognised_values = [
        f"{field}: {row[field]}"
        for field in CHOICES
        if _LETTER_OR_EMOJI.search(row.get(field, "")) and not choices[field]
    ]
    return Entry(
        key=compute_entry_key(kind, term),
        term=term,
        score=_parse_score_cell(row_number, row.get(Field.SCORE, ""), polarity, kind),
        kind=kind,
        pos=choices[Field.POS],
        dialect=choices[Field.DIALECT],
        emotion=choices[Field.EMOTION],
        polarity=polarity if row.get(Field.SCORE) else "",  # without a score there is nothing for it to contradict
        note="; ".join(filter(None, [row.get(Field.NOTE), *unrecognised_values])),
        origin=choices[Field.ORIGIN] or Origin.IMPORT,
        forms=deduplicate_forms(term, forms),
    )


def _parse_polarity_cell(row_number: int, cell: str) -> str:
    """Return the polarity that `cell` gives as a name or a signed number, or "" if it is empty."""
    if not cell:
        return ""
    if (number := parse_number(cell)) is not None:
        return get_polarity(number)
    if polarity := parse_polarity(cell):
        return polarity
    template = _("Row %(row)s: the polarity “%(value)s” is not positive or negative.")
    raise InputError(template, row=row_number, value=cell)


def _parse_score_cell(row_number: int, cell: str, polarity: str, kind: str) -> int:
    """Return the integer score in `cell`, which may be empty only if there is a `polarity` or `kind` has no score."""
    if not cell and (polarity or kind not in SCORED_KINDS):
        return SCORE_FROM_POLARITY.get(polarity, 0)
    score = parse_number(cell)
    if score is None or not score.is_integer() or not MIN_SCORE <= score <= MAX_SCORE:
        template = _("Row %(row)s: the score “%(value)s” is not an integer from -5 to 5.")
        raise InputError(template, row=row_number, value=cell)
    return int(score)
