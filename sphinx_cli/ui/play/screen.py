"""The game on a drawn board that fills the terminal."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial

from rich.text import Text

from sphinx_cli.ui.play.display import prompt_for, title_of
from sphinx_cli.ui.widgets import terminal, theme
from sphinx_cli.ui.widgets.frame import Frame, wrapped
from sphinx_cli.ui.widgets.scene import Menu, Scene

_COMMANDS = "help  rules  hint  log  save  quit"
_PAGE_COLUMNS = 100
_ROWS_AFTER_THE_END = 3  # two closing lines and the shell's prompt


class Screen:
    def __init__(self) -> None:
        self._canvas = terminal.Canvas()
        self._pawns: tuple[int | None, ...] = ()

    def opened(self) -> AbstractContextManager[None]:
        return self._canvas.opened()

    def ask(self, scene: Scene, menu: Menu, message: str) -> str:
        def compose(columns: int, rows: int) -> list[Text]:
            frame = Frame(scene, columns, rows - 1)
            prompt = Text.assemble(
                (_COMMANDS.ljust(frame.left), theme.FAINT), (prompt_for(menu), theme.STRONG)
            )
            return [*frame.lines(title_of(scene), frame.menu_lines(menu, message), menu), prompt]

        self._pawns = scene.view.at
        self._canvas.paint(compose)
        return terminal.read_line()

    def has_room_for_news(self, scene: Scene, menu: Menu) -> bool:
        columns, rows = terminal.size()
        frame = Frame(scene, columns, rows - 1)
        return frame.has_room_for_news(frame.menu_lines(menu))

    def page(self, paragraphs: Sequence[str], from_the_end: bool = False) -> str:
        sheets = sheets_of(paragraphs, from_the_end)
        for number, sheet in enumerate(sheets, 1):
            more = f"Enter for {'earlier turns' if from_the_end else 'more'}, or back> "
            prompt = Text(more if number < len(sheets) else "Enter returns to the game> ", theme.STRONG)
            self._canvas.paint(partial(with_prompt, sheet, prompt))
            typed = terminal.read_line()
            if typed not in ("", "1"):
                # The menu is out of sight, so a number cannot be meant for it.
                return "" if typed.isdigit() or typed.lower() in ("back", "b", "q") else typed
        return ""

    def watch(self, scene: Scene, pause: float) -> None:
        def compose(columns: int, rows: int) -> list[Text]:
            frame = Frame(scene, columns, rows - 1)
            thinking = frame.wrap(Text(f"{scene.names[scene.view.turn - 1]} is thinking…", theme.FAINT))
            return [*frame.lines(title_of(scene), [frame.rule(frame.dice()), *thinking]), Text()]

        if scene.view.at != self._pawns or scene.view.to is None:
            self._canvas.paint(compose)
        if scene.view.at != self._pawns:
            terminal.wait(pause)
        self._pawns = scene.view.at

    def conceal(self) -> None:
        """The next frame covers all."""

    def finish(self, scene: Scene, verdict: str) -> None:
        columns, rows = terminal.size()
        frame = Frame(scene, columns, rows - _ROWS_AFTER_THE_END, legend=False)
        foot = [frame.rule(""), *frame.wrap(theme.prose(verdict, theme.STRONG))]
        self._canvas.print(frame.lines(f"Round {scene.view.round}, game over", foot))


def sheets_of(paragraphs: Sequence[str], from_the_end: bool = False) -> list[list[Text]]:
    """A text cut into screenfuls, each with a row to spare for a prompt."""
    columns, rows = terminal.size()
    width, room = min(columns, _PAGE_COLUMNS), max(1, rows - 1)
    lines = [
        line
        for paragraph in paragraphs
        for line in wrapped(theme.prose(paragraph), width, 4 * paragraph.startswith(" ")) or [Text()]
    ]
    if from_the_end:
        return [lines[max(0, end - room) : end] for end in range(len(lines), 0, -room)]
    return [lines[start : start + room] for start in range(0, len(lines), room)]


def with_prompt(sheet: Sequence[Text], prompt: Text, _columns: int, rows: int) -> list[Text]:
    return [*sheet, *[Text()] * (len(sheet) < rows - 1), prompt]
