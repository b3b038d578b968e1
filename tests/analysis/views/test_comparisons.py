"""The page that compares two runs."""

from django.urls import reverse

from tests.analysis.pages import get_explorer_context, post_entry_edit


def test_fixed_and_broken_counts_match_the_impact_of_the_edit(
    researcher, linguist, noisy_dataset, team_lexicon, execute_run
):
    baseline_run = execute_run(noisy_dataset, "lexicon")
    impact = post_entry_edit(linguist, team_lexicon, f"dataset={noisy_dataset.pk}", save=True).context["impact"]
    run = execute_run(noisy_dataset, "lexicon")
    changes = researcher.get(reverse("compare_runs", args=[run.pk])).context["changes"]
    assert (changes["fixed"][1], changes["broken"][1]) == (len(impact.fixed), len(impact.broken))
    context = get_explorer_context(researcher, run, against=baseline_run.pk, change="broken")
    assert context["review_count"] == len(impact.broken) > 0


def test_macro_f1_is_the_mean_over_the_classes_of_the_shared_reviews(researcher, noisy_dataset, execute_run):
    execute_run(noisy_dataset, "lexicon")
    three_class_run = execute_run(noisy_dataset, "semantic")
    context = researcher.get(reverse("compare_runs", args=[three_class_run.pk])).context
    f1_by_class = {row["name"]: row["f1"] for row in context["metrics_pair"][0]["classes"]}
    assert f1_by_class["neutral"] == 0
    assert context["metrics_pair"][0]["macro_f1"] == (f1_by_class["positive"] + f1_by_class["negative"]) / 2
