"""Plays whatever a run's log still lacks. A new run and a resumed one both end up here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from sphinx_cli.errors import SphinxError
from sphinx_cli.records.codec import decode_outcome
from sphinx_cli.records.folder import GameSet, RunFolder
from sphinx_cli.records.game import Forfeit, Outcome, was_starved
from sphinx_cli.records.run import Run
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.stats.sprt import sequential_test
from sphinx_cli.tournament.executors.base import Backlog, Executor, Finished
from sphinx_cli.tournament.forfeit_watch import ForfeitWatch
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.schedules.play_order import play_order

_NO_FORFEITS = b'"forfeits":[]'
_STARVED = b'"kind":"starved"'
_MOST_HELD = 10_000


class LogState:
    """What a run's log holds so far: which games, the sequential test on them, and their forfeits."""

    def __init__(self, folder: RunFolder) -> None:
        self.done = GameSet()
        self.test = sequential_test(folder.run)
        self.forfeits = ForfeitWatch()
        for outcome in folder.outcomes():
            self.add(outcome)
        # By number, the lines of a sequential test's games that wait for earlier ones.
        self.held = {game: line for game, line in folder.waiting().items() if game not in self.done}

    def add(self, outcome: Outcome) -> dict[str, str]:
        """Count a game, and return what `ForfeitWatch.add` returns for it."""
        self.done.add(outcome.game)
        if self.test:
            self.test.add(outcome)
        return self.forfeits.add(outcome.seats, outcome.forfeits)

    @property
    def verdict_at(self) -> int | None:
        """The game that decided the sequential test, if one has."""
        return 2 * self.test.pairs if self.test and self.test.verdict != "undecided" else None

    @property
    def games(self) -> int:
        """The number of games that count."""
        return self.verdict_at or len(self.done)

    def completes(self, run: Run) -> bool:
        """Return whether the run needs no more games."""
        return self.verdict_at is not None or len(self.done) == run.schedule.games


class Runner:
    """Hands the missing games to an executor, and logs them as they finish."""

    def __init__(
        self,
        run: Run,
        state: LogState,
        writer: RunWriter,
        listener: RunListener,
        stop_on_forfeits: bool,
        on_game: Callable[[Sequence[str], Sequence[Forfeit]], None] | None = None,
    ) -> None:
        """`run` is the folder's own, with its bots as they are started today and on this machine."""
        self._run = run
        self._state = state
        self._writer = writer
        self._listener = listener
        self._stop_on_forfeits = stop_on_forfeits
        self._on_game = on_game
        self._warned_of: set[str] = set()
        self._warned_of_starvation = False

    def play(self, executor: Executor) -> None:
        """Play the run to its end, and mark it as finished."""
        state, schedule = self._state, self._run.schedule
        self._listener.resuming(state.forfeits.total)
        self._listener.playing(len(state.done), schedule.games, state.test)
        held = set(state.held)
        missing = (game for game in play_order(schedule) if game not in state.done and game not in held)
        backlog = Backlog(missing, schedule.games - len(state.done) - len(held))
        finished = filter(None, executor.play(self._run, backlog))
        if state.test:
            self._log_in_order(finished)
        else:
            self._log_all(finished)
        if not state.completes(self._run):
            raise SphinxError(f"Play ended after {len(state.done):,} of {schedule.games:,} games.")
        self._writer.finish(state.games)

    def _log_all(self, games: Iterable[Finished]) -> None:
        for game in games:
            self._log(game)

    def _log_in_order(self, finished: Iterator[Finished]) -> None:
        """Make games wait for those before them, so that the log ends at the verdict whatever `-j` is."""
        state, due = self._state, 1
        held = state.held
        try:
            while True:
                while not state.completes(self._run) and (due in state.done or due in held):
                    if due in held:
                        self._log(Finished(due, held.pop(due)))
                    due += 1
                if state.completes(self._run) or (game := next(finished, None)) is None:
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
        state = self._state
        self._writer.append(game.line)
        if _STARVED in game.line:
            self._warn_of_starvation(game.game)
        if not (state.test or self._on_game) and _NO_FORFEITS in game.line:
            # Most games need not be parsed, which matters beside fast bots.
            state.done.add(game.game)
            if not state.forfeits.is_settled(len(self._run.bots)):
                state.forfeits.add(self._run.schedule.fixture(game.game).seats, ())
            self._listener.logged()
            return
        outcome = decode_outcome(game.line, self._run)
        only_forfeiting = state.add(outcome)
        if outcome.forfeits:
            self._listener.forfeited(outcome)
        if any(map(was_starved, outcome.forfeits)):
            self._warn_of_starvation(game.game)
        self._listener.logged()
        if self._on_game:
            self._on_game(outcome.seats, outcome.forfeits)
            return
        for name, sentence in only_forfeiting.items():
            self._act_on_forfeits(name, sentence)

    def _warn_of_starvation(self, game: int) -> None:
        if not self._warned_of_starvation:
            self._warned_of_starvation = True
            self._listener.warn(
                f"Bots are being starved of CPU time: in game {game}, one spent over a quarter of its "
                "thinking time waiting for a core. Stop other work on this machine, or use a smaller -j."
            )

    def _act_on_forfeits(self, name: str, sentence: str) -> None:
        if self._stop_on_forfeits and len(self._state.done) < self._run.schedule.games:
            raise SphinxError(f"{sentence} The run has stopped, as --stop-on-forfeits asks.")
        if name not in self._warned_of:
            self._warned_of.add(name)
            self._listener.warn(
                f"{sentence} Wins against it say nothing about strength. `sphinx check` helps to find the "
                "fault, and --stop-on-forfeits ends such a run."
            )
