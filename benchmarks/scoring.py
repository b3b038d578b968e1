"""Compare scoring, edit previews and suggestions with the NLTK baseline: `python -m benchmarks.scoring [--million]`."""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from analysis.engine.presets import STANDARD
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import score_texts
from benchmarks.client import UserClient, parse_form_values
from benchmarks.server import Server
from benchmarks.texts import generate_texts, write_texts
from benchmarks.timing import measure_seconds, print_comparison, run_module
from lexicon.entries import compute_entry_key
from lexicon.formats import builtin

TEXT_COUNT = 100_000
# The query string that opens the entry editor for each type of word.
EDIT_QUERIES = {
    "a rare word": f"key={compute_entry_key('sentiment', 'خرافي')}",
    "a common word": f"key={compute_entry_key('sentiment', 'ممتاز')}",
    "a new word": "word=تحديث",
    "a common new word": "word=مطعم",
}


class BaselineTimes(NamedTuple):
    """The times of `benchmarks.baseline` on one file."""

    scoring_seconds: float  # excludes start-up, reading and writing
    process_seconds: float


def measure_baseline(texts_path: Path) -> BaselineTimes:
    result = run_module("benchmarks.baseline", texts_path, texts_path.with_suffix(".baseline"))
    return BaselineTimes(float(result.output), result.seconds)


def benchmark_engine_and_command(texts_path: Path, baseline: BaselineTimes) -> None:
    """Print the times of scoring in this process, and of `arsa score` as a whole process."""
    texts = generate_texts(TEXT_COUNT)
    matcher = Matcher(builtin.load_starter_snapshot(), STANDARD)
    seconds = median(measure_seconds(lambda: score_texts(texts, matcher)) for _ in range(3))
    print_comparison("Scoring from raw text", seconds, baseline.scoring_seconds, "baseline")
    for extension in ("csv", "jsonl"):
        result = run_module("arsa_site", "score", texts_path, "-o", texts_path.with_name(f"scored.{extension}"))
        name = f"arsa score, to {extension} ({result.peak_megabytes:.0f} MB)"
        print_comparison(name, result.seconds, baseline.process_seconds, "baseline")


def benchmark_pages(texts_path: Path, baseline: BaselineTimes) -> None:
    """Print the times of live accuracy, edit previews and suggestions, each compared with rescoring every text."""

    def print_time(name: str, seconds: float) -> None:
        print_comparison(name, seconds, baseline.scoring_seconds, "baseline")

    with Server(texts_path.with_name("home")) as server:
        linguist = UserClient(server, server.admin_link, "linguist")
        dataset_id = linguist.import_file("datasets", texts_path, "Texts")
        cold_seconds = measure_seconds(lambda: linguist.get("/panels/accuracy/", dataset=dataset_id))
        print_time("Live accuracy, the first time", cold_seconds)
        for name, query in EDIT_QUERIES.items():
            editor_path = f"/panels/editor/?dataset={dataset_id}&{query}"
            form_values = parse_form_values(linguist.get(editor_path))
            preview_seconds = median(
                measure_seconds(lambda: linguist.post(editor_path, form_values | {"score": score}))
                for score in range(-5, 0)
            )
            print_time(f"The effect of scoring {name}", preview_seconds)
            save_seconds = measure_seconds(lambda: linguist.post(f"{editor_path}&save=1", form_values | {"score": -2}))
            print_time("    saved, with its effect", save_seconds)

        queue_path = f"/datasets/{dataset_id}/suggestions/queue/"
        response = linguist.get(queue_path)
        accept_seconds = []
        for _ in range(5):
            response = linguist.post(queue_path, parse_form_values(response) | {"accept": ""})
            accept_seconds.append(response.elapsed.total_seconds())
        print_time("Accepting a suggestion, and the queue ranked again", median(accept_seconds))


def main() -> None:
    with TemporaryDirectory() as directory:
        texts_path = write_texts(Path(directory, "texts.csv"), TEXT_COUNT, labelled=True)
        baseline = measure_baseline(texts_path)
        benchmark_engine_and_command(texts_path, baseline)
        benchmark_pages(texts_path, baseline)
        if "--million" in sys.argv:
            for text_count in (300_000, 1_000_000):
                write_texts(texts_path, text_count)
                result = run_module("arsa_site", "score", texts_path, "-o", texts_path.with_name("scored.csv"))
                print(f"arsa score on {text_count:,} texts: {result.seconds:.1f} s, {result.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main()
