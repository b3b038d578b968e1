"""Tests for creating, editing, merging and splitting entries."""

from django.urls import reverse

from lexicon.entries import Entry, Form
from tests.lexicon.conftest import get_non_base_entries
from tests.lexicon.views.conftest import POOR, SYMBOLIC_FORMS, post_and_confirm, post_row_edit


def test_concurrent_edit_is_rejected_with_a_diff_and_rebased_for_resubmission(linguist, create_user_client, lexicon):
    other_linguist = create_user_client("linguist", name="other")
    post_row_edit(linguist, lexicon, POOR, score=-5)

    conflict_page = post_row_edit(other_linguist, lexicon, POOR, dialect="iraqi")
    assert get_non_base_entries(lexicon)["poor"].dialect == "gulf"
    assert "linguist" in conflict_page.text
    assert "−5" in conflict_page.text

    rebased_data = {name: value for name, value in conflict_page.context["form"].data.items() if value is not None}
    other_linguist.post(reverse("entry_row", args=[lexicon.pk, "poor"]), rebased_data)
    entry = get_non_base_entries(lexicon)["poor"]
    assert (entry.score, entry.dialect) == (-5, "iraqi")


def test_entry_is_created_with_its_forms_and_a_duplicate_is_rejected(linguist, lexicon):
    url = reverse("new_entry", args=[lexicon.pk])
    data = {"term": "فخم", "kind": "sentiment", "score": 4, "inflections": "فخام، فخماء", "reason": "a gap"}
    linguist.post(url, data)
    assert "An entry for this word already exists." in linguist.post(url, data).text
    [created_entry] = [entry for entry in get_non_base_entries(lexicon).values() if entry.term == "فخم"]
    assert created_entry.scoring_forms == ["فخم", "فخام", "فخماء"]
    change_set = lexicon.change_sets.latest("pk")
    assert (change_set.author, change_set.reason) == (linguist.user, "a gap")


def test_synonyms_are_confirmed_by_row_and_rejected_by_selection(linguist, lexicon):
    url = reverse("judge_synonyms", args=[lexicon.pk, "best"])
    linguist.post(url, {"confirm": "أحسن", "text": ["خير مثال"]})
    linguist.post(url, {"reject": "", "text": ["خير مثال"]})
    assert get_non_base_entries(lexicon)["best"].forms == (Form("أحسن"),)


def test_merge_and_split_can_each_be_reverted(linguist, lexicon):
    original_entries = get_non_base_entries(lexicon)

    merge_data = {"key": ["poor", "pale"], "head": "pale", "score": "poor"}
    post_and_confirm(linguist, reverse("merge", args=[lexicon.pk]), merge_data)
    entries = get_non_base_entries(lexicon)
    assert "poor" not in entries
    assert (entries["pale"].score, entries["pale"].scoring_forms) == (-3, ["باهت", "رديء"])

    split_data = {"texts": ["خير مثال"], "head": "أحسن", "score": 3}
    post_and_confirm(linguist, reverse("split", args=[lexicon.pk, "best"]), split_data)
    form_counts = sorted((entry.term, len(entry.forms)) for entry in get_non_base_entries(lexicon).values())
    assert form_counts == [("أحسن", 1), ("أفضل", 0), ("باهت", 1)]

    for revision in (3, 4):
        post_and_confirm(linguist, reverse("revert", args=[lexicon.pk, revision]))
    assert get_non_base_entries(lexicon) == original_entries


def test_saving_an_entry_preserves_all_its_forms(linguist, make_lexicon):
    entry = Entry("nice", "حلو", 3, forms=(Form("حلوين", "inflection", confirmed=False), *SYMBOLIC_FORMS))
    lexicon = make_lexicon(entry)
    url = reverse("entry", args=[lexicon.pk, "nice"])
    data = {field.name: field.value() or "" for field in linguist.get(url).context["form"]}
    linguist.post(url, data | {"score": 4})
    saved_entry = get_non_base_entries(lexicon)["nice"]
    assert (saved_entry.score, saved_entry.forms) == (4, entry.forms)


def test_unquoted_form_without_letters_is_an_error(linguist, lexicon):
    data = {"term": "فخم", "kind": "sentiment", "score": 4, "variants": "فخام، +1"}
    assert "A form has no letters." in linguist.post(reverse("new_entry", args=[lexicon.pk]), data).text
    assert len(get_non_base_entries(lexicon)) == 3
