"""Finds every copy of the built-in opponents that a confined entry could otherwise reach."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import sphinx_cli
from sphinx_cli.files.user_folders import cache_folder

# In the package: the opponents and what exposes them. Another installed version may have them in `players`.
_FORBIDDEN = {"opponents", "analysis", "envs", "players"}
# Beside the package, in a checkout: its history, object files and wheels.
_CHECKOUT_COPIES = (".git", "build", "dist")
# From the root of a checkout or of a Python installation to a copy of the package.
_PACKAGE_PATTERNS = (
    "sphinx_cli",
    "lib/python*/*-packages/sphinx_cli",
    "lib64/python*/*-packages/sphinx_cli",
    "python*/*-packages/sphinx_cli",
)
_ROOT_DEPTH = 2  # how deep such a root may lie in a shown folder, as in ~/.pyenv/versions/3.11.7


def forbidden_copies(folders: Iterable[Path]) -> tuple[set[Path], set[Path]]:
    """Return the real paths to cover, and the paths inside those to show again.

    Each copy of the package is covered whole, and its other parts are shown again. To an entry the
    forbidden parts then do not exist, whereas an empty folder could still be imported.
    """
    packages = {Path(sphinx_cli.__file__).parent.resolve()}.union(*map(_packages_in, folders))
    forbidden = packages | {cache_folder().resolve()}
    for checkout in (package.parent for package in packages):
        if os.path.exists(checkout / "pyproject.toml"):
            forbidden |= {(checkout / name).resolve() for name in _CHECKOUT_COPIES}
    allowed = {part for package in packages for part in package.iterdir() if part.name not in _FORBIDDEN}
    # A package that lies inside something forbidden, such as a checkout's build/, is not shown again.
    allowed = {part for part in allowed if forbidden.isdisjoint(part.parent.parents)}
    return {path for path in forbidden if os.path.exists(path)}, allowed


@cache
def _packages_in(folder: Path) -> frozenset[Path]:
    roots = _folders_below(folder, _ROOT_DEPTH)
    found = (path for root in roots for pattern in _PACKAGE_PATTERNS for path in root.glob(pattern))
    return frozenset(path.resolve() for path in found if os.path.isfile(path / "__init__.py"))


def _folders_below(folder: Path, depth: int) -> Iterator[Path]:
    """Yield a folder and those up to `depth` levels below it, as far as they can be read."""
    if not os.access(folder, os.R_OK | os.X_OK) or not os.path.isdir(folder):
        return
    yield folder
    if depth:
        with os.scandir(folder) as entries:
            children = [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
        for child in children:
            yield from _folders_below(child, depth - 1)
