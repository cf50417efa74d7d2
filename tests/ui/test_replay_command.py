"""`sphinx replay`, piped and in a real terminal."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.replay import replay
from support import sphinx
from terminal_screen import Terminal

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
FRAME_END = r"q quit (\x1b\[0m)?\x1b\[J|goes back (\x1b\[0m)?\x1b\[J"


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """A person who always picks the first choice, in seat 1, against a bot that talks."""
    home = tmp_path_factory.mktemp("replay")
    (home / "talker.py").write_text(TALKER)
    bot = f"talker={shlex.quote(sys.executable)} talker.py"
    env = {"XDG_STATE_HOME": str(home)}
    sphinx(
        "play", bot, "--seed", 3, "--movetime", 60_000, "--out", "game", cwd=home, env=env, input="1\n" * 999
    )
    return home / "game"


def test_piped_it_prints_everything(game):
    text = sphinx("replay", game, 1).stdout
    assert text.startswith("Game 1: seat 1 you, seat 2 talker.\nThe sphinxes at the start: g1 blue, ")
    assert re.search(r"talker went forward \d.* \(thought [\d.]+ m?s of 60.0 s; chance to win 63%\)", text)
    assert r"info string \x1b[2J[bold]psst" in text and "\x1b" not in text
    assert "talker saw" in text and "You saw" in text and "talker won." in text


def test_a_seat_sees_neither_a_rivals_looks_nor_its_info(game):
    text = sphinx("replay", game, 1, "--seat", 1).stdout
    assert "You saw" in text and "talker looked under" in text
    assert not re.search(r"talker.* saw |psst|chance to win|at the start", text)


def test_protocol_is_what_the_bot_read(game):
    sent = sphinx("replay", game, 1, "--seat", 2, "--protocol").stdout
    assert sent + "quit\n" == (game.parent / "input.txt").read_text()


def test_stderr_is_kept_with_the_game(game):
    assert "== seat 2, talker: stderr\nthinking aloud\n" in sphinx("replay", game, 1, "--stderr").stdout


def test_stepping_forward_and_back_in_a_terminal(game):
    folder = RunFolder(game)
    steps = list(replay(folder.run, folder.game(1)))
    rolls = [index for index, step in enumerate(steps) if step.kind == "roll"]
    with Terminal("replay", game, 1, prompt=FRAME_END) as terminal:
        first = terminal.text
        assert terminal.sphinxes == steps[0].state.sphinxes
        for key in ("\x1b[C", " ", "\x1b[D", "p", "p"):
            terminal.press(key)
        assert terminal.text == first
        for key in ("\x1b[B", "j", "\n"):
            terminal.press(key)
        assert f"Step {rolls[1] + 1} of {len(steps) - 1}" in terminal.panel
        assert "chance to win 63%" in terminal.panel and "[bold]psst" in terminal.panel
        terminal.press("1")
        for step in steps[rolls[1] + 1 :]:
            assert terminal.sphinxes == step.state.known[0]
            assert "psst" not in terminal.text and "talker saw" not in terminal.panel
            terminal.press("n")
        assert "talker won" in terminal.panel
        terminal.press("?")
        assert "one step back" in terminal.text
        for key in ("q", "a", "\x1b[H"):
            terminal.press(key)
        assert terminal.text == first
        assert not terminal.press("q")
        assert terminal.exit_code() == 0


@pytest.mark.parametrize(
    ("args", "words"),
    [([2], "has no game 2"), ([1, "--seat", 3], "has no seat 3"), ([1, "--protocol"], "needs --seat")],
)
def test_bad_usage(game, args, words):
    assert words in sphinx("replay", game, *args, expect=2).stderr


def test_a_damaged_game_is_named(game):
    log = Path(shutil.copytree(game, "copy")) / "games.jsonl"
    record = json.loads(log.read_text())
    record["turns"][1]["plays"][0][0] = "move:+77"
    log.write_text(json.dumps(record) + "\n")
    done = sphinx("replay", "copy", 1, expect=1)
    assert "game 1 is damaged: round 1, seat 2: move:+77 is not legal" in done.stderr
    assert not done.stdout
