"""The one way to print a table, JSON and warnings."""

import json
import os
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from shutil import get_terminal_size

_UNLIMITED = 1_000_000
_NARROWEST_PAGE = 30


def page_width() -> int | None:
    """Return the width to fit stdout to, or None for a pipe, whose lines stay whole for searching."""
    if sys.stdout.isatty() or "COLUMNS" in os.environ:
        return max(get_terminal_size().columns, _NARROWEST_PAGE)
    return None


def table_lines(
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    left: Collection[int] = (0,),
    widths: Mapping[int, int] | None = None,
) -> list[str]:
    """Return aligned lines for stdout. The columns in `left` are flush left, and the others flush right.

    A column in `widths` has that width, and its longer cells are folded.
    """
    from rich.console import Console  # slow to import, and JSON does without it
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, heading in enumerate(headings):
        width = (widths or {}).get(index)
        table.add_column(
            Text(heading), justify="left" if index in left else "right", width=width, overflow="fold"
        )
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(width=_UNLIMITED)
    with console.capture() as capture:
        console.print(table)
    return [line.rstrip() for line in capture.get().splitlines()]


def print_json(value: object) -> None:
    """Print a value as JSON: indented on a terminal, and otherwise on one line."""
    print(json.dumps(value, allow_nan=False, indent=2 if sys.stdout.isatty() else None), flush=True)


def warn(*warnings: str) -> None:
    """Print each warning to stderr."""
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
