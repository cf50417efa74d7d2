"""Each distinct copy of a bot is a version, which can be played, listed, restored and pruned."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from in_process import invoke
from mocks import bot_folder, cut_log, games_of, mock, untimed, write
from sphinx_cli.entrants.resolve import resolve_bots
from sphinx_cli.entrants.store import Store
from sphinx_cli.entrants.versions import Archive, record_finished, recorded
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, layout_of
from sphinx_cli.records.run import Run, Settings
from support import ROOT
from tools_needed import POSIX_ONLY, require_tool

QUICK = ["--games", 4, "--max-rounds", 1, "-j", 1]


def note_as_played(*bots):
    """Give the bots their numbers, as a finished run does, but with no game."""
    entrants = tuple(resolve_bots(bots))
    run = Run(kind="match", seed="1", settings=Settings(), layout=layout_of(classic_board()), bots=entrants)
    record_finished(recorded(run, Path("gone")))


def versions_with(*notes):
    """Make a version of `ada` for each text of its file `note`."""
    if not os.path.exists("ada"):
        bot_folder("ada")
    for note in notes:
        write({"ada/note": note})
        note_as_played("ada")


def number_of(bot):
    return resolve_bots([bot])[0].copy.version


def listed(bot="ada", *flags):
    return json.loads(invoke("versions", bot, "--json", *flags).stdout)["versions"]


def git(*words, date=None):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    env = os.environ | ({"GIT_COMMITTER_DATE": date} if date else {})
    command = [require_tool("git"), *identity, *words]
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout.strip()


def commit(date=None):
    git("init")
    git("add", "ada")
    git("commit", "-m", "A change", date=date)
    return git("rev-parse", "HEAD")


def test_versions_play_under_their_names_and_are_rated_on_one_scale():
    bot_folder("ada", "resign")
    invoke("match", "ada", mock(), *QUICK, "--out", "first")
    write({"ada/bot.toml": 'run = "bot.py plain"'})
    test = ["--sprt", "0,400", "--games", 100, "--max-rounds", 1, "-j", 1, "--expect", "H1"]
    done = invoke("match", "ada", "ada@last", *test, "--out", "second")
    assert "ada is version 2 and ada@last is version 1. They differ in bot.toml." in done.stderr
    assert all(game["forfeits"][0]["seat"] == seat for game, seat in games_of("second", "ada@last"))
    old, new = listed()
    assert (old["present"], new["present"], new["files"]["changed"]) == (False, True, ["bot.toml"])
    assert [(Path(test["folder"]).name, test["name"]) for test in old["tests"]] == [
        ("first", "ada"),
        ("second", "ada@last"),
    ]
    assert [(test["verdict"], test["sprt"]["is_tested"]) for test in new["tests"]] == [("H1", True)]
    assert old["rating"]["elo"] == 0 < new["rating"]["low"]
    assert "●" in invoke("versions", "ada").stdout


def test_expect_fails_on_any_other_verdict():
    command = ["match", mock("resign"), mock(), "--sprt", "0,400", "--max-rounds", 1, "-j", 1, "--expect"]
    assert "The verdict is H0" in invoke(*command, "h1", expect=1).stderr
    assert "The verdict is undecided" in invoke(*command, "H0", "--games", 2, expect=1).stderr
    assert "Add --sprt" in invoke("match", "random", "random", "--expect", "H1", expect=2).stderr


def test_last_is_the_newest_version_that_differs_from_the_present_files():
    versions_with("a", "b", "a", "c")
    assert (len(listed()), number_of("ada@last"), number_of("./ada/@1")) == (3, 2, 1)
    write({"ada/note": "d"})
    assert number_of("ada@last") == 3
    Path("ada/note").touch()
    assert len(listed()) == 3


@pytest.mark.parametrize(
    ("bot", "words"),
    [
        ("ada@last", "no version that differs"),
        ("ada@2", "has no version 2. Its last is 1"),
        ("ada@0", "has no version 0"),
        ("ada@best", "'@best' is no version"),
        ("bea@1", "has no versions yet"),
        ("greedy@1", "Only a folder"),
        ("nobody@1", "was not found"),
    ],
)
def test_a_version_that_does_not_exist_is_explained(bot, words):
    versions_with("a")
    bot_folder("bea")
    with pytest.raises(InputError, match=words):
        resolve_bots([bot])


def test_versions_follow_a_moved_folder_and_outlive_a_deleted_one():
    versions_with("a", "b")
    Path("ada").rename("bea")
    assert number_of("bea@last") == 1
    shutil.rmtree("bea")
    invoke("versions", "bea", "--restore", 1, "--out", "back")
    assert sorted(path.name for path in Path("back").iterdir()) == ["bot.py", "bot.toml", "note"]
    assert Path("back/note").read_text() == "a"
    assert (
        "not an empty folder" in invoke("versions", "bea", "--restore", 2, "--out", "back", expect=2).stderr
    )


def test_a_revision_is_taken_from_git_without_touching_the_work_tree():
    bot_folder("ada", "resign")
    revision = commit(date="2020-01-01T00:00:00Z")
    write({"ada/bot.toml": 'run = "bot.py plain"', "ada/weights": "1", ".gitignore": "weights\nrun"})
    versions_with("a", "b")
    git("add", "ada/note")
    status = git("status", "--porcelain")
    done = invoke("match", "ada", "ada@git:HEAD", *QUICK, "--out", "run")
    assert "plays without weights, which git does not keep" in done.stderr
    assert all(game["forfeits"][0]["seat"] == seat for game, seat in games_of("run", "ada@git:HEAD"))
    assert git("status", "--porcelain") == status
    assert [(old["commit"], old["uncommitted"]) for old in listed()[1:]] == [
        (revision, True),
        (revision, False),
    ]
    assert number_of("ada@last") == 1, "the old revision has the highest number, but is not the latest"
    with pytest.raises(InputError, match="has no revision 'nowhere'"):
        resolve_bots(["ada@git:nowhere"])


def test_a_past_version_warns_of_a_file_that_it_reads_by_an_absolute_path(tmp_path):
    write({bot_folder("ada") / "paths.py": f"NET = '{tmp_path.resolve().as_posix()}/ada/note'"})
    versions_with("a", "b")
    assert "ada@1: It names note by an absolute path" in invoke("match", "ada@1", mock(), *QUICK).stderr


def test_pruning_spares_what_an_unfinished_run_needs_even_if_that_has_moved():
    versions_with("a")
    invoke("match", "ada", mock(), *QUICK, "--out", "run")
    cut_log("run", keep=1)
    versions_with("b" * 100_000, "c", "d")
    before = Store().size()
    assert [old["pruned"] for old in listed("ada", "--prune")] == [False, True, False, False]
    assert Store().size() < before - 90_000
    with pytest.raises(InputError, match="Version 2 of ada was pruned"):
        resolve_bots(["ada@2"])
    [note] = [note for note in Archive().runs() if note.path.endswith("run")]
    note.finished = False
    Archive().save(note)
    Path("run").rename("moved")
    assert "--forget-missing" in invoke("versions", "--prune", "--keep", 0).stderr
    invoke("resume", "moved")
    assert all(old["pruned"] for old in listed("ada", "--prune", "--keep", 0))
    assert not [*Store().root.glob("files/*"), *Store().root.glob("built/*")]


def test_different_bots_of_one_name_are_named_after_their_folders():
    for folder in ("mybot", "baseline", "old/mybot"):
        bot_folder(folder, extra='name = "mybot"')

    def names(*bots):
        return [bot.name for bot in resolve_bots(bots)]

    assert names("baseline", "mybot") == ["baseline", "mybot"]
    assert names("old/mybot", "mybot") == ["old/mybot", f"{Path.cwd().name}/mybot"]
    assert names("mybot", "mybot") == ["mybot", "mybot-2"]
    assert names("baseline", "two words=planner") == ["mybot", "two words"]


@POSIX_ONLY  # as the paths in the samples are
def test_a_run_of_format_3_resumes_from_a_store_of_format_1_that_was_restored_without_its_dates():
    shutil.copytree(ROOT / "tests/samples/store-1", Store().root)
    shutil.copytree(ROOT / "tests/samples/format-3/run", "run")
    unbroken = untimed("run")
    cut_log("run", keep=1)
    invoke("resume", "run")
    assert untimed("run") == unbroken
    [history] = Archive().histories()
    invoke("versions", history.folder, "--restore", 1, "--out", "back")
    assert "# changed" not in Path("back/bot.py").read_text()
    assert [old["files"]["changed"] for old in listed(history.folder)] == [[], ["bot.py"]]
