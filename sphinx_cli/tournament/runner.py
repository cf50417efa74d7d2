"""Plays whatever a run folder still lacks. A new run and a resumed one both end up here."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

from sphinx_cli.errors import SphinxError
from sphinx_cli.records.codec import decode_outcome
from sphinx_cli.records.folder import GameSet, RunFolder
from sphinx_cli.records.game import Outcome
from sphinx_cli.records.run import Run
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.tournament.executors.base import Backlog, Executor, Finished

_NO_FORFEITS = b'"forfeits":[]'
_MOST_HELD = 10_000


class RunListener(Protocol):
    def tell(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def preparing(self, bots: int) -> None: ...

    def playing(self, done: int, total: int, test: SequentialTest | None) -> None: ...

    def logged(self) -> None: ...

    def forfeited(self, outcome: Outcome) -> None: ...


class Runner:
    def __init__(self, folder: RunFolder, writer: RunWriter, observer: RunListener) -> None:
        run = self._run = folder.run
        self._writer = writer
        self._observer = observer
        self._done = GameSet()
        self._test = SequentialTest(run.settings.sprt, run.names[0]) if run.settings.sprt else None
        for outcome in folder.outcomes():
            self._done.add(outcome.game)
            if self._test:
                self._test.add(outcome)
        self._held = {game: line for game, line in folder.waiting().items() if game not in self._done}

    @property
    def games_logged(self) -> int:
        return len(self._done)

    @property
    def is_complete(self) -> bool:
        return self._verdict_at is not None or len(self._done) == self._run.schedule.games

    @property
    def _verdict_at(self) -> int | None:
        """The game that decided the sequential test, if one has."""
        return 2 * self._test.pairs if self._test and self._test.verdict != "undecided" else None

    def play(self, executor: Executor, run: Run) -> None:
        """`run` is the folder's own, with its bots as they are started on this day and machine."""
        total = run.schedule.games
        self._observer.playing(len(self._done), total, self._test)
        held = set(self._held)
        missing = (game for game in range(1, total + 1) if game not in self._done and game not in held)
        finished = filter(None, executor.play(run, Backlog(missing, total - len(self._done) - len(held))))
        if self._test:
            self._log_in_order(finished)
        else:
            for game in finished:
                self._log(game)

    def finish(self) -> None:
        self._writer.finish(self._verdict_at or len(self._done))

    def _log_in_order(self, finished: Iterator[Finished]) -> None:
        """Games wait for those before them, so that the log ends at the verdict whatever `-j` is."""
        held, due = self._held, 1
        try:
            while True:
                while not self.is_complete and (due in self._done or due in held):
                    if due in held:
                        self._log(Finished(due, held.pop(due)))
                    due += 1
                if self.is_complete or (game := next(finished, None)) is None:
                    return
                if len(held) < _MOST_HELD:
                    held[game.game] = game.line
                else:
                    self._log(game)
        except (KeyboardInterrupt, SphinxError):
            with suppress(SphinxError):
                self._writer.keep_waiting(b"".join(held.values()))
            raise

    def _log(self, game: Finished) -> None:
        self._writer.append(game.line)
        self._done.add(game.game)
        if self._test or _NO_FORFEITS not in game.line:
            outcome = decode_outcome(game.line, self._run)
            if self._test:
                self._test.add(outcome)
            if outcome.forfeits:
                self._observer.forfeited(outcome)
        self._observer.logged()
