"""Recognise columns by their names and their contents."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _

_ARABIC_LETTER = re.compile("[\u0621-\u064a\ufb50-\ufefc]")  # the basic letters and the presentation forms
_ARABIC_ARTICLE = re.compile(r"\b\N{ARABIC LETTER ALEF}\N{ARABIC LETTER LAM}")
_LETTER_NORMALISATION = str.maketrans(
    {
        "\N{ARABIC LETTER TEH MARBUTA}": "\N{ARABIC LETTER HEH}",
        "\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}",
        "\N{ARABIC TATWEEL}": None,
    }
)
# The groups are the leading sign, the magnitude and the trailing sign.
_SIGNED_NUMBER = re.compile(r"([-+]?)\s*(\d{1,18}(?:\.\d{1,18})?(?:[eE][-+]\d\d?)?)\s*([-+]?)")
_NUMBER_NORMALISATION = str.maketrans(
    ",\N{ARABIC DECIMAL SEPARATOR}\N{MINUS SIGN}\N{EN DASH}",
    "..--",
    "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}\N{ARABIC LETTER MARK}",
)


def normalise_header(name: str) -> str:
    """Return the comparison key of a column name, without case, spacing, punctuation, diacritics or Arabic article.

    >>> normalise_header("Review_Text"), normalise_header(" review text ")
    ('reviewtext', 'reviewtext')
    """
    decomposed = unicodedata.normalize("NFKD", name[:80])
    unmarked = "".join(character for character in decomposed if not unicodedata.combining(character))
    normalised = _ARABIC_ARTICLE.sub("", unmarked.casefold().translate(_LETTER_NORMALISATION))
    return "".join(filter(str.isalnum, normalised))


def is_arabic(cell: str) -> bool:
    """Return whether `cell` contains at least one Arabic letter."""
    return _ARABIC_LETTER.search(cell) is not None


def compute_match_ratio(cells: Sequence[str], predicate: Callable[[str], object]) -> float:
    """Return the fraction of `cells` for which `predicate` is truthy, or 0 if there are no cells."""
    return sum(1 for cell in cells if predicate(cell)) / len(cells) if cells else 0


class HeaderAliases:
    """The known column names for each role that a column can have, such as "text" or "label".

    `names_by_role` gives each role's names as one comma-separated string, in descending priority.

    >>> aliases = HeaderAliases({"text": "text, review", "label": "label"})
    >>> aliases.is_header("Review"), aliases.list_candidate_columns("text", ["Review", "ID", "TEXT"])
    (True, [2, 0])
    """

    def __init__(self, names_by_role: Mapping[str, str]) -> None:
        self.aliases_by_role = {
            role: [normalise_header(name) for name in names.split(",")] for role, names in names_by_role.items()
        }
        self._all_aliases = {alias for aliases in self.aliases_by_role.values() for alias in aliases}

    def is_header(self, cell: str) -> bool:
        """Return whether `cell` is a known column name for any role."""
        return normalise_header(cell) in self._all_aliases

    def list_candidate_columns(self, role: str, columns: Iterable[str]) -> list[int]:
        """Return the indices of the names in `columns` that are aliases of `role`, in descending priority."""
        keys = [normalise_header(name) for name in columns]
        return [index for alias in self.aliases_by_role[role] for index, key in enumerate(keys) if key == alias]


def find_column(columns: Sequence[str], name: str) -> int:
    """Return the index in `columns` of `name`: an exact name, a normalised name, or a 1-based column number.

    Raise InputError if no column matches.

    >>> find_column(["ID", "Review text"], "review_text"), find_column(["ID", "Review text"], "1")
    (1, 0)
    """
    if name in columns:
        return columns.index(name)
    keys = [normalise_header(column) for column in columns]
    if (key := normalise_header(name)) in keys:
        return keys.index(key)
    if name.isdecimal() and 1 <= int(name) <= len(columns):
        return int(name) - 1
    raise InputError(
        _("The column “%(name)s” was not found. Available columns: %(columns)s."),
        name=name,
        columns=", ".join(columns),
    )


def parse_number(cell: str) -> float | None:
    """Return the number in `cell`, or None if it is not a number.

    Arabic digits, a decimal comma, and the trailing sign that a right-to-left sheet produces are accepted.

    >>> [parse_number(cell) for cell in ("+3", "-3,0", "٣", "3-", "-3-")]
    [3.0, -3.0, 3.0, -3.0, None]
    """
    match = _SIGNED_NUMBER.fullmatch(cell.translate(_NUMBER_NORMALISATION).strip())
    if not match:
        return None
    leading_sign, magnitude, trailing_sign = match.groups()
    if leading_sign and trailing_sign:
        return None
    return -float(magnitude) if "-" in (leading_sign, trailing_sign) else float(magnitude)
