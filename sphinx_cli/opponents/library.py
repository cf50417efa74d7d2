"""Loads the opponents' compiled library, which also holds the C of `analysis` and `envs`."""

from collections.abc import Callable
from ctypes import c_void_p
from pathlib import Path
from typing import Any
from weakref import finalize

from sphinx_cli.engine.library import declare, load_library


def opponents_function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """Return a C function that checks its arguments against these ctypes types. It releases the GIL."""
    return declare(load_library(Path(__file__).parent, "libsphinx_opponents"), name, result, *parameters)


class Handle:
    """A pointer that is freed with this object. Pass the object itself to a C function."""

    def __init__(self, address: int | None, free: str) -> None:
        """`free` names the C function that frees it. Raises MemoryError for a null pointer."""
        if not address:
            raise MemoryError
        self.pointer = self._as_parameter_ = c_void_p(address)
        # At exit the system takes the memory back, and another thread may still be using it.
        finalize(self, opponents_function(free, None, c_void_p), self.pointer).atexit = False
