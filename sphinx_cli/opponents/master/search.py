"""The best way to play the rest of a turn: the best moves, in the mean over what a look may show."""

from typing import Final

import numpy as np

from sphinx_cli.game.actions import Action
from sphinx_cli.game.pieces import COLOURS, SLOTS, SNAKES
from sphinx_cli.game.view import View
from sphinx_cli.opponents.master.belief import Weights
from sphinx_cli.opponents.master.features import Leaves
from sphinx_cli.opponents.master.judges import Judge
from sphinx_cli.opponents.master.knowledge import COLOUR_AT, HOLDS, Floats, membership
from sphinx_cli.opponents.master.outcomes import NO_SWAP, Branch, Outcomes
from sphinx_cli.opponents.master.solution import Solution
from sphinx_cli.opponents.plans import Plan, position_limit, with_swap
from sphinx_cli.opponents.turn_tree import End, Look, TooManyWays, TurnTree, node_of, rival_seats

_NEVER: Final = np.float32(-1e9)
# A position of the tree takes about as long as this many leaves against one rival.
_LEAVES_A_POSITION: Final = 30
_MOST_LEAVES: Final = 100_000


class Search:
    """Raises TooManyWays if the turn is too large for the clock."""

    def __init__(self, view: View, solution: Solution, weights: Weights) -> None:
        self._must_swap = SNAKES in view.dice
        limit = position_limit(view)
        self._tree = tree = TurnTree(view.board, node_of(view), view.known.count(None) > 1, limit)
        self._ends = {number: goal for number, goal in enumerate(tree.goals) if isinstance(goal, End)}
        self._looks = {number: goal for number, goal in enumerate(tree.goals) if isinstance(goal, Look)}
        ends = list(self._ends.values())
        self._outcomes = outcomes = Outcomes(
            weights,
            [_mask(view.looked[seat - 1]) for seat in (view.seat, *rival_seats(view))],
            may_look=bool(self._looks),
            must_swap=self._must_swap and view.to != view.board.gate,
            may_guess=any(end.square == view.board.gate for end in ends),
        )
        if len(ends) * outcomes.count > min(_MOST_LEAVES, limit * _LEAVES_A_POSITION):
            raise TooManyWays
        self._leaves = Leaves(solution, ends, outcomes)
        # The end and column that the plan leads to, unless that is a look; after a guess, supposing it wrong.
        self.leaf: tuple[int, int] | None = None

    def plan(self, judge: Judge) -> Plan:
        values = self._with_guesses(judge.values(self._leaves), judge.win)
        tree, (no_look, *branches) = self._tree, self._outcomes.branches
        masks = [tree.first_goals, *(look.ends for look in self._looks.values())]
        leads_to = membership(masks, len(tree.goals))[:, list(self._ends), None]
        direct = np.where(leads_to[0], self._values_of(no_look, values)[..., 0], _NEVER)
        end, swap = divmod(int(direct.argmax()), len(no_look.swaps))
        value, look_at = float(direct[end, swap]), None
        for branch in branches:
            by_end = self._values_of(branch, values).max(axis=1)
            by_look = np.where(leads_to[1:], by_end, _NEVER).max(axis=1) @ branch.chances
            if by_look.max() > value:
                value, look_at = float(by_look.max()), (list(self._looks)[by_look.argmax()], branch.slot or 0)
        if look_at:
            return Plan([*tree.path_to(look_at[0]), f"peek:{SLOTS[look_at[1]]}"], value)
        self.leaf = end, -1 if self._leaves.at_gate[end] else swap
        path = tree.path_to(list(self._ends)[end])
        if no_look.swaps[swap] != NO_SWAP:
            guard, edge = no_look.swaps[swap]
            path = with_swap(path, f"swap:{SLOTS[guard]}:{SLOTS[edge]}")
        return Plan(path, value)

    def _with_guesses(self, values: Floats, win: float) -> Floats:
        leaves = self._leaves
        if leaves.at_gate.any():
            right = (HOLDS[leaves.gate_hands, None, :] * self._outcomes.best_guesses).max(axis=2)
            values[leaves.at_gate] = right * win + (1 - right) * values[leaves.at_gate, -1:]
        return values

    def _values_of(self, branch: Branch, values: Floats) -> Floats:
        """By end, swap and colour seen."""
        values = values[:, branch.columns].reshape(len(values), len(branch.swaps), -1)
        if self._must_swap and branch.swaps[0] == NO_SWAP:
            # Only a guess can come ahead of a swap that is owed.
            values[~self._leaves.at_gate, 0] = _NEVER
        return values


def best_guess(view: View, weights: Weights) -> tuple[Action, float]:
    """The likeliest of the legal guesses, and its chance."""
    by_order = np.bincount(COLOUR_AT[:, :3] @ (36, 6, 1), weights, 216).reshape(6, 6, 6) / weights.sum()
    chances = {guess: by_order[tuple(map(COLOURS.index, guess.split(":")[1:]))] for guess in view.legal}
    guess = max(chances, key=chances.__getitem__)
    return guess, float(chances[guess])


def _mask(looked: tuple[bool, ...]) -> int:
    return sum(seen << slot for slot, seen in enumerate(looked))
