"""Compare training with a plain scikit-learn Pipeline under cross_val_score, on the same features, models and folds.

ARSA_CORPORA=DIRECTORY python -m benchmarks.training [best] [sweep] [memory]
"""

import csv
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from imblearn.under_sampling import RandomUnderSampler
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from analysis.engine.contract import Checkpoint
from analysis.engine.estimators import BestClassifier
from analysis.engine.evaluation.evaluator import Evaluation
from analysis.engine.evaluation.folds import SplitPlan
from analysis.engine.learning import best
from analysis.engine.learning.classifiers import build_classifier
from analysis.engine.learning.columns import CHARACTER_NGRAM, FIXED, TERM, WORD
from analysis.engine.learning.selection import compute_feature_scores
from analysis.engine.learning.sweep import RankedClassifier, Sweep
from analysis.engine.methods import METHODS
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.settings import CLASSIFIERS, RANKINGS
from benchmarks import corpora
from benchmarks.labelled import build_starter_method_input, get_starter_matcher, load_labelled_reviews
from benchmarks.texts import write_texts
from benchmarks.timing import run_module
from lexicon.arabic.tokenise import tokenise
from lexicon.entries import Kind

FOLD_COUNT = 10
# The sweep has three feature counts, because the baseline is too slow with the default of 25.
FEATURE_STEP = 800
MAX_FEATURES = 2_400
MEMORY_TEXT_COUNT = 100_000


def join_spellings(analysed_texts: AnalysedTexts, token_mask: np.ndarray | None = None) -> list[str]:
    """Return each text as its tokens' normalised spellings, separated by spaces.

    `token_mask` is a boolean array with one item per token. A token whose item is false is omitted.
    """
    spellings = np.array(analysed_texts.spellings, object)[analysed_texts.tokens.word_ids]
    if token_mask is not None:
        spellings = np.where(token_mask, spellings, "")
    return [" ".join(text_spellings) for text_spellings in np.split(spellings, analysed_texts.tokens.bounds[1:-1])]


class BaselineFeatures(TransformerMixin, BaseEstimator):
    """The features of `best`, built with scikit-learn's vectorisers and recomputed from raw text in every fold.

    The columns are the lexicon sums, the lexicon terms, the word n-grams and the character n-grams. `kinds_` has the
    kind of each column.
    """

    def fit_transform(self, texts: Sequence[str], labels: np.ndarray | None = None) -> sparse.csr_array:
        analysed_texts = AnalysedTexts(tokenise(texts), get_starter_matcher())
        terms = best.extract_lexicon_terms(analysed_texts)
        self.term_kinds_, self.term_names_ = terms.kinds, terms.names
        self.vectorisers_ = [
            CountVectorizer(token_pattern=r"\S+", ngram_range=(1, best.MAX_WORD_NGRAM_SIZE)),
            CountVectorizer(analyzer="char_wb", ngram_range=best.CHARACTER_NGRAM_RANGE),
        ]
        normalised_texts = join_spellings(analysed_texts)
        blocks = [best.extract_lexicon_sums(analysed_texts).counts, terms.counts]
        blocks += [vectoriser.fit_transform(normalised_texts) for vectoriser in self.vectorisers_]
        self.kinds_ = np.repeat([FIXED, TERM, WORD, CHARACTER_NGRAM], [block.shape[1] for block in blocks])
        return sparse.csr_array(sparse.hstack(blocks, "csr", np.float32))

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        analysed_texts = AnalysedTexts(tokenise(texts), get_starter_matcher())
        terms = best.extract_lexicon_terms(analysed_texts)
        term_counts = terms.counts @ terms.build_alignment_matrix(self.term_kinds_, self.term_names_)
        normalised_texts = join_spellings(analysed_texts)
        blocks = [best.extract_lexicon_sums(analysed_texts).counts, term_counts]
        blocks += [vectoriser.transform(normalised_texts) for vectoriser in self.vectorisers_]
        return sparse.csr_array(sparse.hstack(blocks, "csr", np.float32))


class BaselineBestClassifier(BaseEstimator):
    """`BaselineFeatures` followed by the classifier of `best`, which needs the kinds of the fitted columns.

    Labels are class indices, starting at 0.
    """

    def fit(self, texts: Sequence[str], labels: np.ndarray) -> Self:
        self.features_ = BaselineFeatures()
        counts = self.features_.fit_transform(texts)
        self.classifier_ = best.StackedClassifier(self.features_.kinds_).fit(counts, labels)
        return self

    def score(self, texts: Sequence[str], labels: np.ndarray) -> float:
        probabilities = self.classifier_.predict_proba(self.features_.transform(texts))
        return float(np.mean(probabilities.argmax(1) == labels))


