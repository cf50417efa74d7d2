"""Loads the opponents' compiled library, which also holds the C of `analysis` and `envs`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sphinx_cli.engine.library import declare, load_library


def opponents_function(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """Return a C function that checks its arguments against these ctypes types. It releases the GIL."""
    return declare(load_library(Path(__file__).parent, "libsphinx_opponents"), name, result, *parameters)
