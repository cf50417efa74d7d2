"""`bot.toml`, which makes a folder a bot."""

import os
import shlex
from itertools import chain
from pathlib import Path
from typing import NewType

from attrs import Factory, frozen

from sphinx_cli.errors import InputError
from sphinx_cli.files.toml import converter, quoted, read_toml, text_of

BOT_FILE = "bot.toml"

# A command line in one string, split as a shell would split it, or a list of its words.
Command = NewType("Command", tuple[str, ...])


@frozen(kw_only=True)
class BotFile:
    name: str = ""
    run: Command
    build: Command = Command(())
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)


def find_bot_file(folder: Path) -> Path | None:
    """Also finds `Bot.toml`, as a file system that ignores case would."""
    spellings = chain([folder / BOT_FILE], folder.glob("[Bb][Oo][Tt].[Tt][Oo][Mm][Ll]"))
    return next(filter(os.path.isfile, spellings), None)


def read_bot_file(path: Path) -> BotFile:
    bot = read_toml(path, BotFile)
    if not bot.run:
        raise InputError(f'{path}: run: the command is empty. Write one such as "python3 bot.py".')
    return bot


def split_command(line: str) -> Command:
    try:
        return Command(tuple(shlex.split(line)))
    except ValueError as error:
        raise ValueError(f"the command {quoted(line)} cannot be split into words: {error}.") from None


def _command(value: object, _type: object) -> Command:
    return Command(tuple(map(text_of, value))) if isinstance(value, list) else split_command(text_of(value))


converter.register_structure_hook(Command, _command)
