"""Runs that are stopped in every way there is, and then finished."""

import json
import os
import shutil
import signal
import time
from pathlib import Path
from random import Random

import psutil
import pytest

from in_process import invoke
from mocks import bot_folder, cut_log, interrupt, is_running, lines_in, mock, started, untimed
from sphinx_cli.errors import InputError
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import PlayOptions, resume_run
from support import ROOT, logged_games, wait_until

SAMPLES = ROOT / "tests/samples"
FOUR_GAMES = ["--games", 4, "--max-rounds", 2, "-j", 1, "--out", "run"]


@pytest.mark.heavy
def test_killed_at_many_moments_a_run_ends_as_an_unbroken_one_does(tmp_path):
    games, kills, rng = 400, 8, Random(1)
    flags = ["--games", games, "--max-rounds", 4, "--seed", "kills", "--no-clock", "-j", 2]
    invoke("match", mock(name="a"), mock(name="b"), *flags, "--out", "unbroken")
    command = ["match", mock("count-games", tmp_path / "begun", "a"), mock(name="b"), *flags, "--out", "run"]
    log, kept = tmp_path / "run/games.jsonl", b""
    for kill in range(kills):
        with started(*command, cwd=tmp_path if kill == 0 else "/") as runner:
            if kill % 4 == 3:
                time.sleep(rng.uniform(0, 0.7))  # while it starts up or reads the log
            else:
                goal = lines_in(log) + rng.randint(1, 30)
                wait_until(lambda goal=goal: lines_in(log) >= goal or runner.poll() is not None)
            runner.kill()
        assert log.read_bytes().startswith(kept)
        kept = log.read_bytes().rpartition(b"\n")[0]
        command = ["resume", tmp_path / "run"]
    assert json.loads(invoke(*command, "--json", cwd="/").stdout)["games"] == games
    assert untimed("run") == untimed("unbroken")
    # Beside the two in progress, a few may have ended while the runner waited for a core.
    assert games <= lines_in(tmp_path / "begun") <= games + 10 * kills
    invoke("verify", "run")


@pytest.mark.heavy
@pytest.mark.skipif(not psutil.LINUX, reason="only Linux lets the referee adopt daemons")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_stopped_while_a_bot_thinks_nobody_forfeits_and_nothing_survives(tmp_path, name):
    bots = ["--bot", mock(), "--bot", mock(), "--bot", mock("think-long", tmp_path / "pids")]
    with started(
        "tournament", *bots, "--games", 2, "--max-rounds", 2, "--no-clock", "-j", 2, "--out", "run"
    ) as runner:
        wait_until(lambda: lines_in(tmp_path / "pids") == 6 and lines_in("run/games.jsonl") == 2)
        family = [process.pid for process in psutil.Process(runner.pid).children(recursive=True)]
        os.killpg(runner.pid, getattr(signal, name))
        stdout, stderr = runner.communicate(timeout=120)
    wait_until(lambda: not any(map(is_running, [*family, *(tmp_path / "pids").read_text().split()])), 10)
    assert [(game["game"], game["forfeits"]) for game in logged_games("run")] == [(1, []), (2, [])]
    if name != "SIGKILL":
        assert (runner.returncode, stdout) == (130, "")
        assert stderr.endswith("To play the rest: sphinx resume run\n")


@pytest.mark.heavy
def test_a_full_disk_keeps_finished_games_and_the_torn_record_is_set_aside():
    resource = pytest.importorskip("resource")
    flags = ["match", mock(), mock(), "--games", 40, "--max-rounds", 3, "--seed", 3, "-j", 1]
    with started(
        *flags, "--out", "run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_001,) * 2)
    ) as runner:
        stderr = runner.communicate(timeout=60)[1]
    assert runner.returncode == 1
    assert "Cannot write to run" in stderr
    assert "sphinx resume run" in stderr
    whole, _, torn = Path("run/games.jsonl").read_bytes().rpartition(b"\n")
    assert json.loads(invoke("standings", "run", "--json").stdout)["games"] == whole.count(b"\n") + 1
    invoke("resume", "run")
    assert Path("run/games.jsonl").read_bytes().startswith(whole)
    assert not torn or Path("run/torn.txt").read_bytes() == torn + b"\n"
    assert "40 games verified" in invoke("verify", "run").stdout


def test_a_second_runner_is_refused_while_the_table_can_be_read(tmp_path):
    with started("match", mock("think", 60), mock(), "--no-clock", "-j", 1, "--out", "run"):
        wait_until(Path("run/run.json").exists)
        assert "in use by another runner" in invoke("resume", "run", expect=2).stderr
        assert json.loads(invoke("standings", "run", "--json").stdout)["games"] == 0


@pytest.mark.heavy
def test_a_changed_bot_or_board_is_reported():
    bot = bot_folder("student")
    Path("board.toml").write_text(original := (ROOT / "tournaments/boards/small.toml").read_text())
    invoke("match", f"student={bot}/bot.py", mock(), "--board", "board.toml", *FOUR_GAMES)
    unbroken = untimed("run")
    cut_log("run", keep=1)
    (bot / "bot.py").write_text((bot / "bot.py").read_text() + "# improved\n")
    Path("board.toml").write_text(original.replace("red = [1]", "red = [2]"))
    assert "student has changed since the run began (bot.py)" in invoke("resume", "run", expect=2).stderr
    assert "board.toml has changed" in invoke("resume", "run", "--accept-changes").stderr
    assert "student has changed" in Path("run/resumes.txt").read_text()
    assert untimed("run") == unbroken
    (note,) = RunFolder(Path("run")).run.notes
    assert note.startswith("The files of student changed after 1 game")
    assert "student has changed" not in invoke("resume", "run", "--games", 6).stderr


