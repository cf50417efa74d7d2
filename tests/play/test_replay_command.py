"""`sphinx replay`, piped and in a real terminal."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from human_games import open_finished, refusal
from in_process import invoke
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.folder import RunFolder
from support import ROOT, sphinx
from tools_needed import POSIX_ONLY

TALKER = """
import sys
from sphinx_cli.kit import info, run
from sphinx_cli.opponents.greedy import choose

class Tee:
    @property
    def buffer(self):
        with open("input.txt", "wb", buffering=0) as copy:
            for line in sys.__stdin__.buffer:
                copy.write(line)
                yield line

def talk(view):
    info("win 0.634")
    info("string \\x1b[2J[bold]psst")
    print("thinking aloud")
    return choose(view)

sys.stdin = Tee()
run(talk)
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """A person who always picks the first choice, in seat 1, against a bot that talks."""
    home = tmp_path_factory.mktemp("replay")
    (home / "talker.py").write_text(TALKER)
    bot = "talker=" + quote_command([sys.executable, "talker.py"])
    env = {"XDG_STATE_HOME": str(home)}
    sphinx(
        "play", bot, "--seed", 3, "--movetime", 60_000, "--out", "game", cwd=home, env=env, input="1\n" * 999
    )
    return home / "game"


@pytest.mark.heavy
def test_piped_it_prints_everything(game):
    text = sphinx("replay", game, 1).stdout
    assert text.startswith("Game 1: seat 1 you, seat 2 talker.\nThe sphinxes at the start: g1 blue, ")
    assert re.search(
        r"talker went forward \d.* \(thought [\d.]+ m?s of 60.0 s; it claimed a chance to win of 63%\)", text
    )
    assert r"info string \x1b[2J[bold]psst" in text and "\x1b" not in text
    assert "talker saw" in text and "You saw" in text and "talker won." in text
    assert "win 0.634" not in text and "declined." not in text
    assert re.search(r"\? (Mistake|Blunder), -\d+% by what you knew\. Better: ", text)
    assert not re.search(r"You .*thought|you and you|you's", text)
    account = re.search(r"You went from (\d+)% to 0%\.(.*)", text)
    terms = re.findall(r"(gave|cost|remaining) ([-+]?\d+)%", account[2])
    assert sum(-int(n) if verb == "cost" else int(n) for verb, n in terms) == -int(account[1])


def test_a_decision_has_the_number_and_the_code_that_analyse_gives_it(game):
    worst = invoke("analyse", game, 1).stdout
    number, code = re.search(r"(?s)question (\d+),.*?Code: (\S+)", worst).groups()
    one = invoke("replay", game, 1, "--question", number).stdout
    assert f"Question {number}, " in one and f"Code: {code}" in one
    assert re.search(
        rf"\n +{number} [^\n]*\n(?: {{8}}.*\n)*? {{8}}Code: {code}", invoke("replay", game).stdout
    )


def test_a_person_is_not_told_how_long_a_built_in_bot_thought():
    assert "thought" not in invoke("replay", ROOT / "tests/samples/play-2/first").stdout


def test_a_seat_sees_neither_an_opponents_looks_nor_its_info(game):
    text = sphinx("replay", game, 1, "--seat", 1).stdout
    assert "You saw" in text and "talker looked under" in text
    assert not re.search(r"talker.* saw |psst|it claimed|at the start", text)


def test_protocol_is_what_the_bot_read(game):
    sent = sphinx("replay", game, 1, "--seat", 2, "--protocol").stdout
    assert sent + "quit\n" == (game.parent / "input.txt").read_text()


def test_stderr_is_kept_with_the_game(game):
    assert "== seat 2, talker: stderr\nthinking aloud\n" in sphinx("replay", game, 1, "--stderr").stdout


def test_alone_it_opens_the_latest_game_from_any_folder(game):
    assert "no finished game yet" in refusal("replay")
    assert sphinx("replay", env={"XDG_STATE_HOME": str(game.parent)}).stdout.startswith("Game 1: seat 1 you")


@pytest.mark.heavy
@POSIX_ONLY
def test_stepping_and_going_to_mistakes_in_a_terminal(game):
    from terminal_screen import Terminal

    logged = open_finished(RunFolder(game), 1)
    steps, numbers, (first_mistake, second_mistake, *_) = (
        logged.steps,
        logged.question_numbers,
        logged.marked(None),
    )
    reply = logged.turn_starts[1] + 1
    with Terminal("replay", game, 1) as terminal:
        terminal.wait("Before question 1")
        assert terminal.sphinxes == steps[0].state.sphinxes and terminal.shows("Your chance, by")
        terminal.press("\x1b[C   \x1b[Dp", f"Question 1 of {len(numbers)}")
        terminal.press("\x1b[Bn", f"Question {numbers[reply]} of")
        assert terminal.shows("chance to win of 63%") and "0.634" not in terminal.text
        assert terminal.shows("[bold]psst")
        terminal.press("1", "as seat 1 saw it")
        terminal.wait(lambda: terminal.sphinxes == steps[reply].state.known[0])
        terminal.wait(lambda: not any(map(terminal.shows, ("psst", "to win", "%"))))
        terminal.press("agmm", f"Question {numbers[second_mistake]} of")
        terminal.press("M", f"Question {numbers[first_mistake]} of")
        terminal.wait("Tab played")
        assert terminal.shows("Better: ")
        terminal.press("\t", "Tab better")
        terminal.press("c", logged.codes[first_mistake])
        terminal.press("\r", lambda: not terminal.shows("Enter closes"))
        terminal.press("G", "talker won")
        terminal.press("?", "one step back")
        terminal.press("q", "talker won")
        terminal.press("q")
        assert terminal.exit_code() == 0


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([2], "has no game 2"),
        ([1, "--seat", 3], "has no seat 3"),
        ([1, "--protocol"], "needs --seat"),
        (["--step", 9999], "has the steps 0 to"),
        (["--question", 9999], "has no question 9999"),
    ],
)
def test_bad_usage(game, args, words):
    assert words in refusal("replay", game, *args)


def test_a_damaged_game_is_named(game):
    log = Path(shutil.copytree(game, "copy")) / "games.jsonl"
    record = json.loads(log.read_text())
    record["turns"][1]["plays"][0][0] = "move:+77"
    log.write_text(json.dumps(record) + "\n")
    done = sphinx("replay", "copy", 1, expect=1)
    assert "game 1 is damaged: round 1, seat 2: move:+77 is not legal" in done.stderr
    assert not done.stdout
