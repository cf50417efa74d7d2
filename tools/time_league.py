"""The time and memory of a large league's commands, as docs/contests.md gives them.

    python tools/time_league.py

The entries are copies of the C starter, and `league add` and `league play` really check and play them. The
earlier weeks would take hours, so their games reuse real turns under made-up winners.
It needs Linux or macOS.
"""

import shutil
import subprocess
import tempfile
from multiprocessing import get_context
from pathlib import Path
from random import Random

from attrs import evolve
from time_standings import Greedy, cost

from sphinx_cli.league.editing import editing, save
from sphinx_cli.league.entries import bot_of
from sphinx_cli.league.pairing import pair_by_strength
from sphinx_cli.league.running import new_run
from sphinx_cli.records.codec import encode_game
from sphinx_cli.records.league import RunEntry, schedule_digest
from sphinx_cli.records.league_folder import League
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.referee.table import Table

STARTER = Path(__file__).parent.parent / "bots" / "c" / "bot.c"
ENTRANTS = 200
GAMES_PER_WEEK = 100  # per entrant
WEEKS = (1, 10)  # measured after each of these


def write_entries(folder: Path) -> None:
    """Write one folder with the compiled starter for each entrant."""
    program = folder.with_name("starter")
    subprocess.run(["cc", "-O2", "-o", program, STARTER], check=True)
    for number in range(ENTRANTS):
        entry = folder / f"student-{number}"
        entry.mkdir(parents=True)
        shutil.copy(program, entry / "bot")
        (entry / "bot.toml").write_text('run = "./bot"\n')


def add_week(league: League) -> None:
    """Add a finished run with the league's own pairings, in which later entrants are stronger."""
    bots = [bot_of(league, member, member.versions[0]) for member in league.record.entrants]
    run = new_run(league, bots, league.record.settings)
    number, random = len(league.record.runs) + 1, Random(len(league.record.runs))
    ratings = {name: 4.0 * place for place, name in enumerate(run.names)}
    tables = pair_by_strength(dict.fromkeys(run.names, GAMES_PER_WEEK), ratings, 2, random)
    run = evolve(run, pairings=Pairings.of_names(run.names, tables))
    record = Table(run, run.schedule.fixture(1), [Greedy()] * 2).play()
    league.run_path(number).mkdir(parents=True)
    with RunWriter(league.run_path(number), run) as writer:
        for game in range(1, run.schedule.games + 1):
            record["game"], record["deal"], record["seats"] = run.schedule.fixture(game)
            [winner] = random.choices((1, 2), [10 ** (ratings[name] / 400) for name in record["seats"]])
            record["result"] |= {"winner": winner, "points": [float(seat == winner) for seat in (1, 2)]}
            writer.append(encode_game(record))
        writer.finish(run.schedule.games)
    versions = dict.fromkeys(run.names, 1)
    league.record.runs.append(
        RunEntry(number=number, versions=versions, schedule_digest=schedule_digest(run))
    )
    save(league)


def add_weeks(folder: Path, weeks: int) -> None:
    """Add this many weeks of games to the league in `folder`."""
    with editing(folder) as league:
        for _week in range(weeks):
            add_week(league)


def main() -> None:
    """Print the table."""
    with tempfile.TemporaryDirectory() as scratch:
        entries, league, feedback = (Path(scratch, name) for name in ("entries", "league", "feedback"))
        write_entries(entries)
        cost("league", "new", league, "-j", 2)
        print(f"`league add` of {ENTRANTS} entries: {cost('league', 'add', league, entries)}\n")
        print("| Games | `standings` | `league play` | `league feedback` |\n|--:|--:|--:|--:|")
        goal = 0
        for done, weeks in zip((0, *WEEKS), WEEKS, strict=False):
            # In another process, because a command's peak memory is never below that of its parent.
            with get_context("spawn").Pool(1) as pool:
                pool.apply(add_weeks, (league, weeks - done))
            goal += (weeks - done) * GAMES_PER_WEEK + 2
            costs = [
                cost("standings", league),
                cost("league", "play", league, "--games-per-bot", goal),
                cost("league", "feedback", league, "--out", feedback, "--analyse", 0),
            ]
            print(f"| {weeks * GAMES_PER_WEEK * ENTRANTS // 2:,} | {' | '.join(costs)} |", flush=True)


if __name__ == "__main__":
    main()
