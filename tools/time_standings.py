"""The time and memory of `sphinx standings` and `sphinx report` on large runs, as the docs give them.

    python tools/time_standings.py

A real run of this size would take hours, so only the games that the report replays are played, by `greedy`.
The others reuse one game's turns under a made-up winner and luck, which is all that standings read.
It needs Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from sphinx_cli.files.board_file import Layout
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.records.codec import encode_game
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import Play, Remark
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.referee.table import Table

SPHINX = (sys.executable, "-m", "sphinx_cli")
REPLAYS = 200
FIELDS = ((5, 2, 10_000), (5, 2, 100_000), (200, 2, 100_000), (200, 4, 100_000))  # bots, seats, games


class Greedy:
    """A seat at which `greedy` plays, without a process."""

    def begin(self, state: State, seat: int, bot_seed: int, deal: int) -> None:
        """Do nothing."""

    def ask(self, state: State) -> Play:
        """Return greedy's choice."""
        return builtin_choose("greedy")(view_of(state, state.seat, state.events)), 100, None

    def end(self, state: State) -> list[Remark]:
        """Return no remarks."""
        return []


def write_log(folder: Path, layout: Layout, bots: int, players: int, games: int) -> None:
    """Write a finished run with random pairings."""
    rng = Random(1)
    run = Run(
        kind="tournament",
        seed="1",
        settings=Settings(players=players),
        layout=layout,
        bots=tuple(Entrant(name=f"bot-{number}", kind="command") for number in range(bots)),
        pairings=Pairings(rng.sample(range(bots), players) for _ in range(games)),
    )
    folder.mkdir()
    with RunWriter(folder, run) as writer:
        for game in range(1, games + 1):
            fixture = run.schedule.fixture(game)
            if game <= REPLAYS:
                record = Table(run, fixture, [Greedy()] * players).play()
            else:
                winner = rng.randint(1, players)
                record["game"], record["deal"], record["seats"] = fixture
                record["result"]["winner"] = winner
                record["result"]["points"] = [float(seat == winner) for seat in range(1, players + 1)]
            share = rng.random()
            luck = [round(share * (points - 1 / players), 6) for points in record["result"]["points"]]
            record["luck"] = {"version": 1, "points": luck}
            record["turns"] = record.pop("turns")  # type: ignore[misc]  # the turns come last in a record
            writer.append(encode_game(record))
        writer.finish(games)


def cost(*arguments: object) -> str:
    """Run a command, and return its CPU time and peak memory."""
    quiet = subprocess.DEVNULL
    child = subprocess.Popen([*SPHINX, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"sphinx {arguments[0]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {megabytes:.0f} MB"


def main() -> None:
    """Print the table."""
    print("| Bots | Seats | Games | `standings` | Luck-adjusted | `report` | Size of the pages |")
    print("|---" * 7 + "|")
    for bots, players, games in FIELDS:
        with tempfile.TemporaryDirectory() as scratch:
            sample, folder = Path(scratch, "sample"), Path(scratch, "run")
            cost("match", "greedy", "greedy", "--games", 2, "--no-clock", "--out", sample)
            write_log(folder, RunFolder(sample).run.layout, bots, players, games)
            costs = [
                cost("standings", folder),
                cost("standings", folder, "--luck-adjusted"),
                cost("report", folder, "--replays", 0, "--game", f"1-{REPLAYS}"),
            ]
            size = sum(file.stat().st_size for file in (folder / "report").rglob("*")) / 1e6
            print(f"| {bots} | {players} | {games:,} | {' | '.join(costs)} | {size:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
