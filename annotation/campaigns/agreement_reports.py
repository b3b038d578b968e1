"""Compute a campaign's agreement report in a job, so that the web process never loads the statistics libraries."""

from statistics import median
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from django.urls import reverse

from annotation.agreement.ratings import Ratings
from annotation.models import Annotation, Campaign, Member
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job

if TYPE_CHECKING:
    from annotation.agreement.report import AgreementReport, AnnotatorAgreement


class _Vote(NamedTuple):
    """The fields of a current annotation that the report uses."""

    item_id: int
    member_id: int
    label_id: int
    gold_label_id: int | None
    milliseconds: int | None
    hinted: bool
    could_see_answers: bool


def enqueue_report(campaign: Campaign) -> Job:
    """Return the job that computes the report of `campaign`, enqueueing it unless the same job is already pending."""
    title = Message(_("Calculate agreement for %(name)s"), {"name": campaign.name})
    return jobs.enqueue_unique_job(task="compute_agreement", title=title, owner=None, campaign_id=campaign.pk)


def is_report_current(campaign: Campaign) -> bool:
    """Return whether `campaign` has a stored report, and no label has changed since it was computed."""
    return (campaign.report or {}).get("version") == campaign.version


def refresh_stale_report(campaign: Campaign) -> Job | None:
    """Return the job that recomputes the report of `campaign`, or None if the stored report is current."""
    return None if is_report_current(campaign) else enqueue_report(campaign)


def compute_campaign_report(campaign: Campaign) -> AgreementReport:
    """Return the agreement report of `campaign`, with each member's gold accuracy and speed.

    Gold reviews measure only the members' accuracy, and are excluded from the agreement metrics.
    """
    from annotation.agreement.report import compute_agreement_report

    members = list(campaign.members.select_related("annotator").order_by("pk"))
    annotations = Annotation.objects.filter(member__campaign=campaign, is_current=True).order_by("pk")
    fields = ("item", "member", "label", "item__gold", "milliseconds", "hinted", "could_see_answers")
    votes = list(map(_Vote._make, annotations.values_list(*fields)))
    report = compute_agreement_report(_build_ratings(campaign, members, votes))

    votes_by_member: dict[int, list[_Vote]] = {member.pk: [] for member in members}
    for vote in votes:
        votes_by_member[vote.member_id].append(vote)
    for annotator_agreement, member_votes in zip(report["annotators"], votes_by_member.values(), strict=True):
        _add_member_metrics(annotator_agreement, member_votes)
    report["version"] = campaign.version
    return report


def _build_ratings(campaign: Campaign, members: list[Member], votes: list[_Vote]) -> Ratings:
    """Return the `votes` on non-gold items as ratings, with the annotators indexed like `members`."""
    labels = list(campaign.scheme.labels.all())
    index_by_member = {member.pk: index for index, member in enumerate(members)}
    index_by_label = {label.pk: index for index, label in enumerate(labels)}
    rows = [
        (vote.item_id, index_by_member[vote.member_id], index_by_label[vote.label_id])
        for vote in votes
        if not vote.gold_label_id
    ]
    item_ids, annotator_indices, label_indices = np.array(rows, int).reshape(-1, 3).T
    return Ratings(
        review_indices=np.unique(item_ids, return_inverse=True)[1],
        annotator_indices=annotator_indices,
        label_indices=label_indices,
        annotator_names=[str(member) for member in members],
        label_names=[str(label) for label in labels],
        is_ordered=campaign.scheme.is_ordered,
    )


def _add_member_metrics(agreement: AnnotatorAgreement, votes: list[_Vote]) -> None:
    """Add the gold accuracy, median time and non-blind count of one member's `votes` to `agreement`."""
    gold_matches = [vote.label_id == vote.gold_label_id for vote in votes if vote.gold_label_id]
    durations = [vote.milliseconds for vote in votes if vote.milliseconds]
    agreement["gold"] = len(gold_matches)
    agreement["gold_accuracy"] = sum(gold_matches) / len(gold_matches) if gold_matches else None
    agreement["seconds"] = median(durations) / 1000 if durations else None
    agreement["not_blind"] = sum(vote.hinted or vote.could_see_answers for vote in votes)


def _update_report(attempt: Attempt, campaign_id: int) -> None:
    """Compute the campaign's report and store it in `Campaign.report`."""
    report = compute_campaign_report(Campaign.objects.get(pk=campaign_id))
    with attempt.begin_final_transaction(reverse("agreement", args=[campaign_id])):
        Campaign.objects.filter(pk=campaign_id).update(report=report)


COMPUTE_AGREEMENT = Task(_update_report)
