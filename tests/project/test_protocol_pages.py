"""What protocol/ shows a bot author is what the referee does."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from doc_blocks import blocks
from sphinx_cli.kit import load_board
from support import ROOT, logged_games, sphinx

PROTOCOL = ROOT / "protocol"
TRANSCRIPTS = PROTOCOL / "transcripts"


def test_the_opening_shell_bot_passes_the_check_and_plays():
    bot, commands = blocks("protocol/README.md", "sh")[:2]
    assert len(bot.splitlines()) <= 10
    Path("first.sh").write_text(bot)
    check, match = (sphinx(*shlex.split(command)[1:]) for command in commands.splitlines())
    assert "first passed." in check.stdout and "first" in match.stdout
    [run] = Path("runs").iterdir()
    assert [game["forfeits"] for game in logged_games(run)] == [[], []]


@pytest.mark.parametrize("name", sorted(path.name for path in TRANSCRIPTS.glob("*.txt")))
def test_the_referee_says_what_a_transcript_says(name):
    lines = (TRANSCRIPTS / name).read_text().splitlines()
    flags, expected = lines[2].split()[1:], "\n".join(lines[3:])
    players, seat = map(int, re.search(r"newgame players (\d) seat (\d)", expected).groups())
    parrot = shlex.join(
        [
            sys.executable,
            "-I",
            "-S",
            str(ROOT / "tests/support/parrot_bot.py"),
            str(TRANSCRIPTS / name),
            "said",
        ]
    )
    bots = [f"{'example' if number == seat else 'rival'}={parrot}" for number in range(1, players + 1)]
    shutil.copy(TRANSCRIPTS / "small.toml", ".")
    sphinx("match", *bots, *flags, "--games", 1, "--no-duplicate", "--margin", 60_000, "-j1")

    def without_time_left(text):
        return re.sub(r"go time \d+", "go time T", text).splitlines()

    assert without_time_left(Path("said").read_text()) == without_time_left(expected)


def test_the_transcripts_show_every_line_of_a_game():
    shown = {line.split()[1] for path in TRANSCRIPTS.glob("*.txt") for line in path.read_text().splitlines()}
    lines = "sphinx id option sphinxok setoption newgame board isready readyok view go info bestmove gameover"
    assert shown >= {
        *lines.split(),
        "roll",
        "play",
        "stole",
        "return",
        "stop",
        "door",
        "seen",
        "wrong",
        "out",
    }


def test_the_pages_quote_the_files_truly():
    assert blocks("protocol/README.md", "text")[0] in (TRANSCRIPTS / "two-seats.txt").read_text()
    assert blocks("protocol/vectors.md", "text")[0] in (PROTOCOL / "vectors.txt").read_text()


def test_the_rules_page_has_each_ruling_and_the_classic_board():
    page, board = (PROTOCOL / "rules.md").read_text(), load_board()
    assert re.findall(r"(?m)^> \*\*Ruling (\d+)\.\*\*", page) == [str(number) for number in range(1, 13)]
    row = dict(re.findall(r"(?m)^\| ([\w ]+) \| (.*) \|$", page))
    assert row["Gate"] == str(board.gate)
    assert row["Special die"] == ", ".join(map(str, board.special_die))
    assert row["Mummy hands"] == ", ".join(map(str, board.mummies))
    assert row["Doors"] == ", ".join(f"{outer}:{inner}" for outer, inner in board.doors)
    cards = re.findall(r"(\w+) (\d+), (\d+)", row["Cards"])
    assert sorted((int(square), colour) for colour, *squares in cards for square in squares) == list(
        board.cards
    )
