"""Regression suites: `analyse --save-suite` and `ask --suite`."""

import json
from collections import Counter
from pathlib import Path

import pytest

from in_process import invoke
from logged_runs import Player, log_run
from sphinx_cli.analysis import evaluate
from sphinx_cli.analysis.suite import add_to_suite, entry_for, read_suite, shipped_suite
from sphinx_cli.errors import InputError
from sphinx_cli.kit import Game, load_board
from sphinx_cli.limits import SUITE_BYTES
from support import ROOT

SUITE = Path("suite.txt")
CODE = (
    Game.from_position("at 73,75 hands red+orange,red+orange+yellow looked g1+g2+g3,g1+g2+g3 dice 3")
    .view()
    .code()
)


def as_json(*args, expect=0):
    return json.loads(invoke(*args, "--json", expect=expect).stdout)


def test_saved_blunders_fail_until_they_are_fixed():
    run = log_run("run", {"a": Player(), "b": Player()}, seed="a", games=2, max_rounds=8)
    worst = as_json("analyse", run, "--bot", "a", "--save-suite", SUITE)["bots"][0]["worst"]
    assert [entry.code for entry in read_suite(SUITE)] == [decision["code"] for decision in worst]

    failed = as_json("ask", "--suite", SUITE, "greedy", expect=1)
    assert [failure["action"] for failure in failed["failures"]] == [decision["action"] for decision in worst]
    assert failed["loss"] == pytest.approx(sum(decision["loss"] for decision in worst), abs=1e-4)
    shown = invoke("ask", "--suite", SUITE, "greedy", expect=1).stdout
    assert f"Code: {worst[0]['code']}" in shown and "passes 0 of 3 questions" in shown
    assert "passes 3 of 3 questions. Total loss: 0.000" in invoke("ask", "--suite", SUITE, "master").stdout


def test_saving_keeps_edits_and_adds_no_question_twice():
    SUITE.write_bytes(edited := f"# mine\r\n{CODE.upper()}  move:-3   # I disagree".encode())
    assert "already had 1" in invoke("analyse", "--code", CODE, "--save-suite", SUITE).stderr
    assert SUITE.read_bytes() == edited
    invoke("analyse", "--code", "at 3,9 dice 2,3", "--save-suite", SUITE)
    assert SUITE.read_bytes().startswith(edited + b"\r\n") and len(read_suite(SUITE)) == 2
    assert as_json("ask", "--suite", SUITE, "master", expect=1)["failures"][0]["line"] == 2


def test_another_kind_of_file_is_not_written_to():
    SUITE.write_text(text := "import sphinx_cli\n")
    assert "line 1" in invoke("analyse", "--code", CODE, "--save-suite", SUITE, expect=2).stderr
    assert SUITE.read_text() == text


def test_a_suite_can_mix_boards():
    small = load_board(ROOT / "tournaments" / "boards" / "small.toml")
    views = [Game(seed=1, board=small).view(), Game(3, seed=1).view(), Game(seed=2, board=small).view()]
    for view in views:
        add_to_suite(SUITE, [entry_for(view, "walk", "")])
    assert [entry.view().code() for entry in read_suite(SUITE)] == [view.code() for view in views]
    assert as_json("ask", "--suite", SUITE, "master")["passed"] == 3


def test_a_bot_that_forfeits_fails_each_question_with_the_cause():
    invoke("new-bot", "mybot")
    Path("mybot/bot.py").write_text("from sphinx_cli.kit import run\nrun(lambda view: 'jump')\n")
    SUITE.write_text(f"{CODE} move:+3\n" * 2)
    failures = as_json("ask", "--suite", SUITE, "mybot", expect=1)["failures"]
    assert [("jump" in failure["forfeit"], failure["action"]) for failure in failures] == [(True, None)] * 2


@pytest.mark.parametrize(
    "data",
    [
        f"\ufeff{CODE} move:+3 move:-3 [steals] # é\r\n".encode(),
        f"\n\n  {CODE}\tMOVE:+3, move:-3;\t[ Steals ]#é".encode("utf-16"),
        f'"{CODE}","move:+3 move:-3",[steals] # é\n,,\n'.encode(),
        f"{CODE} [steals] move:+3 move:-3 # é\n".encode(),
    ],
)
def test_a_file_as_people_save_it(data):
    SUITE.write_bytes(data)
    (entry,) = read_suite(SUITE)
    assert (entry.code, entry.answers, entry.theme, entry.note) == (
        CODE,
        ("move:+3", "move:-3"),
        "steals",
        "é",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"\n{CODE}", "line 2: Name the acceptable answers"),
        (f"{CODE} move:+5", "'move:\\+5' is not a legal answer here. Those are: move"),
        (f"{CODE[:-3]} move:+3", "damaged"),
        ("board gate 7", "not a whole `board` line"),
        ("#" * SUITE_BYTES + "\n", "limit of 1 MiB"),
    ],
    ids=range(5),
)
def test_a_wrong_line_is_named(text, message):
    SUITE.write_text(text)
    with pytest.raises(InputError, match=message):
        read_suite(SUITE)


def test_an_empty_or_missing_suite_does_not_pass():
    assert "cannot be read" in invoke("ask", "--suite", SUITE, "master", expect=2).stderr
    SUITE.write_text("# nothing yet\n")
    assert "no questions" in invoke("ask", "--suite", SUITE, "master", expect=2).stderr


@pytest.mark.heavy
def test_the_shipped_suite_has_each_theme_and_the_judge_agrees_with_it():
    entries = shipped_suite()
    assert Counter(entry.theme for entry in entries) == dict.fromkeys(
        ["doors", "looks", "steals", "swaps", "gambles"], 20
    )
    for entry in entries:
        values = evaluate(entry.view())
        assert max(values, key=values.get) in entry.answers, entry.code
    result = as_json("ask", "--suite", "shipped", "greedy", expect=1)
    assert result["questions"] == len(entries) > result["passed"] > 0
