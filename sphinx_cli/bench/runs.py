"""Real runs between instant bots, for the benchmarks to measure."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.process import system
from sphinx_cli.records.folder import GAMES_FILE, RunFolder

SPHINX = (sys.executable, "-P", "-m", "sphinx_cli")
ROUNDS = 8


class Timing(NamedTuple):
    """The games and questions that were played in some wall time."""

    games: int
    questions: int
    seconds: float


@contextmanager
def instant_bot() -> Iterator[Path]:
    """Yield the path of the bot, compiled in a temporary folder that the runs use too."""
    compiler = shutil.which("cc") or shutil.which("gcc") or shutil.which("clang")
    if compiler is None:
        raise InputError("This part of the benchmark uses a bot in C. Put cc, gcc or clang on PATH.")
    with TemporaryDirectory(prefix="sphinx-bench-") as scratch:
        bot = Path(scratch, f"instant{system.PROGRAM_SUFFIX}")
        run_checked([compiler, "-O2", "-o", str(bot), str(Path(__file__).with_name("instant.c"))])
        yield bot


def run_checked(command: Sequence[str]) -> float:
    """Run a command that must succeed, and return its wall time in seconds."""
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SphinxError(f"`{' '.join(command)}` failed:\n{done.stderr}")
    return time.perf_counter() - started


@contextmanager
def tournament(bot: Path, bots: int, games: int, jobs: int) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    """Yield a running `sphinx tournament` with the default clock, and its folder. `games` is per table."""
    out = bot.with_name("run")
    shutil.rmtree(out, ignore_errors=True)
    flags = f"--games {games} --max-rounds {ROUNDS} --seed bench -j {jobs} --json".split()
    command = [*SPHINX, "tournament", *["--bot", str(bot)] * bots, *flags, "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as runner:
        try:
            yield runner, out
        finally:
            runner.terminate()


def require_success(runner: subprocess.Popen[bytes]) -> None:
    """Wait for the tournament, and raise SphinxError if it failed."""
    if runner.wait() != 0:
        raise SphinxError(f"The benchmark's tournament exited with status {runner.returncode}.")


def timed_games(bot: Path, games: int, jobs: int) -> Timing:
    """Time a run from the first record in its log to the last, so without start-up and the final table."""
    with tournament(bot, 2, games, jobs) as (runner, out):
        log = out / GAMES_FILE
        while runner.poll() is None and not (log.exists() and log.stat().st_size):
            time.sleep(0.005)
        first = log.stat() if log.exists() else None
        require_success(runner)
    assert first
    folder = RunFolder(out)
    early = sum(line.offset < first.st_size for line in folder.lines())
    outcomes = list(folder.outcomes())[early:]
    if not outcomes:
        raise InputError("The run was over before it could be timed. Use more --games.")
    questions = sum(sum(outcome.questions) for outcome in outcomes)
    return Timing(len(outcomes), questions, max(log.stat().st_mtime - first.st_mtime, 1e-3))
