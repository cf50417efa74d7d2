"""Whole games of `sphinx play` through a real terminal."""

import re
import signal
from pathlib import Path

import psutil
import pytest

from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.replay import replay_turns
from sphinx_cli.records.saved_game import read_saved
from support import logged_games, sphinx, wait_until
from terminal_screen import PANEL, Terminal

GAME = ("play", "--seed", "3", "--out", "game", "--movetime", "60000")
NOTHING_SEEN = (None,) * 6


def truth():
    """The saved game: its state, and all its events."""
    saved = read_saved(Path("game"))
    steps = list(replay_turns(RunFolder(Path("game")).run, 1, saved.turns, saved.forfeits))
    return steps[-1].state, [event for step in steps for event in step.events]


def assert_shows_only_what_was_seen(terminal, seat):
    state, events = truth()
    known = state.known[seat - 1]
    assert terminal.sphinxes == known
    for guard, letter in re.findall(r"g([123])([A-Z?])", "".join(line[:PANEL] for line in terminal.lines)):
        assert letter == (known[int(guard) - 1] or "?")[0].upper()
    looks = {(event[3], event[2]) for event in events if event[0] == "seen" and event[1] == seat}
    assert set(re.findall(r"(?:saw|see) (\w+) under (\w\w)", terminal.panel)) <= looks


def follow_hint(terminal):
    if "Press Enter>" not in terminal.text:
        terminal.type("hint")
    advice = re.search(r"\(type (\d)", terminal.panel)
    terminal.type(advice[1] if advice else "1")


@pytest.mark.parametrize(("rivals", "seat"), [((), 1), (("greedy", "random", "greedy"), 3)])
def test_a_whole_game_fits_80_by_24_and_shows_no_unseen_colour(rivals, seat):
    most_known = 0
    with Terminal(*GAME, *rivals, "--seat", seat) as terminal:
        while terminal.running:
            lines = terminal.lines
            assert lines[0].startswith("╭───") and lines[18].startswith("╰───")
            assert lines[23].rstrip().endswith(">")
            assert_shows_only_what_was_seen(terminal, seat)
            most_known = max(most_known, 6 - terminal.sphinxes.count(None))
            follow_hint(terminal)
        assert terminal.exit_code() == 0
    (record,) = logged_games("game")
    final = list(replay_turns(RunFolder(Path("game")).run, 1, record["turns"], []))[-1].state
    assert most_known > 0
    assert final.winner is not None
    assert terminal.sphinxes == final.sphinxes
    assert "sphinx replay game 1" in terminal.text
    assert not Path("game/saved.json").exists()
    sphinx("verify", "game")


def test_choices_show_their_consequence_and_mistakes_cost_nothing():
    with Terminal(*GAME) as terminal:
        assert "To win, learn their colours" in terminal.panel
        assert "2) forward 5 to 5: take red, door to 36" in terminal.panel
        assert "[R] (1) (2)" in terminal.lines[1]
        before = Path("game/saved.json").read_bytes()
        for typed, reply in [
            ("+6", "You have no 6 to use."),
            ("-4", "That would pass the start."),
            ("9", "Type a number from 1 to 3"),
            ("[bold]\x07", r"'[bold]\x07' is not a choice"),
            ("rulez", "Did you mean rules?"),
            ("save", "Saved in game"),
        ]:
            terminal.type(typed)
            assert reply in terminal.panel
        for command, words in [
            ("help", "swap g1 e3"),
            ("rules", "Doors work both ways"),
            ("log", "You rolled"),
        ]:
            terminal.type(command)
            assert words in terminal.text and terminal.lines[0].strip()
        terminal.type("")
        assert Path("game/saved.json").read_bytes() == before
        terminal.type("+5")
        assert "forward 5 to 5: took red, door to 36" in terminal.panel


def test_the_hand_over_screen_keeps_looks_private():
    seats, at_keyboard, hand_overs = {"Ann": 1, "Bob": 2}, None, 0
    with Terminal(*GAME, "--person", "Ann", "--person", "Bob", "--max-rounds", 4) as terminal:
        while terminal.running:
            if passing := re.search(r"Pass the keyboard to (\w+)", terminal.panel):
                assert terminal.sphinxes == NOTHING_SEEN
                assert " saw " not in terminal.panel
                terminal.type("log")
                assert " saw " not in terminal.text
                terminal.type("back")
                at_keyboard, hand_overs = seats[passing[1]], hand_overs + 1
            else:
                assert_shows_only_what_was_seen(terminal, at_keyboard)
                both_looked = all(any(known) for known in truth()[0].known)
            terminal.type("1")
    assert hand_overs == 8
    assert both_looked


def test_without_reminders_a_colour_shows_only_at_the_moment_of_the_look():
    with Terminal(*GAME, "--no-reminders") as terminal:
        for typed in ("+5", "+4", "g1"):
            terminal.type(typed)
        assert "You see blue under g1." in terminal.panel
        for typed in ("", "hint", "log"):
            terminal.type(typed)
            assert "blue" not in terminal.text and "g1B" not in terminal.text
        terminal.type("quit")
    with Terminal("play", "--continue") as terminal:
        terminal.type("")
        assert terminal.sphinxes == NOTHING_SEEN


@pytest.mark.parametrize("way", ["Ctrl-C", "Ctrl-D", "closed terminal", "kill -9"])
def test_no_way_of_leaving_loses_the_game(way, monkeypatch):
    with Terminal(*GAME) as terminal:
        for typed in ("+5", "+4", "g1", "swap g2 e1", "1"):
            terminal.type(typed)
        before = terminal.text
        bots = psutil.Process(terminal.child.pid).children(recursive=True)
        if way == "closed terminal":
            terminal.child.ptyproc.fileobj.close()
        elif way == "kill -9":
            terminal.child.kill(signal.SIGKILL)
        else:
            assert not terminal.press("\x03" if way == "Ctrl-C" else "\x04")
            assert "sphinx play --continue" in terminal.text
            assert terminal.exit_code() == (130 if way == "Ctrl-C" else 0)
        wait_until(lambda: not terminal.child.isalive())
    assert bots
    wait_until(lambda: not any(map(is_running, bots)))
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    with Terminal("play", "--continue") as terminal:
        assert terminal.text == before


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_no_color_keeps_the_words_and_a_larger_terminal_gets_a_larger_board():
    with Terminal(*GAME, env={"NO_COLOR": "1"}) as terminal:
        assert "[R]" in terminal.text and "orange" not in terminal.text
        terminal.resize(140, 45)
        assert terminal.lines[36].startswith("╰───")
        assert "orange" in terminal.text
    assert set(re.findall(r"\x1b\[([0-9;]*)m", terminal.output)) == {"0", "1"}


@pytest.mark.parametrize(
    ("flags", "settings"), [(["--plain"], {}), ([], {"env": {"TERM": "dumb"}}), ([], {"columns": 50})]
)
def test_linear_text_in_a_terminal(flags, settings):
    with Terminal(*GAME, *flags, "--person", "Zoë", prompt=r"\)> ", **settings) as terminal:
        terminal.type("2")
    assert "Zoe: square 36, holding red." in terminal.output
    assert terminal.output.isascii() and "\x1b" not in terminal.output
