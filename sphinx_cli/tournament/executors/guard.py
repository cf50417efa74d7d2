"""Lets a game count only if its bots are still the ones that the run began with.

Bots play where they lie, so their files can change under them. After each game, and before it is logged, the
files of its bots are checked. Changed code stops the run. Any other changed file may be data that someone
replaced, or notes that the bot keeps. To tell which, play is paused and a few games are repeated, without
being logged: a file that changes then, and not while nothing plays, is the bot's own.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, Final, Self

from attrs import evolve

from sphinx_cli.entrants.resuming import RESTORE_OR_ACCEPT
from sphinx_cli.entrants.watch import FileWatch, describe_files
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.run import Run
from sphinx_cli.tournament.executors.base import Backlog, Executor, Finished, Readiness

_QUICK_CHECK_SECONDS: Final = 0.001  # a slower check is not made after every game
_PLAY_PER_CHECK: Final = 20  # so that slow checks take at most a twentieth of the time
_QUIET_SECONDS: Final = 0.3
_QUIET_ATTEMPTS: Final = 10
_TRIAL_GAMES: Final = 4


class BotGuard:
    """An `Executor` that passes on another's games, and raises SphinxError when a bot has changed."""

    def __init__(self, executor: Executor, warn: Callable[[str], None]) -> None:
        self._executor = executor
        self._warn = warn
        self._preparation_ns = (0, 0)  # when it began and ended

    def __enter__(self) -> Self:
        self._executor.__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        self._executor.__exit__(*error)

    def prepare(self, run: Run) -> dict[str, Readiness]:
        """Build every bot and shake hands with it, and return how each did."""
        started_ns = time.time_ns()
        results = self._executor.prepare(run)
        self._preparation_ns = (started_ns, time.time_ns())
        return results

    def play(self, run: Run, backlog: Backlog) -> Iterator[Finished | None]:
        """Yield each game once its bots' files have been checked, and None now and then."""
        watches = [FileWatch(bot, run.settings.sandbox) for bot in run.bots if bot.folder is not None]
        if not watches:
            return self._executor.play(run, backlog)
        for watch in watches:
            # What a bot wrote during its handshake is its own.
            watch.ignore(watch.written_between(*self._preparation_ns))
        return _GuardedPlay(self._executor, run, watches, self._warn).games(backlog)


class _GuardedPlay:
    def __init__(
        self, executor: Executor, run: Run, watches: Sequence[FileWatch], warn: Callable[[str], None]
    ) -> None:
        self._executor = executor
        self._run = run
        self._watches = {watch.entrant.name: watch for watch in watches}
        self._warn = warn
        self._unchecked: list[Finished] = []
        self._next_check = 0.0
        self._held: list[Finished] = []  # games of the suspects
        self._suspects: dict[FileWatch, None] = {}  # the bots with a touched file, in order
        self._written_by_bots: set[str] = set()  # real paths
        self._repeated: set[int] = set()

    def games(self, backlog: Backlog) -> Iterator[Finished | None]:
        while True:
            for game in self._executor.play(self._run, backlog):
                self._unchecked += [game] if game else []
                if time.monotonic() >= self._next_check:
                    yield from self._check()
                    backlog.paused = bool(self._suspects)
                if not game:
                    yield None
            yield from self._check()
            if not self._suspects:
                return
            yield from self._settle(backlog)

    def _check(self) -> Iterator[Finished]:
        """Release the unchecked games whose bots are untouched, and hold the others."""
        started, games, self._unchecked = time.monotonic(), self._unchecked, []
        seated = [self._seated(game) for game in games]
        touched = {watch: self._touched(watch) for watch in dict.fromkeys(chain.from_iterable(seated))}
        self._suspects |= {watch: None for watch, names in touched.items() if names}
        if (cost := time.monotonic() - started) > _QUICK_CHECK_SECONDS:
            self._next_check = started + _PLAY_PER_CHECK * cost
        for game, watches in zip(games, seated, strict=True):
            if any(watch in self._suspects for watch in watches):
                self._held.append(game)
            else:
                yield game
        for watch, names in touched.items():
            _stop_if_changed(watch, [name for name in names if not watch.could_write(name)])

    def _settle(self, backlog: Backlog) -> Iterator[Finished | None]:
        """With no game in progress, find out who touched the suspects' files."""
        doubtful: set[FileWatch] = set()
        for watch in self._suspects:
            if names := [name for name in self._touched(watch) if watch.could_write(name)]:
                yield from self._try_out(watch, names)
            if names := self._touched(watch):
                _stop_if_changed(watch, names)
                watch.accept(names)
                doubtful.add(watch)
        held, self._held, self._suspects = self._held, [], {}
        # The content is as it was, but a file may have been away while these games were played.
        again = {game.game for game in held if doubtful.intersection(self._seated(game))} - self._repeated
        self._repeated |= again
        backlog.paused = False
        backlog.give_back(sorted(again))
        yield from (game for game in held if game.game not in again)

    def _try_out(self, watch: FileWatch, names: list[str]) -> Iterator[None]:
        """Repeat some of the bot's games, and stop watching those of `names` that it writes in them."""
        before = watch.signatures(names)
        for _attempt in range(_QUIET_ATTEMPTS):
            time.sleep(_QUIET_SECONDS)
            earlier, before = before, watch.signatures(names)
            if before == earlier:
                break
        else:
            return  # something else keeps writing to them
        games = [game.game for game in self._held if watch in self._seated(game)][:_TRIAL_GAMES]
        # Workers start new processes for a new `Run` object. So the bot also gets to write as it starts, and
        # the second round makes the first one's processes exit, and write out their buffers.
        for _round in range(2):
            for _game in self._executor.play(evolve(self._run), Backlog(games, len(games))):
                yield None
            after = watch.signatures(names)
            written = [name for name in names if after[name] != before[name]]
            if written == names:
                break
        if written:
            self._written_by_bots.update(map(watch.path_of, written))
            bot = watch.entrant
            self._warn(f"{bot.name} writes to its own files as it plays ({describe_files(bot, written)}).")

    def _touched(self, watch: FileWatch) -> list[str]:
        names = watch.touched()
        own = [
            name for name in names if watch.could_write(name) and watch.path_of(name) in self._written_by_bots
        ]
        watch.ignore(own)
        return [name for name in names if name not in own]

    def _seated(self, game: Finished) -> list[FileWatch]:
        seats = self._run.schedule.fixture(game.game).seats
        return [self._watches[name] for name in seats if name in self._watches]


def _stop_if_changed(watch: FileWatch, touched: list[str]) -> None:
    if not (names := watch.changed(touched)):
        return
    bot, is_old = watch.entrant, watch.changed_before.issuperset(names)
    lines = [
        f"The bot {bot.name} has changed {'since the run began' if is_old else 'during the run'} "
        f"({describe_files(bot, names)}). No game that it played after the change was logged.",
        RESTORE_OR_ACCEPT,
    ]
    if all(map(watch.could_write, names)):
        lines.append("If the bot writes such files itself, list them under `writes` in a bot.toml.")
    raise (InputError if is_old else SphinxError)("\n".join(lines))
