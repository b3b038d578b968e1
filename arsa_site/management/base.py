"""The base class of ARSA's commands, which prepares the database and reports errors without a traceback."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, override

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.progress import Progress
from arsa_site.management.startup import prepare_database

_INTERRUPTED_EXIT_STATUS = 130  # 128 + SIGINT, as shells report it


class Command(BaseCommand):
    """A command that skips Django's system checks and hides Django's generic options from its help.

    A subclass sets `needs_database` to have the database created or migrated before `handle` runs.
    """

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    needs_database = False

    @override
    def execute(self, *args: Any, **options: Any) -> Any:
        """Run the command. Convert input, file and database errors to CommandError, which prints no traceback."""
        try:
            if self.needs_database:
                prepare_database()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except BrokenPipeError:
            # The reader, such as `head`, closed the pipe. Redirect stdout, or the flush at exit would fail too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error
        except OperationalError as error:
            raise CommandError(f"The database is unavailable: {error}") from error
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED_EXIT_STATUS)

    def print_notes(self, notes: Iterable[Message | str]) -> None:
        """Print `notes` to standard error without colour, so that standard output contains only the result."""
        for note in notes:
            self.stderr.write(str(note), style_func=str)

    @contextmanager
    def show_progress_bar(self) -> Iterator[Progress]:
        """Yield a callback that updates a progress bar on standard error.

        The bar appears only after a delay, and is redrawn less often if standard error is not a terminal.
        """
        from tqdm import tqdm

        is_terminal = sys.stderr.isatty()
        with tqdm(
            total=1.0,
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
            delay=0.5 if is_terminal else 3,
            mininterval=0.1 if is_terminal else 3,
            miniters=0,
        ) as bar:

            def report_progress(fraction: float) -> None:
                bar.update(min(fraction, 1) - bar.n)

            yield report_progress
            report_progress(1)


@contextmanager
def add_error_prefix(file_name: object) -> Iterator[None]:
    """Convert an InputError in the block to a CommandError whose message starts with `file_name`."""
    try:
        yield
    except InputError as error:
        raise CommandError(f"{file_name}: {error}") from error


def split_commas(option_value: str) -> list[str]:
    """Return the non-empty items of the comma-separated `option_value`, without surrounding whitespace."""
    return [item.strip() for item in option_value.split(",") if item.strip()]
