"""The forms for accounts, invitations, passwords and API tokens."""

from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm, PasswordChangeForm
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from arsa_site.accounts.models import Role, User


class JoinForm(BaseUserCreationForm):
    """The username and password of a new user who follows an invitation."""

    class Meta:
        model = User
        fields = ["username"]


class PasswordForm(PasswordChangeForm):
    """A password change, with the option to revoke the user's API tokens if there are any."""

    revoke_tokens = forms.BooleanField(label=_("Also revoke my API tokens"), required=False, initial=True)

    def __init__(self, user: User, *args: Any, **options: Any) -> None:
        super().__init__(user, *args, **options)
        if not user.tokens.exists():
            del self.fields["revoke_tokens"]


class RolesForm(forms.Form):
    """A selection of at least one role."""

    roles = forms.MultipleChoiceField(
        label=_("Roles"),
        choices=Role.choices,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": _("Choose at least one role.")},
    )


class InviteForm(RolesForm):
    """The roles of an invitation, and a note that identifies its recipient."""

    note = forms.CharField(label=_("Invitee’s name"), max_length=120, required=False)
    field_order = ["note", "roles"]


class TokenForm(forms.Form):
    """The name of a new API token."""

    name = forms.CharField(label=_("Name"), max_length=120)


def get_attempted_username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Return the case-folded username of a login attempt, under which django-axes counts failures.

    Usernames are case-insensitive, so all case variants of a username must share one counter.
    """
    username = (credentials or {}).get("username") or request.POST.get("username", "")
    return User.normalize_username(username.strip()).casefold()
