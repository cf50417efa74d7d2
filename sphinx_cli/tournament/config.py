"""What the organiser asks for. The tournament file and the flags each give settings; the flags win."""

import re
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
from sphinx_cli.records.run import DEFAULT_CLOCK, Settings, Sprt

SPRT_GAMES = 100_000  # the cap, unless one is given

_RANGES: dict[str, tuple[float, float]] = {
    "players": (2, 4),
    "games": (1, limits.GAMES),
    "movetime": (1, limits.SECONDS * 1000),
    "margin": (0, limits.SECONDS * 1000),
    "start_timeout": (0.001, limits.SECONDS),
    "ready_timeout": (0.001, limits.SECONDS),
    "quit_timeout": (0, limits.SECONDS),
    "max_rounds": (1, limits.ROUNDS),
    "concurrency": (1, limits.CONCURRENCY),
    "memory": (1, 100_000_000),
}


@frozen(kw_only=True)
class BotTable:
    name: str = ""
    command: str | Command = ""
    folder: str = ""
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: list[str] = Factory(list)

    @staticmethod
    def misplaced_keys() -> dict[str, str]:
        return dict.fromkeys(
            fields_dict(TournamentConfig), "It is a setting of the run: move it above the first [[bots]]."
        )


@frozen(kw_only=True)
class TournamentConfig:
    """Each key is named after its flag. None means that it was not given."""

    players: int | None = None
    games: int | None = None
    duplicate: bool | None = None
    gauntlet: str | None = None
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
    memory: int | None = None
    cluster: str | None = None
    skip_broken: bool | None = None
    bot_folders: list[str] = Factory(list)
    bots: list[BotTable] = Factory(list)

    def overridden_by(self, flags: "TournamentConfig") -> "TournamentConfig":
        given = {key: value for key, value in asdict(flags, recurse=False).items() if value not in (None, [])}
        if flags.clocks():
            given = {"tc": None, "movetime": None, "no_clock": None} | given
        return evolve(self, **given)

    def clocks(self) -> list[str]:
        chosen = {"tc": self.tc is not None, "movetime": self.movetime is not None, "no_clock": self.no_clock}
        return [key for key, given in chosen.items() if given]

    def settings(self, sprt: Sprt | None = None) -> Settings:
        usual = Settings()
        players = self.players or usual.players
        games = self.games or (SPRT_GAMES if sprt else usual.games)
        return Settings(
            players=players,
            games=-(-games // players) * players,
            duplicate=bool(self.duplicate),
            gauntlet=self.gauntlet,
            sprt=sprt,
            max_rounds=self.max_rounds or usual.max_rounds,
            clock=self._clock(),
            margin_ms=usual.margin_ms if self.margin is None else self.margin,
            start_timeout_ms=_milliseconds(self.start_timeout, usual.start_timeout_ms),
            ready_timeout_ms=_milliseconds(self.ready_timeout, usual.ready_timeout_ms),
            quit_timeout_ms=_milliseconds(self.quit_timeout, usual.quit_timeout_ms),
            sandbox=bool(self.sandbox),
            memory_mb=self.memory,
        )

    def _clock(self) -> TimeControl:
        if self.no_clock or self.movetime:
            return TimeControl(movetime_ms=self.movetime)
        return (self.tc and _parse_tc(self.tc)) or DEFAULT_CLOCK


def plan_of_flags(**flags: Any) -> TournamentConfig:
    plan = TournamentConfig(**flags)
    for problem in _problems(plan, lambda key: "--" + key.replace("_", "-")):
        raise InputError(problem)
    return plan


def read_plan(path: Path) -> tuple[TournamentConfig, list[BotRequest]]:
    """Every path in the result is absolute; in the file they are relative to it."""
    plan, base = read_toml(path, TournamentConfig), path.absolute().parent
    for problem in _problems(plan, str):
        raise InputError(f"{path}: {problem}")
    requests = []
    for number, bot in enumerate(plan.bots, 1):
        folder = absolute(bot.folder, base)
        if not bot.command and not bot.folder:
            raise InputError(f"{path}: bots[{number}]: give it a `command`, or a `folder` with a bot.toml.")
        readable = [*bot.readable, *([bot.folder] if bot.folder and bot.command else [])]
        requests.append(
            BotRequest(
                what=bot.command or str(folder),
                base=folder,
                keep_base=bool(bot.folder),
                name=bot.name,
                options=bot.options,
                env=bot.env,
                readable=tuple(str(absolute(item, base)) for item in readable),
            )
        )
    located = evolve(
        plan,
        board=plan.board and str(absolute(plan.board, base)),
        out=plan.out and str(absolute(plan.out, base)),
        bot_folders=[str(absolute(folder, base)) for folder in plan.bot_folders],
    )
    return located, requests


def _problems(plan: TournamentConfig, named: Callable[[str], str]) -> Iterator[str]:
    for key, (lowest, highest) in _RANGES.items():
        if (value := getattr(plan, key)) is not None and not lowest <= value <= highest:
            yield f"{named(key)}: {quoted(value)} is outside the limits. Use {lowest:,} to {highest:,}."
    for key in ("seed", "board", "out", "cluster", "gauntlet"):
        if getattr(plan, key) == "":
            yield f"{named(key)}: the value is empty. Give one, or leave it out."
    if plan.seed and (len(plan.seed) > limits.SEED_CHARS or not plan.seed.isprintable()):
        yield f"{named('seed')}: use printable text of at most {limits.SEED_CHARS} characters."
    if len(plan.clocks()) > 1:
        yield f"{' and '.join(map(named, plan.clocks()))} each set the clock. Keep one."
    if plan.tc is not None and not _parse_tc(plan.tc):
        yield (
            f"{named('tc')}: {quoted(plan.tc)} is not a time control. Write seconds a game (above 0, at most "
            f"{limits.SECONDS:,}), then + and seconds a turn, such as 10+0.1."
        )


def _parse_tc(text: str) -> TimeControl | None:
    number = r"\s*([0-9]{1,9}\.?[0-9]*|\.[0-9]+)\s*"
    if not (found := re.fullmatch(rf"{number}(?:\+{number})?", text)):
        return None
    time_ms, inc_ms = (round(float(seconds or 0) * 1000) for seconds in found.groups())
    return TimeControl(time_ms, inc_ms) if time_ms and max(time_ms, inc_ms) <= limits.SECONDS * 1000 else None


def _milliseconds(seconds: float | None, usual: int) -> int:
    return usual if seconds is None else round(seconds * 1000)


converter.register_structure_hook_func(
    lambda shape: shape == str | Command,
    lambda value, _shape: tuple(map(text_of, value)) if isinstance(value, list) else text_of(value),
)
