"""Caching for frozen values: `cached` for one value's own work, and a `Memo` for work that its relatives share.
A `Shelf` is for bytes that the whole process shares."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class cached(Generic[T]):
    """A cached property for frozen dataclasses. Unlike Python 3.11's, it has no lock for all threads to wait at."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        result = self.compute(instance)
        object.__setattr__(instance, self.compute.__name__, result)
        return result


class Memo:
    """Recent results, by name and key. A key holds all that its result depends on, so no entry goes out of date."""

    def __init__(self) -> None:
        self._results: dict[str, dict[Hashable, Any]] = {}

    def get(self, name: str, key: Hashable, compute: Callable[[], T], most: int = 1) -> T:
        """Of the results of one name, the `most` last used are kept."""
        results = self._results.setdefault(name, {})
        result = results.pop(key, None)
        results[key] = result = compute() if result is None else result
        if len(results) > most:
            results.pop(list(results)[0], None)  # noqa: RUF015 (another thread may add one meanwhile)
        return result

    def has(self, name: str, key: Hashable) -> bool:
        return key in self._results.get(name, ())


class Shelf:
    """The results last used, up to `most` bytes in all."""

    def __init__(self, most: int) -> None:
        self._results, self._room, self._lock = OrderedDict[Hashable, bytes](), most, threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], bytes]) -> bytes:
        result = self._results.get(key) or compute()
        with self._lock:
            self._room += len(self._results.pop(key, b"")) - len(result)
            self._results[key] = result
            while self._room < 0:
                self._room += len(self._results.popitem(last=False)[1])
        return result