@pytest.mark.heavy
def test_a_bot_that_no_longer_starts_stops_a_resume_unless_it_is_to_forfeit():
    bot = bot_folder("student")
    invoke("match", bot, mock(), *FOUR_GAMES)
    cut_log("run", keep=2)
    (bot / "bot.py").unlink()
    assert "student cannot play" in invoke("resume", "run", "--accept-changes", expect=2).stderr
    invoke("resume", "run", "--accept-changes", "--skip-broken")
    assert [len(game["forfeits"]) for game in logged_games("run")] == [0, 0, 1, 1]


@pytest.mark.heavy
def test_a_sequential_test_resumes_to_the_same_verdict_and_a_finished_run_is_left_alone():
    flags = ["--sprt", "0,50", "--seed", 2, "--max-rounds", 8, "-j", 1, "--out", "run", "--json"]
    unbroken = json.loads(invoke("match", mock(), "greedy", *flags).stdout)
    cut_log("run", keep=5)
    resumed = json.loads(invoke("resume", "run", "--json").stdout)
    assert unbroken["sprt"]["verdict"] == "H0"
    assert (resumed["games"], resumed["sprt"]) == (unbroken["games"], unbroken["sprt"])
    log = Path("run/games.jsonl").read_bytes()
    assert json.loads(invoke("resume", "run", "--json").stdout) == resumed
    assert Path("run/games.jsonl").read_bytes() == log


@pytest.mark.heavy
def test_games_that_ran_ahead_of_an_interrupted_sequential_test_are_kept_but_do_not_prolong_it(tmp_path):
    def match(out):
        bots = [mock("stall-once", tmp_path / "stalled.log", "weak"), "greedy"]
        return ["match", *bots, "--sprt", "0,50", "--seed", 2, "--max-rounds", 8, "--no-clock", "--out", out]

    with started(*match("run"), "-j", 2) as runner:
        wait_until(lambda: lines_in(tmp_path / "stalled.log") > 80)  # well past the verdict
        interrupt(runner)
        runner.communicate(timeout=120)
    assert lines_in("run/waiting.jsonl") > 0
    invoke("resume", "run", "-j", 1)
    invoke(*match("unbroken"), "-j", 1)
    assert untimed("run") == untimed("unbroken")
    assert not Path("run/waiting.jsonl").exists()


@pytest.mark.heavy
def test_an_unfinished_run_of_the_first_release_resumes_to_the_games_that_it_would_have_played():
    shutil.copytree(SAMPLES / "format-1-unfinished/run", "run")
    description = Path("run/run.json").read_bytes()
    assert b"sphinx_cli.players" in description
    invoke("resume", "run")
    expected = (SAMPLES / "format-1-unfinished/unbroken-games.txt").read_text().splitlines()
    played = [" ".join([str(game), *seats, *actions]) for game, seats, _result, actions in untimed("run")]
    assert [line.split()[:3] for line in played] == [line.split()[:3] for line in expected]
    # A later planner or master may choose otherwise.
    assert played[:2] == expected[:2]
    assert [game["forfeits"] for game in logged_games("run")] == [[]] * 12
    assert Path("run/run.json").read_bytes() == description
    invoke("verify", "run")


def test_a_finished_run_is_resumed_without_any_writing(monkeypatch):
    shutil.copytree(SAMPLES / "format-1/run", "run")
    monkeypatch.setattr(RunWriter, "__init__", lambda *_: pytest.fail("it opened the log for writing"))
    resume_run(Path("run"), PlayOptions(), RunListener())


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ('"seed": "', '"seed": "x', "does not follow from"),
        ('"concurrency": 1', '"concurrency": -1', "concurrency is -1"),
        ('"start_timeout_ms": 10000', '"start_timeout_ms": 0', "start_timeout_ms is 0"),
        ('"memory_mb": null', '"memory_mb": -5', "memory_mb is -5"),
        ('"inc_ms": 0', '"inc_ms": -1', "inc_ms is -1"),
        ('"games": 2', '"games": -2', "games is -2"),
        ('"gauntlet": null', '"gauntlet": "nobody"', "gauntlet"),
        ('"options": {}', '"options": {"a": "two\\nlines"}', "one line"),
        ('"folder": null', '"folder": "\\u0000"', "NUL"),
        ('"kind": "builtin"', '"kind": "person"', "a person"),
    ],
)
def test_an_impossible_description_is_refused_and_not_marked_finished(before, after, words):
    shutil.copytree(SAMPLES / "format-1-unfinished/run", "run")
    Path("run/run.json").write_text(Path("run/run.json").read_text().replace(before, after, 1))
    with pytest.raises(InputError, match=words):
        resume_run(Path("run"), PlayOptions(), RunListener())
    assert not Path("run/finished.json").exists()
