"""The result of `arsa evaluate`, and its formatting as plain text."""

from collections.abc import Mapping, Sequence
from typing import Any, NotRequired

from analysis.engine.evaluation.evaluator import EXCLUSION_REASONS
from analysis.engine.evaluation.metrics import EvaluationMetrics
from analysis.engine.evaluation.reports import MethodReport
from analysis.engine.papers.recipes import PaperComparison

_HEADLINE_KEYS = ("method", "preset", "reviews", "accuracy", "macro_f1", "baseline", "balanced_accuracy")
_KEY_WIDTH = 18
_COLUMN_PADDING = 2


class EvaluateResult(EvaluationMetrics, MethodReport):
    """The object that `arsa evaluate --json` prints. It has no "plots", and its "cautions" are strings."""

    method: str
    preset: str
    settings: Mapping[str, Any]
    seed: int
    left_out: dict[str, int]  # the number of excluded reviews, by key of EXCLUSION_REASONS
    beside_paper: NotRequired[list[PaperComparison]]  # only with --recipe and its unchanged settings


def _format_value(value: object) -> str:
    """Return a float with three decimals, None as a hyphen, and any other value as `str` does."""
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else str(value)


def _format_table(title: str, rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> list[str]:
    """Return a blank line and the lines of an aligned table, or no lines if there are no `rows`.

    The first column has the header `title` and each row's "name". The others have the values of the keys `columns`.
    """
    if not rows:
        return []
    table = [[title, *columns], *([_format_value(row.get(key)) for key in ("name", *columns)] for row in rows)]
    name_width, *widths = (max(map(len, column)) + _COLUMN_PADDING for column in zip(*table, strict=True))
    lines = [name.ljust(name_width) + "".join(map(str.rjust, cells, widths, strict=True)) for name, *cells in table]
    return ["", *lines]


def _format_headlines(result: EvaluateResult) -> list[str]:
    """Return a line for each main metric, each reason for excluding reviews, and each mapped model label."""
    value_by_key: Mapping[str, Any] = result  # a TypedDict accepts only literal keys
    pairs = []
    for key in _HEADLINE_KEYS:
        if key in result:
            interval = value_by_key.get(f"{key}_interval")
            suffix = f"  (95%: {interval[0]:.3f} to {interval[1]:.3f})" if interval else ""
            pairs.append((key, _format_value(value_by_key[key]) + suffix))
    for reason, count in result["left_out"].items():
        pairs.append(("excluded", f"{count:,} {EXCLUSION_REASONS[reason]}"))
    for model_label, class_name in result.get("mapping", ()):
        pairs.append(("model label", f"{model_label} as {class_name or '(ignored)'}"))
    return [key.ljust(_KEY_WIDTH) + value for key, value in pairs]


def _format_confusion_matrix(result: EvaluateResult) -> list[str]:
    class_names = [row["name"] for row in result["classes"]]
    columns = [f"as {name}" for name in class_names]
    rows = [
        {"name": name, **dict(zip(columns, counts, strict=True))}
        for name, counts in zip(class_names, result["confusion"], strict=True)
    ]
    return _format_table("labelled", rows, columns)


def format_summary(result: EvaluateResult) -> str:
    """Return `result`, the object that `arsa evaluate --json` prints, as the main metrics followed by its tables."""
    lines = _format_headlines(result)
    lines += _format_table("class", result["classes"], ("precision", "recall", "f1", "reviews"))
    lines += _format_confusion_matrix(result)
    for title, rows in result.get("tables", {}).items():
        lines += _format_table(title, rows, ("accuracy", "precision", "recall", "f1", "tn", "fn", "tp", "fp"))
    lines += _format_table("board", result.get("board", ()), ("accuracy", "macro_f1", "features"))
    lines += _format_table("feature", result.get("ranking", ()), ("gain",))
    if "fff" in result:
        top_configurations = [{"name": row["ranking"], **row} for row in result["fff"]["leaders"]]
        lines += _format_table("sweep", top_configurations, ("classifier", "size", "accuracy"))
    lines += _format_table("recipe", result.get("beside_paper", ()), ("ours", "paper", "corpus"))
    return "\n".join(lines)
