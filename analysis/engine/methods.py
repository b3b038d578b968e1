"""The registry of methods, from which the forms and the command-line options are derived."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from analysis.engine import settings
from analysis.engine.neural import extra
from analysis.engine.settings import Setting
from arsa_site.core.messages import gettext_noop as _

if TYPE_CHECKING:
    from analysis.engine.contract import MethodInput, MethodResult

DEFAULT_METHOD = "best"
SAVED_MODEL_METHOD = "model"  # the method name of a run that applies a saved model. It is not a key of METHODS
_SPLIT_SETTINGS = (settings.VALIDATION, settings.FOLDS, settings.TEST_SHARE)


@dataclass(frozen=True)
class Method:
    """A way to classify texts, with its settings. Its implementation is imported only when it runs.

    >>> METHODS["hybrid"].resolve_settings({"threshold": 3, "zero": "", "folds": 5})
    {'feature_set': 'FS1', 'zero': 'C2', 'threshold': 3}
    """

    name: str  # stored with runs, and the value of `--method`
    label: str
    summary: str
    runner: str  # the dotted path of the function that runs it, relative to this package
    estimator: str  # the name of its class in `estimators`
    settings: tuple[Setting, ...]
    is_resumable: bool = False  # whether it saves a checkpoint and a partial report as it proceeds
    required_packages: tuple[str, ...] = ()  # the packages of the extra `neural` that it imports

    @property
    def needs_labels(self) -> bool:
        """Whether it learns from labels, and therefore splits the texts into training and test sets."""
        return settings.FOLDS in self.settings

    @property
    def is_neural(self) -> bool:
        return self.runner.startswith("neural.")

    @property
    def is_trained(self) -> bool:
        """Whether it is a model that predicts class names. The other methods predict signs from the lexicon."""
        return self.is_neural or self.runner.startswith("learning.")

    def resolve_settings(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return this method's settings by name, from `values`, with the default for each missing or empty value."""
        return {
            setting.name: setting.default if values.get(setting.name) in (None, "", []) else values[setting.name]
            for setting in self.settings
        }

    def run(self, method_input: MethodInput, **values: Any) -> MethodResult:
        """Check that the required packages are installed, then call the runner with the resolved settings `values`."""
        extra.require_packages(self.required_packages)
        module_name, _separator, function_name = self.runner.rpartition(".")
        runner = getattr(import_module(f"{__package__}.{module_name}"), function_name)
        return runner(method_input, **values)


