"""Tests that need another program say so here."""

import os
import shutil
import sys

import pytest

POSIX_ONLY = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")
LINUX_ONLY = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
WINDOWS_ONLY = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
# False on Linux too, if SPHINX_PORTABLE_POSIX has Sphinx do without Linux's additions, as on macOS.
USES_LINUX_KERNEL = sys.platform == "linux" and not os.environ.get("SPHINX_PORTABLE_POSIX")


def require_tool(name: str) -> str:
    """Return the path of a program, or skip the test by that name.

    Where SPHINX_REQUIRE_TOOLS is set, as in CI, a missing program fails the test instead.
    """
    path = shutil.which(name)
    if path is None:
        if os.environ.get("SPHINX_REQUIRE_TOOLS"):
            pytest.fail(f"{name} is not installed, and SPHINX_REQUIRE_TOOLS is set")
        pytest.skip(f"{name} is not installed")
    return path
