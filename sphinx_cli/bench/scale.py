"""How memory, and the time for `standings`, follow the size of a run."""

import time
from collections.abc import Iterator
from contextlib import suppress
from math import comb
from pathlib import Path

import psutil

from sphinx_cli import limits
from sphinx_cli.bench.runs import SPHINX, require_success, run_checked, tournament
from sphinx_cli.records.folder import GAMES_FILE, RunFolder

_LARGE_FIELD = 30


def growth(bot: Path, games: int) -> Iterator[str]:
    """Yield a table of three runs: a short one, one ten times as long, and one with many bots."""
    yield " bots    games  runner MB  worker MB  live bots  log MB  standings s"
    rows = []
    for bots, total in ((2, games), (2, 10 * games), (_LARGE_FIELD, 10 * games)):
        with tournament(bot, bots, max(1, total // comb(bots, 2)), jobs=2) as (runner, out):
            runner_mb = worker_mb = live = 0.0
            while runner.poll() is None:
                with suppress(psutil.Error):
                    process = psutil.Process(runner.pid)
                    workers = process.children()
                    runner_mb = max(runner_mb, _megabytes(process))
                    worker_mb = max([worker_mb, *map(_megabytes, workers)])
                    live = max(live, len(process.children(recursive=True)) - len(workers))
                time.sleep(0.02)
            require_success(runner)
        seconds = run_checked([*SPHINX, "standings", str(out), "--json"])
        log_mb = (out / GAMES_FILE).stat().st_size / limits.MIB
        rows.append((runner_mb, worker_mb, seconds))
        yield (
            f"{bots:5}{RunFolder(out).run.schedule.games:9,}{runner_mb:11.0f}{worker_mb:11.0f}{live:11.0f}"
            f"{log_mb:8.0f}{seconds:13.2f}"
        )
    runner_ratio, worker_ratio, time_ratio = (large / small for small, large in zip(*rows[:2], strict=True))
    yield (
        f"Ten times the games: {runner_ratio:.2f} times the runner's memory, {worker_ratio:.2f} times a "
        f"worker's, and {time_ratio:.1f} times as long for `standings`"
    )


def _megabytes(process: psutil.Process) -> float:
    return float(process.memory_info().rss / limits.MIB)
