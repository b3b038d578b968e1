"""Tests of the agreement report."""

import json

import numpy as np
import pytest

from annotation.agreement.report import compute_agreement_report
from tests.annotation.samples import build_ratings
from tests.cases import CASES_DIRECTORY

PUBLISHED_CASES = json.loads((CASES_DIRECTORY / "agreement.json").read_text())


def build_vote_rows(case):
    """Convert the data of `case`, which may be a count matrix or a confusion matrix, to one row of votes per review."""
    data, categories = case["data"], case["categories"]
    if case["layout"].startswith("counts"):
        return [np.repeat(categories, counts).tolist() for counts in data]
    if case["layout"].startswith("confusion"):
        return [
            [categories[row], categories[column]] for (row, column), count in np.ndenumerate(data) for _ in range(count)
        ]
    return data


@pytest.mark.parametrize("case", PUBLISHED_CASES, ids=lambda case: case["id"])
def test_report_reproduces_published_values(case):
    report = compute_agreement_report(build_ratings(build_vote_rows(case), case["categories"]))
    first_pair = report["pairs"][0]
    actual = {
        **report,
        **{name.removeprefix("krippendorff_"): value for name, value in report.items()},
        "alpha_nominal": report["krippendorff_alpha"],
        "cohen_kappa": first_pair["kappa"],
        "cohen_kappa_linear": first_pair["linear"],
        "cohen_kappa_quadratic": first_pair["quadratic"],
    }
    for name, expected in case["expected"].items():
        assert actual[name] == pytest.approx(expected["value"], abs=expected["tolerance"]), name


@pytest.mark.parametrize(
    ("rows", "raw_agreement", "reason"),
    [([[1, 1], [1, 1]], 1, "Only one label"), ([[1, None], [None, 2]], None, "No review has labels from two")],
)
def test_undefined_metric_is_null_with_a_reason(rows, raw_agreement, reason):
    report = json.loads(json.dumps(compute_agreement_report(build_ratings(rows, [1, 2])), allow_nan=False))
    assert report["raw_agreement"] == raw_agreement
    assert (report["fleiss_kappa"], report["krippendorff_alpha"]) == (None, None)
    assert reason in report["details"]["fleiss_kappa"]["reason"]


def test_fleiss_kappa_uses_reviews_with_the_modal_vote_count_and_alpha_uses_all_shared_reviews():
    rows = [[1, 1, 2], [2, 2, 2], [1, 2, None], [1, None, None], [1, 1, 1]]
    details = compute_agreement_report(build_ratings(rows, [1, 2]))["details"]
    assert (details["fleiss_kappa"]["reviews"], details["krippendorff_alpha"]["reviews"]) == (3, 4)
