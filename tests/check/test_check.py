"""`sphinx check` passes sound bots, and reports each mistake under the right item with the right fix."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from in_process import invoke
from sphinx_cli.check.checklist import ITEMS
from sphinx_cli.check.report import check_bot
from sphinx_cli.entrants.resolve import resolve_bots
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.records.run import Settings
from sphinx_cli.wire.options import read_declaration
from support import ROOT, sphinx
from tools_needed import require_tool

BOT = [sys.executable, "-I", "-S", str(ROOT / "tests" / "support" / "faulty_author_bot.py")]
NAMES = [item.name for item in ITEMS]

# A bot's mistakes, and for each item that they must fail, words of its diagnosis.
MISTAKES = {
    "import-error": {"handshake": ["exited with status 1", "> sphinx 1", r"| No module named \x1b[31mnumpy"]},
    "silent": {"handshake": ["Came back: nothing", "Answer every `sphinx` line with a `sphinxok` line"]},
    "stderr": {"handshake": ["| sphinxok", "to stdout, not to stderr"]},
    "no-newline": {"handshake": ["< id name faultysphinxok", "End each line with a newline"]},
    "no-flush": {"flushing": ["`sphinxok` came only after its input was closed", "Flush stdout"]},
    "no-flush-bestmove": {"flushing": ["`bestmove` came only after", "> go time", "Flush stdout"]},
    "uci": {"handshake": ["as a chess engine does", "answer `sphinx 1` with `sphinxok`"]},
    "no-sign": {"2 seats": ["legal move:+2", "< bestmove move:2", "exactly as it stands"]},
    "twice": {"2 seats": ["exactly one `bestmove` for each `go`"]},
    "two-seats spends-all known-options-only": {
        "3 seats": ["| AssertionError: lost track", "an entry for each seat"],
        "4 seats": ["| IndexError", "four entries"],
        "a seat that goes out": [],
        "keeping to the clock": ["It answered after", "must last for the whole game"],
        "options": ["| AssertionError: unknown option", "ignore a name that you lack"],
    },
    "nobody-out colon short-buffer classic-only slow bad-option strict positional no-quit no-eof": {
        "a seat that goes out": [" at 3,0,-,0 ", "`-`, not a number"],
        "every kind of question": [" pass ", "| AssertionError: no colon", "have no colon"],
        "the longest legal line": ["legal guess:red:orange:yellow", "120 actions"],
        "another board": ["> board gate 21", "from each game's `board` line"],
        "keeping to the clock": ["ms, and had 200 ms", "> go movetime 200"],
        "options": ["default 30 min 1 max 9` cannot be used: its default must be at most 9"],
        "unknown lines": ["> sponsor Café du Nil", "Ignore a line whose first word"],
        "unknown keys": ["> view torch lit seat 1", "find keys by name"],
        "quit": ["still running 1 s after `quit`", "> quit", "Exit when"],
        "end of input": ["still running 1 s after the end of its input", "end of file"],
    },
    "one-game needs-a-clock": {
        "keeping to the clock": ["> go legal", "or neither"],
        "a second game": ["A fresh process played the same game", "Keep running after `gameover`"],
    },
}
SILENCES = ("silent", "stderr", "no-newline", "no-flush", "no-flush-bestmove")


def marked(mark, output):
    return re.findall(rf"(?m)^  {mark} +(.*?)(?: \(.*\))?$", output)


@pytest.mark.heavy
@pytest.mark.parametrize("bot", [*BUILTIN_NAMES, shlex.join(BOT)], ids=[*BUILTIN_NAMES, "tracks the events"])
def test_a_sound_bot_passes(bot):
    assert marked("ok", invoke("check", bot).stdout) == NAMES


@pytest.mark.heavy
@pytest.mark.parametrize("flaws", MISTAKES)
def test_mistakes_are_found_and_explained(flaws):
    failing, patience = list(MISTAKES[flaws]), 2.5 if flaws in SILENCES else 30
    output = invoke("check", f"bot={shlex.join(BOT)} {flaws}", "--timeout", patience, expect=1).stdout
    assert marked("FAIL", output) == failing, output
    assert output.endswith(f"bot failed: {', '.join(failing)}.\n")
    assert marked("--", output) == (NAMES[NAMES.index(failing[0]) + 1 :] if failing[0] in NAMES[:3] else [])
    for report, diagnosis in zip(output.split("  FAIL  ")[1:], MISTAKES[flaws].values(), strict=True):
        for words in ("Sent", "Came back", "End of its stderr", "Likely fix", *diagnosis):
            assert words in " ".join(report.split()), report
    assert "\x1b" not in output


def test_a_slow_bot_is_not_told_to_flush():
    report = check_bot(*resolve_bots([shlex.join([*BOT, "slow-start"])]), Settings(start_timeout_ms=1000))
    assert ([verdict.name for verdict in report.failed], report.can_play) == (["handshake"], False)
    assert "raise --timeout" in " ".join(report.text().split())
    assert "Flush" not in report.text()


def test_from_python_the_results_and_the_builds_output_are_data():
    Path("bot").mkdir()
    for code, run in ((0, [*BOT, "uci-options", "two-seats"]), (3, BOT)):
        build = [sys.executable, "-c", f"print('a warning'); raise SystemExit({code})"]
        Path("bot/bot.toml").write_text(f"run = {json.dumps(run)}\nbuild = {json.dumps(build)}")
        report = check_bot(*resolve_bots(["bot"]), Settings(quit_timeout_ms=10_000))
        assert (report.build_output, report.passed, report.can_play) == ("a warning\n", False, code == 0)
        if code:
            assert "exited with status 3" in report.broken
        else:
            assert [verdict.name for verdict in report.failed] == [
                "3 seats",
                "4 seats",
                "a seat that goes out",
            ]
            assert "ok    options (2 declared)" in report.text()


def test_every_item_can_fail():
    assert set().union(*MISTAKES.values()) == set(NAMES)


def test_the_saved_input_repeats_the_failure():
    output = invoke("check", shlex.join([*BOT, "no-sign"]), expect=1).stdout
    saved = Path(re.search(r"as its stdin: (.*)", output)[1])
    again = subprocess.run([*BOT, "no-sign"], input=saved.read_bytes(), capture_output=True)
    assert again.stdout.endswith(b"readyok\nbestmove move:2\n")


@pytest.mark.heavy
def test_a_confined_bot_passes():
    require_tool("bwrap")
    assert marked("ok", sphinx("check", "random", "--sandbox").stdout) == NAMES


def test_a_bot_that_does_not_exist_is_wrong_usage():
    assert "`no-such-bot` was not found" in invoke("check", "no-such-bot", expect=2).stderr


@pytest.mark.parametrize(
    ("declaration", "problem"),
    [
        ("Depth type spin default 3", "needs `name` and `type`"),
        ("name Depth type number default 3", "type must be one of"),
        ("name Card value type spin default 3", "the word `value`"),
        ("name Depth type spin", "needs a `default`"),
        ("name Depth type spin default deep", "a whole number"),
        ("name Depth type spin default 1 max 2.5", "its max must be a whole number"),
        ("name Risk type float default 2 min 0 max 1", "at most 1"),
        ("name Bold type check default yes", "true or false"),
        ("name Style type combo default safe", "needs a `var`"),
        ("name Style type combo default wild var safe var bold", "one of safe, bold"),
    ],
)
def test_a_malformed_option(declaration, problem):
    with pytest.raises(ValueError, match=problem):
        read_declaration(declaration)


def test_the_options_of_the_specification_are_well_formed():
    lines = re.findall(r"(?m)^option (.*)", (ROOT / "protocol/README.md").read_text())
    assert [read_declaration(line).default for line in lines] == [False, 3, 0.5, "safe", "", None]
