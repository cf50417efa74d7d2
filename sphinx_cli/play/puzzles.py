"""Which position a drill puts next: one that is due again, a past mistake, or a shipped puzzle.

A position that was missed is due at the next sitting. Each time that it is then solved, the wait grows, as
in Leitner's boxes, until it is learnt. A miss starts that anew. A past mistake counts as missed in its game.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile, zip_longest
from math import inf
from typing import Final, NamedTuple

from sphinx_cli.analysis.model import MARK_THRESHOLDS
from sphinx_cli.errors import InputError
from sphinx_cli.game.actions import Action
from sphinx_cli.game.view import View
from sphinx_cli.play.new_games import NextDrill
from sphinx_cli.play.pages import Page
from sphinx_cli.play.progress import Progress
from sphinx_cli.records.history import DrillNote, add_record, read_records
from sphinx_cli.text import plural, printable, suggestion

DAYS_TO_WAIT: Final = (0, 1, 3, 7, 21)  # by how often it has been solved since it was last missed
ROLLOUT_GAMES: Final = (100, 400)  # the first number settles most large mistakes, and saves time
_DAY_SECONDS: Final = 24 * 60 * 60
_EARLY_SECONDS: Final = 4 * 60 * 60  # so that a sitting a little earlier in the day still finds it due


class Puzzle(NamedTuple):
    """A position to put."""

    code: str
    view: View
    origin: str  # a sentence on where it comes from
    is_own: bool


def themes() -> list[str]:
    """Return the themes of the shipped puzzles."""
    return list(dict.fromkeys(_shipped().values()))


def theme_named(typed: str) -> str:
    """Return the theme that a user has typed. Raises InputError."""
    if (theme := typed.strip().lower()) not in themes():
        raise InputError(printable(f"--drill: there is no theme '{typed}'. {suggestion(theme, themes())}"))
    return theme


def next_puzzle(sitting: NextDrill, progress: Callable[[int, int], None]) -> Puzzle | None:
    """Return the next position of a sitting, or None. It may have to roll mistakes out, and tells of that."""
    notes = _notes_by_code()
    for puzzle, played in _candidates(sitting, notes):
        if played and not notes[puzzle.code]:
            is_clear = has_clear_answer(puzzle.view, played, progress)
            add_record(
                DrillNote(code=puzzle.code, time=_now(), outcome="confirmed" if is_clear else "unclear")
            )
            if not is_clear:
                continue
        return puzzle
    return None


def has_clear_answer(view: View, played: Action, progress: Callable[[int, int], None] | None = None) -> bool:
    """Return whether a rollout finds the judge's best turn better than `played` and the best wrong answer."""
    from sphinx_cli.analysis.evaluation import action_lines
    from sphinx_cli.analysis.rollouts import roll_out_lines

    lines = action_lines(view)
    best, *others = sorted(lines.values(), key=lambda line: -line.chance)
    wrong = [line for line in others if best.chance - line.chance >= MARK_THRESHOLDS["doubtful"]]
    if lines.get(played) not in wrong:  # another version of the judge marked it
        return False
    paths = [line.actions for line in dict.fromkeys([best, wrong[0], lines[played]])]
    for games in ROLLOUT_GAMES:
        _, *rivals = results = roll_out_lines(view, paths, games, seed=games, progress=progress)
        if not results[0].behind and all(rival.is_clearly_behind for rival in rivals):
            return True
    return False


def note_attempt(puzzle: Puzzle, is_solved: bool) -> str:
    """Record an attempt, and return a sentence on when the position comes back, if it does."""
    add_record(DrillNote(code=puzzle.code, time=_now(), outcome="solved" if is_solved else "missed"))
    days = _days_to_wait(_notes_by_code()[puzzle.code], puzzle.is_own)
    if days == inf:
        return ""
    return f"It comes back in {plural(int(days), 'day')}." if days else "It comes back next time."


def sitting_page(sitting: NextDrill) -> Page:
    """Return what to say when a sitting ends."""
    score = f"You solved {sitting.solved} of {plural(len(sitting.asked), 'drill')}."
    rest = "Type sphinx play --drill for more." if sitting.is_over else "No more are due now."
    return Page("Drills", [score, rest] if sitting.asked else ["No drill is due now. Play a game for more."])


def _candidates(sitting: NextDrill, notes: dict[str, list[DrillNote]]) -> Iterator[tuple[Puzzle, Action]]:
    """Yield what is due, each with the action that was once played there, if any. Repetitions come first."""
    own = {
        mistake.code: (f"From your game of {game.judged.date[:10]}.", mistake.played)
        for game in reversed(Progress().games)
        for mistake in sorted(game.judged.mistakes, key=lambda mistake: -mistake.loss)
        if not sitting.theme
    }
    shipped = {
        code: (f"A puzzle on {theme}.", "")
        for code, theme in _shipped().items()
        if sitting.theme in (None, theme)
    }
    positions = own | shipped
    due = [code for code in positions if code not in sitting.asked and _is_due(notes[code], code in own)]
    for code in sorted(due, key=lambda code: not _attempts(notes[code])):
        with suppress(ValueError):  # a code of a later version
            origin, played = positions[code]
            yield Puzzle(code, View.from_code(code), origin, code in own), played


def _is_due(notes: Sequence[DrillNote], is_own: bool) -> bool:
    if not (attempts := _attempts(notes)):
        return all(note.outcome != "unclear" for note in notes)
    return _now() + _EARLY_SECONDS >= attempts[-1].time + _days_to_wait(notes, is_own) * _DAY_SECONDS


def _days_to_wait(notes: Sequence[DrillNote], is_own: bool) -> float:
    """Return how long after its last attempt a position is due; for ever, once it is learnt."""
    attempts = _attempts(notes)
    solved = len(list(takewhile(lambda note: note.outcome == "solved", reversed(attempts))))
    was_missed = is_own or solved < len(attempts)
    return DAYS_TO_WAIT[solved] if was_missed and solved < len(DAYS_TO_WAIT) else inf


def _attempts(notes: Sequence[DrillNote]) -> list[DrillNote]:
    return [note for note in notes if note.outcome in ("solved", "missed")]


def _notes_by_code() -> dict[str, list[DrillNote]]:
    notes = defaultdict(list)
    for note in read_records(DrillNote):
        notes[note.code].append(note)
    return notes


def _now() -> int:
    return int(time.time())


@cache
def _shipped() -> dict[str, str]:
    """Return the theme of each shipped puzzle, by its code. The themes take turns."""
    from sphinx_cli.analysis.suite import shipped_suite

    by_theme = defaultdict(list)
    for entry in shipped_suite():
        by_theme[entry.theme].append(entry)
    return {entry.code: entry.theme for row in zip_longest(*by_theme.values()) for entry in row if entry}
