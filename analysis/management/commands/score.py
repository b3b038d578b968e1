"""The command `arsa score`, which scores each review of a file with a lexicon or a saved model."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, override

from django.core.management import CommandError

from analysis.engine.explanation.breakdown import iter_terms_by_text, simplify_number
from analysis.engine.papers.ordinal import get_ordinal_class
from analysis.engine.scoring.garbage_collection import pause_garbage_collection
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import analyse_texts, compute_total_scores
from analysis.management import inputs
from arsa_site.management import base
from arsa_site.tables import writer
from lexicon.polarity import get_polarity

if TYPE_CHECKING:
    from analysis.management.model_scoring import Scorer

MAX_BATCH_TEXTS = 100_000
MAX_BATCH_CHARACTERS = 10_000_000

_STANDARD_INPUT = "-"
_READ_ONLY_EXTENSIONS = ("xls", "xlsm", "xlsb", "ods", "numbers")
_LEXICON_OPTIONS = ("lexicon", "preset", "without", "stemmer")


class Command(base.Command):
    help = "Score each review of a file with a lexicon or a saved model."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a table of reviews, or - to read one text per line from standard input")
        inputs.add_scoring_arguments(parser)
        parser.add_argument("--model", type=Path, metavar="FILE", help="a saved model to use instead of a lexicon")
        parser.add_argument("--format", choices=list(writer.FORMATS), help="default: the extension of OUT, or csv")
        parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="default: standard output")

    @override
    @pause_garbage_collection()
    def handle(self, *args: Any, file: str, output: Path | None, **options: Any) -> None:
        file_format = options["format"] or _infer_format(output)
        input_path = None if file == _STANDARD_INPUT else Path(file)
        if input_path and input_path.exists() and output and output.exists() and output.samefile(input_path):
            raise CommandError(f"--output {output} is the input file, and would be overwritten.")
        with_terms = file_format in ("json", "jsonl")
        columns, score_batch = self._load_scorer(options, with_terms)
        if with_terms:
            columns.append("terms")

        with base.add_error_prefix(file), self.show_progress_bar() as progress:
            review_file = inputs.open_reviews(input_path, options, self) if input_path else None
            reviews = (
                ((row.id, row.text) for row in review_file.iter_rows(progress))
                if review_file
                else _iter_standard_input()
            )
            rows = (row for batch in _iter_batches(reviews) for row in score_batch(batch))
            if file_format == "csv" and not output:  # a byte order mark would confuse the next program in a pipeline
                chunks = writer.iter_csv_chunks(columns, rows, bom=False)
            else:
                chunks = writer.FORMATS[file_format](columns, rows)
            with writer.write_atomically(output) if output else nullcontext(sys.stdout.buffer) as output_file:
                output_file.writelines(chunks)
                output_file.flush()
        if review_file:
            self.print_notes(f"{Path(file).name}: {note}" for note in review_file.build_row_notes())

    def _load_scorer(self, options: Mapping[str, Any], with_terms: bool) -> tuple[list[str], Scorer]:
        """Return the output columns, except "terms", and the function that scores with the --model or the lexicon."""
        if options["model"]:
            if conflicting_options := [f"--{name}" for name in _LEXICON_OPTIONS if options[name]]:
                raise CommandError(
                    f"--model cannot be combined with {', '.join(conflicting_options)}, because a model contains its "
                    "own lexicon and preset."
                )
            from analysis.management.model_scoring import load_model_scorer  # imports scikit-learn, which is slow

            return load_model_scorer(options["model"], with_terms)
        matcher = inputs.load_matcher(options, self)
        columns = ["id", "text", "score", "label"]
        if matcher.preset.seven_classes:
            columns.append("class")
        return columns, partial(_score_with_lexicon, matcher=matcher, with_terms=with_terms)


def _infer_format(output_path: Path | None) -> str:
    """Return the format that the extension of `output_path` names, or "csv" if it names none.

    Raise CommandError for a spreadsheet format that ARSA can read but cannot write.
    """
    extension = output_path.suffix[1:].lower() if output_path else ""
    if extension in _READ_ONLY_EXTENSIONS:
        raise CommandError(f"ARSA does not write .{extension} files. Available formats: {', '.join(writer.FORMATS)}.")
    return extension if extension in writer.FORMATS else "csv"


def _iter_standard_input() -> Iterator[tuple[str, str]]:
    """Yield `(line number, text)` for each line. Blank lines are included, so that input line N is output row N."""
    for line_number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield str(line_number), line.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeError as error:
            raise CommandError(f"Line {line_number} of standard input is not valid UTF-8.") from error


def _iter_batches(reviews: Iterable[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    """Yield the `(id, text)` pairs in batches, which end at MAX_BATCH_TEXTS or after MAX_BATCH_CHARACTERS."""
    batch = []
    character_count = 0
    for review in reviews:
        batch.append(review)
        character_count += len(review[1])
        if character_count > MAX_BATCH_CHARACTERS or len(batch) == MAX_BATCH_TEXTS:
            yield batch
            batch = []
            character_count = 0
    if batch:
        yield batch


def _score_with_lexicon(batch: list[tuple[str, str]], matcher: Matcher, with_terms: bool) -> Iterator[Sequence[Any]]:
    """Yield the id, text, score and polarity of each `(id, text)` pair, then any ordinal class and terms."""
    review_ids, texts = zip(*batch, strict=True)
    terms = analyse_texts(texts, matcher, spans=with_terms)
    scores = [simplify_number(score) for score in compute_total_scores(terms).tolist()]
    columns: list[Iterable[Any]] = [review_ids, texts, scores, (get_polarity(score).value for score in scores)]
    if matcher.preset.seven_classes:
        columns.append(map(get_ordinal_class, scores))
    if with_terms:
        columns.append([term.as_json() for term in text_terms] for text_terms in iter_terms_by_text(terms, texts))
    return zip(*columns, strict=True)
