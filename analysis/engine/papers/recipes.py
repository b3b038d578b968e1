"""Recipes: the settings that reproduce each paper's experiment, and the accuracies that the paper reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from analysis.engine import settings
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _


class PublishedMetric(NamedTuple):
    """An accuracy that a paper reports, and the location of the corresponding accuracy in a run's result."""

    name: Message
    path: tuple[str, ...]  # from the result to a row; each item is a key of a mapping or the name of a row in a list
    accuracies: tuple[float, ...]  # indexed like `Recipe.corpora`


class PaperComparison(TypedDict):
    """A run's accuracy and the paper's accuracy on one corpus, as `arsa evaluate --recipe` prints them."""

    name: str
    ours: float | None
    paper: float
    corpus: str


@dataclass(frozen=True)
class Recipe:
    """The method, settings and preset of one paper's experiment, with its published accuracies."""

    name: str
    title: str
    source: str  # a citation
    caveat: str  # why a run's accuracies are not directly comparable with the paper's
    method: str  # a key of METHODS
    settings: Mapping[str, Any]  # overrides of the method's defaults
    corpora: tuple[str, ...]  # the names of the corpora that the paper used
    published_metrics: tuple[PublishedMetric, ...]
    preset: str = "standard"

    def extract_accuracies(self, result: Mapping[str, Any]) -> list[tuple[PublishedMetric, float | None]]:
        """Pair each published metric with the corresponding accuracy in `result`, or with None if it has none.

        `result` is a run's metrics merged with its report.
        """
        return [(metric, _find_accuracy(result, metric.path)) for metric in self.published_metrics]

    def compare_with_paper(self, result: Mapping[str, Any]) -> list[PaperComparison]:
        """Return one row per published metric and corpus. `result` is a run's metrics merged with its report."""
        return [
            {"name": str(metric.name), "ours": run_accuracy, "paper": published_accuracy, "corpus": corpus}
            for metric, run_accuracy in self.extract_accuracies(result)
            for corpus, published_accuracy in zip(self.corpora, metric.accuracies, strict=True)
        ]


def _find_accuracy(result: Mapping[str, Any], path: tuple[str, ...]) -> float | None:
    """Return the "accuracy" of the row at `path` in the JSON `result`, or None if there is no such row."""
    node: Any = result
    for key in path:
        if isinstance(node, list):
            # The rows of the FFF-SA sweep have no "name", and are identified by their ranking and classifier.
            node = {row.get("name") or f"{row['ranking']} {row['classifier']}": row for row in node}
        node = node.get(key, {})
    return node.get("accuracy")


def _build_variant_name(label: str, code: str) -> Message:
    """Return a name such as "k-means alone, FS1", in which `label` is translated and `code` is not."""
    return Message("%(label)s, %(code)s", {"label": Message(label), "code": code})


# The display names of the models that the method `reduction` compares, by their name in its leaderboard.
REDUCTION_NAMES = {
    "none": Message(_("Term vector (VW)")),
    "occurrence": Message(_("Term occurrence")),
    "gain": Message(_("Information gain")),
    "pca": Message(_("PCA")),
    **{f"induced{rounds}": _build_variant_name(_("Induced lexicon (BOW)"), str(rounds)) for rounds in range(5)},
    "semantic": Message(_("Semantic classes")),
    "pos": Message(_("Part-of-speech classes")),
}
_REDUCTION_ACCURACIES = {  # on PROD and RES
    "none": (0.8470, 0.8444),
    "occurrence": (0.8470, 0.8444),
    "gain": (0.8595, 0.8429),
    "pca": (0.8373, 0.8415),
    "induced1": (0.8748, 0.8601),
    "induced2": (0.8289, 0.8420),
    "induced3": (0.7899, 0.8103),
    "induced4": (0.7733, 0.7809),
    "semantic": (0.8442, 0.8349),
    "pos": (0.8442, 0.8373),
}
_LEXICON_ACCURACIES = {"C1": 0.79, "C2": 0.80, "C3": 0.81}
_KMEANS_ACCURACIES = {"FS1": 0.68, "FS2": 0.52, "FS3": 0.73, "FS4": 0.60, "FS5": 0.82, "FS6": 0.77}
_SWEEP_ACCURACIES = {
    "naive_bayes": 0.844,
    "svm": 0.826,
    "logistic": 0.802,
    "lda": 0.769,
    "forest": 0.743,
    "knn": 0.708,
    "tree": 0.696,
    "boosting": 0.616,
}

RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            name="hybrid",
            title=_("Hybrid clustering"),
            source="doi:10.21203/rs.3.rs-1970100/v1",
            caveat=_(
                "The paper’s corrected lexicon was not published. Its accuracy of 0.90 covers only the easy "
                "reviews (56 percent)."
            ),
            method="hybrid",
            settings={},
            corpora=(_("MASC software"),),
            published_metrics=(
                *(
                    PublishedMetric(
                        _build_variant_name(_("Lexicon alone"), rule), ("tables", "lexicon", rule), (accuracy,)
                    )
                    for rule, accuracy in _LEXICON_ACCURACIES.items()
                ),
                *(
                    PublishedMetric(
                        _build_variant_name(_("k-means alone"), name), ("tables", "kmeans", name), (accuracy,)
                    )
                    for name, accuracy in _KMEANS_ACCURACIES.items()
                ),
                PublishedMetric(Message(_("Hybrid: the k-means part")), ("tables", "hybrid_kmeans", "FS1"), (0.90,)),
                PublishedMetric(Message(_("Hybrid: the whole")), (), (0.80,)),
            ),
            preset="paper",
        ),
        Recipe(
            name="reduction",
            title=_("Feature reduction"),
            source="Touahri 2022, doi:10.1108/ACI-12-2021-0338",
            caveat=_(
                "The paper used a separate lexicon for each domain, and its induced lexicon may have included "
                "test reviews."
            ),
            method="reduction",
            settings={"validation": "holdout", "test_share": 20},
            corpora=("PROD", "RES"),
            published_metrics=(
                PublishedMetric(Message(_("Majority")), ("majority",), (0.8402, 0.8301)),
                *(
                    PublishedMetric(REDUCTION_NAMES[name], ("board", name), accuracies)
                    for name, accuracies in _REDUCTION_ACCURACIES.items()
                ),
            ),
        ),
        Recipe(
            name="cars",
            title=_("Car reviews"),
            source="Yafoz and Mouhoub 2020, doi:10.5220/0008916904030412",
            caveat=_(
                "The paper names only five of its 22 classifiers, and does not say which ones vote. ARSA takes "
                "parts of speech from the lexicon."
            ),
            method="leaderboard",
            settings={"validation": "holdout", "test_share": 30},
            corpora=(_("Car reviews"),),
            published_metrics=(
                PublishedMetric(Message(settings.CLASSIFIER_NAMES["hard_vote"]), ("board", "hard_vote"), (0.8379,)),
            ),
        ),
        Recipe(
            name="fff",
            title=_("FFF-SA sweep"),
            source="Innovative Forward Fusion Feature Selection Algorithm for Sentiment Analysis",
            caveat=_(
                "Each accuracy is the best of many configurations, with features ranked by forest importance, "
                "so it is overestimated. This recipe is slow."
            ),
            method="fff",
            settings={"classifiers": list(_SWEEP_ACCURACIES)},
            corpora=(_("Its own data"),),
            published_metrics=tuple(
                PublishedMetric(
                    Message(settings.CLASSIFIER_NAMES[name]), ("fff", "pairs", f"importance {name}"), (accuracy,)
                )
                for name, accuracy in _SWEEP_ACCURACIES.items()
            ),
        ),
        Recipe(
            name="ordinal",
            title=_("Ordinal rules"),
            source="",
            caveat=_("The paper’s data is private. It uses the Khoja stemmer, which ARSA replaces with ISRI."),
            method="ordinal",
            settings={},
            corpora=(_("Its own data"),),
            published_metrics=tuple(
                PublishedMetric(Message(name), ("tables", "ordinal", name), (accuracy,))
                for name, accuracy in ((_("Ordinal rules"), 0.6908), (_("Plain sum"), 0.6730))
            ),
            preset="ordinal",
        ),
    )
}
