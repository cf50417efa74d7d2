"""Finds the files that a script names, such as the modules that it imports and the data that it opens."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Final

from sphinx_cli import limits
from sphinx_cli.entrants.file_kinds import first_bytes, is_source, is_text, shebang

_BYTES_SCANNED: Final = 256 * limits.KIB  # of each script
_MOST_LOOKUPS: Final = 20_000
_MOST_SEARCH_FOLDERS: Final = 8
_WORD: Final = re.compile(r"(?<![\w./~+-])[\w./~+-]{2,255}+")
_QUOTED: Final = re.compile(r"""["']([^"'\n\0]{1,255}\.\w{1,8})["']""")
_PYTHON_IMPORT: Final = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*|[\w., \t]+)", re.M
)


def named_files(
    scripts: Iterable[Path], folders: Iterable[Path], wanted: Callable[[Path], bool]
) -> dict[Path, bool]:
    """Return the existing files that `scripts` name, and those that these name in turn.

    Names are looked up beside the script, in `folders`, and in the folders that the script names. A file's
    value says whether it was named by an absolute path. Only files that are `wanted` are returned or read.
    This reads text and runs nothing, so it misses a name that a program computes.
    """
    found: dict[Path, bool] = {}
    waiting, shared, lookups = list(scripts), list(folders), 0
    for script in waiting:
        if not (is_source(script) or shebang(script) or not script.suffix) or not is_text(script):
            continue
        names = list(dict.fromkeys(_names_in(script)))
        bases = list(dict.fromkeys([script.parent, script.resolve().parent, *shared]))
        named = (_joined(base, name) for name in names if "/" in name for base in bases)
        bases += [path for path in dict.fromkeys(named) if os.path.isdir(path)][:_MOST_SEARCH_FOLDERS]
        for name in names:
            for path in dict.fromkeys(_joined(base, name) for base in bases):
                lookups += 1
                if lookups > _MOST_LOOKUPS or len(found) >= limits.BOT_OUTSIDE_FILES:
                    return found
                if path not in found and os.path.isfile(path) and wanted(path):
                    found[path] = Path(name).is_absolute()
                    waiting += [] if path in waiting else [path]
    return found


def _names_in(script: Path) -> Iterator[str]:
    text = first_bytes(script, _BYTES_SCANNED).decode(errors="replace")
    text = re.sub(r"(?m)^[ \t]*(#(?!include)|//).*", "", text)  # comments, and the `#!` line
    is_python = script.suffix == ".py" or "python" in "".join(shebang(script))
    if is_python:
        for package, imported in _PYTHON_IMPORT.findall(text):
            for module in re.findall(r"[\w.]+", imported):
                parts = [part for part in f"{package}.{module}".split(".") if part][:16]
                for depth in range(1, len(parts) + 1):
                    yield from (f"{'/'.join(parts[:depth])}{end}" for end in (".py", "/__init__.py"))
    yield from _QUOTED.findall(text)
    for word in _WORD.findall(text):
        if "." in word or "/" in word:
            # `$(dirname "$0")/real.sh` leaves a word with a slash in front, and `require` omits `.js`.
            yield from (word, word.lstrip("/"))
            yield from [f"{word}.js"] if word.startswith(".") else []
    # A shell script names a program beside it through a variable, as in `$here/engine`.
    yield from re.findall(r"\$\w{1,64}/([\w./+-]{1,255})", text)


def _joined(base: Path, name: str) -> Path:
    return Path(os.path.normpath(base / (os.path.expanduser(name) if name.startswith("~/") else name)))
