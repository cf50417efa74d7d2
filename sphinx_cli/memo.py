"""A cache for the referee's hot path. Everywhere else, use `functools.lru_cache`."""

from collections.abc import Callable
from typing import Final, TypeVar

CAPACITY: Final = 1 << 15
Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A dictionary that computes a missing value, and empties itself when it is full.

    A hit is one lookup with no function call. With `lru_cache`, the referee's work takes a quarter longer.
    """

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        if len(self) >= CAPACITY:
            self.clear()
        value = self[key] = self._compute(key)
        return value
