"""The engine against the Python reference, on generated boards."""

from ctypes import POINTER, c_bool, c_char_p, c_int, c_int16, c_uint, c_uint16, create_string_buffer, sizeof
from random import Random

import pytest

from bot_games import DICE, odd_board
from sphinx_cli.engine.library import rules_function
from sphinx_cli.engine.perft import TurnCount, count_turn
from sphinx_cli.engine.structs import (
    MAX_LEGAL,
    ArrangementsPointer,
    BoardPointer,
    CArrangements,
    CBoard,
    CState,
    StatePointer,
    action_number,
    action_word,
    c_arrangements,
    c_board,
    c_state,
    c_state_of,
)
from sphinx_cli.game.pieces import ARRANGEMENTS, SNAKES
from sphinx_cli.game.state import State
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.game.view import view_of
from sphinx_cli.kit import load_board
from sphinx_cli.wire.position import parse_position, position_line
from sphinx_cli.wire.to_bot import SeatFeed, opening_lines

legal = rules_function("sphinx_legal", c_int, BoardPointer, StatePointer, POINTER(c_int16))
apply = rules_function("sphinx_apply", None, BoardPointer, StatePointer, c_int16)
roll = rules_function("sphinx_roll", None, StatePointer, c_int, c_int, c_int)
forfeit = rules_function("sphinx_forfeit", None, StatePointer)
forfeit_at_start = rules_function("sphinx_forfeit_at_start", None, StatePointer, c_uint)
follow = rules_function("sphinx_arrangements_follow", None, ArrangementsPointer, c_int16)
list_arrangements = rules_function(
    "sphinx_arrangements_list", c_int, ArrangementsPointer, StatePointer, c_int, POINTER(c_uint16)
)
read_line = rules_function("sphinx_game_read", c_bool, c_char_p, c_char_p)


def generated_game(seed):
    rng = Random(seed)
    size = rng.choice([4, 4, 5, 6, 9, 31])
    board = odd_board(seed, size, rng.choice(DICE), mummies=seed % 7 > 0) if seed % 5 else load_board()
    return State(board, rng.randint(2, 4), rng.choice(ARRANGEMENTS), rng.randint(1, 16)), rng


def eager_action(state, rng):
    """Random, but keen enough on cards and the gate for games to reach guesses, and to win some."""
    right = "guess:" + ":".join(state.sphinxes[:3])
    keen = [
        action for action in state.legal if action.startswith(("enter", "take", "steal", "move:+", right))
    ]
    return rng.choice(keen if keen and rng.random() < 0.7 else state.legal)


def questions(seeds):
    for seed in seeds:
        state, rng = generated_game(seed)
        while not state.over:
            if state.legal:
                yield state
                state.apply(eager_action(state, rng))
            else:
                state.roll(rng.choice(state.board.rolls))


def test_both_agree_after_every_step():
    buffer, numbers, seen = (c_int16 * MAX_LEGAL)(), (c_uint16 * 720)(), set()
    for seed in range(120):
        state, rng = generated_game(seed)
        board, twin, possible = c_board(state.board), c_state_of(state), c_arrangements([])
        if seed % 6 == 0:
            out = rng.sample(range(len(state.at)), rng.randint(1, len(state.at)))
            state.forfeit_before_first_roll({seat + 1: "crash" for seat in out})
            forfeit_at_start(twin, sum(1 << seat for seat in out))
        while True:
            if state.over:  # the reference keeps these for a view of the last turn
                twin.peeked, twin.robbed = state.peeked, sum(1 << seat - 1 for seat in state.robbed)
            assert bytes(twin) == bytes(c_state_of(state)), seed
            assert tuple(map(action_word, buffer[: legal(board, twin, buffer)])) == state.legal
            if state.over:
                break
            if not state.legal:
                dice = rng.choice(state.board.rolls)
                state.roll(dice)
                roll(twin, dice[0], dice[1], 0 if dice[2] == SNAKES else dice[2])
            elif rng.random() < 0.002:
                state.forfeit("resign")
                forfeit(twin)
            else:
                action = eager_action(state, rng)
                state.apply(action)
                apply(board, twin, action_number(action))
                follow(possible, action_number(action))
                seen.add(action.partition(":")[0])
        if state.winner is None:
            listed = numbers[: list_arrangements(possible, twin, 0, numbers)]
            assert [ARRANGEMENTS[number] for number in listed] == view_of(state, 1).arrangements()
            assert bytes(possible) == bytes(c_arrangements(state.wrong_guesses))
        seen |= {event[0] for event in state.events} | {state.winner}
    assert seen >= {"pass", "enter", "steal", "peek", "swap", "wrong", "door", "out", "return", None, 1, 4}


def reference_count(state, budget):
    """By brute force, or None if there are more paths than the budget."""
    ends, paths, pending = set(), 0, [state]
    while pending and paths <= budget:
        now = pending.pop()
        if not now.legal:
            ends.add((*now.at, *now.hands, *now.known, now.sphinxes, now.winner))
            paths += 1
        for action in now.legal:
            pending.append(now.copy())
            pending[-1].apply(action)
    return None if pending else TurnCount(len(ends), paths)


def test_the_turn_search_finds_what_brute_force_does():
    compared = 0
    for number, state in enumerate(questions(range(200, 240))):
        if number % 40 == 0 and (expected := reference_count(state, 1500)):
            assert count_turn(state) == expected, position_line(state)
            compared += 1
    assert compared > 70


def test_a_position_survives_being_written_and_read():
    for state in questions(range(300, 312)):
        again = parse_position(position_line(state), state.board)
        assert [view_of(again, seat) for seat in (1, 2)] == [view_of(state, seat) for seat in (1, 2)]
        assert again.sphinxes == state.sphinxes


@pytest.mark.parametrize("seed", range(400, 410))
def test_the_c_reader_rebuilds_each_question_from_the_protocol(seed):
    game, feed = create_string_buffer(10_000), SeatFeed(2, TimeControl(time_ms=500))
    for number, state in enumerate(questions([seed])):
        lines = b"" if number else opening_lines(state.board, len(state.at), 2, state.rounds, 0)
        lines += feed.question(state, 500) if state.seat == 2 else b""
        asked = [read_line(game, line) for line in lines.splitlines(keepends=True)]
        if state.seat == 2:
            assert asked.count(True) == 1 and asked[-1]
            assert game.raw.startswith(bytes(c_board(state.board)) + bytes(c_state(view_of(state, 2))))
            after_state = -(-(sizeof(CBoard) + sizeof(CState)) // 8) * 8
            assert game.raw[after_state:][: sizeof(CArrangements)] == bytes(
                c_arrangements(state.wrong_guesses)
            )
