"""The progress of working out luck or analyses, on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sphinx_cli.analysis.luck import prepare_luck
from sphinx_cli.game.board import Board
from sphinx_cli.opponents.master.preparation import ensure_prepared

_LINE_SECONDS = 10


@contextmanager
def work_progress(label: str, unit: str = "games") -> Iterator[Callable[[int, int], None]]:
    """Give a function that takes how much is done, and the total. Nothing is shown until it is called.

    A terminal gets a bar. Any other stderr gets a line now and then, and so none from a short job.
    """
    if not sys.stderr.isatty():
        yield _lines(label, unit)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = label, MofNCompleteColumn(), unit, BarColumn(bar_width=24), TimeRemainingColumn(compact=True)
    bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False, transient=True)
    task = bar.add_task(label)

    def update(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if done < total:
            bar.start()
        elif bar.live.is_started:
            bar.stop()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()


def _lines(label: str, unit: str) -> Callable[[int, int], None]:
    due = time.monotonic() + _LINE_SECONDS

    def update(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LINE_SECONDS
            print(f"{label}: {done:,}/{total:,} {unit}", file=sys.stderr)

    return update


def prepare_judge(board: Board) -> None:
    """Have `master` solve the board if it has not yet, and show how far it has come."""
    with work_progress("Solving the board", unit="steps") as progress:
        ensure_prepared(board, progress)
    prepare_luck(board)
