"""Putting right what was added: `undo`, `rename`, `merge`, and the organiser's commands for an entry."""

from pathlib import Path

import pytest

from archives import files_in, write
from class_download import C_SOURCE, compiled
from in_process import invoke
from league_runs import added, aliases, games_by_name, play, standings
from sphinx_cli.league.uploads import add_upload, drop_old_files
from sphinx_cli.records.league_entrants import now
from submissions import hand_in, in_play, moodle, source, statuses, unchecked_league  # noqa: F401
from tools_needed import require_tool


def league_command(name, *words, expect=0):
    return invoke("league", name, "L", *words, expect=expect)


def test_each_undo_takes_back_one_add_and_leaves_no_trace(unchecked_league):  # noqa: F811
    hand_in("week1", {moodle("Ada", 1): "one", moodle("Bob", 2): "bob"})
    before = files_in("L/entries")
    hand_in("week2", {moodle("Ada", 1): "two", moodle("Bob", 2): "bob", moodle("Cy", 3): "cy"})
    assert "Ada: took back version 2" in league_command("undo").stdout
    assert (in_play(), files_in("L/entries")) == ({"Ada": "one", "Bob": "bob"}, before)
    league_command("undo")
    assert aliases() == {}
    assert "no `league add`" in league_command("undo", expect=2).stderr
    assert set(statuses(added("L", "week2")).values()) == {"new"}


def test_undo_forgets_whose_a_file_was_said_to_be(unchecked_league):  # noqa: F811
    hand_in("week1", {moodle("Ada", 1): "ada"})
    write({moodle("Bob", 2): source("bob")}, "week2")
    added("L", "Ada=week2", "--only", "Bob")
    league_command("undo")
    added("L", "week2")
    assert in_play() == {"Ada": "ada", "Bob": "bob"}


@pytest.mark.heavy
def test_undo_after_games_and_adding_again_each_bring_back_a_version_with_its_games(league):
    added("L", write(compiled("better"), "week2/ada"), write(compiled("new"), "week2/ed"))
    play(12)
    assert "stay in the logs" in league_command("undo").stdout
    table = standings("L")
    assert (set(table), table["ada"]["version"], table["ada"]["games"]) == ({"ada", "bob", "cy", "di"}, 1, 12)
    assert statuses(added("L", "week2")) == {"ada": "updated", "ed": "new"}
    assert min(games_by_name().values()) >= 12
    invoke("verify", "L")


def test_a_renamed_entrant_keeps_its_games_its_alias_and_its_submissions(league):
    alias, games = aliases()["ada"], games_by_name()["ada"]
    assert "league merge" in league_command("rename", "ada", "Bob", expect=2).stderr
    league_command("rename", "ada", "Ada Lovelace")
    assert (aliases()["Ada Lovelace"], games_by_name()["Ada Lovelace"]) == (alias, games)
    assert added("L", "entries")["Ada Lovelace"]["status"] == "unchanged"
    play(14)
    invoke("verify", "L")


@pytest.mark.heavy
def test_merged_entrants_are_one_with_the_newer_version(league):
    added("L", write(compiled("by mail"), "lovelace"))
    alias = aliases()["ada"]
    league_command("merge", "lovelace", "ada")
    assert (games_by_name(), aliases()["ada"]) == ({"ada": 0, "bob": 12, "cy": 12, "di": 12}, alias)
    assert added("L", "entries")["ada"]["status"] == "older"
    assert added("L", "lovelace")["ada"]["status"] == "unchanged"
    play(12)
    league_command("close", "--out", "site")
    invoke("verify", "site")


def test_a_merge_does_not_lift_a_disqualification(unchecked_league):  # noqa: F811
    hand_in("week1", {"eve.py": "one", "marsh.py": "two"})
    league_command("remove", "eve")
    assert "disqualified" in league_command("merge", "eve", "marsh").stdout
    assert in_play() == {}


def test_the_organisers_commands_hold_for_resubmissions():
    require_tool("cc")
    invoke("league", "new", "L", "--no-sandbox", "-j", 1)
    write({"ada/main.c": C_SOURCE, "ada/util.c": "int x;", "bob/essay.pdf": ""}, "week1")
    assert "main.c util.c" in added("L", "week1")["ada"]["problem"]
    assert "--only" in league_command("add", "week1", "--run", "./a", expect=2).stderr
    flags = ("week1", "--only", "ada", "--run", "./a", "--build")
    assert "No shell runs" in added("L", *flags, "cc -o a *.c")["ada"]["problem"]
    assert added("L", *flags, "cc -o a main.c util.c")["ada"]["status"] == "new"
    assert added("L", "week1")["ada"]["status"] == "unchanged"
    write({"week1/ada/util.c": "int y;"})
    assert added("L", "week1")["ada"]["status"] == "updated"


@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("make", {"Makefile": "racer: main.c util.c\n\tcc -o $@ $^\n", "racer": "an old build"}),
        pytest.param(
            "cmake",
            {"CMakeLists.txt": "project(r C)\nadd_executable(r main.c util.c)\n"},
            marks=pytest.mark.heavy,
        ),
    ],
)
def test_a_project_with_no_bot_file_is_built_and_plays(tool, files):
    require_tool(tool)
    invoke("league", "new", "L", "--no-sandbox", "-j", 1)
    assert statuses(added("L", write(files | {"main.c": C_SOURCE, "util.c": "int x;"}, "ada"))) == {
        "ada": "new"
    }


def test_an_arena_drops_old_uploads_with_their_builds_but_not_what_the_organiser_added(league):
    for number in range(2, 5):
        upload = write(compiled(number), "upload")
        assert add_upload(Path("L"), "ada", upload, received=now()).version == number
    copies = len(list(Path("L/copies/copies").iterdir()))
    drop_old_files(Path("L"), "ada", keep=1)
    assert sorted(path.name for path in Path("L/entries/ada").iterdir() if path.is_dir()) == ["1", "3", "4"]
    assert len(list(Path("L/copies/copies").iterdir())) == copies - 1
