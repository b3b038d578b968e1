"""The queue of suggested lexicon edits, and the panels beside it."""

import pytest
from django.urls import reverse

from analysis.models import DomainLexicon
from lexicon.services import revisions
from tests.analysis.pages import POSITIVE_ENTRY_KEY, post_entry_edit

UNKNOWN_WORD = "طرقنش"


@pytest.fixture
def dataset(create_dataset):
    """A dataset in which UNKNOWN_WORD, which is in no lexicon, occurs only in positive reviews."""
    rows = [
        f"{text} {number},{label}\n"
        for number in range(15)
        for text, label in (("التحديث رائع؟", "neg"), (UNKNOWN_WORD, "pos"), ("ممتاز", "pos"))
    ]
    return create_dataset("text,label\n" + "".join(rows))


@pytest.fixture
def queue_url(dataset):
    return reverse("queue", args=[dataset.pk])


def get_cards_by_term(response):
    return {card["suggestion"].edit.entry.term: card for card in response.context["cards"]}


def post_decision(client, queue_url, decision, **values):
    """Post `decision`, "accept" or "reject", for the suggestion of UNKNOWN_WORD, and return the response."""
    card = get_cards_by_term(client.get(queue_url))[UNKNOWN_WORD]
    return client.post(queue_url, card["form"].initial | {decision: ""} | values)


def test_domain_specific_suggestion_is_saved_to_a_domain_lexicon_with_the_submitted_score(
    linguist, dataset, queue_url, team_lexicon
):
    response = post_decision(linguist, queue_url, "accept", score=5)
    entries = revisions.load_current_snapshot(DomainLexicon.objects.get().lexicon).entries.values()
    [domain_entry] = [entry for entry in entries if entry.layer == 3]
    assert (domain_entry.term, domain_entry.score, domain_entry.origin) == (UNKNOWN_WORD, 5, "suggestion")
    assert team_lexicon.change_sets.count() == 1
    assert UNKNOWN_WORD not in get_cards_by_term(response)

    before, after = linguist.get(reverse("accuracy_chart"), {"dataset": dataset.pk}).context["points"]
    assert after["working"] > before["working"]
    assert after["held_out"] >= before["held_out"]


def test_rejected_suggestion_is_excluded_until_it_is_restored(linguist, queue_url):
    post_decision(linguist, queue_url, "reject")
    assert UNKNOWN_WORD not in get_cards_by_term(linguist.get(queue_url))
    assert UNKNOWN_WORD in get_cards_by_term(linguist.post(queue_url, {"restore": UNKNOWN_WORD}))


def test_researcher_can_view_but_not_accept_a_suggestion(researcher, queue_url):
    assert post_decision(researcher, queue_url, "accept").status_code == 403


def test_unknown_words_are_counted_in_unlabelled_reviews(linguist, create_dataset):
    dataset = create_dataset("text\n" + "".join(f"الطرقنش وطرقنش في جميل {number}\n" for number in range(9)))
    words = linguist.get(reverse("unknown_words"), {"dataset": dataset.pk}).context["words"]
    assert words == [(UNKNOWN_WORD, dataset.reviews.filter(held_out=False).count())]


def test_editor_opened_from_the_suggestions_uses_the_domain_lexicon(linguist, demo_dataset, team_lexicon):
    post_entry_edit(linguist, team_lexicon, f"dataset={demo_dataset.pk}", save=True, target="domain")
    response = linguist.get(reverse("suggestions", args=[demo_dataset.pk]), {"lexicon": team_lexicon.pk})
    editor_url = f"{reverse('editor')}?{response.context['context_query']}&key={POSITIVE_ENTRY_KEY}"
    assert linguist.get(editor_url).context["entry"].score == -5
