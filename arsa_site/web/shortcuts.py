"""Functions that the views and forms of every app use to read parameters, build choices and redirect."""

from collections.abc import Iterable
from typing import Any

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy
from django_htmx.http import HttpResponseClientRedirect

from arsa_site.core.messages import LabelledEnum

_MAX_INTEGER_DIGITS = 12  # keeps ids and page offsets within the database's 64-bit integers
_MAX_TEXT_LENGTH = 500  # the `max_length` of the fields that store reasons and notes


def get_int_param(parameters: QueryDict, name: str) -> int | None:
    """Return the parameter `name` as a non-negative integer, or None if it is missing, malformed or too large."""
    value = parameters.get(name, "")
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) <= _MAX_INTEGER_DIGITS else None


def get_text_param(parameters: QueryDict, name: str) -> str:
    """Return the parameter `name` as a storable reason or note: without NUL, and truncated to 500 characters."""
    return parameters.get(name, "").replace("\0", "")[:_MAX_TEXT_LENGTH]


def build_choices(members: Iterable[LabelledEnum], blank_label: Any = None) -> list[tuple[str, Any]]:
    """Return a form field's `(value, translated label)` choices. With `blank_label`, an empty choice comes first."""
    choices = [(member.value, gettext_lazy(member.label)) for member in members]
    return choices if blank_label is None else [("", blank_label), *choices]


def redirect_full_page(request: HttpRequest, url: str) -> HttpResponse:
    """Redirect to `url`. For an htmx request, load it as a full page instead of swapping it into the current one."""
    return HttpResponseClientRedirect(url) if request.headers.get("HX-Request") else redirect(url)


def redirect_to_next(request: HttpRequest, default_url: str) -> HttpResponse:
    """Redirect to the POST parameter `next` if it is a path on this site, and otherwise to `default_url`."""
    url = request.POST.get("next", "")
    is_local_path = url.startswith("/") and url_has_allowed_host_and_scheme(url, None)
    return redirect(url if is_local_path else default_url)


def get_first_error(form: BaseForm) -> str:
    """Return the first error message of `form`, or "" if it has none."""
    return str(next(iter(form.errors.values()), [""])[0])
