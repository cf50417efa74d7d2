"""What the organiser asks for. The tournament file and the flags each give settings; the flags win."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from attrs import Factory, asdict, evolve, fields_dict, frozen

from sphinx_cli import limits
from sphinx_cli.entrants.programs import absolute
from sphinx_cli.entrants.resolve import BotRequest
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import Command
from sphinx_cli.files.toml import converter, quoted, read_toml, text_of
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.records.run import Settings, Sprt
from sphinx_cli.records.run_checks import MOST_MEMORY_MB, MOST_MILLISECONDS
from sphinx_cli.text import is_printable, printable
from sphinx_cli.tournament.clocks import milliseconds, parse_time_control
from sphinx_cli.tournament.field import refuse_too_many

SPRT_GAMES = 100_000  # the cap, unless one is given

_RANGES: dict[str, tuple[float, float]] = {
    "players": (2, 4),
    "games": (1, limits.GAMES),
    "games_per_bot": (1, limits.GAMES),
    "movetime": (1, MOST_MILLISECONDS),
    "margin": (0, MOST_MILLISECONDS),
    "start_timeout": (0.001, limits.SECONDS),
    "ready_timeout": (0.001, limits.SECONDS),
    "quit_timeout": (0, limits.SECONDS),
    "max_rounds": (1, limits.ROUNDS),
    "concurrency": (1, limits.CONCURRENCY),
    "memory": (1, MOST_MEMORY_MB),
}
# Keys of which only one may be given, by what they set.
_ALTERNATIVES = {
    "the clock": ("tc", "movetime", "no_clock"),
    "the number of games": ("games", "games_per_bot"),
}


@frozen(kw_only=True)
class BotTable:
    """One `[[bots]]` table of a tournament file."""

    name: str = ""
    command: str | Command = ""
    folder: str = ""
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: list[str] = Factory(list)
    tc: str | None = None
    movetime: int | None = None
    no_clock: bool | None = None

    @staticmethod
    def misplaced_keys() -> dict[str, str]:
        """Return the advice for keys that are known, but do not belong in this table."""
        return dict.fromkeys(
            fields_dict(TournamentConfig), "It is a setting of the run: move it above the first [[bots]]."
        )


@frozen(kw_only=True)
class TournamentConfig:
    """The settings of a tournament file, or of the flags of the same names. None means not given."""

    players: int | None = None
    games: int | None = None
    games_per_bot: int | None = None
    duplicate: bool | None = None
    gauntlet: str | Command | None = None  # one name, or several
    luck_adjusted: bool | None = None
    seed: str | None = None
    tc: str | None = None
    movetime: int | None = None
    no_clock: bool | None = None
    margin: int | None = None
    start_timeout: float | None = None
    ready_timeout: float | None = None
    quit_timeout: float | None = None
    max_rounds: int | None = None
    board: str | None = None
    concurrency: int | None = None
    out: str | None = None
    sandbox: bool | None = None
    fair_play: bool | None = None
    memory: int | None = None
    cluster: str | None = None
    skip_broken: bool | None = None
    stop_on_forfeits: bool | None = None
    name_by_folder: bool | None = None
    bot_folders: list[str] = Factory(list)
    bots: list[BotTable] = Factory(list)

    def overridden_by(self, flags: "TournamentConfig") -> "TournamentConfig":
        """Return these settings with those that `flags` gives in their place."""
        given = {key: value for key, value in asdict(flags, recurse=False).items() if value not in (None, [])}
        replaced = [key for keys in _ALTERNATIVES.values() if _given(flags, keys) for key in keys]
        if flags.sandbox is False:
            replaced.append("fair_play")
        changes: dict[str, Any] = dict.fromkeys(replaced) | given
        return evolve(self, **changes)

    def settings(self, sprt: Sprt | None = None) -> Settings:
        """Return the run's settings, with defaults for all that was not given."""
        if self.fair_play and self.sandbox is False:
            raise InputError("--fair-play works through the sandbox, which is off. Add --sandbox.")
        if self.games_per_bot and self.gauntlet:
            raise InputError(
                "--games-per-bot gives all bots the same number of games, and a gauntlet does not. "
                "Use --games with --gauntlet."
            )
        usual = Settings()
        players = self.players or usual.players
        games = self.games or (SPRT_GAMES if sprt else usual.games)
        return Settings(
            players=players,
            games=whole_rotations(games, players),
            games_per_bot=self.games_per_bot,
            duplicate=bool(self.duplicate),
            gauntlet=[self.gauntlet] if isinstance(self.gauntlet, str) else self.gauntlet,
            sprt=sprt,
            luck_adjusted=bool(self.luck_adjusted),
            max_rounds=self.max_rounds or usual.max_rounds,
            clock=_clock(self) or usual.clock,
            margin_ms=usual.margin_ms if self.margin is None else self.margin,
            start_timeout_ms=_timeout_ms(self.start_timeout, usual.start_timeout_ms),
            ready_timeout_ms=_timeout_ms(self.ready_timeout, usual.ready_timeout_ms),
            quit_timeout_ms=_timeout_ms(self.quit_timeout, usual.quit_timeout_ms),
            sandbox=bool(self.sandbox or self.fair_play),
            fair_play=bool(self.fair_play),
            memory_mb=self.memory,
        )


