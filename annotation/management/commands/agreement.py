"""The `agreement` command."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any, override

from annotation.imports import label_layout
from annotation.imports.label_reader import read_labels
from arsa_site.management import base
from arsa_site.tables.reader import open_table

if TYPE_CHECKING:
    from annotation.agreement.report import AgreementReport


class Command(base.Command):
    help = "Compute the agreement between annotators from a file of their labels."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a table with one column per annotator, or one row per label")
        parser.add_argument(
            "--annotators", default="", metavar="A,B", help="the annotators' columns (default: detected)"
        )
        parser.add_argument(
            "--order", default="", metavar="A,B,C", help="the order of the labels, for the weighted metrics"
        )
        parser.add_argument("--sheet", default="", help="the sheet to read, or a file in a ZIP archive")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print the full report as JSON")

    @override
    def handle(
        self, *args: Any, file: Path, annotators: str, order: str, sheet: str, as_json: bool, **options: Any
    ) -> None:
        with base.add_error_prefix(file):
            table = open_table(file, label_layout.is_header, sheet=sheet)
            layout = label_layout.infer_layout(table, base.split_commas(annotators))
            ratings = read_labels(table, layout, base.split_commas(order)).ratings
        separator = " < " if ratings.is_ordered else ", "
        notes = [
            *table.notes,
            layout.describe(table),
            f"Labels: {separator.join(ratings.label_names)}.",
            *table.build_row_notes([], ""),
        ]
        self.print_notes(f"{file.name}: {note}" for note in notes)

        # SciPy and statsmodels are slow to import, so an invalid file is reported first.
        from annotation.agreement.report import compute_agreement_report

        report = compute_agreement_report(ratings)
        self.stdout.write(json.dumps(report, ensure_ascii=False, indent=1) if as_json else _format_report(report))


def _format_report(report: AgreementReport) -> str:
    """Return a summary line, and one line per metric with its confidence interval and interpretation."""
    lines = [f"{report['reviews']:,} reviews, {len(report['annotators'])} annotators"]
    for name, result in report["details"].items():
        if result["value"] is None:
            lines.append(f"{name:30}undefined: {result['reason']}")
            continue
        interval = "[{:.3f}, {:.3f}]".format(*result["interval"]) if result["interval"] else ""
        line = f"{name:30}{result['value']:.3f} {interval} on {result['reviews']:,} reviews  {result['reading']}"
        lines.append(line.rstrip())
    return "\n".join(lines)
