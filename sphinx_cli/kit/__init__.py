"""The public Python API: write a bot as one function, or play games without processes.

docs/python-kit.md describes every name here.
"""

from sphinx_cli.engine.search import Playouts, SearchBudgetExceeded
from sphinx_cli.game.actions import parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, SLOTS
from sphinx_cli.game.state import IllegalAction
from sphinx_cli.game.view import View
from sphinx_cli.kit.bot_loop import info, run
from sphinx_cli.kit.encoding import action_words, encode, observation_fields
from sphinx_cli.kit.game import Game, load_board
from sphinx_cli.kit.turns import TurnEnd, turn_ends, turns_alone
from sphinx_cli.wire.options import Option

__all__ = [
    "COLOURS",
    "SLOTS",
    "Board",
    "Game",
    "IllegalAction",
    "Option",
    "Phase",
    "Playouts",
    "SearchBudgetExceeded",
    "TurnEnd",
    "View",
    "action_words",
    "encode",
    "info",
    "load_board",
    "observation_fields",
    "parse_action",
    "run",
    "turn_ends",
    "turns_alone",
]
