"""Print the result tables of docs/methods.md, by running `arsa evaluate`.

    ARSA_CORPORA=DIRECTORY python -m benchmarks.results [best] [unseen] [tweets] [papers]

The tables of docs/neural.md require the extra `neural`, and are printed only when named: [lstms] [embedded] [finetuned]
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np

from analysis.engine.contract import convert_signs_to_labels
from analysis.engine.evaluation.evaluator import Evaluation
from analysis.engine.methods import METHODS
from analysis.engine.settings import ENCODER
from benchmarks import corpora
from benchmarks.corpora import ASTD, CARS, MASC_MAIN, MASC_SOFTWARE, PROD, RES1, get_corpora_directory
from benchmarks.labelled import build_starter_method_input, is_reserved, load_polar_reviews
from benchmarks.markdown_tables import format_table_header, format_table_row

type Metrics = Mapping[str, Any]  # the output of `arsa evaluate --json`


class CorpusCase(NamedTuple):
    """A table row that compares the default method with the best published result that is known to the project."""

    name: str
    arguments: tuple[str, ...]  # of `arsa evaluate`, starting with the corpus
    published_result: str


class RecipeCase(NamedTuple):
    """A table that compares a recipe with the results that its paper reports on `paper_corpus`."""

    recipe: str
    paper_corpus: str
    arguments: tuple[str, ...]  # of `arsa evaluate`, starting with the corpus


SARCASM_ARGUMENTS = (corpora.ARSARCASM_TRAINING, "--test", corpora.ARSARCASM_TEST)
TWO_CLASS_ARGUMENTS = ("--labels", "positive,negative")

REVIEW_CASES = (
    CorpusCase("MASC software", (MASC_SOFTWARE,), "0.82, unsupervised"),
    CorpusCase("Car reviews, three classes", (CARS,), "0.838"),
    CorpusCase("PROD, neutral left out", (PROD, *TWO_CLASS_ARGUMENTS), "0.875"),
    CorpusCase("RES1", (RES1,), "0.860, on all of RES"),
    CorpusCase("MASC main (tuned on)", (MASC_MAIN,), ""),
)
TWEET_CASES = (
    CorpusCase("ASTD, four classes", (ASTD,), ""),
    CorpusCase(
        "ASTD, objective left out",
        (ASTD, "--labels", "positive,negative,mixed"),
        "accuracy 0.773 (Touahri); F1 0.73 (CAMeL Tools)",
    ),
    CorpusCase(
        "ArSAS, mixed left out",
        (corpora.ARSAS, "--label-column", "Sentiment_label", "--labels", "positive,negative,neutral"),
        "accuracy 0.946 (Touahri), 0.92 (Mazajak)",
    ),
    CorpusCase("ArSarcasm-v2, official test set", SARCASM_ARGUMENTS, "F1-PN 0.748 (the shared task's winner)"),
)
RECIPE_CASES = (
    RecipeCase("hybrid", "MASC software", (MASC_SOFTWARE, "--lexicon", corpora.SENTI_LEXICON)),
    RecipeCase("reduction", "PROD", (PROD, *TWO_CLASS_ARGUMENTS)),
    RecipeCase("reduction", "RES", (RES1,)),
    RecipeCase("cars", "Car reviews", (CARS,)),
    RecipeCase("fff", "Its own data", (MASC_SOFTWARE, "--classifiers", "naive_bayes,logistic,svm")),
    RecipeCase("ordinal", "Its own data", (MASC_SOFTWARE,)),
)
TIMED_TABLE_HEADER = format_table_header(
    "Corpus and split", "Method", "Accuracy (95%)", "Macro F1", "F1-PN", "Baseline", "CPU seconds"
)


def run_evaluation(corpus_path: str, *options: str) -> Metrics:
    """Run `arsa evaluate` in ARSA_CORPORA and return its JSON output. Of a ZIP file, the first member is used."""
    with TemporaryDirectory() as directory:
        if corpus_path.endswith(".zip"):
            with ZipFile(get_corpora_directory() / corpus_path) as archive:
                corpus_path = archive.extract(archive.namelist()[0], directory)
        command = [sys.executable, "-m", "arsa_site", "evaluate", corpus_path, *options, "--json"]
        process = subprocess.run(command, cwd=get_corpora_directory(), check=True, stdout=subprocess.PIPE)
    return json.loads(process.stdout)


def format_accuracy(metrics: Metrics) -> str:
    """Return the accuracy followed by its 95% confidence interval."""
    lower_bound, upper_bound = metrics["accuracy_interval"]
    return f"{metrics['accuracy']:.3f} ({lower_bound:.3f} to {upper_bound:.3f})"


def compute_f1_pn(metrics: Metrics) -> float:
    """Return the mean F1 score of the positive and the negative class."""
    return sum(row["f1"] for row in metrics["classes"] if row["name"] in ("positive", "negative")) / 2


def build_metric_cells(metrics: Metrics) -> tuple[str, float, float, float]:
    """Return the cells of the columns "Accuracy (95%)", "Macro F1", "F1-PN" and "Baseline"."""
    return format_accuracy(metrics), metrics["macro_f1"], compute_f1_pn(metrics), metrics["baseline"]


def render_best_table() -> Iterator[str]:
    """Yield the default method's results on the review corpora, with and without lexicon features."""
    yield format_table_header(
        "Corpus", "Reviews", "Accuracy (95%)", "Macro F1", "Without the lexicon", "Baseline", "Published"
    )
    for case in REVIEW_CASES:
        metrics = run_evaluation(*case.arguments)
        ablated_metrics = run_evaluation(*case.arguments, "--no-lexicon-features")
        cells = (format_accuracy(metrics), metrics["macro_f1"], ablated_metrics["accuracy"], metrics["baseline"])
        yield format_table_row(case.name, f"{metrics['reviews']:,}", *cells, case.published_result)


