"""A fast classifier that supports labelling: it ranks unlabelled texts by uncertainty, and detects label issues."""

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression

from analysis.engine.evaluation.folds import iter_stratified_folds
from arsa_site.core.progress import Progress, ignore_progress
from lexicon.arabic.normalise import compute_search_keys
from lexicon.arabic.tokenise import Tokens

FOLD_COUNT = 5
INVERSE_REGULARISATION = 3  # the parameter C of the logistic regression


def count_ngrams(tokens: Tokens) -> csr_array:
    """Return the counts of each text's words, word bigrams and character 2- to 5-grams, in that order of columns.

    The result is float32, with shape (text_count, feature_count). Spelling variants of a word share their columns.
    """
    text_count, text_indices = len(tokens), tokens.text_indices
    # `tokens` may be a selection of texts, whose `words` include many that do not occur.
    used_word_ids, used_word_indices = np.unique(tokens.word_ids, return_inverse=True)
    search_keys = np.array(compute_search_keys([tokens.words[word_id] for word_id in used_word_ids]), object)
    spellings, spelling_id_by_word = np.unique(search_keys, return_inverse=True)
    spelling_ids = spelling_id_by_word[used_word_indices]  # by token
    word_counts = _count_pairs(text_indices, spelling_ids, (text_count, len(spellings)))

    # A bigram starts at each token whose successor is in the same text, and is encoded as one integer.
    bigram_starts = np.flatnonzero(text_indices[:-1] == text_indices[1:])
    bigram_codes = spelling_ids[bigram_starts] * len(spellings) + spelling_ids[bigram_starts + 1]
    bigrams, bigram_ids = np.unique(bigram_codes, return_inverse=True)
    bigram_counts = _count_pairs(text_indices[bigram_starts], bigram_ids, (text_count, len(bigrams)))

    # Character n-grams are extracted once per spelling, and a matrix product sums them by text. The extra word, whose
    # row is discarded, prevents the error that CountVectorizer raises for an empty vocabulary.
    vectoriser = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5), dtype=np.float32)
    ngram_counts_by_spelling = vectoriser.fit_transform([*spellings, "ab"])[:-1]
    return csr_array(hstack([word_counts, bigram_counts, word_counts @ ngram_counts_by_spelling], "csr"))


def fit_predict_probabilities(
    counts: csr_array, train_indices: np.ndarray, class_indices: np.ndarray, predict_indices: np.ndarray
) -> np.ndarray:
    """Fit a TF-IDF logistic regression to the rows `train_indices` of `counts`, and predict the rows `predict_indices`.

    `counts` has shape (text_count, feature_count), and `class_indices` has shape (text_count,). Return probabilities of
    shape (len(predict_indices), class_indices.max() + 1), with 0 for a class that has no training text.
    """
    train_counts = counts[train_indices]
    # Each stored item of a CSR matrix is one feature of one text, so counting column indices counts texts.
    document_frequencies = np.bincount(train_counts.indices, minlength=counts.shape[1])
    min_frequency = min(2, len(train_indices) // 10)  # lower for a very small training set
    feature_indices = np.flatnonzero(document_frequencies >= min_frequency)
    train_counts = train_counts[:, feature_indices]

    tfidf = TfidfTransformer(sublinear_tf=True).fit(train_counts)
    model = LogisticRegression(C=INVERSE_REGULARISATION, class_weight="balanced", max_iter=300)
    model.fit(tfidf.transform(train_counts), class_indices[train_indices])
    probabilities = np.zeros((len(predict_indices), class_indices.max() + 1))
    probabilities[:, model.classes_] = model.predict_proba(tfidf.transform(counts[predict_indices][:, feature_indices]))
    return probabilities


def rank_by_uncertainty(probabilities: np.ndarray) -> np.ndarray:
    """Return the row indices of `probabilities`, of shape (text_count, class_count), with the most uncertain first.

    A row is the more uncertain, the smaller the margin between its two highest probabilities.

    >>> rank_by_uncertainty(np.array([[0.9, 0.1], [0.45, 0.55], [0.3, 0.7]])).tolist()
    [1, 2, 0]
    """
    ascending = np.sort(probabilities, axis=1)
    return np.argsort(ascending[:, -1] - ascending[:, -2], kind="stable")


def predict_out_of_fold(
    counts: csr_array, class_indices: np.ndarray, duplicate_keys: np.ndarray, progress: Progress = ignore_progress
) -> np.ndarray:
    """Return each text's class probabilities from a model that was trained on neither the text nor its duplicates.

    `counts` has shape (text_count, feature_count), and `class_indices` and `duplicate_keys` have shape (text_count,).
    The result has shape (text_count, class_indices.max() + 1).
    """
    probabilities = np.zeros((len(class_indices), class_indices.max() + 1))
    folds = iter_stratified_folds(class_indices, duplicate_keys, FOLD_COUNT, seed=0)
    for fold_index, (train_indices, test_indices) in enumerate(folds):
        progress(fold_index / FOLD_COUNT)
        probabilities[test_indices] = fit_predict_probabilities(counts, train_indices, class_indices, test_indices)
    return probabilities


def _count_pairs(row_indices: np.ndarray, column_indices: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """Return a float32 matrix of `shape` that counts the occurrences of each (row index, column index) pair."""
    return csr_array((np.ones(len(row_indices), np.float32), (row_indices, column_indices)), shape)
