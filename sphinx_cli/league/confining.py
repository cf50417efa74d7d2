"""Whether a league's entries run in the sandbox. They do, unless the organiser has said --no-sandbox."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import editing, open_for_change, save, sole_player
from sphinx_cli.league.entries import bot_of, checked
from sphinx_cli.process.sandbox import open_sandbox
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import League
from sphinx_cli.text import printable
from sphinx_cli.tournament.config import CONTEST_MEMORY_MB
from sphinx_cli.tournament.listener import RunListener

UNCONFINED_WARNING = (
    "This league has no sandbox. An entry or its build can do all that you can: read the secret and the "
    "other entries, and run the built-in opponents."
)


def settle_sandbox(path: Path, sandbox: bool | None, listener: RunListener) -> None:
    """Act on a command's --sandbox or --no-sandbox, which then holds for later commands too.

    Raises InputError if the league is unconfined, and the organiser has never said so. Hold no lock.
    """
    league = open_for_change(path)
    record = league.record
    if sandbox is None:
        require_leave_to_run(league)
    elif (record.settings.sandbox, record.allows_unconfined) != (sandbox, not sandbox):
        with sole_player(path, tell=listener.tell), editing(path, tell=listener.tell) as league:
            (_confine if sandbox else _unconfine)(league, listener)


def let_entries_read(league: League, paths: Sequence[str]) -> None:
    """Let every entry of a league that is open for editing see these paths from now on."""
    readable = list(dict.fromkeys([*league.record.readable, *paths]))
    versions = (version for member in league.record.entrants for version in member.versions)
    require_few_readable([*readable, *max((version.readable for version in versions), key=len, default=())])
    if readable != league.record.readable:
        league.record.readable = readable
        save(league)


def require_few_readable(paths: Sequence[str]) -> None:
    """Raise InputError if one entry, with what all may read, has too many `readable` paths."""
    if len(paths) > limits.READABLE_PATHS:
        raise InputError(
            f"An entry would have {len(paths):,} `readable` paths, and the limit is "
            f"{limits.READABLE_PATHS:,}. Name their folder."
        )


def require_leave_to_run(league: League) -> None:
    """Raise InputError if the league's entries would run unconfined without the organiser's word."""
    if not league.record.settings.sandbox and not league.record.allows_unconfined:
        raise InputError(
            f"{printable(str(league.path))} has no sandbox, so an entry could read its secret and the other "
            "entries. Add --sandbox to this command to confine the league from now on (that needs Linux or "
            "WSL), or --no-sandbox if you trust every entry. Either is remembered."
        )


def _unconfine(league: League, listener: RunListener) -> None:
    record = league.record
    record.settings, record.allows_unconfined = evolve(record.settings, sandbox=False, fair_play=False), True
    save(league)
    listener.warn(UNCONFINED_WARNING)


def _confine(league: League, listener: RunListener) -> None:
    """Build and check each entry again in the sandbox. Until the end, the stored league is unconfined."""
    open_sandbox()
    record, intact = league.record, _intact_versions(league)
    memory = record.settings.memory_mb or CONTEST_MEMORY_MB
    record.settings = evolve(record.settings, sandbox=True, fair_play=True, memory_mb=memory)
    record.allows_unconfined = False
    for done, (member, version) in enumerate(intact):
        listener.working("Checking in the sandbox", done, len(intact))
        if problem := checked(league, member, version).problem:
            listener.warn(f"{printable(member.name)} does not work in the sandbox. {problem}")
    save(league)
    listener.tell(f"The league is now confined, with fair play and {memory:,} MB for each bot.")
    if intact:
        listener.warn(
            "Its entries have run unconfined, and could have read the secret and each other. "
            "If you suspect that, start a new league."
        )


def _intact_versions(league: League) -> list[tuple[Member, Version]]:
    """Return the working versions whose copies have not been edited, which a new check would approve."""
    intact = []
    for member in league.record.entrants:
        if (version := member.working) and not version.builtin:
            with suppress(BrokenBot):
                bot_of(league, member, version)
                intact.append((member, version))
    return intact
