"""The `export_reviews` command."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from annotation.datasets.filters import STATE_FILTERS
from annotation.exports import review_rows
from annotation.models import Dataset
from arsa_site.tables.writer import FORMATS, infer_format
from arsa_site.uploads.commands import TransferCommand


class Command(TransferCommand):
    help = "Export a dataset's reviews and labels."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the name of the dataset")
        parser.add_argument("-o", "--output", type=Path, metavar="OUT", required=True, help="the file to write")
        parser.add_argument("--format", choices=list(FORMATS), help="the file format (default: the extension of OUT)")
        parser.add_argument(
            "--labels",
            choices=review_rows.LABEL_MODES,
            default=review_rows.ALL_LABELS,
            help="export the final labels, every annotator's labels, or both (default: both)",
        )
        parser.add_argument("--real-names", action="store_true", help="use annotators' names instead of pseudonyms")
        parser.add_argument(
            "--split", choices=review_rows.SPLITS, default="", help="export only this split (default: both)"
        )
        parser.add_argument(
            "--search", default="", metavar="WORDS", help="export only reviews that contain WORDS, in any spelling"
        )
        parser.add_argument(
            "--state", choices=list(STATE_FILTERS), default="", help="export only reviews with this status"
        )

    @override
    def handle(self, *args: Any, name: str, output: Path, state: str, **options: Any) -> None:
        file_format = options["format"] or infer_format(output)
        dataset = self.get_by_name(Dataset.objects.filter_ready(), name)
        reviews = review_rows.select_export_reviews(dataset, q=options["search"], state=state, split=options["split"])
        table = review_rows.build_export_table(dataset, reviews, options["labels"], real_names=options["real_names"])
        self.write_export(FORMATS[file_format](table.columns, table.rows), output)
        if not state and (set_aside_count := dataset.reviews.filter(set_aside=True).count()):
            note = f"Excluded {set_aside_count:,} reviews that are set aside. Use --state set_aside to export them."
            self.print_notes([note])
