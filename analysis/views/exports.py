"""The downloads of a page's table or chart data, and of a run's predictions."""

import json
import re

from django.contrib import messages
from django.http import Http404, HttpResponseBadRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from analysis.engine.evaluation.latex import format_latex_table
from analysis.forms.explorer import FilterForm
from analysis.runs import exports
from analysis.views.lookups import get_run_or_404
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles, require_role
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.tables.writer import FORMATS
from arsa_site.web.downloads import build_download_response, build_table_response
from arsa_site.web.template_filters import render_message

_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")
_MAX_FILE_STEM_LENGTH = 80


def _parse_rows(rows_json: str) -> list[list[str]] | None:
    """Return the rows in `rows_json`, or None unless it is a non-empty JSON list of lists of strings."""
    try:
        rows = json.loads(rows_json)
        json.dumps(rows, ensure_ascii=False).encode()  # raises for a lone surrogate, which UTF-8 cannot encode
    except ValueError, RecursionError:
        return None
    is_table = isinstance(rows, list) and all(
        isinstance(row, list) and all(isinstance(cell, str) for cell in row) for row in rows
    )
    return rows if is_table and rows else None


@allow_roles(*ANALYST_ROLES)
@require_POST
def export_table(request: Request) -> HttpResponseBase:
    """Download the posted `cells` as CSV, or as LaTeX if `format` is "tex".

    `cells` is a JSON list of rows of strings, with the header first. `name` is the file name without its extension.
    """
    rows = _parse_rows(request.POST.get("cells", ""))
    if rows is None:
        return HttpResponseBadRequest()
    file_stem = request.POST.get("name", "")[:_MAX_FILE_STEM_LENGTH] or "table"
    if request.POST.get("format") == "tex":
        return build_download_response(f"{file_stem}.tex", iter([format_latex_table(rows).encode()]))
    header, *text_rows = rows
    # The CSV writer escapes a string that starts with "-" as a possible formula, so negative numbers become floats.
    body = ([float(cell) if _NEGATIVE_NUMBER.fullmatch(cell) else cell for cell in row] for row in text_rows)
    return build_table_response(file_stem, "csv", header, body)


@allow_roles(*ANALYST_ROLES)
def download_predictions(request: Request, pk: int) -> HttpResponseBase:
    """Download the predictions that match the query's filters, in its `format`. Only admins may add `held_out`."""
    run = get_run_or_404(pk)
    file_format = request.GET.get("format", "csv")
    if file_format not in FORMATS:
        raise Http404
    include_held_out = "held_out" in request.GET
    if include_held_out:
        require_role(request.user, Role.ADMIN)
    filters = FilterForm(request.GET, run).filters
    table = exports.build_prediction_table(run, filters, file_format, include_held_out=include_held_out)
    try:
        return build_table_response(f"run-{run.pk}", file_format, table.columns, table.rows)
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect(run)
