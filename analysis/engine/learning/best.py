"""The method `best`: linear SVMs on words, characters and lexicon terms, stacked with lexicon features.

Its constants were tuned on MASC main, MASC political and the training set of ArSarcasm-v2, and on no other corpus.
"""

from typing import NamedTuple, Self, override

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler, normalize
from sklearn.svm import LinearSVC

from analysis.engine.learning.base import FeatureLayout, LexiconSource, TrainedClassifier
from analysis.engine.learning.calibration import build_inner_folds, expand_binary_coefficients, find_top_two_classes
from analysis.engine.learning.columns import (
    CHARACTER_NGRAM,
    DENSE,
    FIXED,
    TERM,
    WORD,
    FeatureColumns,
    compute_document_frequencies,
)
from analysis.engine.learning.ngrams import extract_character_ngrams, extract_word_ngrams
from analysis.engine.learning.predictors.composition import LoadedPipeline
from analysis.engine.learning.predictors.export import export_estimator
from analysis.engine.learning.predictors.state import FLOAT, State, get_array
from analysis.engine.presets import Preset
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.matching import SCORE_SCALE
from lexicon.arabic.tokenise import EMOJI, PUNCTUATION
from lexicon.entries import Kind

MAX_WORD_NGRAM_SIZE = 2
CHARACTER_NGRAM_RANGE = (2, 5)
# The weight of each kind of column in the SVMs. The FIXED columns are inputs of the final regression only.
FEATURE_KIND_WEIGHTS = {FIXED: 0, WORD: 2, CHARACTER_NGRAM: 1, TERM: 2}
SMOOTHING = 0.25  # added to each document frequency in a log-count ratio
STACKING_SAMPLE_SIZE = 1_500  # texts, which suffice for the final regression's dozen or so features
SVM_PARAMETERS = {"C": 1, "tol": 0.1, "dual": True}  # `tol` is liblinear's own default
LEXICON_SUM_NAMES = ("positive scores", "negative scores", "first sign", "last sign", "contrasts", "words")


def extract_lexicon_sums(analysed_texts: AnalysedTexts) -> FeatureColumns:
    """Return one FIXED column for each of LEXICON_SUM_NAMES.

    They hold a text's total positive score, the magnitude of its total negative score, the signs of its first and last
    scoring terms, its number of contrast and concession words, and its number of words.
    """
    terms, tokens = analysed_texts.terms, analysed_texts.tokens
    scoring_terms = np.flatnonzero(terms.contributions)
    term_tokens = analysed_texts.term_token_indices[scoring_terms]
    scores = terms.contributions[scoring_terms] / SCORE_SCALE
    text_indices = terms.text_indices[scoring_terms]
    is_first = np.diff(text_indices, prepend=-1) != 0
    is_last = np.diff(text_indices, append=-1) != 0
    contrast_tokens = terms.units.token_indices[terms.units.has_kind(Kind.CONTRAST, Kind.CONCESSION)]
    word_tokens = np.flatnonzero(~np.isin(tokens.types, (PUNCTUATION, EMOJI))[tokens.word_ids])
    # The token indices and the values of each column.
    occurrences = [
        (term_tokens[scores > 0], scores[scores > 0]),
        (term_tokens[scores < 0], -scores[scores < 0]),
        (term_tokens[is_first], np.sign(scores[is_first])),
        (term_tokens[is_last], np.sign(scores[is_last])),
        (contrast_tokens, np.ones(len(contrast_tokens))),
        (word_tokens, np.ones(len(word_tokens))),
    ]
    column_indices = np.repeat(np.arange(len(occurrences)), [len(indices) for indices, _values in occurrences])
    token_indices, values = map(np.concatenate, zip(*occurrences, strict=True))
    return FeatureColumns.from_occurrences(tokens, FIXED, LEXICON_SUM_NAMES, token_indices, column_indices, values)


def extract_lexicon_terms(analysed_texts: AnalysedTexts) -> FeatureColumns:
    """Return TERM columns that count each scoring term twice: under its entry, and under its strength.

    Both names include the term's sign after the rules, as in "TERM -" and "-2". The strength is half the score.
    """
    scoring_terms = np.flatnonzero(analysed_texts.terms.contributions).tolist()
    contributions = analysed_texts.terms.contributions[scoring_terms].tolist()
    signs = ["+" if contribution > 0 else "-" for contribution in contributions]
    entries = [analysed_texts.entries[term_index] for term_index in scoring_terms]
    entry_names = [f"{entry and entry.term} {sign}" for entry, sign in zip(entries, signs, strict=True)]
    strength_names = [
        f"{sign}{abs(round(contribution / SCORE_SCALE / 2))}"
        for contribution, sign in zip(contributions, signs, strict=True)
    ]
    token_indices = np.tile(analysed_texts.term_token_indices[scoring_terms], 2)
    return FeatureColumns.from_names(analysed_texts.tokens, TERM, token_indices, entry_names + strength_names)


