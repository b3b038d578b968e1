"""Serialise transactions that read and then write the same data.

SQLite allows one write transaction at a time. PostgreSQL allows many, so there a transaction acquires a named advisory
lock, and waits only for transactions that use the same name.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

# A blocked SQLite writer polls with growing sleeps, and can starve for seconds. Threads wait on this lock instead.
_sqlite_thread_lock = threading.Lock()


@contextmanager
def acquire_write_lock(name: str = "") -> Iterator[None]:
    """Open a transaction that holds the lock `name` until the outermost transaction ends.

    SQLite ignores `name` and locks the whole database. On PostgreSQL, an empty `name` acquires no lock.
    """
    is_sqlite = connection.vendor == "sqlite"
    thread_lock = _sqlite_thread_lock if is_sqlite and not connection.in_atomic_block else nullcontext()
    with thread_lock, transaction.atomic():
        if name and not is_sqlite:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
        yield
