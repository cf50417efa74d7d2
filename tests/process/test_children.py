"""Child processes as a program that embeds Sphinx meets them. The same tests run on every system."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from mocks import MOCK, is_running, lines_in, mock, started
from sphinx_cli.entrants.resolve import resolve_bots
from sphinx_cli.process.children import collect_output, spawn
from sphinx_cli.records.run import Settings
from sphinx_cli.referee.handshake import shake_hands
from sphinx_cli.referee.launcher import Launcher
from support import wait_until
from tools_needed import LINUX_ONLY, require_tool

PYTHON = [sys.executable, "-I", "-S", "-c"]


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=LINUX_ONLY)])
def test_a_bot_outlives_the_thread_that_started_it(sandbox):
    if sandbox:
        require_tool("bwrap")

    def start():
        process = launcher.start(resolve_bots([mock()])[0])
        shake_hands(process, 30_000)
        return process

    with Launcher(Settings(sandbox=sandbox)) as launcher:
        with ThreadPoolExecutor(1) as thread:
            process = thread.submit(start).result()
        assert process.exit_status(0.1) is None
        assert shake_hands(process, 30_000).name.endswith("mock")


def test_a_launcher_ends_its_bots_daemons_and_none_of_its_callers_children(tmp_path):
    own_session = {"start_new_session": True}
    with (
        subprocess.Popen([*PYTHON, "input()"], stdin=subprocess.PIPE, **own_session) as running,
        subprocess.Popen([*PYTHON, "raise SystemExit(7)"], **own_session) as finished,
    ):
        with Launcher(Settings(memory_mb=500, quit_timeout_ms=200)) as launcher:
            launcher.prepare(resolve_bots([mock("ignore-quit", tmp_path / "pids")])[0])
        assert [is_running(pid) for pid in Path("pids").read_text().split()] == [False] * 3
        running.communicate(b"\n")
        assert (running.returncode, finished.wait()) == (0, 7)


def test_no_bot_or_daemon_outlives_a_runner_that_is_killed(tmp_path):
    flags = ["--no-clock", "--start-timeout", 300, "-j", 1]
    with started("match", mock("think-long", tmp_path / "pids"), mock(), *flags) as runner:
        wait_until(lambda: lines_in("pids") == 3, 300)
        runner.kill()
        wait_until(lambda: not any(map(is_running, Path("pids").read_text().split())))


def test_a_child_that_never_reads_blocks_no_call_and_gets_everything_when_it_does():
    counter = """
import os, sys, time
while not os.path.exists("go"):
    time.sleep(0.01)
print(len(sys.stdin.buffer.read()))
"""
    child = spawn([*PYTHON, counter])
    try:
        assert not child.has_unread_input()
        child.send(b"x")
        assert (child.has_unread_input(), child.unsent) == (True, b"")
        assert child.exchange(b"\n" * 999_999, 1) == b""
        assert child.unsent
        Path("go").touch()
        wait_until(lambda: child.receive(10) and not child.unsent)
        status, output = collect_output(child, 30, 100)
        assert (status, int(output)) == (0, 1_000_000)
    finally:
        child.end()


def test_what_a_thread_sent_arrives_after_that_thread_has_ended():
    child = spawn([*PYTHON, "import time; time.sleep(0.3); print(input(), input())"])
    for line in (b"one\n", b"two\n"):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(child.send, line)
    status, output = collect_output(child, 30, 100)
    assert (status, output.split()) == (0, [b"one", b"two"])


def test_output_is_collected_up_to_a_cap_and_a_deadline():
    flood = "import sys; sys.stderr.write('x' * 999_999); sys.exit(3)"
    assert collect_output(spawn([*PYTHON, flood], stderr=subprocess.STDOUT), 30, 5) == (3, b"xxxxx")
    sleeper = spawn([*PYTHON, "import time; time.sleep(600)"])
    assert collect_output(sleeper, 0.05, 5) == (None, b"")
    assert not is_running(sleeper.pid)


def test_a_suspended_child_stands_still_with_its_daemon(tmp_path):
    ticker = "import time\nwhile True: open('ticks', 'a').write('\\n'); time.sleep(0.002)"
    detach = MOCK.read_text().partition("def leave_children")[0] + f"detach({ticker!r}); forever()"
    child = spawn([*PYTHON, detach, "", "pids"])
    try:
        wait_until(lambda: lines_in("ticks") and lines_in("pids"))
        child.suspend()
        time.sleep(0.05)
        ticks = lines_in("ticks")
        time.sleep(0.1)
        assert lines_in("ticks") == ticks
        child.resume()
        wait_until(lambda: lines_in("ticks") > ticks)
    finally:
        child.end()


@LINUX_ONLY
def test_a_worker_looks_only_at_its_own_descendants():
    worker = """
from sphinx_cli.process.children import adopt_orphans, processes_of, spawn
from sphinx_cli.process.posix.kernel import KERNEL
adopt_orphans()
child = spawn(["sleep", "60"])
(process,) = processes_of([child])[child]
assert KERNEL.possible_descendants() == [child.pid] == [process.pid]
"""
    subprocess.run([sys.executable, "-c", worker], env=os.environ | {"SPHINX_PORTABLE_POSIX": ""}, check=True)


@LINUX_ONLY
def test_a_worker_leaves_no_zombie_of_a_confined_bot_and_takes_no_other_childs_status():
    require_tool("bwrap")
    worker = """
import os, subprocess, psutil
from sphinx_cli.process.children import adopt_orphans
from sphinx_cli.process.sandbox import Confinement, open_sandbox
adopt_orphans()
other = subprocess.Popen(["sh", "-c", "exit 7"])
os.waitid(os.P_PID, other.pid, os.WEXITED | os.WNOWAIT)
nothing = Confinement(shown=frozenset(), covered=frozenset(), folder=None, may_write_folder=False, env={})
bot = open_sandbox().spawn(["sh", "-c", "echo started; sleep 60"], nothing, None)
assert bot.receive(60_000)[0] == b"started\\n"
bot.end()
assert [child.pid for child in psutil.Process().children()] == [other.pid]
assert other.wait() == 7
"""
    subprocess.run([sys.executable, "-c", worker], env=os.environ | {"SPHINX_PORTABLE_POSIX": ""}, check=True)


def test_a_program_that_cannot_start_leaves_nothing_open():
    count_open = psutil.Process().num_handles if psutil.WINDOWS else psutil.Process().num_fds
    before = count_open()
    for _ in range(20):
        with pytest.raises(FileNotFoundError):
            spawn([str(Path("missing").absolute())])
    assert count_open() < before + 20
