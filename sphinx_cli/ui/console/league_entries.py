"""The tables of `league add` and `league roster`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from sphinx_cli.league.versions import AddedEntry
from sphinx_cli.names import listed
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.text import plural
from sphinx_cli.ui.console.output import page_width, table_lines

_PROBLEM_LINES = 6  # the feedback has the rest of a long build output
_NARROWEST_DETAILS = 30
_COMMON_NOTE = 4  # a note that this many entries share is printed once
_HELD = ("unclear", "older")
_STATUS_TEXT = {"new": "in", "updated": "in, updated", "unchanged": "in, unchanged"}
_DRY_STATUS_TEXT = {"new": "would be new", "updated": "would update", "unchanged": "unchanged"}


def entries_table(rows: Sequence[AddedEntry], playing: int, dry_run: bool = False) -> str:
    """Return the common notes, the table, the commands for what is held back, and a line of totals.

    What needs attention comes last, where it is still on the screen.
    """
    rows = sorted(rows, key=lambda row: (row.status in _HELD, bool(row.problem), bool(row.warnings)))
    sharing = defaultdict(list)
    for row in rows:
        for note in row.notes:
            sharing[note].append(row.name)
    common = {note: names for note, names in sharing.items() if len(names) >= _COMMON_NOTE}
    headings = ["Entrant", "Version", "Status", "Details"]
    cells = [
        (
            row.name,
            str(row.version or "-"),
            _status(row, dry_run),
            "\n".join([*_details(row, dry_run), *(note for note in row.notes if note not in common)]),
        )
        for row in rows
    ]
    widths = {}
    if page := page_width():
        margin = sum(
            max(map(cell_len, column)) + 2 for column in list(zip(headings, *cells, strict=True))[:-1]
        )
        widths = {3: max(page - margin, _NARROWEST_DETAILS)}
    parts = [
        [f"For {listed(names)}: {note}" for note, names in common.items()],
        table_lines(headings, cells, left=range(4), widths=widths),
        list(_settling(rows)),
        [_totals(rows, playing, dry_run)],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def roster_table(record: LeagueRecord) -> str:
    """Return a row for each student on the roster."""
    members = {member.folder: member for member in record.entrants}
    people = record.roster.people if record.roster else []
    columns = {
        "Name": [person.name for person in people],
        "Known by": [" ".join(person.ids) for person in people],
        "Entrant": [name if (name := members[one.entrant].name) != one.name else "" for one in people],
        "Alias": [members[person.entrant].alias for person in people],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    return "\n".join(table_lines(list(shown), zip(*shown.values(), strict=True), left=range(4)))


def _status(row: AddedEntry, dry_run: bool) -> str:
    if row.status in _HELD:
        return "HELD BACK"
    if row.problem:
        return "in, NOT UPDATED" if row.playing else "NOT IN"
    text = (_DRY_STATUS_TEXT if dry_run else _STATUS_TEXT)[row.status]
    return f"{text}, late" if row.late else text


def _details(row: AddedEntry, dry_run: bool) -> Iterator[str]:
    if dry_run and row.status != "unchanged":
        replaced = f" would replace version {row.replaces} of {row.name}" if row.replaces else ""
        yield f"{row.source}{replaced}." if replaced else f"From {row.source}."
    lines = row.problem.splitlines()
    yield from lines[:_PROBLEM_LINES]
    if len(lines) > _PROBLEM_LINES:
        yield "(`sphinx league feedback` has the rest.)"
    if row.problem and row.playing:
        yield f"Version {row.playing} stays in play."
    yield from (f"Warning: {warning}" for warning in row.warnings)


def _settling(rows: Sequence[AddedEntry]) -> Iterator[str]:
    """The commands stand outside the table, whose lines are folded, so that they can be pasted."""
    held = [row for row in rows if row.commands]
    by_name = Counter(row.commands[0] for row in held if row.commands[0].endswith("--by-name"))
    for command, count in by_name.items():
        yield f"If a new assignment has given {plural(count, 'student')} other numbers:\n  {command}"
    for row in held:
        if by_name[row.commands[0]] < _COMMON_NOTE:
            commands = [command for command in row.commands if command not in by_name]
            if row.status == "older":
                yield f"To take {row.source} all the same:"
            elif len(commands) == 1:
                yield f"To take {row.source} as a new entrant's (or put its owner's name before the =):"
            else:
                yield f"To take {row.source}, use one of these. The last makes a new entrant:"
            yield from (f"  {command}" for command in commands)


def _totals(rows: Sequence[AddedEntry], playing: int, dry_run: bool) -> str:
    counts = Counter(
        "held back" if row.status in _HELD else "not in" if row.problem else row.status for row in rows
    )
    order = ("new", "updated", "unchanged", "not in", "held back")
    parts = ", ".join(f"{counts[key]} {key}" for key in order if counts[key])
    totals = f"{plural(len(rows), 'submission')}: {parts}."
    if dry_run:
        return f"{totals} This was a dry run: nothing was built, checked or changed."
    return f"{totals} {'1 entry is' if playing == 1 else f'{playing:,} entries are'} in play."
