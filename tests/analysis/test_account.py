"""The account of a game, and who is blamed for what."""

import json
import re
from statistics import median

import pytest
from click.testing import CliRunner

from bot_games import muddled, play
from in_process import invoke
from logged_runs import Absentee, Player, Quitter, log_run
from sphinx_cli import cli
from sphinx_cli.analysis import cache
from sphinx_cli.analysis.account import Course
from sphinx_cli.analysis.cache import game_analysis
from sphinx_cli.analysis.game_analysis import judge_decision
from sphinx_cli.analysis.questions import questions, steps_behind
from sphinx_cli.narration.analysis import account_lines
from sphinx_cli.records.folder import RunFolder
from support import logged_games

TERMS = ["start", "luck", "own_choices", "other_choices", "remainder"]


def as_json(*args):
    return json.loads(invoke(*args, "--json").stdout)


def steps_of(bots, seed):
    game = play(bots, seed)
    return steps_behind(game.view(game.winner), game.sphinxes)


def played_by_a_person(*flags, answers="1\n" * 400):
    arguments = ["play", "--plain", "--level", "5", "--seed", "5", "--out", "game", *flags]
    assert CliRunner().invoke(cli.sphinx, arguments, input=answers, catch_exceptions=False).exit_code == 0
    return as_json("analyse", "game", 1, "--worst", 0)


@pytest.mark.parametrize(
    "seats",
    [
        {"a": Player(), "b": Player(0.3)},
        {"a": Player(), "b": Quitter()},
        {"a": Absentee(), "b": Player()},
        {"a": Player(), "b": Absentee(), "c": Player(0.5)},
        {"a": Player(), "b": Player(0.2), "c": Quitter(), "d": Player(1)},
    ],
)
def test_the_terms_sum_to_the_points_in_figures_and_in_words(seats):
    run = log_run("run", seats, seed="a", players=len(seats), games=len(seats), max_rounds=6, only=[1])
    result = as_json("analyse", run, 1, "--worst", 0)
    analysis = game_analysis(RunFolder(run), logged_games(run)[0])
    for seat, (account, points) in enumerate(zip(result["account"], result["points"], strict=True), 1):
        assert list(account) == TERMS and sum(account.values()) == pytest.approx(points, abs=1e-5)
        if not isinstance(seats[result["seats"][seat - 1]], Quitter):
            assert account["own_choices"] == pytest.approx(-analysis.loss(seat), abs=1e-5)
        told = " ".join(account_lines(analysis, seat, result["seats"]))
        told = told.replace("cost ", "-")
        start, end, *terms = map(int, re.findall(r"([-+]?\d+)%", told))
        assert start + sum(terms) == end == round(100 * points)
    for term in TERMS[1:2] + TERMS[-1:]:
        assert sum(account[term] for account in result["account"]) == pytest.approx(0, abs=1e-3)


def test_a_forfeit_is_a_choice():
    run = log_run("run", {"a": Quitter(), "b": Player()}, games=2, only=[1])
    quitter, other = as_json("analyse", run, 1)["account"]
    assert quitter["own_choices"] == pytest.approx(-other["other_choices"], abs=1e-5)
    assert quitter["own_choices"] < -0.3 and quitter["remainder"] == pytest.approx(0, abs=1e-5)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("bots", "most"), [(["master"] * 2, 0.08), ([muddled("planner", 0.1), "master"], 0.12)]
)
def test_the_remainder_is_small(bots, most):
    games = [steps_of(bots, seed) for seed in range(11)]
    courses = (Course(steps, [*map(judge_decision, questions(steps))]) for steps in games)
    assert median(abs(course.accounts()[0].remainder) for course in courses) < most


@pytest.mark.parametrize("looked", ["-", "g3"])
def test_a_gamble_that_fails_is_bad_luck_whoever_has_seen_the_colour(looked):
    line = f"rounds 1 turn 2 at 0,74 hands -,red+orange+green looked {looked},g1+g2 dice 3"
    result = played_by_a_person("--from", line, "--seed", "2", answers="enter\n1\n1\n")
    account = result["account"][1]
    assert result["points"] == [0.5, 0.5]
    expected = {"start": 5 / 8, "luck": -1 / 8, "own_choices": 0, "other_choices": 0, "remainder": 0}
    assert account == pytest.approx(expected, abs=1e-4)


def test_nobody_is_blamed_for_a_choice_that_the_program_made():
    result = played_by_a_person()
    (record,) = logged_games("game")
    asked = [play for turn in record["turns"] for play in turn["plays"] if len(play) > 1]
    automatic = {number for number, play in enumerate(asked, 1) if play[1] == 0}
    assert automatic
    assert {decision["question"] for decision in result["decisions"]} == set(
        range(1, len(asked) + 1)
    ) - automatic


def test_the_past_that_came_with_a_code_is_not_judged():
    steps = steps_of(["planner", "greedy"], 1)
    question = next(
        asked for asked in questions(steps) if asked.view.round == 4 and len(asked.view.dice) == 3
    )
    result = played_by_a_person("--from", question.view.code())
    first, account = result["decisions"][0], result["account"][question.view.seat - 1]
    assert (first["question"], first["code"]) == (question.number, question.view.code())
    assert account["start"] == first["best"]["chance"]
    assert min(event["step"] for event in result["chance_events"]) >= question.step


def test_lists_of_the_wrong_length_in_the_cache_are_worked_out_again(monkeypatch):
    folder = RunFolder(log_run("run", {"a": Player(), "b": Player()}, games=2, max_rounds=2, only=[1]))
    right = game_analysis(folder, record := folder.game(1))
    monkeypatch.setattr(cache, "analyse_game", lambda *_: right)
    entry = json.loads((file := folder.path / "analysis.jsonl").read_text())
    _, seats, points, decisions, events, graph, _, accounts = entry["value"]
    fixed = [seats, points, accounts, accounts[0], events[0][-1], graph[0][-1], decisions[0], entry["value"]]
    changes = [(items, wrong) for items in fixed for wrong in ([], items[:1], items * 2)]
    for items, wrong in [*changes, (graph, []), (decisions[0][7][0], [])]:
        whole, items[:] = items[:], wrong
        file.write_text(json.dumps(entry, separators=(",", ":")) + "\n")
        assert game_analysis(folder, record) == right
        items[:] = whole
