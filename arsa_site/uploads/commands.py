"""The base class of the commands that import or export a file."""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypedDict

from django.core.management import CommandError
from django.db.models import Model, QuerySet

from arsa_site.audit import log
from arsa_site.audit.models import Action
from arsa_site.jobs import services as jobs
from arsa_site.jobs.models import Job
from arsa_site.management import base
from arsa_site.tables.reader import TableLayout
from arsa_site.tables.writer import write_atomically

_MAX_METADATA_LENGTHS = {"name": 120, "source": 300, "terms": 300}


class ImportMetadata(TypedDict):
    """The fields of the dataset or lexicon that an import creates."""

    name: str
    source: str
    terms: str  # the terms of use


class TransferCommand(base.Command):
    """A command that imports a file into the database, or exports one from it."""

    needs_database = True

    def add_import_arguments(self, parser: ArgumentParser) -> None:
        """Add the `file` argument, and the options that `parse_layout` and `parse_metadata` read."""
        parser.add_argument("file", type=Path, help="CSV, TSV, text, XLSX, XLS, ODS, JSON, Parquet, XML, HTML or ZIP")
        parser.add_argument("--name", help="the name to import under (default: the file name without its extension)")
        parser.add_argument("--source", default="", help="the origin of the data, such as a citation or a URL")
        parser.add_argument("--terms", default="", help="the terms of use of the data")
        parser.add_argument(
            "--sheet", action="append", default=[], help="a sheet or ZIP member to read; repeat to combine several"
        )
        parser.add_argument(
            "--header", choices=["yes", "no"], help="whether the first row is a header (default: detect automatically)"
        )
        parser.add_argument(
            "--selector", default="", help="a CSS selector for a web page, such as '.review; text=p; stars=.rating'"
        )

    def parse_layout(self, options: Mapping[str, Any]) -> TableLayout:
        """Return the keyword arguments `sheet`, `header` and `selector` of `open_table`."""
        header = {"yes": True, "no": False}.get(options["header"])
        return {"sheet": options["sheet"], "header": header, "selector": options["selector"]}

    def parse_metadata(self, options: Mapping[str, Any]) -> ImportMetadata:
        """Return the import's `name`, `source` and `terms`. Raise CommandError for a blank name or a long value."""
        name = options["name"] or options["file"].stem[: _MAX_METADATA_LENGTHS["name"]]
        values = {"name": name.strip(), "source": options["source"], "terms": options["terms"]}
        if not values["name"]:
            raise CommandError("--name must not be blank.")
        for option, max_length in _MAX_METADATA_LENGTHS.items():
            if len(values[option]) > max_length:
                raise CommandError(f"--{option} must be at most {max_length} characters, got {len(values[option])}.")
        return ImportMetadata(name=values["name"], source=values["source"], terms=values["terms"])

    def get_by_name[Row: Model](self, queryset: QuerySet[Row], name: str) -> Row:
        """Return the row of `queryset` with this `name`, or raise CommandError with the available names."""
        if row := queryset.filter(name=name).first():
            return row
        names = ", ".join(queryset.order_by("pk").values_list("name", flat=True)) or "none"
        raise CommandError(f"There is no {queryset.model._meta.verbose_name} “{name}”. Available names: {names}.")

    def run_job(self, job: Job) -> None:
        """Show a progress bar until `job` has finished."""
        with self.show_progress_bar() as progress:
            jobs.run_until_complete(job, progress)

    def write_export(self, chunks: Iterator[bytes], output_path: Path) -> None:
        """Write `chunks` to `output_path` atomically, and record the export in the audit log."""
        with base.add_error_prefix(output_path), write_atomically(output_path) as file:
            file.writelines(chunks)
        log.record_command(Action.EXPORT, output_path.name)
