"""Each rule and ruling as a small scenario on the classic board.

Cards: 3 red, 10 orange, 14 yellow, 20 green, 26 blue, 65 purple, 69 green. Mummy hands: 8, 16.
Doors: 5:36, 11:40, 62:75. The gate is 77.
"""

import pytest

from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.actions import SWAPS
from sphinx_cli.game.board import spiral
from sphinx_cli.game.pieces import COLOURS, HAND_COLOURS
from sphinx_cli.game.state import OUT, IllegalAction, State
from sphinx_cli.records.game import result_of
from sphinx_cli.wire.to_bot import event_line

WINNING = "red orange yellow"


def turn(dice, at=(0, 0), hands=(), rounds=100):
    """Seat 1 has just rolled. The guards are red, orange and yellow."""
    state = State.position(classic_board(), at=at, hands=[hand.split() for hand in hands], rounds=rounds)
    state.roll(dice)
    return state


def play(state, *actions):
    """The lines that these actions cause, besides their own."""
    state.events.clear()
    for action in actions:
        state.apply(action)
    return [event_line(event) for event in state.events if event[0] != "play"]


def hand(state, seat):
    return " ".join(HAND_COLOURS[state.hands[seat - 1]])


def test_the_corridor_is_a_spiral_that_ends_in_the_middle():
    cells = spiral(9)
    assert (cells[0], cells[8], cells[32], cells[80]) == ((0, 0), (0, 8), (1, 1), (4, 4))
    assert len(set(cells)) == 81


def test_legal_lists_smaller_dice_first_and_forward_before_back():
    assert turn((4, 2, 4), at=(30, 0)).legal == ("move:+2", "move:-2", "move:+4", "move:-4")


def test_the_dice_are_used_in_any_order_and_then_the_turn_passes():
    state = turn((1, 2, 4), at=(72, 0))
    play(state, "move:+4", "move:-2")
    assert (state.seat, state.dice) == (1, (1,))
    play(state, "move:-1")
    assert (state.seat, state.legal) == (2, ())


def test_of_two_equal_dice_the_first_goes_first():
    state = turn((1, 2, 1))
    play(state, "move:+1")
    assert state.dice == (2, 1)


def test_a_pawn_passes_another_but_cannot_end_on_it():
    assert turn((1, 2, 2), at=(0, 1)).legal == ("move:+2",)


def test_an_illegal_action_changes_nothing():
    state = turn((1, 2, 2))
    with pytest.raises(IllegalAction, match=r"move:\+1 move:\+2"):
        state.apply("move:+3")
    assert (state.at, state.dice, len(state.events)) == ([0, 0], (1, 2, 2), 1)


def test_a_card_may_be_taken_in_passing():
    state = turn((4, 1, 1))
    play(state, "move:+4")
    assert (state.legal, state.at[0], state.to) == (("take:red", "skip"), 3, 4)
    assert play(state, "take:red") == ["stop 1 4"]
    assert hand(state, 1) == "red"


def test_a_card_already_held_must_go_back_also_when_walking_back():
    state = turn((2, 1, 1), at=(4, 0), hands=["red blue"])
    assert play(state, "move:-2") == ["return 1 red", "stop 1 2"]
    assert hand(state, 1) == "blue"


def test_only_colours_that_the_mover_lacks_can_be_stolen():
    state = turn((2, 1, 1), at=(0, 1), hands=["blue", "red blue purple"])
    play(state, "move:+2")
    assert state.legal == ("steal:red", "steal:purple", "skip")
    assert play(state, "steal:purple") == ["stole 1 2 purple", "stop 1 2"]
    assert (hand(state, 1), hand(state, 2)) == ("blue purple", "red blue")


def test_no_steal_is_offered_when_there_is_nothing_to_steal():
    assert play(turn((2, 1, 1), at=(0, 1), hands=["blue", "blue"]), "move:+2") == ["stop 1 2"]


def test_each_opponent_is_robbed_once_a_turn():
    state = turn((3, 3, 1), at=(4, 6, 5), hands=["", "red blue", "green purple"])
    play(state, "move:+3", "steal:green", "steal:red")
    assert state.robbed == (2, 3)
    assert play(state, "move:-3") == ["stop 1 4"]


