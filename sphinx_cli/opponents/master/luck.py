"""How lucky a roll was. Luck has a mean of nothing, so training can take it out of its targets."""

from typing import Final

import numpy as np
from attrs import frozen

from sphinx_cli.game.pieces import SNAKES
from sphinx_cli.game.state import OUT, State
from sphinx_cli.game.view import view_of
from sphinx_cli.opponents.greedy import deduced
from sphinx_cli.opponents.master.belief import possible_arrangements
from sphinx_cli.opponents.master.features import Leaves
from sphinx_cli.opponents.master.judges import Racer
from sphinx_cli.opponents.master.knowledge import NUMBER, Floats
from sphinx_cli.opponents.master.search import Search
from sphinx_cli.opponents.master.solution import CERTAIN, IN_ONE, IN_TWO, TURNS, UNIT, Solution
from sphinx_cli.opponents.planner import sets_of
from sphinx_cli.opponents.turn_tree import TooManyWays

KINDS_OF_LUCK: Final = 4


@frozen
class _Finish:
    """The chance to win in this turn, or else in the next one too."""

    next_turn: bool
    win = 1.0

    def values(self, leaves: Leaves) -> Floats:
        chances: Floats = leaves.own[IN_ONE] * (self.next_turn / CERTAIN)
        return chances


def luck_of_roll(solution: Solution, state: State) -> Floats:
    """What the roll just made is worth to a lone player, less the mean that the solution gives."""
    alone, mover = state.copy(), state.seat - 1
    alone.at = [square if index == mover else OUT for index, square in enumerate(state.at)]
    alone.wrong_guesses = ()
    view = view_of(alone, state.seat)
    try:
        search = Search(view, solution, possible_arrangements(view))
    except TooManyWays:
        return np.zeros(KINDS_OF_LUCK, np.float32)
    mean = solution.table[view.square * 64 + state.hands[mover], NUMBER[sets_of(deduced(view.known))]] * UNIT
    die = state.board.special_die
    luck = [
        search.plan(Racer()).win + mean[TURNS] - 1,
        mean[IN_ONE] and search.plan(_Finish(next_turn=False)).win - mean[IN_ONE] / CERTAIN,
        mean[IN_TWO] and search.plan(_Finish(next_turn=True)).win - mean[IN_TWO] / CERTAIN,
        (SNAKES in state.dice) - die.count(SNAKES) / len(die),
    ]
    return np.array(luck, np.float32)
