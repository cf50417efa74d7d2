"""What versions need from git: the commit that a folder is at, and its files at another revision."""

import os
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx_cli.entrants.contents import Contents
from sphinx_cli.entrants.store import Store
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, find_bot_file
from sphinx_cli.names import listed
from sphinx_cli.records.run import Copy
from sphinx_cli.text import printable

_SUBMODULE_MODE = "160000"


def commit_of(folder: Path) -> tuple[str | None, bool]:
    """Return the commit that is checked out, if there is one, and whether the folder differs from it."""
    if any(os.path.exists(above / ".git") for above in (folder, *folder.parents)):
        with suppress(InputError):
            return _git(folder, "rev-parse", "HEAD"), bool(_git(folder, "status", "--porcelain", "--", "."))
    return None, False


def date_of(folder: Path, commit: str) -> datetime:
    """Return when a commit of the folder's repository was made."""
    return datetime.fromtimestamp(
        int(_git(_top_of(folder), "rev-list", "-1", "--timestamp", commit).split()[0]), UTC
    )


def copy_at(folder: Path, revision: str, warn: Callable[[str], None]) -> Copy:
    """Store the folder as it was at a revision, and return that copy. Raises InputError."""
    top = _top_of(folder)
    try:
        commit = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    except InputError:
        raise InputError(
            printable(f"The repository {top} has no revision '{revision}'. ")
            + "Check the spelling. A fresh clone knows other branches as origin/NAME, once they are fetched."
        ) from None
    inner, where = folder.relative_to(top), printable(f"At {revision}, {folder.name}")
    with TemporaryDirectory(prefix="sphinx-git-") as scratch:
        # With an index of its own, git touches neither the work tree nor what is staged. The whole tree is
        # checked out, since the bot may use files outside its folder.
        tree, index = Path(scratch, "tree"), {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        _git(top, "read-tree", commit, env=index)
        _git(top, "checkout-index", "--all", f"--prefix={tree.as_posix()}/", env=index)
        if not (os.path.isdir(tree / inner) and find_bot_file(tree / inner)):
            raise InputError(f"{where} has no {BOT_FILE}. Commit the bot, or name a later revision.")
        then = Contents(tree / inner)
        for name, entry in then.others.items():
            path = Path(os.path.normpath(folder / name))
            # Git keeps no empty folder, so one that it checks out is a submodule.
            if entry.kind == "folder" and _git(top, "ls-tree", commit, str(path)).startswith(_SUBMODULE_MODE):
                raise InputError(
                    f"{where} needs the submodule {printable(name)}, which git does not keep with it. "
                    "Check that revision out with `git worktree add`, and name the folder."
                )
            if entry.kind == "link" and Path(entry.value).is_absolute() and not os.path.exists(entry.value):
                raise InputError(
                    f"{where} has the link {printable(name)}, which leads out of the repository."
                )
        if os.path.isdir(folder) and find_bot_file(folder):
            now = Contents(folder)
            then.others |= {name: entry for name, entry in now.others.items() if entry.kind == "environment"}
            if unknown := _not_in_git(top, folder, sorted(now.files.keys() - then.files.keys())):
                warn(f"{where} plays without {listed(unknown)}, which git does not keep.")
        return Copy(digest=Store().add(then), commit=commit, is_past=True)


def _top_of(folder: Path) -> Path:
    """Return the work tree that holds a folder, or that held it before it was deleted."""
    nearest = next(above for above in (folder, *folder.parents) if above.is_dir())
    return Path(os.path.realpath(_git(nearest, "rev-parse", "--show-toplevel")))


def _not_in_git(top: Path, folder: Path, names: list[str]) -> list[str]:
    """Return those of the files that no revision can have: ignored ones, and any outside the repository."""
    paths = {name: Path(os.path.realpath(folder / name)) for name in names}
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    ignored = [top / name for name in _git(top, *listing).split("\0") if name] if names else []
    return [
        name
        for name, path in paths.items()
        if not path.is_relative_to(top) or any(map(path.is_relative_to, ignored))
    ]


def _git(folder: Path, *arguments: str, env: Mapping[str, str] | None = None) -> str:
    command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(
            command,
            env=os.environ | dict(env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except (OSError, ValueError):
        raise InputError("`git` could not be started. Install it, and check the revision.") from None
    if done.returncode:
        raise InputError(printable(f"git failed in {folder}: {os.fsdecode(done.stderr).strip()}"))
    return os.fsdecode(done.stdout).rstrip("\r\n")
