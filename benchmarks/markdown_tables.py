"""Format benchmark results as Markdown tables for the documentation."""


def format_table_row(*cells: object) -> str:
    """Return a table row of `cells`, with floats rounded to three decimals."""
    return "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


def format_table_header(*names: str) -> str:
    """Return a blank line, a header row of `names` and the delimiter row."""
    return "\n".join(("", format_table_row(*names), "|" + "---|" * len(names)))
