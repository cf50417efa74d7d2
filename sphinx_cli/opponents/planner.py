"""`planner`: searches its whole turn for the end that leaves the fewest steps, by a rough count."""

from functools import lru_cache
from math import factorial
from typing import Final, TypeAlias

from sphinx_cli.game.actions import SWAPS, Action, parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOUR_BIT, COLOURS, GUARDS, SLOTS, SNAKES, Known
from sphinx_cli.game.view import View
from sphinx_cli.kit.bot_loop import run
from sphinx_cli.memo import Memo
from sphinx_cli.opponents import greedy
from sphinx_cli.opponents.plans import Plan, PlanFollower, position_limit, with_swap
from sphinx_cli.opponents.routes import GUARD_SETS, HANDS, routes_of
from sphinx_cli.opponents.turn_tree import End, Look, TooManyWays, TurnTree, members, node_of

# In steps: an unknown guard, the turn that a win saves, and a card in a rival's hand.
_UNKNOWN_GUARD: Final = 12
_LAST_TURN: Final = 15
_RIVAL_CARD: Final = 1.5

_SWAP_SLOTS: Final = {swap: parse_action(swap).slots for swap in SWAPS}

# The colours known under guards and under edges, as hands.
_Sets: TypeAlias = tuple[int, int]


def choose(view: View) -> Action:
    return _follower.next_step(view).actions[0]


def plan(view: View) -> Plan:
    if not view.legal[0].startswith("guess"):
        try:
            return Plan(_Search(view).best_actions())
        except TooManyWays:
            pass
    return Plan([greedy.choose(view)])


def steps_left(board: Board, square: int, hand: int, sets: _Sets) -> float:
    """The evaluation: the mean way to the gate over the guards that may be there, and the looks still due."""
    routes, possible = routes_of(board), _POSSIBLE[sets]
    unknown = len(GUARDS) - sets[0].bit_count()
    tables = routes.to_gate_by_mummy if unknown else routes.to_gate
    place = square * HANDS
    steps = sum([tables[wanted][place + (hand & wanted)] for wanted in possible]) / len(possible)
    if not unknown:
        return steps
    if not board.mummies:
        return steps + _restart_steps(board)
    return steps + unknown * _UNKNOWN_GUARD + (unknown - 1) * routes.to_mummy[square] / 2


def prepare(board: Board) -> None:
    for wanted in GUARD_SETS:
        routes_of(board).to_gate_by_mummy[wanted]


class _Search:
    def __init__(self, view: View) -> None:
        self._view = view
        self._known = greedy.deduced(view.known)
        self._snakes = SNAKES in view.dice
        self._tree = TurnTree(view.board, node_of(view), None in self._known, position_limit(view))
        self._costs = Memo[_Sets, Memo[int, float]](lambda sets: Memo(lambda end: self._cost(end, sets)))
        self._options = Memo(self._swap_options)

    def best_actions(self) -> list[Action]:
        goals, first = self._tree.goals, list(members(self._tree.first_goals))
        ends = [number for number in first if isinstance(goals[number], End)]
        best = [self._best_end(ends, self._known)] if ends else []
        best += [self._best_look(number, goal) for number in first if isinstance(goal := goals[number], Look)]
        _, number, last = min(best)
        path = self._tree.path_to(number)
        if last.startswith("peek"):
            return [*path, last]
        if not self._snakes:
            return path
        return with_swap(path, last) if last else path

    def _best_look(self, number: int, look: Look) -> tuple[float, int, Action]:
        known, ends = self._known, list(members(look.ends))
        unseen = [colour for colour in COLOURS if colour not in known]
        slot = known.index(None)
        costs = [
            self._best_end(ends, greedy.deduced((*known[:slot], colour, *known[slot + 1 :])))[0]
            for colour in unseen
        ]
        return sum(costs) / len(costs), number, f"peek:{SLOTS[slot]}"

    def _best_end(self, ends: list[int], known: Known) -> tuple[float, int, Action]:
        best = []
        for sets, swap in self._options[known].items():
            costs = self._costs[sets]
            # Only a guess can come ahead of a swap that is owed.
            open_ends = [end for end in ends if self._at_gate(end)] if self._snakes and not swap else ends
            if open_ends:
                end = min(open_ends, key=costs.__getitem__)
                best.append((costs[end], end, swap))
        return min(best)

    def _swap_options(self, known: Known) -> dict[_Sets, Action]:
        """What can be known at the end of the turn, and by which swap."""
        options: dict[_Sets, Action] = {}
        if self._snakes:
            for swap, (guard, edge) in _SWAP_SLOTS.items():
                swapped = list(known)
                swapped[guard], swapped[edge] = known[edge], known[guard]
                options.setdefault(sets_of(tuple(swapped)), swap)
        if self._view.to == self._view.board.gate:
            return {sets_of(known): ""}
        options.setdefault(sets_of(known), "")
        return options

    def _at_gate(self, end: int) -> bool:
        return self._tree.goals[end][0] == self._view.board.gate

    def _cost(self, number: int, sets: _Sets) -> float:
        board, end = self._view.board, self._tree.goals[number]
        assert isinstance(end, End)
        if end.square == board.gate:
            possible = _POSSIBLE[sets]
            orders = len(possible) * factorial(len(GUARDS) - sets[0].bit_count())
            chance = any(not wanted & ~end.hand for wanted in possible) / orders
            return (1 - chance) * _restart_steps(board) - chance * _LAST_TURN
        rival_cards = sum([cards.bit_count() for _, cards in end.rivals])
        return steps_left(board, end.square, end.hand, sets) + _RIVAL_CARD * (
            rival_cards - sum([cards.bit_count() for _, cards in self._tree.root.rivals])
        )


def sets_of(known: Known) -> _Sets:
    bits = [COLOUR_BIT[colour] if colour else 0 for colour in known]
    return sum(bits[: len(GUARDS)]), sum(bits[len(GUARDS) :])


@lru_cache(maxsize=2)
def _restart_steps(board: Board) -> float:
    """A wrong guess shows the guards, so this is the way from the start with nothing left to look at."""
    return sum(routes_of(board).to_gate[wanted][0] for wanted in GUARD_SETS) / len(GUARD_SETS)


_POSSIBLE: Final = Memo[_Sets, list[int]](
    lambda sets: [wanted for wanted in GUARD_SETS if wanted & sets[0] == sets[0] and not wanted & sets[1]]
)
_follower: Final = PlanFollower(plan)


def main() -> None:
    run(choose, name="planner", prepare=prepare)
