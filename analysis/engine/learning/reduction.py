"""The feature reduction paper's models: an SVM on lexicon terms, on categories of them, or on an induced lexicon."""

from collections.abc import Callable, Sequence
from typing import Self, override

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from analysis.engine import settings
from analysis.engine.learning.base import FeatureLayout, LexiconSource, TrainedClassifier
from analysis.engine.learning.calibration import CalibratedClassifier
from analysis.engine.learning.classifiers import build_classifier
from analysis.engine.learning.columns import FIXED, TERM, WORD, FeatureColumns
from analysis.engine.learning.predictors.state import State, export_sparse_matrix
from analysis.engine.learning.selection import DocumentFrequencySelector, TopKSelector
from analysis.engine.presets import Preset
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.terms import NEGATION_EFFECTS
from arsa_site.core.messages import gettext_noop as _
from lexicon.entries import Emotion, Entry, Kind, Pos

MIN_DOCUMENT_FREQUENCY = 3  # for the reduction "occurrence"
# Model files store these feature names. Each pair is (positive, negative), and is indexed by `entry.score < 0`.
_TOTAL_NAMES = (_("positive terms"), _("negative terms"))
_NEGATED_TOTAL_NAMES = (_("negated positive terms"), _("negated negative terms"))
_VERB_NAMES = (_("positive verbs"), _("negative verbs"))
_NOMINAL_NAMES = (_("positive nouns and adjectives"), _("negative nouns and adjectives"))
_NAMES_BY_POS: dict[str, tuple[str, str]] = {
    Pos.VERB: _VERB_NAMES,
    Pos.NOUN: _NOMINAL_NAMES,
    Pos.ADJECTIVE: _NOMINAL_NAMES,
    Pos.ELATIVE: _NOMINAL_NAMES,
}


def _list_polar_terms(analysed_texts: AnalysedTexts) -> list[tuple[int, Entry]]:
    """Return the index and the entry of each sentiment or emoji term whose entry has a non-zero score."""
    term_indices = np.flatnonzero(analysed_texts.terms.has_kind(Kind.SENTIMENT, Kind.EMOJI)).tolist()
    return [(index, entry) for index in term_indices if (entry := analysed_texts.entries[index]) and entry.score]


def _count_terms_by_category(
    analysed_texts: AnalysedTexts, categories: Sequence[str], get_category: Callable[[int, Entry], str]
) -> FeatureColumns:
    """Return a FIXED column for each of `categories`, which counts the polar terms in that category.

    `get_category` takes a term's index and entry, and returns its category, or "" to skip the term.
    """
    pairs = [
        (term_index, categories.index(category))
        for term_index, entry in _list_polar_terms(analysed_texts)
        if (category := get_category(term_index, entry))
    ]
    term_indices, column_indices = np.array(pairs, np.intp).reshape(-1, 2).T
    token_indices = analysed_texts.term_token_indices[term_indices]
    return FeatureColumns.from_occurrences(analysed_texts.tokens, FIXED, categories, token_indices, column_indices)


def _extract_totals(analysed_texts: AnalysedTexts) -> FeatureColumns:
    """Return four columns: the numbers of positive and of negative terms, and how many of each are negated."""
    is_negated = analysed_texts.compute_effect_mask(*NEGATION_EFFECTS)

    def get_polarity_category(_term_index: int, entry: Entry) -> str:
        return _TOTAL_NAMES[entry.score < 0]

    def get_negation_category(term_index: int, entry: Entry) -> str:
        return _NEGATED_TOTAL_NAMES[entry.score < 0] if is_negated[term_index] else ""

    return FeatureColumns.concatenate(
        _count_terms_by_category(analysed_texts, _TOTAL_NAMES, get_polarity_category),
        _count_terms_by_category(analysed_texts, _NEGATED_TOTAL_NAMES, get_negation_category),
    )


class SvmClassifier(TrainedClassifier):
    """The base class of the paper's models, whose learner is a calibrated linear SVM on unscaled counts."""

    def build_transformers(self, layout: FeatureLayout) -> list[BaseEstimator]:
        """Return the unfitted pipeline steps that reduce the columns of `layout` before the SVM."""
        return []

    @override
    def build_learner(self, layout: FeatureLayout) -> CalibratedClassifier:
        # The dual solver converges slowly on unscaled counts.
        svm = build_classifier("svm", self.seed).set_params(dual=False)
        return CalibratedClassifier(make_pipeline(*self.build_transformers(layout), svm), self.seed)


