"""Bad arguments raise, and never reach the C."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import evolve

from sphinx_cli.engine.structs import action_number, action_word, c_arrangements
from sphinx_cli.game.state import WrongGuess
from sphinx_cli.kit import Game, Phase, load_board, turn_ends
from sphinx_cli.opponents import greedy, planner

BAD_VIEWS = [
    {"at": (78, 0)}, {"at": (-2, 0)}, {"at": (65536, 0)}, {"at": (None, 0)}, {"at": (9, 9)}, {"at": (0,) * 5},
    {"at": ("1", 0)}, {"turn": 3}, {"turn": 0}, {"dice": (1, 2, 3, 4)}, {"dice": (100,)}, {"dice": ()},
    {"to": 5}, {"round": 0}, {"round": 101}, {"hands": (("pink",), ())}, {"known": ("red",) * 6},
    {"phase": Phase.STEAL, "to": 3}, {"phase": Phase.GUESS}, {"phase": Phase.TAKE, "to": 3}, {"looked": ()},
]  # fmt: skip
BAD_BOARDS = [
    {"gate": 958}, {"special_die": ()}, {"special_die": (0,)}, {"special_die": (256,)}, {"mummies": (3,)},
    {"mummies": (2**32 + 8,)}, {"doors": ((5, 77),)}, {"doors": ((5, 5),)}, {"cards": ((-1, "red"),)},
]  # fmt: skip


@pytest.mark.parametrize("use", [turn_ends, greedy.choose, planner.choose])
def test_an_impossible_view_or_board_is_refused(use):
    view = Game(seed=1).view()
    for change in [*BAD_VIEWS, *({"board": evolve(view.board, **layout)} for layout in BAD_BOARDS)]:
        with pytest.raises(ValueError, match=r"position|board"):
            use(evolve(view, **change))


def test_other_bad_arguments_are_refused():
    game = Game(seed=1)
    for misuse in (
        lambda: game.playouts(-1),
        lambda: turn_ends(game.view(), swaps=[]),
        lambda: turn_ends(game.view(), peeks="peek:g1"),
        lambda: action_word(65536),
        lambda: action_number("skip this"),
        lambda: c_arrangements([WrongGuess((0, 0, 9), ("red", "blue", "green"))]),
    ):
        with pytest.raises(ValueError, match=r"must|expected|not"):
            misuse()
    with pytest.raises(TypeError):
        game.playouts(1.5)


def test_threads_can_share_a_game_and_a_board():
    game = Game(seed=1, board=load_board(), rounds=20)

    def work(seed):
        return game.playouts(200, seed), turn_ends(game.view())

    expected = list(map(work, range(8)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == expected
