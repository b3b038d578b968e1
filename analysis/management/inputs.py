"""The options that `arsa score` and `arsa evaluate` share: the review file's layout, the lexicon and the preset."""

import json
from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from analysis.engine.presets import PRESETS, STANDARD, Preset, Rule, Stemmer
from analysis.engine.scoring.matching import Matcher
from annotation.imports import review_reader
from arsa_site.management import base
from arsa_site.tables.reader import open_table
from lexicon.management.inputs import load_snapshot


def add_scoring_arguments(parser: ArgumentParser) -> None:
    """Add the options that `load_matcher` and `open_reviews` read."""
    parser.add_argument("--lexicon", type=Path, metavar="FILE", help="a lexicon file (default: the starter lexicon)")
    parser.add_argument("--preset", help=f"{', '.join(PRESETS)}, or a preset's JSON file (default: standard)")
    parser.add_argument("--without", default="", metavar="RULES", help="the rules to disable, separated by commas")
    parser.add_argument("--stemmer", choices=[stemmer.value for stemmer in Stemmer], help="default: the preset's")
    parser.add_argument(
        "--sheet", default="", help="the worksheet to read (default: all worksheets that continue one table)"
    )
    for field in ("text", "id"):
        parser.add_argument(
            f"--{field}-column", default="", metavar="NAME", help=f"the {field} column's name, or its number from 1"
        )


def load_matcher(options: Mapping[str, Any], command: base.Command) -> Matcher:
    """Return the matcher for the options --lexicon, --preset, --stemmer and --without.

    Raise CommandError if the preset cannot be loaded or a rule is unknown.
    """
    preset_json = _load_preset(options["preset"] or STANDARD.name).as_json()
    preset = Preset.from_json(preset_json | {"stemmer": options["stemmer"] or preset_json["stemmer"]})
    disabled_rules = base.split_commas(options["without"])
    if unknown_rules := {*disabled_rules, *preset.rules} - set(Rule):
        raise CommandError(f"The rule {min(unknown_rules)} was not found. Available rules: {', '.join(Rule)}.")
    return Matcher(load_snapshot(options["lexicon"], command), preset.disable_rules(*disabled_rules))


def _load_preset(name_or_path: str) -> Preset:
    """Return the built-in preset with this name, ignoring case, or else the preset in the JSON file at this path."""
    if name_or_path.lower() in PRESETS:
        return PRESETS[name_or_path.lower()]
    try:
        preset = Preset.from_json(json.loads(Path(name_or_path).read_bytes()))
        Stemmer(preset.stemmer)  # raises ValueError for an unknown stemmer
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise CommandError(
            f"--preset must be a built-in preset ({', '.join(PRESETS)}) or a valid preset file, got {name_or_path}."
        ) from error
    return preset


def open_reviews(path: Path, options: Mapping[str, Any], command: base.Command) -> review_reader.ReviewFile:
    """Open the review table at `path`, and print its layout. Columns that `options` do not specify are inferred."""
    table = open_table(path, review_reader.HEADERS.is_header, sheet=options["sheet"])
    column_by_field = {field: options.get(f"{field}_column", "") for field in ("text", "id", "label")}
    review_file = review_reader.ReviewFile(table, review_reader.infer_columns(table, **column_by_field))
    command.print_notes(f"{path.name}: {note}" for note in review_file.build_layout_notes())
    return review_file
