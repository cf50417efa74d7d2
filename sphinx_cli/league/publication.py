"""`league close`: reveals the secret, and writes a copy of the league that anybody may see and verify.

Closing cannot be taken back, so all that can fail comes first. The league is verified, the whole site is
written inside the league's own folder, and the target is claimed with a marker. Only then is the league
stored as closed, and the site moved out. So the secret never leaves a league that is still open, and after
a kill at any moment the same command does the rest.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from attrs import evolve, frozen

from sphinx_cli.disk import is_leftover, require_free
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.league.editing import editing, save, sole_player, write_commitment, write_record
from sphinx_cli.league.public import public_contest
from sphinx_cli.league.seal import UNSEALED, seal_folder
from sphinx_cli.league.verify import LeagueVerification
from sphinx_cli.names import listed
from sphinx_cli.records.codec import decode_game, encode_game, encode_run
from sphinx_cli.records.folder import FINISHED_FILE, GAMES_FILE, RUN_FILE
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.league import LeagueRecord, schedule_digest
from sphinx_cli.records.league_entrants import now
from sphinx_cli.records.league_folder import RUNS_FOLDER, League, is_league
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.stats.contest import Contest, contest_of
from sphinx_cli.text import printable
from sphinx_cli.tournament.listener import RunListener

_STAGING_FOLDER = ".closing"
_PLAY_WITHOUT_INFO = 3  # the action, the thinking time and the clock
_PROBLEMS_SHOWN = 10


@frozen(kw_only=True)
class Publisher:
    """What the organiser wants published, and the parts of the report that do it."""

    real_names: bool
    reasons: bool
    info: bool  # whether the bots' `info` lines are kept
    drop_unfinished: bool  # whether an unfinished final may be given up
    censor_for: Callable[[Contest], Callable[[str], str]]  # takes paths and secrets out of a bot's text
    write_pages: Callable[[Path], None]  # into a folder that holds the published logs


def close_league(
    path: Path, out: Path, publisher: Publisher, listener: RunListener
) -> tuple[LeagueRecord, str]:
    """End the league, unless it has ended, and publish it in `out`. Return its record and the seal."""
    with (
        sole_player(path, even_closed=True, tell=listener.tell),
        editing(path, even_closed=True, tell=listener.tell) as league,
    ):
        record, secret = league.record, league.secret()
        _require_site_folder(league, out)
        if not record.closed:
            _require_finished(league, publisher.drop_unfinished, listener)
        games = _verified_games(league, listener)
        record.secret, record.closed = secret, record.closed or now()
        record.runs = [evolve(entry, games=games[entry.number]) for entry in record.runs]
        league.forget_runs()
        with _staging(league) as site:
            _write_logs(league, site, publisher)
            # The pages are made from the published logs, so they cannot show more than those do.
            publisher.write_pages(site)
            _claim(out, site, league)
            save(league)
            try:
                return record, _move_and_seal(site, out, league, listener)
            except OSError as error:
                raise SphinxError(
                    f"The league is closed, but {printable(str(out))} could not be completed: "
                    f"{error.strerror}. Give the command again, with this or another --out."
                ) from None


def _marker(out: Path, league: League) -> Path:
    """Return the file which says that `close` has begun to write this league to `out`."""
    return out / f".closing-{league.record.commitment[:16]}.part"


def _require_site_folder(league: League, out: Path) -> None:
    """Raise InputError unless `out` is new, empty, or an earlier publication of this league."""
    if os.path.exists(_marker(out, league)):
        return
    if is_league(out):
        with suppress(InputError):
            if (site := League(out)).is_published and site.record.commitment == league.record.commitment:
                return
    require_free(out, ignored=lambda path: is_leftover(path) or path.name == ".git")


def _require_finished(league: League, drop_unfinished: bool, listener: RunListener) -> None:
    if (final := contest_of(league).pending_final) and not drop_unfinished:
        raise InputError(
            f"The final is unfinished (run {final.number}), and a closed league plays no more. Finish it "
            "with `sphinx resume` or `sphinx league final`, or add --drop-unfinished to close without it."
        )
    if league.runs and not (last := league.runs[-1]).finished and not last.final:
        listener.warn(f"Run {last.number} is unfinished, and is published as it is.")


def _verified_games(league: League, listener: RunListener) -> dict[int, int]:
    """Return the number of games in each run. Raise SphinxError unless the league verifies."""
    verification = LeagueVerification(league, listener)
    if problems := list(islice(verification.problems(), _PROBLEMS_SHOWN)):
        fix = "Restore the folder from a copy"
        if not league.record.closed:
            fix = f"It is still open. {fix}, or delete the damaged lines and run `sphinx resume`"
        lines = [*problems, f"{league.path} does not verify, so nothing was published. {fix}."]
        raise SphinxError("\n".join(map(printable, lines)))
    return verification.games


@contextmanager
def _staging(league: League) -> Iterator[Path]:
    site = league.path / _STAGING_FOLDER
    shutil.rmtree(site, ignore_errors=True)  # a killed command leaves it behind
    try:
        site.mkdir(mode=0o700)
        yield site
    except OSError as error:
        raise SphinxError(
            f"Cannot write the site in {printable(str(league.path))}: {error.strerror}. Nothing was "
            "published, and the league is as it was. Put that right, and give the command again."
        ) from None
    finally:
        shutil.rmtree(site, ignore_errors=True)


def _claim(out: Path, site: Path, league: League) -> None:
    """Make sure that the site can be moved to `out`, and leave a marker there."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        _marker(out, league).touch()
    except OSError as error:
        raise InputError(printable(f"Cannot write {out}: {error.strerror}. Choose another --out.")) from None
    size = sum(path.stat().st_size for path in site.rglob("*"))
    if out.stat().st_dev != site.stat().st_dev and shutil.disk_usage(out).free < size:
        raise InputError(printable(f"{out} has no room for {size / 1e6:,.1f} MB. Choose another --out."))


