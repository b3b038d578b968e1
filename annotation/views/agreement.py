"""The page of a campaign's agreement report."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.campaigns import agreement_reports
from annotation.views.campaigns import get_campaign_or_404
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.core.messages import gettext_noop
from arsa_site.jobs.models import Job, State
from arsa_site.web.shortcuts import get_int_param

if TYPE_CHECKING:
    from annotation.agreement.report import AgreementReport

# The title and description of each metric that the page shows, by its key in the report.
AGREEMENT_METRICS = {
    "raw_agreement": (
        gettext_noop("Raw agreement"),
        gettext_noop("How often two annotators of a review gave it the same label."),
    ),
    "fleiss_kappa": (
        gettext_noop("Fleiss’ kappa"),
        gettext_noop("Agreement beyond chance, given how often each label is used."),
    ),
    "randolph_kappa": (
        gettext_noop("Randolph’s kappa"),
        gettext_noop("Agreement beyond chance, assuming that all labels are equally likely."),
    ),
    "krippendorff_alpha": (
        gettext_noop("Krippendorff’s alpha"),
        gettext_noop("Similar to kappa, but uses every review with at least two labels."),
    ),
    "krippendorff_alpha_ordinal": (
        gettext_noop("Ordinal alpha"),
        gettext_noop("Krippendorff’s alpha, with smaller penalties for labels that are closer on the scale."),
    ),
}


class HeatMapCell(NamedTuple):
    """The agreement of one pair of annotators."""

    kappa: float | None  # Cohen's kappa, or None if it is undefined
    review_count: int  # the number of reviews that both labelled

    @property
    def level(self) -> int:
        """The colour level, from 0 for a kappa that is undefined or at most 0.2, to 4 for a kappa near 1."""
        return int(max(self.kappa or 0, 0) * 4.99)


@allow_roles(*ANALYST_ROLES)
def show_agreement(request: Request, pk: int) -> HttpResponse:
    """Show the campaign's latest report immediately, and enqueue a job if labels have changed since it was computed.

    The page polls this view with the query parameter `job`, and gets status 204 until that job has finished.
    """
    campaign = get_campaign_or_404(pk)
    context: dict[str, Any] = {"campaign": campaign}
    if job_id := get_int_param(request.GET, "job"):
        job = get_object_or_404(Job, pk=job_id, params={"campaign_id": pk})
        if job.is_active:
            return HttpResponse(status=204)
        campaign.refresh_from_db()  # the job may have finished after the campaign was loaded
        context["job_error"] = job.error if job.state == State.FAILED else None
    else:
        context["job"] = agreement_reports.refresh_stale_report(campaign)
    if report := campaign.report:
        is_weighted = campaign.scheme.is_ordered and len(report["labels"]) > 2
        context |= {
            "report": report,
            "metrics": [
                (title, description, report["details"][name])
                for name, (title, description) in AGREEMENT_METRICS.items()
                if name in report["details"]
            ],
            "is_weighted": is_weighted,
            "heat_map": _build_heat_map(report, "linear" if is_weighted else "kappa"),
            "labels": {label.name: label for label in campaign.scheme.labels.all()},
        }
    return render(request, "annotation/agreement.html#report" if request.htmx else "annotation/agreement.html", context)


def _build_heat_map(
    report: AgreementReport, kappa_key: Literal["kappa", "linear"]
) -> list[tuple[str, list[HeatMapCell | None]]]:
    """Return an `(annotator name, cells)` row for each annotator in a pair. A cell is None for no shared review."""
    cells = {frozenset(pair["annotators"]): HeatMapCell(pair[kappa_key], pair["reviews"]) for pair in report["pairs"]}
    paired_names = frozenset().union(*cells)
    names = [annotator["name"] for annotator in report["annotators"] if annotator["name"] in paired_names]
    return [(name, [cells.get(frozenset((name, other_name))) for other_name in names]) for name in names]
