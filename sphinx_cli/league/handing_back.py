"""What goes back to a learning platform: its own sheet with the grades in it, and Moodle's feedback zip."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

from sphinx_cli.errors import InputError
from sphinx_cli.league.directory import Directory, name_keys
from sphinx_cli.league.intake.platforms import is_anonymous
from sphinx_cli.league.roster_file import heading_key, moodle_number
from sphinx_cli.league.scale import Scale
from sphinx_cli.names import file_name, fitting_names, listed
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_entrants import Member, Roster
from sphinx_cli.text import printable

# Moodle and Sakai have one column for the grade.
_GRADE: Final = re.compile(
    r"grade|mark|bewertung|note|calificacion|nota|cijfer|znamka|ocena|valutazione|voto|оценка"
)
# Canvas, Blackboard and Brightspace have one for each assignment.
_ASSIGNMENT: Final = re.compile(
    r".+ \(\d+\)|(?!(?:Weighted )?Total \[).+ \[.*\] ?\|\d+|.+ Points Grade(?: <.*>)?"
)
_BRIGHTSPACE_END: Final = "End-of-Line Indicator"
_NO_GRADE: Final = ("", "-", "Needs Grading", "In Progress")
_FORMULA: Final = re.compile(r"\s*(?:[=@]|[-+](?![\d.,\s]*$| \w))")


class Sheet(NamedTuple):
    """The platform's sheet, filled in."""

    data: bytes
    column: str
    warnings: list[str]


def filled_sheet(
    record: LeagueRecord, roster: Roster, grades: Mapping[str, str], scale: Scale, heading: str | None
) -> Sheet:
    """Return the roster's file with each student's grade, from `grades` by entrant. A grade in it stays."""
    header = roster.header or 0
    rows = [list(row) for row in ([["Name"]] if roster.header is None else []) + roster.rows]
    column, is_new = grade_column(record, roster, heading)
    index = (
        rows[header].index(column)
        if not is_new
        else len(rows[header]) - (_BRIGHTSPACE_END in rows[header][-1:])
    )
    for row in filter(any, rows[header:]):
        row += [""] * (len(rows[header]) - len(row) - (is_new and row is not rows[header]))
        if is_new:
            row.insert(index, column if row is rows[header] else "")
    names = {member.folder: member.name for member in record.entrants}
    graded_before, maximum = [], 0.0
    for person in roster.people:
        row, grade = rows[person.row + (roster.header is None)], grades.get(names[person.entrant])
        if grade and row[index].strip() in _NO_GRADE:
            row[index] = grade
        elif grade and _number(row[index]) != float(grade):
            graded_before.append(person.name)
        maximum = max(
            [
                maximum,
                *(
                    _number(cell)
                    for name, cell in zip(rows[header], row, strict=False)
                    if heading_key(name) == "maximumgrade"
                ),
            ]
        )
    warnings = (
        [f"The sheet has a grade for {listed(graded_before)} already, which stays."] if graded_before else []
    )
    if 0 < maximum < max(scale):
        warnings.append(
            f"The scale goes beyond the sheet's maximum grade of {maximum:g}, so Moodle will skip some."
        )
    text = io.StringIO()
    safe = ([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)
    csv.writer(text, delimiter=roster.separator).writerows(safe)
    return Sheet(text.getvalue().encode("utf-8-sig"), column, warnings)


def grade_column(record: LeagueRecord, roster: Roster, heading: str | None) -> tuple[str, bool]:
    """Return the heading of the column for the grades, and whether it is new. Raise InputError if in doubt."""
    columns = roster.columns
    assignments = [name for name in columns if _ASSIGNMENT.fullmatch(name.strip())]
    title = heading or record.title
    fitting = (
        fitting_names(heading, columns)
        if heading
        else [name for name in columns if _GRADE.fullmatch(heading_key(name))]
    )
    fitting = fitting or [
        name for name in assignments if re.match(rf"{re.escape(title)} (?:[(\[]|Points)", name, re.IGNORECASE)
    ]
    if not fitting and not heading:
        fitting = (
            assignments
            if len(assignments) == 1
            else [name for name in assignments if _is_empty(roster, name)]
        )
        fitting = fitting if fitting and _is_empty(roster, fitting[0]) else []
    if len(fitting) == 1:
        return fitting[0], False
    if fitting or (assignments and not heading):
        raise InputError(
            f"It is not clear which column of {roster.file} is for these grades: "
            f"{listed(fitting or assignments)}. Name it, or a new one, with --column."
        )
    is_brightspace = _BRIGHTSPACE_END in columns
    return printable(
        f"{title} Points Grade"
        if is_brightspace
        else title
        if heading or "SIS User ID" in columns
        else "Grade"
    ), True


def moodle_zip(record: LeagueRecord, files: Mapping[Member, Mapping[str, bytes]]) -> bytes | None:
    """Return the `files` as Moodle's "Upload multiple feedback files in a zip" takes them."""
    data, directory = io.BytesIO(), Directory(record)
    with zipfile.ZipFile(data, "w") as archive:
        for member, own in files.items():
            for number, name in dict(_participants(record.roster, directory, member)).items():
                # Moodle splits the folder's name at underscores, and reads only the number.
                folder = f"{file_name(name).replace('_', ' ')}_{number}_assignsubmission_file_"
                for path, content in own.items():
                    archive.writestr(zipfile.ZipInfo(f"{folder}/{path}"), content, zipfile.ZIP_DEFLATED)
        is_empty = not archive.namelist()
    return None if is_empty else data.getvalue()


def _participants(roster: Roster | None, directory: Directory, member: Member) -> Iterator[tuple[str, str]]:
    """Yield Moodle's numbers for an entrant's students. It ignores those of another assignment."""
    people = directory.people_of(member)
    teams = {key for person in people if person.team for key in name_keys(person.team)}
    latest = {
        "" if is_anonymous(sender) else sender.name: sender
        for sender in member.senders
        # A league of format 1 did not store the platform.
        if sender.platform == "moodle"
        or (
            not sender.platform
            and any(f"_{sender.platform_id}_assignsubmission" in old.source for old in member.versions)
        )
    }
    # A group's number could be some student's, who would then get its feedback.
    yield from (
        (sender.platform_id, sender.name) for sender in latest.values() if not teams & name_keys(sender.name)
    )
    for person in people:
        if roster and (number := moodle_number(roster.rows[person.row])):
            yield number, person.name


def _is_empty(roster: Roster, heading: str) -> bool:
    index = roster.columns.index(heading)
    return all(
        "".join(roster.rows[person.row][index : index + 1]).strip() in _NO_GRADE for person in roster.people
    )


def _number(cell: str) -> float:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\s*-?\d+(?:[.,]\d+)?\s*", cell) else -1.0
