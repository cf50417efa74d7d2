"""Entering `mock_bot.py` in real runs, and looking at what became of it."""

import json
import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

from support import ROOT, SPHINX, logged_games

MOCK = ROOT / "tests" / "support" / "mock_bot.py"


def mock_command(habit="plain", argument=""):
    return shlex.join([sys.executable, "-I", "-S", str(MOCK), habit, str(argument)])


def mock(habit="plain", argument="", name=None):
    return f"{name or habit}={mock_command(habit, argument)}"


def entering(*bots):
    return [word for bot in bots for word in ("--bot", bot)]


def bot_folder(path, habit="plain", extra=""):
    """A folder bot with its own copy of the mock."""
    path = Path(path)
    path.mkdir(parents=True)
    (path / "bot.py").write_bytes(MOCK.read_bytes())
    (path / "bot.toml").write_text(f'run = "bot.py {habit}"\n{extra}', encoding="utf-8")
    return path


def games_of(folder, name):
    """Each game of one bot, with its seat."""
    return [(game, game["seats"].index(name) + 1) for game in logged_games(folder) if name in game["seats"]]


def untimed(folder):
    """The games of a run without what the clock decides."""
    return [
        (
            game["game"],
            game["seats"],
            game["result"],
            [play[0] for turn in game["turns"] for play in turn["plays"]],
        )
        for game in logged_games(folder)
    ]


def cut_log(folder, keep):
    """Make the folder look as if its run had been stopped after its first `keep` games."""
    log = Path(folder, "games.jsonl")
    log.write_text("".join(json.dumps(game) + "\n" for game in logged_games(folder)[:keep]))
    Path(folder, "finished.json").unlink()


def lines_in(path):
    return Path(path).read_bytes().count(b"\n") if Path(path).exists() else 0


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def started(*args, **options):
    """The command, running in a process group of its own, as at a terminal."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    group = (
        {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        if psutil.WINDOWS
        else {"start_new_session": True}
    )
    with subprocess.Popen([*SPHINX, *map(str, args)], **group, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def interrupt(process):
    """Press Ctrl-C for a command from `started`. Windows can send only Ctrl-Break to one group."""
    if psutil.WINDOWS:
        process.send_signal(signal.CTRL_BREAK_EVENT)
    else:
        os.killpg(process.pid, signal.SIGINT)


def write(files):
    """Write each text to its path, and make the folders on the way."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
