"""Runs that pass between Linux and Windows CPython under Wine. `.ci/try-windows` runs these."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from archives import files_in
from mocks import MOCK, entering, lines_in, untimed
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
    """Return the live processes that run in the folder, or whose command line names it."""

    def is_in_folder(facts):
        command = " ".join(facts["cmdline"] or [])
        return windows_path(folder) in command or Path(facts["cwd"] or "").is_relative_to(
            Path(folder).resolve()
        )

    found = psutil.process_iter(["cmdline", "cwd"])
    return [process for process in found if is_in_folder(process.info)]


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
    return entering(*bots)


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
    flags = entering("CON=master", "a:b?*=planner", "Zoë=greedy")
    flags += ["--games", 2, "--seed", 7, "--no-clock", "--start-timeout", 600, "-j", 1]
    sphinx("tournament", *flags, "--out", "linux")
    on_windows("tournament", *flags, "--out", "windows")
    assert untimed("linux") == untimed("windows")
    assert files_in("linux").keys() - {".lock"} == files_in("windows").keys()
    assert "6 games verified" in on_windows("verify", "linux")
    assert on_windows("standings", "linux", "--csv") == sphinx("standings", "linux", "--csv").stdout
    on_windows("report", "linux", "--out", "pages from windows")
    sphinx("report", "linux", "--out", "pages from linux")
    assert files_in("pages from windows") == files_in("pages from linux")
    assert on_windows("perft") == sphinx("perft").stdout


def test_ctrl_c_stops_a_run_with_its_bots_and_linux_finishes_it():
    flags = ["--games", 2, "--max-rounds", 1, "--no-clock", "--start-timeout", 600, "-j", 1, "--out", "run"]
    Path("stalls").mkdir()
    shutil.copy(MOCK, "stalls/bot.py")
    Path("stalls/bot.toml").write_text("run = 'python3 bot.py stall-once pids'\nwrites = ['pids']")
    store = Path(os.environ["XDG_STATE_HOME"])  # the bot runs in its copy, which lies there
    with start_on_windows("match", "stalls", "random", *flags) as runner:
        try:
            wait_until(lambda: runner.poll() or any(map(lines_in, store.rglob("pids"))), 300)
            runner.send_signal(signal.SIGINT)  # Wine turns this into Ctrl-C
            stderr = runner.communicate(timeout=300)[1].decode()
        finally:
            runner.kill()
    assert (runner.returncode, "sphinx resume run" in stderr) == (130, True), stderr
    assert not processes_in(store)
    assert lines_in("stalls/pids") == 1
    sphinx("resume", "run")
    assert "2 games verified" in sphinx("verify", "run").stdout
