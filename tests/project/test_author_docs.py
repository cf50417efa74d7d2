"""The commands of the tutorial and of docs/writing-bots.md, typed as a reader would type them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from doc_blocks import blocks
from sphinx_cli.check.checklist import ITEMS
from sphinx_cli.files.bot_file import read_bot_file
from support import ROOT, SPHINX, sphinx


def type_in(commands):
    prelude = f'sphinx() {{ {shlex.join(SPHINX)} "$@"; }}\n'
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", prelude + commands],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == ("# exits with 1" in commands), done.stdout + done.stderr
    return done


@pytest.mark.heavy
def test_the_tutorial():
    output = ""
    page = (ROOT / "docs/tutorial.md").read_text()
    for language, text in re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", page):
        if language == "sh":
            # The tuning takes minutes, so it is cut short.
            output = type_in(re.sub(r"--games \d{4}", "--games 2 --check-games 2", text)).stdout
        elif language == "diff":
            lines, source = text.splitlines(keepends=True), Path("mybot/bot.py")
            old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
            assert source.read_text().count(old) == 1
            source.write_text(source.read_text().replace(old, new))
        elif language == "text":
            assert " ".join(text.split()) in " ".join(output.split())
    assert "Tuned mybot" in output


@pytest.mark.heavy
def test_the_debugging_commands():
    sphinx("new-bot", "mybot")
    live, _, again = map(type_in, blocks("docs/writing-bots.md", "sh"))
    assert "mybot > go time" in live.stderr and "mybot < bestmove" in live.stderr
    sent = Path("game.txt").read_text()
    played = re.findall(r"(?m)^go .*\nplay 1 (\S+)", sent)
    assert played and again.stdout.splitlines() == ["sphinxok", "readyok", *(f"bestmove {a}" for a in played)]


@pytest.mark.heavy
def test_the_first_commands_on_versions():
    done = type_in(blocks("docs/versions.md", "sh")[0].replace("sphinx match", "sphinx match --games 2 -j 1"))
    assert "mybot is version 2 and mybot@last is version 1" in done.stderr
    assert "changed bot.py" in done.stdout


def test_the_example_bot_file_is_read():
    Path("bot.toml").write_text(blocks("docs/writing-bots.md", "toml")[0])
    bot = read_bot_file(Path("bot.toml"))
    assert (bot.run, bot.options, bot.env) == (("./bot", "--quiet"), {"Depth": "3"}, {"OMP_NUM_THREADS": "1"})


def test_every_item_of_the_check_is_described():
    table = (ROOT / "docs/writing-bots.md").read_text().split("| Item |")[1].split("\n\n")[0]
    described = [name for cell in re.findall(r"(?m)^\| (.*?) \|", table) for name in cell.split(", ")]
    assert described == [item.name for item in ITEMS]
