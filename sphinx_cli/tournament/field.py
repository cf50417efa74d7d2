"""Who plays: gathers bots from a file, folders and flags, and checks that they make a field."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import BotRequest, with_settings
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, find_bot_file
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.text import plural, printable, suggestion


def requests_in(folder: Path, warn: Callable[[str], None]) -> list[BotRequest]:
    """Every bot folder in `folder`. Other folders are warned of: one may be an entry that lacks its file."""
    try:
        folders = sorted(filter(os.path.isdir, folder.iterdir()))
    except OSError as error:
        raise InputError(f"Cannot list the bots in {folder}: {error.strerror}. Check the path.") from None
    requests = []
    for path in folders:
        if find_bot_file(path):
            requests.append(BotRequest(what=str(path.absolute()), base=folder))
        elif not path.name.startswith((".", "__")):
            warn(f"{printable(str(path))} has no readable {BOT_FILE}, so it is not entered.")
    if not requests:
        raise InputError(f"{folder} holds no bot folders. Give each bot a folder in it, with a {BOT_FILE}.")
    return requests


def refuse_too_many(requests: Sequence[BotRequest]) -> None:
    if len(requests) > limits.ENTRANTS:
        raise InputError(
            f"{len(requests):,} bots are more than the limit of {limits.ENTRANTS:,}. Split the field."
        )


def apply_option_flags(
    entrants: Sequence[Entrant], flags: Sequence[str], absent: Sequence[str]
) -> list[Entrant]:
    """Each flag is NAME.KEY=VALUE. Names may hold dots, so the longest that fits is meant."""
    by_name = {entrant.name: entrant for entrant in entrants}
    for flag in flags:
        target, equals, value = flag.partition("=")
        if not equals or "." not in target:
            raise InputError(f"--option {printable(flag)}: write NAME.KEY=VALUE, such as master.style=racer.")
        name = max(
            (name for name in (*by_name, *absent) if target.startswith(f"{name}.")), key=len, default=None
        )
        if name is None:
            meant = target.rpartition(".")[0]
            raise InputError(
                printable(f"--option {flag}: no bot is named '{meant}'. {suggestion(meant, by_name)}")
            )
        if name in by_name:
            by_name[name] = with_settings(by_name[name], {target.removeprefix(f"{name}."): value}, {})
    return list(by_name.values())


def check_field(run: Run) -> None:
    players, gauntlet = run.settings.players, run.settings.gauntlet
    if len(run.bots) < players:
        raise InputError(
            f"A table of {players} needs {players} bots, and the field has {plural(len(run.bots), 'bot')}. "
            "Enter more with --bot; the same one may be entered twice."
        )
    for name in gauntlet:
        if name not in run.names:
            raise InputError(printable(f"gauntlet: no bot is named '{name}'. {suggestion(name, run.names)}"))
    if run.schedule.games > limits.GAMES:
        raise InputError(
            f"{run.schedule.games:,} games are more than the limit of "
            f"{limits.GAMES:,} games. Use fewer --games, bots or --players."
        )
