"""The `undo_import` command."""

from argparse import ArgumentParser
from typing import Any, override

from django.core.management import CommandError

from annotation.imports.undo import undo_batch
from annotation.models import Dataset
from arsa_site.uploads.commands import TransferCommand


class Command(TransferCommand):
    help = "Undo a dataset's latest import. Undoing its first import removes the dataset."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the name of the dataset")

    @override
    def handle(self, *args: Any, name: str, **options: Any) -> None:
        dataset = self.get_by_name(Dataset.objects.filter_ready(), name)
        batch = dataset.import_batches.filter(is_ready=True).last()
        if batch is None:
            raise CommandError(f"The dataset “{name}” has no import to undo.")
        self.run_job(undo_batch(batch=batch, actor=None))
        self.stdout.write(f"Undid the import of {batch}.")