class LexiconFeatures(NamedTuple):
    """The inputs of the final regression that are derived from the lexicon sums."""

    values: np.ndarray  # of shape (text_count, feature_count)
    source_columns: list[int]  # for each feature, the index of the sum that its contribution is attributed to


def derive_lexicon_features(sums: np.ndarray) -> LexiconFeatures:
    """Return non-linear features of `sums`, which has one row per text, and the columns LEXICON_SUM_NAMES or none."""
    if not sums.shape[1]:
        return LexiconFeatures(sums, [])
    positive, negative, first_sign, last_sign, contrast_count, word_count = sums.T
    weaker_polarity = np.log1p(np.minimum(positive, negative))
    smoothed_total = positive + negative + 2
    features = [
        (np.log1p(positive), 0),
        (positive / smoothed_total, 0),
        (weaker_polarity * (positive <= negative), 0),
        (np.log1p(negative), 1),
        (negative / smoothed_total, 1),
        (weaker_polarity * (positive > negative), 1),
        (first_sign, 2),
        (last_sign, 3),
        (contrast_count > 0, 4),
        (np.log1p(word_count), 5),
    ]
    values, source_columns = zip(*features, strict=True)
    return LexiconFeatures(np.column_stack(values), list(source_columns))


def compute_idf(document_frequencies: np.ndarray, text_count: int) -> np.ndarray:
    """Return each feature's smoothed inverse document frequency, or 0 where `document_frequencies` is 0."""
    return (np.log((1 + text_count) / (1 + document_frequencies)) + 1) * (document_frequencies > 0)


def compute_log_count_ratios(class_frequencies: np.ndarray, document_frequencies: np.ndarray) -> np.ndarray:
    """Return the magnitude of each feature's naive Bayes log-count ratio for one class against the rest.

    `class_frequencies` counts the texts of that class that have the feature, and `document_frequencies` counts all
    that do. The ratio of a feature that no text has is 0.
    """
    occurs = document_frequencies > 0
    if not occurs.any():
        return np.zeros(len(occurs))
    in_class = class_frequencies + SMOOTHING
    in_rest = document_frequencies - class_frequencies + SMOOTHING
    return abs(np.log(in_class / in_rest * in_rest[occurs].sum() / in_class[occurs].sum())) * occurs


class SvmEnsemble(NamedTuple):
    """Linear SVMs on the presence of features. Each multiplies a row by its own scales and normalises it to length 1.

    The arrays are float32. A `presence` matrix has the shape (text_count, feature_count), and its stored values are 1.
    """

    squared_scales: np.ndarray  # of shape (feature_count, svm_count)
    coefficients: np.ndarray  # of shape (feature_count, svm_count), already multiplied by the scales
    intercepts: np.ndarray  # of shape (svm_count,)

    @classmethod
    def train(
        cls, presence: sparse.csr_array, class_indices: np.ndarray, feature_weights: np.ndarray, seed: int
    ) -> Self:
        """Train two one-against-the-rest SVMs for each class, or for the second of two classes only.

        One scales the features by IDF, the other by the class's log-count ratios, and both by `feature_weights`.
        """
        classes = np.unique(class_indices)
        class_masks = [class_indices == index for index in (classes[1:] if len(classes) == 2 else classes)]
        document_frequencies = compute_document_frequencies(presence)
        # Each scaling has the targets of the SVMs that use it.
        scalings = [(compute_idf(document_frequencies, len(class_indices)), class_masks)]
        scalings += [(compute_log_count_ratios(mask @ presence, document_frequencies), [mask]) for mask in class_masks]
        svms = []
        for unweighted_scales, targets in scalings:
            scales = unweighted_scales * feature_weights
            scaled = sparse.csr_array(
                (scales.take(presence.indices), presence.indices, presence.indptr), presence.shape
            )
            normalised = normalize(scaled, copy=False)
            for target in targets:
                svm = LinearSVC(**SVM_PARAMETERS, random_state=seed).fit(normalised, target)
                svms.append((scales**2, svm.coef_[0] * scales, svm.intercept_[0]))
        return cls(*(np.ascontiguousarray(np.array(field, np.float32).T) for field in zip(*svms, strict=True)))

    def compute_norms(self, presence: sparse.csr_array) -> np.ndarray:
        """Return the length of each row under each SVM's scales, of shape (text_count, svm_count), at least 1e-6."""
        return np.sqrt(np.maximum(presence @ self.squared_scales, 1e-12))

    def compute_margins(self, presence: sparse.csr_array) -> np.ndarray:
        """Return each SVM's decision function for each row, of shape (text_count, svm_count)."""
        return presence @ self.coefficients / self.compute_norms(presence) + self.intercepts


