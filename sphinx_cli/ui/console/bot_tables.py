"""Prints sentences, and tables with a row per bot, so that they fit the width of a terminal."""

import sys
from collections.abc import Iterator, Sequence
from textwrap import fill
from typing import TypeAlias

import click
from rich.cells import cell_len

from sphinx_cli.narration.standings import NOTHING
from sphinx_cli.stats.table import Standing
from sphinx_cli.text import printable
from sphinx_cli.ui.console.output import page_width, table_lines

_PIPE_WIDTH = 80
_MIN_NAME_WIDTH = 8
_GAP = 2

Columns: TypeAlias = dict[str, list[str]]  # by heading: a cell per bot


class BotTables:
    """Prints to stdout. A terminal folds or shortens long names; a pipe gets them whole, for searching."""

    def __init__(self, bots: Sequence[Standing]) -> None:
        self._folds = page_width() is not None
        self._width = page_width() or _PIPE_WIDTH
        self._rank_width = len(str(len(bots)))
        longest = max((cell_len(printable(bot.name)) for bot in bots), default=0)
        self._name_width = max(longest, len("Bot"))

    def gap(self) -> None:
        """Print an empty line."""
        click.echo()

    def say(self, sentence: str, bold: bool = False, wrap: bool = True) -> None:
        """Print a sentence. In a pipe, a bold one stays on one line so that a script can search for it."""
        if wrap and (self._folds or not bold):
            sentence = fill(sentence, self._width, break_on_hyphens=False)
        _print(click.style(sentence, bold=True) if bold else sentence)

    def fits(self, columns: Columns) -> bool:
        """Return whether these columns fit beside the whole names."""
        return self._name_width <= self._room_for_names(columns)

    def table(self, bots: Sequence[Standing], columns: Columns, whole_names: bool = False) -> None:
        """Print a table. Columns that do not fit continue in another table below."""
        for index, part in enumerate(self._parts(columns)):
            if index:
                self.gap()
            name_width = (
                min(self._name_width, self._room_for_names(part)) if self._folds else self._name_width
            )
            rows = []
            for bot, *cells in zip(bots, *part.values(), strict=True):
                name = printable(bot.name)
                rows.append(
                    [str(bot.rank or NOTHING), name if whole_names else _shortened(name, name_width), *cells]
                )
            widths = {0: self._rank_width, 1: name_width}
            _print("\n".join(table_lines(["#", "Bot", *part], rows, left=[1], widths=widths)))

    def _parts(self, columns: Columns) -> Iterator[Columns]:
        """Yield as many columns at a time as leave the names a fair share of the width."""
        needed = min(self._name_width, max(_MIN_NAME_WIDTH, self._width // 6))
        part: Columns = {}
        for title, cells in columns.items():
            if part and self._room_for_names(part | {title: cells}) < needed:
                yield part
                part = {}
            part[title] = cells
        yield part

    def _room_for_names(self, columns: Columns) -> int:
        widths = (max(map(cell_len, (title, *cells))) for title, cells in columns.items())
        return max(1, self._width - self._rank_width - _GAP - sum(width + _GAP for width in widths))


def _print(text: str) -> None:
    click.echo(text if (sys.stdout.encoding or "").lower().startswith("utf") else text.replace(" ±", "+-"))


def _shortened(name: str, width: int) -> str:
    """Keep both ends of a name, since long names often differ only in their last few characters."""
    keep = len(name)
    shown = name
    while cell_len(shown) > width and keep > 1:
        keep -= 1
        shown = f"{name[: (keep + 1) // 2]}..{name[len(name) - keep // 2 :]}"
    return shown
