"""Whose a submission is. A doubt must never replace somebody's entry."""

from pathlib import Path

import pytest

from archives import files_in, write, zipped
from in_process import invoke
from league_runs import added
from sphinx_cli import limits
from submissions import (
    gradescope,
    hand_in,
    in_play,
    moodle,
    set_roster,
    settle,
    source,
    statuses,
    unchecked_league,  # noqa: F401
)

pytestmark = pytest.mark.usefixtures("unchecked_league")

CLASS = """\
First name,Last name,Username,ID number,GitHub
Jan,Novák,j_novak,00501,jan-codes
Wei,Li,wei_li,502,weili
Na,Li,li,503,nali
"""
# For each platform, the paths of Jan's and of Wei's upload in week {0}, and their names without a roster.
LAYOUTS = {
    "moodle": (moodle("Jan Novák", 9071), moodle("Wei Li", 9072), "Jan Novák", "Wei Li"),
    "canvas": ("novákjan_501_90{0}1_bot.py", "liwei_LATE_502_90{0}2_bot-{0}.py", "novákjan", "liwei"),
    "blackboard": (
        "Bot_Contest_j_novak_attempt_2026-01-0{0}-10-00-00_bot.py",
        "Bot_Contest_wei_li_attempt_2026-01-0{0}-11-00-00_v{0}.py",
        "j_novak",
        "wei_li",
    ),
    "brightspace": (
        "7701-42 - Jan Novák - Jan {0}, 2026 905 AM/bot.py",
        "7702-42 - Wei Li - Jan {0}, 2026 1130 PM - v{0}.py",
        "Jan Novák",
        "Wei Li",
    ),
    "brightspace with user names": (
        "7701-42 - j_novak Jan Novák - Jan {0}, 2026 905 AM/bot.py",
        "7702-42 - wei_li Wei Li - Jan {0}, 2026 1130 PM/bot.py",
        "j_novak Jan Novák",
        "wei_li Wei Li",
    ),
    "sakai": (
        "Contest/Novak, Jan(j_novak)/Submission attachment(s)/bot.py",
        "Contest/Li, Wei(wei_li)/Submission attachment(s)/v{0}.py",
        "Novak, Jan",
        "Li, Wei",
    ),
    "sakai without folders": (
        "Novak, Jan(j_novak)_Submission attachment(s)_bot.py",
        "Li, Wei(wei_li)_Submission attachment(s)_v{0}.py",
        "Novak, Jan",
        "Li, Wei",
    ),
    "github classroom": (
        "my-task-submissions/my-task-jan-codes/bot.py",
        "my-task-submissions/my-task-weili/bot.py",
        "jan-codes",
        "weili",
    ),
    "files by name": ("Novak_Jan.py", "wei li/bot.py", "Novak_Jan", "wei li"),
    "files by number": ("hw3_00501.py", "502.py", "hw3_00501", "502"),
}


