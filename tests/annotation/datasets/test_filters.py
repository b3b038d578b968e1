"""Tests of filtering a dataset's reviews."""

import pytest

from annotation.datasets.filters import filter_reviews
from annotation.models import Review
from tests.annotation.page_actions import label_next_review


def test_search_matches_every_spelling_among_working_reviews(researcher, create_dataset):
    words = ("أفضل", "افضل", "أَفْضَل", "أفضـل", "أسوأ")
    dataset = create_dataset("text\n" + "".join(f"{word} {number}\n" for number in range(9) for word in words))
    matches = researcher.get(dataset.get_absolute_url(), {"q": "أفضل"}).context["page"].items
    assert matches == list(dataset.reviews.filter(held_out=False).exclude(text__contains="أسوأ").order_by("number"))


def test_labels_with_the_same_name_in_two_schemes_are_counted_and_filtered_together(start_campaign, annotators, admin):
    campaign = start_campaign(annotators, 20)
    for _ in range(10):
        label_next_review(annotators[0], campaign, "positive")
    url = campaign.dataset.get_absolute_url()
    label_counts = dict(admin.get(url).context["labels"])
    [positive_label] = [label for label in label_counts if label.name == "positive"]
    matches = admin.get(url, {"label": positive_label.pk}).context["page"].items
    expected_count = Review.objects.filter(held_out=False, label__name="positive").count()
    assert len(matches) == label_counts[positive_label] == expected_count


@pytest.mark.parametrize(
    ("filters", "expected_numbers"),
    [({"value": "jeddah"}, [1, 2]), ({"value": "jeddah", "column": 1}, [2]), ({"value": "Abha"}, [])],
)
def test_value_without_a_column_is_matched_in_every_extra_column(create_dataset, filters, expected_numbers):
    dataset = create_dataset("text,city,branch\nجيد,Jeddah,North\nسيء,Mecca,Jeddah\nعادي,Mecca,South\n")
    assert [review.number for review in filter_reviews(dataset, **filters)] == expected_numbers


def test_value_matches_no_review_of_a_dataset_without_extra_columns(create_dataset):
    assert list(filter_reviews(create_dataset("text\nجيد\n"), value="Jeddah")) == []