def test_a_mummy_hand_shows_one_sphinx_once_a_turn():
    state = turn((2, 2, 1), at=(7, 0))
    assert play(state, "move:+2", "peek:e2") == ["seen e2 blue", "stop 1 9"]
    assert state.known == [(None, None, None, None, "blue", None), (None,) * 6]
    assert play(state, "move:-2") == ["stop 1 7"]


def test_a_door_must_turn_and_carries_the_pawn_on_its_other_side():
    state = turn((1, 2, 2), at=(4, 36))
    assert play(state, "move:+1") == ["stop 1 5", "door 1 5 36", "door 2 36 5"]
    assert state.at == [36, 5]


def test_a_door_also_turns_outward():
    assert play(turn((1, 2, 2), at=(37, 0)), "move:-1") == ["stop 1 36", "door 1 36 5"]


def test_a_swap_moves_the_colours_and_what_each_seat_knows_of_them():
    state = turn((2, 1, "snakes"), at=(7, 0))
    play(state, "move:+2", "peek:g1")
    assert play(state, "swap:g1:e3") == []
    assert state.sphinxes == ("purple", "orange", "yellow", "green", "blue", "red")
    assert state.known[0] == (None, None, None, None, None, "red")


def test_ruling_3_a_move_past_the_start_is_illegal_but_one_onto_it_is_not():
    assert turn((2, 3, 3), at=(2, 30)).legal == ("move:+2", "move:-2", "move:+3")


def test_ruling_3_no_move_ends_on_an_occupied_start():
    assert turn((2, 2, 2), at=(2, 0)).legal == ("move:+2",)


def test_ruling_3_reaching_the_gate_exactly_is_enter_not_move():
    assert turn((3, 3, 3), at=(74, 0), hands=[WINNING]).legal == ("move:-3", "enter:3")


def test_ruling_4_the_square_that_a_move_leaves_does_nothing():
    assert play(turn((1, 2, 2), at=(3, 0), hands=["red"]), "move:+1") == ["stop 1 4"]


def test_ruling_4_a_card_stolen_on_its_own_colour_goes_straight_back():
    state = turn((4, 1, 1), at=(0, 3), hands=["", "red"])
    assert play(state, "move:+4", "steal:red") == ["stole 1 2 red", "return 1 red", "stop 1 4"]
    assert state.hands == [0, 0]


def test_ruling_4_declining_uses_up_neither_the_steal_nor_the_look():
    state = turn((2, 2, 1), at=(7, 8), hands=["", "red"])
    play(state, "move:+2", "skip", "skip", "move:-2")
    assert state.legal == ("steal:red", "skip")
    play(state, "skip")
    assert state.legal[0] == "peek:g1"


def test_ruling_5_passing_a_door_does_nothing():
    assert play(turn((2, 1, 1), at=(4, 0)), "move:+2") == ["stop 1 6"]


def test_ruling_5_a_turning_door_sets_off_no_steal():
    state = turn((1, 2, 2), at=(4, 36), hands=["", "red"])
    play(state, "move:+1")
    assert state.legal == ("move:+2", "move:-2")


@pytest.mark.parametrize("place", [0, 1, 2])
def test_ruling_6_the_swap_comes_first_second_or_last(place):
    state, actions = turn((1, 1, "snakes")), ["move:+1", "move:+1"]
    actions.insert(place, "swap:g2:e1")
    play(state, *actions)
    assert (state.seat, state.sphinxes[1]) == (2, "green")


def test_ruling_7_pass_is_legal_only_when_no_die_gives_a_move():
    state = turn((6, 6, 6), at=(0, 6))
    assert state.legal == ("pass",)
    play(state, "pass")
    assert state.seat == 2


def test_ruling_7_an_owed_swap_comes_before_pass():
    state = turn((6, 6, "snakes"), at=(0, 6))
    assert state.legal == SWAPS
    play(state, SWAPS[0])
    assert state.legal == ("pass",)


def test_ruling_7_pass_stands_beside_enter():
    assert turn((3, 3, 3), at=(76, 73), hands=[WINNING]).legal == ("enter:3", "pass")


