"""The pages on which adjudicators resolve disputes, label issues and duplicates."""

from typing import Any

from django.contrib import messages
from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.campaigns import final_labels
from annotation.datasets import duplicates
from annotation.models import Annotation, Dataset, Decision, Label, LabelSource, Review
from annotation.views.datasets import get_dataset_or_404
from arsa_site.accounts.access import ADJUDICATOR_ROLES, Request, allow_roles
from arsa_site.core.messages import Message, gettext_noop
from arsa_site.jobs import services as jobs
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_int_param, get_text_param, redirect_to_next

_RECENT_DECISION_COUNT = 8
_GROUPS_PER_PAGE = 15
_MAX_REVIEWS_PER_GROUP = 6
_MAX_ID_LENGTH = 12


def _list_queued_reviews(dataset: Dataset, label_issues: bool) -> QuerySet[Any]:
    """Return the disputed reviews or, with `label_issues`, those with a label issue, in queue order.

    Each review is annotated with its position in the queue. An issue is omitted once the final label has changed.
    """
    reviews = dataset.reviews.filter(set_aside=False).select_related("label")
    if label_issues:
        reviews = reviews.filter(pk__in=dataset.label_issues.values("review"), label_issue__given_label=F("label"))
        return reviews.annotate(queue_position=F("label_issue__rank")).order_by("queue_position")
    return reviews.filter(in_dispute=True).annotate(queue_position=F("number")).order_by("number")


@allow_roles(*ADJUDICATOR_ROLES)
def adjudicate_reviews(request: Request, pk: int, label_issues: bool = False) -> HttpResponse:
    """Save a posted decision, and show the next review in the queue of disputes or of `label_issues`.

    The query parameter `after` skips to a later position in the queue. `review` opens a review by its primary key,
    even if it is not in the queue.
    """
    dataset = get_dataset_or_404(pk)
    context: dict[str, Any] = {"dataset": dataset, "is_label_issue_queue": label_issues}
    if request.method == "POST" and (error := _save_decision(request, dataset)):
        context["error"] = error
    queue = _list_queued_reviews(dataset, label_issues)
    review: Review | None
    if request.method == "GET" and (review_id := get_int_param(request.GET, "review")):
        review = get_object_or_404(dataset.reviews, pk=review_id)
        if review.is_unseen_held_out and not review.in_dispute and not review.decisions.exists():
            return redirect(review)  # the review's page asks for confirmation before it shows a held-out text
    else:
        review = queue.filter(queue_position__gt=get_int_param(request.GET, "after") or 0).first()
    decisions = Decision.objects.filter(review__dataset=dataset).select_related("review", "label", "author")
    context |= {
        "review": review,
        "remaining_count": queue.count(),
        "decisions": decisions.order_by("-pk")[:_RECENT_DECISION_COUNT],
    }
    if review:
        context |= {
            "labels": _group_votes_by_label(review),
            "flags": review.flags.filter(is_open=True).select_related("author"),
            "label_issue": dataset.label_issues.filter(review=review).select_related("predicted_label").first(),
        }
    template_name = "annotation/adjudicate.html#queue" if request.htmx else "annotation/adjudicate.html"
    return render(request, template_name, context)


def _group_votes_by_label(review: Review) -> list[tuple[Label, list[Annotation]]]:
    """Pair each label that an adjudicator can choose with the current votes for its name, from all campaigns."""
    votes = Annotation.objects.filter(item__review=review, is_current=True).select_related("member__annotator", "label")
    return [
        (label, [vote for vote in votes if vote.label.name == label.name])
        for label in final_labels.get_adjudication_labels(review)
    ]


