"""Save edits from a page, directly or after a confirmation page, and report the result to the user."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from arsa_site.accounts.access import Request
from arsa_site.core.errors import InputError
from arsa_site.web.shortcuts import get_text_param, redirect_to_next
from arsa_site.web.template_filters import render_message
from lexicon.edits import Edit, hash_edits
from lexicon.models import Action, ChangeSet, Proposal
from lexicon.services import change_sets
from lexicon.services.workbench import Workbench
from lexicon.views.shared import render_lexicon_page

MAX_DISPLAYED_EDITS = 200
_CONFIRMATION_FIELDS = ("seen", "reason", "csrfmiddlewaretoken")  # the confirmation page renders these itself


def report_save_result(request: Request, result: ChangeSet | Proposal | None) -> None:
    """Add a message for `result`: a change set with a link to revert it, a proposal, or None if nothing changed."""
    if isinstance(result, ChangeSet):
        revert_url = reverse("revert", args=[result.lexicon_id, result.revision])
        text = _("Saved as revision %(revision)s.") % {"revision": result.revision}
        messages.success(request, format_html('{} <a href="{}">{}</a>', text, revert_url, _("Undo")))
    else:
        messages.success(request, _("Your proposal was sent to the linguists.") if result else _("Nothing changed."))


def report_stale_edits(request: Request) -> None:
    """Add the error message for a request that was submitted from an outdated page."""
    messages.error(request, _(change_sets.STALE_EDITS_ERROR))


def save_edits(
    request: Request, workbench: Workbench, edits: Sequence[Edit], action: Action, **change_set_fields: Any
) -> None:
    """Save `edits` as a change set by the request's user, and add a success or error message.

    The reason defaults to the `reason` POST parameter.
    """
    change_set_fields.setdefault("reason", get_text_param(request.POST, "reason"))
    try:
        change_set = change_sets.apply_edits(
            lexicon=workbench.lexicon, edits=edits, action=action, author=request.user, **change_set_fields
        )
    except InputError as error:
        messages.error(request, render_message(error.message))
    else:
        report_save_result(request, change_set)


def confirm_then_save(
    request: Request,
    workbench: Workbench,
    edits: Sequence[Edit],
    action: Action,
    *,
    return_url: str,
    extra_context: Mapping[str, Any] | None = None,
    **change_set_fields: Any,
) -> HttpResponse:
    """Render a confirmation page with `edits` and their effect or, if they are confirmed, save them and redirect.

    The confirmation page repeats the original request, adding the hash of the displayed edits as the `seen` parameter.
    If the lexicon has changed in between, the hash differs and the page is rendered again.
    """
    edits_hash = hash_edits(edits)
    confirmed_hash = request.POST.get("seen")
    if confirmed_hash == edits_hash:
        save_edits(request, workbench, edits, action, **change_set_fields)
        return redirect_to_next(request, return_url)
    if confirmed_hash:
        report_stale_edits(request)
    hidden_fields = [
        (name, value) for name, values in request.POST.lists() if name not in _CONFIRMATION_FIELDS for value in values
    ]
    return render_lexicon_page(
        request,
        "confirm.html",
        workbench,
        title=action.label,
        edits=edits[:MAX_DISPLAYED_EDITS],
        edit_count=len(edits),
        edits_hash=edits_hash,
        effect=workbench.evidence.compute_effect(edits) if workbench.evidence and edits else None,
        hidden_fields=hidden_fields,
        return_url=return_url,
        **(extra_context or {}),
    )
