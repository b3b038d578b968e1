"""The `fetch_corpus` command."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any, override

from django.core.management import CommandError

from annotation.imports import corpus_downloads
from annotation.imports.corpora import CORPORA
from arsa_site.management import base
from arsa_site.uploads.commands import TransferCommand


class Command(TransferCommand):
    help = "Download a public corpus from its authors' repository, and import it."
    needs_database = False  # `handle` prepares the database only if it imports

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", type=str.lower, choices=[*CORPORA, "all"], help="the corpus to download")
        parser.add_argument("-y", "--yes", action="store_true", help="accept the terms of use without a prompt")
        parser.add_argument(
            "--file",
            type=Path,
            action="append",
            default=[],
            dest="local_paths",
            metavar="PATH",
            help="a local copy to use instead of a download, or a directory of copies",
        )
        parser.add_argument(
            "--folder",
            type=Path,
            dest="output_directory",
            metavar="DIRECTORY",
            help="save the files in DIRECTORY, in the layout that ARSA_CORPORA expects, and import nothing",
        )

    @override
    def handle(
        self, *args: Any, name: str, yes: bool, local_paths: list[Path], output_directory: Path | None, **options: Any
    ) -> None:
        corpora = CORPORA if name == "all" else {name: CORPORA[name]}
        for corpus in corpora.values():
            self.print_notes([f"{corpus.title}: {corpus.summary}", f"  From: {corpus.url}"])
            self.print_notes([f"  Terms: {corpus.terms}", f"  Cite: {corpus.citation}"])
        if not yes and not self._confirm_terms():
            raise CommandError("Nothing was downloaded. To accept these terms, add --yes.")
        should_import = output_directory is None
        if should_import:
            base.prepare_database()
        local_files = list(_iter_files(local_paths))
        for code, corpus in corpora.items():
            directory = corpus_downloads.get_corpus_directory(code, output_directory)
            corpus_downloads.fetch_corpus_files(corpus, directory, local_files)
            self.stdout.write(f"{corpus.title} is in {directory}.")
            if should_import:
                for job in corpus_downloads.start_imports(corpus, directory, owner=None):
                    self.run_job(job)
                    self.stdout.write(f"Imported {job.title['values']['name']}.")

    def _confirm_terms(self) -> bool:
        """Prompt the user to accept the terms, and return the answer. Return False if stdin is not a terminal."""
        if not sys.stdin.isatty():
            return False
        self.stderr.write("Do you accept these terms? [y/N] ", style_func=str, ending="")
        self.stderr.flush()
        return sys.stdin.readline().strip().lower() in ("y", "yes")


def _iter_files(paths: list[Path]) -> Iterator[Path]:
    """Yield `paths`, replacing each directory with the files under it, recursively."""
    for path in paths:
        if path.is_dir():
            yield from filter(Path.is_file, path.rglob("*"))
        else:
            yield path
