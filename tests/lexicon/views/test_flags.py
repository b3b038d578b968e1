"""Tests for dismissing and fixing flags."""

from django.urls import reverse

from lexicon.entries import Entry
from tests.lexicon.conftest import get_non_base_entries
from tests.lexicon.views.conftest import POOR, post_and_confirm, post_row_edit


def test_dismissal_persists_after_an_unrelated_edit_and_applies_in_a_child(linguist, lexicon, make_lexicon):
    [row] = linguist.get(reverse("flags", args=[lexicon.pk])).context["flags"]
    linguist.post(reverse("act_on_flag", args=[lexicon.pk, row["flag"].id]), {"dismiss": ""})
    post_row_edit(linguist, lexicon, POOR, score=-5)
    child = make_lexicon(parent=lexicon, name="Child")
    assert linguist.get(reverse("flags", args=[lexicon.pk])).context["total_flag_count"] == 0
    assert linguist.get(reverse("flags", args=[child.pk])).context["total_flag_count"] == 0


def test_bulk_fix_applies_only_safe_fixes(linguist, make_lexicon):
    lexicon = make_lexicon(Entry("a", "زي العسل", 3), Entry("b", "لطيف", 3))
    post_and_confirm(linguist, reverse("fix_all", args=[lexicon.pk, "missing_pos"]))
    assert [entry.pos for entry in get_non_base_entries(lexicon).values()] == ["phrase", ""]


def test_flag_is_restored_only_in_the_lexicon_that_dismissed_it(linguist, lexicon, make_lexicon):
    flags_url = reverse("flags", args=[lexicon.pk])
    flag_id = linguist.get(flags_url).context["flags"][0]["flag"].id
    linguist.post(reverse("act_on_flag", args=[lexicon.pk, flag_id]), {"dismiss": ""})
    child = make_lexicon(parent=lexicon, name="Child")

    response = linguist.post(reverse("act_on_flag", args=[child.pk, flag_id]), {"restore": ""}, follow=True)
    assert linguist.get(flags_url).context["total_flag_count"] == 0
    assert "Restore it in that lexicon." in response.text

    linguist.post(reverse("act_on_flag", args=[lexicon.pk, flag_id]), {"restore": ""})
    assert linguist.get(flags_url).context["total_flag_count"] == 1
