"""Takes local paths and secrets out of text that goes to an entrant."""

import re
from collections.abc import Iterable
from pathlib import Path

from sphinx_cli.text import printable_lines

_PART = r"""[^\s/\\<>"'`,;:()\[\]{}]+"""
# From the root, with two parts at least. The last part stays: it says which file is meant.
_ABSOLUTE_PATH = re.compile(rf"(?<![\w./\\:-])(?:/|[A-Za-z]:[/\\]+)(?:{_PART}[/\\]+)+")


class Scrubber:
    """A function from text to text. Paths in the entrant's own folders become relative, to stay useful."""

    def __init__(self, own: Iterable[Path], private: Iterable[Path], secrets: Iterable[str] = ()) -> None:
        self._replacements = dict.fromkeys(secrets, "[hidden]")
        # No pattern can tell where a path with spaces ends, so the known ones are listed.
        for path in _spellings([*private, Path.home()]):
            known = [folder for folder in (path, *path.parents) if len(folder.parts) > 2 or folder == path]
            self._replacements |= {str(folder): "..." for folder in known if len(folder.parts) > 1}
        for path in _spellings(own):
            self._replacements |= {f"{path}/": "", f"{path}\\": "", str(path): "."}
        longest_first = sorted(self._replacements, key=len, reverse=True)
        self._known = re.compile("|".join(map(re.escape, longest_first)))

    def __call__(self, text: str) -> str:
        """Return the text without local paths, secrets and escape codes."""
        text = self._known.sub(lambda found: self._replacements[found[0]], text)
        return _ABSOLUTE_PATH.sub(_stand_in, printable_lines(text))


def _stand_in(folders: re.Match[str]) -> str:
    """A program such as /usr/bin/cc is best known by its name alone."""
    return "" if folders[0].endswith("/bin/") else ".../"


def _spellings(paths: Iterable[Path]) -> set[Path]:
    return {spelling for path in paths for spelling in (path.absolute(), path.resolve())}
