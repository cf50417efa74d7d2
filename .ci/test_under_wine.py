"""Whole commands in Windows CPython under Wine, checked from Linux. `.ci/try-windows` runs these."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from mocks import MOCK, lines_in, untimed
from support import ROOT, logged_games, sphinx, wait_until

WINE_PYTHON = ROOT / ".ci" / "wine-python"
WELL_BEHAVED = ["compiled", "batch", "python-starter", "greedy", "fill-stderr", "ignore-quit"]
FAULTY = {"crash": "crash", "hog": "crash", "illegal": "illegal", "never-reads": "timeout"}


@pytest.fixture(autouse=True)
def folder_with_spaces(tmp_path, monkeypatch):
    (tmp_path / "Zoë's contest").mkdir()
    monkeypatch.chdir(tmp_path / "Zoë's contest")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")  # Wine takes the encoding of file names from this
    for kind in ("STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind))


def start_on_windows(*args):
    user_folders = {name: windows_path(os.environ[name]) for name in ("XDG_STATE_HOME", "XDG_CACHE_HOME")}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [WINE_PYTHON, "-m", "sphinx_cli", *map(str, args)]
    return subprocess.Popen(command, env=os.environ | user_folders, **pipes)


def on_windows(*args, expect=0, input=""):
    """Run a command, and return its stdout, or if it is expected to fail its stderr."""
    with start_on_windows(*args) as process:
        try:
            stdout, stderr = (text.decode() for text in process.communicate(input.encode(), timeout=600))
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in stderr) == (expect, False), stdout + stderr
    assert "\r" not in stdout
    return stderr if expect else stdout


def windows_path(path):
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


def processes_in(folder):
    """Return the live processes whose command line names the folder, as those of the bots in it do."""
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if windows_path(folder) in " ".join(process.info["cmdline"] or [])]


def enter_bots():
    """Write bots of every kind that Windows can start, and return the flags that enter them."""
    Path("my bots").mkdir()
    shutil.copy(MOCK, "my bots/mock.py")
    shutil.copytree(ROOT / "bots/python", "my bots/starter")  # its bot.toml says `python3`
    compiler = ["x86_64-w64-mingw32-gcc", "-o", "my bots/compiled.exe", ROOT / "bots/c/bot.c"]
    subprocess.run(compiler, check=True)
    Path("my bots/batch.bat").write_bytes(b'@python "%~dp0mock.py" plain\r\n')
    mock = windows_path("my bots/mock.py")
    bots = [windows_path("my bots/compiled.exe"), "my bots\\batch.bat", ".\\my bots\\starter", "greedy"]
    bots += [f'{habit}=python3 -S "{mock}" {habit} pids' for habit in [*WELL_BEHAVED[4:], *FAULTY]]
    return [word for bot in bots for word in ("--bot", bot)]


def test_a_tournament_with_faulty_bots_is_killed_resumed_and_verified_on_linux():
    flags = ["--bot", "random", "--gauntlet", "random", "--games", 4, "--max-rounds", 3, "--seed", 1, "-j", 2]
    flags += ["--no-clock", "--ready-timeout", 5, "--start-timeout", 60, "--memory", 150, "--out", "my run"]
    with start_on_windows("tournament", *enter_bots(), *flags) as runner:
        try:
            wait_until(
                lambda: runner.poll() or (lines_in("my run/games.jsonl") and processes_in("my bots")), 300
            )
            assert runner.poll() is None, runner.stderr.read().decode()
        finally:
            runner.kill()
    wait_until(lambda: not processes_in("my bots"))
    assert 0 < lines_in("my run/games.jsonl") < 40
    on_windows("resume", windows_path("my run"))
    assert not processes_in("my bots")

    assert "40 games verified" in sphinx("verify", "my run").stdout
    sphinx("report", "my run")
    reasons = {name: [] for name in ["random", *WELL_BEHAVED, *FAULTY]}
    for game in logged_games("my run"):
        for forfeit in game["forfeits"]:
            reasons[game["seats"][forfeit["seat"] - 1]].append(forfeit["reason"])
    assert {name: found for name, found in reasons.items() if found} == {
        name: [reason] * 4 for name, reason in FAULTY.items()
    }
    assert not [path for path in Path("my run").glob("*.json*") if b"\r" in path.read_bytes()]


def test_both_systems_play_the_same_games_and_read_each_others_runs():
    flags = [
        "--bot",
        "CON=master",
        "--bot",
        "a:b?*=planner",
        "--bot",
        "Zoë=greedy",
        "--games",
        2,
        "--seed",
        7,
    ]
    sphinx("tournament", *flags, "--out", "linux")
    on_windows("tournament", *flags, "--out", "windows")
    assert untimed("linux") == untimed("windows")
    assert sorted(os.listdir("linux")) == sorted(os.listdir("windows"))  # noqa: PTH208
    assert "6 games verified" in on_windows("verify", "linux")
    assert on_windows("standings", "linux", "--csv") == sphinx("standings", "linux", "--csv").stdout
    on_windows("report", "linux", "--out", "pages from windows")
    sphinx("report", "linux", "--out", "pages from linux")
    assert files_in("pages from windows") == files_in("pages from linux")


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_commands_of_a_bot_author():
    on_windows("new-bot", "my bot", "--lang", "python", "--search")
    on_windows("check", "my bot")
    table = json.loads(on_windows("match", "my bot", "greedy", "--games", 2, "--out", "run", "--json"))
    assert [row["forfeits"] for row in table["standings"]] == [0, 0]
    assert "greedy" in on_windows("replay", "run", 1, "--plain")
    assert json.loads(on_windows("analyse", "run", "--json"))
    assert json.loads(on_windows("ask", "run", 1, 1, "--json"))
    on_windows("forfeits", "run")
    assert on_windows("perft") == sphinx("perft").stdout
    assert "sphinxok\n" in on_windows("bot", "master", input="sphinx 1\nquit\n")
    assert "WSL" in on_windows("match", "random", "random", "--sandbox", expect=2)


def test_a_game_is_played_left_and_continued():
    on_windows("play", "master", "--plain", "--seed", 1, "--max-rounds", 3, "--out", "game", input="1\r\n")
    assert lines_in("game/games.jsonl") == 0
    on_windows("play", "--continue", "--plain", input="1\r\n" * 100)
    assert "1 game verified" in sphinx("verify", "game").stdout
