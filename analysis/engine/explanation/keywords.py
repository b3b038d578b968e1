"""Find the most frequent and the most distinctive words of each class."""

from typing import NamedTuple

import numpy as np

from analysis.engine.scoring.analysed_texts import AnalysedTexts
from lexicon.entries import SCORED_KINDS, Kind

# A word's prior count is its count in all classes times PRIOR_WEIGHT, plus MIN_PRIOR_COUNT to keep it above 0.
PRIOR_WEIGHT = 0.1
MIN_PRIOR_COUNT = 0.01


class Keyword(NamedTuple):
    """A word with its statistics for one class."""

    word: str
    class_count: int  # the number of texts of the class that contain it
    other_count: int  # the number of texts of the other classes that contain it
    z_score: float


class ClassKeywords(NamedTuple):
    """The keywords of one class."""

    frequent: list[Keyword]  # by descending `class_count`
    distinctive: list[Keyword]  # by descending `z_score`


def count_texts_by_item(item_ids: np.ndarray, text_indices: np.ndarray, item_count: int) -> np.ndarray:
    """Return the number of distinct texts in which each item occurs, with shape (item_count,).

    `item_ids` and `text_indices` have one item per occurrence.

    >>> count_texts_by_item(np.array([0, 0, 0, 2]), np.array([5, 5, 6, 6]), 3).tolist()
    [2, 0, 1]
    """
    # Encode each (text, item) pair as one integer. After sorting, a pair is new if it differs from the previous one.
    pair_codes = np.sort(text_indices.astype(np.int64) * item_count + item_ids)
    distinct_codes = pair_codes[np.diff(pair_codes, prepend=-1) != 0]
    return np.bincount(distinct_codes % max(item_count, 1), minlength=item_count)


def extract_keywords(analysed_texts: AnalysedTexts, labels: np.ndarray, max_count: int) -> dict[str, ClassKeywords]:
    """Return, for each class, up to `max_count` of its most frequent and of its most distinctive content words.

    `labels` has shape (text_count,), and texts labelled "" are ignored. A word's distinctiveness is the z-score of
    its log odds ratio against the other classes, with an informative Dirichlet prior.
    """
    words = analysed_texts.tokens.words
    classes = [name for name in np.unique(labels).tolist() if name]
    counts = _count_content_words(analysed_texts, labels, classes)
    total_counts = counts.sum(0)
    prior_counts = total_counts * PRIOR_WEIGHT + MIN_PRIOR_COUNT

    keywords_by_class = {}
    for name, class_counts in zip(classes, counts, strict=True):
        other_counts = total_counts - class_counts
        z_scores = _compute_z_scores(class_counts + prior_counts, other_counts + prior_counts)
        frequent, distinctive = (
            [
                Keyword(
                    words[word_id], int(class_counts[word_id]), int(other_counts[word_id]), float(z_scores[word_id])
                )
                for word_id in _select_top_indices(values, max_count)
            ]
            for values in (class_counts, z_scores * (class_counts > 0))
        )
        keywords_by_class[name] = ClassKeywords(frequent, distinctive)
    return keywords_by_class


def _count_content_words(analysed_texts: AnalysedTexts, labels: np.ndarray, classes: list[str]) -> np.ndarray:
    """Return the number of texts of each class that contain each word, with shape (class_count, word_count).

    Spelling variants are counted under the most frequent one. Function words and single letters have a count of 0.
    """
    tokens = analysed_texts.tokens
    word_count = len(tokens.words)
    is_single_letter = np.array([len(word) == 1 and word.isalpha() for word in tokens.words], bool)
    is_content = analysed_texts.compute_word_mask(*set(Kind) - SCORED_KINDS) & ~is_single_letter[tokens.word_ids]
    word_ids = analysed_texts.most_frequent_forms[tokens.word_ids]
    token_masks = (is_content & (labels == name)[tokens.text_indices] for name in classes)
    rows = [count_texts_by_item(word_ids[mask], tokens.text_indices[mask], word_count) for mask in token_masks]
    return np.array(rows).reshape(len(classes), word_count)  # the reshape is for the case of no classes


def _compute_z_scores(class_counts: np.ndarray, other_counts: np.ndarray) -> np.ndarray:
    """Return each word's log frequency ratio divided by its standard error, from smoothed counts of (word_count,)."""
    log_ratios = np.log(class_counts / class_counts.sum()) - np.log(other_counts / other_counts.sum())
    return log_ratios / np.sqrt(1 / class_counts + 1 / other_counts)


def _select_top_indices(values: np.ndarray, max_count: int) -> list[int]:
    """Return the indices of up to `max_count` of the largest positive `values`, in descending order of value."""
    return np.argsort(-values, kind="stable")[: min(max_count, np.count_nonzero(values > 0))].tolist()
