"""What the referee costs per question, against the least that Python could."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from sphinx_cli.bench.runs import SPHINX, run_checked, timed_games
from sphinx_cli.process import system

_FLOOR_QUESTION = b"go time 10000 inc 100 legal take:red skip\n"
_CHESS_PLIES = 80  # about the questions in one of our games


def question_cost(bot: Path, games: int, repeats: int) -> Iterator[str]:
    """Yield the cost of a question. The floor is timed just before it, as a machine's speed drifts."""
    contenders: dict[str, Callable[[], float]] = {"Sphinx": lambda: sphinx_seconds(bot, games)}
    if find_spec("chess"):
        contenders["python-chess"] = lambda: _chess_seconds(bot, max(1, games // 100))
    with system.pinned(1) as is_pinned:
        yield "Wall time per question, " + (
            "pinned to one core:" if is_pinned else "not pinned, as this system cannot:"
        )
        for name, measure in contenders.items():
            pairs = [(floor_seconds(bot, 20 * games), measure()) for _ in range(repeats)]
            ratios = [cost / floor for floor, cost in pairs]
            floor_us, cost_us = (median(seconds) * 1e6 for seconds in zip(*pairs, strict=True))
            yield (
                f"  {name:<13}{cost_us:7.1f} us, floor {floor_us:.1f} us: "
                f"{median(ratios):.2f} times the floor ({min(ratios):.2f} to {max(ratios):.2f})"
            )
    if len(contenders) == 1:
        yield '  python-chess is not installed. In a clone of Sphinx, run: pip install ".[bench]"'


def two_cores(bot: Path, games: int, repeats: int) -> Iterator[str]:
    """Yield how many more games two workers play than one."""
    if system.cores() < 2:
        yield "Two cores: this machine has only one."
        return
    pairs = [(_games_per_second(bot, games, 1), _games_per_second(bot, 2 * games, 2)) for _ in range(repeats)]
    one, two = map(median, zip(*pairs, strict=True))
    ratio = median(second / first for first, second in pairs)
    yield f"Games per second: {one:,.0f} on one core, {two:,.0f} with -j 2 on two: {ratio:.2f} times"


def start_up(repeats: int) -> Iterator[str]:
    """Yield the time of `sphinx --help`, beside that of importing its libraries."""
    imports = [sys.executable, "-P", "-c", "import click, attrs, cattrs"]
    pairs = [(run_checked(imports), run_checked([*SPHINX, "--help"])) for _ in range(3 * repeats)]
    bare, own = map(median, zip(*pairs, strict=True))
    yield f"`sphinx --help`: {own * 1000:.0f} ms, {own / bare:.2f} times importing click, attrs and cattrs"


def floor_seconds(bot: Path, trips: int) -> float:
    """Return the time of a bare write, poll and read. Windows cannot poll a pipe, so there the read waits."""
    with subprocess.Popen([bot], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin and process.stdout
        to_bot, from_bot = process.stdin.fileno(), process.stdout.fileno()
        write, poll, read, question = os.write, system.poll_function(from_bot), os.read, _FLOOR_QUESTION
        started = time.perf_counter()
        for _ in range(trips):
            write(to_bot, question)
            poll(1000)
            read(from_bot, 256)
        return (time.perf_counter() - started) / trips


def sphinx_seconds(bot: Path, games: int) -> float:
    """Return the wall time of a question in a real run."""
    timing = timed_games(bot, games, jobs=1)
    return timing.seconds / timing.questions


def _games_per_second(bot: Path, games: int, jobs: int) -> float:
    with system.pinned(jobs):
        timing = timed_games(bot, games, jobs)
    return timing.games / timing.seconds


def _chess_seconds(bot: Path, games: int) -> float:
    import chess.engine

    clock = chess.engine.Limit(white_clock=10, black_clock=10, white_inc=0.1, black_inc=0.1)
    with chess.engine.SimpleEngine.popen_uci([str(bot), "uci"]) as engine:
        started = time.perf_counter()
        for game in range(games):
            board = chess.Board()
            for _ in range(_CHESS_PLIES):
                move = engine.play(board, clock, game=game).move
                assert move
                board.push(move)
        return (time.perf_counter() - started) / (games * _CHESS_PLIES)
