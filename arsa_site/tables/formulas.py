"""Reversible escaping of CSV cells that a spreadsheet would evaluate as formulas."""

import re

# Leading apostrophes also match, so that a cell that already looks escaped survives a round trip.
_match_formula = re.compile(r"'*[=+\-@\t\r]").match
_match_negative_number = re.compile(r"-\d+(\.\d+)?", re.ASCII).fullmatch


def escape_formula(cell: str) -> str:
    """Prefix `cell` with an apostrophe if it starts like a formula and is not a negative number.

    >>> escape_formula("=1+1"), escape_formula("-3"), unescape_formula(escape_formula("'=1"))
    ("'=1+1", '-3', "'=1")
    """
    return "'" + cell if _match_formula(cell) and not _match_negative_number(cell) else cell


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` adds, and return any other `cell` unchanged."""
    return cell[1:] if cell.startswith("'") and _match_formula(cell) and not _match_negative_number(cell[1:]) else cell
