"""A worker process: it prepares bots and plays games, one at a time, for the runner on its stdin.

Requests are lines: `run JSON`, `prepare INDEX`, `play GAME GAME ...` and `quit`. Each `prepare`, and each
game, is answered by a line. The seed thus never appears in an argument or the environment.
"""

import gc
import json
import os
import sys
import threading
import traceback
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import cast

import orjson
from attrs import asdict

from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import SphinxError
from sphinx_cli.process import children, system
from sphinx_cli.records.codec import decode_run, encode_game
from sphinx_cli.records.game import GameRecord, Luck
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.referee.bot_process import DialoguePrinter
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.referee.table import Table
from sphinx_cli.tournament.executors.base import DIALOGUE_FLAG, FAILURE_MARK
from sphinx_cli.tournament.executors.seat_pool import SeatPool


class Worker:
    """The worker's end of the two pipes to the runner."""

    def __init__(self, dialogue: bool) -> None:
        # On Windows, loading a library can wait for ever while another thread reads descriptor 0.
        self._input = os.dup(0)
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        self._listener = DialoguePrinter() if dialogue else None
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._quitting = False
        self._abandoned = False

    def serve(self) -> None:
        """Answer requests until `quit`."""
        threading.Thread(target=self._read_requests, daemon=True).start()
        system.on_termination(self.abandon)
        with ExitStack() as current_run:
            while not self._quitting:
                match self._requests.get().split(maxsplit=1):
                    case [b"run", description]:
                        current_run.close()
                        run = decode_run(description)
                        launcher = Launcher(run.settings, run.bots, run.hidden, self._listener)
                        pool = SeatPool(run, current_run.enter_context(launcher))
                    case [b"prepare", index]:
                        self.reply(_preparation(launcher, run.bots[int(index)]))
                    case [b"play", games]:
                        for game in games.split():
                            if self._quitting:
                                break
                            fixture = run.schedule.fixture(int(game))
                            record = Table(run, fixture, pool.seats_for(fixture)).play()
                            self.reply(_game_line(run, record))
                            children.reap_orphans()

    def reply(self, line: bytes) -> None:
        """Write a line to the runner."""
        while line and not self._abandoned:
            line = line[os.write(1, line) :]

    def abandon(self) -> None:
        """Stop now. The game in progress is not reported, so nobody forfeits for being killed here."""
        self._abandoned = True
        children.end_all_and_exit(1)

    def _read_requests(self) -> None:
        with open(self._input, "rb", closefd=False) as runner:
            for line in runner:
                self._quitting = self._quitting or line == b"quit\n"
                self._requests.put(line)
        # Only the runner holds the pipe's other end, so this is reached however it dies.
        self.abandon()


def _preparation(launcher: Launcher, entrant: Entrant) -> bytes:
    try:
        result = asdict(launcher.prepare(entrant))
    except BrokenBot as broken:
        result = {"broken": broken.why.encode(errors="replace").decode()}
    return orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE)


def main() -> None:
    """Serve the runner, report any error to it, and exit with no bot left."""
    children.adopt_orphans()
    # Games make no cycles, and the tables that the collector would walk again and again are large.
    gc.freeze()
    gc.set_threshold(100_000)
    worker = Worker(dialogue=DIALOGUE_FLAG in sys.argv)
    try:
        worker.serve()
    except Exception as error:
        problem = str(error) if isinstance(error, SphinxError | OSError) else traceback.format_exc()
        with suppress(OSError):
            worker.reply(FAILURE_MARK + json.dumps(problem).encode() + b"\n")
    worker.abandon()


def _game_line(run: Run, record: GameRecord) -> bytes:
    """Return the game's line of `games.jsonl`, with its line end. A luck-adjusted run's holds its luck."""
    if not run.settings.luck_adjusted:
        return encode_game(record)
    from sphinx_cli.analysis.luck.events import LUCK_VERSION, game_luck  # only such a run pays for loading it

    luck: Luck = {"version": LUCK_VERSION, "points": game_luck(run, record)}
    # The luck goes before the turns, where standings stop reading.
    head = {key: value for key, value in record.items() if key not in ("turns", "remarks")}
    return encode_game(cast(GameRecord, {**head, "luck": luck, **record}))


if __name__ == "__main__":
    main()
