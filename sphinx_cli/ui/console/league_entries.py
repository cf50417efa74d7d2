"""The table of `league add`: who is in, and why the others are not."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from sphinx_cli.league.adding import AddedEntry
from sphinx_cli.text import plural
from sphinx_cli.ui.console.output import page_width, table_lines

_PROBLEM_LINES = 6  # the feedback has the rest of a long build output
_NARROWEST_DETAILS = 30
_STATUS_TEXT = {
    "new": "in",
    "updated": "in, updated",
    "unchanged": "in, unchanged",
    "broken": "NOT IN",
    "disqualified": "NOT IN",
    "unclear": "NOT IN",
}


def entries_table(rows: Sequence[AddedEntry], playing: int) -> str:
    """Return the table, with those who are not in at the end, and a line of totals."""
    rows = sorted(rows, key=lambda row: bool(row.problem))
    headings = ["Entrant", "Version", "Status", "Details"]
    cells = [(row.name, str(row.version or "-"), _status(row), "\n".join(_details(row))) for row in rows]
    widths = {}
    if page := page_width():
        margin = sum(
            max(map(cell_len, column)) + 2 for column in list(zip(headings, *cells, strict=True))[:-1]
        )
        widths = {3: max(page - margin, _NARROWEST_DETAILS)}
    lines = table_lines(headings, cells, left=range(4), widths=widths)
    return "\n".join([*lines, "", _totals(rows, playing)])


def _status(row: AddedEntry) -> str:
    return "in, NOT UPDATED" if row.problem and row.playing else _STATUS_TEXT[row.status]


def _details(row: AddedEntry) -> Iterator[str]:
    lines = row.problem.splitlines()
    yield from lines[:_PROBLEM_LINES]
    if len(lines) > _PROBLEM_LINES:
        yield "(`sphinx league feedback` has the rest.)"
    if row.problem and row.playing:
        yield f"Version {row.playing} stays in play."
    yield from row.notes


def _totals(rows: Sequence[AddedEntry], playing: int) -> str:
    counts = Counter("not in" if row.problem else row.status for row in rows)
    parts = [
        f"{counts[status]} {status}" for status in ("new", "updated", "unchanged", "not in") if counts[status]
    ]
    in_play = "1 entry is" if playing == 1 else f"{playing:,} entries are"
    return f"{plural(len(rows), 'submission')}: {', '.join(parts)}. {in_play} in play."
