"""The folders in which Sphinx keeps a user's own files, outside any project."""

import os
from pathlib import Path

import platformdirs

_APP_NAME = "sphinx-referee"


def cache_folder() -> Path:
    """Return the folder for files that Sphinx can make again. It may not exist yet."""
    return _xdg_folder("XDG_CACHE_HOME") or platformdirs.user_cache_path(_APP_NAME, appauthor=False)


def state_folder() -> Path:
    """Return the folder for files that must be kept, such as saved games. It may not exist yet."""
    return _xdg_folder("XDG_STATE_HOME") or platformdirs.user_state_path(_APP_NAME, appauthor=False)


def state_folders() -> list[Path]:
    """Return every folder to search for kept files. On macOS, games of format 1 lie in the Linux folder."""
    linux = _xdg_folder("XDG_STATE_HOME") or Path(os.path.expanduser("~/.local/state"), _APP_NAME)
    return list(dict.fromkeys([state_folder(), linux]))


def _xdg_folder(variable: str) -> Path | None:
    """These variables apply on every system, whereas platformdirs ignores them on Windows."""
    base = os.environ.get(variable)
    return Path(base, _APP_NAME) if base else None
