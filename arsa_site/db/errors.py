"""Recognise failures of the database or the disk, as opposed to bugs, and define the messages that explain them."""

import errno
import sqlite3
from collections.abc import Iterator

from django.db import InterfaceError, OperationalError

from arsa_site.core.messages import gettext_noop as _

DISK_FULL_MESSAGE = _(
    "The server’s disk is full, so your change was not saved. Existing data is not affected. Free some disk "
    "space and try again."
)
DATABASE_UNAVAILABLE_MESSAGE = _(
    "The database is not responding. Existing data is not affected. Try again in a moment. If the problem "
    "persists, ask the server administrator to check the database and its disk."
)
INVALID_VALUE_MESSAGE = _("The input contains a value that cannot be stored or searched for, such as a NUL character.")
_POSTGRESQL_DISK_FULL_STATE = "53100"
_SQLITE_DISK_FULL_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)


def _iter_exception_chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield `error`, and then each exception that caused it or was being handled when it was raised."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def is_disk_full(error: BaseException | None) -> bool:
    """Return whether `error` or one of its causes reports a full disk or an exceeded disk quota."""
    return any(
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorcode", None) in _SQLITE_DISK_FULL_CODES
        or getattr(cause, "sqlstate", None) == _POSTGRESQL_DISK_FULL_STATE
        for cause in _iter_exception_chain(error)
    )


def is_transient_error(error: BaseException | None) -> bool:
    """Return whether `error` is a lost database connection or a lock timeout, so that a retry may succeed."""
    if not isinstance(error, OperationalError | InterfaceError) or is_disk_full(error):
        return False
    # SQLite raises OperationalError for permanent failures too, such as a missing table. Only SQLITE_BUSY is transient.
    return getattr(error.__cause__, "sqlite_errorcode", sqlite3.SQLITE_BUSY) == sqlite3.SQLITE_BUSY
