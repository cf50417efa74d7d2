"""A tuning's folder. Its runs are the only record of progress, so a resume works the path out again.

tune.json       what is tuned, and for how long
template.json   a `run.json` with the settings, the bot twice with its starting values, and the opponents
steps/1, ...    an ordinary run for each step
check/          the match of the tuned values against the starting ones
"""

import os
from pathlib import Path
from typing import Final

import orjson
from attrs import asdict, frozen

from sphinx_cli import limits
from sphinx_cli.disk import replace_file
from sphinx_cli.errors import InputError
from sphinx_cli.records.codec import Damaged, decode, decode_run, encode_run
from sphinx_cli.records.run import FORMAT, Run
from sphinx_cli.text import printable
from sphinx_cli.tuning.parameters import Parameter

TUNE_FILE: Final = "tune.json"
TEMPLATE_FILE: Final = "template.json"


@frozen(kw_only=True)
class TuningPlan:
    """The content of `tune.json`."""

    format: int = FORMAT
    bot: str  # its name
    parameters: tuple[Parameter, ...]
    steps: int
    games: int  # of all steps together
    check_games: int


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


def open_tuning(path: Path) -> Tuning:
    """Return the tuning in a folder. Raises InputError if it is damaged."""
    try:
        plan = decode(_read(path / TUNE_FILE), TuningPlan)
        template = decode_run(_read(path / TEMPLATE_FILE))
        if not (
            plan.parameters
            and all(parameter.low < parameter.high for parameter in plan.parameters)
            and 1 <= plan.steps <= plan.games // games_per_cycle(len(template.bots) - 2) <= limits.GAMES
            and 1 <= plan.check_games <= limits.GAMES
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
