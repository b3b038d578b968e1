"""Fixtures that create a labelled dataset, and start runs through the run form."""

import pytest
from django.urls import reverse

from analysis.engine.settings import CLASSIFIERS
from analysis.models import Run
from arsa_site.jobs.models import Job
from tests.analysis.reviews import CUE_WORDS, format_csv, generate_separable_reviews

FAST_SETTINGS = {
    "folds": 2,
    "min_df": 2,
    "step": 10,
    "most": 30,
    "rankings": ["chi2"],
    "classifiers": CLASSIFIERS.default,
    "edits": 2,
}


@pytest.fixture
def noisy_dataset(create_dataset):
    """A dataset of 150 reviews in three classes, in which every tenth review is mislabelled.

    The column `region` is "south" for exactly the mislabelled reviews. The column `part` is "test" for the last 30.
    """
    texts, true_labels = generate_separable_reviews(classes=tuple(CUE_WORDS))
    mislabelled_indices = range(0, 150, 10)
    labels = [true_labels[index - 1 if index in mislabelled_indices else index] for index in range(150)]
    regions = ["south" if index in mislabelled_indices else "north" for index in range(150)]
    return create_dataset(format_csv(texts, labels, region=regions, part=["train"] * 120 + ["test"] * 30))


@pytest.fixture
def submit_run_form(researcher, team_lexicon):
    """A function that posts the run form as a researcher, with fast settings, and returns the response."""

    def submit_form(dataset, method="best", **values):
        inputs = {"dataset": dataset.pk, "lexicon": team_lexicon.pk, "preset": "standard", "method": method, "seed": 0}
        return researcher.post(reverse("new_run"), inputs | FAST_SETTINGS | values)

    return submit_form


@pytest.fixture
def execute_run(submit_run_form, run_pending_jobs):
    """A function that takes the arguments of `submit_run_form`, runs the job, and returns the finished run."""

    def submit_and_execute(*arguments, **values):
        assert submit_run_form(*arguments, **values).status_code == 302
        run_pending_jobs()
        assert not Job.objects.filter(state="failed").values_list("error")
        return Run.objects.latest("pk")

    return submit_and_execute
