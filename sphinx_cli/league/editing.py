"""Changing a league: making one, storing its record, and the locks that let commands work side by side.

There are three locks. `editing` guards `league.json`, and is never held while games are played. The games'
lock belongs to whoever plays, so that only one process numbers runs. A command of the organiser's takes a
third lock before it waits for the games' lock. An arena's ladder watches that one, and gives way. Whoever
needs several takes them in this order: the organiser's, the games', the record's.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import orjson
from attrs import asdict

from sphinx_cli import limits
from sphinx_cli.disk import locked, replace_file, require_free
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_entrants import Member, new_alias
from sphinx_cli.records.league_folder import (
    COMMITMENT_FILE,
    LEAGUE_FILE,
    RUNS_FOLDER,
    SECRET_FILE,
    League,
    is_league,
)
from sphinx_cli.text import printable, shorten

_REASON_CHARS = 500
_ORGANISER_LOCK = ".locks/organiser"
_GAMES_LOCK = ".locks/games"
_OTHER_COMMAND = "another `sphinx league` command"
_BRIEFLY = 1.0  # seconds; the ladder holds the organiser's lock for a moment when it looks at it
_FOR_EVER = -1
_LEAST_FREE_BYTES = 16 * limits.MIB


def require_league_folder(path: Path) -> None:
    """Raise InputError unless a new league can be made at `path`."""
    if is_league(path):
        raise InputError(f"{path} already holds a league, which is never overwritten. Choose another folder.")
    require_free(path, "folder")


def create_league(path: Path, record: LeagueRecord, secret: str) -> None:
    """Write a new league's folder. Only its owner can read the secret."""
    require_league_folder(path)
    path.mkdir(parents=True, exist_ok=True)
    replace_file(path / SECRET_FILE, f"{secret}\n".encode(), private=True)
    write_commitment(path, record)
    write_record(path, record)


def write_record(path: Path, record: LeagueRecord, private: bool = True) -> None:
    """Write `league.json`. A crash leaves the old content or the new, never a part."""
    try:
        data = orjson.dumps(asdict(record), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        raise InputError("A name, path or option is not valid UTF-8. Rename or retype it.") from None
    replace_file(path / LEAGUE_FILE, data, private=private)


def write_commitment(path: Path, record: LeagueRecord) -> None:
    """Write the commitment to a file of its own, which is easy to hand out."""
    replace_file(path / COMMITMENT_FILE, f"{record.commitment}\n".encode())


def save(league: League) -> None:
    """Store the changes to a league that was opened with `editing`."""
    for member in league.record.entrants:
        member.alias = member.alias or new_alias(league.record.entrants)
    write_record(league.path, league.record)
    league.forget_runs()


def open_for_change(path: Path, even_closed: bool = False) -> League:
    """Return the league as it is now, without a lock. Raise InputError if it can no longer change."""
    league = League(path)
    if (closed := league.record.closed) and not even_closed:
        raise InputError(
            f"{path} was closed on {closed[:10]}. Its secret is revealed, so it can no longer change. "
            "`sphinx league new` starts another league."
        )
    if league.is_published:
        raise InputError(f"{path} is what a league published. Name the league's own folder.")
    return league


@contextmanager
def editing(
    path: Path, even_closed: bool = False, tell: Callable[[str], None] | None = None
) -> Iterator[League]:
    """Yield the league, once no other command or thread is changing it. `tell` is told of a wait."""
    open_for_change(path, even_closed)
    with _in_turn(path, tell, f"Waiting for {_OTHER_COMMAND} to finish with {path}."):
        _keep_seeds_private(path)
        yield open_for_change(path, even_closed)


@contextmanager
def sole_player(
    path: Path, even_closed: bool = False, tell: Callable[[str], None] | None = None
) -> Iterator[None]:
    """Keep everybody else from playing the league's games.

    An arena's ladder stops after its next game. Raises InputError if another command is playing.
    """
    open_for_change(path, even_closed)
    with ExitStack() as stack:
        if not _take(stack, _lock_folder(path, _ORGANISER_LOCK), _BRIEFLY):
            raise InputError(f"{path} is in use by {_OTHER_COMMAND}. Wait for that one, or stop it first.")
        waiting = "Waiting for the arena to finish a game."
        stack.enter_context(_in_turn(_lock_folder(path, _GAMES_LOCK), tell, waiting))
        yield


@contextmanager
def ladder_turn(path: Path) -> Iterator[bool]:
    """Yield whether the ladder may play now. If so, nobody else plays until the block ends."""
    with ExitStack() as stack:
        yield not organiser_waits(path) and _take(stack, _lock_folder(path, _GAMES_LOCK), 0)


def organiser_waits(path: Path) -> bool:
    """Return whether a command of the organiser's plays, or waits to."""
    with ExitStack() as stack:
        return not _take(stack, _lock_folder(path, _ORGANISER_LOCK), 0)


def require_room(league: League) -> None:
    """Raise SphinxError if the disk is about full. An entry that then fails is not to blame."""
    if shutil.disk_usage(league.path).free < _LEAST_FREE_BYTES:
        raise SphinxError(
            f"The disk of {printable(str(league.path))} is full, so entries cannot be built or started. "
            "Nothing is lost. Make room, and give the command again."
        )


def set_disqualified(league: League, member: Member, reason: str | None) -> None:
    """Disqualify an entrant or, with no `reason`, undo that. An empty reason keeps an earlier one."""
    member.disqualified = None if reason is None else stored_reason(reason) or member.disqualified or ""
    save(league)


def stored_reason(text: str) -> str:
    """Return the organiser's reason on one line of limited length."""
    return shorten(printable(text.strip()), _REASON_CHARS)


@contextmanager
def _in_turn(folder: Path, tell: Callable[[str], None] | None, waiting: str) -> Iterator[None]:
    with ExitStack() as stack:
        if not _take(stack, folder, _BRIEFLY):
            if tell:
                tell(printable(waiting))
            _take(stack, folder, _FOR_EVER)
        yield


def _take(stack: ExitStack, folder: Path, seconds: float) -> bool:
    """Hold a folder's lock until `stack` closes. Return False if it is not free within `seconds`."""
    try:
        stack.enter_context(locked(folder, _OTHER_COMMAND, seconds))
    except InputError:
        return False
    return True


def _lock_folder(path: Path, name: str) -> Path:
    (path / name).mkdir(parents=True, exist_ok=True)
    return path / name


def _keep_seeds_private(path: Path) -> None:
    """A run's seed gives its deals away, so other users of the machine must not reach it.

    This is repeated, because a copy of the folder may have lost its permissions.
    """
    (path / RUNS_FOLDER).mkdir(exist_ok=True)
    for name, mode in ((RUNS_FOLDER, 0o700), (SECRET_FILE, 0o600)):
        with suppress(FileNotFoundError, PermissionError):  # it may be a colleague's, on a shared disk
            (path / name).chmod(mode)
