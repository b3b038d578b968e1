"""Normalise and order the names of labels. This module does not import Django."""

import unicodedata

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables.columns import normalise_header, parse_number
from lexicon.polarity import parse_polarity

# The labels of all built-in schemes, in scale order. The last word of each name is its polarity.
BUILTIN_LABEL_NAMES = (
    _("very negative"),
    "negative",
    _("slightly negative"),
    "neutral",
    "mixed",
    _("slightly positive"),
    "positive",
    _("very positive"),
)
MISSING_LABEL_VALUES = {"", "na", "nan", "null", "none"}  # as `normalise_header` returns them
_ARABIC_VERY = "جدا"


def normalise_cell(cell: str) -> str:
    """Return `cell` in NFKC form, case-folded and with its whitespace collapsed."""
    return " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()


def normalise_label_name(cell: str) -> str:
    """Return the canonical name of the label in `cell`, or "" if `cell` is blank or a placeholder.

    >>> [normalise_label_name(cell) for cell in ("POS", "Very_Negative", "3.0", "N/A", "Complaint")]
    ['positive', 'very negative', '3', '', 'complaint']
    """
    name = normalise_cell(cell.replace("_", " "))
    if (number := parse_number(name)) is not None:
        return f"{number:g}"
    # `normalise_header` strips punctuation, which would make the labels "+" and "--" look blank.
    is_sign = "+" in name or name.startswith("--")
    if normalise_header(name) in MISSING_LABEL_VALUES and not is_sign:
        return ""
    polarity = parse_polarity(name)
    if not polarity or name.startswith("obj"):  # "objective" stays distinct from "neutral"
        return name
    return f"very {polarity}" if "very" in name or _ARABIC_VERY in name else polarity.value


def sort_label_names(names: set[str], explicit_order: list[str]) -> tuple[list[str], bool]:
    """Return the normalised label `names` in order, and whether that order is an ordinal scale.

    A non-empty `explicit_order` is the scale. Raise InputError if it lacks one of `names`. Otherwise, numbers and
    built-in labels have their natural order. Any other labels follow alphabetically, which is never a scale.

    >>> sort_label_names({"positive", "neutral", "negative"}, [])
    (['negative', 'neutral', 'positive'], True)
    >>> sort_label_names({"spam", "positive"}, [])
    (['positive', 'spam'], False)
    """
    if explicit_order:
        if missing_names := names - set(explicit_order):
            raise InputError(_("The label “%(label)s” is missing from the label order."), label=min(missing_names))
        return list(dict.fromkeys(explicit_order)), True
    if all(parse_number(name) is not None for name in names):
        return sorted(names, key=float), True
    builtin_names = [name for name in BUILTIN_LABEL_NAMES if name in names]
    custom_names = sorted(names.difference(BUILTIN_LABEL_NAMES))
    has_two_midpoints = {"neutral", "mixed"} <= names
    return builtin_names + custom_names, not custom_names and not has_two_midpoints
