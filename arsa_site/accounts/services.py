"""Changes to accounts: invitations, passwords, roles and deactivation. Each change is recorded in the audit log.

An `actor` is the admin who requests a change, or None for a command on the server. A function that takes one raises
PermissionDenied if the actor is not an active admin.
"""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from axes.utils import reset as reset_lockouts
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from arsa_site.accounts.models import Link, Role, User
from arsa_site.audit import log
from arsa_site.audit.models import Action
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db.locks import acquire_write_lock

INVITATION_LIFETIME = timedelta(days=7)
PASSWORD_LINK_LIFETIME = timedelta(days=1)
_LOCK_NAME = "accounts"  # one lock for all accounts, so that two admins cannot demote each other concurrently


def list_active_admins() -> QuerySet[User]:
    return User.objects.filter(is_admin=True, is_active=True).order_by("pk")


def list_valid_links() -> QuerySet[Link]:
    """Return the invitations and password reset links that are neither used nor expired."""
    return Link.objects.filter(used_at=None, expires__gt=timezone.now())


def list_valid_invitations() -> QuerySet[Link]:
    """Return the invitations that are neither used nor expired, in order of expiry."""
    return list_valid_links().filter(user=None).order_by("expires", "pk")


def find_link(token: str) -> Link | None:
    """Return the link whose URL contains `token`, or None if it is unknown, used or expired."""
    return list_valid_links().filter(token_hash=hash_token(token)).first()


@acquire_write_lock(_LOCK_NAME)
def create_invitation(*, roles: Sequence[str], note: str, actor: User | None) -> str:
    """Create a one-time link for a new account with `roles`, and return its URL path.

    Only the hash of the link's token is stored, so the path cannot be retrieved later.
    """
    _require_active_admin(actor)
    link = Link(roles=[role for role in Role.values if role in roles], note=note, created_by=actor)
    # The first admin's invitation has no actor. It is recreated at every start until it is used, so it is not logged.
    if actor:
        log.record_event(Action.INVITE, note, actor=actor, roles_after=link.roles)
    return _issue_link(link, INVITATION_LIFETIME)


@acquire_write_lock(_LOCK_NAME)
def create_password_link(*, user: User, actor: User | None) -> str:
    """Create a password reset link for `user`, replacing any earlier one, and return its URL path.

    The current password remains valid until the link is used. Raise InputError if `user` is deactivated.
    """
    _require_active_admin(actor)
    if not User.objects.filter(pk=user.pk, is_active=True).exists():
        raise InputError(_("Activate this account first."))
    _delete_password_links(user)
    log.record_event(Action.PASSWORD_LINK, user, actor=actor)
    return _issue_link(Link(user=user, created_by=actor), PASSWORD_LINK_LIFETIME)


def create_admin_link(admin: User | None = None) -> str:
    """Return the URL path of a new password reset link for `admin`.

    If `admin` is None, return an invitation with every role for the first admin, and delete earlier links that have
    no creator.
    """
    if admin:
        return create_password_link(user=admin, actor=None)
    list_valid_links().filter(created_by=None).delete()
    return create_invitation(roles=Role.values, note="", actor=None)


@acquire_write_lock(_LOCK_NAME)
def redeem_link(*, link: Link, user: User) -> None:
    """Mark `link` as used, save `user`, and clear the login lockouts of the username.

    For an invitation `user` is a new, unsaved user. For a password reset link it is the link's user, with the new
    password set. Raise InputError if the link is not valid or the username is taken.
    """
    if not list_valid_links().filter(pk=link.pk).update(used_at=timezone.now()):
        raise InputError(_("This link has already been used."))
    if link.user:
        # Anyone who knew the old password could have created an API token.
        _save_password(user, revoke_tokens=True)
        log.record_event(Action.PASSWORD_RESET, user, actor=user)
    elif user.username.casefold() in map(str.casefold, User.objects.values_list("username", flat=True)):
        raise InputError(_("A user with this username already exists."))
    else:
        user.roles = link.roles
        user.save()
        log.record_event(Action.JOIN, link.note or user, actor=user, roles_after=link.roles)
    reset_lockouts(username=user.username.casefold())


@acquire_write_lock(_LOCK_NAME)
def change_password(*, user: User, revoke_tokens: bool) -> None:
    """Save the password that is already set on `user`, and delete the user's API tokens if `revoke_tokens` is true."""
    _save_password(user, revoke_tokens=revoke_tokens)
    log.record_event(Action.PASSWORD_CHANGE, user, actor=user)


@acquire_write_lock(_LOCK_NAME)
def change_access(*, user: User, actor: User, roles: Sequence[str] | None = None, active: bool | None = None) -> User:
    """Set the `roles` and the `active` flag of `user`, skipping either if it is None, and return the reloaded user.

    A user who ends up not being an active admin loses the unused links that they created. Raise InputError, and
    change nothing, if no active admin would remain.
    """
    _require_active_admin(actor)
    user = User.objects.get(pk=user.pk)
    previous_roles = user.roles
    was_active = user.is_active
    if roles is not None:
        user.roles = [Role(role) for role in roles]
    if active is not None:
        user.is_active = active
    user.save(update_fields=["is_active", *(f"is_{role}" for role in Role)])
    if not list_active_admins().exists():
        raise InputError(_("At least one active admin is required. Give another user the admin role first."))
    if user.roles != previous_roles:
        log.record_event(Action.ROLES, user, actor=actor, roles_before=previous_roles, roles_after=user.roles)
    if user.is_active != was_active:
        log.record_event(Action.ACTIVATE if user.is_active else Action.DEACTIVATE, user, actor=actor)
    if not user.is_active:
        _revoke_credentials(user)
    if not (user.is_active and user.is_admin):
        list_valid_links().filter(created_by=user).delete()
    return user


def hash_token(token: str) -> str:
    """Return the SHA-256 hex digest under which the secret of a link or an API token is stored."""
    return hashlib.sha256(token.encode()).hexdigest()


def _require_active_admin(actor: User | None) -> None:
    """Raise PermissionDenied if `actor` is a user who is not an active admin in the database."""
    # The view checked the role before the lock was acquired. A concurrent request may have removed it since.
    if actor and not list_active_admins().filter(pk=actor.pk).exists():
        raise PermissionDenied


def _delete_password_links(user: User) -> None:
    list_valid_links().filter(user=user).delete()


def _save_password(user: User, *, revoke_tokens: bool) -> None:
    """Save only the password of `user`, and delete the user's password reset links and, optionally, API tokens.

    This invalidates all of the user's sessions, because each session stores a hash of the password.
    """
    user.save(update_fields=["password"])
    _delete_password_links(user)
    if revoke_tokens:
        user.tokens.all().delete()


def _revoke_credentials(user: User) -> None:
    """Delete the sessions, API tokens and password reset links of `user`, so that reactivation restores none."""
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    session_keys = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    sessions.filter(pk__in=session_keys).delete()
    user.tokens.all().delete()
    _delete_password_links(user)


def _issue_link(link: Link, lifetime: timedelta) -> str:
    """Save `link` with a random token that expires after `lifetime`, and return the URL path that contains it."""
    token = secrets.token_urlsafe(32)
    link.token_hash = hash_token(token)
    link.expires = timezone.now() + lifetime
    link.save()
    return reverse("join", args=[token])
