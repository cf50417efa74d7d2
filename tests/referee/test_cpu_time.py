"""A timeout says whether the bot was slow or the machine was busy."""

import subprocess
import sys

from in_process import invoke
from mocks import mock
from sphinx_cli.process import system
from sphinx_cli.records.game import was_starved
from support import logged_games
from tools_needed import LINUX_ONLY


def timeout_of(habit):
    flags = ["--games", 2, "--max-rounds", 1, "--movetime", 200, "-j", 1, "--out", "run"]
    done = invoke("match", mock(habit), mock(), *flags)
    return logged_games("run")[0]["forfeits"][0], done.stderr


def test_a_bot_that_sleeps_got_no_cpu_time():
    forfeit, _ = timeout_of("silent")
    assert forfeit["cpu_ms"] < forfeit["wall_ms"] / 4
    assert f"it got {forfeit['cpu_ms']} ms of CPU time" in forfeit["message"]


@LINUX_ONLY
def test_a_bot_that_shares_its_core_is_starved_and_the_run_warns_once():
    with system.pinned(1):
        # In a session of its own, as a bot is: Linux shares a core out between sessions.
        rival = subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"], start_new_session=True)
        try:
            forfeit, stderr = timeout_of("spin")
        finally:
            rival.kill()
            rival.wait()
    assert 0 < forfeit["cpu_ms"] < forfeit["wall_ms"]
    assert was_starved(forfeit)
    assert stderr.count("starved of CPU time") == 1
