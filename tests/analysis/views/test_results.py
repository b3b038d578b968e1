"""The result page of a finished run."""

import pytest
from django.urls import reverse

from lexicon.models import Lexicon
from lexicon.services import revisions
from tests.analysis.pages import post_entry_edit
from tests.analysis.reviews import CUE_WORDS, format_csv, generate_separable_reviews


def test_warns_if_the_lexicon_was_curated_on_the_same_reviews(linguist, noisy_dataset, team_lexicon, execute_run):
    run_before_edit = execute_run(noisy_dataset, "lexicon")
    post_entry_edit(linguist, team_lexicon, f"dataset={noisy_dataset.pk}", save=True)
    run_after_edit = execute_run(noisy_dataset, "lexicon")
    assert "was curated on these" not in linguist.get(run_before_edit.get_absolute_url()).text
    assert "was curated on these" in linguist.get(run_after_edit.get_absolute_url()).text


def test_induced_words_are_saved_as_a_lexicon(linguist, create_dataset, execute_run):
    run = execute_run(create_dataset(format_csv(*generate_separable_reviews())), "induced", rounds=0)
    linguist.post(reverse("save_induced", args=[run.pk]))
    entries = revisions.load_current_snapshot(Lexicon.objects.latest("pk")).entries.values()
    assert {entry.term for entry in entries if entry.layer and entry.score < 0} == set(CUE_WORDS["negative"])


@pytest.mark.parametrize("method", ["kmeans", "hybrid"])
def test_clustering_run_has_no_roc_curve(researcher, noisy_dataset, execute_run, method):
    lexicon_curves = execute_run(noisy_dataset, "lexicon").report["roc"]
    run = execute_run(noisy_dataset, method)
    assert (len(lexicon_curves), run.report["roc"]) == (1, [])

    run.report["roc"] = lexicon_curves  # as release 1 stored it
    run.save()
    assert "ROC curves" not in researcher.get(run.get_absolute_url()).text


@pytest.mark.parametrize(
    ("values", "is_compared"),
    [({}, True), ({"feature_set": "FS5"}, False), ({"threshold": 3}, False), ({"preset": "standard"}, False)],
)
def test_run_is_compared_with_the_paper_only_with_the_recipes_settings(
    researcher, noisy_dataset, execute_run, values, is_compared
):
    run = execute_run(noisy_dataset, "hybrid", **{"recipe": "hybrid", "preset": "paper"} | values)
    assert ("Comparison with the paper" in researcher.get(run.get_absolute_url()).text) == is_compared