def render_unseen_table() -> Iterator[str]:
    """Yield results on the same ten folds, counting only the reviews that the starter lexicon was not developed on."""
    yield format_table_header("Corpus", "Reviews in the reserved third", "Accuracy (95%)")
    method = METHODS["best"]
    for name, corpus_path in (("PROD, neutral left out", PROD), ("RES1", RES1)):
        texts, true_signs = load_polar_reviews(corpus_path)
        method_input = build_starter_method_input(texts, convert_signs_to_labels(true_signs))
        evaluation = Evaluation.run_method(method, method.resolve_settings({}), method_input)
        metrics = evaluation.compute_metrics(np.array([is_reserved(text) for text in texts]))
        yield format_table_row(name, f"{metrics['reviews']:,}", format_accuracy(metrics))


def render_tweet_table() -> Iterator[str]:
    """Yield the default method's results on the tweet corpora."""
    yield format_table_header("Corpus", "Tweets", "Accuracy (95%)", "Macro F1", "F1-PN", "Baseline", "Published")
    for case in TWEET_CASES:
        metrics = run_evaluation(*case.arguments)
        yield format_table_row(
            case.name, f"{metrics['reviews']:,}", *build_metric_cells(metrics), case.published_result
        )


def render_paper_tables() -> Iterator[str]:
    """Yield a table for each recipe, with ARSA's result next to each result that the paper reports."""
    for recipe, paper_corpus, arguments in RECIPE_CASES:
        metrics = run_evaluation(*arguments, "--recipe", recipe)
        yield format_table_header(f"`{recipe}`", f"Ours: {Path(arguments[0]).stem}", f"Paper: {paper_corpus}")
        for comparison in metrics["beside_paper"]:
            if comparison["corpus"] == paper_corpus and comparison["ours"] is not None:
                yield format_table_row(comparison["name"], comparison["ours"], comparison["paper"])
        if "fff" in metrics:
            yield format_table_row("The winner, on reviews that the sweep never saw", metrics["accuracy"], "")


def measure_child_cpu_seconds() -> float:
    """Return the total user and system CPU time of this process's finished children."""
    times = os.times()
    return times.children_user + times.children_system


def render_timed_rows(split_name: str, arguments: Sequence[str], *methods: str) -> Iterator[str]:
    """Yield a row, with CPU time, for each of `methods`: a method code optionally followed by its options.

    The methods share a new home directory, so the embedding cache is empty for the first and is reused by the others.
    """
    with TemporaryDirectory() as home:
        os.environ["ARSA_HOME"] = home
        for method in methods:
            initial_cpu_seconds = measure_child_cpu_seconds()
            metrics = run_evaluation(*arguments, "--method", *method.split())
            cpu_seconds = measure_child_cpu_seconds() - initial_cpu_seconds
            yield format_table_row(split_name, f"`{method}`", *build_metric_cells(metrics), f"{cpu_seconds:,.0f}")


def render_lstm_table() -> Iterator[str]:
    """Yield the results of the LSTM methods and two non-neural methods on one hold-out split of PROD."""
    yield TIMED_TABLE_HEADER
    arguments = (PROD, *TWO_CLASS_ARGUMENTS, "--validation", "holdout")
    yield from render_timed_rows("PROD, 20%", arguments, "w2v_lstm", "vw_lstm", "vw", "best")


def render_embedded_table() -> Iterator[str]:
    """Yield the results of `best`, and of `embedded` with a cold and then a warm embedding cache."""
    yield TIMED_TABLE_HEADER
    methods = ("best", "embedded", "embedded")
    yield from render_timed_rows("MASC software, five folds", (MASC_SOFTWARE, "--folds", "5"), *methods)
    yield from render_timed_rows("ArSarcasm-v2, official test set", SARCASM_ARGUMENTS, *methods)


def render_finetuned_table() -> Iterator[str]:
    """Yield fine-tuning results. The small model and reduced training keep this under half an hour on one core."""
    yield TIMED_TABLE_HEADER
    method = f"finetuned --base-model {ENCODER.default}"
    yield from render_timed_rows(
        "MASC software, three folds", (MASC_SOFTWARE, "--folds", "3"), "best", f"{method} --epochs 2"
    )
    yield from render_timed_rows(
        "ArSarcasm-v2, official test set", SARCASM_ARGUMENTS, f"{method} --epochs 1 --layers 6"
    )


def main(table_names: Sequence[str]) -> None:
    default_renderers = {
        "best": render_best_table,
        "unseen": render_unseen_table,
        "tweets": render_tweet_table,
        "papers": render_paper_tables,
    }
    renderers = default_renderers | {
        "lstms": render_lstm_table,
        "embedded": render_embedded_table,
        "finetuned": render_finetuned_table,
    }
    for name in table_names or default_renderers:
        for line in renderers[name]():
            print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
