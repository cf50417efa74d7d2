"""What the organiser asks for. The tournament file and the flags each give settings; the flags win."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from attrs import Factory, asdict, evolve, field, fields_dict, frozen

from sphinx_cli import limits
from sphinx_cli.entrants.programs import absolute
from sphinx_cli.entrants.resolve import BotRequest
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import Command
from sphinx_cli.files.toml import converter, quoted, read_toml, text_of
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.records.run import Settings, Sprt
from sphinx_cli.records.run_checks import MOST_MILLISECONDS
from sphinx_cli.text import is_printable, printable
from sphinx_cli.tournament.clocks import milliseconds, parse_time_control
from sphinx_cli.tournament.field import refuse_too_many

SPRT_GAMES = 100_000  # the cap, unless one is given
CONTEST_MEMORY_MB = 1024  # for each of other people's bots, unless another limit is given

# Keys of which only one may be given, by what they set.
_ALTERNATIVES = {
    "the clock": ("tc", "movetime", "no_clock"),
    "the number of games": ("games", "games_per_bot"),
}


@frozen
class Setting:
    """All that is known of a setting. Its flag, its key in the file and its checks follow from this."""

    help: str  # `{}` stands for the default
    metavar: str | None = None  # None for a switch
    limits: tuple[float, float] | None = None
    stored_as: str | None = None  # the field of a run's `Settings` that holds it
    negatable: bool = False  # whether the switch also has a `--no-` form


def _setting(*arguments: Any, **keywords: Any) -> Any:
    return field(default=None, metadata={Setting: Setting(*arguments, **keywords)})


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

    players: int | None = _setting("Seats at a table, 2 to 4.  [{}]", "N", (2, 4), "players")
    games: int | None = _setting(
        "Games at each table, rounded up to a multiple of the seats.  [{}]", "N", (1, limits.GAMES), "games"
    )
    games_per_bot: int | None = _setting(
        "Play balanced rounds, not a round-robin, until each bot has N games.",
        "N",
        (1, limits.GAMES),
        "games_per_bot",
    )
    duplicate: bool | None = _setting(
        "Play each deal in every rotation of the seats.  [on in match only]",
        stored_as="duplicate",
        negatable=True,
    )
    gauntlet: str | Command | None = _setting(
        "Play only the tables of this bot. Can be repeated.", "NAME", stored_as="gauntlet"
    )
    luck_adjusted: bool | None = _setting(
        "Rate each game by its result less its luck, which needs fewer games.",
        stored_as="luck_adjusted",
        negatable=True,
    )
    seed: str | None = _setting("Fixes deals, dice and the bots' seeds.  [128 random bits]", "S")
    tc: str | None = _setting("Seconds per game plus seconds per turn.  [10+0.1]", "GAME+TURN")
    movetime: int | None = _setting("Milliseconds per question, instead.", "MS", (1, MOST_MILLISECONDS))
    no_clock: bool | None = _setting("No time limit.")
    margin: int | None = _setting(
        "How far a bot may run over.  [{}]", "MS", (0, MOST_MILLISECONDS), "margin_ms"
    )
    start_timeout: float | None = _setting(
        "For `sphinxok`.  [{}]", "SECONDS", (0.001, limits.SECONDS), "start_timeout_ms"
    )
    ready_timeout: float | None = _setting(
        "For `readyok`.  [{}]", "SECONDS", (0.001, limits.SECONDS), "ready_timeout_ms"
    )
    quit_timeout: float | None = _setting(
        "For the exit after `quit`.  [{}]", "SECONDS", (0, limits.SECONDS), "quit_timeout_ms"
    )
    max_rounds: int | None = _setting(
        "A draw after this many rounds.  [{}]", "R", (1, limits.ROUNDS), "max_rounds"
    )
    board: str | None = _setting("Another board.", "FILE")
    concurrency: int | None = _setting("Games at once.  [one per core]", "N", (1, limits.CONCURRENCY))
    out: str | None = _setting("The run's folder.  [a new one under runs/]", "DIR")
    sandbox: bool | None = _setting(
        "Confine each bot with bubblewrap.  [on for a league and --bots]", stored_as="sandbox", negatable=True
    )
    fair_play: bool | None = _setting(
        "Confine each bot, and hide the built-in opponents from it.  [on for a league and --bots]",
        stored_as="fair_play",
        negatable=True,
    )
    memory: int | None = _setting(
        f"Kill a bot that holds more memory than this.  [{CONTEST_MEMORY_MB} for a league and --bots]",
        "MB",
        (1, limits.MEMORY_MB),
        "memory_mb",
    )
    cluster: str | None = _setting("Play the games on a Dask cluster.", "ADDRESS")
    skip_broken: bool | None = _setting("Play without the bots that cannot start.")
    stop_on_forfeits: bool | None = _setting("Stop the run as soon as a bot only forfeits.")
    name_by_folder: bool | None = _setting("Name each bot of --bots after its folder, not by its bot.toml.")
    readable: list[str] = Factory(list)  # what every confined bot may see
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

    def for_other_peoples_bots(self) -> "TournamentConfig":
        """Return these settings with the sandbox, fair play and a memory limit, unless they say otherwise."""
        if self.sandbox is False:
            return self
        memory = self.memory or CONTEST_MEMORY_MB
        return evolve(self, sandbox=True, fair_play=self.fair_play is not False, memory=memory)

    def settings(self, sprt: Sprt | None = None) -> Settings:
        """Return the run's settings, with defaults for all that was not given."""
        if self.fair_play and self.sandbox is False:
            raise InputError("--fair-play works through the sandbox, which is off. Add --sandbox.")
        if self.games_per_bot and self.gauntlet:
            raise InputError(
                "--games-per-bot gives all bots the same number of games, and a gauntlet does not. "
                "Use --games with --gauntlet."
            )
        given: dict[str, Any] = {"games": SPRT_GAMES} if sprt else {}
        for key, setting in SETTINGS.items():
            if setting.stored_as and (value := getattr(self, key)) is not None:
                given[setting.stored_as] = (
                    milliseconds(repr(value)) if setting.metavar == "SECONDS" else value
                )
        settings = Settings(**given, sprt=sprt)
        return evolve(
            settings,
            games=whole_rotations(settings.games, settings.players),
            clock=_clock(self) or settings.clock,
            sandbox=settings.sandbox or settings.fair_play,
        )


