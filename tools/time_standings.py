"""The time and memory of `sphinx standings` and `sphinx report` on large runs, as the docs give them.

    python tools/time_standings.py

A real run of this size would take hours, so only the games that the report replays are played, by `greedy`.
The others reuse one game's turns under a made-up winner, which is all that standings read.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from attrs import evolve

from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.opponents.greedy import choose
from sphinx_cli.records.codec import encode_game
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord, Play, Remark
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.referee.table import Table

SPHINX = (sys.executable, "-m", "sphinx_cli")
REPLAYS = 200
# Bots, seats, games at each table.
FIELDS = ((5, 2, 1000), (5, 2, 10_000), (30, 2, 24), (30, 2, 230), (30, 4, 4), (317, 2, 2))


class Greedy:
    def begin(self, state: State, seat: int, bot_seed: int, deal: int) -> None:
        pass

    def ask(self, state: State) -> Play:
        return choose(view_of(state, state.seat, state.events)), 100, None

    def end(self, state: State) -> list[Remark]:
        return []


def write_log(folder: Path, run: Run) -> None:
    rng, players = Random(1), run.settings.players
    folder.mkdir()
    with RunWriter(folder, run) as writer:
        record: GameRecord
        for game in range(1, run.schedule.games + 1):
            fixture = run.schedule.fixture(game)
            if game <= REPLAYS:
                record = Table(run, fixture, [Greedy()] * players).play()
            else:
                winner = rng.randint(1, players)
                record["game"], record["deal"], record["seats"] = fixture
                record["result"]["winner"] = winner
                record["result"]["points"] = [float(seat == winner) for seat in range(1, players + 1)]
            writer.append(encode_game(record))
        writer.finish(run.schedule.games)


def cost(*arguments: object) -> str:
    quiet = subprocess.DEVNULL
    child = subprocess.Popen([*SPHINX, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"sphinx {arguments[0]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {megabytes:.0f} MB"


def main() -> None:
    print("| Bots | Seats | Games | `standings` | `report` | Size of the pages |\n" + "|---" * 6 + "|")
    for bots, players, games in FIELDS:
        with tempfile.TemporaryDirectory() as scratch:
            sample, folder = Path(scratch, "sample"), Path(scratch, "run")
            cost("match", "greedy", "greedy", "--games", 2, "--seed", 1, "--no-clock", "--out", sample)
            run = RunFolder(sample).run
            run = evolve(
                run,
                settings=evolve(run.settings, players=players, games=games),
                bots=tuple(Entrant(name=f"bot-{number}", kind="command") for number in range(bots)),
            )
            write_log(folder, run)
            standings = cost("standings", folder)
            report = cost("report", folder, "--replays", 0, "--game", f"1-{REPLAYS}")
            size = sum(file.stat().st_size for file in (folder / "report").rglob("*")) / 1e6
            print(f"| {bots} | {players} | {run.schedule.games:,} | {standings} | {report} | {size:.0f} MB |")


if __name__ == "__main__":
    main()
