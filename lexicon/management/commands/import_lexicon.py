"""The `arsa import_lexicon` command, which imports a file as a new lexicon or into an existing one."""

from argparse import ArgumentParser
from typing import Any, override

from django.core.management import CommandError

from arsa_site.jobs import services as jobs
from arsa_site.management import base
from arsa_site.tables.reader import open_table
from arsa_site.uploads import services as uploads
from arsa_site.uploads.commands import TransferCommand
from lexicon.formats.columns import HEADERS, Field, infer_columns
from lexicon.formats.reader import read_entries
from lexicon.models import Lexicon
from lexicon.services import imports

# The fields that have a `--FIELD-column` option.
COLUMN_FIELDS = (Field.TERM, Field.SCORE, Field.POLARITY, Field.POS, Field.SYNONYMS)


class Command(TransferCommand):
    help = "Import a file as a new lexicon or into an existing one."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_import_arguments(parser)
        for field in COLUMN_FIELDS:
            parser.add_argument(
                f"--{field}-column", default="", metavar="NAME", help="the column's name, or its number counting from 1"
            )
        parser.add_argument("--parent", help="the lexicon to base it on (default: function words and emoji)")
        parser.add_argument("--update", action="store_true", help="import into the existing lexicon with this name")
        parser.add_argument(
            "--overwrite", action="store_true", help="with --update, also reverse signs and overwrite users' edits"
        )

    @override
    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        overwrite = options["overwrite"]
        metadata = self.parse_metadata(options)
        layout = self.parse_layout(options)
        if overwrite and not options["update"]:
            raise CommandError("--overwrite requires --update.")
        jobs.cancel_abandoned_jobs("import_lexicon")
        target = self.get_by_name(Lexicon.objects.filter_editable(), metadata["name"]) if options["update"] else None
        parent = self.get_by_name(Lexicon.objects.filter_ready(), options["parent"]) if options["parent"] else None
        column_names = {field.value: options[f"{field}_column"] for field in COLUMN_FIELDS}

        with base.add_error_prefix(path):
            # Read the file before the job does, to print its notes and to count the edits.
            table = open_table(path, HEADERS.is_header, **layout)
            columns = infer_columns(table, column_names)
            lexicon_file = read_entries(table, columns)
            notes = [*table.build_layout_notes(columns), *lexicon_file.notes]
            self.print_notes(f"{path.name}: {note}" for note in notes)
            diff = imports.compute_import_diff(target, lexicon_file) if target else None

            upload = uploads.store_local_file(path, owner=None)
            if duplicate := imports.find_lexicon_by_file_hash(upload):
                self.print_notes([f"{path.name}: The same file has already been imported into {duplicate}."])
            import_options = {"into": target, "overwrite": overwrite} if target else {**metadata, "parent": parent}
            self.run_job(
                imports.start_inferred_import(
                    upload=upload, layout=layout, column_names=column_names, owner=None, **import_options
                )
            )

        if diff is None:
            self.stdout.write(f"Imported {len(lexicon_file.entries)} entries into {metadata['name']}.")
            return
        outcome = "overwritten" if overwrite else "skipped (see --overwrite)"
        self.stdout.write(
            f"Added {len(diff.additions)}, changed {len(diff.changes)}. Conflicts {outcome}: {len(diff.conflicts)}."
        )
