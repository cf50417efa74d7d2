"""Warnings about runs that are rated together. They name no folder, because reports publish them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sphinx_cli.names import listed
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.stats.rated_bots import Numbering
from sphinx_cli.stats.table import Standings

_CONDITIONS: dict[str, Callable[[Run], object]] = {
    "boards": lambda run: run.board,
    "clocks": lambda run: run.settings.clock,
    "numbers of seats": lambda run: run.settings.players,
    "round limits": lambda run: run.settings.max_rounds,
}


def differences(stages: Sequence[Stage], numbering: Numbering) -> Iterator[str]:
    """Yield a warning for each way in which the runs do not fit together."""
    runs = [stage.folder.run for stage in stages]
    if unlike := [what for what, of in _CONDITIONS.items() if len({of(run) for run in runs}) > 1]:
        yield (
            f"The runs have different {' and '.join(unlike)}. "
            "The ratings assume that each bot is equally strong in all of them."
        )
    if changed := _changed_bots(stages, numbering):
        yield (
            f"The files, command or options of {listed(changed)} differ between the runs. "
            "Games under one name count as one bot's."
        )
    if len({run.seed for run in runs}) < len(runs):
        yield (
            "Some of the runs have the same seed, and so the same deals. Games on one deal count as one "
            "sample, so they narrow the intervals less than a new seed would."
        )


def final_warnings(final: Standings) -> Iterator[str]:
    """Yield the warnings about a league's final."""
    yield from final.warnings
    if not final.finished:
        yield "The final is unfinished, so it decides no places yet."
        return
    if pending := final.contest.pending_final:
        yield f"Run {pending.number} of the final is unfinished. Its games do not count yet."
    if replaced := [bot.name for bot in final.ranked if bot.replaced]:
        yield f"The final was played by an earlier version of {listed(replaced)}. Its places stand."


def _changed_bots(stages: Sequence[Stage], numbering: Numbering) -> list[str]:
    first_seen: dict[int, object] = {}
    changed = set()
    for stage in stages:
        run, numbers = stage.folder.run, numbering.numbers_in(stage)
        for bot in run.bots:
            # A league keeps its own copy of each version, so those cannot differ.
            if bot.name in numbers and bot.name not in stage.versions:
                identity = _identity(bot, run)
                if first_seen.setdefault(numbers[bot.name], identity) != identity:
                    changed.add(bot.name)
    return sorted(changed)


def _identity(bot: Entrant, run: Run) -> object:
    """Return what makes a bot play as it does, leaving out where it was kept."""
    program: object = (bot.builtin, run.version) if bot.builtin else [Path(word).name for word in bot.command]
    program = bot.copy.digest if bot.copy else program
    return program, sorted(bot.files.values()) if not bot.builtin else None, bot.options, bot.env, bot.clock
