"""Views that list a lexicon's flags, and fix, dismiss or restore them."""

from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import redirect_to_next
from arsa_site.web.template_filters import render_message
from lexicon.arabic.normalise import compute_search_key
from lexicon.checks.findings import CHECKS
from lexicon.checks.flags import Fix, Flag
from lexicon.edits import apply_rewrites, hash_edits
from lexicon.models import Action
from lexicon.services.workbench import Workbench
from lexicon.views.saving import confirm_then_save, report_stale_edits, save_edits
from lexicon.views.shared import get_workbench, render_lexicon_page

FLAGS_PER_PAGE = 25


class FlagRow(TypedDict):
    """The template context of one flag."""

    flag: Flag
    review_count: int  # the number of affected reviews
    # Each fix with the hash of its edits. Its button submits the hash, so a fix whose edits have changed is rejected.
    fixes: list[tuple[str, Fix]]


def build_flag_rows(workbench: Workbench, flags: Iterable[Flag]) -> list[FlagRow]:
    return [
        FlagRow(
            flag=flag,
            review_count=workbench.count_affected_reviews(flag),
            fixes=[(hash_edits(edits), fix) for fix, edits in workbench.list_fixes(flag)],
        )
        for flag in flags
    ]


def _list_safe_fixes(workbench: Workbench, flags: Iterable[Flag]) -> list[Fix]:
    """Return the first safe fix of each of `flags` that has one."""
    safe_fixes = []
    for flag in flags:
        fixes = flag.check.list_fixes(flag, workbench.catalogue)
        if safe_fix := next((fix for fix in fixes if fix.is_safe), None):
            safe_fixes.append(safe_fix)
    return safe_fixes


def _search_flags(workbench: Workbench, flags: Iterable[Flag], query: str) -> list[Flag]:
    """Return the `flags` whose word contains `query`: exact matches first, then by number of affected reviews."""
    search_key = compute_search_key(query)
    index_by_check = {check: index for index, check in enumerate(CHECKS.values())}
    return sorted(
        (flag for flag in flags if search_key in flag.spelling),
        key=lambda flag: (
            flag.spelling != search_key,
            -workbench.count_affected_reviews(flag),
            index_by_check[flag.check],
            flag.spelling,
        ),
    )


@allow_roles(*ANALYST_ROLES)
def list_flags(request: Request, pk: int) -> HttpResponse:
    """List the open flags or, with `dismissed`, the dismissed flags, filtered by the `check` and `q` parameters."""
    workbench = get_workbench(request, pk)
    selected_check = CHECKS.get(request.GET.get("check", ""))
    show_dismissed = "dismissed" in request.GET
    if show_dismissed:
        flags = [flag for flag in workbench.all_flags if flag.id in workbench.dismissed_flag_ids]
    else:
        flags = workbench.list_open_flags()
    flag_counts = Counter(flag.check.id for flag in flags)
    if selected_check:
        flags = [flag for flag in flags if flag.check is selected_check]
    safe_fix_count = len(_list_safe_fixes(workbench, flags)) if selected_check and not show_dismissed else 0
    page = get_page(request, _search_flags(workbench, flags, request.GET.get("q", "")), FLAGS_PER_PAGE)
    return render_lexicon_page(
        request,
        "flags.html",
        workbench,
        checks=[(check, flag_counts[check.id]) for check in CHECKS.values()],
        total_flag_count=flag_counts.total(),
        check=selected_check,
        safe_fix_count=safe_fix_count,
        is_dismissed_view=show_dismissed,
        page=page,
        flags=build_flag_rows(workbench, page.items),
    )


@allow_roles(Role.LINGUIST)
@require_POST
def update_flag(request: Request, pk: int, flag_id: str) -> HttpResponse:
    """Restore, dismiss or fix a flag, depending on whether `restore`, `dismiss` or `fix` (an edit hash) is posted."""
    workbench = get_workbench(request, pk)
    flag = workbench.find_flag(flag_id)
    edits = workbench.find_fix_edits(flag, request.POST.get("fix", "")) if flag else None
    if "restore" in request.POST:
        try:
            workbench.restore_flag(flag_id)
        except InputError as error:
            messages.error(request, render_message(error.message))
    elif flag and "dismiss" in request.POST:
        workbench.dismiss_flag(flag, request.user)
    elif flag and edits is not None:
        save_edits(request, workbench, edits, Action.FIX, reason=f"{_(flag.check.title)}: {flag.term}")
    else:
        report_stale_edits(request)
    return redirect_to_next(request, reverse("flags", args=[pk]))


@allow_roles(Role.LINGUIST)
@require_POST
def apply_safe_fixes(request: Request, pk: int, check_id: str) -> HttpResponse:
    """Apply the safe fixes for all open flags of one check as one change set, after confirmation."""
    if check_id not in CHECKS:
        raise Http404
    workbench = get_workbench(request, pk)
    # Sort the flags so that the confirming request computes the same edits in any process.
    flags = sorted(workbench.list_open_flags(check_id), key=lambda flag: flag.id)
    edits = apply_rewrites(workbench.snapshot, [fix.rewrites for fix in _list_safe_fixes(workbench, flags)])
    return confirm_then_save(
        request,
        workbench,
        edits,
        Action.FIX,
        return_url=reverse("flags", args=[pk]),
        extra_context={"reason": _(CHECKS[check_id].title)},
    )
