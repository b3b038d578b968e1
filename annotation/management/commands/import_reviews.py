"""The `import_reviews` command."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from annotation.imports import bad_rows, batches, review_imports
from annotation.imports.review_reader import COLUMN_ROLES, format_label_mapping
from annotation.management.options import parse_label_mapping
from annotation.models import Dataset, ImportBatch
from arsa_site.core.messages import Message
from arsa_site.jobs import services as jobs
from arsa_site.management import base
from arsa_site.tables.writer import FORMATS, infer_format
from arsa_site.uploads import services as uploads
from arsa_site.uploads.commands import TransferCommand


class Command(TransferCommand):
    help = "Import a file of reviews into a new or existing dataset."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_import_arguments(parser)
        for role in COLUMN_ROLES:
            parser.add_argument(
                f"--{role}-column",
                default="",
                metavar="NAME",
                help=f"the name or one-based number of the {role} column (default: detected)",
            )
        parser.add_argument(
            "--labels", default="", metavar="A=positive,B=none", help="map label values to polarities, or to none"
        )
        parser.add_argument(
            "--no-annotators", action="store_true", help="import annotators' columns as ordinary columns"
        )
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--add", action="store_true", help="add the reviews to the existing dataset --name")
        mode.add_argument(
            "--update", action="store_true", help="update the reviews of the dataset --name by ID, and add the rest"
        )
        parser.add_argument(
            "--skip-bad-rows",
            action="store_true",
            help="skip invalid rows (default: stop at the first one, and import nothing)",
        )
        parser.add_argument("--report", type=Path, metavar="OUT", help="write the list of skipped rows to OUT")

    @override
    def handle(self, *args: Any, report: Path | None, **options: Any) -> None:
        file: Path = options["file"]
        metadata = self.parse_metadata(options)
        label_polarities = parse_label_mapping(options["labels"])
        report_format = infer_format(report) if report else ""  # an unknown extension fails before the import
        jobs.cancel_abandoned_jobs("import_reviews")
        target_dataset = None
        if options["add"] or options["update"]:
            target_dataset = self.get_by_name(Dataset.objects.filter_ready(), metadata["name"])
        with base.add_error_prefix(file):
            upload = uploads.store_local_file(file, owner=None)
            if target_dataset is None and (previous_dataset := batches.find_dataset_by_file_hash(upload)):
                self.print_notes([f"{file.name}: The same file has already been imported into {previous_dataset}."])
            job = review_imports.start_inferred_import(
                upload=upload,
                layout=self.parse_layout(options) | {"skip_bad_rows": options["skip_bad_rows"]},
                column_names={role: options[f"{role}_column"] for role in COLUMN_ROLES},
                label_polarities=label_polarities,
                owner=None,
                target_dataset=target_dataset,
                update_existing=options["update"],
                import_annotators=not options["no_annotators"],
                **metadata,
            )
            self.run_job(job)
        batch = ImportBatch.objects.get(pk=job.params["batch_id"])
        self.print_notes(f"{file.name}: {Message.from_json(note)}" for note in batch.notes)
        if any(batch.label_polarities):  # the mapping always contains the blank value
            self.print_notes([f"{file.name}: {format_label_mapping(batch.label_polarities)}"])
        if report:
            skipped_rows = bad_rows.iter_report_rows(batch.report)
            self.write_export(FORMATS[report_format](bad_rows.REPORT_COLUMNS, skipped_rows), report)
        summary = f"Imported {batch.added_count} reviews into {batch.dataset}."
        if target_dataset:
            summary += f" Updated {batch.updated_count}, and left {batch.unchanged_count} unchanged."
        self.stdout.write(summary)
