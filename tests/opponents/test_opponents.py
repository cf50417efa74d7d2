"""The built-in bots: the ladder, odd boards and positions, the clock, and repeatable play."""

import re
import subprocess
import sys

import pytest
from attrs import evolve

from bot_games import DICE, muddled, odd_board, play, racer, wins
from sphinx_cli.game.pieces import ARRANGEMENTS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.kit import load_board
from sphinx_cli.opponents import greedy
from sphinx_cli.opponents.builtin import BUILTIN_NAMES, builtin_choose
from support import logged_games, sphinx

THINKERS = ("greedy", "planner", "master")


def test_the_ladder_has_four_steps():
    assert BUILTIN_NAMES == ("random", "greedy", "planner", "master")


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("bot", "rival", "deals", "least"),
    [("greedy", "random", 50, 95), ("planner", "greedy", 40, 52), ("master", "planner", 50, 60)],
)
def test_each_bot_beats_the_one_before(bot, rival, deals, least):
    assert wins(bot, rival, deals) >= least


@pytest.mark.parametrize("name", ["greedy", "planner"])
@pytest.mark.parametrize("die", DICE, ids=str)
@pytest.mark.parametrize("mummies", [True, False])
def test_games_on_odd_boards_get_won(name, die, mummies):
    for players, size in ((2, 4), (3, 6)):
        board = odd_board(size, size, die, mummies=mummies, doors=mummies)
        assert play([name] * players, seed=1, board=board).winner


def test_the_largest_board_can_be_played():
    board = odd_board(1, 31, [99, 50, "snakes"])
    assert play(["greedy", "planner", "master"], seed=1, board=board, rounds=4).view().round == 4


@pytest.mark.parametrize("name", THINKERS)
@pytest.mark.parametrize("players", [2, 3, 4])
def test_any_position_gets_a_legal_answer(name, players):
    for seed in range(2):
        assert play([muddled(name, 0.25)] * players, seed, rounds=12).over


@pytest.mark.parametrize("name", THINKERS)
def test_play_goes_on_when_seats_are_out(name):
    state = State(load_board(), 4, ARRANGEMENTS[100], 100)
    state.forfeit_before_first_roll({1: "crash"})
    rolls = iter(load_board().rolls[::7] * 20)
    while not state.over:
        if not state.legal:
            state.roll(next(rolls))
        elif (state.seat, state.round) == (3, 3):
            state.forfeit("resign")
        else:
            state.apply(builtin_choose(name)(view_of(state, state.seat, state.events)))
    assert state.winner in (2, 4)


@pytest.mark.parametrize("clock", [{"time_ms": 0, "inc_ms": 0}, {"movetime_ms": 0}])
def test_with_no_time_left_planner_searches_nothing(clock):
    def hurried(view):
        action = builtin_choose("planner")(evolve(view, **clock))
        if len(view.dice) == 3:
            assert action == greedy.choose(view)
        return action

    assert play([hurried, hurried], seed=3).winner


@pytest.mark.parametrize("name", THINKERS)
def test_a_game_repeats_whatever_was_played_before_and_whoever_else_shares_the_process(name):
    first = play([name, name], seed=5).view(1).events
    play([name, "random", name], seed=6, rounds=3)
    assert play([name, name], seed=5).view(1).events == first


@pytest.mark.heavy
def test_processes_play_the_same_games_at_any_concurrency_and_master_always_gives_its_chance():
    for jobs in (1, 2):
        sphinx(
            "match", "master", "planner", "--games", 6, "--seed", 1, "--no-clock", "-j", jobs, "--out", jobs
        )
    one, two = (logged_games(jobs) for jobs in "12")
    actions = [
        [play[0] for game in run for turn in game["turns"] for play in turn["plays"]] for run in (one, two)
    ]
    assert actions[0] == actions[1]
    infos = [
        play[3]
        for game in one
        for turn in game["turns"]
        for play in turn["plays"]
        if game["seats"][turn["seat"] - 1] == "master" and len(play) > 1
    ]
    assert infos
    assert all(re.fullmatch(r"win (0\.\d{3}|1\.000)", line) for (line,) in infos)


def test_the_racer_is_an_option_and_plays_otherwise():
    games = [play([bot, "planner"], seed=2).view(1).events for bot in (racer, "master")]
    assert games[0] != games[1]


@pytest.mark.parametrize("name", ["greedy", "planner", "master.bot"])
def test_no_heavy_library_is_imported_before_it_is_needed(name):
    code = f"import sys, sphinx_cli.opponents.{name}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "click", "rich", "cattrs"} & set(modules.split())
