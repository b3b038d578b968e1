"""The `arsa lint_lexicon` command, which runs the lexicon checks on a file without using the database."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any, override

from arsa_site.management import base

if TYPE_CHECKING:
    from lexicon.checks.flags import Flag


class Command(base.Command):
    help = "Run the lexicon checks on a file."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, nargs="?", help="a lexicon file (default: the starter lexicon)")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print the flags as JSON")

    @override
    def handle(self, *args: Any, file: Path | None, as_json: bool, **options: Any) -> None:
        # These modules load NumPy, which `--help` does not need.
        from lexicon.catalogue import Catalogue
        from lexicon.checks.findings import CHECKS, Findings
        from lexicon.management.inputs import load_snapshot

        findings = Findings(Catalogue(load_snapshot(file, self)))
        # Omit the flags that involve only the base lexicon, whose entries are in layer 0.
        flags = [flag for flag in findings if any(entry.layer for entry in flag.entries)]
        check_ids = list(CHECKS)
        flags.sort(key=lambda flag: (check_ids.index(flag.check.id), flag.term, flag.id))
        if as_json:
            self.stdout.write(json.dumps([_serialise_flag(flag) for flag in flags], ensure_ascii=False, indent=1))
        elif flags:
            self.stdout.write("\n".join(f"{flag.check.id}\t{_format_message(flag)}" for flag in flags))
        self.print_notes([f"{len(flags):,} flags."])


def _format_message(flag: Flag) -> str:
    """Return the message of `flag`, followed by the head word and score of each related entry."""
    return " ".join([str(flag.message), *(f"{entry.term} ({entry.score:+})" for entry in flag.related_entries)])


def _serialise_flag(flag: Flag) -> dict[str, object]:
    """Return the object that `--json` prints for `flag`."""
    return {
        "check": flag.check.id,
        "term": flag.term,
        "message": _format_message(flag),
        "entries": [{"term": entry.term, "score": entry.score} for entry in flag.entries],
    }
