"""What `run.json` says: everything that fixes a run's games. docs/logs.md is the specification."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Final, Literal
from uuid import uuid4

from attrs import Factory, field, frozen

from sphinx_cli import __version__, limits
from sphinx_cli.files.board_file import Layout, board_of
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.records.schedule import Pairings, RoundRobin, Schedule, StoredSchedule

FORMAT: Final = 1  # of game records and saved games
RUN_FORMAT: Final = 3
DEFAULT_CLOCK: Final = TimeControl(time_ms=10_000, inc_ms=100)
SMALLEST_ERROR_RATE: Final = 1e-9


@frozen(kw_only=True)
class Copy:
    """Which stored copy of its folder a bot plays from."""

    digest: str  # of all its files
    version: int | None = None  # its number among the versions of that folder
    commit: str | None = None  # if it was taken from git, and not from the work tree
    is_past: bool = False  # whether it was asked for with `@`, so that the folder may hold other files
    store: str | None = None  # the folder that holds it, if that is not the user's own store


@frozen(kw_only=True)
class Entrant:
    """A bot, resolved so that it starts from any working directory; or a person in `sphinx play`."""

    name: str
    kind: Literal["builtin", "folder", "command", "person"]
    builtin: str | None = None
    command: tuple[str, ...] = ()
    folder: str | None = None  # its working directory; with a `copy`, the folder that was copied
    copy: Copy | None = None
    build: tuple[str, ...] = ()
    options: dict[str, str] = Factory(dict)
    buttons: tuple[str, ...] = ()  # those of `options` that it declared as buttons, which are sent no value
    env: dict[str, str] = Factory(dict)
    readable: tuple[str, ...] = ()  # what else the organiser lets it see in the sandbox
    files: dict[str, str] = Factory(dict)  # digests by path, of the files that it uses in place
    id_name: str = ""
    id_author: str = ""
    clock: TimeControl | None = None  # its own clock, in place of the run's

    @property
    def is_master(self) -> bool:
        """Whether it is master, built in or started by a command such as `sphinx bot master`."""
        return self.builtin == "master" or self.command[-2:] == ("bot", "master")


@frozen(kw_only=True)
class Sprt:
    """A sequential test of whether the first bot leads by `elo0` (H0) or by `elo1` (H1)."""

    elo0: float
    elo1: float
    alpha: float = 0.05  # the risk of accepting H1 when H0 is true
    beta: float = 0.05  # the risk of accepting H0 when H1 is true

    @property
    def is_sound(self) -> bool:
        """Whether the hypotheses and the error rates are in range."""
        rates = self.alpha >= SMALLEST_ERROR_RATE <= self.beta and self.alpha + self.beta < 1
        return rates and -limits.ELO <= self.elo0 < self.elo1 <= limits.ELO


def _names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


@frozen(kw_only=True)
class Settings:
    """The conditions under which every game of a run is played."""

    players: int = 2
    games: int = 100  # per table of a round-robin, before any extension
    extensions: tuple[int, ...] = ()  # the games per table that each extension added
    games_per_bot: int | None = None  # what the run's stored pairings were made for
    duplicate: bool = False
    gauntlet: tuple[str, ...] = field(default=(), converter=_names)
    sprt: Sprt | None = None
    luck_adjusted: bool = False
    max_rounds: int = DEFAULT_ROUNDS
    clock: TimeControl = DEFAULT_CLOCK
    margin_ms: int = 100
    start_timeout_ms: int = 10_000
    ready_timeout_ms: int = 10_000
    quit_timeout_ms: int = 1_000
    sandbox: bool = False
    fair_play: bool = False  # the sandbox hides the built-in opponents from the other bots
    memory_mb: int | None = None
    build_timeout_ms: int = limits.BUILD_SECONDS * 1000
    build_memory_mb: int = 4096  # this and the next bind only a confined build
    build_disk_mb: int = 2048

    @property
    def games_per_table(self) -> int:
        """The games at each table of a round-robin, with its extensions."""
        return self.games + sum(self.extensions)

    def clock_for(self, entrant: Entrant) -> TimeControl:
        """Return the entrant's own clock if it has one, and otherwise the run's."""
        return entrant.clock or self.clock


@frozen(kw_only=True)
class Opening:
    """How a game of `sphinx play --from` begins, in place of the empty board and the seed's first dice."""

    position: str | None = None  # a position line; None if the game is logged from its first roll
    turns: int = 0  # how many turns have dice that were given, and not rolled


@frozen(kw_only=True, slots=False)
class Run:
    """The description of a run. With the same deterministic bots, it always gives the same games."""

    kind: Literal["tournament", "match", "play", "league", "tune"]
    id: str = field(factory=lambda: uuid4().hex)
    created: str = field(factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    version: str = __version__
    seed: str
    settings: Settings
    layout: Layout
    bots: tuple[Entrant, ...]
    board_file: str | None = None
    concurrency: int | None = None  # if the organiser chose it
    hidden: tuple[str, ...] = ()  # paths that no confined bot may see, such as the tournament file
    notes: tuple[str, ...] = ()  # public sentences that belong beside the results
    pairings: Pairings | None = None  # if given, these are played in place of a round-robin
    opening: Opening | None = None  # only in a run of the kind `play`

    @cached_property
    def board(self) -> Board:
        """The board that `layout` describes."""
        return board_of(self.layout)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The bots' names, in the order of entry."""
        return tuple(bot.name for bot in self.bots)

    @cached_property
    def schedule(self) -> Schedule:
        """The seats and the deal of each numbered game."""
        settings = self.settings
        if self.pairings is not None:
            return StoredSchedule(self.names, settings.players, self.pairings, settings.duplicate)
        return RoundRobin(
            self.names,
            settings.players,
            settings.games,
            settings.duplicate,
            settings.gauntlet,
            settings.extensions,
        )

    def entrant(self, name: str) -> Entrant:
        """Return the bot of this name. Raise ValueError if there is none."""
        return self.bots[self.names.index(name)]

    def clock_of(self, name: str) -> TimeControl:
        """Return the clock with which the bot of this name plays."""
        return self.settings.clock_for(self.entrant(name))
