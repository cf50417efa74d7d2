"""Menus, routes and typed input, tried on many positions without a process."""

import re
from itertools import product

import pytest
from attrs import evolve

from human_games import NAMES, position, questions, scene_of
from sphinx_cli.errors import InputError
from sphinx_cli.game.actions import SKIP
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, SLOTS
from sphinx_cli.game.view import state_of, view_of
from sphinx_cli.kit import turn_ends
from sphinx_cli.narration.events import chance_to_win, info_without_chance, passages
from sphinx_cli.narration.route_words import route_as_typed
from sphinx_cli.narration.routes import Route, routes_by_square, whole_routes
from sphinx_cli.play.dialogue import PendingQuestion
from sphinx_cli.play.menus import Menu, menu_for
from sphinx_cli.play.outlook import gate_threats, gate_warning, to_do
from sphinx_cli.play.plans import obvious_action
from sphinx_cli.play.seating import level_of, seat_players
from sphinx_cli.play.typed import Mistake, read_route, understand
from sphinx_cli.ui.screens.picker import selection_for, with_signs


def labels(scene):
    return [choice.label for choice in menu_for(scene).choices]


@pytest.mark.parametrize("seed", range(6))
def test_every_action_can_be_picked_and_typed_and_lands_where_its_label_says(seed):
    for game, view in questions(2 + seed % 3, seed):
        scene = scene_of(view)
        menu = menu_for(scene)
        assert len(menu.choices) <= 7
        enters = [action for action in view.legal if action.startswith("enter")]
        for action in view.legal:
            assert menu.path_to(action) or action in enters[1:]
            assert understand(action.upper(), menu, scene).leads_to == action
        for choice in menu.choices:
            if walk := re.match(r"(?:forward|back) \d+ to (\d+)[^;]*", choice.label):
                trial = game.copy()
                events = trial.apply(choice.leads_to)
                while not any(event[0] == "stop" for event in events):
                    events += trial.apply(SKIP)
                stop = next(index for index, event in enumerate(events) if event[0] == "stop")
                assert events[stop][2] == int(walk[1])
                door = [str(event[3]) for event in events[stop + 1 : stop + 2] if event[0] == "door"]
                assert re.findall(r"door to (\d+)", walk[0]) == door


def test_labels_tell_of_losses_steals_and_doors_that_carry():
    scene = position([46, 66, 44], ["red", "", "blue"], (1, 3, 4))
    assert labels(scene)[0] == f"forward 1 to 47: door to 66, sending {NAMES[1]} to 47"
    assert labels(scene)[2] == "forward 3 to 49: lose red, door to 22"
    assert labels(scene)[3] == f"back 3 to 43: steal blue from {NAMES[2]}, door to 64"


@pytest.mark.parametrize(("dice", "first"), [((1, 2, 6), ["move:+1"]), ((2, 6, "snakes"), [])])
def test_a_move_that_the_last_die_would_force_is_told_beforehand(dice, first):
    scene = position([72 - len(first), 0], ["green", ""], dice, *first)
    assert labels(scene)[0] == "forward 2 to 74; then the 6 must go back to 68 (lose green, door to 51)"


