"""The term editor panel."""

import pytest
from django.urls import reverse

from analysis.context import ScoringContext
from analysis.models import Run
from lexicon.models import ChangeSet, Proposal
from lexicon.services import revisions
from tests.analysis.pages import POSITIVE_ENTRY_KEY, post_entry_edit


def list_predictions(run):
    return list(run.predictions.order_by("review").values_list("predicted_label", "score"))


def test_preview_saves_nothing_and_counts_only_working_reviews(linguist, demo_dataset, team_lexicon):
    impact = post_entry_edit(linguist, team_lexicon, f"dataset={demo_dataset.pk}").context["impact"]
    corpus = ScoringContext.from_dataset(demo_dataset).corpus
    assert len(impact.broken) > 0
    assert corpus.working[impact.broken].all()
    assert team_lexicon.change_sets.count() == 1


def test_saved_edit_has_the_previewed_impact_and_affects_neither_a_run_nor_its_repetition(
    linguist, demo_dataset, team_lexicon, run_pending_jobs
):
    run = Run.objects.get()
    original_predictions = list_predictions(run)
    previewed_impact = post_entry_edit(linguist, team_lexicon, f"run={run.pk}").context["impact"]
    saved_impact = post_entry_edit(linguist, team_lexicon, f"run={run.pk}&review=7", save=True).context["impact"]
    assert saved_impact.fixed.tolist() == previewed_impact.fixed.tolist()
    assert saved_impact.broken.tolist() == previewed_impact.broken.tolist()
    assert ChangeSet.objects.latest("pk").review_id == 7

    linguist.post(reverse("repeat_run", args=[run.pk]))
    run_pending_jobs()
    assert list(map(list_predictions, Run.objects.all())) == [original_predictions] * 2


def test_edit_in_a_domain_lexicon_does_not_change_its_parent(linguist, demo_dataset, team_lexicon):
    post_entry_edit(linguist, team_lexicon, f"dataset={demo_dataset.pk}", save=True, target="domain")
    assert revisions.load_current_snapshot(team_lexicon).entries[POSITIVE_ENTRY_KEY].score > 0
    domain_context = ScoringContext.from_dataset(demo_dataset).apply_domain_lexicon()
    assert domain_context.workbench.snapshot.entries[POSITIVE_ENTRY_KEY].score == -5


def test_edit_by_a_researcher_creates_a_proposal(researcher, demo_dataset, team_lexicon):
    post_entry_edit(researcher, team_lexicon, f"dataset={demo_dataset.pk}", save=True)
    assert Proposal.objects.get().edit.after.score == -5
    assert team_lexicon.change_sets.count() == 1


def test_label_statistics_are_shown_to_a_linguist_but_not_to_an_annotator(
    annotator, linguist, demo_dataset, team_lexicon
):
    for client, can_view_labels in ((annotator, False), (linguist, True)):
        preview = post_entry_edit(client, team_lexicon, f"dataset={demo_dataset.pk}")
        editor = client.get(reverse("editor"), {"dataset": demo_dataset.pk, "key": POSITIVE_ENTRY_KEY})
        assert ("Would fix" in preview.text) == can_view_labels
        assert ("Working reviews" in editor.text) == can_view_labels


def test_concurrent_edit_is_reported_and_can_be_resubmitted(linguist, demo_dataset, team_lexicon):
    query = f"dataset={demo_dataset.pk}"
    original_version = revisions.load_current_snapshot(team_lexicon).entries[POSITIVE_ENTRY_KEY].version
    post_entry_edit(linguist, team_lexicon, query, save=True)

    conflict_page = post_entry_edit(linguist, team_lexicon, query, save=True, score=1, version=original_version)
    assert "This entry was changed" in conflict_page.text
    assert revisions.load_current_snapshot(team_lexicon).entries[POSITIVE_ENTRY_KEY].score == -5

    rebased_data = {name: value for name, value in conflict_page.context["form"].data.items() if value is not None}
    post_entry_edit(linguist, team_lexicon, query, save=True, **rebased_data)
    assert revisions.load_current_snapshot(team_lexicon).entries[POSITIVE_ENTRY_KEY].score == 1


@pytest.mark.parametrize(
    ("word", "expected_term"),
    [
        ("الوان", "ألوان"),
        ("والالوان", "ألوان"),
        ("العاب", "ألعاب"),
        ("الغيت", "ألغيت"),
        ("والدتي", "والدتي"),
        ("وبالفندق", "فندق"),
        ("الغاز", "غاز"),
    ],
)
def test_new_head_word_loses_only_a_real_article(linguist, demo_dataset, word, expected_term):
    editor = linguist.get(reverse("editor"), {"dataset": demo_dataset.pk, "word": word})
    assert editor.context["form"].initial["term"] == expected_term


def test_unknown_word_is_not_saved_until_a_score_is_selected(linguist, demo_dataset, team_lexicon):
    query = {"dataset": demo_dataset.pk, "word": "طرقنش"}
    assert " checked" not in linguist.get(reverse("editor"), query).text
    data = {"term": "طرقنش", "pos": "noun", "target": team_lexicon.pk}
    response = linguist.post(reverse("editor", query=query | {"save": 1}), data)
    assert list(response.context["form"].errors) == ["score"]
    assert team_lexicon.change_sets.count() == 1
