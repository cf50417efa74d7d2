"""A run's progress on stderr: a bar on a terminal, and otherwise a line now and then."""

import sys
import time
from textwrap import indent
from typing import TYPE_CHECKING, Self

from sphinx_cli.records.game import Forfeit, Outcome
from sphinx_cli.referee.seat import explain
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.text import plural

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_SECONDS = 0.1
_LINE_SECONDS = 10


class RunProgress:
    """A context manager, and the runner's `RunListener`."""

    def __init__(self, bar: bool = True) -> None:
        self._bar = _new_bar() if bar and sys.stderr.isatty() else None
        self._done = self._total = self._forfeits = 0
        self._test: SequentialTest | None = None
        self._explained: set[tuple[str, str]] = set()
        self._next_update = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_error: object) -> None:
        if self._total and error_type is None:
            self._update()
        if self._bar:
            self._bar.stop()

    def tell(self, text: str) -> None:
        if self._bar:
            self._bar.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)
        else:
            print(text, file=sys.stderr)

    def warn(self, text: str) -> None:
        self.tell(f"Warning: {text}")

    def preparing(self, bots: int) -> None:
        if self._bar:
            self._bar.add_task(f"Starting {plural(bots, 'bot')}", total=None, detail="")
            self._bar.start()

    def playing(self, done: int, total: int, test: SequentialTest | None) -> None:
        self._done, self._total, self._test = done, total, test
        if self._bar:
            self._bar.reset(self._bar.task_ids[0], total=total, completed=done)
        self._update()

    def logged(self) -> None:
        self._done += 1
        if time.monotonic() >= self._next_update:
            self._update()

    def forfeited(self, outcome: Outcome) -> None:
        """Each bot's first forfeit of each kind is explained; `sphinx forfeits` has them all."""
        for forfeit in outcome.forfeits:
            self._forfeits += 1
            kind = (outcome.seats[forfeit["seat"] - 1], forfeit["reason"])
            if kind not in self._explained and forfeit["reason"] != "resign":
                self._explained.add(kind)
                self.warn(forfeit_story(outcome, forfeit))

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


def forfeit_story(outcome: Outcome, forfeit: Forfeit) -> str:
    seat = forfeit["seat"]
    when = f"in round {forfeit['round']}" if forfeit["round"] else "before the first roll"
    details = explain(forfeit["message"], forfeit["line"], forfeit["legal"], forfeit["stderr"])
    heading = (
        f"{outcome.seats[seat - 1]} forfeited game {outcome.game} (seat {seat}) {when}: {forfeit['reason']}"
    )
    return f"{heading}\n{indent(details, '    ')}"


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
