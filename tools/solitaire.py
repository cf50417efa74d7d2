"""How many turns each built-in bot needs with no opponent, on the classic board.

python tools/solitaire.py GAMES
"""

import sys
from collections.abc import Callable
from statistics import fmean, stdev

from attrs import evolve

from sphinx_cli.game.deal import Deal
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of
from sphinx_cli.kit import load_board
from sphinx_cli.opponents import greedy, planner
from sphinx_cli.opponents.master import bot


def racer(view: View) -> str:
    """Return the action of master with `style=racer`."""
    return bot.choose(evolve(view, options={"style": "racer"}))


def turns(choose: Callable[[View], str], deal: Deal) -> int:
    """Return the turns that a bot needs for a deal."""
    state = State(load_board(), 1, deal.sphinxes(), DEFAULT_ROUNDS)
    while not state.over:
        if state.legal:
            state.apply(choose(view_of(state, 1, state.events)))
        else:
            state.roll(deal.roll(state.board, 1, state.round))
    return state.round


def main() -> None:
    """Print each bot's mean, with its 95 % margin."""
    games = int(sys.argv[1])
    for name, choose in {"greedy": greedy.choose, "planner": planner.choose, "racer": racer}.items():
        counts = [turns(choose, Deal("solitaire", number + 1)) for number in range(games)]
        print(f"{name}: {fmean(counts):.2f} ± {1.96 * stdev(counts) / games**0.5:.2f} turns")


if __name__ == "__main__":
    main()
