"""`sphinx play` through pipes: its flags, its saved games, and bots that fail."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from human_games import actions_of, refusal
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.saved_game import read_saved
from support import ROOT, SPHINX, logged_games, sphinx

ONES = "1\n" * 2000
CRASHER = """
import sys
for line in sys.stdin:
    word = line.split()[0]
    if word in ("sphinx", "isready"):
        print("sphinxok" if word == "sphinx" else "readyok", flush=True)
    if word == "go":
        sys.exit("lost my \\x1b[31mmarbles")
"""
COUNTER = """
from sphinx_cli.kit import run
log = open("asked.txt", "a", buffering=1)
print("started", file=log)
run(lambda view: print(view.events, file=log) or view.legal[0])
"""


def play(*args, **settings):
    patience = [] if "--continue" in args else ["--movetime", 60_000]
    return sphinx("play", *args, *patience, **settings)


def actions(folder):
    return [[play[0] for play in turn["plays"]] for turn in logged_games(folder)[0]["turns"]]


@pytest.mark.heavy
def test_a_game_that_is_left_and_taken_up_equals_an_unbroken_one():
    whole = play("--seed", 5, "--out", "whole", input=ONES).stdout
    assert whole.isascii() and "\x1b" not in whole
    assert "The sphinxes: g1 " in whole
    assert "sphinx play --continue" in play("--seed", 5, "--out", "broken", input="1\n" * 7).stdout
    assert "is not over" in refusal("replay", "broken", 1)
    play("--continue", input=ONES)
    assert actions("broken") == actions("whole")
    assert logged_games("broken")[0]["seats"] == ["you", "greedy"]
    assert "no unfinished game" in refusal("play", "--continue")


@pytest.mark.heavy
def test_a_new_game_keeps_an_unfinished_one_and_the_latest_comes_first():
    for name in ("Ann", "Bob"):
        play("--person", name, "--person", "Cy", "--max-rounds", 1)
    assert "I am Bob" in play("--continue", input=ONES).stdout
    assert "I am Ann" in play("--continue").stdout


@pytest.mark.heavy
def test_a_game_saved_in_the_oldest_format_is_taken_up():
    shutil.copytree(ROOT / "tests/samples/saved-game-1", "old")
    out = play("--continue", "old", input=ONES).stdout
    assert "You: square 13, holding red." in out
    sphinx("verify", "old")


@pytest.mark.parametrize(
    ("lines", "look", "next_turn"),
    [
        ("|+5|+4|g1|swap g2 e1||+1|+3|g2|||1", "You see red under g2.", (3, "move:+2")),
        ("|swap g2 e1|+5|+4|g1|1|1|1", "You see yellow under g1.\n  1) hide it", (1, "move:+1")),
    ],
)
def test_a_script_at_a_shared_keyboard_sees_a_last_look(lines, look, next_turn):
    people = ("--person", "Ann", "--person", "Bob", "--seed", "fd5c146b3b4271a35259f1d225fe0469")
    assert look in play(*people, "greedy", "--out", "game", input=lines.replace("|", "\n") + "\n").stdout
    turn, action = next_turn
    assert actions_of(read_saved(Path("game")).turns)[turn:] == [[action]]


@pytest.mark.heavy
def test_a_crashing_bot_forfeits_with_an_explanation_and_the_others_play_on():
    Path("crasher.py").write_text(CRASHER)
    out = play("crasher.py", "random", "--seat", 2, "--max-rounds", 2, "--out", "game", input=ONES).stdout
    assert out.index("crasher crashed and forfeited\n  It exited with status 1.") < out.index("Your choice")
    assert r"lost my \x1b[31mmarbles" in out
    assert logged_games("game")[0]["result"]["points"] == [0, 0.5, 0.5]
    assert "marbles" in sphinx("replay", "game", 1, "--stderr", "--seat", 1).stdout
    assert "marbles" in sphinx("replay", "game", 1).stdout
    assert "marbles" not in sphinx("replay", "game", 1, "--seat", 2).stdout


def test_a_bot_that_no_longer_starts_does_not_cost_the_saved_game():
    Path("mine.py").write_text("from sphinx_cli.kit import run\nrun(lambda view: view.legal[0])\n")
    play(quote_command([sys.executable, "mine.py"]), "--out", "game")
    saved = Path("game/saved.json").read_bytes()
    Path("mine.py").write_text("raise SystemExit('broken')")
    assert "the game is kept" in play("--continue", expect=1).stderr
    assert Path("game/saved.json").read_bytes() == saved


@pytest.mark.heavy
def test_asking_all_and_resigning():
    typed = "+5\nskip\nask\n-4\nresign\nno\nresign\nyes\n"
    out = play("--seed", 3, "--ask-all", "--out", "game", input=typed).stdout
    assert out.count("Take it?") == 1
    assert actions("game") == [["move:+5", "skip", "move:-4", "take:yellow", "out:resign"]]
    assert "You declined the red card, stopped on 5" in sphinx("replay", "game").stdout


@pytest.mark.heavy
def test_help_and_what_follows_a_game_come_only_when_they_are_asked_for():
    out = play(
        "--level", 2, "--seed", 3, "--out", "game", input="+5 +4 g1 swap g2 e1\nhint\nresign\nyes\n1\n"
    ).stdout
    assert out.count("% to win with ") == 3 and "Played with help: hint." in out
    assert "Your choice" not in out.partition("level-2 won.")[2] and "Tutor" not in out and "Guide" not in out
    listed = sphinx("play", "--list").stdout
    assert (
        "lost to level-2 (with help): sphinx play --review " in listed and "sphinx play --level 2" in listed
    )
    out = sphinx("play", "--review", input="rematc\nrematch\n").stdout
    assert (
        "Your chance, by what anyone saw:\n100% |" in out and "Did you mean rematch?" in out and out.isascii()
    )
    assert out.index("level-2 rolled") < out.index("You rolled") < out.index("The game is saved in runs")


@pytest.mark.heavy
def test_a_script_that_always_types_1_gets_past_the_tutor_and_through_a_second_try():
    out = play("--tutor", "--seed", 5, "--out", "game", input=ONES).stdout
    assert "Tutor: that is a" in out and "greedy won" in out
    out = sphinx("play", "--review", input="why 1\n" + ONES).stdout
    menu, _, rest = out.partition("> why 1")
    assert "Try again" in menu and "code sx1-" in menu and "Better:" not in menu and "Better:" in rest
    assert "Not quite: " in rest and "play on" not in rest and "A practice game." in rest


@pytest.mark.heavy
def test_a_takeback_starts_a_real_bot_anew_and_tells_it_the_shorter_game():
    Path("counter.py").write_text(COUNTER)
    turn = "+5 +4 g1 swap g2 e1\n"
    play(
        quote_command([sys.executable, "counter.py"]),
        "--seed",
        3,
        "--out",
        "game",
        input=f"{turn}takeback\n{turn}resign\nyes\n",
    )
    first, second = Path("asked.txt").read_text().split("started\n")[-2:]
    assert first and first == second
    assert logged_games("game")[0]["help"] == ["takeback"]
    sphinx("verify", "game")


def test_bytes_that_are_not_text_and_endless_lines_are_only_mistakes():
    typed = b"\xff\xfe\n" + b"9" * 20_000 + b"\n2\r\n"
    done = subprocess.run([*SPHINX, "play", "--seed", "3"], input=typed, capture_output=True, check=True)
    assert done.stdout.count(b"is not a choice") == 2
    assert b"You: square 36" in done.stdout


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"format": 2}, "newer"),
        ({"turns": [{"seat": 1, "roll": [9, 9, 9], "plays": []}]}, "saved.json is damaged"),
        ({"reminders": "yes"}, "saved.json is damaged"),
    ],
)
def test_a_bad_save_is_refused_and_left_alone(damage, words):
    shutil.copytree(ROOT / "tests/samples/saved-game-1", "old")
    file = Path("old/saved.json")
    file.write_text(text := json.dumps(json.loads(file.read_text()) | damage))
    assert words in refusal("play", "--continue", "old")
    assert file.read_text() == text


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["random"] * 4, "at most 4 seats"),
        (["--seat", "3"], "seats 1 to 2"),
        (["--person", "a", "--person", "a"], "given twice"),
        (["./no-such-bot"], "no-such-bot"),
        (["--level", "9"], "1<=x<=8"),
        (["--guide", "--list"], "not both"),
    ],
)
def test_bad_usage_is_refused_before_a_folder_is_made(args, words):
    assert words in refusal("play", *args)
    assert not Path("runs").exists()