@pytest.mark.parametrize("seed", range(4))
def test_the_routes_are_the_ends_that_the_engine_finds_and_each_can_be_typed(seed):
    for _game, view in questions(2 + seed % 3, seed, rounds=6):
        if view.phase is not Phase.MOVE or len(view.dice) < 3:
            continue
        scene = scene_of(view)
        routes = list(whole_routes(Route.at_start(view)))
        ends = turn_ends(view, peeks=["peek:g1"], swaps=["swap:g1:e1"])
        assert {route.square for route in routes} == {end.square for end in ends}
        if not any(action.startswith("steal") for end in ends for action in end.actions):
            assert {(route.square, route.hand) for route in routes} == {
                (end.square, end.hand) for end in ends
            }
        for route in routes[:: 1 + len(routes) // 4]:
            typed = read_route(route_as_typed(route), scene).route.walked_out()
            assert (typed.square, typed.hand) == (route.square, route.hand)


def test_the_first_route_to_a_square_leaves_a_card_that_it_would_lose_again():
    scene = position([8, 0], ["", ""], (4, 3, 2))
    (routes,) = (routes for routes in routes_by_square(Route.at_start(scene.view)) if routes[0].square == 38)
    assert (route_as_typed(routes[0]), routes[0].hand) == ("+3 +2 leave blue -4", ("orange", "blue"))
    overlay = routes[0].overlay()
    assert (overlay.gained, overlay.doors, overlay.ends) == ({10, 41}, {11, 40}, {38: 1})
    assert set(overlay.path) == {9, 10, 11, 38, 39, 40, 41, 42}


def test_the_gate_heads_the_routes_only_if_the_win_is_certain():
    def ends(known):
        scene = position([76, 0], ["red orange yellow", ""], (1, 1, 1), known=known)
        rows = selection_for(PendingQuestion(scene=scene, menu=menu_for(scene))).rows
        return [row[0].label.plain.split()[:2] for row in rows]

    assert (ends(COLOURS)[0], ends(None)[-1]) == (["win", "gate"], ["guess", "gate"])


def test_the_look_menu_keeps_its_order_and_names_the_sixth_colour():
    scene = position([7, 0], ["", ""], (1, 1, 1), "move:+1", known=(*COLOURS[:2], None, *COLOURS[3:]))
    assert [choice.leads_to for choice in menu_for(scene).choices[:6]] == [f"peek:{slot}" for slot in SLOTS]
    assert labels(scene)[2] == "guard g3: yellow"
    assert to_do(scene) == "To do: get red, orange and yellow"


@pytest.mark.parametrize("hand", ["red green blue purple", "red green blue", "red green yellow purple"])
def test_in_a_guess_b_means_back_whatever_the_hand_holds(hand):
    scene = position([76, 0], [hand, ""], (1, 1, 1), "enter:1")
    with pytest.raises(Mistake, match="b means back"):
        understand("b", menu_for(scene), scene)
    second = understand("r", menu_for(scene), scene).leads_to
    assert understand("b", second, scene).leads_to is None


@pytest.mark.parametrize(
    ("square", "hand"),
    [(70, "red orange blue"), (62, "red orange"), (59, "red blue"), (3, "red orange blue")],
)
def test_the_warning_counts_the_rolls_with_which_an_opponent_reaches_the_gate(square, hand):
    scene = position([1, square], ["green", hand], (1, 1, 1))
    board, reaching = scene.view.board, 0
    for roll in product(range(1, 7), range(1, 7), board.special_die):
        state = state_of(scene.view, COLOURS)
        state.seat, state.phase = 2, Phase.ROLL
        state.roll(roll)
        ends = turn_ends(view_of(state, 2), peeks=[], swaps=["swap:g1:e1"])
        reaching += any(end.square == board.gate for end in ends)
    assert gate_threats(scene).get(2, 0) == reaching / 216
    assert (f"{reaching / 216:.0%} of rolls" in gate_warning(scene)) == (square == 70)


def test_a_small_chance_to_reach_the_gate_is_worth_no_warning_and_a_known_way_is():
    scene = position([1, 44], ["green", "red orange blue"], (1, 1, 1))
    assert 0.1 < gate_threats(scene)[2] < 0.5 and not gate_warning(scene)
    has_seen_the_guards = evolve(scene.view, looked=(scene.view.looked[0], (True,) * 3 + (False,) * 3))
    assert "could reach the gate" in gate_warning(evolve(scene, view=has_seen_the_guards))


def test_the_way_to_the_gate_is_explained():
    seen = ("red", "orange", "yellow", None, None, None)
    assert "and win" in labels(position([76, 0], ["red orange yellow", ""], (4, 4, 4), known=seen))[-1]
    assert "you lack yellow" in labels(position([76, 0], ["red orange blue", ""], (4, 4, 4), known=seen))[-1]
    shut = position([76, 0], ["red", ""], (4, 5, 4))
    assert "three cards" in menu_for(shut).note


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        (position([0, 0], ["", ""], (4, 2, 1), "move:+4"), "take:red"),
        (position([33, 0], ["", ""], (2, 3, 1), "move:+2"), "take:yellow"),
        # By the door from 18 to 45, and on to 35, the other yellow card is.
        (position([13, 0], ["", ""], (5, 6, 4), "move:+5"), None),
        # From 74 the 6 can only go back, over the same green card.
        (position([68, 0], ["", ""], (6, 6, "snakes"), "move:+6"), None),
        (position([0, 1], ["", "blue"], (2, 2, 2), "move:+2"), "steal:blue"),
        (position([0, 1], ["", "blue green"], (2, 2, 2), "move:+2"), None),
        (position([2, 3], ["", "red"], (2, 2, 2), "move:+2"), None),
        (position([7, 0], ["", ""], (1, 1, 1), "move:+1"), None),
        (position([7, 0], ["", ""], (1, 1, 1), "move:+1", known=COLOURS), SKIP),
        (position([76, 0], ["red orange yellow", ""], (1, 1, 1), "enter:1"), None),
        (
            position([76, 0], ["red orange yellow", ""], (1, 1, 1), "enter:1", known=COLOURS),
            "guess:red:orange:yellow",
        ),
    ],
)
def test_only_what_is_obvious_goes_unasked(scene, expected):
    assert obvious_action(scene.view) == expected


