"""Confines a process, on Linux. docs/sandbox.md says what that does and does not protect."""

import sys
from functools import cache

from sphinx_cli.errors import InputError
from sphinx_cli.process.sandbox.confinement import Confinement, Sandbox, system_paths

__all__ = ["Confinement", "Sandbox", "open_sandbox", "system_paths"]

_WAYS_OUT = (
    "On Windows, install Sphinx in WSL (`wsl --install`), and on macOS in a Linux virtual machine. "
    "If you trust every bot, --no-sandbox runs them unconfined."
)


@cache
def open_sandbox() -> Sandbox:
    """Return this machine's sandbox. Raise InputError, with the cause and the fix, if it cannot confine."""
    if sys.platform != "linux":
        raise InputError(f"The sandbox needs bubblewrap, which exists only on Linux. {_WAYS_OUT}")
    from sphinx_cli.process.sandbox.bubblewrap import Bubblewrap

    try:
        return Bubblewrap()
    except InputError as error:
        raise InputError(f"{error}\n{_WAYS_OUT}") from None
