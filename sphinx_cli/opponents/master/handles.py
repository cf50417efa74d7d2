"""Owns memory that the C library has allocated."""

from ctypes import c_void_p
from weakref import finalize

from sphinx_cli.opponents.library import opponents_function


class Handle:
    """A pointer that is freed with this object. Pass the object itself to a C function."""

    def __init__(self, address: int | None, free: str) -> None:
        """`free` names the C function that frees it. Raises MemoryError for a null pointer."""
        if not address:
            raise MemoryError
        self.pointer = self._as_parameter_ = c_void_p(address)
        # At exit the system takes the memory back, and another thread may still be using it.
        finalize(self, opponents_function(free, None, c_void_p), self.pointer).atexit = False
