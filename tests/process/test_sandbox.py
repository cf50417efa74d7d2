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
from attrs import evolve

from mocks import bot_folder, entering, games_of, mock
from sphinx_cli.entrants.resolve import BrokenBot, resolve_bots
from sphinx_cli.errors import InputError
from sphinx_cli.process.children import collect_output
from sphinx_cli.process.sandbox import Confinement, open_sandbox
from sphinx_cli.records.run import Settings
from sphinx_cli.referee.launcher import Launcher
from support import ROOT, logged_games, sphinx
from tools_needed import LINUX_ONLY, require_tool

NOSY = ROOT / "tests/support/nosy_bot.py"


@pytest.fixture
def bubblewrap():
    if not psutil.LINUX:
        pytest.skip("bubblewrap exists only on Linux")
    require_tool("bwrap")


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
        yield server.getsockname()[1]


@pytest.mark.heavy
@pytest.mark.usefixtures("bubblewrap")
@pytest.mark.parametrize("confined", [False, True])
def test_what_a_bot_and_its_build_can_reach(tmp_path, port, confined):
    """The hardest layout: the tournament file, the opponents and the run all lie in what the bot is shown."""
    home, scratch = tmp_path / "home", Path("/tmp", f"sphinx-test-{uuid4().hex}")
    bot_folder(home / "opponent")
    shutil.copy(NOSY, home)
    shutil.copy(home / "opponent/bot.py", home / "loose.py")
    (tmp_path / "diary.txt").write_text("private")
    (tmp_path / "shown").mkdir()
    (tmp_path / "shown/weights.bin").write_text("allowed")
    read = {
        "run": tmp_path / "shown/run/run.json",
        "tournament file": "cup.toml",
        "opponent folder": "opponent/bot.py",
        "opponent script": "loose.py",
        "outside": tmp_path / "diary.txt",
        "allowed": tmp_path / "shown/weights.bin",
    }
    targets = json.dumps({"port": port, "tmp": str(scratch), "read": read}, default=str)
    (home / "bot.toml").write_text(
        f"run = 'nosy_bot.py'\nbuild = 'nosy_bot.py build'\nenv.TARGETS = '{targets}'"
    )
    (home / "cup.toml").write_text(
        "games = 2\nmax_rounds = 1\nout = '../shown/run'\ngauntlet = 'home'\nconcurrency = 1\nbots = ["
        "{ folder = '.', readable = ['../shown'] }, { folder = 'opponent' }, { command = 'loose.py' }]"
    )
    try:
        sphinx("tournament", home / "cup.toml", *["--sandbox"] * confined, env={"ORGANISERS_SECRET": "1"})
        assert scratch.exists() != confined
    finally:
        scratch.unlink(missing_ok=True)
    forfeits = [out for game in logged_games(tmp_path / "shown/run") for out in game["forfeits"]]
    assert [out["reason"] for out in forfeits] == ["resign"] * 4
    game, _seat = games_of(tmp_path / "shown/run", "home")[0]
    playing, building = json.loads(game["remarks"][0]["text"])
    reachable = {"own file", "write tmp", "allowed"} if confined else set(playing)
    assert {name for name in playing if playing[name]} == reachable
    assert {name for name in building if building[name]} == (reachable | {"write own folder"}) - {"run"}


@pytest.mark.heavy
@pytest.mark.usefixtures("bubblewrap")
def test_a_confined_bot_and_its_daemon_stand_still_while_the_opponent_thinks():
    def ticks_while_waiting(out, *flags):
        bots = [f"ticker={NOSY} tick", mock("think", 0.15)]
        sphinx("match", *bots, "--games", 2, "--max-rounds", 2, "--seed", 1, "-j", 2, "--out", out, *flags)
        game = logged_games(out)[0]
        before, after = (
            [int(play[3][0]) for play in turn["plays"] if play[3:]] for turn in game["turns"][::2]
        )
        opponents_questions = sum(len(play) > 1 for play in game["turns"][1]["plays"])
        return (after[0] - before[-1]) / (15 * opponents_questions)

    assert ticks_while_waiting("confined", "--sandbox") < 0.2 < ticks_while_waiting("free")


