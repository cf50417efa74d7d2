"""Reads a class list or a grade sheet, as a platform exports it or a spreadsheet saves it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.entrants.file_kinds import starts_like_archive
from sphinx_cli.entrants.resolve import clean_name
from sphinx_cli.errors import InputError
from sphinx_cli.league.directory import words_of
from sphinx_cli.names import fitting_names, listed
from sphinx_cli.records.league_entrants import Person, Roster
from sphinx_cli.text import decode_text, printable, shorten

_LARGEST_GROUP: Final = 6  # under the heading `group`, a larger one is a class section and not a team

_SEPARATORS: Final = ",;\t|"
_TITLE_ROWS: Final = 20
# Headings without case, accents and spaces, in the languages that the platforms are most used in.
_HEADINGS: Final = {
    "first": "(student|preferred|legal)?(first|given|fore)(names?)?|vornamen?|prenom|nombre|voornaam|jmeno"
    "|krestnijmeno|imie|fornavn|fornamn|etunimi|имя|名",
    "last": "(student|legal)?(last|family|sur)(names?)?|nachname|familienname|nomdefamille|apellidos?"
    "|achternaam|prijmeni|nazwisko|cognome|sobrenome|apelido|etternavn|efternavn|efternamn|sukunimi"
    "|фамилия|姓",
    "name": "(students?|full|display|sortable|participant|real|entrant)?names?|student(in|s)?|participant"
    "|entrant|(first|last|sur)name(first|last|sur)name|lastfirst|namevorname|vollstandigername|nom"
    "|nomcomplet|nombrecompleto|nome|nomecompleto|naam|volledigenaam|celynazev|celejmeno|navn|namn|nimi"
    "|фио|姓名|氏名",
    "team": "team(name|no|nr|number|id)?|equipe|equipo|tym",
    "group": "(project)?groups?(name|no|nr|number|id)?|gruppen?|groupes?|grupos?|groep|skupina",
    "alias": "alias|pseudonym|publicname|botname",  # a list's `Nickname` is what classmates know a student by
    "id": ".*(username|email|mailaddress|mailadresse|number|nummer|numero|identifier|identifiant)"
    "|(github|sis|campus|student)?(user|login|mail)|benutzername|anmeldename|github|uco"
    "|(student|sis|sisuser|sislogin|user|login|display|net|github|orgdefined|canvas|matrikel|s|u)?(id|no|nr)",
}
_MOODLE_IDENTIFIER: Final = re.compile(
    r"(?:Participant|Teilnehmer|Deelnemer|Partecipante|Uczestnik|Účastník)\D{0,5}(\d+)"
)
_NOT_A_STUDENT: Final = re.compile(
    r"points possible|student, test|test student|total|average|sum", re.IGNORECASE
)
_NO_VALUE: Final = re.compile(
    r"|na|none|null|solo|alone|individual|unassigned|tbd|no(team|groups?)|default(team|group)|not(in|amember).*"
)
_ID: Final = re.compile(r"#?(?:\d{4,}|\S+@\S+|[A-Za-z][\w.-]*\d[\w.-]*)")


@frozen(kw_only=True)
class RosterOptions:
    """The flags of `league roster`."""

    encoding: str | None = None
    name_columns: Sequence[str] = ()
    team_column: str | None = None  # "" if there are no teams, whatever the headings say


@frozen
class RosterFile:
    """A roster, whose people have no entrants yet, and how it was read."""

    roster: Roster
    columns: dict[str, list[str]]  # the headings that were taken as `names`, `numbers`, `team` and `alias`
    warnings: list[str]


def read_roster(path: Path, options: RosterOptions) -> RosterFile:
    """Return the students in a CSV file. Raises InputError."""
    shown = printable(str(path))
    text, warnings = _text_of(path, options.encoding)
    separator, rows, header = _table(text, options, shown)
    _require_closed_quotes(text, separator, shown)
    roster = Roster(file=printable(path.name), separator=separator, rows=rows, header=header, people=[])
    reader = _Reader(roster, options, shown)
    roster.people = list(reader.people())
    if not roster.people:
        raise InputError(f"{shown} lists nobody. It needs a row for each student.")
    if len(roster.people) > limits.ENTRANTS:
        raise InputError(
            f"{shown} lists {len(roster.people):,} students, more than the limit of {limits.ENTRANTS:,}."
        )
    return RosterFile(roster, reader.columns_used(), warnings + reader.warnings)


def moodle_number(cells: Sequence[str]) -> str:
    """Return the participant's number in a row of Moodle's grading worksheet, or ""."""
    return next((found[1] for cell in cells if (found := _MOODLE_IDENTIFIER.fullmatch(cell.strip()))), "")


def heading_key(heading: str) -> str:
    """Return a heading without letter case, accents, spaces and signs."""
    return "".join(words_of(heading[:200]))


def _text_of(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    shown = printable(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(limits.ROSTER_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror}.") from None
    if starts_like_archive(data) or data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{shown} is a workbook or an archive. In the spreadsheet, save it as CSV UTF-8.")
    if len(data) > limits.ROSTER_BYTES:
        raise InputError(
            f"{shown} is larger than the limit of {limits.ROSTER_BYTES // limits.MIB} MiB. Drop some columns."
        )
    if encoding is None:
        text = decode_text(data)
        if b"\0" in data or text.encode() in data:  # UTF-16 or UTF-8
            return text, []
        return text, [
            f"{shown} is not in UTF-8, so it was read as Western European. If the names look wrong, "
            "give it again with --encoding, such as cp1250, cp1251 or shift_jis."
        ]
    try:
        return data.decode(encoding).lstrip("\ufeff"), []
    except UnicodeError:
        raise InputError(
            f"{shown} is not in the encoding {printable(encoding)}. Try another --encoding."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding: {printable(encoding)} is not known. Use one such as cp1250 or utf-8."
        ) from None


def _table(text: str, options: RosterOptions, shown: str) -> tuple[str, list[list[str]], int | None]:
    """Return the separator that shows most headings, the rows, and the index of the header."""
    text = re.sub(r"\A\"?sep=.\"?\s*?[\r\n]+", "", text.replace("\0", ""))  # Excel's hint
    tables = {}
    for separator in _SEPARATORS:
        try:
            tables[separator] = list(
                csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            )
        except csv.Error as error:
            raise InputError(
                f"{shown} cannot be read as CSV: {error}. Look for a quote that is not closed."
            ) from None

    def merit(separator: str, index: int) -> tuple[int, int, bool, int]:
        header, *body = tables[separator][index:]
        holds_every_row = not any(any(map(str.strip, row[len(header) :])) for row in body)
        return _header_score(header, options), len(header), holds_every_row, -index

    choices = [
        (separator, index)
        for separator, rows in tables.items()
        for index in [index for index, row in enumerate(rows) if any(row)][:_TITLE_ROWS]
        if _header_score(rows[index], options)
    ]
    if choices:
        separator, index = max(choices, key=lambda choice: merit(*choice))
        return separator, tables[separator], index
    if options.name_columns:
        raise InputError(
            f"--name-column: {shown} has no row with {listed(options.name_columns)} as headings."
        )
    if any(sum(map(bool, row)) > 1 for rows in tables.values() for row in rows):
        raise InputError(
            f"{shown} has no column that is known to hold names. Give it a first row with headings such as "
            "Name, or First name and Last name. Or name the column with --name-column."
        )
    # A bare list of names, perhaps with empty cells beside them.
    return ",", [["".join(row).strip(_SEPARATORS)] for row in tables[","]], None


def _require_closed_quotes(text: str, separator: str, shown: str) -> None:
    """A quote that is never closed would take all the students after it into one cell."""
    lines = io.StringIO(f"{text}\nend", newline="")
    *_, last = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    if last != ["end"]:
        start = shorten(printable(last[-1].splitlines()[0]), 60)
        raise InputError(f"{shown} has a quote that is not closed, before '{start}'.")


def _header_score(row: list[str], options: RosterOptions) -> int:
    if options.name_columns:
        return 1 if all(fitting_names(name, map(str.strip, row)) for name in options.name_columns) else 0
    roles = [role for role in map(_role_of, row[:200]) if role]
    return len(roles) if {"name", "first", "last", "id"} & set(roles) else 0


def _role_of(heading: str) -> str:
    key = heading_key(heading)
    return next((role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, key)), "")


class _Reader:
    def __init__(self, roster: Roster, options: RosterOptions, shown: str) -> None:
        self.warnings: list[str] = []
        self._shown, self._headings = shown, [heading.strip() for heading in roster.columns]
        self._rows = dict(self._student_rows(roster))
        self._roles = list(map(_role_of, self._headings)) if self._headings else ["name"]
        self._names = [
            self._column(name, "--name-column") for name in options.name_columns
        ] or self._name_columns()
        self._team = self._team_column(options.team_column)
        self._alias = self._first("alias")
        self._ids = list(filter(self._holds_ids, range(len(self._headings))))
        if not self._names and any(
            " " in self._cell(row, n) for row in self._rows.values() for n in self._unknown()
        ):
            self.warnings.append(
                "No column is known to hold names. If there is one, name it with --name-column."
            )

    def columns_used(self) -> dict[str, list[str]]:
        used = {
            "names": self._names,
            "numbers and user names": self._ids,
            "team": self._team,
            "alias": self._alias,
        }
        return {
            what: [self._headings[n] for n in columns]
            for what, columns in used.items()
            if columns and self._headings
        }

    def people(self) -> Iterator[Person]:
        seen, spellings = set(), dict[tuple[str, ...], str]()
        for index, row in self._rows.items():
            parts = [text for column in self._names if (text := self._cell(row, column))]
            name = parts[-1] if len(parts) == 2 and parts[-1].startswith(f"{parts[0]} ") else " ".join(parts)
            cells = [text for column in self._ids if (text := self._cell(row, column).removeprefix("#"))]
            ids = tuple(dict.fromkeys(moodle_number([text]) or clean_name(text) for text in cells))
            if not (name or ids) or _NOT_A_STUDENT.fullmatch(name or cells[0]):
                continue
            team, alias = self._optional(row, self._team), self._optional(row, self._alias)
            # `Team 1`, `team1` and `Team 1.` are one team.
            team = spellings.setdefault(tuple(re.findall(r"\d+|[^\d ]+", " ".join(words_of(team)))), team)
            if (name, ids, team) in seen:
                self.warnings.append(
                    f"Row {index + 1} lists {clean_name(name)} again, and is left out. "
                    "If that is a namesake, give the list a column of numbers."
                )
                continue
            seen.add((name, ids, team))
            team = f"Team {team}" if team.isdigit() else team
            yield Person(
                name=clean_name(name or cells[0]),
                ids=ids,
                team=team and clean_name(team),
                alias=alias and clean_name(alias),
                row=index,
            )

    def _student_rows(self, roster: Roster) -> Iterator[tuple[int, list[str]]]:
        for index in range(0 if roster.header is None else roster.header + 1, len(roster.rows)):
            row = roster.rows[index]
            if self._headings and any(map(str.strip, row[len(self._headings) :])):
                raise InputError(
                    f"{self._shown}: row {index + 1} has more cells than the row of headings. "
                    f"Put quotes around a cell that holds '{printable(roster.separator)}'."
                )
            is_comment = bool(row) and row[0].startswith("# ")
            if any(map(words_of, row)) and row != roster.columns and not is_comment:
                yield index, row

    @staticmethod
    def _cell(row: list[str], column: int) -> str:
        text = " ".join(row[column].split()) if column < len(row) else ""
        text = re.sub(r'^="(.*)"$', r"\1", text)  # how exports keep Excel from dropping leading zeros
        return re.sub(r"^(\d+)[.,]0+$", r"\1", text)

    def _optional(self, row: list[str], columns: list[int]) -> str:
        """Those who have `-` or `none` for a team are not one team."""
        text = "".join(self._cell(row, column) for column in columns)
        return "" if _NO_VALUE.fullmatch(heading_key(text)) else text

    def _unknown(self) -> list[int]:
        return [column for column, role in enumerate(self._roles) if not role]

    def _first(self, role: str) -> list[int]:
        """Return, as a list, the first column of this role that is not empty."""
        columns = (column for column, own in enumerate(self._roles) if own == role)
        return [column for column in columns if any(self._cell(row, column) for row in self._rows.values())][
            :1
        ]

    def _column(self, heading: str, flag: str) -> int:
        if not (fitting := fitting_names(heading, self._headings)):
            raise InputError(
                f"{flag}: {self._shown} has no column '{printable(heading)}'. "
                f"It has {listed(self._headings)}."
            )
        return self._headings.index(fitting[0])

    def _name_columns(self) -> list[int]:
        """Beside a first name, `Name` is the last name, and the other way round."""
        first, last, name = self._first("first"), self._first("last"), self._first("name")
        if "github_username" in self._headings and (identifier := self._first("id")):
            # There, `name` is what a student typed on GitHub, and `identifier` is from the teacher's list.
            return (
                identifier
                if all(" " in self._cell(row, *identifier) for row in self._rows.values())
                else name
            )
        return first + (last or name) if first else name + last

    def _team_column(self, heading: str | None) -> list[int]:
        if heading is not None:
            return [self._column(heading, "--team-column")] if heading else []
        if (team := self._first("team")) or not (group := self._first("group")):
            return team
        sizes = Counter(filter(None, (self._optional(row, group) for row in self._rows.values())))
        if not sizes:
            return []
        if max(sizes.values()) <= _LARGEST_GROUP and len(sizes) > 1:
            return group
        self.warnings.append(
            f"The column {printable(self._headings[group[0]])} looks like class sections, "
            "so it makes no teams. If it should, name it with --team-column."
        )
        return []

    def _holds_ids(self, column: int) -> bool:
        """A column tells students apart if its heading says so, or its cells look like it."""
        cells = [text for row in self._rows.values() if (text := self._cell(row, column))]
        if not cells or column in (*self._team, *self._alias):
            return False
        if cells == [str(number) for number in range(1, len(cells) + 1)] and heading_key(
            self._headings[column]
        ) in ("no", "nr", "number", ""):
            return False  # it counts the rows
        looks_like_ids = all(_ID.fullmatch(text) or moodle_number([text]) for text in cells)
        is_distinct = (
            2 * len(set(cells)) > len(cells) if self._roles[column] == "id" else len(set(cells)) == len(cells)
        )
        return column not in self._names and is_distinct and (self._roles[column] == "id" or looks_like_ids)
