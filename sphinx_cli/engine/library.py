"""Loads the compiled libraries."""

from collections.abc import Callable
from ctypes import CDLL
from functools import cache
from pathlib import Path
from typing import Any

from sphinx_cli.errors import SphinxError
from sphinx_cli.process import system


@cache
def load_library(folder: Path, name: str) -> CDLL:
    """Return the library that tools/build_engine.py built into a package's folder."""
    try:
        return CDLL(str(folder / f"{name}{system.LIBRARY_SUFFIX}"))
    except OSError as error:
        raise SphinxError(
            f"The compiled engine cannot be loaded ({error}). Install Sphinx again, or run `make` in a clone."
        ) from None


def declare(library: CDLL, name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """Return a C function that checks its arguments against these ctypes types. It releases the GIL."""
    function = library[name]
    function.restype, function.argtypes = result, parameters
    return function


def rules_function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """Return a function of `sphinx.h`, as `declare` does."""
    return declare(load_library(Path(__file__).parent, "libsphinx"), name, result, *parameters)
