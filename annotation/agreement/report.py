"""Compute the agreement report of a set of ratings. The report is stored and returned as JSON."""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import NamedTuple, NotRequired, TypedDict, cast

import numpy as np
from scipy.stats import bootstrap
from statsmodels.stats.inter_rater import cohens_kappa, fleiss_kappa

from annotation.agreement.coefficients import (
    compute_coincidence_matrix,
    compute_krippendorff_alpha,
    compute_raw_agreement,
)
from annotation.agreement.ratings import Ratings
from arsa_site.core.messages import gettext_noop as _

NO_SHARED_REVIEWS_MESSAGE = _("No review has labels from two annotators.")
SINGLE_CLASS_MESSAGE = _("Only one label was used, so agreement beyond chance cannot be calculated.")
MAX_PAIRED_ANNOTATORS = 40
_MAX_CONFUSIONS = 3  # per annotator
_MIN_RESAMPLES = 100
_MAX_RESAMPLES = 1_000
_MAX_RESAMPLED_CELLS = 30_000_000  # summed over the resamples, so that a large count matrix gets fewer of them
_NO_LABEL = -1


class MetricResult(TypedDict):
    """The value of one agreement metric, or the reason why it is undefined."""

    value: float | None
    interval: list[float] | None  # the bounds of the 95% bootstrap confidence interval
    reviews: int  # the number of reviews used
    reading: NotRequired[str]  # the interpretation of a defined value, such as "substantial"
    reason: NotRequired[str]  # present if `value` is None


class LabelAgreement(TypedDict):
    """The agreement on one label."""

    name: str
    uses: int  # the number of votes for the label
    agreement: float | None  # given one such vote, the probability that another annotator of the review agrees


class Confusion(TypedDict):
    """A pair of labels on which an annotator differs from the other annotators of the same reviews."""

    gave: str  # the annotator's label
    others: str  # the other annotators' label
    share: float  # the fraction of the annotator's shared reviews


class AnnotatorAgreement(TypedDict):
    """The agreement of one annotator with the others. The optional keys exist only in a campaign's report."""

    name: str
    labels: int  # the number of votes
    agreement: float | None
    confusions: list[Confusion]  # most frequent first
    gold: NotRequired[int]  # the number of gold reviews labelled
    gold_accuracy: NotRequired[float | None]
    seconds: NotRequired[float | None]  # the median time per label
    not_blind: NotRequired[int]  # the number of labels given with a hint or with access to other labels


class PairAgreement(TypedDict):
    """Cohen's kappa for two annotators. The weighted variants exist only for an ordered scheme."""

    annotators: list[str]
    reviews: int  # the number of reviews that both labelled
    kappa: float | None
    linear: NotRequired[float | None]
    quadratic: NotRequired[float | None]


class AgreementReport(TypedDict):
    """Every agreement metric of a set of ratings. An undefined metric is None, and `details` gives the reason."""

    raw_agreement: float | None
    fleiss_kappa: float | None
    randolph_kappa: float | None
    krippendorff_alpha: float | None
    krippendorff_alpha_ordinal: NotRequired[float | None]  # only for an ordered scheme of three or more labels
    krippendorff_alpha_interval: NotRequired[float | None]
    reviews: int  # the number of reviews with at least one label
    shared_reviews: int  # the number of reviews with at least two labels
    fleiss_raters: int  # the number of labels on each review used for Fleiss' and Randolph's kappa
    details: dict[str, MetricResult]  # by metric name
    labels: list[LabelAgreement]
    annotators: list[AnnotatorAgreement]
    pairs: list[PairAgreement]
    version: NotRequired[int]  # in a campaign's report, the `Campaign.version` that it is based on


class _Metric(NamedTuple):
    """An agreement coefficient and the count matrix to apply it to."""

    compute: Callable[[np.ndarray], float]
    counts: np.ndarray
    interpret: Callable[[float], str] | None = None  # only for a chance-corrected coefficient


def interpret_kappa(value: float) -> str:
    """Return the untranslated description of a kappa `value` on the scale of Landis and Koch (1977).

    >>> interpret_kappa(0.7)
    'substantial'
    """
    descriptions = (
        _("no better than chance"),
        _("slight"),
        _("fair"),
        _("moderate"),
        _("substantial"),
        _("almost perfect"),
    )
    return descriptions[sum(value > threshold for threshold in (0, 0.2, 0.4, 0.6, 0.8))]


