"""Look up the lexicon, dataset and entry of a request, and render a page in the lexicon layout."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from arsa_site.accounts.access import Request
from arsa_site.web.shortcuts import get_int_param
from lexicon.entries import Entry
from lexicon.models import Lexicon, Proposal
from lexicon.services.workbench import Workbench, list_datasets


def get_workbench(request: Request, pk: int, *, use_session_dataset: bool = True) -> Workbench:
    """Return the workbench of the lexicon `pk`, or raise Http404.

    Its dataset is the first that exists of the `dataset` query parameter, the session's dataset and the newest
    dataset, and is stored in the session. It has no dataset if the user may not view labels, or if
    `use_session_dataset` is false and the query parameter is missing.
    """
    lexicon = get_object_or_404(Lexicon.objects.filter_ready(), pk=pk)
    dataset_id = None
    if request.user.can_view_labels and (use_session_dataset or request.GET.get("dataset")):
        existing_ids = [existing_id for existing_id, _name in list_datasets()]
        candidate_ids = (get_int_param(request.GET, "dataset"), request.session.get("dataset"), *existing_ids)
        dataset_id = next((candidate_id for candidate_id in candidate_ids if candidate_id in existing_ids), None)
        set_session_dataset(request, dataset_id)
    return Workbench(lexicon, dataset_id)


def set_session_dataset(request: Request, dataset_id: int | None) -> None:
    """Store `dataset_id` as the user's current dataset. The session is written only if the value changes."""
    if request.session.get("dataset") != dataset_id:
        request.session["dataset"] = dataset_id


def get_entry_or_404(workbench: Workbench, key: str) -> Entry:
    if key not in workbench.snapshot.entries:
        raise Http404
    return workbench.snapshot.entries[key]


def render_lexicon_page(request: Request, template: str, workbench: Workbench, **context: Any) -> HttpResponse:
    """Render `lexicon/<template>` with `context` and the values that the lexicon's header and tabs need."""
    lexicon = workbench.lexicon
    layout_context = {
        "workbench": workbench,
        "lexicon": lexicon,
        "can_edit": request.user.is_linguist and not lexicon.builtin,
        "entries_url": f"{lexicon.get_absolute_url()}entries/",
        # These two are callables, so their queries run only if the template uses them.
        "datasets": list_datasets if request.user.can_view_labels else (),
        "pending_proposal_count": lexicon.proposals.filter(state=Proposal.State.OPEN).count,
    }
    return render(request, f"lexicon/{template}", layout_context | context)
