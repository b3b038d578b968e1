"""The settings of the methods. A setting has the same meaning in every method that has it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arsa_site.core.messages import gettext_noop as _


@dataclass(frozen=True, eq=False)
class Setting:
    """One configurable value of a method, from which a form field and a command-line option are derived."""

    name: str  # the key in a run's stored settings, and the keyword parameter of the method's runner
    label: str
    default: Any  # its type is the setting's type: bool, int, str, or a tuple for several choices
    choices: Mapping[str, str] | None = None  # the label of each allowed value
    bounds: tuple[int, int] | None = None  # the inclusive minimum and maximum of an integer

    @property
    def is_multiple_choice(self) -> bool:
        return isinstance(self.default, tuple)

    @property
    def is_text(self) -> bool:
        """Whether the value is free text, as opposed to a choice, a number or a boolean."""
        return isinstance(self.default, str) and not self.choices


ZERO_RULE = Setting(
    "zero",
    _("A score of zero"),
    "C2",
    {"C1": _("counts as positive"), "C2": _("counts as negative"), "C3": _("is excluded")},
)
FEATURE_SET = Setting(
    "feature_set",
    _("Feature set"),
    "FS1",
    {
        "FS1": _("Scores"),
        "FS2": _("Counts"),
        "FS3": _("Frequencies"),
        "FS4": _("Presence"),
        "FS5": _("Total score and length"),
        "FS6": _("All features"),
    },
)
THRESHOLD = Setting("threshold", _("Threshold"), 7, bounds=(0, 1_000))
EDITS = Setting("edits", _("Suggestions to accept"), 50, bounds=(0, 2_000))
ORDINAL_SCOPE = Setting(
    "scope",
    _("Negative terms take priority"),
    "clause",
    {"clause": _("within the clause"), "review": _("within the review")},
)

VALIDATION = Setting(
    "validation", _("Test set"), "folds", {"folds": _("Stratified folds"), "holdout": _("Random split")}
)
FOLDS = Setting("folds", _("Folds"), 10, bounds=(2, 100))
TEST_SHARE = Setting("test_share", _("Test set size (percent)"), 20, bounds=(5, 50))

LEXICON_FEATURES = Setting("lexicon_features", _("Use lexicon features"), True)

REDUCTION = Setting(
    "reduction",
    _("Reduction method"),
    "none",
    {"none": _("None"), "occurrence": _("Term occurrence"), "gain": _("Information gain"), "pca": _("PCA")},
)
REDUCED_SIZE = Setting("size", _("Number of features (information gain or PCA)"), 200, bounds=(1, 5_000))
ROUNDS = Setting("rounds", _("Rounds of rare-word removal"), 1, bounds=(0, 4))

CLASSIFIER_NAMES = {
    "hard_vote": _("Hard voting"),
    "soft_vote": _("Soft voting"),
    "ridge": _("Ridge"),
    "ridge_cv": _("Ridge, cross-validated"),
    "svm": _("Linear SVM"),
    "rbf_svm": _("SVM with an RBF kernel"),
    "logistic": _("Logistic regression"),
    "logistic_cv": _("Logistic regression, cross-validated"),
    "sgd": _("Stochastic gradient descent"),
    "perceptron": _("Perceptron"),
    "passive_aggressive": _("Passive-aggressive"),
    "naive_bayes": _("Naive Bayes"),
    "bernoulli_bayes": _("Bernoulli naive Bayes"),
    "complement_bayes": _("Complement naive Bayes"),
    "knn": _("Nearest neighbours"),
    "centroid": _("Nearest centroid"),
    "lda": _("Linear discriminant analysis"),
    "tree": _("Decision tree"),
    "forest": _("Random forest"),
    "extra_trees": _("Extra trees"),
    "adaboost": _("AdaBoost"),
    "boosting": _("Gradient boosting"),
}
CLASSIFIER = Setting("classifier", _("Classifier"), "hard_vote", CLASSIFIER_NAMES)
MIN_DF = Setting("min_df", _("Minimum reviews per term"), 10, bounds=(1, 1_000))
POS_FILTER = Setting("pos_filter", _("Filter by part of speech"), True)
SMOTE = Setting("smote", _("Balance the training classes with SMOTE"), True)

RANKING_NAMES = {"pearson": _("Pearson’s correlation"), "chi2": _("Chi-squared"), "importance": _("Forest importance")}
RANKINGS = Setting("rankings", _("Ranking methods"), tuple(RANKING_NAMES), RANKING_NAMES)
_SWEEP_CLASSIFIERS = ("naive_bayes", "logistic", "svm", "lda", "knn", "tree", "forest", "boosting")
CLASSIFIERS = Setting(
    "classifiers",
    _("Classifiers"),
    _SWEEP_CLASSIFIERS[:3],
    {name: CLASSIFIER_NAMES[name] for name in _SWEEP_CLASSIFIERS},
)
SWEEP_STEP = Setting("step", _("Features added per step"), 100, bounds=(10, 10_000))
MAX_FEATURES = Setting("most", _("Maximum features"), 2_500, bounds=(10, 50_000))

# The value of each of these three is a model name on Hugging Face or a directory, with an optional "@version".
ENCODER = Setting("encoder", _("Embedding model"), "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
BASE_MODEL = Setting("base_model", _("Model to fine-tune"), "CAMeL-Lab/bert-base-arabic-camelbert-mix")
PRETRAINED = Setting("pretrained", _("Pretrained classifier"), "CAMeL-Lab/bert-base-arabic-camelbert-da-sentiment")
MODEL_SETTINGS = (ENCODER, BASE_MODEL, PRETRAINED)
MODEL_LABELS = Setting("model_labels", _("Label mapping"), "")
MAX_TOKENS = Setting("max_tokens", _("Maximum tokens per review"), 128, bounds=(8, 512))
EPOCHS = Setting("epochs", _("Maximum epochs"), 3, bounds=(1, 50))
LAYERS = Setting("layers", _("Top layers to train"), 12, bounds=(1, 48))
_LEARNING_RATES = ("1e-5", "2e-5", "3e-5", "5e-5", "1e-4", "2e-4")
LEARNING_RATE = Setting(
    "learning_rate", _("Learning rate"), "5e-5", dict(zip(_LEARNING_RATES, _LEARNING_RATES, strict=True))
)


def get_pretrained_model_name(values: Mapping[str, Any]) -> str:
    """Return the pretrained model that a method's settings `values` name, or "" if the method uses none."""
    return next((values[setting.name] for setting in MODEL_SETTINGS if setting.name in values), "")