def _move_and_seal(site: Path, out: Path, league: League, listener: RunListener) -> str:
    names = {path.name for path in site.iterdir()}
    # These two may hold an earlier publication's pages, under other names.
    for name in names | {"bots", "replays"}:
        if (out / name).is_dir() and not (out / name).is_symlink():
            shutil.rmtree(out / name)
        else:
            (out / name).unlink(missing_ok=True)
    for name in sorted(names):
        shutil.move(site / name, out / name)
    for path in filter(is_leftover, list(out.iterdir())):
        path.unlink()
    if others := sorted({path.name for path in out.iterdir()} - names - set(UNSEALED)):
        listener.warn(f"The folder also holds {listed(others)}, which the seal covers too.")
    return seal_folder(out)


def _write_logs(league: League, site: Path, publisher: Publisher) -> None:
    """Write the league's record and logs, with nothing private in them."""
    contest = public_contest(contest_of(league), publisher.real_names, publisher.reasons)
    assert contest.league
    censor, entries = publisher.censor_for(contest), []
    for entry, stage in zip(contest.league.record.runs, contest.all_stages, strict=True):
        folder, run = stage.folder, _public_run(stage.folder.run)
        target = site / RUNS_FOLDER / str(stage.number)
        target.mkdir(parents=True)
        (target / RUN_FILE).write_bytes(encode_run(run, indent=True))
        with (target / GAMES_FILE).open("wb") as file:
            for line in folder.lines():
                record = decode_game(line.data)
                file.write(encode_game(_public_game(record, censor, contest.hide_names, publisher.info)))
        if stage.finished:
            shutil.copyfile(folder.path / FINISHED_FILE, target / FINISHED_FILE)
        entries.append(evolve(entry, logged_as={}, schedule_digest=schedule_digest(run)))
    write_record(site, evolve(contest.league.record, runs=entries), private=False)
    write_commitment(site, league.record)


def _public_run(run: Run) -> Run:
    """Made anew, so that a field that is added later stays private."""
    bots, pairings = run.bots, run.pairings
    if pairings is not None:  # the bots' order may be that of their real names
        bots = tuple(sorted(bots, key=lambda bot: bot.name))
        tables = ([run.names[index] for index in table] for table in pairings)
        pairings = Pairings.of_names([bot.name for bot in bots], tables)
    return Run(
        kind=run.kind,
        id=run.id,
        created=run.created,
        version=run.version,
        seed=run.seed,
        settings=run.settings,
        layout=run.layout,
        bots=tuple(Entrant(name=bot.name, kind=bot.kind, builtin=bot.builtin) for bot in bots),
        notes=run.notes,
        pairings=pairings,
    )


def _public_game(
    record: GameRecord, censor: Callable[[str], str], hide_names: Callable[[str], str], info: bool
) -> GameRecord:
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
                lines = [[hide_names(censor(line)) for line in play[_PLAY_WITHOUT_INFO]]] if info else []
                turn["plays"][index] = [*play[:_PLAY_WITHOUT_INFO], *lines]
    return record
