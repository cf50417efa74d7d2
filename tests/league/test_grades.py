"""What goes back: `grades.csv`, the scale, the platform's own sheet and Moodle's feedback zip."""

import csv
import io
import shutil
import zipfile
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean
from types import SimpleNamespace

import pytest

from archives import write
from class_download import compiled
from in_process import invoke
from league_runs import added, grades
from sphinx_cli.errors import InputError
from sphinx_cli.league.grades import COLUMNS
from sphinx_cli.league.scale import Scale, grades_on, parse_scale
from sphinx_cli.stats.ratings import Estimate
from submissions import set_roster

WORKSHEET = """\
Identifier,Full name,Team,Status,Grade,Maximum grade,Last modified (grade)
Participant 71,Zoë Quill,Owls,Submitted for grading,,100.00,-
Participant 72,Bo Reed,Owls,No submission,,100.00,-
Participant 73,Cy Tan,,Submitted for grading - 2 hours late,,100.00,-
Participant 74,=Di Wu,,No submission,,100.00,-
"""


@pytest.fixture(scope="module")
def played_class(tmp_path_factory):
    """The Owls play as `planner` does, and Cy's bot far worse."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("class"))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        invoke("league", "new", "L", "--no-sandbox", "-j", 1, "--title", "Contest")
        set_roster(WORKSHEET)
        write({"bot.toml": 'run = "./bot"', "bot": compiled("")["bot"]}, "Cy Tan_73_assignsubmission_file")
        added("L", "Owls=planner", "Cy Tan_73_assignsubmission_file")
        invoke("league", "play", "L", "--games-per-bot", 40)
    return folder


@pytest.fixture
def league(played_class):
    shutil.copytree(played_class, ".", dirs_exist_ok=True)


def feedback(*flags, expect=0):
    return invoke("league", "feedback", "L", "--out", "f", "--analyse", 0, *flags, expect=expect)


def sheet(separator=","):
    text = Path("f/grades-for-import.csv").read_bytes().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text), delimiter=separator))


@pytest.mark.heavy
def test_everybody_has_a_row_with_the_rosters_columns(league):
    feedback()
    assert Path("f/grades.csv").read_bytes().startswith(b"\xef\xbb\xbfname,")
    rows = grades("f")
    assert list(rows["Cy Tan"])[: len(COLUMNS) + 2] == [*COLUMNS, "Identifier", "Full name"]
    assert {name: (row["status"], row["rank"], row["team"], row["late"]) for name, row in rows.items()} == {
        "Zoë Quill": ("playing", "1", "Owls", ""),
        "Bo Reed": ("playing", "1", "Owls", ""),
        "Cy Tan": ("playing", "2", "", "yes"),
        "'=Di Wu": ("missing", "", "", ""),
    }


def test_moodle_gets_its_worksheet_and_its_zip(league):
    assert "=Di Wu got no grade" in feedback("--scale", "50..100").stderr
    original = list(csv.reader(WORKSHEET.replace("=", "'=").splitlines()))
    assert [row[:4] + row[5:] for row in sheet()] == [row[:4] + row[5:] for row in original]
    *best, worst, missing = [row[4] for row in sheet()[1:]]
    assert (best, missing) == (["100", "100"], "")
    assert 50 <= int(worst) == int(grades("f")["Cy Tan"]["grade"]) < 90

    write({"f/Cy Tan/comments.txt": "Well done"})
    feedback("--scale", "50..100")
    with zipfile.ZipFile("f/moodle-feedback.zip") as archive:
        assert archive.read("Cy Tan_73_assignsubmission_file_/comments.txt") == b"Well done"
        assert b"feedback for Owls" in archive.read("Bo Reed_72_assignsubmission_file_/README.txt")


@pytest.mark.parametrize(
    ("text", "flags", "headings", "warning"),
    [
        (
            "Student,ID,SIS User ID,HW (1),Contest (2),Exam (3)\n"
            '    Points Possible,,,10,80,10\n"Tan, Cy",5,s5,7,,\n',
            (),
            ["Contest (2)", "Exam (3)"],
            "maximum grade, which is 80",
        ),
        ("Student,ID,HW (1),Bots (2)\nCy Tan,5,7,\n", (), ["Bots (2)"], "only assignment that had none"),
        ("Student,ID,HW (1),Bots (2)\nCy Tan,5,,\n", ("--column", "bots"), ["Bots (2)"], ""),
        ("Student,ID,SIS User ID\nCy Tan,5,s5\n", (), ["Contest"], ""),
        (
            "Last Name,First Name,Total [Total Pts: up to 100 Score] |1,Bots [Total Pts: 100 Score] |2\n"
            "Tan,Cy,,Needs Grading\n",
            (),
            ["Bots [Total Pts: 100 Score] |2"],
            "",
        ),
        (
            "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#5,Tan,Cy,#\n",
            (),
            ["Contest Points Grade", "End-of-Line Indicator"],
            "",
        ),
        ("Contest,SCORE\n\nID,Last Name,First Name,grade,Late\nct,Tan,Cy,,\n", (), ["grade", "Late"], ""),
        ("Cy Tan\n", (), ["Grade"], ""),
    ],
    ids=["canvas", "only empty", "named", "canvas list", "blackboard", "brightspace", "sakai", "bare"],
)
def test_the_grade_goes_where_the_platform_looks_for_it(league, text, flags, headings, warning):
    set_roster(text)
    assert warning in feedback("--scale", "50..100", *flags).stderr
    [header] = [row for row in sheet() if row[-len(headings) :] == headings]
    assert sheet()[-1][header.index(headings[0])] == "100"
    assert len(sheet()[-1]) == len(header)


def test_a_doubtful_column_is_refused_and_a_grade_in_the_sheet_stays(league):
    set_roster("Student;ID;HW (1);Bots (2)\nCy Tan;5;7;61,5\n")
    assert "--column" in feedback("--scale", "50..100", expect=2).stderr
    assert not Path("f").exists()
    assert "already, which stays" in feedback("--scale", "50..100", "--column", "Bots").stderr
    assert sheet(";")[-1] == ["Cy Tan", "5", "7", "61,5"]


def test_a_late_mark_of_the_platform_or_the_organiser_is_kept(league):
    write({"w/wudi_LATE_9_9001_bot": compiled("")["bot"]})
    assert "in, late" in invoke("league", "add", "L", "w").stdout
    added("L", f"Ed={write(compiled('Ed'), 'ed')}", "--late")
    feedback()
    assert (grades("f")["'=Di Wu"]["late"], grades("f")["Ed"]["late"]) == ("yes", "yes")


def graded(ratings, scale=Scale(50, 100)):  # noqa: B008
    """Return the grades for pairs of Elo and margin, which are in order of place."""
    bots = [
        SimpleNamespace(name=str(place), rating=Estimate(elo, elo - margin, elo + margin))
        for place, (elo, margin) in enumerate(ratings)
    ]
    table = SimpleNamespace(ranked=bots, rated=[], deciding_final=None)
    return list(map(float, grades_on(scale, table, {bot.name for bot in bots}).values()))


def test_the_example_in_the_docs():
    assert graded([(elo, 40) for elo in (210, 190, 20, -20, -400)]) == [100, 100, 83, 83, 50]


def test_one_hopeless_entry_does_not_squeeze_the_others():
    assert graded([(400, 40), (0, 40), (-3000, 40)]) == [100, 75, 50]


def test_an_entry_with_few_games_does_not_blur_the_others():
    assert graded([(300, 900), (250, 30), (-250, 30), (-300, 900)]) == [100, 100, 50, 50]


@pytest.mark.parametrize("size", [2, 6, 30])
def test_equal_entries_get_nearly_one_grade(size):
    random = Random(size)
    tables = (sorted((random.gauss(0, 25), 1.96 * 25) for _ in range(size))[::-1] for _ in range(50))
    assert fmean(100 - min(graded(table)) for table in tables) < 4


def test_there_is_no_cliff_between_neighbours_and_a_better_place_never_gets_less():
    steps = [upper - lower for upper, lower in pairwise(graded([(-20 * n, 100) for n in range(40)]))]
    assert (min(steps), max(steps), sum(steps)) == (0, 2, 50)
    random = Random(1)
    for _ in range(50):
        result = graded([(-30 * n, random.choice([20, 100, 600])) for n in range(12)])
        assert result == sorted(result, reverse=True)


def test_a_scale_may_run_downwards_and_have_decimals():
    assert graded([(200, 9), (0, 9), (-200, 9)], parse_scale("4..1,0")) == [1, 2.5, 4]


@pytest.mark.parametrize("text", ["", "50", "50-100", "7..7", "F..A", "1..inf"])
def test_what_is_no_scale_is_refused(text):
    with pytest.raises(InputError, match=r"such as 50\.\.100"):
        parse_scale(text)
