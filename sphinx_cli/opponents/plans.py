"""For bots that plan several actions at once: search within the clock, then follow the plan."""

from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

from sphinx_cli.game.actions import PASS, Action
from sphinx_cli.game.view import View

# Positions that a search gets through in a millisecond, with room for a slow or busy machine.
_POSITIONS_A_MS: Final = 25
_MOST_POSITIONS: Final = 8000
# The share of the time left that one search may take.
_CLOCK_SHARE: Final = 6


class Plan(NamedTuple):
    actions: Sequence[Action]
    win: float = 0.0  # the chance, from a bot that estimates it


def position_limit(view: View) -> int:
    """How large a turn may be searched. Counting positions rather than time keeps the play repeatable."""
    if view.movetime_ms is not None:
        return min(_MOST_POSITIONS, view.movetime_ms * _POSITIONS_A_MS)
    if view.time_ms is not None:
        return min(_MOST_POSITIONS, view.time_ms * _POSITIONS_A_MS // _CLOCK_SHARE)
    return _MOST_POSITIONS


def with_swap(path: list[Action], swap: Action) -> list[Action]:
    """`path` with its swap as late as the rules allow, or else just ahead of the walk to the gate."""
    for index, action in enumerate(path):
        if action == PASS or action.startswith("enter"):
            return [*path[:index], swap, *path[index:]]
    return [*path, swap]


class PlanFollower:
    """Searches anew only when the game has left the last plan, or the plan has run out."""

    def __init__(self, search: Callable[[View], Plan]) -> None:
        self._search = search
        self._last: tuple[View, Plan] | None = None

    def next_step(self, view: View) -> Plan:
        """A plan whose first action is the one to play now."""
        if self._last and (rest := _rest_of(*self._last, view)):
            return rest
        plan = self._search(view)
        self._last = view, plan
        return plan


def _rest_of(then: View, plan: Plan, now: View) -> Plan | None:
    if not then.events or now.events[: len(then.events)] != then.events:
        return None
    if (then.seat, then.round, then.board, then.options) != (now.seat, now.round, now.board, now.options):
        return None
    played = [event[2] for event in now.events[len(then.events) :] if event[0] == "play"]
    done, rest = plan.actions[: len(played)], plan.actions[len(played) :]
    return Plan(rest, plan.win) if played and played == list(done) and rest and rest[0] in now.legal else None