DICE = position([74, 73], ["red orange yellow", ""], (1, 4, "snakes"))
LOOK = position([7, 0], ["", ""], (1, 1, 1), "move:+1")
GUESS = position([76, 0], ["red green blue purple", ""], (1, 1, 1), "enter:1")


@pytest.mark.parametrize(
    ("scene", "action", "forms"),
    [
        (DICE, "move:+1", ["1", "1)", "+1", "+ 1", "f1", "Forward 1", "move 1", "bestmove move:+1"]),
        (DICE, "move:-4", ["-4", "b4", "back 4", "move -4"]),
        (DICE, "enter:4", ["gate", "enter", "enter 4", "enter:4"]),
        (DICE, "swap:g2:e3", ["swap g2 e3", "g2 e3", "e3 g2", "swap g2 with e3"]),
        (LOOK, "peek:e2", ["e2", "look e2", "look under e2", "peek e2", "edge e2"]),
        (LOOK, SKIP, ["no", "n", "skip", "7"]),
        (GUESS, "guess:blue:red:green", ["brg", "b r g", "blue, red and green", "guess b r g"]),
    ],
)
def test_short_forms(scene, action, forms):
    assert {understand(form, menu_for(scene), scene).leads_to for form in forms} == {action}


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("-1", "You cannot stop on 73"),
        ("+4", "type gate if you mean it"),
        ("enter 1", "3 squares away"),
        ("take:red", "You hold red already"),
        ("", "Type a number from 1 to 4"),
        ("+1 +1", "From square 62: You have no 1 to use."),
        ("-4 +1 g1 e1 +2", r"Your turn is over before '\+2'"),
        ("1 2", "is not a choice"),
        *(
            (typed, "is not a choice")
            for typed in ("0", "²", "move:", "swap g1 g2", "swap x", "enter:x", ":")
        ),
    ],
)
def test_a_mistake_is_explained(typed, words):
    with pytest.raises(Mistake, match=words):
        understand(typed, menu_for(DICE), DICE)


@pytest.mark.parametrize(
    "line", ["-4 +1 swap g1 e2", "-4+1, g1 e2", "back 4 then forward 1; swap:g1:e2", "b4 f1 e2 g1"]
)
def test_several_choices_in_one_line(line):
    assert list(understand(line, menu_for(DICE), DICE).answers.values()) == [
        "move:-4",
        "move:+1",
        "swap:g1:e2",
    ]


@pytest.mark.parametrize(
    ("typed", "read"), [("4", "+4"), ("14", "+1 +4"), ("1 -4", "+1 -4"), ("g1", "g1"), ("-", "-")]
)
def test_on_the_full_screen_a_digit_is_that_die_forward(typed, read):
    assert with_signs(typed, DICE) == read


def test_a_swap_and_a_guess_are_picked_part_by_part():
    assert menu_for(DICE).path_to("swap:g2:e3") == [4, 2, 3]
    assert isinstance(understand("swap g2", menu_for(DICE), DICE).leads_to, Menu)
    assert menu_for(GUESS).path_to("guess:blue:red:purple") == [3, 1, 2]


def test_seats_and_names():
    def names(*args):
        return [player.name for player in seat_players(*args)]

    assert names([], [], []) == ["you", "greedy"]
    assert names(["a", "b"], [], []) == ["a", "b"]
    assert names(["a", "random"], [4], ["random", "random"]) == ["random", "random-2", "random-2-2", "a"]
    assert names([], [2], [], 3) == ["level-3", "you"]
    assert names([], [], ["master", "greedy", "master"], 3) == ["you", "level-3a", "greedy", "level-3b"]
    assert [level_of(seat_players([], [], *args)) for args in ([[], 3], [["master"]], [["greedy"]])] == [
        3,
        8,
        None,
    ]
    with pytest.raises(InputError, match="no master is named"):
        seat_players([], [], ["greedy"], 3)


def test_a_turn_is_told_in_a_few_lines():
    scene = position([46, 66, 44], ["red", "", "blue"], (1, 3, "snakes"), "move:+1", "swap:g1:e2")
    (turn,) = passages(scene.view.events, ["you", "bo", "cy"])
    assert turn.heading == "You rolled 1, 3 and snakes"
    assert turn.lines == ["forward 1 to 47: door to 66, which carried bo to 47", "swapped g1 with e2"]


@pytest.mark.parametrize(
    ("info", "chance", "rest"),
    [
        (["win 0.1", "depth 2 win 0.634"], 0.634, ["win 0.1", "depth 2"]),
        (["win 0.634"], 0.634, []),
        (["string I win 1"], None, ["string I win 1"]),
        (["win nan", "win 7", "win"], None, ["win nan", "win 7", "win"]),
    ],
)
def test_a_chance_to_win_is_read_from_info(info, chance, rest):
    assert chance_to_win(info) == chance
    assert info_without_chance(info) == rest
