"""Turns a `BOT`, as the user gave it, into an `Entrant`."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import indent

from attrs import Factory, evolve, frozen

from sphinx_cli import limits
from sphinx_cli.entrants.commands import resolve_command
from sphinx_cli.entrants.programs import absolute
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, find_bot_file, read_bot_file, require_short, split_command
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.opponents.builtin import BUILTIN_NAMES, builtin_command
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import is_utf8, printable, printable_lines, shorten

_WORDS_BEFORE_SCRIPT = 32
_EXTENSION = re.compile(r"\.([a-z+_]+|ps1|py3|f90|x86_64)", re.IGNORECASE)
_VERSION_WORD = re.compile(
    r"(\d\.x|\.(alpha|beta|rc|dev|old|new|bak|orig|base|final|latest|stable|debug|release))$", re.IGNORECASE
)


class BrokenBot(InputError):
    """A bot that cannot be found, built or started. `why` is the reason, in whole sentences."""

    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"{name} cannot play.\n{indent(why, '    ')}")
        self.name = name
        self.why = why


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
    named = re.fullmatch(r"([^\s/\\=]+)=(.*)", text, re.DOTALL)
    if named and not os.path.exists(text):
        return BotRequest(name=named[1], what=named[2], base=Path.cwd())
    return BotRequest(what=text, base=Path.cwd())


def resolve_bots(texts: Iterable[str]) -> list[Entrant]:
    """Return an entrant for each `[NAME=]WHAT`. Raises InputError if any of them cannot be resolved."""
    entrants, broken = resolve_field([parse_bot(text) for text in texts])
    if broken:
        raise InputError("\n".join(map(str, broken)))
    return entrants


def resolve_field(
    requests: Sequence[BotRequest], warn: Callable[[str], None] | None = None
) -> tuple[list[Entrant], list[BrokenBot]]:
    """Return the entrants, each with a name of its own, and the bots that could not be resolved."""
    entrants, broken = [], []
    taken: dict[str, str] = {}  # by name: the file, folder or built-in bot that has it
    for request in requests:
        try:
            entrant = _resolve(request)
            entrant = with_settings(entrant, request.options, request.env)
            _require_storable(entrant)
        except (InputError, ValueError, OSError) as error:
            what = request.what if isinstance(request.what, str) else " ".join(request.what)
            broken.append(BrokenBot(clean_name(request.name or Path(what).name), printable_lines(str(error))))
            continue
        name = first_choice = clean_name(request.name or entrant.name)
        if name in request.yields_to:
            continue
        repeat = 1
        while name in taken:
            repeat += 1
            name = f"{first_choice}-{repeat}"
        source = taken[name] = str(main_file(entrant) or entrant.folder or entrant.builtin)
        if warn and taken[first_choice] != source:
            warn(printable(f"The name {first_choice} is taken, so {source} plays as {name}."))
        entrants.append(evolve(entrant, name=name, readable=request.readable, clock=request.clock))
    return entrants, broken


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
    """Return the entrant with the commands that its `bot.toml` has now, and the run's options and `env`."""
    if entrant.kind != "folder" or not find_bot_file(folder := Path(entrant.folder or "")):
        return entrant
    present = _folder_bot(folder, entrant.env)
    return evolve(entrant, command=present.command, build=present.build)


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


def is_installed(program: Path) -> bool:
    """Return whether a program is Sphinx's Python or lies on PATH, and so is no file of one bot."""
    return program == Path(sys.executable) or program.parent in map(Path, os.get_exec_path())


def _resolve(request: BotRequest) -> Entrant:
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


def _without_extension(program: Path) -> str:
    """Return `bot` for `bot.py`, but keep a version, as in `mybot-1.2`, `mybot.v2` and `mybot.old`."""
    is_extension = _EXTENSION.fullmatch(program.suffix) and not _VERSION_WORD.search(program.name)
    return program.stem if is_extension else program.name


def _folder_bot(folder: Path, env: Mapping[str, str]) -> Entrant:
    path = find_bot_file(folder)
    if path is None:
        fix = 'Write one, such as: run = "python3 bot.py"'
        if os.path.isfile(folder / f"{BOT_FILE}.txt"):
            fix = f"Rename {BOT_FILE}.txt, to which an editor added `.txt`."
        raise InputError(f"{printable(str(folder))} has no {BOT_FILE}. {fix}")
    bot = read_bot_file(path)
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
