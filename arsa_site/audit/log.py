"""Record audit events. Call these inside the transaction of the audited change, so that both commit or neither."""

import shlex
import sys
from collections.abc import Sequence

from arsa_site.accounts.models import User
from arsa_site.audit.models import Action, Event

_MAX_TEXT_LENGTH = 2_000


def record_event(
    action: Action,
    subject: object,
    *,
    actor: User | None,
    source: str = "",
    roles_before: Sequence[str] = (),
    roles_after: Sequence[str] = (),
) -> None:
    """Record that `actor` performed `action` on `subject`, which is stored as its string form.

    `actor` is None for a command or a periodic task. `source` is the URL or the command line.
    """
    Event.objects.create(
        action=action,
        subject=_sanitise_text(str(subject)),
        actor=actor,
        source=_sanitise_text(source),
        roles_before=list(roles_before),
        roles_after=list(roles_after),
    )


def record_command(action: Action, subject: object) -> None:
    """Record an action of the running `arsa` command, with no actor and with the command line as its source."""
    record_event(action, subject, actor=None, source=shlex.join(["arsa", *sys.argv[1:]]))


def _sanitise_text(text: str) -> str:
    """Truncate `text`, remove NUL (possible in a URL) and replace non-UTF-8 bytes (possible in a file name)."""
    return text[:_MAX_TEXT_LENGTH].replace("\0", "").encode(errors="replace").decode()
