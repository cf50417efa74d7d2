"""A table that fills itself, for the referee's hot path."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A hit costs one dict lookup, about half of what `functools.lru_cache` takes."""

    def __init__(self, compute: Callable[[Key], Value], capacity: int = 1 << 15) -> None:
        self._compute = compute
        self._capacity = capacity

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._capacity:
            self.clear()
        value = self[key] = self._compute(key)
        return value
