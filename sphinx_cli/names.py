"""Names of bots and entrants: finding the one that a user typed, listing them, and naming their files."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from sphinx_cli.errors import InputError
from sphinx_cli.text import is_printable, printable, suggestion

_NAMES_LISTED = 8
_SEPARATORS = re.compile(r"[\s_.,'’-]+")
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)
_FILE_NAME_BYTES = 120


def normalised(name: str) -> str:
    """Return a name in the Unicode form that is stored. macOS completes file names in another."""
    return unicodedata.normalize("NFC", name)


def loose(name: str) -> str:
    """Return a name without its letter case, accents and separators."""
    letters = (
        char for char in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(char)
    )
    return _SEPARATORS.sub("", "".join(letters)) or name


def fitting_names(typed: str, names: Iterable[str]) -> list[str]:
    """Return the names that fit best: exactly, or else but for letter case, or else loosely."""
    known = list(dict.fromkeys(names))
    for form in (normalised, lambda name: normalised(name.casefold()), loose):
        if fitting := [name for name in known if form(name) == form(typed)]:
            return fitting
    return []


def find_name(typed: str, names: Iterable[str], where: str) -> str:
    """Return the one name that fits what was typed, or raise an InputError that begins with `where`."""
    known = list(dict.fromkeys(names))
    fitting = fitting_names(typed, known)
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        advice = f"It could be {' or '.join(fitting)}; type one exactly."
    else:
        advice = suggestion(normalised(typed), known) if known else "There are none yet."
    raise InputError(printable(f"{where}: no bot is named '{typed}'. {advice}"))


def listed(names: Sequence[str]) -> str:
    """Join names for a sentence. A long list is cut, and says how many more there are."""
    shown = [printable(name) for name in names[:_NAMES_LISTED]]
    if len(names) > _NAMES_LISTED:
        shown.append(f"{len(names) - _NAMES_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def file_name(name: str) -> str:
    """Return `name` as a file or folder name that is legal on Linux, macOS and Windows.

    Letters of every script and inner spaces are kept. Different names can give the same result: use
    `file_names` for names that share a folder.
    """
    harmless = "".join(char if is_printable(char) else "_" for char in unicodedata.normalize("NFC", name))
    legal = _NOT_IN_FILE_NAMES.sub("_", harmless).encode()[:_FILE_NAME_BYTES].decode(errors="ignore")
    # Windows drops dots and spaces at the end. A dot at the start hides the file, and a dash makes it a flag.
    legal = re.sub(r"^[ .-]|[ .]$", "_", legal) or "_"
    return f"_{legal}" if _WINDOWS_DEVICE.fullmatch(legal) else legal


def file_names(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """Return a `file_name` for each name, distinct even where letter case is ignored, and from `taken`.

    A name that would collide with an earlier one gains `-2`, `-3` and so on.
    """
    used, result = {name.casefold() for name in taken}, {}
    for name in dict.fromkeys(names):
        candidate = first_choice = file_name(name)
        repeat = 1
        while candidate.casefold() in used:
            repeat += 1
            candidate = f"{first_choice}-{repeat}"
        used.add(candidate.casefold())
        result[name] = candidate
    return result