def compare_training_times(name: str, run_arsa: Callable[[], float], run_baseline: Callable[[int], float]) -> None:
    """Print the times of `run_arsa()`, and of `run_baseline(n_jobs)` with one job and with all cores.

    Both functions return their accuracy, which is printed to show that they do the same work.
    """
    variants: dict[str, Callable[[], float]] = {
        "ours": run_arsa,
        "plain": partial(run_baseline, 1),
        "plain, n_jobs=-1": partial(run_baseline, -1),
    }
    durations = []
    for variant_name, run_variant in variants.items():
        start = time.perf_counter()
        accuracy = run_variant()
        durations.append(time.perf_counter() - start)
        ratio = durations[-1] / durations[0]
        print(f"{name:24}{variant_name:18}{durations[-1]:7.1f} s {ratio:5.1f} x  accuracy {accuracy:.4f}", flush=True)


def benchmark_best() -> None:
    """Time the ten-fold cross-validation of `best` on the car reviews."""
    texts, labels = load_labelled_reviews(corpora.CARS)
    class_indices = np.unique(labels, return_inverse=True)[1]
    duplicate_keys = build_starter_method_input(texts, labels).duplicate_keys
    splits = SplitPlan(folds=FOLD_COUNT).build_splits(labels, duplicate_keys, None, 0)
    method = METHODS["best"]

    def run_arsa() -> float:
        method_input = build_starter_method_input(texts, labels)
        accuracy = Evaluation.run_method(method, method.resolve_settings({}), method_input).compute_metrics()[
            "accuracy"
        ]
        assert accuracy is not None  # it is None only if no review was evaluated
        return accuracy

    def run_baseline(n_jobs: int) -> float:
        pipeline = make_pipeline(BaselineBestClassifier())
        return cross_val_score(pipeline, texts, class_indices, cv=splits, n_jobs=n_jobs).mean()

    compare_training_times("best, cars, ten folds", run_arsa, run_baseline)


def benchmark_sweep() -> None:
    """Time a sweep of feature rankings, classifiers and feature counts on MASC political."""
    texts, labels = load_labelled_reviews(corpora.MASC_POLITICAL)
    class_indices = np.unique(labels, return_inverse=True)[1]
    method_input = build_starter_method_input(texts, labels)
    splits = SplitPlan(folds=FOLD_COUNT).build_splits(labels, method_input.duplicate_keys, None, 0)
    # The baseline's preprocessing is not timed. Its texts form a column, because the sampler requires a 2-D array.
    token_mask = method_input.analysed_texts.compute_word_mask(Kind.STOP)
    text_column = np.array(join_spellings(method_input.analysed_texts, token_mask), object)[:, None]

    def run_arsa() -> float:
        counts = RankedClassifier().extract_features(build_starter_method_input(texts, labels).analysed_texts).counts
        sweep = Sweep(RANKINGS.default, CLASSIFIERS.default, FEATURE_STEP, MAX_FEATURES, FOLD_COUNT, 0)
        report = sweep.run(counts, class_indices, method_input.duplicate_keys, Checkpoint())
        return float(np.mean([configuration["accuracy"] for configuration in report["cells"]]))

    def run_baseline(n_jobs: int) -> float:
        feature_counts = range(FEATURE_STEP, MAX_FEATURES + 1, FEATURE_STEP)
        accuracies = []
        for ranking, classifier_name, feature_count in product(RANKINGS.default, CLASSIFIERS.default, feature_counts):
            pipeline = make_sampling_pipeline(
                RandomUnderSampler(random_state=0),
                FunctionTransformer(np.ravel),
                TfidfVectorizer(token_pattern=r"\S+"),
                SelectKBest(partial(compute_feature_scores, ranking, seed=0), k=feature_count),
                build_classifier(classifier_name, 0),
            )
            accuracies.append(cross_val_score(pipeline, text_column, class_indices, cv=splits, n_jobs=n_jobs).mean())
        return float(np.mean(accuracies))

    compare_training_times("sweep, MASC political", run_arsa, run_baseline)


def benchmark_memory() -> None:
    """Measure the training of `best` in a separate process. The labels are random: the slowest case for an SVM."""
    with TemporaryDirectory() as directory:
        texts_path = write_texts(Path(directory, "texts.csv"), MEMORY_TEXT_COUNT, labelled=True)
        result = run_module("benchmarks.training", texts_path)
    print(
        f"best trains on {MEMORY_TEXT_COUNT:,} texts in {result.seconds:.0f} s, "
        f"with {result.peak_megabytes:,.0f} MB peak"
    )


def train_from_csv(path: Path) -> None:
    """Fit `BestClassifier` on the `text` and `label` columns of the CSV file at `path`."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    BestClassifier().fit([row["text"] for row in rows], [row["label"] for row in rows])


def main(arguments: Sequence[str]) -> None:
    benchmarks = {"best": benchmark_best, "sweep": benchmark_sweep, "memory": benchmark_memory}
    for argument in arguments or benchmarks:
        if argument in benchmarks:
            benchmarks[argument]()
        else:  # `benchmark_memory` runs this module with the path of a CSV file
            train_from_csv(Path(argument))


if __name__ == "__main__":
    main(sys.argv[1:])
