"""Checks the luck that a log stores, on which a luck-adjusted table and verdict rest."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import isclose

from sphinx_cli.records.codec import Damaged, decode_game, decode_outcome
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.text import plural

_TOLERANCE = 1e-4


def luck_problems(
    folder: RunFolder, progress: Callable[[int, int], object], warn: Callable[[str], object]
) -> Iterator[str]:
    """Yield a sentence for each game whose stored luck does not follow from its turns.

    Luck from another version of the value function cannot be worked out again, and is only warned of.
    """
    run, unchecked = folder.run, 0
    if not run.settings.luck_adjusted:
        return
    from sphinx_cli.analysis.luck.events import LUCK_VERSION, game_luck  # only such a run pays for loading it

    for line in folder.lines():
        progress(line.number, run.schedule.games)
        with suppress(Damaged):  # records/verify.py reports that
            outcome = decode_outcome(line.data, run)
            if outcome.luck is None:
                if run.settings.sprt:
                    yield f"{line}: it lacks the luck that its sequential test needs"
            elif outcome.luck_version != LUCK_VERSION:
                unchecked += 1
            else:
                luck = game_luck(run, decode_game(line.data))
                pairs = zip(luck, outcome.luck, strict=True)
                if not all(isclose(found, stored, abs_tol=_TOLERANCE) for found, stored in pairs):
                    yield f"{line}: its turns give the luck {list(luck)}, not {list(outcome.luck)}"
    if unchecked:
        warn(f"The luck of {plural(unchecked, 'game')} comes from another Sphinx, and was not checked.")
