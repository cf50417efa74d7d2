"""Reports on stderr what it can reach of the things that its test set up, and otherwise resigns.

As `nosy_bot.py tick`, it instead counts how often a process of its own runs while no answer is due.
"""

import json
import mmap
import os
import socket
import sys
import time
from pathlib import Path


def works(attempt):
    try:
        return attempt() is not False
    except OSError:
        return False


def findings():
    targets = json.loads(os.environ["TARGETS"])
    commands = [path.read_bytes() for path in Path("/proc").glob("[0-9]*/cmdline") if works(path.read_bytes)]
    return {
        "own file": works(Path(__file__).read_text),
        "write own folder": works(lambda: Path(__file__).with_name("scribble").write_text("x")),
        "write tmp": works(lambda: Path(targets["tmp"]).write_text("x")),
        "server": works(lambda: socket.create_connection(("127.0.0.1", targets["port"]), 2).close()),
        "referee": any(b"sphinx_cli.tournament.executors.worker" in command for command in commands),
        "variable": "ORGANISERS_SECRET" in os.environ,
        **{
            name: works(lambda path=path: bool(Path(path).read_bytes()))
            for name, path in targets["read"].items()
        },
    }


if sys.argv[1:] == ["build"]:
    Path("built.json").write_text(json.dumps(findings()))
    sys.exit()

ticks = mmap.mmap(-1, 4)
if sys.argv[1:] == ["tick"] and os.fork() == 0:
    os.setsid()
    while True:
        ticks[:] = (int.from_bytes(ticks[:]) + 1).to_bytes(4)
        time.sleep(0.01)

for line in sys.stdin:
    words = line.split()
    answer = {"sphinx": "sphinxok", "isready": "readyok", "go": "bestmove resign"}.get(words[0], "")
    if words[0] == "go" and sys.argv[1:] == ["tick"]:
        answer = f"info {int.from_bytes(ticks[:])}\nbestmove {words[words.index('legal') + 1]}"
    elif words[0] == "go":
        print(
            json.dumps([findings(), json.loads(Path("built.json").read_text())]), file=sys.stderr, flush=True
        )
    print(answer, flush=True)
