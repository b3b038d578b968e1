"""Tables as LaTeX source."""

from analysis.engine.evaluation.latex import format_latex_table


def test_special_characters_in_cells_are_escaped():
    assert r"a\_b & 50\% \textbackslash{}input \\" in format_latex_table([["x", "y"], ["a_b", r"50% \input"]])
