"""Finds this machine's paths in text, so that they can be kept from pages, feedback and published logs."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePath

_PART = r"""[^\s/\\<>"'`,;:()\[\]{}]"""
_SLASH = r"[/\\]"
_START = "|".join(
    (
        "file://",
        r"(?<![\w.])(?:~\w*|\.\.?)/",
        r"\b[A-Za-z]:[/\\](?!/)",
        rf"(?<=[0-9]m)/{_PART}+/",  # after a terminal's colour code
        "/(?:home|Users|root|tmp|mnt)/",
        rf"(?<![\w/])/+{_PART}+/",  # two parts at least, so that a closing tag is not taken for a path
    )
)
# A folder's name may have spaces: take in the next few words if a slash follows inside the last of them.
_REST = rf"(?:{_PART}|{_SLASH}|(?: {_PART}+){{1,3}}{_SLASH})*"
_WEB_ADDRESS = r"https?://\S+"


class LocalPaths:
    """Recognises paths by their form, and the `known` ones and their folders whatever they hold."""

    def __init__(self, known: Iterable[str | PurePath] = ()) -> None:
        paths = [path for path in map(PurePath, known) if path.is_absolute()]
        folders = {str(folder) for path in paths for folder in (path, *path.parents) if len(folder.parts) > 2}
        # No pattern can tell where a path with spaces or brackets ends.
        starts = [*map(re.escape, sorted(folders, key=len, reverse=True)), _START]
        self._pattern = re.compile(rf"({_WEB_ADDRESS})|({'|'.join(starts)}){_REST}")

    def replace(self, text: str, stand_in: Callable[[str, str], str]) -> str:
        """Return `text` with `stand_in(path, start)` for each path. `start` is the part that gave it away."""
        if "/" not in text and "\\" not in text:
            return text
        return self._pattern.sub(lambda found: found[1] or stand_in(found[0], found[2]), text)
