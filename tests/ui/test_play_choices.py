"""Menus, typed input and the layout, tried on many positions without a process."""

import re
from random import Random

import pytest

from sphinx_cli.files.board_file import Layout, board_of, classic_board, layout_of
from sphinx_cli.game.actions import SKIP
from sphinx_cli.game.board import spiral
from sphinx_cli.game.deal import Deal
from sphinx_cli.game.pieces import COLOURS, hand_of
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.kit.game import Game
from sphinx_cli.narration.events import chance_to_win, passages
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.records.saved_game import SavedGame
from sphinx_cli.ui.play.host import Host
from sphinx_cli.ui.play.menus import menu_for
from sphinx_cli.ui.play.preview import obvious_action
from sphinx_cli.ui.play.seating import seat_players
from sphinx_cli.ui.play.typed import Mistake, understand
from sphinx_cli.ui.widgets.board_art import Scale, draw_board
from sphinx_cli.ui.widgets.frame import Frame
from sphinx_cli.ui.widgets.scene import Menu, Scene

NAMES = ["you", "a-bot-whose-name-goes-on-and-on-and-on", "[red]界界", "dee"]


def scene_of(view):
    names = NAMES[: view.players]
    return Scene(view=view, names=names, viewer=view.seat, news=passages(view.events, names), unread=1)


def position(at, hands, dice, *actions, known=None):
    state = State(classic_board(), len(at), COLOURS, 100)
    state.at, state.hands = list(at), [hand_of(hand.split()) for hand in hands]
    state.known[0] = known or state.known[0]
    state.roll(dice)
    for action in actions:
        state.apply(action)
    return scene_of(view_of(state, 1, state.events))


def labels(scene):
    return [choice.label for choice in menu_for(scene).choices]


def questions(players, seed, board=None, rounds=8):
    game, rng, greedy = (
        Game(players, seed=seed, board=board, rounds=rounds),
        Random(seed),
        builtin_choose("greedy"),
    )
    while not game.over:
        view = game.view()
        yield game, view
        game.apply(greedy(view) if rng.random() < 0.8 else rng.choice(view.legal))


def square_board(size):
    cards = {colour: [square] for square, colour in enumerate(COLOURS, 1)}
    return board_of(Layout(size=size, special_die=[1, 99, "snakes"], mummies=[8], cards=cards))


@pytest.mark.parametrize("seed", range(9))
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
            if choice.landing is not None:
                trial = game.copy()
                events = trial.apply(choice.leads_to)
                while not any(event[0] == "stop" for event in events):
                    events += trial.apply(SKIP)
                stop = next(index for index, event in enumerate(events) if event[0] == "stop")
                assert events[stop][2] == choice.landing
                door = [str(event[3]) for event in events[stop + 1 : stop + 2] if event[0] == "door"]
                assert re.findall(r"door to (\d+)", choice.label) == door


def test_labels_tell_of_losses_steals_and_doors_that_carry():
    scene = position([46, 66, 44], ["red", "", "blue"], (1, 3, 4))
    assert labels(scene)[0] == f"forward 1 to 47: door to 66, sending {NAMES[1]} to 47"
    assert labels(scene)[2] == "forward 3 to 49: lose red, door to 22"
    assert labels(scene)[3] == f"back 3 to 43: steal blue from {NAMES[2]}, door to 64"


def test_a_loss_that_the_last_die_would_force_is_told_beforehand():
    scene = position([71, 0], ["green", ""], (1, 2, 6), "move:+1")
    assert labels(scene)[0] == "forward 2 to 74: then the 6 must lose green"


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
        *(
            (typed, "is not a choice")
            for typed in ("0", "²", "move:", "swap g1 g2", "swap x", "enter:x", ":")
        ),
    ],
)
def test_a_mistake_is_explained(typed, words):
    with pytest.raises(Mistake, match=words):
        understand(typed, menu_for(DICE), DICE)


def test_a_swap_and_a_guess_are_picked_part_by_part():
    assert menu_for(DICE).path_to("swap:g2:e3") == [4, 2, 3]
    assert isinstance(understand("swap g2", menu_for(DICE), DICE).leads_to, Menu)
    assert menu_for(GUESS).path_to("guess:blue:red:purple") == [3, 1, 2]