@pytest.mark.heavy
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


@pytest.mark.heavy
@pytest.mark.usefixtures("bubblewrap")
def test_the_example_contest_builds_and_plays_every_starter_confined_and_within_its_memory():
    for tool in ("cc", "node", "rustc", "javac"):
        require_tool(tool)
    for folder in ("bots", "tournaments"):
        shutil.copytree(ROOT / folder, folder)
    flags = ["--games", 2, "--gauntlet", "house", "--memory", 200, "--json"]
    table = json.loads(sphinx("tournament", "tournaments/contest.toml", *flags).stdout)["standings"]
    assert [row["forfeits"] for row in table] == [0] * 7


def test_without_bubblewrap_the_sandbox_is_refused_with_the_way_to_get_it(tmp_path):
    message = sphinx("match", "random", "random", "--sandbox", env={"PATH": str(tmp_path)}, expect=2).stderr
    assert {"linux": "apt install bubblewrap", "win32": "WSL"}.get(sys.platform, "only on Linux") in message
    assert not Path("runs").exists()


def fake_bubblewrap(script, monkeypatch):
    Path("bwrap").write_text(f"#!/bin/sh\n{script}\n")
    Path("bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    return open_sandbox.__wrapped__()


@LINUX_ONLY
@pytest.mark.parametrize(
    ("error", "advice", "wrong_advice"),
    [
        ("bwrap: setting up uid map: Permission denied", "bwrap-userns-restrict", "/proc"),
        ("bwrap: Can't mount proc on /newroot/proc: Operation not permitted", "masked", "user namespaces"),
    ],
)
def test_a_bubblewrap_that_cannot_confine_is_refused_with_the_cause(error, advice, wrong_advice, monkeypatch):
    with pytest.raises(InputError) as refusal:
        fake_bubblewrap(f'echo "{error}" >&2; exit 1', monkeypatch)
    assert [words in str(refusal.value) for words in (error, advice, wrong_advice)] == [True, True, False]


@pytest.mark.usefixtures("bubblewrap")
def test_a_setuid_bubblewrap_confines_without_a_limit_on_tmp_and_says_so(monkeypatch):
    refuse_size = 'case "$*" in *--size*) echo "bwrap: The --size option is not permitted" >&2; exit 1;; esac'
    sandbox = fake_bubblewrap(f'{refuse_size}\nexec {shutil.which("bwrap")} "$@"', monkeypatch)
    nothing = Confinement(shown=frozenset(), covered=frozenset(), folder=None, may_write_folder=False, env={})
    assert collect_output(sandbox.spawn(["/bin/pwd"], nothing, None), 30, 100) == (0, b"/tmp\n")
    assert "no limit" in sandbox.warnings[0]


@pytest.mark.usefixtures("bubblewrap")
def test_a_confined_bot_has_a_user():
    bot = bot_folder("ada") / "bot.py"
    asks = "import getpass, os, pwd\nassert getpass.getuser() == pwd.getpwuid(os.getuid()).pw_name == 'bot'\n"
    bot.write_text(asks + bot.read_text())
    with Launcher(Settings(sandbox=True)) as launcher:
        assert launcher.prepare(resolve_bots(["ada"])[0]).id_name.endswith("mock")


@pytest.mark.usefixtures("bubblewrap")
def test_a_failed_start_names_a_readable_path_that_is_missing(tmp_path):
    entrant = evolve(resolve_bots([mock("dead-on-arrival")])[0], readable=(str(tmp_path / "wieghts.bin"),))
    with Launcher(Settings(sandbox=True)) as launcher, pytest.raises(BrokenBot, match="bin does not exist"):
        launcher.prepare(entrant)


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
def test_an_opponent_that_is_installed_beside_python_does_not_get_python_hidden():
    installed = shlex.join([str(Path(sys.executable).with_name("sphinx")), "bot", "random"])
    flags = ["--games", 2, "--max-rounds", 1, "--sandbox", "--out", "run"]
    sphinx("match", installed, "greedy", *flags, env={"PATH": str(Path(shutil.which("bwrap")).parent)})
    assert [game["forfeits"] for game in logged_games("run")] == [[], []]