def test_any_die_that_is_large_enough_enters():
    legal = turn((2, 6, 4), at=(74, 0), hands=[WINNING]).legal
    assert [action for action in legal if action.startswith("enter")] == ["enter:4", "enter:6"]


@pytest.mark.parametrize(
    ("cards", "may_enter"), [("red blue", False), ("red blue green", False), ("red blue purple", True)]
)
def test_ruling_8_entering_needs_three_cards_that_the_way_cannot_take(cards, may_enter):
    assert ("enter:9" in turn((1, 1, 9), at=(68, 0), hands=[cards]).legal) == may_enter


def test_ruling_8_cards_gained_on_the_way_may_be_laid_out():
    state = turn((3, 1, 1), at=(74, 76), hands=["red orange blue", "yellow"])
    assert play(state, "enter:3", "steal:yellow") == ["stole 1 2 yellow", "stop 1 77"]
    assert (len(state.legal), state.legal[0], state.to) == (24, "guess:red:orange:yellow", None)


def test_ruling_9_a_right_guess_wins_even_with_a_swap_owed():
    state = turn((3, 1, "snakes"), at=(74, 0), hands=[WINNING])
    assert play(state, "enter:3", "guess:red:orange:yellow")[-2:] == ["seen g3 yellow", "gameover winner 1"]


def test_the_right_colours_in_the_wrong_order_lose_the_cards_and_show_the_guards():
    state = turn((3, 1, 1), at=(74, 0), hands=[WINNING])
    lines = play(state, "enter:3", "guess:orange:red:yellow")
    assert lines == ["stop 1 77", "seen g1 red", "seen g2 orange", "seen g3 yellow", "wrong 1"]
    assert (state.at, state.hands, state.seat) == ([0, 0], [0, 0], 2)


def test_ruling_9_after_a_wrong_guess_only_an_owed_swap_remains():
    state = turn((3, 1, "snakes"), at=(74, 0), hands=[WINNING])
    play(state, "enter:3", "guess:orange:red:yellow")
    assert (state.dice, state.legal) == (("snakes",), SWAPS)


def finish_turn(state):
    if not state.legal:
        state.roll((1, 1, 1))
    while state.legal:
        state.apply(state.legal[0])


def test_ruling_10_seats_follow_in_order_and_a_round_is_one_turn_each():
    state, order = turn((1, 1, 1), at=(0, 30, 70)), []
    for _ in range(4):
        order.append((state.round, state.seat))
        finish_turn(state)
    assert order == [(1, 1), (1, 2), (1, 3), (2, 1)]


def test_ruling_11_the_last_round_ends_in_a_draw_among_those_still_playing():
    state = turn((1, 1, 1), at=(0, 30, 70), rounds=1)
    state.forfeit("crash")
    finish_turn(state)
    assert not state.over
    finish_turn(state)
    assert result_of(state) == {"winner": None, "rounds": 1, "points": [0, 0.5, 0.5]}


def test_ruling_12_a_forfeit_in_mid_walk_removes_the_pawn_and_the_turn_lapses():
    state = turn((4, 1, "snakes"), at=(0, 0, 0), hands=["blue"])
    play(state, "move:+4")
    state.forfeit("timeout")
    assert (state.at, state.hands, state.seat, state.dice, state.to) == ([OUT, 0, 0], [0] * 3, 2, (), None)
    assert state.sphinxes == COLOURS


def test_ruling_12_the_last_one_left_wins():
    state = turn((1, 1, 1))
    state.forfeit("resign")
    assert state.events[-2:] == [("out", 1, "resign"), ("gameover", 2)]


def test_ruling_12_with_seat_1_out_before_the_first_roll_seat_2_begins():
    state = State(classic_board(), 3, COLOURS, 100)
    state.forfeit_before_first_roll({1: "crash"})
    assert (state.seat, state.round, state.over) == (2, 1, False)


def test_ruling_12_if_nobody_is_left_nobody_scores():
    state = State(classic_board(), 2, COLOURS, 100)
    state.forfeit_before_first_roll({2: "timeout", 1: "crash"})
    assert state.events == [("out", 1, "crash"), ("out", 2, "timeout"), ("gameover", None)]
    assert result_of(state)["points"] == [0, 0]
