"""`evaluate`, and the judgement of a game's decisions."""

from random import Random

import pytest

from bot_games import muddled
from doc_blocks import blocks
from logged_runs import Player, Quitter, log_run
from sphinx_cli.analysis import evaluate
from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.game_analysis import analyse_game
from sphinx_cli.analysis.model import mark_of
from sphinx_cli.game.pieces import COLOURS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.kit import Game, load_board
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.records.folder import RunFolder
from support import logged_games


def positions(players, seed, bot):
    game = Game(players, seed=seed, rounds=8)
    while not game.over:
        yield game.copy()
        game.apply(bot(game.view()))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_each_legal_action_gets_a_chance_and_a_line_that_can_be_played(players):
    for game in list(positions(players, players, muddled("greedy", 0.1)))[::4]:
        chances = evaluate(game.view())
        assert tuple(chances) == tuple(game.legal) and all(0 <= chance <= 1 for chance in chances.values())
        for action, line in action_lines(game.view()).items():
            assert (line.actions[0], line.chance) == (action, chances[action])


def test_master_chooses_what_is_rated_best():
    master = builtin_choose("master")
    for game in positions(2, 1, master):
        chances = evaluate(game.view())
        assert chances[master(game.view())] > max(chances.values()) - 0.002


def test_a_sure_win_is_worth_1_and_a_swap_that_spoils_it_less():
    state = State.position(load_board(), at=[76, 60], hands=[COLOURS[:3], []], sphinxes=COLOURS)
    state.known[0] = (*COLOURS[:3], *state.known[0][3:])
    state.roll((4, 5, "snakes"))
    chances = evaluate(view_of(state, 1))
    assert chances["enter:4"] == 1 > chances["swap:g1:e1"] > 0


def test_chances_use_neither_unseen_colours_nor_rolls_to_come():
    for game in list(positions(2, 2, builtin_choose("planner")))[::6]:
        other = Game.sample(game.view(), Random(1))
        assert evaluate(other.view()) == evaluate(game.view())


def test_a_view_without_a_question_is_refused():
    with pytest.raises(ValueError, match="seat 2 has no action to choose"):
        evaluate(Game(seed=1).view(2))


def test_a_decision_is_judged_alike_however_the_game_goes_on():
    class LateQuitter(Player):
        def ask(self, state):
            return Quitter().ask(state) if state.round == 4 else super().ask(state)

    whole, cut = (
        analyse_game(RunFolder(path).run, logged_games(path)[0])
        for path in (
            log_run("whole", {"a": Player(), "b": Player(0.3)}, seed="s", games=2),
            log_run("cut", {"a": LateQuitter(), "b": Player(0.3)}, seed="s", games=2),
        )
    )
    assert 10 < len(cut.decisions) < len(whole.decisions)
    assert cut.decisions == whole.decisions[: len(cut.decisions)]


@pytest.mark.parametrize(
    ("loss", "mark"),
    [(0.019, None), (0.02, "doubtful"), (0.05, "mistake"), (0.099, "mistake"), (1, "blunder")],
)
def test_marks(loss, mark):
    assert mark_of(loss) == mark


def test_the_example_in_the_docs(capsys):
    exec(blocks("docs/analysis.md", "python")[0], {})
    assert "move:+" in capsys.readouterr().out
