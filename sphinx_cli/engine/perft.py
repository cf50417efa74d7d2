"""Counts the ends of a turn, as protocol/positions.md defines them, to check a port of the rules."""

from attrs import frozen

from sphinx_cli.engine.search import count_ends
from sphinx_cli.engine.structs import c_board, c_state_of
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import distinct_rolls
from sphinx_cli.game.state import State


@frozen
class TurnCount:
    """The size of the rest of a turn."""

    ends: int  # distinct positions
    paths: int  # sequences of actions


def count_turn(state: State) -> TurnCount:
    """Return the counts from a position. Before a roll, they are summed over the distinct rolls."""
    if state.phase is not Phase.ROLL:
        return TurnCount(*count_ends(c_board(state.board), c_state_of(state)))
    parts = divide_turn(state).values()
    return TurnCount(sum(part.ends for part in parts), sum(part.paths for part in parts))


def divide_turn(state: State) -> dict[str, TurnCount]:
    """Return the counts after each legal action or, before a roll, after each distinct roll."""
    counts = {}
    if state.phase is Phase.ROLL:
        for roll in distinct_rolls(state.board.rolls):
            after = state.copy()
            after.roll(roll)
            counts[",".join(map(str, roll))] = count_turn(after)
    for action in state.legal:
        after = state.copy()
        after.apply(action)
        counts[action] = count_turn(after) if after.legal else TurnCount(ends=1, paths=1)
    return counts
