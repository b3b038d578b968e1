"""The pages for logging in, one-time links, passwords, user administration and API tokens."""

from typing import override

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from arsa_site.accounts import language, services, tokens
from arsa_site.accounts.access import ALL_ROLES, Request, allow_anonymous, allow_roles
from arsa_site.accounts.forms import InviteForm, JoinForm, PasswordForm, RolesForm, TokenForm
from arsa_site.accounts.models import Role, User
from arsa_site.core.errors import InputError
from arsa_site.web.shortcuts import get_first_error
from arsa_site.web.template_filters import render_message


class UserLoginView(LoginView):
    """Django's login page, which also saves a language that was selected before login."""

    template_name = "accounts/login.html"

    @override
    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        language.save_cookie_language(self.request, form.get_user())
        return super().form_valid(form)


@allow_anonymous
def redeem_link(request: HttpRequest, token: str) -> HttpResponse:
    """Show the form of an invitation or a password reset link. On a valid POST, save the user and log them in."""
    link = services.find_link(token)
    if link is None:
        return render(request, "accounts/link_expired.html", status=404)
    form = SetPasswordForm(link.user, request.POST or None) if link.user else JoinForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        try:
            services.redeem_link(link=link, user=user)
        except InputError as error:
            form.add_error(None, render_message(error.message))
        else:
            language.save_cookie_language(request, user)
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            return redirect("home")
    return render(request, "accounts/join.html", {"form": form, "link": link})


@allow_roles(*ALL_ROLES)
@sensitive_post_parameters()
def change_password(request: Request) -> HttpResponse:
    """Show the password form. On a valid POST, change the password and log out the user's other sessions."""
    form = PasswordForm(request.user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/password.html", {"form": form})
    services.change_password(user=form.save(commit=False), revoke_tokens=form.cleaned_data.get("revoke_tokens", False))
    update_session_auth_hash(request, request.user)
    messages.success(request, _("Your password has been changed, and your other sessions have been logged out."))
    return redirect("home")


@allow_roles(Role.ADMIN)
def list_users(request: Request) -> HttpResponse:
    """Show the users and the valid invitations. On a valid POST, create an invitation and show its link."""
    form = InviteForm(request.POST or None)
    if form.is_valid():
        link_path = services.create_invitation(**form.cleaned_data, actor=request.user)
        return _render_user_list(request, InviteForm(), link_path)
    return _render_user_list(request, form)


@allow_roles(Role.ADMIN)
@require_POST
def edit_user(request: Request, pk: int) -> HttpResponse:
    """Apply the posted `action` (password, activate or deactivate) to a user. Without one, save the posted roles."""
    user = get_object_or_404(User, pk=pk)
    action = request.POST.get("action")
    roles_form = RolesForm(request.POST)
    try:
        if action == "password":
            link_path = services.create_password_link(user=user, actor=request.user)
            return _render_user_list(request, InviteForm(), link_path, link_user=user)
        if action in ("activate", "deactivate"):
            user = services.change_access(user=user, active=action == "activate", actor=request.user)
        elif roles_form.is_valid():
            user = services.change_access(user=user, roles=roles_form.cleaned_data["roles"], actor=request.user)
        else:
            messages.error(request, get_first_error(roles_form))
            return redirect("users")
        messages.success(request, _("Saved."))
    except InputError as error:
        messages.error(request, render_message(error.message))
    has_demoted_self = user == request.user and not user.is_admin
    return redirect("home" if has_demoted_self else "users")


@allow_roles(Role.ADMIN)
@require_POST
def revoke_link(request: Request, pk: int) -> HttpResponse:
    services.list_valid_links().filter(pk=pk).delete()
    return redirect("users")


@allow_roles(*ALL_ROLES)
def list_tokens(request: Request) -> HttpResponse:
    """Show the current user's API tokens. On a valid POST, create a token and show its secret."""
    form = TokenForm(request.POST or None)
    secret = ""
    if form.is_valid():
        secret = tokens.issue_token(user=request.user, name=form.cleaned_data["name"])
        form = TokenForm()
    context = {"form": form, "token_secret": secret, "tokens": request.user.tokens.order_by("-pk")}
    return render(request, "accounts/tokens.html", context)


@allow_roles(*ALL_ROLES)
@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    """Delete one of the current user's API tokens. Another user's token gives a 404, even for an admin."""
    get_object_or_404(request.user.tokens, pk=pk).delete()
    return redirect("tokens")


def _render_user_list(
    request: Request, form: InviteForm, link_path: str = "", link_user: User | None = None
) -> HttpResponse:
    """Render the user list. `link_path` is a new link to show: a password reset for `link_user`, or an invitation."""
    context = {
        "form": form,
        "users": User.objects.order_by("-is_active", "username"),
        "roles": list(Role),
        "invitations": services.list_valid_invitations(),
        "reset_user": link_user,
        "new_link_url": request.build_absolute_uri(link_path) if link_path else "",
    }
    return render(request, "accounts/users.html", context)
