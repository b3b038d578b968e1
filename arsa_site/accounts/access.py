"""Role-based access control for pages. A view without `allow_roles` or `allow_anonymous` is closed to every user."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.middleware import HtmxDetails

from arsa_site.accounts.models import Role, User
from arsa_site.web.shortcuts import redirect_full_page

ALL_ROLES = tuple(Role)
ADMIN_ROLES = (Role.ADMIN,)
ADJUDICATOR_ROLES = (Role.ADMIN, Role.LINGUIST)
LEXICON_CREATOR_ROLES = (Role.ADMIN, Role.LINGUIST)
ANALYST_ROLES = (Role.ADMIN, Role.LINGUIST, Role.RESEARCHER)  # the roles that may view labels and predictions


class Request(HttpRequest):
    """The request type of a view decorated with `allow_roles`, whose user is always authenticated."""

    user: User
    htmx: HtmxDetails


def allow_roles[View: Callable[..., Any]](*roles: Role) -> Callable[[View], View]:
    """Return a decorator that opens a view, or an API action, to users who have at least one of `roles`."""

    def decorate(view: View) -> View:
        view.roles = frozenset(roles)  # type: ignore[attr-defined]
        return view

    return decorate


def allow_anonymous[View: Callable[..., Any]](view: View) -> View:
    """Exempt `view` from the login and role checks of `AccessMiddleware`."""
    view.is_public = True  # type: ignore[attr-defined]
    return view


def require_role(user: User, *roles: Role) -> None:
    """Raise PermissionDenied unless `user` has at least one of `roles`."""
    if set(roles).isdisjoint(user.roles):
        raise PermissionDenied


class AccessMiddleware(MiddlewareMixin):
    """Enforce `allow_roles` and `allow_anonymous`, and disable caching of responses by default."""

    def process_view(self, request: Request, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        """Redirect an anonymous user to the login page, and raise PermissionDenied if a user lacks the view's roles."""
        if getattr(view, "is_public", False):
            return None
        if not request.user.is_authenticated:
            # A page's script gets a status instead of a redirect, so it can retain unsaved input and tell the user.
            if request.headers.get("Accept") == "application/json":
                return HttpResponse(status=401)
            next_url = request.htmx.current_url_abs_path or request.get_full_path()
            return redirect_full_page(request, redirect_to_login(next_url).url)
        require_role(request.user, *getattr(view, "roles", ()))
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # Pages contain private data, and the same URL can return either a full page or an htmx fragment.
        response.headers.setdefault("Cache-Control", "no-store")
        return response
