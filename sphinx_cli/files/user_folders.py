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


def cache_folders() -> list[Path]:
    """Return every folder to search for cached files: `cache_folder()`, then the first release's."""
    return _with_first_release(cache_folder(), "XDG_CACHE_HOME", "~/.cache")


def state_folders() -> list[Path]:
    """Return every folder to search for kept files: `state_folder()`, then the first release's."""
    return _with_first_release(state_folder(), "XDG_STATE_HOME", "~/.local/state")


def _xdg_folder(variable: str) -> Path | None:
    """These variables apply on every system, whereas platformdirs ignores them on Windows."""
    base = os.environ.get(variable)
    return Path(base, _APP_NAME) if base else None


def _with_first_release(current: Path, variable: str, default: str) -> list[Path]:
    """The first release used the Linux folders on macOS too."""
    earlier = _xdg_folder(variable) or Path(os.path.expanduser(default), _APP_NAME)
    return [current] if earlier == current else [current, earlier]
