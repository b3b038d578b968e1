"""The annotator's pages.

They must not reveal other annotators' labels, imported labels, or which reviews are gold.
"""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from markdown_it import MarkdownIt

from annotation.campaigns import leases
from annotation.campaigns.final_labels import send_to_adjudication
from annotation.campaigns.leases import MAX_LABELLING_MILLISECONDS, SubmissionStatus
from annotation.forms.campaigns import WordProposalForm
from annotation.models import Assignment, Label, Member
from arsa_site.accounts.access import Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.db.locks import acquire_write_lock
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_first_error, get_int_param, get_text_param
from lexicon.services.builtin_lexicons import get_default_lexicon
from lexicon.services.proposals import propose_score

_MARKDOWN = MarkdownIt("js-default").disable("image")  # this preset escapes HTML, so its output is safe to embed
_LABELS_PER_PAGE = 25


def _require_member(request: Request, campaign_id: int) -> Member:
    """Return the user's active membership of the campaign, or raise PermissionDenied."""
    member = leases.find_active_member(campaign_id, request.user)
    if member is None:
        raise PermissionDenied
    return member


def _get_posted_label(request: Request, member: Member) -> Label:
    """Return the label whose ID is posted as `label`. Raise Http404 if it is not in the campaign's scheme."""
    return get_object_or_404(Label, scheme=member.campaign.scheme_id, pk=get_int_param(request.POST, "label"))


@allow_roles(Role.ANNOTATOR)
def show_labelling_page(request: Request, pk: int) -> HttpResponse:
    """Show the labels and guidelines of the campaign `pk`. The page loads reviews from `handle_labelling_action`."""
    campaign = _require_member(request, pk).campaign
    context = {
        "campaign": campaign,
        "labels": campaign.scheme.labels.all(),
        "guidelines": mark_safe(_MARKDOWN.render(campaign.guidelines)),
        "proposal_form": WordProposalForm(),
    }
    return render(request, "annotation/labelling.html", context)


@allow_roles(Role.ANNOTATOR)
@require_POST
def handle_labelling_action(request: Request, pk: int) -> HttpResponse:
    """Apply the posted action, and return the next `LabellingTask` as JSON, with a notice and the label count."""
    member = leases.find_active_member(pk, request.user)
    if member is None:
        return JsonResponse({"waiting": _("You are not an annotator of this campaign.")}, status=403)
    try:
        with acquire_write_lock():  # the action and the next lease share one transaction
            notice = _apply_action(request, member)
            task = leases.lease_next_task(member)
    except Assignment.DoesNotExist:
        raise Http404 from None
    return JsonResponse(
        {"notice": notice, "done": member.label_count, **task}, json_dumps_params={"ensure_ascii": False}
    )


def _apply_action(request: Request, member: Member) -> str:
    """Apply the posted `action` (label, skip, undo or flag) to the posted `assignment`, and return a notice.

    Any other action changes nothing. The notice is empty if there is nothing to report.
    """
    assignment_id = get_int_param(request.POST, "assignment") or 0
    match request.POST.get("action"):
        case "label":
            milliseconds = min(get_int_param(request.POST, "milliseconds") or 0, MAX_LABELLING_MILLISECONDS)
            status = leases.submit_label(
                member=member,
                assignment_id=assignment_id,
                label=_get_posted_label(request, member),
                actor=request.user,
                milliseconds=milliseconds or None,
            )
            return _get_submission_notice(status)
        case "skip":
            leases.release_leases(member.assignments.filter(pk=assignment_id), Assignment.State.SKIPPED)
        case "undo":
            if leases.undo_label_or_skip(member=member, assignment_id=assignment_id):
                return _("Undone. The previous review is shown again.")
            return _("The review that you skipped is assigned to another annotator. A different review is shown.")
        case "flag":
            review = member.assignments.get(pk=assignment_id).item.review
            send_to_adjudication(review=review, actor=request.user, note=get_text_param(request.POST, "note"))
            return _("Flagged for adjudication. Label or skip the review to continue.")
    return ""


def _get_submission_notice(status: SubmissionStatus) -> str:
    """Return the explanation for a label that was not counted, or an empty string for one that was."""
    if status == SubmissionStatus.ALREADY_LABELLED:
        return _("You have already labelled that review, possibly in another tab. Your first label is unchanged.")
    if status == SubmissionStatus.SURPLUS:
        return _("Other annotators have already completed that review. Your label was saved, but is not counted.")
    return ""


@allow_roles(Role.ANNOTATOR)
def list_member_labels(request: Request, pk: int) -> HttpResponse:
    """List the user's current labels in the campaign `pk`. On POST, revise one and return its updated row."""
    member = _require_member(request, pk)
    context: dict[str, Any] = {"campaign": member.campaign, "labels": list(member.campaign.scheme.labels.all())}
    annotations = member.annotations.filter(is_current=True).select_related("item__review").order_by("-pk")
    if request.method != "POST":
        context["page"] = get_page(request, annotations, _LABELS_PER_PAGE)
        return render(request, "annotation/member_labels.html", context)
    assignment = get_object_or_404(
        member.assignments, item=get_int_param(request.POST, "item"), state=Assignment.State.LABELLED
    )
    label = _get_posted_label(request, member)
    leases.submit_label(member=member, assignment_id=assignment.pk, label=label, actor=request.user, revise=True)
    context["annotation"] = annotations.get(item=assignment.item_id)
    return render(request, "annotation/member_labels.html#annotation", context)


@allow_roles(Role.ANNOTATOR)
@require_POST
def propose_word(request: Request, pk: int) -> HttpResponse:
    """Propose the posted word and score for the default lexicon, linked to the review of the posted `assignment`."""
    member = _require_member(request, pk)
    form = WordProposalForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"notice": get_first_error(form)})
    assignment = member.assignments.filter(pk=get_int_param(request.POST, "assignment") or 0).first()
    propose_score(
        lexicon=get_default_lexicon(),
        term=form.cleaned_data["word"],
        score=form.cleaned_data["score"],
        author=request.user,
        reason=form.cleaned_data["note"],
        dataset_id=member.campaign.dataset_id,
        review_id=assignment.item.review_id if assignment else None,
    )
    return JsonResponse({"notice": _("Your proposal was sent to the linguists.")})