def whole_rotations(games: int, players: int) -> int:
    """Return `games`, rounded up to a multiple of the seats."""
    return -(-games // players) * players


def config_of_flags(**flags: Any) -> TournamentConfig:
    """Return the settings that these flags give. Raise InputError for a value that cannot be used."""
    config = TournamentConfig(**{key: value for key, value in flags.items() if value != ()})
    for problem in _problems(config, lambda key: "--" + key.replace("_", "-")):
        raise InputError(problem)
    return config


def read_config(path: Path) -> tuple[TournamentConfig, list[BotRequest]]:
    """Return a tournament file's settings and bots, with their paths made absolute."""
    config, base = read_toml(path, TournamentConfig), path.absolute().parent
    for problem in _problems(config, str):
        raise InputError(printable(f"{path}: {problem}"))
    refuse_too_many(config.bots)
    requests = []
    for number, bot in enumerate(config.bots, 1):
        folder, where = absolute(bot.folder, base), printable(f"{path}: bots[{number}]")
        if not bot.command and not bot.folder:
            raise InputError(f"{where}: give it a `command`, or a `folder` with a bot.toml.")
        for problem in _problems(bot, str):
            raise InputError(f"{where}: {problem}")
        readable = [*bot.readable, *([bot.folder] if bot.folder and bot.command else [])]
        requests.append(
            BotRequest(
                what=bot.command or str(folder),
                base=folder,
                keep_base=bool(bot.folder),
                name=bot.name,
                options=bot.options,
                env=bot.env,
                clock=_clock(bot),
                readable=tuple(str(absolute(item, base)) for item in readable),
            )
        )
    located = evolve(
        config,
        board=config.board and str(absolute(config.board, base)),
        out=config.out and str(absolute(config.out, base)),
        bot_folders=[str(absolute(folder, base)) for folder in config.bot_folders],
    )
    return located, requests


def _problems(config: TournamentConfig | BotTable, named: Callable[[str], str]) -> Iterator[str]:
    """Yield a sentence for each value that cannot be used. `named` gives a key as the user wrote it."""
    values = {key: value for key, value in asdict(config, recurse=False).items() if value is not None}
    for key, value in values.items():
        try:
            _check(key, value)
        except ValueError as problem:
            yield f"{named(key)}: {problem}"
    for what, keys in _ALTERNATIVES.items():
        if len(given := _given(config, keys)) > 1:
            yield f"{' and '.join(map(named, given))} each set {what}. Keep one."


def _check(key: str, value: Any) -> None:
    if key in _RANGES:
        lowest, highest = _RANGES[key]
        if not lowest <= value <= highest:
            raise ValueError(f"{quoted(value)} is outside the limits. Use {lowest:,} to {highest:,}.")
    if key in ("seed", "board", "out", "cluster", "gauntlet") and value in ("", ("",)):
        raise ValueError("the value is empty. Give one, or leave it out.")
    if key == "seed" and (len(value) > limits.SEED_CHARS or not is_printable(value)):
        raise ValueError(f"use printable text of at most {limits.SEED_CHARS} characters.")
    if key.endswith("_timeout"):
        milliseconds(repr(value))
    if key == "tc":
        parse_time_control(value)


def _given(config: TournamentConfig | BotTable, keys: tuple[str, ...]) -> list[str]:
    values = {key: getattr(config, key, None) for key in keys}
    return [key for key, value in values.items() if value is not None and value is not False]


def _clock(config: TournamentConfig | BotTable) -> TimeControl | None:
    if config.no_clock or config.movetime:
        return TimeControl(movetime_ms=config.movetime)
    return parse_time_control(config.tc) if config.tc else None


def _timeout_ms(seconds: float | None, usual: int) -> int:
    return usual if seconds is None else milliseconds(repr(seconds))


converter.register_structure_hook_func(
    lambda shape: shape in (str | Command, str | Command | None),
    lambda value, _shape: tuple(map(text_of, value)) if isinstance(value, list) else text_of(value),
)
