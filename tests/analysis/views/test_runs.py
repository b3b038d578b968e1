"""Starting a run from the run form, and cancelling and resuming it."""

import re

import pytest
from django.urls import reverse

from analysis.engine.learning import sweep
from analysis.engine.methods import METHODS
from analysis.engine.papers.recipes import RECIPES
from analysis.models import Run
from arsa_site.jobs.models import Job
from tests.analysis.reviews import CUE_WORDS, format_csv, generate_separable_reviews


@pytest.mark.parametrize("method", [name for name, method in METHODS.items() if not method.is_neural])
def test_method_beats_the_baseline_and_renders_every_page(researcher, noisy_dataset, execute_run, method):
    run = execute_run(noisy_dataset, method)
    metrics = run.metrics["all"]
    assert len(metrics["classes"]) == (3 if METHODS[method].is_trained else 2)
    assert metrics["accuracy"] > metrics["baseline"] + 0.1
    for url_name in ("run", "predictions", "run_words", "compare_runs"):
        assert researcher.get(reverse(url_name, args=[run.pk])).status_code == 200
    query = {"first": 1, "predicted": "positive"}
    assert "Predicted by the run" in researcher.get(reverse("predictions", args=[run.pk]), query, follow=True).text


@pytest.mark.parametrize("method", ["lexicon", "kmeans", "hybrid"])
def test_lexicon_method_predicts_two_unlabelled_reviews(
    researcher, create_dataset, team_lexicon, run_pending_jobs, method
):
    dataset = create_dataset("text\nرائع جدا\nسيء جدا\n")
    data = {"dataset": dataset.pk, "lexicon": team_lexicon.pk, "preset": "ordinal", "method": method, "seed": 0}
    researcher.post(reverse("new_run"), data)
    run_pending_jobs()
    run = Run.objects.filter_finished().get()
    predicted_labels = run.predictions.order_by("review").values_list("predicted_label", flat=True)
    assert list(predicted_labels) == ["positive", "negative"]
    assert "Excluded from the metrics: 2" in researcher.get(run.get_absolute_url()).text


@pytest.mark.parametrize("recipe_name", ["hybrid", "reduction", "ordinal"])
def test_recipe_needs_only_a_dataset_and_lexicon_and_measures_every_published_metric(
    researcher, noisy_dataset, team_lexicon, run_pending_jobs, recipe_name
):
    data = {"dataset": noisy_dataset.pk, "lexicon": team_lexicon.pk, "recipe": recipe_name}
    researcher.post(reverse("new_run"), data)
    run_pending_jobs()
    context = researcher.get(Run.objects.filter_finished().get().get_absolute_url()).context
    assert context["run"].preset["name"] == RECIPES[recipe_name].preset
    measured_metrics = [metric for metric, accuracy in context["paper_comparison"] if accuracy is not None]
    assert measured_metrics == list(RECIPES[recipe_name].published_metrics)


@pytest.mark.parametrize(
    ("values", "expected_error"),
    [
        ({"folds": 60}, "too small to split"),
        ({"without_labels": ["positive", "neutral"]}, "Training requires at least two classes"),
        ({"without_labels": list(CUE_WORDS)}, "the training set has no labelled reviews"),
        ({"validation": "column", "split_column": "missing"}, "Available columns: region, part."),
        ({"validation": "column", "split_column": "region"}, "The test set has no labelled reviews"),
        ({"validation": "dataset"}, "must be different from the training dataset"),
    ],
)
def test_invalid_split_is_reported_without_creating_a_run_or_job(
    noisy_dataset, submit_run_form, values, expected_error
):
    assert expected_error in submit_run_form(noisy_dataset, **values).text
    assert not Run.objects.exists()
    assert not Job.objects.filter(state="queued").exists()


@pytest.mark.parametrize("setting_name", ["classifiers", "rankings"])
def test_sweep_with_an_empty_selection_is_rejected(noisy_dataset, submit_run_form, setting_name):
    response = submit_run_form(noisy_dataset, "fff", **{setting_name: []})
    assert not Run.objects.exists()
    assert response.context["form"].errors == {setting_name: ["Select at least one option."]}


def test_form_has_a_notice_for_each_choice_that_a_method_overrides(researcher, noisy_dataset):
    html = researcher.get(reverse("new_run")).text
    assert re.search(r'data-show-for="ordinal">\s*<p[^>]*>\s*This method ignores the selected preset', html)
    assert re.search(r'data-show-for="fff">\s*<p[^>]* data-show-for="folds">\s*The sweep is tested on a random', html)


def test_column_split_tests_on_the_marked_rows(noisy_dataset, execute_run):
    assert execute_run(noisy_dataset, validation="column", split_column="part").metrics["all"]["reviews"] == 30


def test_held_out_split_tests_on_the_held_out_reviews(noisy_dataset, execute_run):
    metrics = execute_run(noisy_dataset, validation="held_out").metrics
    assert metrics["all"]["reviews"] == noisy_dataset.reviews.filter(held_out=True).count()
    assert metrics["working"]["reviews"] == 0


def test_dataset_split_tests_on_the_other_dataset(noisy_dataset, execute_run, create_dataset):
    test_dataset = create_dataset(format_csv(*generate_separable_reviews(20, seed=5)), "Other")
    run = execute_run(noisy_dataset, validation="dataset", test_dataset=test_dataset.pk)
    assert (run.dataset, run.training_dataset, run.predictions.count()) == (test_dataset, noisy_dataset, 20)
    assert run.metrics["all"]["accuracy"] > 0.9


def test_cancelled_sweep_resumes_from_its_checkpoint(
    researcher, linguist, noisy_dataset, submit_run_form, execute_run, run_pending_jobs, monkeypatch
):
    uninterrupted_run = execute_run(noisy_dataset, "fff")
    progress_url = submit_run_form(noisy_dataset, "fff").url
    compute_accuracy = sweep._compute_mean_accuracy
    call_count = 0

    def cancel_during_fifth_call(*arguments):
        nonlocal call_count
        call_count += 1
        if call_count == 5:
            researcher.post(progress_url, {"cancel": ""})
        return compute_accuracy(*arguments)

    monkeypatch.setattr(sweep, "_compute_mean_accuracy", cancel_during_fifth_call)
    run_pending_jobs()
    assert len(researcher.get(progress_url).context["run"].report["fff"]["cells"]) == 4
    assert linguist.post(progress_url, {"discard": ""}).status_code == 404

    researcher.post(progress_url, {"resume": ""})
    run_pending_jobs()
    assert call_count == 9 + 1  # nine configurations, of which only the cancelled one is scored twice
    assert researcher.get(progress_url, follow=True).context["run"].report == uninterrupted_run.report
