"""Changing a league: making one, the lock that keeps two commands apart, and disqualifying."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
from attrs import asdict

from sphinx_cli.disk import locked, replace_file, require_free
from sphinx_cli.errors import InputError
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_entrants import Member
from sphinx_cli.records.league_folder import COMMITMENT_FILE, LEAGUE_FILE, SECRET_FILE, League, is_league
from sphinx_cli.text import printable, shorten

_REASON_CHARS = 500


def require_league_folder(path: Path) -> None:
    """Raise InputError unless a new league can be made at `path`."""
    if is_league(path):
        raise InputError(f"{path} already holds a league, which is never overwritten. Choose another folder.")
    require_free(path, "folder")


def create_league(path: Path, record: LeagueRecord, secret: str) -> None:
    """Write a new league's folder. Only its owner can read the secret."""
    require_league_folder(path)
    path.mkdir(parents=True, exist_ok=True)
    with open(path / SECRET_FILE, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{secret}\n".encode())
    write_record(path, record)
    write_commitment(path, record)


def write_record(path: Path, record: LeagueRecord) -> None:
    """Write `league.json`. A crash leaves the old content or the new, never a part."""
    try:
        data = orjson.dumps(asdict(record), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        raise InputError("A name, path or option is not valid UTF-8. Rename or retype it.") from None
    replace_file(path / LEAGUE_FILE, data)


def write_commitment(path: Path, record: LeagueRecord) -> None:
    """Write the commitment to a file of its own, which is easy to hand out."""
    replace_file(path / COMMITMENT_FILE, f"{record.commitment}\n".encode())


def save(league: League) -> None:
    """Store the changes to a league that was opened with `editing`."""
    write_record(league.path, league.record)
    league.forget_runs()


@contextmanager
def editing(path: Path, even_closed: bool = False) -> Iterator[League]:
    """Yield the league, locked against other commands that change it. The lock ends with the process."""
    if (closed := League(path).record.closed) and not even_closed:
        raise _closed_error(path, closed)
    with locked(path, "another `sphinx league` command"):
        league = League(path)
        if league.record.closed and not even_closed:
            raise _closed_error(path, league.record.closed)
        yield league


def set_disqualified(path: Path, name: str, reason: str | None) -> tuple[Member, bool]:
    """Disqualify an entrant or, with no `reason`, undo that. Return it, and whether it was disqualified."""
    with editing(path) as league:
        member = league.entrant_named(name)
        was_disqualified = member.disqualified is not None
        if reason is None:
            member.disqualified = None
        else:
            member.disqualified = shorten(printable(reason), _REASON_CHARS) or member.disqualified or ""
        save(league)
        return member, was_disqualified


def _closed_error(path: Path, closed: str) -> InputError:
    return InputError(
        f"{path} was closed on {closed[:10]}. Its secret is revealed, so it can no longer change. "
        "`sphinx league new` starts another league."
    )
