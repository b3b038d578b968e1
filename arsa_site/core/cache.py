"""An in-process cache for expensive values, which can be updated incrementally instead of being rebuilt."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakSet

_all_caches: WeakSet[LRUCache[Any]] = WeakSet()


class LRUCache[T]:
    """A thread-safe cache of the `max_size` most recently used values.

    Threads share the values, so callers must not mutate them.

    >>> cache = LRUCache(max_size=1)
    >>> cache.get("a", build=lambda: 1)
    1
    >>> cache.get("a", build=lambda: 1, refresh=lambda value: value + 10)
    11
    >>> cache.get("b", build=lambda: 2)
    2
    >>> cache.items()
    [('b', 2)]
    """

    def __init__(self, max_size: int) -> None:
        self.max_size = max_size
        self._values: OrderedDict[Hashable, T] = OrderedDict()
        self._key_locks: dict[Hashable, threading.Lock] = {}
        self._lock = threading.Lock()  # guards both dicts, and is not held while a value is computed
        _all_caches.add(self)

    def get(self, key: Hashable, build: Callable[[], T], refresh: Callable[[T], T] = lambda value: value) -> T:
        """Store and return `refresh(cached_value)` if `key` is cached, and `build()` otherwise.

        Calls with the same `key` run one at a time, so concurrent requests build a value only once. None is not cached.
        """
        with self._lock:
            key_lock = self._key_locks.setdefault(key, threading.Lock())
        with key_lock:
            cached_value = self._values.get(key)
            value = build() if cached_value is None else refresh(cached_value)
            with self._lock:
                self._values[key] = value
                self._values.move_to_end(key)
                while len(self._values) > self.max_size:
                    evicted_key, _evicted_value = self._values.popitem(last=False)
                    self._key_locks.pop(evicted_key, None)
        return value

    def items(self) -> list[tuple[Any, T]]:
        """Return the `(key, value)` pairs, from the least to the most recently used."""
        with self._lock:
            return list(self._values.items())


def clear_all_caches() -> None:
    """Remove the values of every `LRUCache` in this process."""
    for cache in _all_caches:
        cache._values.clear()
