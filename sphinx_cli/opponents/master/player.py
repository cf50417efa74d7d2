"""Master on a board that it has the solution of."""

from typing import Final

from sphinx_cli.game.view import View
from sphinx_cli.opponents.master.belief import Observer, Weights, possible_arrangements
from sphinx_cli.opponents.master.files import classic_network, find
from sphinx_cli.opponents.master.judges import Judge, Lead, Network, Racer
from sphinx_cli.opponents.master.knowledge import after_swaps, guesses
from sphinx_cli.opponents.master.search import Search, best_guess
from sphinx_cli.opponents.master.solution import Solution
from sphinx_cli.opponents.plans import Plan

# The network has only met races about as long as the classic board's.
_LONGEST_TRAINED_RACE: Final = 8.0


class Player:
    def __init__(self, solution: Solution, judge: Judge, *, infers: bool = True) -> None:
        self.solution = solution
        self.judge = judge
        after_swaps(), guesses()  # made now, off the clock
        self._observer = Observer(solution) if infers else None

    def plan(self, view: View) -> Plan:
        """Raises TooManyWays if the turn is too large for the clock."""
        if view.legal[0].startswith("guess"):
            guess, chance = best_guess(view, self.weights(view))
            return Plan([guess], chance)
        return Search(view, self.solution, self.weights(view)).plan(self.judge)

    def weights(self, view: View) -> Weights:
        return self._observer.weights(view) if self._observer else possible_arrangements(view)


def racer(solution: Solution) -> Player:
    return Player(solution, Racer(), infers=False)


def master(solution: Solution) -> Player:
    path = find("network", solution.board)
    if path is None and solution.turns_from_start <= _LONGEST_TRAINED_RACE:
        path = classic_network()
    return Player(solution, Network.load(path) if path else Lead())
