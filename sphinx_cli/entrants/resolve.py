"""Turns a `BOT`, as the user gave it, into an `Entrant`."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from attrs import Factory, evolve, frozen

from sphinx_cli import limits
from sphinx_cli.entrants.command_advice import bot_file_advice, joins_commands, shell_advice
from sphinx_cli.entrants.commands import resolve_command
from sphinx_cli.entrants.copies import bot_file_of, listing_of
from sphinx_cli.entrants.programs import PYTHON_NAMES, absolute, find_program, is_installed
from sphinx_cli.entrants.programs import BrokenBot as BrokenBot
from sphinx_cli.entrants.store import walk
from sphinx_cli.entrants.versions import has_versions, past_copy
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import (
    BOT_FILE,
    BotFile,
    find_bot_file,
    read_bot_file,
    require_short,
    split_command,
)
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.names import listed
from sphinx_cli.opponents.builtin import BUILTIN_NAMES, builtin_command
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import is_utf8, printable, printable_lines, shorten

_WORDS_BEFORE_SCRIPT = 32
_FILES_FOR_ADVICE = 1000
_VERSION = re.compile(r"(.+?)@(last|[0-9]+|git:.*)[/\\]?", re.DOTALL)
_EXTENSION = re.compile(r"\.([a-z+_]+|ps1|py3|f90|x86_64)", re.IGNORECASE)
_VERSION_WORD = re.compile(
    r"(\d\.x|\.(alpha|beta|rc|dev|old|new|bak|orig|base|final|latest|stable|debug|release))$", re.IGNORECASE
)


@frozen(kw_only=True)
class BotRequest:
    """A bot as a flag or a tournament file asks for it. Relative paths start from `base`."""

    what: str | tuple[str, ...]
    base: Path
    keep_base: bool = False  # whether a script runs in `base`, and not in its own folder
    name: str = ""
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: tuple[str, ...] = ()
    clock: TimeControl | None = None  # its own, in place of the run's
    yields_to: frozenset[str] = frozenset()  # it is not entered if its name is one of these


def parse_bot(text: str) -> BotRequest:
    """Return the request for a command-line argument of the form `[NAME=]WHAT`."""
    named = re.fullmatch(r"([^/\\=]+)=(.*)", text, re.DOTALL)
    if named and not os.path.exists(text) and not _is_command(named[1].split(), named[2]):
        return BotRequest(name=named[1], what=named[2], base=Path.cwd())
    return BotRequest(what=text, base=Path.cwd())


def _is_command(words: Sequence[str], after: str) -> bool:
    """Return whether the words before an `=` begin a command, such as `bot.py --depth`, and are no name."""
    if len(words) < 2:
        return not words
    if any(word.startswith("-") and len(word) > 1 for word in words) or any(map(os.path.isfile, words)):
        return True
    program = find_program(words[0], Path.cwd(), {})
    # Many plain words are also programs of the system, as in `test bot=planner`.
    is_common = program and (
        words[0] in PYTHON_NAMES or Path(program).parent.as_posix() in ("/bin", "/usr/bin")
    )
    is_bot = after in BUILTIN_NAMES or os.path.exists(after.partition("@")[0])
    return bool(program) and not (is_common and is_bot and words[0] != "env")


def resolve_bots(texts: Iterable[str], warn: Callable[[str], None] | None = None) -> list[Entrant]:
    """Return an entrant for each `[NAME=]WHAT`. Raises InputError if any of them cannot be resolved."""
    entrants, broken = resolve_field([parse_bot(text) for text in texts], warn)
    if broken:
        raise InputError("\n".join(map(str, broken)))
    return entrants


def resolve_field(
    requests: Sequence[BotRequest], warn: Callable[[str], None] | None = None
) -> tuple[list[Entrant], list[BrokenBot]]:
    """Return the entrants, each with a name of its own, and the bots that could not be resolved."""
    entrants, broken, is_named = [], [], []
    warn = warn or (lambda _text: None)
    for request in requests:
        try:
            entrant = _resolve(request, warn)
            entrant = with_settings(entrant, request.options, request.env)
            _require_storable(entrant)
        except (InputError, ValueError, OSError) as error:
            what = request.what if isinstance(request.what, str) else " ".join(request.what)
            broken.append(BrokenBot(clean_name(request.name or Path(what).name), printable_lines(str(error))))
            continue
        if (name := clean_name(request.name or entrant.name)) not in request.yields_to:
            entrants.append(evolve(entrant, name=name, readable=request.readable, clock=request.clock))
            is_named.append(bool(request.name))
    return _named_apart(entrants, is_named, warn), broken


def _named_apart(bots: list[Entrant], is_named: list[bool], warn: Callable[[str], None]) -> list[Entrant]:
    """Where different bots share a name, none keeps it for being first. Only a name that was given stays."""
    sources = [str(main_file(bot) or bot.folder or bot.builtin) for bot in bots]
    names, namesakes = [bot.name for bot in bots], defaultdict(list)
    for index, name in enumerate(names):
        namesakes[name].append(index)
    for name, group in namesakes.items():
        homes = {index: _home(bots[index]) for index in group if bots[index].folder and not is_named[index]}
        all_homes = {_home(bots[index]) if bots[index].folder else None for index in group}
        if homes and len(all_homes) > 1:
            for index, folder_name in zip(homes, _distinct_ends([*homes.values()]), strict=True):
                version = _VERSION.fullmatch(name) if bots[index].copy else None
                names[index] = clean_name(folder_name + (f"@{version[2]}" if version else ""))
            if any(names[index] != name for index in homes):
                renamed = listed(list(dict.fromkeys(names[index] for index in group)))
                warn(f"Different bots are called {name}, so they are named after their folders: {renamed}.")
    taken: dict[str, str] = {}  # by name: the file, folder or built-in bot that has it
    for index in sorted(range(len(bots)), key=lambda index: not is_named[index]):
        first_choice, repeat = names[index], 1
        while names[index] in taken:
            repeat += 1
            names[index] = f"{first_choice}-{repeat}"
        taken[names[index]] = sources[index]
        if taken[first_choice] != sources[index]:
            warn(printable(f"The name {first_choice} is taken, so {sources[index]} plays as {names[index]}."))
    return [evolve(bot, name=name) for bot, name in zip(bots, names, strict=True)]


def _home(bot: Entrant) -> Path:
    return script.parent if (script := main_file(bot)) else Path(bot.folder or "")


def _distinct_ends(folders: Sequence[Path]) -> list[str]:
    """Return each folder's name, with as many folders above it as it takes to tell them apart."""
    depth, distinct = 1, set(folders)
    while len({folder.parts[-depth:] for folder in distinct}) < len(distinct):
        depth += 1
    return ["/".join(folder.parts[1:][-depth:]) for folder in folders]


