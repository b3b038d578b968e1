"""Personal API tokens. A request with a token has the current roles of the token's owner."""

import secrets
from datetime import timedelta

from django.utils import timezone

from arsa_site.accounts.models import Token, User
from arsa_site.accounts.services import hash_token

_LAST_USED_RESOLUTION = timedelta(minutes=5)  # so that read-only API requests rarely write to the database


def issue_token(*, user: User, name: str) -> str:
    """Create an API token for `user` and return its secret. Only a hash is stored, so it cannot be retrieved later."""
    secret = f"arsa_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, token_hash=hash_token(secret))
    return secret


def authenticate_token(secret: str) -> User | None:
    """Return the active user who owns the token `secret`, or None. Update the token's `last_used_at` if it is stale."""
    token = Token.objects.select_related("user").filter(token_hash=hash_token(secret), user__is_active=True).first()
    if token is None:
        return None
    if token.last_used_at is None or timezone.now() - token.last_used_at > _LAST_USED_RESOLUTION:
        Token.objects.filter(pk=token.pk).update(last_used_at=timezone.now())
    return token.user
