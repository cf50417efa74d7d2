"""Confines a process, on Linux. docs/sandbox.md says what that does and does not protect."""

import sys
from functools import cache

from sphinx_cli.errors import InputError
from sphinx_cli.process.sandbox.confinement import Confinement, Sandbox, system_paths

__all__ = ["Confinement", "Sandbox", "open_sandbox", "system_paths"]


@cache
def open_sandbox() -> Sandbox:
    """Return this machine's sandbox. Raise InputError, with the cause and the fix, if it cannot confine."""
    if sys.platform == "linux":
        from sphinx_cli.process.sandbox.bubblewrap import Bubblewrap

        return Bubblewrap()
    where = "a Linux machine or VM"
    if sys.platform == "win32":
        where = "WSL (`wsl --install`), and install Sphinx there"
    raise InputError(f"--sandbox needs bubblewrap, which exists only on Linux. Use {where}.")
