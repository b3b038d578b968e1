"""The pages on which users follow, cancel and retry jobs."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.core.errors import InputError
from arsa_site.jobs import services
from arsa_site.jobs.models import Job, State
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import redirect_full_page, redirect_to_next
from arsa_site.web.template_filters import render_message


@allow_roles(*ANALYST_ROLES)
def list_jobs(request: Request) -> HttpResponse:
    """Show the jobs that the user may see, newest first, filtered by the `state` query parameter if that is valid."""
    jobs = services.list_visible_jobs(request.user).select_related("owner").defer("params", "created_rows")
    state = request.GET.get("state", "")
    if state in State.values:
        jobs = jobs.filter(state=state)
    else:
        state = ""
    page = get_page(request, jobs.order_by("-pk"))
    has_active_jobs = any(job.is_active for job in page.items)
    context = {
        "page": page,
        "state": state,
        "states": State.choices,
        "has_active_jobs": has_active_jobs,
        "are_workers_missing": has_active_jobs and services.are_workers_missing(),
    }
    return render(request, "jobs/list.html", context)


@allow_roles(*ANALYST_ROLES)
def show_job(request: Request, pk: int) -> HttpResponse:
    """Show a job's progress or error, or redirect to its result if it is done.

    The page polls this view with htmx, which gets only the status fragment until the job ends.
    """
    job = _get_visible_job_or_404(request, pk)
    if job.state == State.DONE:
        return redirect_full_page(request, job.result_url)
    if request.htmx and not job.is_active:
        return redirect_full_page(request, job.get_absolute_url())
    context = {"job": job, "are_workers_missing": job.is_active and services.are_workers_missing()}
    return render(request, "jobs/job.html#status" if request.htmx else "jobs/job.html", context)


@allow_roles(*ANALYST_ROLES)
@require_POST
def cancel_job(request: Request, pk: int) -> HttpResponse:
    """Request the cancellation of a job, and redirect to the `next` parameter or to the job's page."""
    job = _get_visible_job_or_404(request, pk)
    services.cancel_job(job)
    return redirect_to_next(request, job.get_absolute_url())


@allow_roles(*ANALYST_ROLES)
@require_POST
def retry_job(request: Request, pk: int) -> HttpResponse:
    """Requeue a failed or cancelled job, and redirect to its page."""
    job = _get_visible_job_or_404(request, pk)
    try:
        services.retry_job(job, actor=request.user)
    except InputError as error:
        messages.error(request, render_message(error.message))
    return redirect(job)


def _get_visible_job_or_404(request: Request, pk: int) -> Job:
    return get_object_or_404(services.list_visible_jobs(request.user), pk=pk)