def with_settings(entrant: Entrant, options: Mapping[str, str], env: Mapping[str, str]) -> Entrant:
    """Return the entrant with these options and variables. Raises InputError for one that cannot be sent.

    An option that the entrant already has keeps its place in the order; a new one comes last.
    """
    settings = [
        (" ".join(name.split()), value.strip())
        for name, value in (*entrant.options.items(), *options.items())
    ]
    merged = dict({name.lower(): (name, value) for name, value in settings}.values())
    for name, value in merged.items():
        shown = shorten(printable(name), 40)
        if not name or "value" in name.lower().split():
            raise InputError(f"'{shown}' cannot be an option's name. Use words other than 'value'.")
        if re.search(r"[\x00-\x1f]", name + value):
            raise InputError(
                f"The option '{shown}' must be one line, with no control character. If it is a path with a "
                "backslash, write it with / or between 'single quotes'."
            )
        if not is_utf8(name + value):
            raise InputError(f"The option '{shown}' is not valid UTF-8. Type it again.")
        if len(f"{name}{value}".encode()) > limits.OPTION_CHARS:
            raise InputError(
                f"The option '{shown}' must be one line of at most {limits.OPTION_CHARS:,} bytes."
            )
    variables = entrant.env | dict(env)
    if sum(map(len, (*variables, *variables.values()))) > limits.ENV_CHARS:
        raise InputError(
            f"Its `env` is longer than the limit of {limits.ENV_CHARS:,} characters. Use a file."
        )
    for name in variables:
        if not name or "=" in name or "\0" in name:
            raise InputError(
                f"'{shorten(printable(name), 40)}' cannot be the name of an environment variable."
            )
    return evolve(entrant, options=merged, env=variables)


def refreshed(entrant: Entrant) -> Entrant:
    """Return a stored entrant as it is started today: a built-in bot comes with this installation."""
    if entrant.builtin not in BUILTIN_NAMES:
        return entrant
    return evolve(entrant, command=tuple(builtin_command(entrant.builtin)))


def reread(entrant: Entrant) -> Entrant:
    """Return a stored folder bot as its files are now, with the run's options and `env`.

    A past version stays what it is, and so does a bot whose folder has gone.
    """
    folder, is_past = Path(entrant.folder or ""), entrant.copy and entrant.copy.is_past
    if entrant.kind != "folder" or is_past or not find_bot_file(folder):
        return entrant
    present = _folder_bot(folder, entrant.env)
    return evolve(entrant, command=present.command, build=present.build, copy=None, files={})


def main_file(entrant: Entrant) -> Path | None:
    """Return a command bot's own program, or else the first file that its interpreter is given."""
    if entrant.kind != "command":
        return None
    folder = Path(entrant.folder or "/")
    program = absolute(entrant.command[0], folder)
    arguments = dict.fromkeys(
        word for word in entrant.command[1:_WORDS_BEFORE_SCRIPT] if not word.startswith("-")
    )
    script = next(filter(os.path.isfile, (absolute(word, folder) for word in arguments)), None)
    if is_installed(program) or not os.path.isfile(program):
        return script
    return script if script and program.parent.name == "bin" else program