def interpret_alpha(value: float) -> str:
    """Return the untranslated description of an alpha `value`, by the thresholds of Krippendorff (2004)."""
    if value >= 0.8:
        return _("reliable")
    if value >= 0.667:
        return _("enough for tentative conclusions")
    return _("too low to rely on")


def compute_agreement_report(ratings: Ratings, seed: int = 0) -> AgreementReport:
    """Return the agreement in `ratings`: overall, by label, by annotator and by pair. `seed` seeds the bootstrap."""
    rater_counts = ratings.count_matrix.sum(axis=1).astype(int)
    is_shared = rater_counts > 1
    shared_counts = ratings.count_matrix[is_shared]
    # Fleiss' and Randolph's kappa require the same number of labels on every review, so they use the most frequent.
    modal_rater_count = int(np.argmax(np.bincount(rater_counts[is_shared], minlength=1)))
    modal_counts = ratings.count_matrix[(rater_counts == modal_rater_count) & is_shared]
    metrics = {
        "raw_agreement": _Metric(compute_raw_agreement, shared_counts),
        "fleiss_kappa": _Metric(fleiss_kappa, modal_counts, interpret_kappa),
        "randolph_kappa": _Metric(partial(fleiss_kappa, method="randolph"), modal_counts, interpret_kappa),
        "krippendorff_alpha": _Metric(compute_krippendorff_alpha, shared_counts, interpret_alpha),
    }
    if ratings.is_ordered and len(ratings.label_names) > 2:
        for level in ("ordinal", "interval"):
            compute_alpha = partial(compute_krippendorff_alpha, level=level)
            metrics[f"krippendorff_alpha_{level}"] = _Metric(compute_alpha, shared_counts, interpret_alpha)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # kappa is NaN for a resample with a single class, which is then ignored
        results = {name: _evaluate_metric(metric, seed) for name, metric in metrics.items()}
        pairs = _compute_pair_agreement(ratings)
    report = {
        **{name: result["value"] for name, result in results.items()},
        "reviews": int(np.count_nonzero(rater_counts)),
        "shared_reviews": len(shared_counts),
        "fleiss_raters": modal_rater_count,
        "details": results,
        "labels": _compute_label_agreement(ratings, shared_counts),
        "annotators": _compute_annotator_agreement(ratings),
        "pairs": pairs,
    }
    return cast(AgreementReport, report)


def _evaluate_metric(metric: _Metric, seed: int) -> MetricResult:
    """Return the value of `metric` with its confidence interval, or the reason why it is undefined."""
    review_count = len(metric.counts)
    if not review_count:
        return MetricResult(value=None, interval=None, reviews=0, reason=NO_SHARED_REVIEWS_MESSAGE)
    if metric.interpret and np.count_nonzero(metric.counts.sum(axis=0)) < 2:
        return MetricResult(value=None, interval=None, reviews=review_count, reason=SINGLE_CLASS_MESSAGE)
    value = float(metric.compute(metric.counts))
    return MetricResult(
        value=value,
        interval=_compute_confidence_interval(metric, seed) if review_count > 1 else None,
        reviews=review_count,
        reading=metric.interpret(value) if metric.interpret else "",
    )


