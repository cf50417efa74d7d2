"""What goes back to a learning platform: its own sheet with the grades in it, and Moodle's feedback zip."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

from sphinx_cli.errors import InputError
from sphinx_cli.league.directory import Directory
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
_CANVAS_ID: Final = "SIS User ID"
_NO_GRADE: Final = ("", "-", "Needs Grading", "In Progress")
_FORMULA: Final = re.compile(r"\s*(?:[=@]|[-+](?![\d.,\s]*$| \w))")


class Sheet(NamedTuple):
    """The platform's sheet, filled in."""

    data: bytes
    column: str
    warnings: list[str]


class GradeColumn(NamedTuple):
    """The column of the roster's sheet that takes the grades."""

    heading: str
    is_new: bool = False
    is_inferred: bool = False  # nothing but its being empty says that it is this contest's


def filled_sheet(
    record: LeagueRecord, roster: Roster, grades: Mapping[str, str], scale: Scale, heading: str | None
) -> Sheet:
    """Return the roster's file with each student's grade, from `grades` by entrant. A grade in it stays."""
    column = grade_column(record, roster, heading)
    rows = [list(row) for row in roster.rows]
    headings = ["Name"] if roster.header is None else rows[roster.header]
    body = [row for row in rows[0 if roster.header is None else roster.header + 1 :] if any(row)]
    for row in body:
        row += [""] * (len(headings) - len(row))
    if column.is_new:
        index = headings.index(_BRIGHTSPACE_END) if _BRIGHTSPACE_END in headings else len(headings)
        headings.insert(index, column.heading)
        for row in body:
            row.insert(index, "")
    index = headings.index(column.heading)
    names = {member.folder: member.name for member in record.entrants}
    graded_before = []
    for person in roster.people:
        row, grade = rows[person.row], grades.get(names[person.entrant])
        if grade and row[index].strip() in _NO_GRADE:
            row[index] = grade
        elif grade and _number(row[index]) != float(grade):
            graded_before.append(person.name)

    warnings = []
    if column.is_inferred:
        warnings.append(
            f"The grades went into {printable(column.heading)}, the only assignment that had none. "
            "If that is another assignment's, name the right one with --column."
        )
    if graded_before:
        warnings.append(f"The sheet has a grade for {listed(graded_before)} already, which stays.")
    if 0 < (maximum := _maximum_grade(headings, body, index)) < max(scale):
        warnings.append(f"The scale goes beyond the sheet's maximum grade, which is {maximum:g}.")
    text = io.StringIO()
    writer = csv.writer(text, delimiter=roster.separator)
    for row in [headings, *rows] if roster.header is None else rows:
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in row)
    return Sheet(text.getvalue().encode("utf-8-sig"), column.heading, warnings)


def grade_column(record: LeagueRecord, roster: Roster, heading: str | None) -> GradeColumn:
    """Return the column for the grades, which `heading` may name. Raise InputError if there is a doubt."""
    columns, title = roster.columns, heading or record.title
    assignments = [name for name in columns if _ASSIGNMENT.fullmatch(name.strip())]
    if heading:
        fitting = fitting_names(heading, columns)
    else:
        fitting = [name for name in columns if _GRADE.fullmatch(heading_key(name))]
    with_title = re.compile(rf"{re.escape(title)} (?:[(\[]|Points)", re.IGNORECASE)
    fitting = fitting or list(filter(with_title.match, assignments))
    if len(fitting) == 1:
        return GradeColumn(fitting[0])
    if fitting or (assignments and not heading):
        empty = [name for name in assignments if _is_empty(roster, name)]
        if len(empty) == 1 and not fitting:
            return GradeColumn(empty[0], is_inferred=len(assignments) > 1)
        raise InputError(
            f"It is not clear which column of {roster.file} is for these grades: "
            f"{listed(fitting or empty or assignments)}. Name it, or a new one, with --column."
        )
    if _BRIGHTSPACE_END in columns:
        title = f"{title} Points Grade"
    elif not heading and _CANVAS_ID not in columns:
        title = "Grade"
    return GradeColumn(printable(title), is_new=title not in columns)


def _maximum_grade(headings: list[str], body: list[list[str]], index: int) -> float:
    """Moodle has it in a column, Canvas in a row, and Blackboard and Brightspace in the heading."""
    cells = re.findall(r"(?:Total Pts: |MaxPoints:)([\d.]+)", headings[index])
    for row in body:
        cells += [
            cell for name, cell in zip(headings, row, strict=False) if heading_key(name) == "maximumgrade"
        ]
        if row[0].strip() == "Points Possible":
            cells.append(row[index])
    return max(map(_number, cells), default=0.0)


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
    for sender in latest.values():
        if not directory.is_team_name(member, sender.name):
            yield sender.platform_id, sender.name
    for person in directory.people_of(member):
        if roster and (number := moodle_number(roster.rows[person.row])):
            yield number, person.name


def _is_empty(roster: Roster, heading: str) -> bool:
    index = roster.columns.index(heading)
    return all(
        "".join(roster.rows[person.row][index : index + 1]).strip() in _NO_GRADE for person in roster.people
    )


def _number(cell: str) -> float:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\s*-?\d+(?:[.,]\d+)?\s*", cell) else -1.0
