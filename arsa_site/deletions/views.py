"""The pages on which an admin deletes, restores and purges datasets and lexicons."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from arsa_site.accounts.access import Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.deletions import services
from arsa_site.deletions.models import RETENTION_PERIOD, Deletion
from arsa_site.deletions.targets import DeletionTarget, get_deletion_target
from arsa_site.web import builtin_names
from arsa_site.web.pagination import get_page
from arsa_site.web.template_filters import render_message


@allow_roles(Role.ADMIN)
def list_deletions(request: Request) -> HttpResponse:
    """Show the deleted datasets and lexicons, newest first."""
    page = get_page(request, Deletion.objects.select_related("deleted_by").order_by("-pk"))
    return render(request, "deletions/list.html", {"page": page, "days": RETENTION_PERIOD.days})


@allow_roles(Role.ADMIN)
def delete_target(request: Request, kind: str, pk: int) -> HttpResponse:
    """Soft-delete the dataset or lexicon `pk` on a POST with `confirm`. Otherwise show the confirmation page."""
    deletion_target = get_deletion_target(kind, pk)
    target = get_object_or_404(deletion_target.model.objects.filter_ready(), pk=pk)
    error_message = deletion_target.get_delete_error()
    if "confirm" in request.POST:
        try:
            services.delete_target(kind=kind, target=target, actor=request.user)
            messages.success(request, render_message(Message(_("Deleted %(name)s."), {"name": target.name})))
            return redirect("deletions")
        except InputError as error:
            error_message = error.message
    context = {
        "name": str(target),
        "back_url": target.get_absolute_url(),
        "error_message": error_message,
        "notes": deletion_target.list_warnings(),
    }
    return _render_confirmation(request, deletion_target, context)


@allow_roles(Role.ADMIN)
@require_POST
def restore_target(request: Request, pk: int) -> HttpResponse:
    """Undo the deletion `pk`, and redirect to the restored dataset or lexicon."""
    deletion = get_object_or_404(Deletion, pk=pk)
    try:
        target = services.restore_target(deletion=deletion, actor=request.user)
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect("deletions")
    messages.success(request, render_message(Message(_("Restored %(name)s."), {"name": target.name})))
    return redirect(target)


@allow_roles(Role.ADMIN)
def purge_target(request: Request, pk: int) -> HttpResponse:
    """Start the job that purges the deletion `pk` on a POST with `confirm`. Otherwise show the confirmation page."""
    deletion = get_object_or_404(Deletion, pk=pk)
    if "confirm" not in request.POST:
        context = {"name": builtin_names.translate_name(deletion.name), "is_permanent": True}
        return _render_confirmation(request, get_deletion_target(deletion.kind, deletion.target_id), context)
    try:
        return redirect(services.start_purge(deletion=deletion, actor=request.user))
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect("deletions")


def _render_confirmation(request: Request, deletion_target: DeletionTarget, context: dict[str, Any]) -> HttpResponse:
    """Render the confirmation page with `context`, the target's dependents, and the jobs that would be cancelled."""
    target_context = {
        "dependents": [group for group in deletion_target.list_dependents() if group.count],
        "jobs": deletion_target.list_active_jobs(),
        "days": RETENTION_PERIOD.days,
    }
    return render(request, "deletions/confirm.html", context | target_context)
