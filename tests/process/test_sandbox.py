"""Confinement, tried against files and a loopback server that these tests set up."""

import json
import shlex
import shutil
import socket
import sys
from pathlib import Path
from uuid import uuid4

import psutil
import pytest

from mocks import bot_folder, entering, games_of, mock
from support import ROOT, logged_games, sphinx
from tools_needed import require_tool

NOSY = ROOT / "tests/support/nosy_bot.py"


@pytest.fixture
def bubblewrap():
    require_tool("bwrap")


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
        yield server.getsockname()[1]


@pytest.mark.usefixtures("bubblewrap")
@pytest.mark.parametrize("confined", [False, True])
def test_what_a_bot_and_its_build_can_reach(tmp_path, port, confined):
    """The hardest layout: the run, the tournament file and the rivals all lie in the bot's own folder."""
    home, scratch = tmp_path / "home", Path("/tmp", f"sphinx-test-{uuid4().hex}")
    bot_folder(home / "rival")
    shutil.copy(NOSY, home)
    shutil.copy(home / "rival/bot.py", home / "loose.py")
    (tmp_path / "diary.txt").write_text("private")
    (tmp_path / "weights.bin").write_text("allowed")
    read = {
        "run": home / "run/run.json",
        "tournament file": home / "cup.toml",
        "rival folder": home / "rival/bot.py",
        "rival script": home / "loose.py",
        "outside": tmp_path / "diary.txt",
        "allowed": tmp_path / "weights.bin",
    }
    targets = json.dumps({"port": port, "tmp": str(scratch), "read": read}, default=str)
    (home / "bot.toml").write_text(
        f"run = 'nosy_bot.py'\nbuild = 'nosy_bot.py build'\nenv.TARGETS = '{targets}'"
    )
    (home / "cup.toml").write_text(
        "games = 2\nmax_rounds = 1\nout = 'run'\ngauntlet = 'home'\nconcurrency = 1\nbots = ["
        "{ folder = '.', readable = ['../weights.bin'] }, { folder = 'rival' }, { command = 'loose.py' }]"
    )
    try:
        sphinx("tournament", home / "cup.toml", *["--sandbox"] * confined, env={"ORGANISERS_SECRET": "1"})
        assert scratch.exists() != confined
    finally:
        scratch.unlink(missing_ok=True)
    forfeits = [out for game in logged_games(home / "run") for out in game["forfeits"]]
    assert [out["reason"] for out in forfeits] == ["resign"] * 4
    game, _seat = games_of(home / "run", "home")[0]
    playing, building = json.loads(game["remarks"][0]["text"]), json.loads((home / "built.json").read_text())
    reachable = {"own file", "write tmp", "allowed"} if confined else set(playing)
    assert {name for name in playing if playing[name]} == reachable
    assert {name for name in building if building[name]} == (reachable | {"write own folder"}) - {"run"}


@pytest.mark.usefixtures("bubblewrap")
def test_a_confined_bot_and_its_daemon_stand_still_while_the_rival_thinks():
    def ticks_while_waiting(out, *flags):
        bots = [f"ticker={NOSY} tick", mock("think", 0.15)]
        sphinx("match", *bots, "--games", 2, "--max-rounds", 2, "--seed", 1, "-j", 2, "--out", out, *flags)
        game = logged_games(out)[0]
        before, after = (
            [int(play[3][0]) for play in turn["plays"] if play[3:]] for turn in game["turns"][::2]
        )
        rivals_questions = sum(len(play) > 1 for play in game["turns"][1]["plays"])
        return (after[0] - before[-1]) / (15 * rivals_questions)

    assert ticks_while_waiting("confined", "--sandbox") < 0.2 < ticks_while_waiting("free")


