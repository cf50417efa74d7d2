"""Who plays: gathers bots from folders, and checks that they make a field."""

import os
from collections.abc import Callable, Iterator, Sequence, Sized
from pathlib import Path

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import BotRequest
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, find_bot_file
from sphinx_cli.names import find_name
from sphinx_cli.records.run import Run
from sphinx_cli.text import plural, printable

# What lies beside entries without being one.
_NOT_ENTRIES = (".*", "__*", "readme*", "*.md", "thumbs.db", "desktop.ini")


def requests_in(folder: Path, name_by_folder: bool, warn: Callable[[str], None]) -> list[BotRequest]:
    """Return a request for every bot folder in `folder`, and warn of all else that may be an entry."""
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(
            printable(f"Cannot list the bots in {folder}: {error.strerror}. Check the path.")
        ) from None
    requests = []
    for path in paths:
        if os.path.isdir(path) and find_bot_file(path):
            name = path.name if name_by_folder else ""
            requests.append(BotRequest(what=str(path.absolute()), base=folder, name=name))
        elif not any(map(Path(path.name.lower()).match, _NOT_ENTRIES)):
            warn(printable(_why_not_entered(path)))
    if not requests:
        raise InputError(
            printable(f"{folder} holds no bot folders. Give each bot a folder in it, with a {BOT_FILE}.")
        )
    return requests


def _why_not_entered(path: Path) -> str:
    if os.path.isdir(path):
        return f"{path} has no readable {BOT_FILE}, so it is not entered."
    if not os.path.exists(path):
        return f"{path} is a link that leads nowhere, so it is not entered."
    return (
        f"{path} is a file, so it is not entered. Unpack an archive, and enter a script with --bot; "
        "`sphinx league add` takes both."
    )


def refuse_too_many(bots: Sized) -> None:
    """Raise InputError if there are more bots than a run can have."""
    if len(bots) > limits.ENTRANTS:
        raise InputError(
            f"{len(bots):,} bots are more than the limit of {limits.ENTRANTS:,}. Split the field."
        )


def checked_field(run: Run, absent: Sequence[str]) -> Run:
    """Return the run with its gauntlet cut to the bots that play. Raise InputError if it has no table."""
    settings = run.settings
    if len(run.bots) < settings.players:
        raise InputError(
            f"A table of {settings.players} needs {settings.players} bots, and the field has "
            f"{plural(len(run.bots), 'bot')}. Enter more with --bot; the same one may be entered twice."
        )
    named = dict.fromkeys(find_name(name, [*run.names, *absent], "gauntlet") for name in settings.gauntlet)
    gauntlet = [name for name in named if name in run.names]
    if named and not gauntlet:
        raise InputError(f"The gauntlet has no game, because {' and '.join(named)} cannot play.")
    return evolve(run, settings=evolve(settings, gauntlet=gauntlet))


def missing_readable(run: Run) -> Iterator[str]:
    """Yield a warning for each `readable` path that does not exist."""
    for bot in run.bots:
        for path in bot.readable:
            if not os.path.exists(path):
                yield printable(f"{bot.name}: its `readable` path {path} does not exist. Check the spelling.")
