"""Exporting a run's predictions as table rows."""

from analysis.models import Run
from analysis.runs.exports import build_prediction_table
from annotation.campaigns import final_labels
from tests.analysis.reviews import generate_separable_reviews


def test_held_out_review_is_not_exported_after_it_is_set_aside(noisy_dataset, execute_run):
    run = execute_run(noisy_dataset, "lexicon")
    reviews = noisy_dataset.reviews
    held_out_review = reviews.filter(held_out=True)[0]
    final_labels.set_reviews_aside(dataset=noisy_dataset, reviews=reviews.filter(pk=held_out_review.pk))
    exported_ids = {row[0] for row in build_prediction_table(run, {}, "csv").rows}
    assert exported_ids == set(reviews.filter(held_out=False).values_list("external_id", flat=True))


def test_held_out_review_that_is_labelled_after_an_export_is_omitted_from_the_next(
    researcher, create_dataset, execute_run
):
    texts, _labels = generate_separable_reviews(40)
    dataset = create_dataset("\n".join(["text", *texts]))
    run_id = execute_run(dataset, "lexicon").pk

    def count_exported_rows():
        return len(list(build_prediction_table(Run.objects.get(pk=run_id), {}, "csv").rows))

    assert count_exported_rows() == 40
    label = create_dataset("text,label\nرائع,positive\n", "Labelled").reviews.get().label
    final_labels.adjudicate_review(review=dataset.reviews.filter(held_out=True)[0], label=label, actor=researcher.user)
    assert count_exported_rows() == 39
