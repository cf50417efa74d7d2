"""Mistakes beside their better turns, and the way that a pawn went. The chances here are made up."""

import pytest

from human_games import live_game, new_game
from sphinx_cli.analysis.model import Decision, Line
from sphinx_cli.narration.comparison import joined_mistakes
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.ui.screens.panels import trail_of

# Steps 2 to 6, and the swap comes after a look.
TURN = ["move:+5", "take:red", "move:+4", "peek:g1", "swap:g2:e1"]
BETTER = Line(("move:+5", "take:red", "move:-4", "take:yellow"), 0.5)


@pytest.fixture
def game():
    with live_game(new_game(people=["Ann", "Bob"])) as live:
        live.advance()
        for action in [*TURN, "resign"]:
            live.play(action, 5)
    return LoggedGame(live.run, live.record)


def decisions(*losses):
    return [
        Decision(step, 1, 1, step - 1, "walk", action, BETTER.chance - loss, BETTER, agrees=not loss)
        for step, (action, loss) in enumerate(zip(TURN, losses, strict=True), 2)
    ]


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ((0.015, 0, 0.015, 0, 0), {2: 0.03}),
        ((0, 0, 0.04, 0.03, 0.2), {4: 0.07, 6: 0.2}),
        ((0, 0, 0.015, 0, 0.015), {}),
    ],
)
def test_the_losses_up_to_a_look_are_one_mistake_at_the_first_wrong_choice(game, losses, expected):
    joined = joined_mistakes(decisions(*losses), game.steps)
    assert {decision.step: decision.loss for decision in joined} == pytest.approx(expected)


def test_the_played_turn_is_told_up_to_its_look(game):
    comparison = game.comparison(decisions(0.1, 0, 0, 0, 0)[0])
    assert comparison.played_in_words == "Played: +5 +4 look g1 (to 11, gain red)."
    assert comparison.better_in_words == "Better: +5 -4 (to 32, gain red and yellow)."


def test_the_trail_follows_the_pawn_through_doors(game):
    trail = trail_of(game.scene(6, None))
    assert set(trail.path) == {1, 2, 3, 4, 5, 37, 38, 39, 40}
    assert (trail.stops, trail.doors) == ({5: 5, 40: 4}, {5, 36, 40, 11})
