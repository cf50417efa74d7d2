"""Master with one idea taken out or changed, as a bot, to measure what that idea is worth.

OPENBLAS_NUM_THREADS=1 sphinx match master "other=python tools/master_variant.py no-inference" --sprt 0,20
"""

import sys
from collections.abc import Callable
from functools import cache

from sphinx_cli.game.board import Board
from sphinx_cli.game.view import View
from sphinx_cli.kit.bot_loop import run
from sphinx_cli.opponents import greedy
from sphinx_cli.opponents.master.features import Leaves
from sphinx_cli.opponents.master.files import find
from sphinx_cli.opponents.master.judges import Judge, Lead
from sphinx_cli.opponents.master.knowledge import Floats
from sphinx_cli.opponents.master.player import Player, master
from sphinx_cli.opponents.master.solution import TURNS, Solution
from sphinx_cli.opponents.plans import PlanFollower
from sphinx_cli.opponents.turn_tree import TooManyWays


class Spoiler:
    """Its own turns, less 0.7 of its rivals'."""

    win = 5.0

    def values(self, leaves: Leaves) -> Floats:
        values: Floats = -leaves.own[TURNS]
        for rival in range(leaves.rival_count):
            values += leaves.rival(rival)[TURNS] * (0.7 / leaves.rival_count)
        values[leaves.at_gate, -1] = -1000  # it never risks a wrong guess
        return values


class NoGambles:
    win = 1.0

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def values(self, leaves: Leaves) -> Floats:
        values = self._judge.values(leaves)
        values[leaves.at_gate, -1] = -1000
        return values


VARIANTS: dict[str, Callable[[Solution], Player]] = {
    "spoiler": lambda solution: Player(solution, Spoiler(), infers=False),
    "no-network": lambda solution: Player(solution, Lead()),
    "no-inference": lambda solution: Player(solution, master(solution).judge, infers=False),
    "no-gambles": lambda solution: Player(solution, NoGambles(master(solution).judge)),
}


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1] not in VARIANTS:
        sys.exit(f"Give one of: {', '.join(VARIANTS)}.")

    @cache
    def follower(board: Board) -> PlanFollower:
        if not (path := find("solution", board)):
            sys.exit("Run `sphinx prepare` for this board first.")
        return PlanFollower(VARIANTS[sys.argv[1]](Solution.load(board, path)).plan)

    def choose(view: View) -> str:
        try:
            return follower(view.board).next_step(view).actions[0]
        except TooManyWays:
            return greedy.choose(view)

    run(choose, name=sys.argv[1], prepare=follower)


if __name__ == "__main__":
    main()
