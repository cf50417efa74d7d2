"""The referee, checked word for word by a bot with rules of its own."""

import collections
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, logged_games, sphinx

AUDITOR = [sys.executable, "-I", "-S", str(ROOT / "tests" / "support" / "auditor_bot.py"), "report.jsonl"]
SMALL_BOARD = ROOT / "protocol" / "transcripts" / "small.toml"
ON_ANY_BOARD = {
    "move", "enter", "swap", "steal", "take", "peek", "skip", "guess", "unasked", "return", "door",
    "carried", "no second steal", "no second look", "wrong", "wrong, with a swap owed", "draw", "out",
}  # fmt: skip


def audit(bots, games, *flags):
    """Play the auditors among `bots`, and count the rules that came up."""
    words = [shlex.join(AUDITOR) if bot == "auditor" else bot for bot in bots]
    sphinx(
        "match", *words, "--games", games, "--seed", "audit", "--no-duplicate", "-j1", "--out", "run", *flags
    )
    reports = [json.loads(line) for line in Path("report.jsonl").read_text().splitlines()]
    assert [report for report in reports if "difference" in report] == []
    assert len(reports) == games * bots.count("auditor")
    return sum((collections.Counter(report["met"]) for report in reports), collections.Counter())


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("seats", "games", "clock"), [(2, 20, "--no-clock"), (3, 12, "--tc=99+1"), (4, 8, "--movetime=9999")]
)
def test_the_classic_board(seats, games, clock):
    met = audit(["auditor"] * seats, games, "--max-rounds", 30, clock)
    assert ON_ANY_BOARD - set(met) == set()
    assert {forfeit["reason"] for game in logged_games("run") for forfeit in game["forfeits"]} == {"resign"}


@pytest.mark.heavy
@pytest.mark.parametrize(("seats", "games"), [(2, 30), (3, 18), (4, 12)])
def test_a_small_board(seats, games):
    met = audit(["auditor"] * seats, games, "--max-rounds", 20, "--no-clock", "--board", SMALL_BOARD)
    assert {*ON_ANY_BOARD, "win", "pass", "enter barred by a card square"} - set(met) == set()


def test_rivals_that_fail_before_and_during_the_game():
    Path("early.sh").write_text("read line; echo sphinxok; read line; read line; read line\n")
    Path("late.sh").write_text(
        "while read word rest; do case $word in\n"
        "sphinx) echo sphinxok;; isready) echo readyok;; go) echo bestmove fly;; esac; done\n"
    )
    met = audit(["auditor", "early.sh", "late.sh"], 6, "--no-clock")
    assert met["out before the first roll"] == met["last one left"] == 6


def test_the_auditor_notices_a_wrong_word():
    transcript = (SMALL_BOARD.parent / "two-seats.txt").read_text().splitlines(keepends=True)
    sent = "".join(line[2:] for line in transcript if line.startswith("> ") and "setoption" not in line)
    for true, false in [("legal move:+", "legal move:-"), ("peeked no", "peeked yes"), ("roll 1", "roll 2")]:
        done = subprocess.run(AUDITOR, input=sent.replace(true, false, 1), capture_output=True, text=True)
        assert done.returncode == 1
        assert "DIFFERENCE" in done.stderr and false in done.stderr
