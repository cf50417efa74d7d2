"""What `run.json` says: everything that fixes a run's games. docs/logs.md is the specification."""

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
from sphinx_cli.records.schedule import Schedule

FORMAT: Final = 1
DEFAULT_CLOCK: Final = TimeControl(time_ms=10_000, inc_ms=100)


@frozen(kw_only=True)
class Entrant:
    """A bot, resolved so that it starts from any working directory; or a person in `sphinx play`."""

    name: str
    kind: Literal["builtin", "folder", "command", "person"]
    builtin: str | None = None
    command: tuple[str, ...] = ()
    folder: str | None = None  # its working directory
    build: tuple[str, ...] = ()
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: tuple[str, ...] = ()  # what else the organiser lets it see in the sandbox
    files: dict[str, str] = Factory(dict)  # digests by path, to tell whether it has changed
    id_name: str = ""
    id_author: str = ""


@frozen(kw_only=True)
class Sprt:
    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05

    @property
    def is_sound(self) -> bool:
        rates = self.alpha >= 1e-9 and self.beta >= 1e-9 and self.alpha + self.beta < 1
        return rates and -limits.ELO <= self.elo0 < self.elo1 <= limits.ELO


@frozen(kw_only=True)
class Settings:
    players: int = 2
    games: int = 100  # at each table
    duplicate: bool = False
    gauntlet: str | None = None
    sprt: Sprt | None = None
    max_rounds: int = DEFAULT_ROUNDS
    clock: TimeControl = DEFAULT_CLOCK
    margin_ms: int = 100
    start_timeout_ms: int = 10_000
    ready_timeout_ms: int = 10_000
    quit_timeout_ms: int = 1_000
    sandbox: bool = False
    memory_mb: int | None = None


@frozen(kw_only=True, slots=False)
class Run:
    format: int = FORMAT
    kind: Literal["tournament", "match", "play"]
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

    @cached_property
    def board(self) -> Board:
        return board_of(self.layout)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(bot.name for bot in self.bots)

    @cached_property
    def schedule(self) -> Schedule:
        settings = self.settings
        return Schedule(self.names, settings.players, settings.games, settings.duplicate, settings.gauntlet)

    def entrant(self, name: str) -> Entrant:
        return self.bots[self.names.index(name)]