METHODS = {
    method.name: method
    for method in (
        Method(
            name="best",
            label=_("Best"),
            summary=_("Linear SVMs on words and characters, combined with lexicon features. The most accurate option."),
            runner="learning.runners.run_best",
            estimator="BestClassifier",
            settings=(settings.LEXICON_FEATURES, *_SPLIT_SETTINGS),
        ),
        Method(
            name="hybrid",
            label=_("Hybrid"),
            summary=_(
                "k-means classifies the reviews whose score reaches the threshold. The lexicon classifies the rest."
            ),
            runner="papers.hybrid.run_hybrid",
            estimator="HybridClassifier",
            settings=(settings.FEATURE_SET, settings.ZERO_RULE, settings.THRESHOLD),
        ),
        Method(
            name="lexicon",
            label=_("Lexicon"),
            summary=_("Classifies each review by the sign of its total score."),
            runner="papers.hybrid.run_lexicon",
            estimator="LexiconClassifier",
            settings=(settings.ZERO_RULE,),
        ),
        Method(
            name="kmeans",
            label=_("k-means"),
            summary=_("Groups reviews into two clusters by their lexicon features, without using labels."),
            runner="papers.hybrid.run_kmeans",
            estimator="KMeansClassifier",
            settings=(settings.FEATURE_SET, settings.ZERO_RULE),
        ),
        Method(
            name="majority",
            label=_("Majority"),
            summary=_("Predicts the polarity that has more terms in the review."),
            runner="papers.counting.run_majority",
            estimator="MajorityClassifier",
            settings=(settings.ZERO_RULE,),
        ),
        Method(
            name="ordinal",
            label=_("Ordinal rules"),
            summary=_("Scores terms as +1 or -1 and applies the ordinal paper’s rules. Compared with the plain sum."),
            runner="papers.counting.run_ordinal",
            estimator="OrdinalClassifier",
            settings=(settings.ORDINAL_SCOPE, settings.ZERO_RULE),
        ),
        Method(
            name="curated",
            label=_("Curated lexicon"),
            summary=_("Estimates the effect of accepting the top suggestions, measured on unseen folds."),
            runner="curation.simulation.run_curated",
            estimator="CuratedClassifier",
            settings=(settings.EDITS, settings.ZERO_RULE, *_SPLIT_SETTINGS),
        ),
        Method(
            name="vw",
            label=_("Term vector (VW)"),
            summary=_("An SVM on the count of each lexicon term, plus four totals."),
            runner="learning.runners.run_vw",
            estimator="TermClassifier",
            settings=(settings.REDUCTION, settings.REDUCED_SIZE, *_SPLIT_SETTINGS),
        ),
        Method(
            name="induced",
            label=_("Induced lexicon (BOW)"),
            summary=_("An SVM on the frequent words that occur in only one class."),
            runner="learning.runners.run_induced",
            estimator="InducedClassifier",
            settings=(settings.ROUNDS, *_SPLIT_SETTINGS),
        ),
        Method(
            name="semantic",
            label=_("Semantic classes"),
            summary=_("An SVM on counts of twelve emotions, and four totals."),
            runner="learning.runners.run_semantic",
            estimator="SemanticClassifier",
            settings=_SPLIT_SETTINGS,
        ),
        Method(
            name="pos",
            label=_("Part-of-speech classes"),
            summary=_("An SVM on counts of positive and negative verbs and nouns, and four totals."),
            runner="learning.runners.run_pos",
            estimator="PosClassifier",
            settings=_SPLIT_SETTINGS,
        ),
        Method(
            name="reduction",
            label=_("Feature reduction comparison"),
            summary=_("Compares the full term vector with each reduction method, on the same reviews."),
            runner="learning.runners.run_reduction",
            estimator="TermClassifier",
            settings=(settings.REDUCED_SIZE, *_SPLIT_SETTINGS),
            is_resumable=True,
        ),
        Method(
            name="tfidf",
            label=_("TF-IDF"),
            summary=_("One classifier on n-grams of one to three stems."),
            runner="learning.runners.run_tfidf",
            estimator="TfidfClassifier",
            settings=(settings.CLASSIFIER, settings.MIN_DF, settings.POS_FILTER, settings.SMOTE, *_SPLIT_SETTINGS),
        ),
        Method(
            name="leaderboard",
            label=_("TF-IDF leaderboard"),
            summary=_("TF-IDF with a comparison of all 22 classifiers. Takes several minutes."),
            runner="learning.runners.run_leaderboard",
            estimator="TfidfClassifier",
            settings=(settings.CLASSIFIER, settings.MIN_DF, settings.POS_FILTER, settings.SMOTE, *_SPLIT_SETTINGS),
            is_resumable=True,
        ),
        Method(
            name="fff",
            label=_("FFF-SA sweep"),
            summary=_(
                "Trains classifiers on increasing numbers of ranked words, then tests the best configuration "
                "on unseen reviews."
            ),
            runner="learning.runners.run_fff",
            estimator="FffClassifier",
            settings=(
                settings.RANKINGS,
                settings.CLASSIFIERS,
                settings.SWEEP_STEP,
                settings.MAX_FEATURES,
                settings.FOLDS,
                settings.TEST_SHARE,
            ),
            is_resumable=True,
        ),
        Method(
            name="embedded",
            label=_("Best, with embeddings"),
            summary=_(
                "The Best method, combined with a linear model on sentence embeddings. Embeddings are computed "
                "once and cached."
            ),
            runner="neural.runners.run_embedded",
            estimator="EmbeddedClassifier",
            settings=(settings.ENCODER, settings.MAX_TOKENS, settings.LEXICON_FEATURES, *_SPLIT_SETTINGS),
            required_packages=extra.TRANSFORMER_PACKAGES,
        ),
        Method(
            name="pretrained",
            label=_("Pretrained classifier"),
            summary=_(
                "A transformer already trained for sentiment, used without further training. Requires no labels."
            ),
            runner="neural.runners.run_pretrained",
            estimator="PretrainedClassifier",
            settings=(settings.PRETRAINED, settings.MODEL_LABELS, settings.MAX_TOKENS),
            required_packages=extra.TRANSFORMER_PACKAGES,
        ),
        Method(
            name="finetuned",
            label=_("Fine-tuned transformer"),
            summary=_("An encoder fine-tuned on these reviews. Without a GPU, each fold takes minutes to hours."),
            runner="neural.runners.run_finetuned",
            estimator="FinetunedClassifier",
            settings=(
                settings.BASE_MODEL,
                settings.EPOCHS,
                settings.LEARNING_RATE,
                settings.LAYERS,
                settings.MAX_TOKENS,
                *_SPLIT_SETTINGS,
            ),
            is_resumable=True,
            required_packages=extra.TRANSFORMER_PACKAGES,
        ),
        Method(
            name="w2v_lstm",
            label=_("LSTM on Word2Vec"),
            summary=_("An LSTM on word vectors learnt from the training set."),
            runner="neural.runners.run_w2v_lstm",
            estimator="Word2VecLstmClassifier",
            settings=_SPLIT_SETTINGS,
            is_resumable=True,
            required_packages=extra.LSTM_PACKAGES,
        ),
        Method(
            name="vw_lstm",
            label=_("LSTM on the term vector"),
            summary=_("The term vector (VW), with an LSTM in place of the SVM."),
            runner="neural.runners.run_vw_lstm",
            estimator="TermLstmClassifier",
            settings=_SPLIT_SETTINGS,
            is_resumable=True,
            required_packages=extra.LSTM_PACKAGES,
        ),
    )
}
# Every setting of any method, by name.
SETTINGS = {setting.name: setting for method in METHODS.values() for setting in method.settings}
