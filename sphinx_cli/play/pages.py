"""Pages: texts that are shown on request."""

from collections.abc import Sequence

from attrs import frozen

from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import COLOURS
from sphinx_cli.narration.events import Passage, listed
from sphinx_cli.narration.route_words import line_with_gains
from sphinx_cli.narration.routes import Route, routes_by_square
from sphinx_cli.narration.scene import Scene
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.run import Run
from sphinx_cli.text import printable


@frozen
class Page:
    """A text such as the rules. A paragraph that begins with a space is a line of a table."""

    title: str
    paragraphs: Sequence[str]
    from_the_end: bool = False  # its end matters most
    code: str = ""  # what the reader will want to copy


def board_page(board: Board) -> Page:
    """Return where the cards, mummy hands and doors are."""
    cards = (
        f"{colour} on {listed(square for square, card in board.cards if card == colour)}"
        for colour in COLOURS
    )
    doors = ", ".join(f"{outer} to {inner}" for outer, inner in board.doors)
    return Page(
        "The board",
        [
            f"The corridor runs from the start, square 0, to the gate, square {board.gate}.",
            f"Cards: {'; '.join(cards)}.",
            f"Mummy hands: {', '.join(map(str, board.mummies)) or 'none'}.",
            f"Doors, both ways: {doors or 'none'}.",
        ],
    )


def code_page(code: str, run: Run) -> Page:
    """Return a question's code, and the commands that take it."""
    board = f" --board {printable(quote_command([run.board_file]))}" if run.board_file else ""
    uses = [
        f"To judge it: sphinx analyse --code CODE{board}",
        f"To play on from it: sphinx play --from CODE{board}",
    ]
    return Page("The question's code", [code, "", *uses], code=code)


def log_page(news: Sequence[Passage]) -> Page:
    """Return the game so far, with a line for each use of a die."""
    lines = [line for passage in news for line in (passage.heading, *(f"  {line}" for line in passage.lines))]
    return Page("The game so far", lines, from_the_end=True)


def routes_page(scene: Scene) -> Page:
    """Return each square where the dice can end the turn, with the most rewarding route to it."""
    start = Route.at_start(scene.view, scene.known)
    if not start.moves:
        return Page("Routes", ["There is no die to move with at this question."])
    lines = (f"  {line_with_gains(routes[0], scene)}" for routes in routes_by_square(start))
    return Page("Routes", ["Type one of these routes, or only where it ends, as in `to 45`:", *lines])
