"""The standings in a terminal: a few narrow tables, so that each fits 80 columns."""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from textwrap import fill

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.narration import standings as words
from sphinx_cli.stats.combining import listed
from sphinx_cli.stats.standings import Standing, Standings
from sphinx_cli.text import printable

CROSS_TABLE_BOTS = 40
_USUAL_WIDTH = 80
_UNLIMITED = 10_000
_NARROWEST_NAME = 8
_GAP = 2

Columns = dict[str, list[str]]


def print_standings(standings: Standings) -> None:
    page = _Page(standings.ranked)
    page.say(words.headline(standings), bold=True)
    if bots := standings.ranked:
        page.table(bots, _rating_columns(bots), whole_names=True)
        page.say("Lead: Elo over the next bot. One within its 95% margin may be luck.")
        if caution := words.whitewash_sentence(standings):
            page.say(caution)
        page.table(bots, _result_columns(bots, standings.seat_numbers))
        page.say("Think: the mean time for a question.")
        for sentence in words.seat_sentences(standings):
            page.say(sentence)
        _print_cross_table(page, standings)
        _print_forfeits(page, standings)
    if standings.unranked:
        page.gap()
        page.say(f"No games yet: {listed(standings.unranked)}.")
    for run in standings.runs:
        if run.verdict:
            page.gap()
            page.say(run.verdict, bold=True)


def _rating_columns(bots: list[Standing]) -> Columns:
    return {
        "Elo": [words.signed(bot.rating.elo) for bot in bots],
        "95% interval": [words.interval(bot.rating) for bot in bots],
        "Lead": [words.with_margin(bot.lead) for bot in bots],
        "Games": [f"{bot.results.games:,}" for bot in bots],
        "Score": [words.percent(bot.results.score) for bot in bots],
        "Forfeits": [f"{bot.forfeits:,}" for bot in bots],
    }


def _result_columns(bots: list[Standing], seats: range) -> Columns:
    return {
        "Won": [f"{bot.results.wins:,}" for bot in bots],
        "Drawn": [f"{bot.results.draws:,}" for bot in bots],
        "Lost": [f"{bot.results.losses:,}" for bot in bots],
        **{f"Seat {seat}": [words.percent(bot.by_seat[seat].score) for bot in bots] for seat in seats},
        "Think": [words.duration(bot.think_ms) for bot in bots],
    }


def _print_cross_table(page: "_Page", standings: Standings) -> None:
    bots = standings.ranked
    page.gap()
    if len(bots) > CROSS_TABLE_BOTS:
        page.say(f"For the cross-table of more than {CROSS_TABLE_BOTS} bots, use `sphinx report` or --json.")
        return

    def cell(bot: Standing, rival: Standing) -> str:
        meetings = bot.against.get(rival.name)
        if meetings is None:
            return "" if bot is rival else words.NOTHING
        return words.bare_percent(meetings.share).rjust(3)

    page.say(f"{words.cross_table_caption(standings)}:")
    by_name = {printable(rival.name): [cell(bot, rival) for bot in bots] for rival in bots}
    by_rank = {f"#{rival.rank}": [cell(bot, rival) for bot in bots] for rival in bots}
    page.table(bots, by_name if len(by_name) == len(bots) and page.fits(by_name) else by_rank, gap=False)


def _print_forfeits(page: "_Page", standings: Standings) -> None:
    if bots := [bot for bot in standings.ranked if bot.forfeits]:
        page.gap()
        page.say("Forfeits by kind:")
        kinds = {kind: [f"{bot.conduct.forfeits[kind]:,}" for bot in bots] for kind in FORFEIT_REASONS}
        page.table(bots, kinds, gap=False)
        for run in standings.runs:
            if run.forfeits:
                folder = printable(shlex.quote(str(run.folder.path)))
                page.say(f"To see why: sphinx forfeits {folder}", wrap=False)


def _abridged(name: str, width: int) -> str:
    """Keeps both ends, since long names often differ only in their last few characters."""
    keep = len(name)
    shown = name
    while cell_len(shown) > width and keep > 1:
        keep -= 1
        shown = f"{name[: (keep + 1) // 2]}..{name[len(name) - keep // 2 :]}"
    return shown


class _Page:
    """A terminal folds or abridges long names. A pipe gets them whole, so that they can be searched for."""

    def __init__(self, bots: Sequence[Standing]) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._folds = self._console.is_terminal or "COLUMNS" in os.environ
        self._width = max(self._console.width, 30) if self._folds else _USUAL_WIDTH
        self._console.width = _UNLIMITED
        self._rank_width = len(str(len(bots)))
        longest = max((cell_len(printable(bot.name)) for bot in bots), default=0)
        self._name_width = max(longest, len("Bot"))

    def gap(self) -> None:
        self._print(Text())

    def say(self, sentence: str, bold: bool = False, wrap: bool = True) -> None:
        """In a pipe the bold sentences, which are the findings, stay on one line."""
        if wrap and (self._folds or not bold):
            sentence = fill(sentence, self._width, break_on_hyphens=False)
        self._print(Text(sentence, style="bold" if bold else ""))

    def fits(self, columns: Columns) -> bool:
        return self._name_width <= self._room_for_names(columns)

    def table(
        self, bots: Sequence[Standing], columns: Columns, gap: bool = True, whole_names: bool = False
    ) -> None:
        for part in self._parts(columns):
            if gap:
                self.gap()
            gap = True
            table = Table(box=None, pad_edge=False, header_style="bold")
            table.add_column("#", justify="right", width=self._rank_width)
            name_width = min(self._name_width, self._room_for_names(part) if self._folds else _UNLIMITED)
            table.add_column("Bot", width=name_width, overflow="fold")
            for title in part:
                table.add_column(Text(title), justify="right", no_wrap=True)
            for bot, *cells in zip(bots, *part.values(), strict=True):
                name = printable(bot.name)
                shown = name if whole_names else _abridged(name, name_width)
                table.add_row(*map(Text, (str(bot.rank), shown, *cells)))
            self._print(table)

    def _parts(self, columns: Columns) -> Iterator[Columns]:
        """As many columns at a time as leave the names a fair share of the width."""
        needed = min(self._name_width, max(_NARROWEST_NAME, self._width // 6))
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

    def _print(self, what: Text | Table) -> None:
        with self._console.capture() as capture:
            self._console.print(what)
        text = "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines())
        sys.stdout.write(text if self._console.encoding.startswith("utf") else text.replace(" ±", "+-"))
