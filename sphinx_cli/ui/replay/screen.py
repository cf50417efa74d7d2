"""Steps through a logged game on the drawn board, a key at a time."""

from functools import partial
from typing import Final

from attrs import evolve
from rich.text import Text

from sphinx_cli.narration.events import passages
from sphinx_cli.ui.play.help_pages import board_page
from sphinx_cli.ui.play.screen import sheets_of, with_prompt
from sphinx_cli.ui.replay.steps import LoggedGame
from sphinx_cli.ui.widgets import terminal, theme
from sphinx_cli.ui.widgets.frame import Frame
from sphinx_cli.ui.widgets.scene import Scene

_KEYS: Final = {
    key: command
    for command, keys in {
        "next": ("\x1b[C", "\x1bOC", " ", "\n", "\r", "l", "n"),
        "previous": ("\x1b[D", "\x1bOD", "\x7f", "\b", "h", "p", "b"),
        "next turn": ("\x1b[B", "\x1bOB", "\x1b[6~", "j"),
        "previous turn": ("\x1b[A", "\x1bOA", "\x1b[5~", "k"),
        "start": ("\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[7~", "g"),
        "end": ("\x1b[F", "\x1bOF", "\x1b[4~", "\x1b[8~", "G"),
        "everything": ("a", "0"),
        "details": ("i",),
        "help": ("?",),
        "quit": ("q", "Q", "\x1b", "\x04", ""),
    }.items()
    for key in keys
}
_HELP: Final = (
    "  Right, Space, Enter, n   one step forward",
    "  Left, Backspace, p       one step back",
    "  Down, j / Up, k          to the next turn / the turn before",
    "  Home, g / End, G         to the start / the end",
    "  1 to 4                   as that seat saw it",
    "  a                        with everything shown",
    "  i                        all of this step's info, or of a forfeit's explanation",
    "  q                        quit",
    "",
)
_DETAIL_ROWS: Final = 6
_TURNS_TOLD: Final = 24  # more than a screen has room for


class ReplayScreen:
    def __init__(self, game: LoggedGame, viewer: int | None) -> None:
        self._game = game
        self._viewer = viewer
        self._index = 0
        self._turn_starts = [index for index, step in enumerate(game.steps) if step.kind == "roll"]
        self._canvas = terminal.Canvas()

    def run(self) -> None:
        last = len(self._game.steps) - 1
        with self._canvas.opened(), terminal.single_keys():
            while True:
                self._canvas.paint(self._compose)
                key = terminal.read_key()
                index = self._index
                match _KEYS.get(key):
                    case "next":
                        self._index = min(last, index + 1)
                    case "previous":
                        self._index = max(0, index - 1)
                    case "next turn":
                        self._index = min(
                            (start for start in self._turn_starts if start > index), default=last
                        )
                    case "previous turn":
                        self._index = max((start for start in self._turn_starts if start < index), default=0)
                    case "start":
                        self._index = 0
                    case "end":
                        self._index = last
                    case "everything":
                        self._viewer = None
                    case "details":
                        self._page(
                            self._game.details(self._game.steps[index], self._viewer) or ["No info here."]
                        )
                    case "help":
                        self._page([*_HELP, *board_page(self._game.run.board)])
                    case "quit":
                        return
                    case _ if key in map(str, range(1, len(self._game.names) + 1)):
                        self._viewer = int(key)

    def _page(self, paragraphs: list[str]) -> None:
        for sheet in sheets_of(paragraphs):
            self._canvas.paint(
                partial(with_prompt, sheet, Text("Any key goes on, q goes back ", theme.STRONG))
            )
            if _KEYS.get(terminal.read_key()) == "quit":
                return

    def _compose(self, columns: int, rows: int) -> list[Text]:
        game, viewer, step = self._game, self._viewer, self._game.steps[self._index]
        frame = Frame(self._scene(), columns, rows - 1)
        foot = [frame.rule(f"Step {self._index} of {len(game.steps) - 1}")]
        foot += frame.wrap(theme.prose(game.sentence(step, viewer) or "The game begins.", theme.STRONG))
        foot += frame.wrap(Text("; ".join(filter(None, (game.thinking(step, viewer), frame.dice().lower())))))
        details = [
            line
            for detail in game.details(step, viewer)[: _DETAIL_ROWS + 1]
            for line in frame.wrap(Text(detail[: columns * _DETAIL_ROWS]), indent=2)
        ]
        if len(details) > _DETAIL_ROWS:
            details[_DETAIL_ROWS - 1 :] = [Text("… i shows it all", theme.FAINT)]
        seen_by = f"as seat {viewer} saw it" if viewer else "all shown"
        title = f"Game {game.record['game']}, round {max(1, step.round)}, {seen_by}"
        keys = f"← → step   ↑ ↓ turn   1-{len(game.names)} a seat's view   a all   ? help   q quit "
        return [*frame.lines(title, [*foot, *details]), Text(keys, theme.FAINT)]

    def _scene(self) -> Scene:
        game, viewer, step = self._game, self._viewer, self._game.steps[self._index]
        begun = [start for start in self._turn_starts if start <= self._index]
        first = begun[-_TURNS_TOLD] if len(begun) > _TURNS_TOLD else 0
        events = [
            event for told in game.steps[first : self._index + 1] for event in game.events(told, viewer)
        ]
        view = evolve(game.view(step, viewer), turn=step.seat or step.state.seat)
        news = passages(events, game.names)
        return Scene(
            view=view, names=game.names, viewer=viewer or view.turn, news=news, unread=min(1, len(news))
        )
