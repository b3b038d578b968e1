"""The models for users, one-time links and API tokens."""

from collections.abc import Iterable
from typing import override

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    """A set of permissions. A user can have several roles, each stored in a boolean column `is_<role>`."""

    ADMIN = "admin", _("Admin")
    LINGUIST = "linguist", _("Linguist")
    ANNOTATOR = "annotator", _("Annotator")
    RESEARCHER = "researcher", _("Researcher")


def get_role_labels(roles: Iterable[str]) -> list[str]:
    """Return the translated name of each role value in `roles`."""
    return [str(Role(role).label) for role in roles]


class UserManager(BaseUserManager["User"]):
    """Look up usernames case-insensitively at login."""

    @override
    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    """An account. Its roles determine which pages and API actions it can use."""

    username = models.CharField(_("Username"), max_length=80, unique=True, validators=[UnicodeUsernameValidator()])
    is_active = models.BooleanField(default=True)
    is_admin = models.BooleanField(default=False)
    is_linguist = models.BooleanField(default=False)
    is_annotator = models.BooleanField(default=False)
    is_researcher = models.BooleanField(default=False)
    language = models.CharField(max_length=10, blank=True, db_default="")  # blank until the user selects one
    joined = models.DateTimeField(auto_now_add=True)

    objects = UserManager()
    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="unique_lowercase_username",
                violation_error_message=_("A user with this username already exists."),
            )
        ]

    @property
    def roles(self) -> list[Role]:
        return [role for role in Role if getattr(self, f"is_{role}")]

    @roles.setter
    def roles(self, roles: list[Role]) -> None:
        for role in Role:
            setattr(self, f"is_{role}", role in roles)

    @property
    def can_view_labels(self) -> bool:
        """Whether the user may view labels and predictions. A user who only annotates must label blind."""
        return self.is_admin or self.is_linguist or self.is_researcher


class Link(models.Model):
    """A one-time link: a password reset link for `user` or, if `user` is null, an invitation with `roles`."""

    token_hash = models.CharField(max_length=64, unique=True)
    roles = models.JSONField(default=list)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    note = models.CharField(max_length=120, blank=True)
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires = models.DateTimeField()
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.note

    @property
    def role_labels(self) -> list[str]:
        return get_role_labels(self.roles)


class Token(models.Model):
    """A personal API token, stored as the hash of its secret. Revoking a token deletes its row."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(_("Name"), max_length=120)
    token_hash = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