class TermClassifier(SvmClassifier):
    """An SVM on the term vector (VW): the count of each lexicon term, and totals by polarity and negation.

    `reduction` is "none", "occurrence" (drop rare features), "gain" (select `size` features by information gain) or
    "pca" (project on at most `size` components).
    """

    def __init__(
        self,
        *,
        reduction: str = settings.REDUCTION.default,
        size: int = settings.REDUCED_SIZE.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.reduction = reduction
        self.size = size

    @override
    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        polar_terms = _list_polar_terms(analysed_texts)
        token_indices = analysed_texts.term_token_indices[[term_index for term_index, _entry in polar_terms]]
        names = [entry.term for _term_index, entry in polar_terms]
        term_columns = FeatureColumns.from_names(analysed_texts.tokens, TERM, token_indices, names)
        return FeatureColumns.concatenate(_extract_totals(analysed_texts), term_columns)

    @override
    def build_transformers(self, layout: FeatureLayout) -> list[BaseEstimator]:
        # ARPACK needs fewer components than there are features, and than there are texts in an inner fold.
        component_count = max(min(self.size, len(layout.names) - 1, layout.text_count // 3), 1)
        return {
            "none": [],
            "occurrence": [DocumentFrequencySelector(MIN_DOCUMENT_FREQUENCY)],
            "gain": [TopKSelector("gain", self.size)],
            "pca": [PCA(component_count, svd_solver="arpack", random_state=self.seed)],
        }[self.reduction]


class SemanticClassifier(SvmClassifier):
    """An SVM on the number of terms of each emotion, and on totals by polarity and negation."""

    @override
    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        emotions = [emotion.value for emotion in Emotion]
        emotion_columns = _count_terms_by_category(analysed_texts, emotions, lambda _term_index, entry: entry.emotion)
        return FeatureColumns.concatenate(_extract_totals(analysed_texts), emotion_columns)


class PosClassifier(SvmClassifier):
    """An SVM on the number of terms of each part of speech and polarity, and on totals by polarity and negation."""

    @override
    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        def get_pos_category(_term_index: int, entry: Entry) -> str:
            return _NAMES_BY_POS[entry.pos][entry.score < 0] if entry.pos in _NAMES_BY_POS else ""

        pos_columns = _count_terms_by_category(analysed_texts, _VERB_NAMES + _NOMINAL_NAMES, get_pos_category)
        return FeatureColumns.concatenate(_extract_totals(analysed_texts), pos_columns)


class LexiconInducer(TransformerMixin, BaseEstimator):
    """A transformer that selects the words that occur in only one class, and adds two totals for each class.

    The totals count all occurrences of the class's words, and their negated occurrences. Each of `rounds` drops the
    words that are no more frequent than their class's mean, unless that would drop them all.

    A column of `X` counts either a word or that word's negated occurrences. `word_columns` has the index of each
    column's word column, which for a word column is its own. Fitting sets `counts_`, of shape (class_count,
    column_count), to the frequencies of the selected words, and `components_` to the projection matrix.
    """

    def __init__(self, word_columns: np.ndarray, rounds: int) -> None:
        self.word_columns = word_columns
        self.rounds = rounds

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        is_word = self.word_columns == np.arange(X.shape[1])
        counts = np.array([X[y == label].sum(0) for label in np.unique(y)]) * is_word
        is_selected = (counts > 0) & (np.count_nonzero(counts, axis=0) == 1)
        for class_mask, class_counts in zip(is_selected, counts, strict=True):
            if not class_mask.any():
                continue
            for _round in range(self.rounds):
                is_frequent = class_mask & (class_counts > class_counts[class_mask].mean())
                if is_frequent.any():
                    class_mask[:] = is_frequent  # updates the row of `is_selected`
        self.counts_ = counts * is_selected
        word_rows = sparse.eye_array(X.shape[1], format="csr")[is_selected.any(0)]
        is_selected_negation = is_selected[:, self.word_columns] & ~is_word
        total_rows = sparse.csr_array(np.vstack((is_selected, is_selected_negation)))
        self.components_ = sparse.csr_matrix(sparse.vstack((word_rows, total_rows)))
        return self

    def transform(self, X: sparse.csr_array) -> sparse.csr_array:
        return X @ self.components_.T

    def export_state(self) -> State:
        """Return the state of a "sparse_projection" transform."""
        return {"type": "sparse_projection", "components": export_sparse_matrix(self.components_)}


class InducedClassifier(SvmClassifier):
    """An SVM on the words that occur in only one class of the training set, after `rounds` of rare-word removal."""

    def __init__(
        self,
        *,
        rounds: int = settings.ROUNDS.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.rounds = rounds

    @override
    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        """Return a WORD column for each word, and a TERM column that counts its occurrences after a negator."""
        tokens, units = analysed_texts.tokens, analysed_texts.terms.units
        word_tokens = np.flatnonzero(analysed_texts.compute_word_mask(Kind.STOP, Kind.NEGATOR))
        follows_negator = units.has_neighbour(units.has_kind(Kind.NEGATOR), np.arange(len(units)), -1)
        negated_tokens = np.intersect1d(word_tokens, units.token_indices[follows_negator])

        def count_words(kind: int, token_indices: np.ndarray) -> FeatureColumns:
            spellings = [analysed_texts.spellings[word_id] for word_id in tokens.word_ids[token_indices].tolist()]
            return FeatureColumns.from_names(tokens, kind, token_indices, spellings)

        return FeatureColumns.concatenate(count_words(WORD, word_tokens), count_words(TERM, negated_tokens))

    @override
    def build_transformers(self, layout: FeatureLayout) -> list[BaseEstimator]:
        # The WORD columns come first and are sorted, and a TERM column has the name of its word.
        word_columns = np.searchsorted(layout.names[layout.kinds == WORD], layout.names)
        return [LexiconInducer(word_columns, self.rounds)]
