"""The audit log page."""

from django.http import HttpResponse
from django.shortcuts import render

from arsa_site.accounts.access import Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.audit.forms import EventFilterForm
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_first_error


@allow_roles(Role.ADMIN)
def list_events(request: Request) -> HttpResponse:
    """Show a page of the audit events that match the filters in the query string."""
    form = EventFilterForm(request.GET)
    context = {"form": form, "page": get_page(request, form.filter_events()), "error": get_first_error(form)}
    return render(request, "audit/list.html", context)