def _save_decision(request: Request, dataset: Dataset) -> str | None:
    """Adjudicate the posted review, or set it aside. Return an error message if another user adjudicated it first."""
    review = get_object_or_404(dataset.reviews, pk=get_int_param(request.POST, "review"))
    if "aside" in request.POST:
        final_labels.set_reviews_aside(dataset=dataset, reviews=Review.objects.filter(pk=review.pk))
        return None
    # The form posts the number of decisions that existed when the page was rendered.
    is_page_stale = review.decisions.count() != get_int_param(request.POST, "decisions")
    if is_page_stale and review.label_source == LabelSource.ADJUDICATED:
        return _("Another user has already adjudicated this review, so your decision was not saved.")
    label = get_object_or_404(final_labels.get_adjudication_labels(review), pk=get_int_param(request.POST, "label"))
    if request.user.is_linguist:  # a held-out review that a linguist has read can influence their lexicon edits
        review.mark_seen(request.user)
    note = get_text_param(request.POST, "note")
    final_labels.adjudicate_review(review=review, label=label, actor=request.user, note=note)
    return None


@allow_roles(*ADJUDICATOR_ROLES)
def resolve_duplicates(request: Request, pk: int) -> HttpResponse:
    """List the duplicate groups of the working split. On POST, start a search, or set aside or restore reviews."""
    dataset = get_dataset_or_404(pk)
    if "find" in request.POST:
        title = Message(gettext_noop("Find duplicates in %(name)s"), {"name": dataset.name})
        return redirect(jobs.enqueue_job(task="find_duplicates", title=title, owner=request.user, dataset_id=pk))
    if request.method == "POST":
        _set_aside_or_restore(request, dataset)
        return redirect_to_next(request, reverse("duplicates", args=[pk]))
    groups = duplicates.list_duplicate_groups(dataset).filter(held_out=False)
    page = get_page(request, groups.order_by("-labels", "-size", "duplicate_group"), _GROUPS_PER_PAGE)
    reviews = _list_group_reviews(dataset, [group["duplicate_group"] for group in page.items])
    context = {
        "dataset": dataset,
        "page": page,
        "groups": [
            (group, [review for review in reviews if review.duplicate_group == group["duplicate_group"]])
            for group in page.items
        ],
        "group_count": groups.count(),
        "conflict_count": groups.filter(labels__gt=1).count(),
        "redundant_count": duplicates.list_redundant_duplicates(dataset).count(),
        "set_aside_count": dataset.reviews.filter(set_aside=True).count(),
    }
    return render(request, "annotation/duplicates.html", context)


def _set_aside_or_restore(request: Request, dataset: Dataset) -> None:
    """Set aside the posted `review` IDs or, with `spare`, all redundant duplicates, and report the count.

    With `restore`, restore the posted reviews instead, or all reviews if none is posted.
    """
    should_restore = "restore" in request.POST
    review_ids = [
        int(value) for value in request.POST.getlist("review") if value.isdecimal() and len(value) <= _MAX_ID_LENGTH
    ]
    if should_restore and not review_ids:
        reviews = dataset.reviews.all()
    elif "spare" in request.POST:
        reviews = duplicates.list_redundant_duplicates(dataset)
    else:
        reviews = dataset.reviews.filter(pk__in=review_ids)
    changed_count = final_labels.set_reviews_aside(dataset=dataset, reviews=reviews, aside=not should_restore)
    template = _("Reviews restored: %(size)s.") if should_restore else _("Reviews set aside: %(size)s.")
    messages.success(request, template % {"size": f"{changed_count:,}"})


def _list_group_reviews(dataset: Dataset, group_ids: list[int]) -> list[Review]:
    """Return up to `_MAX_REVIEWS_PER_GROUP` working reviews of each duplicate group, excluding those set aside."""
    reviews = dataset.reviews.filter(held_out=False, set_aside=False, duplicate_group__in=group_ids)
    position = Window(RowNumber(), partition_by="duplicate_group", order_by="number")
    numbered_reviews = reviews.select_related("label").order_by("number").annotate(position=position)
    return list(numbered_reviews.filter(position__lte=_MAX_REVIEWS_PER_GROUP))
