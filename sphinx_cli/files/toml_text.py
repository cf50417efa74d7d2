"""Turns a TOML file into plain tables, and explains what is wrong with its text."""

import re
import tomllib
from pathlib import Path
from typing import Any, Final

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.process.system import IS_WINDOWS
from sphinx_cli.text import decode_text, printable, shorten

_ODD_SPACES: Final = {0xA0: " ", 0x202F: " ", 0x200B: ""}
_LARGEST_NUMBER_BITS: Final = 14_000  # Python refuses to print a number that is much longer

# The closing quotation marks are optional, so that text which is not closed is scanned only once.
_TOKEN: Final = re.compile(
    r"""(?P<comment>(?:\#.*+\s*+)++)
      | (?P<text>"{3}(?:[^\\"]++|\\[\s\S]|"(?!""))*+"{0,5} | '{3}(?:[^']++|'(?!''))*+'{0,5}
               | "(?:[^\\"\n]++|\\.)*+"? | '[^'\n]*+'?)
      | (?P<word>[\w+:-]++)
      | (?P<sign>[.=\[{])""",
    re.VERBOSE,
)
_PATH_KEYS: Final = ("folder", "board", "out", "bot_folders", "readable")
_COMMAND_KEYS: Final = ("run", "build", "command")
_ESCAPE_IN_PATH: Final = re.compile(r"[^\s\\](\\[bfnrt])")
_DRIVE: Final = re.compile(r"""["'][A-Za-z]:[\\/]""")


@frozen
class TypedNumber:
    """A TOML float as it was typed, so that `1.10` can stay `1.10` and `2.000` be told from `2`."""

    text: str

    def __repr__(self) -> str:
        return self.text


def read_table(path: Path) -> dict[str, Any]:
    """Return the file's top-level table, with floats as `TypedNumber`. Raises InputError."""
    data = _read(path)
    try:
        text = _with_plain_line_ends(decode_text(data))
        _scan(text)
        table = _parse(text)
        _check_values(table, limits.FILE_NESTING)
    except ValueError as problem:
        raise InputError(f"{printable(str(path))}{problem}") from None
    return table


def _read(path: Path) -> bytes:
    shown = shorten(printable(str(path)), 300)
    try:
        if path.is_dir():
            raise InputError(f"{shown} is a folder. Name a TOML file.")
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror}. Check the path.") from None
    if len(data) > limits.FILE_BYTES:
        most = limits.FILE_BYTES // limits.MIB
        raise InputError(f"{shown} is larger than the limit of {most} MiB. Is it the right file?")
    return data


def _with_plain_line_ends(text: str) -> str:
    """Return the text with LF line ends, and without the end-of-file mark that DOS tools add."""
    text = text.rstrip("\x1a")
    return re.sub(r"\r++\n?", lambda end: "\n" if end[0][-1] == "\n" else "\n" * len(end[0]), text)


def _scan(text: str) -> None:
    """Refuse what `tomllib` would take seconds to read, and Windows paths that it would misread."""
    key = previous = ""
    count = depth = 0
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "comment":
            continue
        word, count = token[0], count + 1
        if count > limits.FILE_TOKENS:
            raise ValueError(
                f" holds more than the limit of {limits.FILE_TOKENS:,} keys, values and brackets. "
                "Is it the right file?"
            )
        if word == ".":
            depth += 1
        elif previous != ".":
            depth = 0
        if depth > limits.FILE_NESTING:
            raise _too_deep()
        if word == "=":
            key = previous.strip("\"'").lower().replace("-", "_")
        elif token.lastgroup == "text" and (problem := _path_problem(key, word, previous != "=")):
            line = text.count("\n", 0, token.start()) + 1
            raise ValueError(f": line {line}: {shorten(printable(word), 100)} {problem}")
        previous = word


def _path_problem(key: str, literal: str, in_list: bool) -> str | None:
    # A command that quotes some of its words may hold a script, in which an escape is meant.
    is_plain_command = key in _COMMAND_KEYS and not in_list and not re.search("[\"']", literal[1:-1])
    if key not in _PATH_KEYS and not is_plain_command:
        return None
    if literal.startswith('"') and (escape := _ESCAPE_IN_PATH.search(literal)):
        return (
            f"has a backslash between double quotes, where {escape[1]} is a control character. "
            "Write paths with / or between 'single quotes'."
        )
    if not IS_WINDOWS and _DRIVE.match(literal):
        return "begins with a Windows drive letter. Write the path from this file's folder, with /."
    return None


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=TypedNumber)
    except RecursionError:
        raise _too_deep() from None
    except tomllib.TOMLDecodeError as error:
        # Text pasted from a web page. This is tried only on failure, as these spaces are legal in a string.
        if (plain := text.translate(_ODD_SPACES)) != text:
            _scan(plain)
            return _parse(plain)
        reason = printable(str(error))
        reason = reason if len(reason) < 200 else f"{reason[:100]}...{reason[-60:]}"
        raise ValueError(f" is not valid TOML: {reason}{_syntax_help(reason, text)}") from None
    except ValueError:
        raise _too_long_number() from None


def _syntax_help(reason: str, text: str) -> str:
    place = re.search(r"\(at line (\d+), column \d+\)$", reason)
    lines = text.split("\n")
    line = lines[min(int(place[1]), len(lines)) - 1][:1000] if place else lines[-1][:1000]
    if re.search("[“”‘’„]", line):
        fix = 'Use straight quotation marks (").'
    elif line.lstrip().startswith("```"):
        fix = "Remove the lines with ```, which came with text that was pasted."
    elif "\\" in line:
        fix = "A backslash between double quotes is an escape. Write paths with / or between 'single quotes'."
    elif "overwrite" in reason or "twice" in reason:
        fix = "Give each key and table once; each bot starts with [[bots]], in double brackets."
    elif re.search(r"=\s*[+-]?\d+[, ']\d", line):
        fix = "Write a number with no separator between thousands, and with a point for decimals: 2000, 0.5."
    elif re.search(r"[=\[,]\s*0\d", line):
        fix = 'A number cannot begin with 0. Remove the zero, or write it as text, such as "007".'
    elif "=" not in text and not text.isascii():
        return ". If it is a TOML file, save it as UTF-8."
    elif not place and "=" not in line:
        return ". Look for a bracket or a quotation mark that is not closed."
    else:
        fix = 'Write key = value, with text in "quotes" and true or false in lower case.'
    return f"\n    {shorten(printable(line.strip()), 100)}\n{fix}"


def _check_values(value: object, levels: int) -> None:
    if isinstance(value, int) and value.bit_length() > _LARGEST_NUMBER_BITS:
        raise _too_long_number()
    if isinstance(value, dict | list):
        if levels == 0:
            raise _too_deep()
        for item in value.values() if isinstance(value, dict) else value:
            _check_values(item, levels - 1)


def _too_deep() -> ValueError:
    return ValueError(f": values are nested deeper than the limit of {limits.FILE_NESTING} levels.")


def _too_long_number() -> ValueError:
    return ValueError(" holds a number with thousands of digits. Use a smaller one.")
