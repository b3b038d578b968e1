"""The `arsa export_lexicon` command, which writes a stored lexicon to a file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from arsa_site.tables.writer import infer_format
from arsa_site.uploads.commands import TransferCommand
from lexicon.models import Lexicon, as_lexicon_revisions
from lexicon.services import exports, revisions


class Command(TransferCommand):
    help = "Export the current revision or a release of a lexicon."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the name of the lexicon")
        parser.add_argument("-o", "--output", type=Path, metavar="OUT", required=True, help="the file to write")
        parser.add_argument("--format", choices=exports.FILE_EXTENSIONS, help="default: the extension of OUT")
        parser.add_argument("--release", metavar="NAME", help="the release to export (default: the current revision)")

    @override
    def handle(self, *args: Any, name: str, output: Path, release: str | None, **options: Any) -> None:
        extension = options["format"] or infer_format(output, exports.FILE_EXTENSIONS)
        lexicon = self.get_by_name(Lexicon.objects.filter_ready(), name)
        if release:
            lexicon_revisions = as_lexicon_revisions(
                self.get_by_name(lexicon.releases.all(), release).lexicon_revisions
            )
        else:
            lexicon_revisions = revisions.load_current_revisions(lexicon)
        self.write_export(exports.export_lexicon(lexicon_revisions, extension), output)