SETTINGS: dict[str, Setting] = {
    key: declared.metadata[Setting]
    for key, declared in fields_dict(TournamentConfig).items()
    if declared.metadata
}


def help_of(key: str) -> str:
    """Return the help of a setting's flag, with its default."""
    setting = SETTINGS[key]
    default: Any = getattr(Settings(), setting.stored_as or "", None)
    return setting.help.format(default // 1000 if setting.metavar == "SECONDS" else default)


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
        readable=[str(absolute(item, base)) for item in config.readable],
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
    if key in SETTINGS and (allowed := SETTINGS[key].limits):
        lowest, highest = allowed
        if not lowest <= value <= highest:
            raise ValueError(f"{quoted(value)} is outside the limits. Use {lowest:,} to {highest:,}.")
    if key in ("seed", "board", "out", "cluster", "gauntlet") and value in ("", ("",)):
        raise ValueError("the value is empty. Give one, or leave it out.")
    if key == "seed" and (len(value) > limits.SEED_CHARS or not is_printable(value)):
        raise ValueError(f"use printable text of at most {limits.SEED_CHARS} characters.")
    if key == "readable" and len(value) > limits.READABLE_PATHS:
        raise ValueError(
            f"{len(value):,} paths are more than the limit of {limits.READABLE_PATHS:,}. Name their folder."
        )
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


converter.register_structure_hook_func(
    lambda shape: shape in (str | Command, str | Command | None),
    lambda value, _shape: tuple(map(text_of, value)) if isinstance(value, list) else text_of(value),
)
