"""From a `BOT` as the user gave it to an `Entrant`."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import indent

from attrs import Factory, evolve, frozen

from sphinx_cli import limits
from sphinx_cli.entrants.programs import absolute, resolve_command
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, find_bot_file, read_bot_file, split_command
from sphinx_cli.opponents.builtin import BUILTIN_NAMES, builtin_command
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import printable, shorten


class BrokenBot(InputError):
    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"{name} cannot play.\n{indent(why, '    ')}")
        self.name = name
        self.why = why


@frozen(kw_only=True)
class BotRequest:
    """A bot as a flag or a tournament file asks for it. Relative paths start from `base`."""

    what: str | tuple[str, ...]
    base: Path
    keep_base: bool = False  # run in `base` even a script, which otherwise runs in its own folder
    name: str = ""
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: tuple[str, ...] = ()
    yields_to: frozenset[str] = frozenset()  # it is not entered if its name is one of these


def parse_bot(text: str) -> BotRequest:
    """`[NAME=]WHAT`."""
    named = re.fullmatch(r"([^\s/=]+)=(.*)", text, re.DOTALL)
    if named and not os.path.exists(text):
        return BotRequest(name=named[1], what=named[2], base=Path.cwd())
    return BotRequest(what=text, base=Path.cwd())


def resolve_bots(texts: Iterable[str]) -> list[Entrant]:
    """For commands that cannot go on without any one of their bots."""
    entrants, broken = resolve_field([parse_bot(text) for text in texts])
    if broken:
        raise InputError("\n".join(map(str, broken)))
    return entrants


def resolve_field(
    requests: Sequence[BotRequest], warn: Callable[[str], None] | None = None
) -> tuple[list[Entrant], list[BrokenBot]]:
    """The entrants, each with a name of its own, and those that could not be made sense of."""
    entrants, broken, taken = [], [], dict[str, str | None]()
    for request in requests:
        try:
            entrant = _resolve(request)
            entrant = with_settings(entrant, request.options, request.env)
            _require_storable(entrant)
        except (InputError, ValueError, OSError) as error:
            what = request.what if isinstance(request.what, str) else " ".join(request.what)
            broken.append(BrokenBot(_clean_name(request.name or Path(what).name), str(error)))
            continue
        name = first_choice = _clean_name(request.name or entrant.name)
        if name in request.yields_to:
            continue
        repeat = 1
        while name in taken:
            repeat += 1
            name = f"{first_choice}-{repeat}"
        if warn and repeat > 1 and entrant.kind == "folder" and taken[first_choice] != entrant.folder:
            warn(printable(f"The name {first_choice} is taken, so {entrant.folder} plays as {name}."))
        taken[name] = entrant.folder
        entrants.append(evolve(entrant, name=name, readable=request.readable))
    return entrants, broken


def with_settings(entrant: Entrant, options: Mapping[str, str], env: Mapping[str, str]) -> Entrant:
    """These replace the entrant's own of the same name. Raises InputError for one that cannot be sent."""
    overridden = {name.lower() for name in options}
    kept = {name: value for name, value in entrant.options.items() if name.lower() not in overridden}
    merged = {" ".join(name.split()): value.strip() for name, value in (kept | dict(options)).items()}
    for name, value in merged.items():
        shown = shorten(printable(name), 40)
        if not name or "value" in name.lower().split():
            raise InputError(f"'{shown}' cannot be an option's name. Use words other than 'value'.")
        if re.search(r"[\x00-\x1f]", name + value) or len(f"{name}{value}".encode()) > limits.OPTION_CHARS:
            raise InputError(f"The option '{shown}' must be one line of at most {limits.OPTION_CHARS} bytes.")
    variables = entrant.env | dict(env)
    for name in variables:
        if not name or "=" in name or "\0" in name:
            raise InputError(f"'{printable(name)}' cannot be the name of an environment variable.")
    return evolve(entrant, options=merged, env=variables)


def refreshed(entrant: Entrant) -> Entrant:
    """A stored entrant as it is started today: a built-in bot comes with this installation."""
    if entrant.builtin not in BUILTIN_NAMES:
        return entrant
    return evolve(entrant, command=tuple(builtin_command(entrant.builtin)))


def reread(entrant: Entrant) -> Entrant:
    """With the commands that its `bot.toml` has now. Options and environment stay those of the run."""
    if entrant.kind != "folder" or not find_bot_file(folder := Path(entrant.folder or "")):
        return entrant
    present = _folder_bot(folder)
    return evolve(entrant, command=present.command, build=present.build)


def main_file(entrant: Entrant) -> Path | None:
    """Of a bot given as a command: its own program, or else the first file that its interpreter is handed."""
    if entrant.kind != "command":
        return None
    program, *arguments = (absolute(word, Path(entrant.folder or "/")) for word in entrant.command)
    script = next((path for path in arguments if os.path.isfile(path)), None)
    is_installed = str(program.parent) in os.get_exec_path() or str(program) == sys.executable
    if is_installed or not os.path.isfile(program):
        return script
    return script if script and program.parent.name == "bin" else program


def _resolve(request: BotRequest) -> Entrant:
    what, base = request.what, request.base.absolute()
    if isinstance(what, str):
        if what in BUILTIN_NAMES:
            return Entrant(name=what, kind="builtin", builtin=what, command=tuple(builtin_command(what)))
        path = absolute(what, base)
        if what and os.path.isdir(path):
            return _folder_bot(path)
        if os.path.isfile(path):
            if path.name.lower() == BOT_FILE:
                return _folder_bot(path.parent)
            what, base = (str(path),), base if request.keep_base else path.parent
        else:
            what = split_command(what)
    if not what or not what[0]:
        raise InputError("No bot is named. Give a built-in bot, a path or a command line.")
    entrant = Entrant(name="", kind="command", command=resolve_command(what, base), folder=str(base))
    return evolve(entrant, name=(main_file(entrant) or Path(what[0])).stem)


def _folder_bot(folder: Path) -> Entrant:
    path = find_bot_file(folder)
    if path is None:
        raise InputError(
            f'{printable(str(folder))} has no {BOT_FILE}. Write one, such as: run = "python3 bot.py"'
        )
    bot = read_bot_file(path)
    return Entrant(
        name=bot.name or folder.name,
        kind="folder",
        command=resolve_command(bot.run, folder, made_by_build=bool(bot.build)),
        folder=str(folder),
        build=resolve_command(bot.build, folder),
        options=bot.options,
        env=bot.env,
    )


def _require_storable(entrant: Entrant) -> None:
    try:
        " ".join([*entrant.command, *entrant.build, entrant.folder or ""]).encode()
    except UnicodeEncodeError:
        raise InputError("Its path or command is not valid UTF-8. Rename it.") from None


def _clean_name(name: str) -> str:
    """Escapes become text here, once, so that a name is safe wherever it is shown."""
    words = unicodedata.normalize("NFC", name[:1000]).split()
    return shorten(printable(" ".join(words)), limits.NAME_CHARS) or "bot"
