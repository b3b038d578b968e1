"""Tests of finding duplicates and setting them aside."""

from django.urls import reverse

from annotation.datasets.similarity import compute_near_duplicate_groups
from annotation.models import Review


def test_near_duplicates_are_grouped_and_short_texts_only_by_duplicate_key():
    long_text = "الخدمه في هذا المطعم سريعه والطعام لذيذ والاسعار مناسبه للجميع"
    texts = [
        long_text,
        "لا انصح به",
        long_text + " صراحه",
        "انصح به",
        "انصح به",
        "الفندق بعيد عن وسط المدينه ولكنه هادي",
    ]
    duplicate_keys = [1, 2, 3, 4, 4, 5]
    assert compute_near_duplicate_groups(texts, duplicate_keys, lambda _: None) == [1, None, 1, 4, 4, None]


def test_redundant_duplicates_are_set_aside_reversibly_except_in_conflicting_groups(
    admin, run_pending_jobs, create_dataset
):
    dataset = create_dataset("text,label\nجيد,\nجيد!,pos\nجَيد,pos\nسيء,neg\nسيء,pos\n")
    url = reverse("duplicates", args=[dataset.pk])
    admin.post(url, {"find": ""})
    run_pending_jobs()
    context = admin.get(url).context
    assert (context["group_count"], context["conflict_count"]) == (2, 1)
    admin.post(url, {"spare": ""})
    assert list(Review.objects.filter(set_aside=True).order_by("number").values_list("number", flat=True)) == [1, 3]
    admin.post(url, {"restore": ""})
    assert not Review.objects.filter(set_aside=True).exists()


def test_near_duplicates_and_held_out_duplicates_are_not_redundant(admin, run_pending_jobs, create_dataset):
    text = "انصح بشراء هذا المنتج للجميع"
    dataset = create_dataset(f"text\n{text}\nلا {text}\nلا {text}!\nجيد\nجيد!\n")
    dataset.reviews.update(held_out=False)
    dataset.reviews.filter(number__gt=3).update(held_out=True)
    url = reverse("duplicates", args=[dataset.pk])
    admin.post(url, {"find": ""})
    run_pending_jobs()
    context = admin.get(url).context
    assert [[review.number for review in reviews] for _group, reviews in context["groups"]] == [[1, 2, 3]]
    assert context["redundant_count"] == 1
    admin.post(url, {"spare": ""})
    assert [review.number for review in dataset.reviews.filter(set_aside=True)] == [3]
