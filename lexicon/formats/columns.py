"""Define the columns of a lexicon file, and infer which column of a table contains each field."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from arsa_site.core.messages import LabelledEnum
from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables.columns import (
    HeaderAliases,
    compute_match_ratio,
    find_column,
    is_arabic,
    normalise_header,
    parse_number,
)
from arsa_site.tables.reader import Table
from lexicon.entries import CHOICES, MAX_SCORE, Dialect, Entry, Pos, Relation
from lexicon.polarity import parse_polarity

# The index of the table column for each `Field` value that the table has.
type Columns = dict[str, int]


class Field(LabelledEnum):
    """A column of a lexicon file. Exports use these values as headers, in this order."""

    TERM = "term", _("Head word")
    SCORE = "score", _("Score")
    POLARITY = "polarity", _("Polarity")
    POS = "pos", _("Part of speech")
    KIND = "kind", _("Kind")
    DIALECT = "dialect", _("Dialect")
    EMOTION = "emotion", _("Emotion")
    INFLECTIONS = "inflections", _("Inflections")
    VARIANTS = "variants", _("Variants")
    CONFIRMED_SYNONYMS = "confirmed_synonyms", _("Confirmed synonyms")
    SYNONYMS = "synonyms", _("Unconfirmed synonyms")
    ANTONYMS = "antonyms", _("Antonyms")
    NOTE = "note", _("Note")
    ORIGIN = "origin", _("Origin")


# The comma-separated header names that identify each field. A field's own value is the default.
HEADERS = HeaderAliases(
    {field: field for field in Field}
    | {
        Field.TERM: "term,word,word phrase,head word,headword,lemma,ngram,entry,token,phrase,words,terms,"
        "كلمة,مصطلح,مفردة,عبارة,لفظ",
        Field.SCORE: "score,scoring,polarity score,sentiment score,weight,value,valence,درجة,وزن,قيمة",
        Field.POLARITY: "polarity,sentiment,label,class,قطبية,شعور,تصنيف",
        Field.POS: "pos,part of speech,tagging,tag,قسم الكلام,نوع الكلمة",
        Field.DIALECT: "dialect,لهجة",
        Field.SYNONYMS: "synonyms,synonym,synset,مرادفات,مرادف",
        Field.ANTONYMS: "antonyms,antonym,أضداد",
        Field.NOTE: "note,notes,comment,ملاحظة,ملاحظات",
    }
)


class FormType(NamedTuple):
    """The values that all forms in one column have in common."""

    relation: Relation
    confirmed: bool


# The fields whose cells are lists of forms.
FORM_FIELDS = {
    Field.INFLECTIONS: FormType(Relation.INFLECTION, confirmed=True),
    Field.VARIANTS: FormType(Relation.VARIANT, confirmed=True),
    Field.CONFIRMED_SYNONYMS: FormType(Relation.SYNONYM, confirmed=True),
    Field.SYNONYMS: FormType(Relation.SYNONYM, confirmed=False),
    Field.ANTONYMS: FormType(Relation.ANTONYM, confirmed=True),
}
_CHOICE_BY_ALIAS = {
    normalise_header(alias): choice
    for choice, aliases in {
        Pos.NOUN: "n,nn,اسم",
        Pos.ADJECTIVE: "a,adj,jj,صفة,نعت",
        Pos.VERB: "v,vb,فعل",
        Pos.ADVERB: "r,adv,ظرف,حال",
        Pos.PHRASE: "عبارة",
        Dialect.MSA: "فصحى",
        Dialect.EGYPTIAN: "egy,egypt,مصري,مصرية",
        Dialect.GULF: "glf,خليجي,خليجية",
        Dialect.LEVANTINE: "lev,levant,شامي,شامية",
    }.items()
    for alias in aliases.split(",")
}


def list_form_texts(entry: Entry, field: Field) -> list[str]:
    """Return the text of each form of `entry` that belongs in `field`, a key of `FORM_FIELDS`."""
    return [form.text for form in entry.forms if (form.relation, form.confirmed) == FORM_FIELDS[field]]


@cache
def parse_choice(field: str, cell: str) -> str:
    """Return the member of `CHOICES[field]` that `cell` names by value or by alias, or "" if it names none."""
    name = normalise_header(cell)
    return next((choice for choice in CHOICES[field] if choice in (name, _CHOICE_BY_ALIAS.get(name))), "")


def infer_columns(table: Table, column_names: Mapping[str, str] | None = None) -> Columns:
    """Return the column of `table` for each field that can be identified.

    `column_names` maps fields to the column names or numbers that the user specified, and takes priority. Other fields
    are identified by their header and, for the term, score, polarity, part of speech and synonyms, by a sample of the
    cells.
    """
    samples = [table.get_sample_values(index) for index in range(len(table.columns))]
    columns: Columns = {field: find_column(table.columns, name) for field, name in (column_names or {}).items() if name}
    _assign_by_header(columns, table, samples)
    _assign_by_content(columns, table, samples)
    return columns


def _assign_by_header(columns: Columns, table: Table, samples: list[list[str]]) -> None:
    """Add to `columns` each missing field that an unassigned header names. `samples` has the cells of each column."""
    for field in Field:
        if field in columns:
            continue
        candidates = HEADERS.list_candidate_columns(field, table.columns)
        index = next((index for index in candidates if index not in columns.values()), None)
        if index is None:
            continue
        # A column with a header such as "synset" but no Arabic text is not a list of synonyms.
        if field == Field.SYNONYMS and samples[index] and not compute_match_ratio(samples[index], is_arabic):
            continue
        columns[field] = index


def _assign_by_content(columns: Columns, table: Table, samples: list[list[str]]) -> None:
    """Add to `columns` each missing main field that the cells of an unassigned column in `samples` resemble."""

    def assign_column(
        field: Field, is_candidate: Callable[[list[str]], bool], rank: Callable[[list[str]], int] = len
    ) -> None:
        """Assign `field`, if it is missing, to the unassigned candidate column with the highest `rank`."""
        if field in columns:
            return
        indices = [
            index for index, cells in enumerate(samples) if index not in columns.values() and is_candidate(cells)
        ]
        if indices:
            columns[field] = max(indices, key=lambda index: rank(samples[index]))

    # A "polarity" column with numbers outside -1 to 1 contains scores.
    if Field.SCORE not in columns and Field.POLARITY in columns:
        polarity_cells = samples[columns[Field.POLARITY]]
        if any(abs(parse_number(cell) or 0) > 1 for cell in polarity_cells):
            columns[Field.SCORE] = columns.pop(Field.POLARITY)

    assign_column(Field.POLARITY, lambda cells: compute_match_ratio(cells, parse_polarity) > 0.9)
    assign_column(Field.POS, lambda cells: compute_match_ratio(cells, lambda cell: parse_choice(Field.POS, cell)) > 0.9)
    # The head words are in the Arabic column with the shortest cells.
    assign_column(
        Field.TERM,
        lambda cells: compute_match_ratio(cells, is_arabic) > 0.5,
        rank=lambda cells: -sum(map(len, cells)) // len(cells),
    )
    assign_column(Field.SCORE, _are_scores, rank=lambda cells: len(set(cells)))
    if not table.has_header or HEADERS.list_candidate_columns(Field.SYNONYMS, table.columns):
        assign_column(Field.SYNONYMS, lambda cells: compute_match_ratio(cells, is_arabic) > 0.3)


def _are_scores(cells: list[str]) -> bool:
    """Return whether over 90% of `cells` are numbers, all in the score range, and not row numbers or 0/1 flags."""
    numbers = [number for number in map(parse_number, cells) if number is not None]
    are_row_numbers = len(numbers) > 2 and numbers == list(range(1, len(numbers) + 1))
    are_binary_flags = set(cells) <= {"0", "1"}
    return (
        len(numbers) > 0.9 * len(cells)
        and max(map(abs, numbers)) <= MAX_SCORE
        and not are_row_numbers
        and not are_binary_flags
    )
