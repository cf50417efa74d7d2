"""Several runs as one field: what must be refused, and what the reader must be told."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from sphinx_cli.errors import InputError
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.text import printable

_CONDITIONS: dict[str, Callable[[Run], object]] = {
    "boards": lambda run: run.board,
    "clocks": lambda run: run.settings.clock,
    "numbers of seats": lambda run: run.settings.players,
    "round limits": lambda run: run.settings.max_rounds,
}
_NAMES_LISTED = 8


def open_runs(paths: Sequence[Path]) -> list[RunFolder]:
    folders: dict[str, RunFolder] = {}
    for folder in map(RunFolder, paths):
        if (first := folders.setdefault(folder.run.id, folder)) is not folder:
            raise InputError(
                f"{first.path} and {folder.path} are the same run, whose games would count twice. "
                "Name it once."
            )
    return list(folders.values())


def differences(runs: Sequence[Run]) -> Iterator[str]:
    """Warnings. They name no folder, because reports publish them."""
    if unlike := [what for what, of in _CONDITIONS.items() if len({of(run) for run in runs}) > 1]:
        yield (
            f"The runs have different {' and '.join(unlike)}. "
            "The ratings assume that each bot is equally strong in all of them."
        )
    first_seen: dict[str, object] = {}
    changed = {
        bot.name
        for run in runs
        for bot in run.bots
        if first_seen.setdefault(bot.name, _identity(bot, run)) != _identity(bot, run)
    }
    if changed:
        yield (
            f"The files, command or options of {listed(sorted(changed))} differ between the runs. "
            "Games under one name count as one bot's."
        )
    if len({run.seed for run in runs}) < len(runs):
        yield (
            "Some of the runs have the same seed, and so the same deals. Games on one deal count as one "
            "sample, so they narrow the intervals less than a new seed would."
        )


def _identity(bot: Entrant, run: Run) -> object:
    """What makes a bot play as it does, leaving out where it was kept."""
    program = (bot.builtin, run.version) if bot.builtin else [Path(word).name for word in bot.command]
    return program, sorted(bot.files.values()) if not bot.builtin else None, bot.options, bot.env


def groups_that_met(rivals: dict[str, Iterable[str]]) -> list[list[str]]:
    """The bots, split so that no chain of games leads from one group to another."""
    groups: list[list[str]] = []
    placed: set[str] = set()
    for start in rivals:
        if start not in placed:
            group = [start]
            placed.add(start)
            for name in group:
                newcomers = [rival for rival in rivals[name] if rival not in placed]
                placed.update(newcomers)
                group += newcomers
            groups.append(group)
    return groups


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(map(printable, names[:_NAMES_LISTED]))
    return shown if len(names) <= _NAMES_LISTED else f"{shown} and {len(names) - _NAMES_LISTED} more"
