"""How likely a rival was to play a turn as it did, under each arrangement of the sphinxes."""

from functools import cache, lru_cache
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.opponents.master.knowledge import (
    EVERY,
    HOLDS,
    KNOWLEDGE_OF,
    KNOWS_ALL,
    Floats,
    Indexes,
    after_swaps,
    guesses,
    membership,
    swapped_arrangements,
    swapped_looks,
)
from sphinx_cli.opponents.master.solution import TURNS, UNIT, Solution
from sphinx_cli.opponents.turn_tree import End, Look, Node, TooManyWays, TurnTree

# A model is a rival who races, and gives up about this many turns by each choice of moves, and of a swap.
# They run from a perfect racer to one who plays blindly; the rival's turns show which of them it is.
_MOVE_SLACK: Final = np.array([0.015, 0.12, 0.3, 1000])[:, None, None]
_SWAP_SLACK: Final = np.array([0.015, 0.25, 0.5, 1000])[:, None, None]
# The chance of a choice that has nothing to do with racing.
_WHIM: Final = np.array([0.002, 0.03, 0.03, 0.03])[:, None]
MODEL_ODDS: Final = np.array([0.1, 0.2, 0.6, 0.1])[:, None]
# A position of the tree takes about as long as this many pairs of a look and an end.
_PAIRS_A_POSITION: Final = 20
_NEVER: Final = 10_000.0


class SeenTurn(NamedTuple):
    """The looks are masks of slots, as those lie after the turn's swap."""

    root: Node
    end: End
    looks_before: int
    looks: int
    swap: tuple[int, int] | None


def turn_likelihood(solution: Solution, turn: SeenTurn, limit: int) -> NDArray[np.float64] | None:
    """By model and arrangement. None if the turn has more positions than `limit`."""
    try:
        tree = TurnTree(solution.board, turn.root, turn.looks_before.bit_count() < 5, limit)
    except TooManyWays:
        return None
    ends = {goal: number for number, goal in enumerate(tree.goals) if isinstance(goal, End)}
    if turn.end not in ends or len(ends) * (len(tree.goals) - len(ends)) > limit * _PAIRS_A_POSITION:
        return None
    likelihood = _of_moves(solution, turn, tree, ends)
    if turn.swap:
        likelihood = likelihood * _of_swap(solution, turn, *turn.swap)
    return likelihood


def _of_moves(
    solution: Solution, turn: SeenTurn, tree: TurnTree, ends: dict[End, int]
) -> NDArray[np.float64]:
    chosen = list(ends).index(turn.end)
    looks = [goal.ends for goal in tree.goals if isinstance(goal, Look)]
    leads_to = membership([tree.first_goals, *looks], len(tree.goals))[:, list(ends.values())]
    unlooked, after_look = leads_to[0], leads_to[1:]
    looked = turn.looks != turn.looks_before
    before, of_arrangement = _knowledges(turn.looks_before)
    costs = _costs(solution, list(ends), before)
    if not len(after_look) or not (after_look[:, chosen].any() if looked else unlooked[chosen]):
        return _whimsical(_choice_odds(costs, _MOVE_SLACK)[:, chosen], len(ends))[:, of_arrangement]

    # First a mummy hand is chosen, or an end with no look; then an end, knowing what was seen.
    unseen = EVERY ^ turn.looks_before
    full_looks = turn.looks if looked else turn.looks_before | unseen & -unseen
    after, later_of_arrangement = _knowledges(full_looks)
    later = np.where(after_look[:, :, None], _costs(solution, list(ends), after), _NEVER)
    look_costs = later.min(axis=1) @ _look_outcomes(turn.looks_before, full_looks)
    first = _choice_odds(np.concatenate([look_costs, costs[unlooked]]), _MOVE_SLACK)
    if not looked:
        chance = first[:, len(look_costs) + unlooked[:chosen].sum(), of_arrangement]
        return _whimsical(chance, len(ends))
    ways = np.flatnonzero(after_look[:, chosen])
    second = _choice_odds(later[ways], _MOVE_SLACK[..., None])[:, :, chosen]
    chance = (first[:, ways][:, :, of_arrangement] * second[:, :, later_of_arrangement]).sum(axis=1)
    return _whimsical(chance, len(ends))


def _of_swap(solution: Solution, turn: SeenTurn, guard: int, edge: int) -> NDArray[np.float64]:
    turns = solution.table[turn.end.square * 64 + turn.end.hand, :, TURNS] * UNIT
    unswapped, of_arrangement = _knowledges(swapped_looks(turn.looks, guard, edge))
    options = turns[after_swaps()[:, unswapped]]
    best = options.min(axis=0)
    of_arrangement = of_arrangement[swapped_arrangements(guard, edge)]
    total = np.exp((best - options) / _SWAP_SLACK).sum(axis=1)[:, of_arrangement]
    regret = turns[KNOWLEDGE_OF[turn.looks]] - best[of_arrangement]
    return _whimsical(np.exp(-regret / _SWAP_SLACK[:, 0]) / total, len(options))


def _costs(solution: Solution, ends: list[End], knowledges: Indexes) -> Floats:
    """The turns left, by end and knowledge."""
    rows = np.array([end.square * 64 + end.hand for end in ends])
    at_gate = rows >= solution.board.gate * 64
    costs: Floats = solution.look_up(np.where(at_gate, 0, rows)[:, None], knowledges)[..., TURNS] * UNIT
    if at_gate.any():
        restart = solution.table[0, KNOWS_ALL, TURNS].mean() * UNIT
        costs[at_gate] = (1 - _guess_chances()[rows[at_gate, None] % 64, knowledges]) * restart
    return costs


def _choice_odds(costs: NDArray[np.floating], slack: NDArray[np.float64]) -> NDArray[np.float32]:
    """By model, the chance of each choice. The choices are the last axis but one."""
    regret = (costs - costs.min(axis=-2, keepdims=True)).astype(np.float32)
    odds: Floats = np.exp(np.maximum(regret * (-1 / slack).astype(np.float32), -20))
    odds /= odds.sum(axis=-2, keepdims=True)
    return odds


def _whimsical(chance: NDArray[np.floating], choices: int) -> NDArray[np.float64]:
    mixed: NDArray[np.float64] = chance * (1 - _WHIM) + _WHIM / choices
    return mixed


@cache
def _knowledges(looks: int) -> tuple[Indexes, Indexes]:
    """The knowledges that these looks can give, and which of them each arrangement gives."""
    return np.unique(KNOWLEDGE_OF[looks], return_inverse=True)


@lru_cache(maxsize=256)
def _look_outcomes(looks_before: int, looks: int) -> Floats:
    """The chance of each knowledge after a look (the rows), given each one before."""
    (before, earlier), (after, later) = _knowledges(looks_before), _knowledges(looks)
    counts = np.zeros((len(after), len(before)), np.float32)
    np.add.at(counts, (later, earlier), 1)
    counts /= counts.sum(axis=0)
    return counts


@cache
def _guess_chances() -> Floats:
    """By hand and knowledge."""
    chances: Floats = (HOLDS[:, None, :] * guesses()[1]).max(axis=2)
    return chances
