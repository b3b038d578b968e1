"""The pages that list, create, monitor and configure campaigns."""

from typing import NamedTuple

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.campaigns import leases, lifecycle
from annotation.campaigns.progress import compute_progress
from annotation.forms.campaigns import CampaignForm, CampaignSettingsForm, OverlapForm
from annotation.forms.reviews import ReviewFilterForm
from annotation.models import Assignment, Campaign, Dataset, Member
from annotation.views.datasets import get_dataset_or_404
from arsa_site.accounts.access import ALL_ROLES, ANALYST_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_first_error, get_int_param
from arsa_site.web.template_filters import render_message


class MemberRow(NamedTuple):
    """A member, with the numbers of their unlabelled assignments."""

    member: Member
    leased_count: int
    skipped_count: int


def get_campaign_or_404(pk: int) -> Campaign:
    """Return the prepared campaign `pk` with its dataset and scheme, or raise Http404."""
    return get_object_or_404(Campaign.objects.filter_ready().select_related("dataset", "scheme"), pk=pk)


def get_running_campaign_or_404(pk: int) -> Campaign:
    """Return the open or paused campaign `pk`, or raise Http404."""
    return get_object_or_404(Campaign.objects.filter_running(), pk=pk)


@allow_roles(*ALL_ROLES)
def list_campaigns(request: Request) -> HttpResponse:
    """List all campaigns or, for a user who cannot view labels, only those that they can label in."""
    user = request.user
    all_campaigns = Campaign.objects.filter_ready().defer("report", "guidelines").order_by("-pk")
    annotator_campaigns = leases.list_annotator_campaigns(user) if user.is_annotator else all_campaigns.none()
    campaigns = all_campaigns if user.can_view_labels else annotator_campaigns
    page = get_page(request, campaigns.select_related("dataset"))
    context = {
        "page": page,
        "rows": list(zip(page.items, compute_progress(page.items), strict=True)),
        "annotator_campaign_ids": set(annotator_campaigns.values_list("pk", flat=True)),
    }
    return render(request, "annotation/campaigns.html", context)


@allow_roles(Role.ADMIN)
def create_campaign(request: Request) -> HttpResponse:
    """Show and process the form of a new campaign.

    The query string contains the review filters and `dataset`, which defaults to the newest dataset.
    """
    datasets = Dataset.objects.filter_ready().order_by("-pk")
    dataset_id = get_int_param(request.GET, "dataset")
    dataset = get_dataset_or_404(dataset_id) if dataset_id else datasets.first()
    if dataset is None:
        return redirect("upload_reviews")
    filter_form = ReviewFilterForm(request.GET, dataset)
    review_count = lifecycle.select_campaign_reviews(dataset, filter_form.filters).count()
    form = CampaignForm(
        request.POST or None,
        review_count=review_count,
        instance=Campaign(dataset=dataset),
        initial={"name": dataset.name},
    )
    if form.is_valid():
        return redirect(form.start(filter_form.filters, request.user))
    context = {
        "form": form,
        "filter_form": filter_form,
        "dataset": dataset,
        "datasets": datasets,
        "review_count": review_count,
    }
    return render(request, "annotation/new_campaign.html", context)


@allow_roles(*ANALYST_ROLES)
def show_campaign(request: Request, pk: int) -> HttpResponse:
    """Show a campaign's progress and members. The progress excludes gold items and unfillable slots."""
    campaign = get_campaign_or_404(pk)
    members = list(campaign.members.select_related("annotator").order_by("-label_count"))
    [progress] = compute_progress([campaign])
    active_member_count = sum(member.is_active for member in members)
    context = {
        "campaign": campaign,
        "required_label_count": progress.required_label_count,
        "label_count": progress.label_count,
        "members": _build_member_rows(campaign, members),
        "has_too_few_members": not campaign.open_to_all and active_member_count < campaign.overlap,
        "disputed_count": campaign.dataset.reviews.filter(in_dispute=True, set_aside=False).count(),
        "can_label": request.user.is_annotator and leases.list_annotator_campaigns(request.user).filter(pk=pk).exists(),
        "overlap_form": OverlapForm(initial={"overlap": campaign.overlap, "overlap_share": campaign.overlap_share}),
    }
    return render(request, "annotation/campaign.html", context)


def _build_member_rows(campaign: Campaign, members: list[Member]) -> list[MemberRow]:
    """Count the leased and skipped assignments of all `members` in one query."""
    assignments = Assignment.objects.filter(member__campaign=campaign).exclude(state=Assignment.State.LABELLED)
    rows = assignments.values_list("member", "state").annotate(Count("pk"))
    counts = {(member_id, state): count for member_id, state, count in rows}
    return [
        MemberRow(
            member,
            leased_count=counts.get((member.pk, Assignment.State.LEASED), 0),
            skipped_count=counts.get((member.pk, Assignment.State.SKIPPED), 0),
        )
        for member in members
    ]


@allow_roles(Role.ADMIN)
def edit_campaign_settings(request: Request, pk: int) -> HttpResponse:
    """Show and process the settings form of a running campaign."""
    campaign = get_running_campaign_or_404(pk)
    user_ids = list(campaign.members.filter(is_active=True).values_list("annotator__user", flat=True))
    form = CampaignSettingsForm(request.POST or None, instance=campaign, initial={"people": user_ids})
    if not form.is_valid():
        return render(request, "annotation/campaign_settings.html", {"campaign": campaign, "form": form})
    form.apply()
    messages.success(request, _("Saved."))
    return redirect(campaign)


@allow_roles(Role.ADMIN)
@require_POST
def update_campaign(request: Request, pk: int) -> HttpResponse:
    """Apply one posted action to a running campaign.

    `state` pauses or resumes it. `reassign` moves that member's reviews to the member `to`, or releases them. Any other
    request increases the overlap.
    """
    campaign = get_running_campaign_or_404(pk)
    state = request.POST.get("state")
    if state in (Campaign.State.OPEN, Campaign.State.PAUSED):
        Campaign.objects.filter(pk=pk).update(state=state)
        return redirect(campaign)
    if member_id := get_int_param(request.POST, "reassign"):
        target_member = campaign.members.filter(pk=get_int_param(request.POST, "to") or 0, is_active=True).first()
        lifecycle.reassign_reviews(get_object_or_404(campaign.members, pk=member_id), target_member)
        return redirect(campaign)
    form = OverlapForm(request.POST)
    if not form.is_valid():
        messages.error(request, get_first_error(form))
        return redirect(campaign)
    try:
        return redirect(lifecycle.raise_overlap(campaign=campaign, **form.cleaned_data, owner=request.user))
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect(campaign)