@pytest.mark.heavy
@pytest.mark.parametrize("roster", ["none", "first", "between"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_resubmission_reaches_its_student(layout, roster):
    jan, wei, *names = LAYOUTS[layout]
    for week in (1, 2):
        if roster == ("first", "between")[week - 1]:
            set_roster(CLASS)
            names = ["Jan Novák", "Wei Li"]
        marks = {jan.format(week): f"jan {week}", wei.format(week): f"wei {week}"}
        rows = hand_in(f"week{week}", marks)
        assert statuses(rows) == dict.fromkeys(names, "new" if week == 1 else "updated")
    again = added("L", "week1")
    assert statuses(again) == dict.fromkeys(names, "older")
    assert in_play() == {names[0]: "jan 2", names[1]: "wei 2"}
    settle(again[names[0]]["commands"][0])
    assert in_play() == {names[0]: "jan 1", names[1]: "wei 2"}


@pytest.mark.parametrize("has_roster", [False, True])
def test_gradescope_names_its_students_in_a_file(has_roster):
    if has_roster:
        set_roster(CLASS)
    hand_in("w1", gradescope("w1", {2001: ("jan", "Jan Novák:501"), 2002: ("wei", "Wei Li:502")}))
    rows = hand_in("w2", gradescope("w2", {2107: ("jan 2", "Jan Novák:501"), 2002: ("wei", "Wei Li:502")}))
    assert statuses(rows) == {"Jan Novák": "updated", "Wei Li": "unchanged"}


def test_partners_who_split_up_do_not_replace_each_other():
    hand_in("w1", gradescope("w1", {1: ("both", "Ada:1", "Bo:2")}))
    rows = hand_in("w2", gradescope("w2", {2: ("ada", "Ada:1"), 3: ("bo", "Bo:2")}))
    assert statuses(rows) == {"Ada": "unclear", "Bo": "unclear"}
    assert in_play() == {"Ada & Bo": "both"}
    settle(rows["Bo"]["commands"][-1])
    added("L", "w2")
    assert in_play() == {"Ada & Bo": "ada", "Bo (2)": "bo"}


@pytest.mark.parametrize("roster", ["", CLASS])
def test_a_blackboard_title_is_not_taken_for_part_of_a_user_name(roster):
    if roster:
        set_roster(roster)
    upload = "Contest_{}_attempt_2026-01-{}-10-00-00_bot.py".format
    hand_in("w1", {upload("li", 15): "li", upload("wei_li", 15): "wei"})
    hand_in("w2", {upload("wei_li", 22): "wei 2"})
    assert in_play() == ({"Na Li": "li", "Wei Li": "wei 2"} if roster else {"li": "li", "wei_li": "wei 2"})


@pytest.mark.parametrize(
    "start", ["{}_{}_9001_", "Task_{}_attempt_2026-01-05-10-00-00_", "{}_{}_assignsubmission_file_"]
)
@pytest.mark.parametrize(
    "file", ["x_wei_li_attempt_2027-01-01-00-00-00_bot.py", "Wei Li_502_assignsubmission_file_bot.py"]
)
def test_the_name_that_a_student_gives_a_file_cannot_make_it_anothers(start, file):
    set_roster("Name,ID,Username\nEve,501,eve\nWei Li,502,wei_li\nBob,503,bob\n")
    hand_in("week", {start.format("eve", 501) + file: "eve", start.format("bob", 503) + "bot.py": "bob"})
    assert in_play() == {"Eve": "eve", "Bob": "bob"}


@pytest.mark.parametrize("name", ["ada (1)", "ada_v2", "Ada-final"])
def test_without_a_roster_what_looks_like_a_resubmission_is_told(name):
    hand_in("week1", {"ada.py": "one"})
    assert "resubmission of ada" in hand_in("week2", {f"{name}.py": "two"})[name]["warnings"][0]
    assert in_play() == {"ada": "one", name: "two"}


def test_an_older_attempt_is_held_back_even_if_it_was_never_added():
    hand_in("w2", {"ada_501_9002_bot.py": "new"})
    assert "older attempt" in hand_in("w1", {"ada_501_9001_bot.py": "old"})["ada"]["problem"]
    assert in_play() == {"ada": "new"}


def test_anonymous_entries_get_their_names_when_canvas_shows_them():
    set_roster(CLASS)
    assert statuses(hand_in("w1", {"anon_aB3dE_9001_bot.py": "jan"})) == {"anon_aB3dE": "new"}
    hand_in("w2", {"anon_aB3dE_9007_bot.py": "jan 2"})
    assert statuses(hand_in("w3", {"novakjan_501_9007_bot.py": "jan 2"})) == {"Jan Novák": "unchanged"}
    assert in_play() == {"Jan Novák": "jan 2"}


def test_a_changed_name_with_the_same_number_is_told_and_a_strange_one_is_held_back():
    hand_in("w1", {"smithjane_501_9001_bot.py": "one"})
    row = hand_in("w2", {"jonesjane_501_9101_bot.py": "two"})["smithjane"]
    assert "under the name jonesjane" in row["warnings"][0]
    assert statuses(hand_in("w3", {"leekim_501_9201_bot.py": "three"})) == {"leekim": "unclear"}
    assert in_play() == {"smithjane": "two"}


def test_a_date_in_a_name_is_not_a_students_number():
    rows = hand_in(
        "week", {f"{name}_2026_110{day}_bot.py": name for day, name in enumerate(["anna", "bob", "hanna"])}
    )
    assert statuses(rows) == {"anna": "new", "bob": "new", "hanna": "unclear"}
    assert in_play() == {"anna": "anna", "bob": "bob"}


def test_namesakes_stay_apart_in_any_order():
    hand_in("w1", {moodle("Jan", 1): "one", moodle("Jan", 2): "two"})
    hand_in("w2", {moodle("Jan", 3): "three", moodle("Jan", 2): "two again", moodle("Jan", 1): "one"})
    assert statuses(hand_in("late", {"Jan.py": "whose"})) == {"Jan": "unclear"}
    assert in_play() == {"Jan (1)": "one", "Jan (2)": "two again", "Jan (3)": "three"}


def test_namesakes_on_the_roster_need_a_number_and_what_was_settled_is_remembered():
    set_roster("Name,ID\nJan Novák,501\nJan Novák,502\n")
    hand_in("w0", {"novakjan_502_9001_bot.py": "second"})
    [row] = hand_in("w1", {moodle("Jan Novák", 77): "first"}).values()
    assert row["status"] == "unclear"
    settle(next(command for command in row["commands"] if "(501)" in command))
    hand_in("w2", {moodle("Jan Novák", 77): "first again"})
    assert in_play() == {"Jan Novák (501)": "first again", "Jan Novák (502)": "second"}


@pytest.mark.parametrize("roster", ["", "Name\nEve Marsh\n"])
def test_a_disqualified_student_does_not_come_back_as_her_namesake(roster):
    if roster:
        set_roster(roster)
    hand_in("w1", {moodle("Eve Marsh", 711): "one"})
    invoke("league", "remove", "L", "Eve Marsh")
    row = hand_in("w2", {moodle("Eve Marsh", 811): "two"})["Eve Marsh"]
    assert "disqualified" in row["problem"]
    assert statuses(added("L", "w2", "--by-name")) == {"Eve Marsh": "disqualified"}
    assert in_play() == {}


def test_new_numbers_for_a_whole_class_are_settled_by_one_command():
    names = ["Ada", "Bob", "Cyd", "Dee"]
    hand_in("w1", {moodle(name, 10 + n): "one" for n, name in enumerate(names)})
    write({moodle(name, 20 + n): source("two") for n, name in enumerate(names)}, "w2")
    [command] = [line for line in invoke("league", "add", "L", "w2").stdout.splitlines() if "sphinx" in line]
    assert in_play() == dict.fromkeys(names, "one")
    settle(command)
    assert in_play() == dict.fromkeys(names, "two")


@pytest.mark.parametrize(
    "name", ["jan.py", "li_bot.py", "stranger.py", "bot.py", "hw_2026.py", "Wei Li and Na Li.py"]
)
def test_with_a_roster_a_name_that_is_not_certain_is_held_back(name):
    set_roster(CLASS)
    [row] = added("L", write({name: source("x")}, "mail") / name).values()
    assert (row["status"], in_play()) == ("unclear", {})
    settle(row["commands"][0])
    assert list(in_play().values()) == ["x"]


@pytest.mark.parametrize(
    "upload", [moodle("Anna Smith", 8), moodle("Mike Ross", 8), "Anna Smith.py", moodle("Anna Jones", 8)]
)
def test_a_stranger_is_not_taken_for_a_student_with_a_like_name(upload):
    set_roster("Name,Username\nAnna Jones,anna\nMichael Doe,mike\n")
    hand_in("week1", {moodle("Anna Jones", 7): "anna"})
    hand_in("week2", {moodle("Anna Jones", 7): "anna 2", upload: "stranger"})
    assert in_play() == {"Anna Jones": "anna 2"}


def test_a_file_called_bot_is_nobodys_by_its_name():
    write({"ann/bot.py": source("ann"), "bob/bot.py": source("bob")})
    added("L", "ann/bot.py")
    assert statuses(added("L", "bob/bot.py")) == {"bot": "unclear"}
    write({"inbox/bot.py": source("cy"), "inbox/di.py": source("di")})
    added("L", "Cy=inbox", "--only", "bot.py")
    assert added("L", "inbox")["Cy"]["status"] == "unchanged"
    assert hand_in("inbox", {"bot.py": "a stranger"})["bot"]["status"] == "unclear"
    assert in_play() == {"bot": "ann", "Cy": "cy", "di": "di"}


def test_namesakes_without_numbers_are_told_apart_by_where_they_lie():
    write({f"{group}/ada/bot.py": source(group) for group in ("monday", "friday")})
    added("L", "monday/ada", "friday/ada")
    write({"friday/ada/bot.py": source("friday 2"), "elsewhere/ada/bot.py": source("whose")})
    added("L", "friday/ada")
    assert statuses(added("L", "elsewhere/ada")) == {"ada": "unclear"}
    assert in_play() == {"ada (monday)": "monday", "ada (friday)": "friday 2"}


def test_an_archive_beside_its_unpacked_folder_is_one_submission():
    write({"entries/ada.zip": zipped({"bot.py": source("ada")})})
    hand_in("entries", {"ada/bot.py": "ada", "bob.py": "bob"})
    assert in_play() == {"ada": "ada", "bob": "bob"}


TEAMS = "Name,Team\nAda Quill,Owls\nBo Reed,Owls\nCy Tan,\n"


@pytest.mark.parametrize("name", ["Ada Quill", "Bo Reed", "Owls", "Owls-Bo Reed"])
def test_a_team_hands_in_under_its_own_name_or_a_members(name):
    set_roster(TEAMS)
    hand_in("w1", {moodle(name, 7): "owls"})
    assert in_play() == {"Owls": "owls"}


def test_a_teams_latest_attempt_counts_whoever_made_it():
    set_roster(TEAMS)
    upload = "{}-42 - {} - Jan {}, 2026 905 AM/bot.py".format
    hand_in("w1", {upload(7, "Ada Quill", 9): "later", upload(8, "Bo Reed", 5): "earlier"})
    assert in_play() == {"Owls": "later"}
    assert statuses(added("L", "w1")) == {"Owls": "unchanged"}


def test_two_bots_of_one_team_wait_for_a_choice_which_then_holds():
    set_roster(TEAMS)
    write({moodle("Ada Quill", 7): source("ada"), moodle("Bo Reed", 8): source("bo")}, "w1")
    rows = added("L", "w1")
    assert set(statuses(rows).values()) == {"unclear"}
    settle(rows["Ada Quill"]["commands"][0])
    assert statuses(added("L", "w1")) == {"Owls": "unchanged", "Bo Reed": "unclear"}
    assert in_play() == {"Owls": "ada"}


def test_one_submission_can_be_chosen_by_the_rosters_name():
    set_roster(CLASS)
    hand_in("w", {"novakjan_501_9001_bot.py": "jan", "liwei_502_9002_bot.py": "wei"}, "--only", "Jan Novák")
    assert in_play() == {"Jan Novák": "jan"}


def test_odd_names_stay_text_and_stay_apart():
    names = ["x" * 100, "x" * 100, "\x1b[31m", "a:b", "a?b", "$(touch x)", "-rf"]
    write({"week.zip": zipped({moodle(name, number): source(number) for number, name in enumerate(names)})})
    added("L", "week.zip")
    assert sorted(in_play().values()) == list("0123456")
    assert all(name.isprintable() and len(name) <= limits.NAME_CHARS for name in in_play())


def test_a_report_makes_no_new_version_unless_the_bot_reads_it():
    hand_in("w", {moodle("Ada", 1): "one", moodle("Bob", 2): "opens map.png"})
    write({"Ada_1_assignsubmission_file/report.pdf": "", "Bob_2_assignsubmission_file/map.png": ""}, "w")
    rows = added("L", "w")
    assert statuses(rows) == {"Ada": "unchanged", "Bob": "updated"}
    assert rows["Ada"]["notes"] == ["Left out report.pdf: a document makes no new version."]


def test_a_dry_run_shows_what_would_be_replaced_and_left_out_and_changes_nothing():
    hand_in("week1", {"ada.py": "one"})
    write(
        {"ada/src/bot.py": source("two"), "ada/data.bin": "", "bob.py": source("bob"), "notes.txt": ""},
        "week2",
    )
    before = files_in("L")
    done = invoke("league", "add", "L", "week2", "--dry-run")
    for words in ("ada would replace version 1 of ada", "Left out data.bin", "would be new", "notes.txt"):
        assert words in " ".join(done.output.split())
    assert files_in("L") == before


def test_warnings_come_last_and_a_routine_note_is_printed_once():
    write({f"{name}/bot.py": source(name) for name in ("bo", "cy", "di", "ed")}, "entries")
    write({"ada/src/bot.py": source("ada"), "ada/data.bin": ""}, "entries")
    text = invoke("league", "add", "L", "entries").stdout
    assert text.count("It has no bot.toml") == 1
    assert text.index("\ned ") < text.index("\nada ") < text.index("Warning: Left out data.bin")


def test_a_damaged_download_is_nobodys_entry_and_stops_no_other():
    write({"week1.zip": b"PK cut short", "week2/ada.zip": b"PK cut short", "week2/bob.py": source("bob")})
    assert statuses(added("L", "week1.zip", "week2")) == {"week1": "broken", "ada": "broken", "bob": "new"}
    assert "week1" not in Path("L/league.json").read_text().replace("week1.zip", "")
