"""`league close`: reveals the secret, and writes a copy of the league that anybody may see and verify."""

import shutil
from collections.abc import Callable
from pathlib import Path

from attrs import evolve

from sphinx_cli.disk import require_free
from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import save, write_commitment, write_record
from sphinx_cli.records.codec import Damaged, decode_game, encode_game, encode_run
from sphinx_cli.records.folder import FINISHED_FILE, GAMES_FILE, RUN_FILE, RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_entrants import Member, Version, now
from sphinx_cli.records.league_folder import ENTRIES_FOLDER, RUNS_FOLDER, SECRET_FILE, League, is_league
from sphinx_cli.records.run import Entrant, Run

_PLAY_WITHOUT_INFO = 3  # the action, the thinking time and the clock


def require_site_folder(league: League, out: Path) -> None:
    """Raise InputError unless `out` is new, empty, or an earlier publication of this league."""
    is_private = any((out / name).exists() for name in (SECRET_FILE, ENTRIES_FOLDER))
    if is_private or not is_league(out) or League(out).record.commitment != league.record.commitment:
        require_free(out)
    elif out.samefile(league.path):
        raise InputError(f"{out} is the league itself. Choose another --out.")


def close_league(league: League) -> None:
    """End the league for good, and put its secret in its record. Closing it again changes nothing."""
    if not league.record.closed:
        league.record.secret, league.record.closed = league.secret(), now()
        save(league)


def publish_logs(league: League, out: Path, censor: Callable[[str], str], info: bool) -> None:
    """Write a closed league's record and logs to `out`, with nothing private in them.

    What bots said passes through `censor`. Their `info` lines are kept only if `info` is set.
    """
    out.mkdir(parents=True, exist_ok=True)
    record = _public_record(league.record)
    write_record(out, record)
    write_commitment(out, record)
    for run in league.runs:
        target = out / RUNS_FOLDER / str(run.number)
        target.mkdir(parents=True, exist_ok=True)
        (target / RUN_FILE).write_bytes(encode_run(_public_run(run.folder.run), indent=True))
        _write_games(run.folder, target / GAMES_FILE, censor, info)
        if run.folder.finished_games() is not None:
            shutil.copyfile(run.folder.path / FINISHED_FILE, target / FINISHED_FILE)


def _public_record(record: LeagueRecord) -> LeagueRecord:
    """Members, versions and bots are made anew, so that a field that is added later stays private."""
    entrants = [
        Member(
            name=member.name,
            folder=member.folder,
            disqualified=member.disqualified,
            versions=[
                Version(
                    number=version.number,
                    added=version.added,
                    digest=version.digest,
                    builtin=version.builtin,
                    failed_step=version.failed_step,
                )
                for version in member.versions
            ],
        )
        for member in record.entrants
    ]
    return evolve(record, entrants=entrants, hidden=[], cluster=None, concurrency=None)


def _public_run(run: Run) -> Run:
    bots = tuple(Entrant(name=bot.name, kind=bot.kind, builtin=bot.builtin) for bot in run.bots)
    return evolve(run, bots=bots, hidden=(), board_file=None, concurrency=None)


def _write_games(folder: RunFolder, target: Path, censor: Callable[[str], str], info: bool) -> None:
    with target.open("wb") as file:
        for line in folder.lines():
            try:
                file.write(encode_game(_public_game(decode_game(line.data), censor, info)))
            except Damaged as damage:
                raise folder.damage_error(line, damage) from None


def _public_game(record: GameRecord, censor: Callable[[str], str], info: bool) -> GameRecord:
    record.pop("remarks", None)
    for forfeit in record["forfeits"]:
        forfeit["stderr"] = ""
        forfeit["message"] = censor(forfeit["message"])
        # The last line before a crash or a timeout may be an `info` line, or anything else that it printed.
        is_public = info or forfeit["reason"] == "illegal"
        forfeit["line"] = censor(forfeit["line"]) if forfeit["line"] and is_public else None
    for turn in record["turns"]:
        for index, play in enumerate(turn["plays"]):
            if len(play) > _PLAY_WITHOUT_INFO:
                lines = [list(map(censor, play[_PLAY_WITHOUT_INFO]))] if info else []
                turn["plays"][index] = [*play[:_PLAY_WITHOUT_INFO], *lines]
    return record
