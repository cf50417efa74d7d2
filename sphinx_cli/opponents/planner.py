"""`planner`: searches its whole turn for the end that leaves the fewest steps. c/planner.c has the search."""

from typing import Final, NamedTuple

from sphinx_cli.kit import Board, View, run
from sphinx_cli.opponents.heuristics import planner_actions, routes_of

_MAX_POSITIONS: Final = 8000
# Positions that a search gets through in a millisecond, with much room for a slow or busy machine.
_POSITIONS_PER_MS: Final = 200
# One search may take this fraction of the time left: 1 in 6.
_CLOCK_SHARE: Final = 6


class _Plan(NamedTuple):
    view: View  # the question that it was made for
    actions: list[str]


_last_plan: _Plan | None = None


def choose(view: View) -> str:
    """Return the next action of this turn's plan. It searches again only when the plan has run out."""
    global _last_plan
    if _last_plan and (action := _next_action(_last_plan, view)):
        return action
    plan = _last_plan = _Plan(view, planner_actions(view, _position_limit(view)))
    return plan.actions[0]


def _next_action(plan: _Plan, now: View) -> str | None:
    """Return the plan's next action, or None unless the game has followed the plan so far."""
    then = plan.view
    if (then.seat, then.round, then.board) != (now.seat, now.round, now.board):
        return None
    if not then.events or now.events[: len(then.events)] != then.events:
        return None
    played = [event[2] for event in now.events[len(then.events) :] if event[0] == "play"]
    done, rest = plan.actions[: len(played)], plan.actions[len(played) :]
    return rest[0] if played and played == done and rest and rest[0] in now.legal else None


def _position_limit(view: View) -> int:
    """Return how large a turn may be searched. Counting positions, not time, keeps the play repeatable."""
    if view.movetime_ms is not None:
        return min(_MAX_POSITIONS, view.movetime_ms * _POSITIONS_PER_MS)
    if view.time_ms is not None:
        return min(_MAX_POSITIONS, view.time_ms * _POSITIONS_PER_MS // _CLOCK_SHARE)
    return _MAX_POSITIONS


def prepare(board: Board) -> None:
    """Work out the board's distances, so that the first question does not have to."""
    routes_of(board)


def main() -> None:
    """Play over the protocol."""
    run(choose, name="planner", prepare=prepare)
