"""`master`: the strongest built-in bot. docs/opponents.md says how it works."""

import os
import sys
from functools import lru_cache
from math import exp, sqrt
from typing import TYPE_CHECKING, Final

from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOURS, GUARDS, SNAKES, hand_of
from sphinx_cli.game.view import View
from sphinx_cli.kit.bot_loop import info, run
from sphinx_cli.opponents import greedy, planner
from sphinx_cli.opponents.master.files import find
from sphinx_cli.opponents.plans import Plan, PlanFollower
from sphinx_cli.opponents.turn_tree import TooManyWays, rival_seats
from sphinx_cli.wire.from_bot import Option

if TYPE_CHECKING:
    from sphinx_cli.opponents.master.player import Player

STYLE: Final = Option("style", "master", choices=("master", "racer"))
# For `rough_chance`, fitted to games between planners.
_ODDS_SLOPE: Final = 0.33
_TEMPO_STEPS: Final = 3


def choose(view: View) -> Action:
    step = _follower.next_step(view)
    info(f"win {min(max(step.win, 0), 1):.3f}")
    return step.actions[0]


def plan(view: View) -> Plan:
    style = str(view.options.get(STYLE.name, STYLE.default))
    if not (player := _players(view.board).get(style)):
        return Plan(planner.plan(view).actions, rough_chance(view))
    try:
        found = player.plan(view)
    except TooManyWays:
        return Plan([greedy.choose(view)], rough_chance(view))
    # The racer counts turns, not chances.
    return Plan(found.actions, rough_chance(view)) if style == "racer" else found


def rough_chance(view: View) -> float:
    """The chance to win by the planner's count of steps, taking a rival to hold the cards it has seen."""
    board = view.board

    def steps(seat: int, sets: tuple[int, int]) -> float:
        square = min(view.at[seat - 1] or 0, board.gate - 1)
        return planner.steps_left(board, square, hand_of(view.hands[seat - 1]), sets)

    def rival_steps(seat: int) -> float:
        colours = sorted(COLOURS, key=lambda colour: colour not in view.hands[seat - 1])
        return steps(seat, (hand_of(colours[: sum(view.looked[seat - 1][: len(GUARDS)])]), 0))

    own = steps(view.seat, planner.sets_of(greedy.deduced(view.known)))
    own = max(own - sum(die for die in view.dice if die != SNAKES), 0)
    deficits = (
        (own - its - _TEMPO_STEPS) / sqrt(own + its + 10) for its in map(rival_steps, rival_seats(view))
    )
    return 1 / (1 + sum(exp(_ODDS_SLOPE * deficit) for deficit in deficits))


def prepare(board: Board) -> None:
    _players(board)
    planner.prepare(board)


@lru_cache(maxsize=1)
def _players(board: Board) -> "dict[str, Player]":
    """By style; none on a board that has not been prepared."""
    if not (path := find("solution", board)):
        return {}
    from sphinx_cli.opponents.master.player import master, racer
    from sphinx_cli.opponents.master.solution import Solution
    from sphinx_cli.opponents.master.storage import DamagedFile

    try:
        solution = Solution.load(board, path)
        return {"master": master(solution), "racer": racer(solution)}
    except DamagedFile as error:
        print(f"{error}, so master plays as planner. Delete it and run `sphinx prepare`.", file=sys.stderr)
        return {}


def use_one_thread() -> None:
    """Before numpy is imported: its threads would take time from the other bots, and the arrays are small."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"


_follower: Final = PlanFollower(plan)


def main() -> None:
    use_one_thread()
    run(choose, name="master", options=[STYLE], prepare=prepare)