def test_the_drawn_walls_and_doors_are_those_of_the_board():
    board = classic_board()
    lines = [line.plain for line in draw_board(LOOK, {}, Scale(3, 1), (9, 9))]
    cells = spiral(board.size)
    for one, (row, column) in enumerate(cells):
        for neighbour, between in [
            ((row, column + 1), lines[2 * row + 1][4 * column + 4]),
            ((row + 1, column), lines[2 * row + 2][4 * column + 2]),
        ]:
            other = cells.index(neighbour) if neighbour in cells else -9
            is_door = (min(one, other), max(one, other)) in board.doors
            assert between in ("↕↔" if is_door else " " if abs(one - other) == 1 else "│─")


@pytest.mark.parametrize("size", [4, 9, 10, 31])
@pytest.mark.parametrize(("columns", "rows"), [(72, 17), (80, 23), (120, 35), (200, 60)])
def test_any_board_fits_any_terminal_with_every_choice_and_the_pawn_in_sight(size, columns, rows):
    board = classic_board() if size == 9 else square_board(size)
    for _game, view in questions(4, size, board, rounds=2):
        scene = scene_of(view)
        menu, frame = menu_for(scene), Frame(scene, columns, rows)
        lines = frame.lines("Round", frame.menu_lines(menu), menu)
        assert len(lines) <= rows
        assert max(line.cell_len for line in lines) <= columns
        assert "●▲■◆"[view.seat - 1] in "".join(line.plain[: frame.left] for line in lines)
        numbers = [line.plain[frame.left : frame.left + 2] for line in lines]
        assert all(f"{number})" in numbers for number in range(1, len(menu.choices) + 1))


class Recorder:
    """A display that keeps all it is given, and whose person always picks the first choice."""

    def __init__(self):
        self.shown = []

    def ask(self, scene, menu, message):
        self.shown.append((scene, menu, message))
        return "1" if message else "hint"

    def has_room_for_news(self, scene, menu):
        return True

    def watch(self, scene, pause):
        self.shown.append(scene)

    def conceal(self):
        pass


class Wanderer:
    """A bot whose play does not depend on what it sees."""

    def begin(self, state, seat, bot_seed, deal):
        self._rng = Random(bot_seed)

    def ask(self, state):
        return self._rng.choice([action for action in state.legal if action != SKIP]), 1, None

    def end(self, state):
        return []


@pytest.mark.parametrize("reminders", [True, False])
@pytest.mark.parametrize("seed", ["a", "b", "c"])
def test_colours_that_a_person_has_not_seen_change_nothing_that_is_shown(seed, reminders, monkeypatch):
    run = Run(
        kind="play",
        seed=seed,
        settings=Settings(games=1, max_rounds=4),
        layout=layout_of(classic_board()),
        bots=(Entrant(name="you", kind="person"), Entrant(name="bot", kind="command")),
    )

    def shown_with(sphinxes):
        monkeypatch.setattr(Deal, "sphinxes", lambda _deal: sphinxes)
        display = Recorder()
        host = Host(run, SavedGame(reminders=reminders), {2: Wanderer()}, display, lambda _game: "")
        host.play()
        return display.shown, host._table.state.known

    shown, (known, rival_knows) = shown_with(COLOURS)
    unseen = [colour for colour in COLOURS if colour not in known]
    assert any(known) and set(rival_knows) & set(unseen) and len(unseen) > 1
    exchanged = dict(zip(unseen, unseen[1:] + unseen[:1], strict=True))
    assert shown_with(tuple(exchanged.get(colour, colour) for colour in COLOURS))[0] == shown
    assert shown_with(COLOURS[1:] + COLOURS[:1])[0] != shown


def test_seats_and_names():
    def names(*args):
        return [player.name for player in seat_players(*args)]

    assert names([], [], []) == ["you", "greedy"]
    assert names(["a", "b"], [], []) == ["a", "b"]
    assert names(["a", "random"], [4], ["random", "random"]) == ["random", "random-2", "random-2-2", "a"]


def test_a_turn_is_told_in_a_few_lines():
    scene = position([46, 66, 44], ["red", "", "blue"], (1, 3, "snakes"), "move:+1", "swap:g1:e2")
    (turn,) = passages(scene.view.events, ["you", "bo", "cy"])
    assert turn.heading == "You rolled 1, 3 and snakes"
    assert turn.lines == ["forward 1 to 47: door to 66, which carried bo to 47", "swapped g1 with e2"]


@pytest.mark.parametrize(
    ("info", "chance"),
    [
        (["win 0.1", "depth 2 win 0.634"], 0.634),
        (["string I win 1"], None),
        (["win nan", "win 7", "win"], None),
    ],
)
def test_a_chance_to_win_is_read_from_info(info, chance):
    assert chance_to_win(info) == chance