def _resolve(request: BotRequest, warn: Callable[[str], None]) -> Entrant:
    what, base = request.what, request.base.absolute()
    require_short([what] if isinstance(what, str) else what)
    if isinstance(what, str):
        if what in BUILTIN_NAMES:
            return Entrant(name=what, kind="builtin", builtin=what, command=tuple(builtin_command(what)))
        path = absolute(what, base)
        if what and os.path.isdir(path):
            return _folder_bot(path, request.env)
        if os.path.isfile(path):
            if path.name.lower() == BOT_FILE:
                return _folder_bot(path.parent, request.env)
            what, base = (str(path),), base if request.keep_base else path.parent
        elif past := _past_bot(what, request, warn):
            return past
        elif path == base and what:
            raise InputError(f"The folder {printable(str(path))} was not found. Check the path.")
        else:
            what = split_command(what)
    if not what or not what[0]:
        raise InputError("No bot is named. Give a built-in bot, a path or a command line.")
    if not os.path.isdir(base):
        raise InputError(f"The folder {printable(str(base))} was not found. Check the path.")
    command = resolve_command(what, base, request.env)
    entrant = Entrant(name="", kind="command", command=command, folder=str(base))
    return evolve(entrant, name=_without_extension(main_file(entrant) or absolute(what[0], base)))


def _past_bot(what: str, request: BotRequest, warn: Callable[[str], None]) -> Entrant | None:
    """Return the bot that `FOLDER@VERSION` means, or None if `what` is no such thing."""
    typed, at, label = what.rpartition("@")
    if found := _VERSION.fullmatch(what):
        typed, label = found[1], found[2].rstrip("/\\")
    folder = absolute(typed, request.base)
    if not (at and typed):
        return None
    if not (os.path.isdir(folder) or has_versions(folder)):
        if found and (typed in BUILTIN_NAMES or os.path.isfile(folder)):
            raise InputError(f"Only a folder with a {BOT_FILE} has versions, and {printable(typed)} is none.")
        if found and not re.search(r"\s", typed) and not label.startswith("git:"):
            raise InputError(f"The folder {printable(str(folder))} was not found. Check the path.")
        if not found or re.search(r"\s", typed):
            return None
    if not found:
        raise InputError(
            f"'@{printable(label)}' is no version. Write a number, as in @3, or @last or @git:REV."
        )
    copy = past_copy(folder, label, warn)
    bot = _entrant_of(bot_file_of(copy, listing_of(copy)), folder, request.env)
    return evolve(bot, name=f"{bot.name}@{label}", copy=copy)


def _without_extension(program: Path) -> str:
    """Return `bot` for `bot.py`, but keep a version, as in `mybot-1.2`, `mybot.v2` and `mybot.old`."""
    is_extension = _EXTENSION.fullmatch(program.suffix) and not _VERSION_WORD.search(program.name)
    return program.stem if is_extension else program.name


def _folder_bot(folder: Path, env: Mapping[str, str]) -> Entrant:
    path = find_bot_file(folder)
    if path is None:
        fix = bot_file_advice([name for name, _status in islice(walk(folder), _FILES_FOR_ADVICE)])
        if os.path.isfile(folder / f"{BOT_FILE}.txt"):
            fix = f"Rename {BOT_FILE}.txt, to which an editor added `.txt`."
        raise InputError(f"{printable(str(folder))} has no {BOT_FILE}. {fix}")
    return _entrant_of(read_bot_file(path), folder, env)


def _entrant_of(bot: BotFile, folder: Path, env: Mapping[str, str]) -> Entrant:
    for key, words in (("build", bot.build), ("run", bot.run)):
        if joins_commands(words):
            raise InputError(f"Its `{key}` joins several commands. {shell_advice(key, words)}")
    return Entrant(
        name=bot.name or folder.name,
        kind="folder",
        command=resolve_command(bot.run, folder, bot.env | dict(env), bot.build),
        folder=str(folder),
        build=resolve_command(bot.build, folder, bot.env | dict(env)),
        options=bot.options,
        env=bot.env,
    )


def _require_storable(entrant: Entrant) -> None:
    if not is_utf8(" ".join([*entrant.command, *entrant.build, entrant.folder or ""])):
        raise InputError("Its path or command is not valid UTF-8. Rename it.")


def clean_name(name: str) -> str:
    """Return a bot's name as it is stored: on one line, with escape codes as text, and within the limit.

    A name that is too long loses its middle, because its end often tells versions apart.
    """
    ends = name if len(name) <= 1000 else name[:500] + name[-500:]
    text = printable(" ".join(unicodedata.normalize("NFC", ends).split()))
    if len(text) > limits.NAME_CHARS:
        tail = limits.NAME_CHARS // 4
        text = shorten(text, limits.NAME_CHARS - tail) + text[-tail:]
    return text or "bot"
