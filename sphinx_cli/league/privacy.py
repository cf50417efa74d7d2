"""Takes local paths and secrets out of text that goes to an entrant."""

import re
from collections.abc import Iterable
from pathlib import Path

from sphinx_cli.local_paths import LocalPaths
from sphinx_cli.text import printable_lines


class Scrubber:
    """A function from text to text. Paths in the entrant's own folders become relative, to stay useful."""

    def __init__(self, own: Iterable[Path], private: Iterable[Path], secrets: Iterable[str] = ()) -> None:
        self._replacements = dict.fromkeys(secrets, "[hidden]")
        for path in sorted(map(str, _spellings(own)), key=len, reverse=True):
            self._replacements |= {f"{path}/": "", f"{path}\\": "", path: "."}
        self._paths = LocalPaths(_spellings([*private, Path.home()]))

    def __call__(self, text: str) -> str:
        """Return the text without local paths, secrets and escape codes."""
        for old, new in self._replacements.items():
            text = text.replace(old, new)
        return self._paths.replace(printable_lines(text), _stand_in)


def _stand_in(path: str, start: str) -> str:
    """Keep a file's name, which says what is meant. A program such as /usr/bin/cc needs no more."""
    if path.startswith("."):
        return path
    name = re.split(r"[/\\]", path.removeprefix(start))[-1]
    return name if path.endswith(f"/bin/{name}") else f".../{name}"


def _spellings(paths: Iterable[Path]) -> set[Path]:
    return {spelling for path in paths for spelling in (path.absolute(), path.resolve())}
