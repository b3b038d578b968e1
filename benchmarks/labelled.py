"""Load the labelled public corpora as `arsa evaluate` does, and analyse them with the starter lexicon."""

import zlib
from functools import cache

import numpy as np

from analysis.engine.contract import SIGN_BY_POLARITY, MethodInput
from analysis.engine.evaluation.evaluator import build_method_input
from analysis.engine.presets import STANDARD
from analysis.engine.scoring.matching import Matcher
from annotation.imports import review_reader
from arsa_site.tables.reader import open_table
from benchmarks import corpora
from lexicon.formats import builtin

# No entry of the starter lexicon and no rule was selected on these.
UNSEEN_CORPORA = {
    "MASC software": corpora.MASC_SOFTWARE,
    "Cars": corpora.CARS,
    "ArSarcasm-v2 test": corpora.ARSARCASM_TEST,
}
# The starter lexicon and the rules were developed on two thirds of each of these. `is_reserved` selects the remainder.
DEVELOPMENT_CORPORA = {
    "MASC main": corpora.MASC_MAIN,
    "PROD": corpora.PROD,
    "RES1": corpora.RES1,
    "ASTD": corpora.ASTD,
}


def is_reserved(text: str) -> bool:
    """Return whether `text` is in the third of a development corpus that is reserved for evaluation."""
    return zlib.crc32(text.strip().encode()) % 3 == 0


def load_labelled_reviews(corpus_path: str) -> tuple[list[str], np.ndarray]:
    """Return the texts of the file at `corpus_path` in ARSA_CORPORA, and a parallel array of polarity names."""
    table = open_table(corpora.get_corpora_directory() / corpus_path, review_reader.HEADERS.is_header)
    review_file = review_reader.ReviewFile(table, review_reader.infer_columns(table))
    rows = list(review_file.iter_rows())
    polarities_by_label = review_file.build_label_mapping({row.label for row in rows}, {})
    return [row.text for row in rows], np.array([str(polarities_by_label[row.label]) for row in rows])


def load_polar_reviews(corpus_path: str) -> tuple[list[str], np.ndarray]:
    """Return only the positive and negative texts of a corpus, and a parallel array of their signs: 1 or -1."""
    pairs = [
        (text, SIGN_BY_POLARITY[label])
        for text, label in zip(*load_labelled_reviews(corpus_path), strict=True)
        if label in SIGN_BY_POLARITY
    ]
    return [text for text, _sign in pairs], np.array([sign for _text, sign in pairs])


@cache
def get_starter_matcher() -> Matcher:
    """Return the shared matcher for the starter lexicon with the standard preset."""
    return Matcher(builtin.load_starter_snapshot(), STANDARD)


def build_starter_method_input(texts: list[str], labels: np.ndarray) -> MethodInput:
    """Return the input of a method for `texts` and their `labels`, analysed with the starter lexicon."""
    return build_method_input(texts, labels, get_starter_matcher())