@pytest.mark.usefixtures("bubblewrap")
def test_faults_are_told_apart_through_the_sandbox_and_nothing_is_left(tmp_path):
    expected = {
        "crash": "exited with status 3",
        "segfault": "SIGSEGV",
        "close-stdout": "closed its stdout",
        "hog": "the limit is 150 MB",
    }
    flags = ["--gauntlet", "greedy", "--games", 2, "--max-rounds", 2, "--no-clock", "--quit-timeout", 0.1]
    marker = f"/tmp/{uuid4().hex}"
    bots = entering("greedy", mock("ignore-quit", marker), *map(mock, expected))
    sphinx("tournament", *bots, *flags, "--sandbox", "--memory", 150, "--out", "run")
    for name, words in expected.items():
        assert [words in game["forfeits"][0]["message"] for game, _seat in games_of("run", name)] == [
            True
        ] * 2
    assert [game["forfeits"] for game, _seat in games_of("run", "ignore-quit")] == [[]] * 2
    assert not [
        process for process in psutil.process_iter(["cmdline"]) if marker in (process.info["cmdline"] or [])
    ]


@pytest.mark.usefixtures("bubblewrap")
def test_a_confined_bot_cannot_start_processes_without_end():
    sphinx(
        "match", mock("fork-many"), mock(), "--games", 2, "-j", 1, "--no-clock", "--sandbox", "--out", "run"
    )
    assert all("more than 256 processes" in game["forfeits"][0]["message"] for game in logged_games("run"))


@pytest.mark.usefixtures("bubblewrap")
def test_the_example_contest_builds_and_plays_every_starter_confined_and_within_its_memory():
    for tool in ("cc", "node", "rustc", "javac"):
        require_tool(tool)
    for folder in ("bots", "tournaments"):
        shutil.copytree(ROOT / folder, folder)
    flags = ["--games", 2, "--gauntlet", "house", "--memory", 200, "--json"]
    table = json.loads(sphinx("tournament", "tournaments/contest.toml", *flags).stdout)["standings"]
    assert [row["forfeits"] for row in table] == [0] * 6


def test_without_bubblewrap_the_sandbox_is_refused_with_the_way_to_get_it(tmp_path):
    message = sphinx("match", "random", "random", "--sandbox", env={"PATH": str(tmp_path)}, expect=2).stderr
    assert "apt install bubblewrap" in message if psutil.LINUX else "only on Linux" in message
    assert not Path("runs").exists()


@pytest.mark.skipif(not psutil.LINUX, reason="bubblewrap exists only on Linux")
def test_a_bubblewrap_that_cannot_confine_is_refused_with_its_own_words(tmp_path):
    (tmp_path / "bwrap").write_text(
        "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n"
    )
    (tmp_path / "bwrap").chmod(0o755)
    message = sphinx("match", "random", "random", "--sandbox", env={"PATH": str(tmp_path)}, expect=2).stderr
    assert "No permissions to create new namespace" in message
    assert "user namespaces" in message


@pytest.mark.usefixtures("bubblewrap")
def test_a_command_is_not_shown_the_folder_that_the_organiser_happens_to_be_in():
    Path("diary.txt").write_text("private")
    script = "cat diary.txt ../diary.txt >&2; echo sphinxok; read a; read b; exit 1"
    for folder in ("bin", "links"):
        Path(folder).mkdir()
    Path("bin/bot").write_text(f"#!/bin/sh\n{script}")
    Path("bin/bot").chmod(0o755)
    Path("links/bot").symlink_to("../bin/bot")
    sphinx("match", f"sh -c '{script}'", "bin/bot", "links/bot", "--games", 3, "--sandbox", "--out", "run")
    heard = [out["stderr"] for game in logged_games("run") for out in game["forfeits"]]
    assert [text.count("No such file") for text in heard] == [2] * 9


@pytest.mark.usefixtures("bubblewrap")
def test_a_rival_that_is_installed_beside_python_does_not_get_python_hidden():
    installed = shlex.join([str(Path(sys.executable).with_name("sphinx")), "bot", "random"])
    flags = ["--games", 2, "--max-rounds", 1, "--sandbox", "--out", "run"]
    sphinx("match", installed, "greedy", *flags, env={"PATH": str(Path(shutil.which("bwrap")).parent)})
    assert [game["forfeits"] for game in logged_games("run")] == [[], []]
