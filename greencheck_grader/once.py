"""Work that several threads ask for and only one does."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """Values by key. Threads wait for the same key, and never for each other's."""

    def __init__(self) -> None:
        self.known: dict[Hashable, Value] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self.known:
                self.known[key] = compute()
            return self.known[key]


class once(Generic[Value]):
    """A cached property. Before Python 3.12 the standard one holds one lock for all instances."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        memo: Memo[Value] = vars(instance).get("_once") or vars(instance).setdefault("_once", Memo())
        value = memo.get(self, lambda: self._compute(instance))
        vars(instance)[self._compute.__name__] = value
        return value
