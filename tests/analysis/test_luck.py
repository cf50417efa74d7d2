"""Each correction for luck has mean zero, whoever plays and however the game ends.

That follows from two facts, which are checked exactly: a chance event lists each of its outcomes once, and
their values depend neither on the outcome that happened nor on anything else that is still hidden.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import permutations
from random import Random

import numpy as np
import pytest

from bot_games import odd_board
from logged_runs import Absentee, Player, Quitter, log_run
from sphinx_cli.analysis.luck.events import course_of_game, game_luck, lotteries
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import ARRANGEMENTS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import result_of
from sphinx_cli.records.replay import Step, replay
from support import logged_games

ROUNDS = 8
# Each is (seats, seed, the round in which seat 1 forfeits).
GAMES = [(2, 0, None), (2, 1, None), (2, 2, None), (2, 3, 3), (3, 4, 2), (3, 5, None), (4, 6, 4)]


def after(step, move):
    """The step that a roll, an action or a forfeit (None) makes."""
    before, state = step.state, step.state.copy()
    if move is None:
        state.forfeit("resign")
    elif isinstance(move, str):
        state.apply(move)
    else:
        state.roll(move)
    kind = "out" if move is None else "play" if isinstance(move, str) else "roll"
    return Step(kind, state, before.seat, before.round, move if kind == "play" else "")


def steps_of(players, sphinxes, moves, board=None):
    steps = [Step("start", State(board or classic_board(), players, sphinxes, ROUNDS))]
    for move in moves:
        steps.append(after(steps[-1], move))
    return steps


def odd_move(state, rng):
    """Plays as `greedy` with slips, but takes every card, and guesses as soon as it can."""
    for kind in ("enter", "take", "guess"):
        if eager := [action for action in state.legal if action.startswith(kind)]:
            return rng.choice(eager)
    if rng.random() < 0.2 or len(state.legal) == 1:
        return rng.choice(state.legal)
    return builtin_choose("greedy")(view_of(state, state.seat))


@cache
def odd_game(players, seed, quits_in=None, board=None):
    rng, moves = Random(seed), []
    steps = steps_of(players, rng.choice(ARRANGEMENTS), [], board)
    while not (state := steps[-1].state).over:
        if not state.legal:
            moves.append(rng.choice(state.board.rolls))
        else:
            moves.append(None if (state.seat, state.round) == (1, quits_in) else odd_move(state, rng))
        steps.append(after(steps[-1], moves[-1]))
    return steps, moves, lotteries(steps)


def seen(steps):
    return [event for step in steps for event in step.events if event[0] == "seen"]


def fitting_deals(steps):
    """Every deal with which the same moves would have shown all seats the same colours."""
    dealt = steps[0].state.sphinxes
    shown = {event[3] for event in seen(steps)}
    hidden = [colour for colour in dealt if colour not in shown]
    for order in map(iter, permutations(hidden)):
        yield tuple(colour if colour in shown else next(order) for colour in dealt)


def test_the_games_below_hold_every_kind_of_event_and_ending():
    games = [odd_game(*game) for game in GAMES]
    assert {lottery.kind for _, _, found in games for lottery in found} == {"roll", "look", "guess"}
    assert {steps[-1].state.winner is None for steps, _, _ in games} == {True, False}
    assert sum(None in moves for _, moves, _ in games) == 3


@pytest.mark.parametrize("game", GAMES)
def test_the_luck_of_a_first_sight_has_mean_zero_over_the_deals_that_fit_the_game_so_far(game):
    steps, moves, found = odd_game(*game)
    by_step = {lottery.step: lottery for lottery in found}
    for index in (n for n, step in enumerate(steps) if seen([step])):
        by_sight = {}
        for deal in fitting_deals(steps[:index]):
            other = steps_of(game[0], deal, moves[:index])
            assert seen(other[:-1]) == seen(steps[:index])
            by_sight.setdefault(tuple(seen(other[-1:])), []).append(other)
        assert (index in by_step) == (len(by_sight) > 1)
        if index not in by_step:
            continue
        lottery = by_step[index]
        assert (
            Counter(map(len, by_sight.values())).most_common()[0][1] == len(lottery.values) == len(by_sight)
        )
        # Valuing a whole game for each outcome takes long, so a few stand for all.
        tried = [Random(index).choice(games) for games in list(by_sight.values())[:: 1 + len(by_sight) // 3]]
        again = [lotteries(other)[-1] for other in tried]
        assert all(np.array_equal(other.values, lottery.values) for other in again)
        assert len({other.drawn for other in again}) == len(tried)


@pytest.mark.parametrize("game", GAMES)
def test_the_luck_of_a_roll_has_mean_zero_whatever_is_rolled_and_whatever_nobody_has_seen(game):
    steps, moves, found = odd_game(*game)
    rng, board = Random(0), classic_board()
    rolls = [lottery for lottery in found if lottery.kind == "roll"]
    assert [lottery.step for lottery in rolls] == [n for n, step in enumerate(steps) if step.kind == "roll"]
    assert len(board.rolls) == 6 * 6 * 6
    for lottery in rng.sample(rolls, 3):
        before, drawn = moves[: lottery.step - 1], rng.randrange(len(board.rolls))
        deal = rng.choice(list(fitting_deals(steps[: lottery.step])))
        other = lotteries(steps_of(game[0], deal, [*before, board.rolls[drawn]]))[-1]
        assert np.array_equal(other.values, lottery.values) and len(other.values) == len(board.rolls)
        assert board.rolls[other.drawn] == board.rolls[drawn]


@pytest.mark.parametrize("game", GAMES)
def test_values_are_chances_and_what_one_seat_gains_by_luck_the_others_lose(game):
    steps, _, found = odd_game(*game)
    events, graph = course_of_game(steps)
    for lottery, event in zip(found, events, strict=True):
        assert lottery.values.min() >= 0 and np.allclose(lottery.values.sum(axis=1), 1, atol=1e-5)
        assert sum(event.luck) == pytest.approx(0, abs=1e-5)
        assert not lottery.values[:, [at is None for at in steps[lottery.step].state.at]].any()
    assert graph[-1].chances == tuple(result_of(steps[-1].state)["points"])


def test_the_best_roll_is_good_luck_and_the_luck_of_all_rolls_cancels():
    deal, rolls = ARRANGEMENTS[0], classic_board().rolls
    luck = {}
    for roll in {tuple(sorted(roll[:2])) + roll[2:] for roll in rolls}:
        steps = steps_of(2, deal, [roll, None])
        luck[roll] = course_of_game(steps)[0][0].luck[0]
    assert sum(luck[tuple(sorted(roll[:2])) + roll[2:]] for roll in rolls) == pytest.approx(0, abs=1e-3)
    assert luck[1, 1, 1] < -0.02 and luck[5, 6, 3] > 0.02


def test_a_guess_is_worth_the_game_exactly_if_it_is_right():
    guesses = [
        (steps[lottery.step], lottery)
        for steps, _, found in (odd_game(*game) for game in GAMES)
        for lottery in found
        if steps[lottery.step - 1].state.phase is Phase.GUESS and lottery.kind == "guess"
    ]
    assert guesses
    for step, lottery in guesses:
        wins = lottery.values[:, step.seat - 1] == 1
        assert wins.sum() <= 1 and wins[lottery.drawn] == (step.state.winner == step.seat)


def test_luck_depends_on_neither_earlier_games_nor_threads():
    games = [odd_game(*game) for game in GAMES[:5]][::-1]
    with ThreadPoolExecutor(3) as pool:
        again = list(pool.map(lambda game: lotteries(game[0]), games))
    for (_, _, first), second in zip(games, again, strict=True):
        assert all(np.array_equal(a.values, b.values) for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize(("die", "mummies"), [([40, "snakes"], True), ([2], False)])
def test_luck_on_an_odd_board(die, mummies):
    for players in (2, 4):
        _, _, found = odd_game(players, 1, None, odd_board(5, 4, die, mummies=mummies))
        assert all(np.allclose(lottery.values.sum(axis=1), 1, atol=1e-5) for lottery in found)
        assert any(lottery.values.std(axis=0).max() > 0.01 for lottery in found)


def luck_of_run(path):
    return [game_luck(RunFolder(path).run, game) for game in logged_games(path)]


def test_what_a_bot_says_changes_nothing():
    quiet = log_run("quiet", {"a": Player(), "b": Player()}, seed="s", games=2)
    loud = log_run("loud", {"a": Player(info=["win 0.001"]), "b": Player(info=["win 1"])}, seed="s", games=2)
    assert luck_of_run(quiet) == luck_of_run(loud) != [(0, 0)] * 2


def test_a_forfeit_is_no_luck():
    assert luck_of_run(log_run("absent", {"a": Absentee(), "b": Player()}, games=2)) == [(0, 0)] * 2
    assert luck_of_run(log_run("nobody", {"a": Absentee(), "b": Absentee()}, games=2)) == [(0, 0)] * 2
    path = log_run("three", {"a": Absentee(), "b": Quitter(), "c": Player()}, players=3, games=3)
    for game, luck in zip(logged_games(path), luck_of_run(path), strict=True):
        events, _ = course_of_game(list(replay(RunFolder(path).run, game)))
        assert luck[game["seats"].index("a")] == 0 and 0 < max(luck) < 0.4
        assert luck == pytest.approx(np.sum([event.luck for event in events], axis=0), abs=1e-5)
