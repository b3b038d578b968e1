"""Tests for proposing, accepting and rejecting edits."""

from django.urls import reverse

from lexicon.models import Proposal
from tests.lexicon.conftest import get_scores
from tests.lexicon.views.conftest import POOR, build_entry_data


def test_annotator_edit_takes_effect_only_when_a_linguist_accepts_it(annotator, linguist, lexicon):
    entry_url = reverse("entry", args=[lexicon.pk, "poor"])
    for score in (-5, -1):
        annotator.post(entry_url, build_entry_data(POOR, score=score, kind="sentiment"))
    assert get_scores(lexicon)["poor"] == -3

    proposals_url = reverse("proposals", args=[lexicon.pk])
    newer_row, older_row = linguist.get(proposals_url).context["rows"]
    linguist.post(reverse("decide", args=[lexicon.pk, older_row["proposal"].pk]), {"accept": older_row["edit_hash"]})
    linguist.post(reverse("decide", args=[lexicon.pk, newer_row["proposal"].pk]), {"decline": "", "answer": "too mild"})
    assert get_scores(lexicon)["poor"] == -5
    assert list(Proposal.objects.order_by("pk").values_list("state", flat=True)) == ["accepted", "declined"]
    assert "too mild" in annotator.get(proposals_url).text
