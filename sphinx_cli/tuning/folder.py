"""A tuning's folder. Its runs are the only record of progress, so a resume works the path out again.

tune.json       what is tuned, and for how long
template.json   a `run.json` with the settings, the bot twice with its starting values, and the opponents
steps/1, ...    an ordinary run for each step
check/          the match of the tuned values against the starting ones
check-1/, ...   such matches from before each extension
"""

import os
from pathlib import Path
from typing import Final

import orjson
from attrs import asdict, evolve, frozen

from sphinx_cli import limits
from sphinx_cli.disk import replace_file
from sphinx_cli.errors import InputError
from sphinx_cli.records.codec import Damaged, decode, decode_run, encode_run
from sphinx_cli.records.run import Run
from sphinx_cli.text import printable
from sphinx_cli.tournament.config import whole_rotations
from sphinx_cli.tuning.parameters import Parameter
from sphinx_cli.tuning.spsa import step_count

TUNE_FILE: Final = "tune.json"
TEMPLATE_FILE: Final = "template.json"
FORMAT: Final = 2
FEWEST_CHECK_GAMES: Final = 100  # by default, unless the tuning itself is shorter


@frozen(kw_only=True)
class Leg:
    """The games that a tuning began with, or that an extension added, and the match that follows them."""

    steps: int
    games: int  # of all its steps together
    check_games: int


@frozen(kw_only=True)
class TuningPlan:
    """The content of `tune.json`."""

    format: int = FORMAT
    bot: str  # its name
    parameters: tuple[Parameter, ...]
    steps: int
    games: int  # of all steps together
    check_games: int
    extensions: tuple[Leg, ...] = ()

    @property
    def legs(self) -> tuple[Leg, ...]:
        """The first leg, which the three numbers above describe, and the extensions."""
        return Leg(steps=self.steps, games=self.games, check_games=self.check_games), *self.extensions

    @property
    def all_games(self) -> int:
        """The games of all steps, with the extensions."""
        return sum(leg.games for leg in self.legs)


@frozen
class Tuning:
    """A tuning in its folder."""

    path: Path
    plan: TuningPlan
    template: Run

    @property
    def check_path(self) -> Path:
        """The folder of the final match."""
        return self.path / "check"

    def step_path(self, step: int) -> Path:
        """Return the folder of a step. Steps count from 1."""
        return self.path / "steps" / str(step)

    def extended(self, games: int) -> "Tuning":
        """Return the tuning with `games` in all. Raises InputError if it has more already."""
        plan, opponents = self.plan, len(self.template.bots) - 2
        if games < plan.all_games:
            raise InputError(
                f"--games is the new total, and this tuning has {plan.all_games:,} already. Give more."
            )
        if games == plan.all_games:
            return self
        leg = next_leg(plan.legs, games, len(plan.parameters), opponents)
        return evolve(self, plan=evolve(plan, format=FORMAT, extensions=(*plan.extensions, leg)))

    def save(self) -> None:
        """Write the description. `tune.json` comes last, because it makes the folder a tuning."""
        replace_file(self.path / TEMPLATE_FILE, encode_run(self.template, indent=True), private=True)
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        replace_file(self.path / TUNE_FILE, orjson.dumps(asdict(self.plan), option=options), private=True)


def is_tuning(path: Path) -> bool:
    """Return whether `path` is the folder of a tuning."""
    return os.path.isfile(path / TUNE_FILE)


def games_per_cycle(opponents: int) -> int:
    """Return the fewest games that compare two trial points fairly: each pairing from both seats."""
    return 4 * opponents or 2


def next_leg(earlier: tuple[Leg, ...], total: int, parameters: int, opponents: int) -> Leg:
    """Return the leg that brings a tuning up to `total` games, and so to the steps that so many call for."""
    cycle = games_per_cycle(opponents)
    total = whole_rotations(total, cycle)
    games = total - sum(leg.games for leg in earlier)
    steps = max(step_count(total, parameters) - sum(leg.steps for leg in earlier), step_count(0, parameters))
    check_games = whole_rotations(max(total // 4, min(total, FEWEST_CHECK_GAMES)), 2)
    return Leg(steps=min(steps, games // cycle), games=games, check_games=check_games)


def open_tuning(path: Path) -> Tuning:
    """Return the tuning in a folder. Raises InputError if it is damaged."""
    try:
        plan = decode(_read(path / TUNE_FILE), TuningPlan, FORMAT)
        template = decode_run(_read(path / TEMPLATE_FILE))
        cycle = games_per_cycle(len(template.bots) - 2)
        if not (
            plan.parameters
            and all(parameter.low < parameter.high for parameter in plan.parameters)
            and all(1 <= leg.steps <= leg.games // cycle <= limits.GAMES for leg in plan.legs)
            and all(1 <= leg.check_games <= limits.GAMES for leg in plan.legs)
        ):
            raise Damaged("its ranges or its numbers of games are impossible")
    except (Damaged, FileNotFoundError) as damage:
        problem = f"{TEMPLATE_FILE} is missing" if isinstance(damage, OSError) else damage
        raise InputError(
            printable(f"The tuning in {path} is damaged: {problem}. Restore it from a copy.")
        ) from None
    return Tuning(path, plan, template)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(limits.RECORD_BYTES)