def _build_presence_matrix(counts: sparse.csr_array) -> sparse.csr_array:
    """Return a float32 matrix with 1 in place of each stored value of `counts`, whose index arrays it shares."""
    return sparse.csr_array((np.ones(counts.nnz, np.float32), counts.indices, counts.indptr), counts.shape)


def _fit_embedding_model(embeddings: np.ndarray, class_indices: np.ndarray) -> Pipeline | None:
    """Return a logistic regression on the centred, normalised `embeddings`, or None if they have no columns."""
    if not embeddings.shape[1]:
        return None
    pipeline = make_pipeline(StandardScaler(with_std=False), Normalizer(), LogisticRegression(max_iter=1_000))
    return pipeline.fit(embeddings, class_indices)


def _compute_base_margins(
    svms: SvmEnsemble, embedding_model: Pipeline | None, presence: sparse.csr_array, embeddings: np.ndarray
) -> np.ndarray:
    """Return one row per text, with the margins of `svms` followed by those of any `embedding_model`."""
    margins = svms.compute_margins(presence)
    if embedding_model is None:
        return margins
    return np.column_stack((margins, embedding_model.decision_function(embeddings)))


class StackedClassifier(ClassifierMixin, BaseEstimator):
    """A logistic regression on lexicon features and on the margins of SVMs and of a linear model of any embeddings.

    The regression is trained on out-of-fold margins, which also calibrates it. `kinds` has the kind of each column of
    `X`: the FIXED columns must come first, and the DENSE ones last.
    """

    embedding_model_: Pipeline | None = None

    def __init__(self, kinds: np.ndarray, seed: int = 0) -> None:
        self.kinds = kinds
        self.seed = seed

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        """Train on the features `X`, of shape (text_count, feature_count), and the class indices `y`."""
        counts, embeddings = self._split_features(X)
        presence = _build_presence_matrix(counts)
        weight_by_kind = np.array([FEATURE_KIND_WEIGHTS[kind] for kind in sorted(FEATURE_KIND_WEIGHTS)])
        feature_weights = weight_by_kind[self.kinds[: counts.shape[1]]]
        self.classes_ = np.unique(y)
        self.svms_ = SvmEnsemble.train(presence, y, feature_weights, self.seed)
        self.embedding_model_ = _fit_embedding_model(embeddings, y)

        margins = _compute_base_margins(self.svms_, self.embedding_model_, presence, embeddings)
        is_out_of_fold = np.zeros(len(y), bool)
        for train, test in build_inner_folds(counts, y, self.seed):
            fold_svms = SvmEnsemble.train(presence[train], y[train], feature_weights, self.seed)
            fold_embedding_model = _fit_embedding_model(embeddings[train], y[train])
            margins[test] = _compute_base_margins(fold_svms, fold_embedding_model, presence[test], embeddings[test])
            is_out_of_fold[test] = True
            if is_out_of_fold.sum() >= STACKING_SAMPLE_SIZE:
                break
        # A class with one distinct text allows no folds, which leaves only the in-sample margins.
        is_stacked = is_out_of_fold if is_out_of_fold.any() else np.ones(len(y), bool)
        final_features = np.hstack((margins, self._compute_lexicon_features(counts).values))
        self.final_model_ = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1_000))
        self.final_model_.fit(final_features[is_stacked], y[is_stacked])
        return self

    def predict_proba(self, X: sparse.csr_array) -> np.ndarray:
        """Return the probabilities of the rows of `X`, of shape (text_count, class_count)."""
        return self.final_model_.predict_proba(self._compute_final_features(X))

    def compute_contributions(self, X: sparse.csr_array) -> sparse.csr_array:
        """Return each value's contribution to the log odds of its row's most probable class against the runner-up.

        The result has the shape of `X`. It omits the embeddings and the word count, which belong to no single token.
        """
        counts, _embeddings = self._split_features(X)
        lexicon_features, source_columns = self._compute_lexicon_features(X)
        top_classes, runner_up_classes = find_top_two_classes(self.predict_proba(X))
        scaler, regression = self.final_model_[0], self.final_model_[1]
        class_weights = expand_binary_coefficients(regression.coef_) / scaler.scale_
        text_weights = class_weights[top_classes] - class_weights[runner_up_classes]
        boundaries = [len(self.svms_.intercepts), text_weights.shape[1] - len(source_columns)]
        svm_weights, _embedding_weights, lexicon_weights = np.hsplit(text_weights, boundaries)

        nonzero = counts.tocoo()
        normalised_weights = svm_weights / self.svms_.compute_norms(_build_presence_matrix(counts))
        contributions = np.einsum("ij,ij->i", normalised_weights[nonzero.row], self.svms_.coefficients[nonzero.col])
        for feature_index, source_column in enumerate(source_columns[:-1]):  # the last feature is the word count
            is_source = nonzero.col == source_column
            text_contributions = lexicon_features[:, feature_index] * lexicon_weights[:, feature_index]
            contributions[is_source] += text_contributions[nonzero.row[is_source]]
        return sparse.csr_array((contributions, (nonzero.row, nonzero.col)), X.shape)

    def export_state(self) -> State:
        """Return the fitted state as plain arrays and JSON values."""
        return {
            "type": "stack",
            "squared_scales": self.svms_.squared_scales,
            "coefficients": self.svms_.coefficients,
            "intercepts": self.svms_.intercepts,
            "embedding_model": None if self.embedding_model_ is None else export_estimator(self.embedding_model_),
            "final_model": export_estimator(self.final_model_),
        }

    @classmethod
    def from_state(cls, state: State, feature_kinds: np.ndarray) -> Self:
        """Return a learner that predicts from the result of `export_state`, for features of `feature_kinds`."""
        learner = cls(feature_kinds)
        embedding_size = int(np.count_nonzero(feature_kinds == DENSE))
        intercepts = get_array(state, "intercepts", FLOAT, (None,))
        shape = (len(feature_kinds) - embedding_size, len(intercepts))
        learner.svms_ = SvmEnsemble(
            squared_scales=get_array(state, "squared_scales", FLOAT, shape),
            coefficients=get_array(state, "coefficients", FLOAT, shape),
            intercepts=intercepts,
        )
        if embedding_size:
            learner.embedding_model_ = LoadedPipeline(state["embedding_model"], embedding_size)
        final_feature_count = learner._compute_final_features(sparse.csr_array((1, len(feature_kinds)))).shape[1]
        learner.final_model_ = LoadedPipeline(state["final_model"], final_feature_count)
        return learner

    def _split_features(self, X: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
        """Split the columns of `X` into sparse counts and dense embeddings, which may have no columns."""
        sparse_column_count = np.count_nonzero(self.kinds != DENSE)
        if sparse_column_count == X.shape[1]:
            return X, np.zeros((X.shape[0], 0))
        return X[:, :sparse_column_count], X[:, sparse_column_count:].toarray()

    def _compute_lexicon_features(self, X: sparse.csr_array) -> LexiconFeatures:
        """Return the features that are derived from the FIXED columns of `X`, which hold the lexicon sums."""
        sums = X[:, : np.count_nonzero(self.kinds == FIXED)]
        return derive_lexicon_features(sums.toarray().astype(float))

    def _compute_final_features(self, X: sparse.csr_array) -> np.ndarray:
        """Return the input of the final regression: the margins, followed by the lexicon features."""
        counts, embeddings = self._split_features(X)
        margins = _compute_base_margins(self.svms_, self.embedding_model_, _build_presence_matrix(counts), embeddings)
        return np.hstack((margins, self._compute_lexicon_features(counts).values))


class BestClassifier(TrainedClassifier):
    """A stacked classifier on word and character n-grams, and on the lexicon's terms if `lexicon_features` is set.

    >>> model = BestClassifier().fit(["رائع", "ممتاز", "سيء", "زفت"], ["good", "good", "bad", "bad"])
    >>> model.predict(["رائع جدا"]).tolist()
    ['good']
    """

    def __init__(
        self,
        *,
        lexicon_features: bool = True,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.lexicon_features = lexicon_features

    @override
    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        tokens, spellings = analysed_texts.tokens, analysed_texts.spellings
        blocks = [
            extract_word_ngrams(tokens, spellings, MAX_WORD_NGRAM_SIZE),
            extract_character_ngrams(tokens, spellings, *CHARACTER_NGRAM_RANGE),
        ]
        if self.lexicon_features:
            blocks = [extract_lexicon_sums(analysed_texts), extract_lexicon_terms(analysed_texts), *blocks]
        return FeatureColumns.concatenate(*blocks)

    @override
    def build_learner(self, layout: FeatureLayout) -> StackedClassifier:
        return StackedClassifier(layout.kinds, self.seed)

    @override
    def load_learner(self, state: State) -> StackedClassifier:
        return StackedClassifier.from_state(state, self.feature_kinds_)
