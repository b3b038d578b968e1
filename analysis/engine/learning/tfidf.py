"""The car reviews paper's model: TF-IDF on stem n-grams, SMOTE, and one of 22 classifiers."""

from typing import override

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfTransformer

from analysis.engine import settings
from analysis.engine.learning.base import FeatureLayout, LexiconSource, TrainedClassifier
from analysis.engine.learning.calibration import CalibratedClassifier
from analysis.engine.learning.classifiers import build_classifier_steps
from analysis.engine.learning.columns import FeatureColumns
from analysis.engine.learning.ngrams import extract_word_ngrams
from analysis.engine.learning.selection import DocumentFrequencySelector
from analysis.engine.presets import Preset
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.vocabulary import KIND_CODES, POS_CODES
from lexicon.arabic.stem import load_stemmer
from lexicon.arabic.tokenise import ARABIC
from lexicon.entries import Kind, Pos

MAX_DF = 0.75  # the largest fraction of the training texts that a feature may occur in
MAX_NGRAM_SIZE = 3
MAX_SMOTE_NEIGHBOURS = 5
_FUNCTION_WORD_POS_CODES = [
    POS_CODES[pos] for pos in (Pos.PARTICLE, Pos.COPULA, Pos.PRONOUN, Pos.PREPOSITION, Pos.CONJUNCTION)
]


class AdaptiveSmote(BaseEstimator):
    """SMOTE whose number of neighbours is limited by the size of the smallest class."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit_resample(self, X: sparse.csr_array, y: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """Return `X` and the class indices `y` with balanced classes, or unchanged if a class has a single row."""
        neighbour_count = min(MAX_SMOTE_NEIGHBOURS, np.bincount(y).min() - 1)
        if not neighbour_count:
            return X, y
        return SMOTE(k_neighbors=neighbour_count, random_state=self.seed).fit_resample(X, y)

    def export_state(self) -> None:
        """Return None, because resampling affects training only."""


class TfidfClassifier(TrainedClassifier):
    """A classifier on the TF-IDF values of the stem n-grams that occur in at least `min_df` training texts.

    `classifier` is a key of `settings.CLASSIFIER_NAMES`. `pos_filter` removes function words, and `smote` balances the
    training classes.
    """

    def __init__(
        self,
        *,
        classifier: str = settings.CLASSIFIER.default,
        min_df: int = settings.MIN_DF.default,
        pos_filter: bool = settings.POS_FILTER.default,
        smote: bool = settings.SMOTE.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.classifier = classifier
        self.min_df = min_df
        self.pos_filter = pos_filter
        self.smote = smote

    @override
    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        """Return the n-grams of the ISRI stems of the Arabic words, without stop words.

        `pos_filter` takes parts of speech from the lexicon. It removes no negator, and no word that the lexicon lacks.
        """
        tokens, word_attributes = analysed_texts.tokens, analysed_texts.vocabulary.attributes
        word_mask = tokens.types == ARABIC
        if self.pos_filter:
            is_function_word = np.isin(word_attributes["pos"], _FUNCTION_WORD_POS_CODES)
            is_negator = word_attributes["kind"] == KIND_CODES[Kind.NEGATOR]
            word_mask &= ~is_function_word | is_negator
        token_mask = analysed_texts.compute_word_mask(Kind.STOP) & word_mask[tokens.word_ids]
        stems = list(map(load_stemmer("isri"), analysed_texts.spellings))
        return extract_word_ngrams(tokens, stems, MAX_NGRAM_SIZE, token_mask)

    @override
    def build_learner(self, layout: FeatureLayout) -> CalibratedClassifier:
        steps = [DocumentFrequencySelector(self.min_df, MAX_DF), TfidfTransformer()]
        if self.smote:
            steps.append(AdaptiveSmote(self.seed))
        steps += build_classifier_steps(self.classifier, self.seed)
        return CalibratedClassifier(make_pipeline(*steps), self.seed)
