"""The lexicon methods as estimators. They predict only the positive or the negative class, even if `y` has others."""

from collections.abc import Iterable
from typing import Any, Self, override

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from analysis.engine import settings
from analysis.engine.contract import SIGN_BY_POLARITY
from analysis.engine.curation.simulation import iter_greedy_suggestions
from analysis.engine.learning.base import LexiconSource, TextEstimator
from analysis.engine.papers import clustering
from analysis.engine.papers.counting import ORDINAL_PRESETS, compute_term_count_difference
from analysis.engine.presets import Preset
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.features import FEATURE_SETS, TOTAL_SCORE_COLUMN
from analysis.engine.scoring.incremental import NEGATIVE, POSITIVE, UNDECIDED, ZERO_RULES, ScoredTexts, predict_signs
from annotation.imports.review_reader import infer_label_polarities


class LexiconClassifier(TextEstimator):
    """A classifier that predicts the sign of a text's total score.

    `zero` is the rule for a score of 0: "C1" predicts positive, and "C2" negative. Fitting only identifies the negative
    and the positive label, and stores them in that order in `polar_classes_`.

    >>> LexiconClassifier().fit(["", ""], ["pos", "neg"]).predict(["ممتاز", "سيء"]).tolist()
    ['pos', 'neg']
    """

    def __init__(
        self,
        *,
        zero: str = settings.ZERO_RULE.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.zero = zero

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        """Fit to the texts `X` and labels `y`. Raise ValueError unless `y` has a positive and a negative label."""
        if ZERO_RULES[self.zero] == UNDECIDED:
            raise ValueError(f"zero must be 'C1' or 'C2', because an estimator cannot skip a text, got {self.zero!r}.")
        analysed_texts, class_indices = self._prepare_training_set(X, y)
        class_names = [str(label) for label in self.classes_.tolist()]
        polarities = infer_label_polarities(class_names)
        class_signs = [SIGN_BY_POLARITY.get(polarities.get(name, ""), UNDECIDED) for name in class_names]
        if not {POSITIVE, NEGATIVE} <= set(class_signs):
            raise ValueError(f"y must contain a positive and a negative label, got {class_names}.")
        self.polar_classes_ = self.classes_[[class_signs.index(NEGATIVE), class_signs.index(POSITIVE)]]
        self._fit_analysed_texts(analysed_texts, np.array(class_signs, np.int8)[class_indices])
        return self

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Return the positive or the negative label for each text in `X`."""
        signs = self._predict_signs(self.analyse_texts(X))
        return self.polar_classes_[(signs == POSITIVE).astype(int)]

    def _fit_analysed_texts(self, analysed_texts: AnalysedTexts, true_signs: np.ndarray) -> None:
        """Learn from the training set, in a subclass. Each of `true_signs` is POSITIVE, NEGATIVE or UNDECIDED."""

    def _predict_signs(self, analysed_texts: AnalysedTexts) -> np.ndarray:
        """Return POSITIVE or NEGATIVE for each text."""
        return predict_signs(analysed_texts.features[:, TOTAL_SCORE_COLUMN], self.zero)


class MajorityClassifier(LexiconClassifier):
    """A classifier that predicts the polarity with more terms in a text. The rule `zero` decides a tie."""

    @override
    def _predict_signs(self, analysed_texts: AnalysedTexts) -> np.ndarray:
        return predict_signs(compute_term_count_difference(analysed_texts), self.zero)


class OrdinalClassifier(LexiconClassifier):
    """A lexicon classifier with the ordinal paper's rules.

    A negative term takes priority over positive terms within `scope`, which is "clause" or "review".
    """

    def __init__(
        self,
        *,
        scope: str = settings.ORDINAL_SCOPE.default,
        zero: str = settings.ZERO_RULE.default,
        lexicon: LexiconSource = None,
        seed: int = 0,
    ) -> None:
        super().__init__(zero=zero, lexicon=lexicon, seed=seed)
        self.scope = scope

    @override
    def _get_preset(self) -> Preset:
        return ORDINAL_PRESETS[self.scope]


class CuratedClassifier(LexiconClassifier):
    """A lexicon classifier that applies up to `edits` of the best suggestions for its training set to the lexicon."""

    def __init__(
        self,
        *,
        edits: int = settings.EDITS.default,
        zero: str = settings.ZERO_RULE.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(zero=zero, lexicon=lexicon, preset=preset, seed=seed)
        self.edits = edits

    @override
    def _fit_analysed_texts(self, analysed_texts: AnalysedTexts, true_signs: np.ndarray) -> None:
        scored_texts = ScoredTexts(analysed_texts.tokens, analysed_texts.matcher)
        for suggestion in iter_greedy_suggestions(scored_texts, true_signs, self.zero, self.edits):
            self.matcher_ = suggestion.rescored_texts.matcher


class HybridClassifier(LexiconClassifier):
    """A classifier that uses k-means for the texts whose score reaches `threshold`, and the lexicon for the rest.

    Fitting clusters such training texts on the lexicon features in `feature_set`. A new text that reaches the threshold
    joins the cluster of its nearest neighbour among them.
    """

    def __init__(
        self,
        *,
        feature_set: str = settings.FEATURE_SET.default,
        threshold: int = settings.THRESHOLD.default,
        zero: str = settings.ZERO_RULE.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(zero=zero, lexicon=lexicon, preset=preset, seed=seed)
        self.feature_set = feature_set
        self.threshold = threshold

    @override
    def _fit_analysed_texts(self, analysed_texts: AnalysedTexts, true_signs: np.ndarray) -> None:
        features = analysed_texts.features[clustering.compute_threshold_mask(analysed_texts.features, self.threshold)]
        self.neighbour_model_ = None
        if len(features):
            cluster_signs = clustering.predict_kmeans(features, self.feature_set, self.zero, self.seed)
            selected_features = features[:, FEATURE_SETS[self.feature_set]]
            self.neighbour_model_ = KNeighborsClassifier(1).fit(selected_features, cluster_signs)

    @override
    def _predict_signs(self, analysed_texts: AnalysedTexts) -> np.ndarray:
        signs = super()._predict_signs(analysed_texts)
        reaches_threshold = clustering.compute_threshold_mask(analysed_texts.features, self.threshold)
        if self.neighbour_model_ is not None and reaches_threshold.any():
            selected_features = analysed_texts.features[reaches_threshold][:, FEATURE_SETS[self.feature_set]]
            signs[reaches_threshold] = self.neighbour_model_.predict(selected_features)
        return signs


class KMeansClassifier(HybridClassifier):
    """A hybrid classifier with a threshold of 0, so that k-means classifies every text."""

    def __init__(
        self,
        *,
        feature_set: str = settings.FEATURE_SET.default,
        zero: str = settings.ZERO_RULE.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(feature_set=feature_set, threshold=0, zero=zero, lexicon=lexicon, preset=preset, seed=seed)
