"""`sphinx play` through a real pseudo-terminal."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

pytest.importorskip("termios")

from human_games import actions_of, open_finished
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.saved_game import read_saved
from support import SPHINX, wait_until
from terminal_screen import Terminal

GAME = ("play", "--seed", "3", "--out", "game", "--movetime", "60000")
UP, DOWN = "\x1b[A", "\x1b[B"
# It says when it is asked, and answers only once it is let.
PATIENT_BOT = """
import pathlib, time
from sphinx_cli.kit import run

def choose(view):
    pathlib.Path("asked").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.02)
    return view.legal[0]

run(choose)
"""


def played(folder="game"):
    return actions_of(read_saved(Path(folder)).turns)


def patient_bot():
    Path("patient.py").write_text(PATIENT_BOT, encoding="utf-8")
    return f"{shlex.quote(sys.executable)} patient.py"


@pytest.mark.heavy
def test_a_new_player_goes_from_the_list_through_the_guide_to_the_review_and_on():
    with Terminal("play") as terminal:
        terminal.wait("Guided game")
        terminal.enter("walk to 10")
        for lesson in (
            *(
                "Look under g1",
                "return to the mummy hand",
                "Now look",
                "Keep the two guards",
                "takes you through",
            ),
            *("decline this card", "One guard is left", "stole orange!", "Two can play", "You need orange"),
            *("You hold all three", "Which card for g1", "Which card for g2", "Which card for g3"),
        ):
            assert terminal.lines[0].startswith("╭───") and terminal.lines[18].startswith("╰───")
            assert terminal.sphinxes[3:] == (None,) * 3
            terminal.enter(lesson)
        terminal.type("b", "Which card for g2")  # although blue is in hand
        terminal.enter("Which card for g3")
        terminal.enter("Your chance, by")
        assert terminal.shows("You won!") and None not in terminal.sphinxes
        terminal.type("replay", "Before question 1")
        terminal.press("q", "What next?")
        terminal.type("next", "level-1")
        terminal.wait("Enter play")
        terminal.type("quit")
        assert terminal.exit_code() == 0
    assert terminal.output.count("\x1b[?1049l") == 1  # the shell did not show between the games
    assert not re.search(r"\x1b\[>\d+u", terminal.output)  # the kitty keyboard protocol stayed off
    first, second = sorted(Path("runs").iterdir())
    assert open_finished(RunFolder(first), 1).record["help"] == ["guide"]
    assert RunFolder(second).run.bots[1].options == {"level": "1"}


@pytest.mark.heavy
def test_planning_undoing_and_mistakes_with_the_keys_and_without_colour():
    with Terminal(*GAME, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait("▶ to 32")
        assert not terminal.shows("To win, ") and terminal.shows("Dice [5] [4] [snakes]")
        assert (
            "→   →  +R   →   +5" in terminal.lines[1]
            and " ○ " in terminal.lines[3]
            and "•11" in terminal.text
        )
        terminal.press(DOWN * 2, "Forced: +5 to 9")
        terminal.press("\x1b[<0;35;8M\x1b[<0;35;8m", "▶ to 11")  # a click on that square
        for typed, reply in [
            ("+6", "You have no 6 to use."),
            ("-4", "That would pass the start."),
            ("9", "You have no 9 to use."),
            ("[bold]", "'[bold]' is not a choice"),
            ("rulez", "Did you mean rules?"),
            ("save", "Saved in game"),
            ("help", "a forced move"),
            ("routes", "+5 -4: to 32"),
            ("rules", "Doors work both ways"),
            ("log", "You rolled"),
        ]:
            terminal.type(typed, reply)
        terminal.enter("Enter play")
        terminal.press("\x14", "The tutor is on")
        terminal.type("+4 leave red +5 no look", "Tutor: that is a ")
        terminal.enter("Enter play")
        terminal.press("\x14", "The tutor is off.")
        terminal.press("\t", "Esc back")
        assert len(re.findall(r"\d+\.\d%", terminal.panel)) == 3
        terminal.press("5", "> 5")
        assert played() == [[]]
        terminal.enter("+[R], door to 36")
        terminal.type("4", "Look under which sphinx?")
        assert played() == [["move:+5", "take:red", "move:+4"]]
        terminal.press("\x7f", "Undone: forward 4.")
        terminal.type("+4 g1 swap g2 e1", "Round 2, your turn")
        assert terminal.sphinxes[0] == "blue" and "seen ▲" in terminal.lines[19]
        terminal.resize(140, 45)
        terminal.wait(lambda: terminal.shows("g1 gate") and terminal.shows("Enter play"))
    modes = {mode for modes in re.findall(r"\x1b\[([0-9;]*)m", terminal.output) for mode in modes.split(";")}
    assert modes <= {"0", "1", "2", "4", "7", "39", "49"}


@pytest.mark.parametrize("flags", [[], ["--plain"]])
def test_keys_pressed_during_a_bots_turn_play_nothing(flags):
    with Terminal(*GAME, patient_bot(), *flags) as terminal:
        terminal.wait("swap")
        terminal.type("+5 -4 swap g1 e1", Path("asked").exists)
        terminal.press(f"1\r{UP}\r+2\r")
        if not flags:
            terminal.press("\x1b")  # there is no echo to wait for, but a resize comes after the keys
            terminal.resize(81, 24)
            terminal.wait(lambda: terminal.lines[0].endswith("─"))
        else:
            terminal.wait("+2")
        Path("go").touch()
        terminal.wait("Round 2, your turn")
        while not terminal.shows("Saved in game"):  # keys count again after a moment
            terminal.type("\x15save")
            terminal.wait_a_moment()
        assert played()[2] == []
        if flags:
            terminal.type("sae\x1b[Dv", lambda: terminal.output.count("Saved in game") > 1)


def test_each_person_sees_their_own_looks_and_the_hand_over_screen_keeps_them_private():
    with Terminal(*GAME, "--person", "Ann", "--person", "Bob") as terminal:
        terminal.wait("Pass the keyboard to Ann")
        terminal.enter("Enter play")
        terminal.type("+5 +4 g1", "You saw blue under g1.")
        terminal.type("swap g2 e1\r\r", "Pass the keyboard to Bob")  # Enter slips, twice
        terminal.press("log", "> log")
        assert terminal.shows("I am Bob") and "seen ●" in terminal.lines[19]
        for words in ("looked under g1", "I am Bob", "Enter play"):
            assert "blue" not in terminal.text and "g1B" not in terminal.text
            terminal.enter(words, pause=0.7)
        assert "blue" not in terminal.text and "g1B" not in terminal.text
        terminal.type("+6 swap g3 e3 +4 g1", "You see blue under g1.")  # with the last die
        terminal.enter("Pass the keyboard to Ann", pause=0.7)
        assert "blue" not in terminal.text and "g1B" not in terminal.text


def test_in_lines_the_hand_over_clears_the_scrollback_and_takes_no_slip_of_enter():
    with Terminal(*GAME, "--person", "Ann", "--person", "Bob", "--plain") as terminal:
        terminal.wait("Press Enter>")
        terminal.enter("Your choice", pause=0.7)
        terminal.type("+5 +4 g1", "saw blue under g1")
        terminal.type("swap g2 e1\r", lambda: terminal.text.count("Press Enter>") == 2)
        assert "\x1b[3J" in terminal.output.rpartition("blue")[2] and "Dice" not in terminal.text
        terminal.enter("Dice to use", pause=0.7)


@pytest.mark.parametrize("flags", [[], ["--plain"]])
def test_the_game_ends_when_its_terminal_closes_and_no_signal_says_so(flags):
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = os.environ | {"TERM": "xterm-256color", "PYTHONUTF8": "1", "LC_ALL": ""}
    # In a session of its own it has no controlling terminal, and so gets no SIGHUP.
    with subprocess.Popen([*SPHINX, *GAME, *flags], **streams, env=env, start_new_session=True) as game:
        try:
            os.close(theirs)
            shown = b""
            while b"snakes" not in shown:
                shown += os.read(ours, 1 << 16)
            assert (b"\x1b[?1049h" in shown) == (not flags)
            os.close(ours)
            game.wait(60)
        finally:
            game.kill()
    assert played() == [[]]


@pytest.mark.heavy
@pytest.mark.parametrize("way", ["Ctrl-C", "closed terminal", "kill -9"])
def test_no_way_of_leaving_loses_the_game_even_while_a_bot_thinks(way, monkeypatch):
    with Terminal(*GAME, patient_bot()) as terminal:
        terminal.wait("Enter play")
        terminal.type("+5 +4 g1 swap g2 e1", Path("asked").exists)
        bots = psutil.Process(terminal.child.pid).children(recursive=True)
        if way == "closed terminal":
            terminal.child.ptyproc.fileobj.close()
        elif way == "kill -9":
            terminal.child.kill(signal.SIGKILL)
        else:
            terminal.press("\x03")
            assert terminal.exit_code() == 130
            assert "sphinx play --continue" in terminal.output.rpartition("\x1b[?1049l")[2]
        wait_until(lambda: not terminal.child.isalive())
    assert bots
    wait_until(lambda: not any(map(is_running, bots)))
    assert played() == [["move:+5", "take:red", "move:+4", "peek:g1", "swap:g2:e1"], []]
    if way == "kill -9":
        Path("go").touch()
        Path("elsewhere").mkdir()
        monkeypatch.chdir("elsewhere")
        with Terminal("play") as terminal:
            terminal.wait("Continue against patient")
            terminal.enter("Round 2, your turn")


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_ctrl_z_gives_the_shell_back_fg_the_game_and_ctrl_d_leaves():
    with Terminal("-i", command=["sh"], env={"PS1": "shell> "}) as terminal:
        terminal.type(shlex.join([*SPHINX, *GAME]), "Enter play")
        terminal.press("\x1a", "Stopped")
        terminal.type("printf '\\033[2J'", lambda: not terminal.shows("Enter play"))
        terminal.type("fg", "Enter play")
        terminal.type("+5", "+[R], door to 36")
        terminal.press("\x04", "The game is saved")


@pytest.mark.parametrize("settings", [{"env": {"LC_ALL": "C"}}, {"env": {"TERM": "dumb"}}, {"columns": 50}])
def test_a_terminal_that_cannot_draw_gets_lines_of_whole_words(settings):
    with Terminal(*GAME, "--person", "Zoë", **settings) as terminal:
        terminal.wait("Your choice")
        terminal.type("2", "Zoe: square 36, holding red.")
    assert terminal.output.isascii() and "\x1b" not in terminal.output
    assert max(map(len, terminal.output.splitlines())) < settings.get("columns", 80)
    assert "The corridor runs from the start, square 0, to the gate, square 77." in " ".join(
        terminal.output.split()
    )
