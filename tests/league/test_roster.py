"""Reading a class list, and following it as the class changes."""

import csv
import io
from pathlib import Path

import pytest

from archives import files_in, write, zipped
from in_process import invoke
from league_runs import aliases
from sphinx_cli.errors import InputError
from sphinx_cli.league.roster_file import RosterOptions, read_roster
from submissions import hand_in, in_play, moodle, set_roster, statuses, unchecked_league  # noqa: F401

ROWS = [["First name", "Last name", "ID"], ["Zoë", "Müller", "0501"], ["Ka Yan", "Sum", "502"]]
PEOPLE = {"Zoë Müller": ("0501",), "Ka Yan Sum": ("502",)}


def people(content, **options):
    write({"class.csv": content})
    return {
        one.name: one.ids for one in read_roster(Path("class.csv"), RosterOptions(**options)).roster.people
    }


def sheet(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(sheet(ROWS, delimiter=separator) for separator in ",;\t|"),
        *(sheet(ROWS).encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        sheet(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r"),
        "sep=;\n" + sheet(ROWS, delimiter=";"),
        sheet([["CS101, spring", "", ""], [], ROWS[0], ["", "", ""], *ROWS[1:], ["", "", "Total"]]),
        sheet(row[::-1] for row in ROWS),
        sheet([row[1], row[0], row[2]] for row in ROWS),
        sheet([[" FIRST_NAME ", "lastname", "Id", ""], *([f" {cell} " for cell in row] for row in ROWS[1:])]),
        sheet([["Vorname", "Nachname", "Matrikelnummer"], *ROWS[1:]]),
        'Name,Student ID\nZoë Müller,="0501"\nKa Yan Sum,502.0\n----,\n',
    ],
)
def test_a_list_reads_alike_however_it_was_saved(content):
    assert people(content) == PEOPLE


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "Identifier,Full name,Email address,Status,Grade\nParticipant 77,Ada Quill,aq@example.org,,\n",
            {"Ada Quill": ("77", "aq@example.org")},
        ),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Contest (44)\n    Points Possible,,,,,100\n"
            '"Quill, Ada",501,s1,aquill,A,\n"Student, Test",9,,5f2a,A,\n',
            {"Quill, Ada": ("501", "s1", "aquill")},
        ),
        (
            '"Last Name"\t"First Name"\t"Username"\t"Student ID"\n"Quill"\t"Ada"\t"aquill"\t""\n'.encode(
                "utf-16"
            ),
            {"Ada Quill": ("aquill",)},
        ),
        (
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#0501,#aquill,Quill,Ada,#\n",
            {"Ada Quill": ("0501", "aquill")},
        ),
        (
            '"Contest","SCORE_GRADE_TYPE"\n""\n"Display ID","ID","Last Name","First Name","grade"\n'
            '"aq1","aq1","Quill","Ada",""\n',
            {"Ada Quill": ("aq1",)},
        ),
        (
            "Name,SID,Email,Role\nAda Quill,501,aq@example.org,Student\n",
            {"Ada Quill": ("501", "aq@example.org")},
        ),
        (
            '"identifier","github_username","github_id","name"\n'
            '"Ada Quill","adaq","8812","A."\n"Bo Reed","","",""',
            {"Ada Quill": ("adaq", "8812"), "Bo Reed": ()},
        ),
        ("Ada Quill;\n\nBo Ismail;\nCy Hauser;\n", {"Ada Quill": (), "Bo Ismail": (), "Cy Hauser": ()}),
    ],
    ids=["moodle", "canvas", "blackboard", "brightspace", "sakai", "gradescope", "github", "bare"],
)
def test_each_platforms_export_is_read(content, expected):
    assert people(content) == expected


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "lists nobody"),
        ("Name,ID\n", {}, "lists nobody"),
        (zipped({"xl/workbook.xml": ""}), {}, "save it as CSV"),
        ("Ada Quill,501\n", {}, "--name-column"),
        ("Name,ID\nQuill, Ada,501\n", {}, "row 2 has more cells"),
        ('Name,ID\n"Ada Quill,501\nBo Reed,502\n', {}, "quote"),
        ("Name\nAda\n", {"team_column": "Pair"}, "no column 'Pair'"),
        ("Name\nAda\n", {"encoding": "klingon"}, "is not known"),
        (b"Name\nZo\xeb\n", {"encoding": "utf-8"}, "not in the encoding"),
        ("Name\n" + "".join(f"Student {number}\n" for number in range(1001)), {}, "limit of 1,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_read_is_explained(content, options, cause):
    with pytest.raises(InputError, match=cause):
        people(content, **options)


def test_any_column_can_be_named():
    assert people("Wer,Nr\nAda Quill,501\n", name_columns=["wer"]) == {"Ada Quill": ("501",)}


@pytest.mark.usefixtures("unchecked_league")
class TestInALeague:
    def test_the_names_are_printed_as_read_and_a_code_page_can_be_given(self):
        content = "Jméno;Příjmení\nJiří;Šťastný\n".encode("cp1250")
        assert "--encoding" in set_roster("Name\nJiří Šťastný\n".encode("cp1250"), "--dry-run").stderr
        assert aliases() == {}
        assert "Jiří Šťastný" in set_roster(content, "--encoding", "cp1250").stdout

    def test_a_wrong_code_page_is_put_right_by_giving_the_list_again(self):
        content = "Name,ID\nИван Петров,501\n".encode("cp1251")
        set_roster(content)
        hand_in("w1", {"501.py": "ivan"})
        set_roster(content, "--encoding", "cp1251")
        assert (in_play(), len(aliases())) == ({"Иван Петров": "ivan"}, 1)

    def test_the_class_can_change(self):
        set_roster("Name,ID,Alias\nAda Byron,501,\nBo Reed,502,\nCy Tan,503,\n")
        hand_in("w1", {moodle("Ada Byron", 1): "ada", moodle("Bo Reed", 2): "bo"})
        before = aliases()
        done = set_roster("Name,ID,Alias\nDi Wu,504,comet\nAda Lovelace,501,\n")
        assert "New: Di Wu." in done.stdout
        assert "Gone: Bo Reed and Cy Tan." in done.stdout
        assert "sphinx league remove L 'Bo Reed'" in done.stderr
        assert aliases() == {
            "Ada Lovelace": before["Ada Byron"],
            "Bo Reed": before["Bo Reed"],
            "Di Wu": "comet",
        }
        assert statuses(hand_in("w2", {moodle("Ada Byron", 1): "ada 2"})) == {"Ada Lovelace": "updated"}

    def test_a_namesake_who_joins_does_not_inherit_the_entry_of_one_who_left(self):
        set_roster("Name,ID\nAda Quill,501\nBo Reed,502\nCy Tan,503\n")
        hand_in("week1", {"Ada Quill.py": "ada"})
        done = set_roster("Name,ID\nAda Quill,777\nBo Reed,502\nCy Tan,503\n")
        assert in_play() == {"Ada Quill": "ada"}
        assert "sphinx league merge L 'Ada Quill' 'Ada Quill (777)'" in done.stderr

    def test_the_same_list_again_changes_nothing_and_keeps_a_rename_and_a_merge(self):
        text = "Name,Team\nAda Quill,1\nBo Reed,1\nCy Tan,\nDi Wu,\nEd Po,\n"
        set_roster(text)
        hand_in("w1", {"Ada Quill.py": "ada", "Cy Tan.py": "cy"})
        invoke("league", "rename", "L", "Team 1", "Owls")
        invoke("league", "merge", "L", "Di Wu", "Cy Tan")
        before = files_in("L")
        set_roster(text)
        assert files_in("L") == before

    def test_students_who_team_up_keep_their_newer_entry(self):
        set_roster("Name\nAda Quill\nBo Reed\n")
        hand_in("week1", {"Bo Reed.py": "bo"})
        set_roster("Name,Team\nAda Quill,Owls\nBo Reed,Owls\n")
        assert in_play() == {"Owls": "bo"}

    def test_a_student_who_changes_teams_no_longer_replaces_the_old_teams_entry(self):
        set_roster("Name,Team\nAda Quill,Owls\nBo Reed,Owls\nCy Tan,Larks\n")
        hand_in("w1", {moodle("Ada Quill", 1): "owls", moodle("Cy Tan", 3): "larks"})
        set_roster("Name,Team\nAda Quill,Larks\nBo Reed,Owls\nCy Tan,Larks\n")
        hand_in("w2", {moodle("Ada Quill", 1): "ada"})
        assert in_play() == {"Owls": "owls", "Larks": "ada"}

    def test_a_grade_sheet_with_no_teams_keeps_the_teams_and_the_aliases(self):
        set_roster("Name,Team,Alias\nAda Quill,Owls,comet\nBo Reed,Owls,\n")
        hand_in("w1", {moodle("Ada Quill", 1): "owls"})
        for _ in range(2):
            assert "with 1 team" in set_roster('Student,ID\n"Quill, Ada",501\n"Reed, Bo",502\n').stdout
        assert aliases() == {"Owls": "comet"}

    def test_a_team_that_splits_up_hands_in_apart(self):
        set_roster("Name,Team\nAda Quill,Owls\nBo Reed,Owls\n")
        hand_in("w1", {moodle("Ada Quill", 1): "owls", moodle("Bo Reed", 2): "owls"})
        assert (
            "merge L Owls 'Bo Reed'" in set_roster("Name\nAda Quill\nBo Reed\n", "--team-column", "").stderr
        )
        hand_in("w2", {moodle("Ada Quill", 1): "ada", moodle("Bo Reed", 2): "bo"})
        assert in_play() == {"Owls": "owls", "Ada Quill": "ada", "Bo Reed": "bo"}

    def test_a_team_may_be_typed_in_several_ways_and_no_team_is_no_team(self):
        teams = ["Team 1", "team1.", "1.2", "12", "-", "-", "None", "none", "Default group", "Default group"]
        set_roster(
            "Name,Team\n"
            + "".join(f"{name},{team}\n" for name, team in zip("ABCDEFGHIJ", teams, strict=True))
        )
        assert list(aliases()) == ["Team 1", "1.2", "Team 12", *"EFGHIJ"]

    def test_a_column_of_class_sections_makes_no_teams(self):
        text = "Name,Groups\n" + "".join(
            f"Student {letter},Lab {n % 2}\n" for n, letter in enumerate("abcdefghijklmn")
        )
        assert "--team-column" in set_roster(text).stderr
        assert len(aliases()) == 14
        set_roster(text, "--team-column", "groups")
        assert list(aliases()) == ["Lab 0", "Lab 1"]

    @pytest.mark.parametrize("alias", ["comet", "Ada Quill"])
    def test_an_alias_cannot_be_anothers(self, alias):
        assert (
            "goes by that" in set_roster(f"Name,Alias\nAda Quill,Comet\nBo Reed,{alias}\n", expect=2).stderr
        )
        assert aliases() == {}
