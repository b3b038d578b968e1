"""The demo that is loaded on first start."""

from analysis.models import Run


def test_demo_has_a_finished_run_on_model_labelled_reviews(demo_dataset):
    assert demo_dataset.review_count == 300
    assert set(demo_dataset.reviews.values_list("label_source", flat=True)) == {"model"}
    assert Run.objects.filter_finished().get().predictions.count() == 300
