"""Tests for searching, filtering and bulk-editing the entry table."""

import pytest
from django.urls import reverse

from tests.lexicon.conftest import get_scores
from tests.lexicon.views.conftest import PALE, post_and_confirm, post_row_edit


def list_entry_keys(client, lexicon, **query):
    """Return the keys in the entry table for `query`. By default, inherited entries are excluded."""
    response = client.get(lexicon.get_absolute_url(), {"only": "own"} | query)
    return [row["entry"].key for row in response.context["rows"]]


@pytest.mark.parametrize("query", ["أفضل", "افضل", "أَفْضَل", "أفضـل", "والأفضل", "فضل", "احسن"])
def test_search_ignores_spelling_variants_and_clitics(linguist, lexicon, query):
    assert list_entry_keys(linguist, lexicon, q=query) == ["best"]


@pytest.mark.parametrize(
    ("query", "expected_keys"),
    [
        ({"score": "negative"}, ["poor"]),
        ({"score": "0"}, ["pale"]),
        ({"pos": "adjective", "dialect": "none"}, ["pale"]),
        ({"flag": "zero_score"}, ["pale"]),
        ({"only": "unconfirmed"}, ["best"]),
        ({"order": "score"}, ["poor", "pale", "best"]),
        ({"score": "nonsense", "page": "x"}, ["best", "pale", "poor"]),
    ],
)
def test_valid_filters_are_applied_and_invalid_ones_are_ignored(linguist, lexicon, query, expected_keys):
    assert list_entry_keys(linguist, lexicon, **query) == expected_keys


def test_entries_are_filtered_by_editor_and_by_usage_in_a_dataset(linguist, lexicon, create_dataset):
    post_row_edit(linguist, lexicon, PALE, score=-1)
    dataset = create_dataset("text\n" + "".join(f"منتج رديء {number}\n" for number in range(9)))
    assert list_entry_keys(linguist, lexicon, editor=linguist.user.pk) == ["pale"]
    assert list_entry_keys(linguist, lexicon, use="any", dataset=dataset.pk) == ["poor"]


def test_bulk_edit_is_rejected_if_its_confirmation_page_is_outdated(linguist, lexicon):
    url = reverse("bulk_edit", args=[lexicon.pk], query={"pos": "adjective", "only": "own"})
    data = {"all": "on", "change": "score:-2"}
    outdated_hash = linguist.post(url, data).context["edits_hash"]
    post_row_edit(linguist, lexicon, PALE, score=1)
    assert "has changed since this page was loaded" in linguist.post(url, data | {"seen": outdated_hash}).text
    post_and_confirm(linguist, url, data)
    assert list(get_scores(lexicon).values()) == [4, -2, -2]
