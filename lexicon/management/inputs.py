"""Load a lexicon from a file, for commands that do not use the database."""

from pathlib import Path

from arsa_site.management import base
from lexicon.entries import Snapshot
from lexicon.formats import builtin
from lexicon.formats.reader import read_lexicon


def load_snapshot(path: Path | None, command: base.Command) -> Snapshot:
    """Return the entries at `path` on top of the base lexicon, or the starter lexicon if `path` is None.

    Notes on how the file was interpreted are printed through `command`.
    """
    if path is None:
        return builtin.load_starter_snapshot()
    with base.add_error_prefix(path):
        lexicon_file = read_lexicon(path)
    command.print_notes(f"{path.name}: {note}" for note in lexicon_file.notes)
    return builtin.build_snapshot_on_base(lexicon_file.entries)
