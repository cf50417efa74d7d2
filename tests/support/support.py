"""What many tests share: running the real command, and reading what it wrote."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SPHINX = [sys.executable, "-P", "-m", "sphinx_cli"]


def has_own_traceback(text):
    """Whether Sphinx itself crashed. A bot's traceback, which Sphinx quotes, does not pass through `cli`."""
    return bool(re.search(r'sphinx_cli[/\\]cli[/\\]__init__\.py", line', text))


def sphinx(*args, cwd=None, expect=0, env=None, input="", timeout=120):
    """Run the command to its end. `expect=None` accepts any exit code; a traceback is never accepted."""
    done = subprocess.run(
        [*SPHINX, *map(str, args)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )
    assert not has_own_traceback(done.stderr), done.stderr
    assert expect is None or done.returncode == expect, (
        f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    )
    return done


def logged_games(folder):
    """The records of a run, in schedule order."""
    lines = (Path(folder) / "games.jsonl").read_bytes().splitlines()
    return sorted(map(json.loads, lines), key=lambda record: record["game"])


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result
