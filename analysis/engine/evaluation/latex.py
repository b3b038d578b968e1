"""Format a table as LaTeX source for the booktabs package."""

from collections.abc import Sequence

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}"}
    # At the start of a row, LaTeX would parse these two as arguments of the previous row's `\\`.
    | {"[": "{[}", "*": "{*}"}
)


def format_latex_table(rows: Sequence[Sequence[str]]) -> str:
    """Return a `tabular` environment with `rows[0]` as its header, and every cell escaped.

    The first column is left-aligned, and the others are right-aligned.
    """
    column_count = max(map(len, rows))
    header, *body = (" & ".join(cell.translate(_ESCAPES) for cell in row) + r" \\" for row in rows)
    lines = [
        r"% Needs \usepackage{booktabs}, and XeLaTeX or LuaLaTeX for Arabic.",
        r"\begin{tabular}{l" + "r" * (column_count - 1) + "}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
