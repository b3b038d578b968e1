"""The job that finds label issues: labels to which a cross-validated classifier gives a low probability."""

import numpy as np
from django.urls import reverse
from django.utils import timezone

from analysis.corpus import get_corpus
from analysis.engine.evaluation.folds import validate_class_sizes
from annotation.datasets.locks import lock_dataset
from annotation.models import Dataset, LabelIssue, LabelSource
from arsa_site.accounts.access import ADJUDICATOR_ROLES
from arsa_site.accounts.models import User
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job

PROBABILITY_THRESHOLD = 0.3
MAX_LABEL_ISSUES = 5_000


def start_label_issue_search(*, dataset: Dataset, owner: User | None) -> Job:
    """Enqueue the job that finds the label issues of `dataset`."""
    title = Message(_("Find label issues in %(name)s"), {"name": dataset.name})
    return jobs.enqueue_job(task="find_label_issues", title=title, owner=owner, dataset_id=dataset.pk)


def _find_label_issues(attempt: Attempt, dataset_id: int) -> None:
    """Replace the dataset's label issues, ranked from the least probable label.

    A working review has an issue if its label's out-of-fold probability is below PROBABILITY_THRESHOLD, another class
    is more probable, and the label has not been adjudicated.
    """
    from analysis.engine.curation import label_model  # imports scikit-learn, which is slow

    dataset = Dataset.objects.get(pk=dataset_id)
    reviews = dataset.reviews.filter(held_out=False, set_aside=False).exclude(label=None).order_by("number")
    rows = list(reviews.values_list("pk", "number", "duplicate_key", "label", "label__name", "label_source"))
    review_ids, numbers, duplicate_keys, label_ids = np.array([row[:4] for row in rows], np.int64).reshape(-1, 4).T
    label_names = [label_name for *_integers, label_name, _source in rows]
    is_adjudicated = np.array([source == LabelSource.ADJUDICATED for *_columns, source in rows], bool)
    class_names, first_indices, given_classes = np.unique(label_names, return_index=True, return_inverse=True)
    label_id_by_class = label_ids[first_indices]
    validate_class_sizes(class_names[given_classes], duplicate_keys, label_model.FOLD_COUNT)

    ngram_counts = label_model.count_ngrams(get_corpus(dataset).tokens.select(numbers - 1))
    progress = attempt.scale_progress(0.1, 1)
    probabilities = label_model.predict_out_of_fold(ngram_counts, given_classes, duplicate_keys, progress)
    given_probabilities = probabilities[np.arange(len(given_classes)), given_classes]
    predicted_classes = probabilities.argmax(axis=1)
    is_issue = (given_probabilities < PROBABILITY_THRESHOLD) & (predicted_classes != given_classes) & ~is_adjudicated
    order = np.argsort(given_probabilities)
    issue_indices = order[is_issue[order]][:MAX_LABEL_ISSUES].tolist()

    with attempt.begin_final_transaction(reverse("label_issues", args=[dataset_id])), lock_dataset(dataset_id):
        dataset.label_issues.all().delete()
        LabelIssue.objects.bulk_create(
            LabelIssue(
                dataset=dataset,
                review_id=review_ids[index],
                rank=rank,
                probability=given_probabilities[index],
                given_label_id=label_ids[index],
                predicted_label_id=label_id_by_class[predicted_classes[index]],
            )
            for rank, index in enumerate(issue_indices, 1)
        )
        Dataset.objects.filter(pk=dataset_id).update(label_issues_searched_at=timezone.now())


FIND_LABEL_ISSUES = Task(_find_label_issues, roles=ADJUDICATOR_ROLES)
