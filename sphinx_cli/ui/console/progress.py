"""Progress on stderr: a bar on a terminal, and otherwise a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from textwrap import indent
from typing import TYPE_CHECKING, Self

from sphinx_cli.errors import InputError
from sphinx_cli.game.board import Board
from sphinx_cli.records.game import Forfeit, Outcome
from sphinx_cli.referee.seat import explain
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.text import plural, printable
from sphinx_cli.tournament.listener import RunListener

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_SECONDS = 0.1
_LINE_SECONDS = 10
_PLAYING = "Playing"


class RunProgress(RunListener):
    """Shows the progress of runs and of other jobs, one after another. Use it as a context manager."""

    def __init__(self, bar: bool = True) -> None:
        """With `bar` False, print lines even on a terminal."""
        self._bar = _new_bar() if bar and sys.stderr.isatty() else None
        self._job = ""  # what the bar measures now
        self._done = self._total = self._forfeits = 0
        self._test: SequentialTest | None = None
        self._explained: set[tuple[str, str]] = set()
        self._next_update = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_error: object) -> None:
        if self._job == _PLAYING and error_type is None:
            self._update()
        if self._bar and self._job:
            self._bar.stop()

    def tell(self, text: str) -> None:
        """Print a message above the bar."""
        if self._bar:
            self._bar.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)
        else:
            print(text, file=sys.stderr)

    def warn(self, text: str) -> None:
        """Print a warning above the bar."""
        self.tell(f"Warning: {text}")

    def working(self, label: str, done: int, total: int) -> None:
        """Show the progress of any job but playing. Without a terminal, a short job shows nothing."""
        if label != self._job:
            self._begin(label, total)
            self._next_update = time.monotonic() + _LINE_SECONDS
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total, detail=f"{done:,}/{total:,}")
        elif time.monotonic() >= self._next_update:
            self._next_update = time.monotonic() + _LINE_SECONDS
            self.tell(f"{label}: {done:,}/{total:,}")

    def preparing(self, bots: int) -> None:
        """Show that bots are being built and started."""
        self._begin(f"Starting {plural(bots, 'bot')}", None)

    def resuming(self, forfeits: int) -> None:
        """Count on from the forfeits that are already logged."""
        self._forfeits = forfeits

    def playing(self, done: int, total: int, test: SequentialTest | None) -> None:
        """Begin to show the count of games."""
        self._done, self._total, self._test = done, total, test
        self._begin(_PLAYING, total, done)
        self._update()

    def logged(self) -> None:
        """Count one more game."""
        self._done += 1
        if time.monotonic() >= self._next_update:
            self._update()

    def forfeited(self, outcome: Outcome) -> None:
        """Explain each bot's first forfeit of each kind. `sphinx forfeits` has them all."""
        for forfeit in outcome.forfeits:
            self._forfeits += 1
            kind = (outcome.seats[forfeit["seat"] - 1], forfeit["reason"])
            if kind not in self._explained and forfeit["reason"] != "resign":
                self._explained.add(kind)
                self.warn(forfeit_story(outcome, forfeit))

    def _begin(self, job: str, total: int | None, done: int = 0) -> None:
        self._job = job
        if self._bar:
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(job, total=total, completed=done, detail="")
            self._bar.start()

    def _update(self) -> None:
        self._next_update = time.monotonic() + (_BAR_SECONDS if self._bar else _LINE_SECONDS)
        count = f"{self._done:,} games" if self._test else f"{self._done:,}/{self._total:,} games"
        details = [plural(self._forfeits, "forfeit")] if self._forfeits else []
        if test := self._test:
            details.insert(0, f"LLR {test.llr:.2f} ({test.lower:.2f}, {test.upper:.2f})")
        if not self._bar:
            self.tell(", ".join([count, *details]))
            return
        task = self._bar.task_ids[0]
        self._bar.update(task, description=count, detail=", ".join(details))
        if test:
            self._bar.update(task, total=1, completed=max(test.llr / test.upper, test.llr / test.lower))
        else:
            self._bar.update(task, completed=self._done)


@contextmanager
def work_progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function that takes how much of a job is done, and the total, and shows that."""
    with RunProgress() as progress:
        yield partial(progress.working, label)


def prepare_master(board: Board) -> str | None:
    """Solve the board for master if that is still to do. Return a note if master must do without."""
    from sphinx_cli.opponents.master.preparation import ensure_prepared

    with work_progress("Preparing master for this board") as progress:
        try:
            return ensure_prepared(board, progress).note
        except InputError as error:  # a game or a replay can do without it
            return str(error)


def prepare_judge(board: Board) -> None:
    """Solve the board for the judge if that is still to do. Raise InputError if it cannot be done."""
    from sphinx_cli.analysis.luck.events import prepare_luck
    from sphinx_cli.opponents.master.preparation import ensure_prepared

    with work_progress("Preparing master for this board") as progress:
        ensure_prepared(board, progress)
    prepare_luck(board)


def forfeit_story(outcome: Outcome, forfeit: Forfeit, label: str = "") -> str:
    """Return a heading that says who forfeited and when, and the details below it. `label` names the game."""
    seat = forfeit["seat"]
    when = f"in round {forfeit['round']}" if forfeit["round"] else "before the first roll"
    details = explain(forfeit["message"], forfeit["line"], forfeit["legal"], forfeit["stderr"])
    name, game = printable(outcome.seats[seat - 1]), label or outcome.game
    return (
        f"{name} forfeited game {game} (seat {seat}) {when}: {forfeit['reason']}\n{indent(details, '    ')}"
    )


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

    return Progress(
        TextColumn("{task.description}"),
        BarColumn(bar_width=24),
        TimeElapsedColumn(),
        TimeRemainingColumn(compact=True),
        TextColumn("{task.fields[detail]}"),
        console=Console(stderr=True),
        refresh_per_second=4,
        redirect_stdout=False,
        transient=True,
    )
