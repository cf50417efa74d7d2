"""The table of `league add`: who is in, and why the others are not."""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import wrap

from attrs import asdict
from rich.cells import cell_len

from sphinx_cli.league.adding import AddedEntry
from sphinx_cli.text import plural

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
    cells = [("Entrant", "Version", "Status")]
    cells += [(row.name, str(row.version or "-"), _status(row)) for row in rows]
    widths = [max(map(cell_len, column)) + 2 for column in zip(*cells, strict=True)]
    margin = sum(widths)
    # A pipe gets each sentence on one line, so that it can be searched for.
    room = shutil.get_terminal_size().columns - margin if sys.stdout.isatty() else sys.maxsize
    lines = []
    for texts, details in zip(cells, [["Details"], *(list(_details(row)) for row in rows)], strict=True):
        start = "".join(
            text + " " * (width - cell_len(text)) for text, width in zip(texts, widths, strict=True)
        )
        if room >= _NARROWEST_DETAILS:
            first, *rest = [line for detail in details for line in wrap(detail, room)] or [""]
            lines += [(start + first).rstrip(), *(" " * margin + line for line in rest)]
        else:
            lines += [
                start.rstrip(),
                *(f"    {line}" for detail in details for line in wrap(detail, room + margin - 4)),
            ]
    return "\n".join([*lines, "", _totals(rows, playing)])


def entries_json(rows: Sequence[AddedEntry]) -> str:
    """Return the same rows as a JSON object."""
    return json.dumps({"entries": [asdict(row) for row in rows]})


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
