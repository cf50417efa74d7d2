"""What the runner needs from whatever plays its games: local workers, or a cluster."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import NamedTuple, Protocol, TypeAlias

from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import SphinxError
from sphinx_cli.records.run import Run
from sphinx_cli.referee.launcher import Prepared

DIALOGUE_FLAG = "--dialogue"
FAILURE_MARK = b"!"

Readiness: TypeAlias = Prepared | BrokenBot

_MOST_ATTEMPTS = 5


class Finished(NamedTuple):
    """A game's number, and its line for the log."""

    game: int
    line: bytes


class Executor(AbstractContextManager["Executor", None], Protocol):
    """Something that prepares bots and plays games. Leaving its context ends all that it started."""

    def prepare(self, run: Run) -> dict[str, Readiness]:
        """Build every bot and shake hands with it, wherever it will play."""

    def play(self, run: Run, backlog: "Backlog") -> Iterator[Finished | None]:
        """Yield each game once, as it finishes, and None now and then while nothing finishes."""


class Backlog:
    """The games still to be handed out. The schedule behind it is never held in memory."""

    def __init__(self, games: Iterable[int], count: int) -> None:
        self.paused = False  # while True, no game is handed out
        self._left = count
        self._games = iter(games)
        self._returned: deque[int] = deque()
        self._losses: Counter[int] = Counter()
        self.seconds_per_game: float | None = None

    @property
    def waiting(self) -> int:
        """The number of games that can be handed out now."""
        return 0 if self.paused else self._left

    def take(self, count: int) -> list[int]:
        """Hand out up to `count` games, starting with any that were given back."""
        if self.paused:
            return []
        games = [self._returned.popleft() for _ in range(min(count, len(self._returned)))]
        games += islice(self._games, count - len(games))
        self._left -= len(games)
        return games

    def give_back(self, games: Iterable[int]) -> None:
        """Take back games that must be played again. Raise SphinxError if one is lost too often."""
        lost = list(games)
        self._losses.update(lost[:1])
        if lost and self._losses[lost[0]] >= _MOST_ATTEMPTS:
            raise SphinxError(
                f"A worker died {_MOST_ATTEMPTS} times at game {lost[0]}. The machine may be out of memory "
                "(try --memory, or a smaller -j), or a bot may be killing it (--sandbox prevents that)."
            )
        self.put_back(lost)

    def put_back(self, games: Sequence[int]) -> None:
        """Take back games that must be played again through nobody's fault."""
        self._returned.extend(games)
        self._left += len(games)

    def note_pace(self, seconds_per_game: float) -> None:
        """Add a measurement to the moving average of a game's duration."""
        known = self.seconds_per_game
        self.seconds_per_game = seconds_per_game if known is None else 0.7 * known + 0.3 * seconds_per_game

    def share(self, seconds: float, lanes: int, most: int) -> int:
        """Return how many games a lane should hold: about `seconds` of play, fewer near the end."""
        if self.seconds_per_game is None:
            return 1
        return max(1, min(most, int(seconds / (self.seconds_per_game + 1e-6)), self.waiting // lanes + 1))
