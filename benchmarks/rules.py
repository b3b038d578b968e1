"""Measure the accuracy of lexicon scoring without training, and ablate each rule: `python -m benchmarks.rules`."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from analysis.engine.evaluation.metrics import compute_balanced_accuracy
from analysis.engine.presets import STANDARD, Rule, Stemmer
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import score_texts
from benchmarks import corpora
from benchmarks.labelled import DEVELOPMENT_CORPORA, UNSEEN_CORPORA, is_reserved, load_polar_reviews
from benchmarks.markdown_tables import format_table_row
from lexicon.formats import builtin
from lexicon.formats.reader import read_lexicon
from lexicon.polarity import get_polarity

SENTENCES_PATH = Path(__file__).parent.parent / "tests/cases/sentences.jsonl"
PUBLIC_LEXICONS = {"Senti-Lexicon": corpora.SENTI_LEXICON, "NileULex": corpora.NILEULEX}


class MatcherResult(NamedTuple):
    """The accuracy of one lexicon with one preset."""

    balanced_accuracies: np.ndarray  # one for each of `load_test_sets()`
    correct_sentence_count: int  # among `load_sentences()`


@cache
def load_test_sets() -> dict[str, tuple[list[str], np.ndarray]]:
    """Return `(texts, true signs)` by name: each unseen corpus, and the reserved third of each development corpus."""
    test_sets = {name: load_polar_reviews(corpus_path) for name, corpus_path in UNSEEN_CORPORA.items()}
    for name, corpus_path in DEVELOPMENT_CORPORA.items():
        texts, true_signs = load_polar_reviews(corpus_path)
        test_sets[name] = list(filter(is_reserved, texts)), true_signs[list(map(is_reserved, texts))]
    return test_sets


@cache
def load_sentences() -> list[dict[str, str]]:
    """Return the test suite's model-labelled sentences, each with a `text` and a `label`."""
    return [json.loads(line) for line in SENTENCES_PATH.read_text("utf-8").splitlines()]


def evaluate_matcher(matcher: Matcher) -> MatcherResult:
    """Score the test sets and the sentences with `matcher`."""
    sentences = load_sentences()
    scores = score_texts([sentence["text"] for sentence in sentences], matcher)
    correct_count = sum(
        get_polarity(score) == sentence["label"] for score, sentence in zip(scores, sentences, strict=True)
    )
    accuracies = [
        compute_balanced_accuracy(true_signs, score_texts(texts, matcher))
        for texts, true_signs in load_test_sets().values()
    ]
    return MatcherResult(np.array(accuracies), correct_count)


def print_row(*cells: object) -> None:
    print(format_table_row(*cells), flush=True)


def main() -> None:
    starter = builtin.load_starter_snapshot()
    print_row("Lexicon", *load_test_sets(), f"Sentences, of {len(load_sentences())}")
    snapshots = {"Starter": starter} | {
        name: builtin.build_snapshot_on_base(read_lexicon(corpora.get_corpora_directory() / lexicon_path).entries)
        for name, lexicon_path in PUBLIC_LEXICONS.items()
    }
    for name, snapshot in snapshots.items():
        result = evaluate_matcher(Matcher(snapshot, STANDARD))
        print_row(name, *(f"{accuracy:.3f}" for accuracy in result.balanced_accuracies), result.correct_sentence_count)

    baseline = evaluate_matcher(Matcher(starter, STANDARD))
    presets = {f"Without `{rule}`": STANDARD.disable_rules(rule) for rule in Rule if rule in STANDARD.rules}
    presets |= {
        f"Stemmer `{stemmer}`": replace(STANDARD, stemmer=stemmer) for stemmer in Stemmer if stemmer != STANDARD.stemmer
    }
    print()
    print_row("Change", *load_test_sets(), "Mean", "Sentences")
    for name, preset in presets.items():
        result = evaluate_matcher(Matcher(starter, preset))
        differences = 100 * (result.balanced_accuracies - baseline.balanced_accuracies)  # in percentage points
        print_row(
            name,
            *(f"{difference:+.1f}" for difference in differences),
            f"{differences.mean():+.2f}",
            f"{result.correct_sentence_count - baseline.correct_sentence_count:+}",
        )


if __name__ == "__main__":
    main()