def _compute_confidence_interval(metric: _Metric, seed: int) -> list[float]:
    """Return the `[lower, upper]` bounds of the 95% percentile bootstrap interval, resampling whole reviews."""
    counts = metric.counts
    result = bootstrap(
        (np.arange(len(counts)),),
        lambda review_indices: metric.compute(counts[review_indices]),
        n_resamples=max(_MIN_RESAMPLES, min(_MAX_RESAMPLES, _MAX_RESAMPLED_CELLS // counts.size)),
        batch=20,
        vectorized=False,
        method="percentile",
        rng=np.random.default_rng(seed),
    )
    return np.nanpercentile(result.bootstrap_distribution, [2.5, 97.5]).tolist()


def _compute_label_agreement(ratings: Ratings, shared_counts: np.ndarray) -> list[LabelAgreement]:
    """Return the agreement on each label. `shared_counts` is the count matrix of the reviews with several labels."""
    coincidences = compute_coincidence_matrix(shared_counts)
    vote_counts = ratings.count_matrix.sum(axis=0)
    return [
        LabelAgreement(
            name=name,
            uses=int(vote_counts[index]),
            agreement=_divide_or_none(coincidences[index, index], coincidences[index].sum()),
        )
        for index, name in enumerate(ratings.label_names)
    ]


def _compute_annotator_agreement(ratings: Ratings) -> list[AnnotatorAgreement]:
    """Compare each annotator's labels with those of the other annotators on the same reviews."""
    label_count = len(ratings.label_names)
    annotator_count = len(ratings.annotator_names)
    # For each vote, the distribution of the other votes on its review, with the shape (vote_count, label_count).
    other_votes = ratings.count_matrix[ratings.review_indices] - np.eye(label_count)[ratings.label_indices]
    other_votes /= other_votes.sum(axis=1, keepdims=True).clip(1)
    confusion_matrices = np.zeros((annotator_count, label_count, label_count))
    np.add.at(confusion_matrices, (ratings.annotator_indices, ratings.label_indices), other_votes)
    vote_counts = np.bincount(ratings.annotator_indices, minlength=annotator_count).tolist()
    return [
        AnnotatorAgreement(
            name=name,
            labels=vote_count,
            agreement=_divide_or_none(matrix.trace(), matrix.sum()),
            confusions=_list_top_confusions(matrix, ratings.label_names),
        )
        for name, matrix, vote_count in zip(ratings.annotator_names, confusion_matrices, vote_counts, strict=True)
    ]


def _list_top_confusions(confusion_matrix: np.ndarray, label_names: list[str]) -> list[Confusion]:
    """Return the largest non-zero off-diagonal cells of `confusion_matrix`, indexed `[own label, others' label]`."""
    label_count = len(label_names)
    disagreements = confusion_matrix * (1 - np.eye(label_count))
    confusions = []
    for flat_index in np.argsort(-disagreements, axis=None, kind="stable")[:_MAX_CONFUSIONS]:
        row, column = divmod(int(flat_index), label_count)
        if disagreements[row, column]:
            fraction = disagreements[row, column] / confusion_matrix.sum()
            confusions.append(Confusion(gave=label_names[row], others=label_names[column], share=fraction))
    return confusions


def _compute_pair_agreement(ratings: Ratings) -> list[PairAgreement]:
    """Return Cohen's kappa for each pair with a shared review, among the `MAX_PAIRED_ANNOTATORS` with most votes."""
    label_count = len(ratings.label_names)
    ranked_annotators = np.argsort(-np.bincount(ratings.annotator_indices), kind="stable")
    labels_by_annotator = {}  # the annotator's label index for each review
    for annotator_index in sorted(ranked_annotators[:MAX_PAIRED_ANNOTATORS].tolist()):
        is_by_annotator = ratings.annotator_indices == annotator_index
        labels = np.full(len(ratings.count_matrix), _NO_LABEL, np.int16)
        labels[ratings.review_indices[is_by_annotator]] = ratings.label_indices[is_by_annotator]
        labels_by_annotator[annotator_index] = labels

    pairs = []
    for (first_index, first_labels), (second_index, second_labels) in combinations(labels_by_annotator.items(), 2):
        is_shared = (first_labels != _NO_LABEL) & (second_labels != _NO_LABEL)
        if not is_shared.any():
            continue
        flat_indices = first_labels[is_shared] * label_count + second_labels[is_shared]
        confusion_matrix = np.bincount(flat_indices, minlength=label_count**2).reshape(label_count, label_count)
        pair = PairAgreement(
            annotators=[ratings.annotator_names[first_index], ratings.annotator_names[second_index]],
            reviews=int(is_shared.sum()),
            kappa=_compute_cohen_kappa(confusion_matrix),
        )
        if ratings.is_ordered:
            pair["linear"] = _compute_cohen_kappa(confusion_matrix, "linear")
            pair["quadratic"] = _compute_cohen_kappa(confusion_matrix, "quadratic")
        pairs.append(pair)
    return pairs


def _compute_cohen_kappa(confusion_matrix: np.ndarray, weighting: str | None = None) -> float | None:
    """Return Cohen's kappa for the `confusion_matrix` of two annotators, or None if it is undefined."""
    kappa = float(cohens_kappa(confusion_matrix, wt=weighting, return_results=False))
    return kappa if np.isfinite(kappa) else None


def _divide_or_none(numerator: float, denominator: float) -> float | None:
    return float(numerator / denominator) if denominator else None
