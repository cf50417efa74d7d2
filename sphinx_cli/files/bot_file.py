"""`bot.toml`, which makes a folder a bot, and the command lines that it and other files hold."""

import os
import posixpath
import re
import shlex
from itertools import chain
from pathlib import Path
from typing import NewType

from attrs import Factory, evolve, frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.files.toml import converter, quoted, read_toml, text_of
from sphinx_cli.process.system import IS_WINDOWS
from sphinx_cli.text import printable

BOT_FILE = "bot.toml"

# The words of a command line. A file gives them as a list, or as one string for `split_command`.
Command = NewType("Command", tuple[str, ...])


@frozen(kw_only=True)
class BotFile:
    """The keys of a `bot.toml`. docs/writing-bots.md explains them."""

    name: str = ""
    run: Command
    build: Command = Command(())
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    writes: list[str] = Factory(list)  # patterns for the files that the bot changes itself
    reads: list[str] = Factory(list)  # paths that its copy needs, beyond those that Sphinx finds
    ignore: list[str] = Factory(list)  # patterns for the files that its copy does not need


def find_bot_file(folder: Path) -> Path | None:
    """Return the folder's `bot.toml`, in any letter case, or None if it has none."""
    spellings = chain([folder / BOT_FILE], folder.glob("[Bb][Oo][Tt].[Tt][Oo][Mm][Ll]"))
    return next(filter(os.path.isfile, spellings), None)


def read_bot_file(path: Path) -> BotFile:
    """Return the contents of a `bot.toml`. Raises InputError."""
    bot, shown = read_toml(path, BotFile), printable(str(path))
    if not bot.run or not bot.run[0]:
        raise InputError(f'{shown}: run: the command is empty. Write one such as "python3 bot.py".')
    for key, items in (("writes", bot.writes), ("reads", bot.reads), ("ignore", bot.ignore)):
        if len(items) > limits.BOT_WRITES_PATTERNS or any(len(item) > limits.KIB for item in items):
            raise InputError(
                f"{shown}: {key}: give at most {limits.BOT_WRITES_PATTERNS} patterns, each of at most "
                f'{limits.KIB:,} characters. One such as "logs" covers a whole folder.'
            )
        if any("\0" in item for item in items):
            raise InputError(f"{shown}: {key}: a path cannot hold a NUL character. Remove it.")
    return evolve(bot, writes=_paths(bot.writes), reads=_paths(bot.reads), ignore=_paths(bot.ignore))


def _paths(items: list[str]) -> list[str]:
    """Return each path in one spelling: `./logs`, `logs/`, `logs\\*` and `logs` all mean that folder."""
    paths = (posixpath.normpath(os.path.expanduser(item.strip()).replace("\\", "/")) for item in items)
    return [re.sub(r"(/\*+)+$", "", path) for path in paths if path != "."]


def split_command(line: str) -> Command:
    """Return the words of a command line, split as a POSIX shell would. Raises ValueError.

    A backslash that can be part of a Windows path is kept: on Windows every one that is not before `"`, and
    elsewhere one before a letter, a digit or a dot.
    """
    require_short([line])
    if not re.search(r"""["'\\]""", line):  # shlex is slow, and there is nothing for it to do
        return Command(tuple(re.findall(r"[^ \t\r\n]+", line)))
    in_path = r'\\(?!")' if IS_WINDOWS else r"\\\\|\\(?=[\w.])"
    # NUL cannot occur in a command, so it carries those backslashes through shlex.
    protected = re.sub(in_path, lambda found: "\0" if found[0] == "\\" else found[0], line)
    try:
        return Command(tuple(word.replace("\0", "\\") for word in shlex.split(protected)))
    except ValueError as error:
        raise ValueError(f"the command {quoted(line)} cannot be split into words: {error}.") from None


def require_short(words: list[str] | tuple[str, ...]) -> None:
    """Raise ValueError if these words are longer than a command may be."""
    if sum(map(len, words)) > limits.COMMAND_CHARS:
        raise ValueError(
            f"the command is longer than the limit of {limits.COMMAND_CHARS:,} characters. "
            "Move it into a script."
        )


def _command(value: object, _type: object) -> Command:
    if not isinstance(value, list):
        return split_command(text_of(value))
    words = tuple(map(text_of, value))
    require_short(words)
    return Command(words)


converter.register_structure_hook(Command, _command)
