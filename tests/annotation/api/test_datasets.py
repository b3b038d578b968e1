"""The REST API for datasets and their reviews."""

from annotation.models import Review


def test_pagination_returns_each_matching_working_review_once(demo_dataset, create_api_client):
    researcher = create_api_client("researcher")
    url = f"/api/v1/datasets/{demo_dataset.pk}/reviews/?page_size=70&label=positive"
    review_ids = []
    while url:
        page = researcher.get(url).json()
        review_ids += [review["id"] for review in page["results"]]
        url = page["next"]
    expected_reviews = demo_dataset.reviews.filter(held_out=False, label__name="positive").order_by("number")
    assert review_ids == [review.pk for review in expected_reviews]


def test_a_held_out_review_is_returned_only_by_a_request_that_marks_it_as_seen(demo_dataset, create_api_client):
    researcher = create_api_client("researcher")
    review = demo_dataset.reviews.filter(held_out=True).first()
    review_path = f"datasets/{demo_dataset.pk}/reviews/{review.pk}/"
    researcher.call_api("get", review_path, status=403)
    assert researcher.call_api("post", f"{review_path}see/")["text"] == review.text
    assert Review.objects.get(pk=review.pk).seen_by == researcher.user
