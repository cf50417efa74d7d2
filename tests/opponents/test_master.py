"""How master plays: its search, its inference, its advice, its levels and its effort."""

from hashlib import sha256
from itertools import pairwise
from math import log
from statistics import mean

import numpy as np
import pytest
from attrs import evolve

from bot_games import muddled, play, racer
from sphinx_cli.game.pieces import ARRANGEMENTS, COLOURS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import state_of, view_of
from sphinx_cli.kit import Game, View, load_board
from sphinx_cli.opponents.master import advice, bot
from sphinx_cli.opponents.master.bot import chance_against_equal
from sphinx_cli.opponents.master.levels import DESCRIPTIONS, LEVELS
from sphinx_cli.opponents.master.model import general_model, model_of
from sphinx_cli.opponents.master.player import Player
from sphinx_cli.opponents.master.settings import (
    INFER_FROM_NETWORKS,
    INFER_NOTHING,
    settings_of,
)
from sphinx_cli.opponents.master.training.self_play import Seat, match, play_games

# Digests of the racer's actions by the number of seats, for the seeds from 0,
# and the general network's values of seat 1's turns in the games with the seed 0.
RACER_DIGESTS = {
    2: ["cafa3206", "d4132f21", "f6b19355", "af702b02", "55e3451d", "a527f6e5"],
    4: ["10e981e0", "adaf5201", "a8c660b0", "63f15cdd", "9e2e320e", "fa5b91e6"],
}
GENERAL_VALUES = {2: [0.65198, 0.72595, 0.91243, 0.79141, 1.0], 3: [0.40187, 0.48294, 0.5977, 0.46068]}


@pytest.fixture
def model():
    return model_of(load_board())


def with_options(clock=None, **options):
    return lambda view: bot.choose(evolve(view, options=options, **clock or {}))


def questions(bots, seed, **settings):
    """Each view of a game, with the action that was played."""
    asked = []

    def recording(choose):
        return lambda view: asked.append((view, choose(view))) or asked[-1][1]

    play(list(map(recording, bots)), seed, **settings)
    return asked


@pytest.mark.parametrize("players", RACER_DIGESTS)
def test_the_racer_never_changes_whatever_the_other_options(players):
    choose = with_options(style="racer", level=1, effort=3)
    games = (" ".join(action for _, action in questions([choose] * players, seed)) for seed in range(6))
    assert [sha256(game.encode()).hexdigest()[:8] for game in games] == RACER_DIGESTS[players]


@pytest.mark.parametrize("players", GENERAL_VALUES)
def test_the_general_network_still_reads_the_features_that_it_was_trained_on(model, players):
    settings = settings_of().changed(inference=INFER_NOTHING, haste=0.001, margin=0, samples=0)
    player = Player(general_model(model.solution), settings)
    turns = [view for view, _ in questions([racer] * players, 0) if len(view.dice) == 3 and view.seat == 1]
    values = [player.choose(evolve(view, events=()))[1] for view in turns]
    assert values == pytest.approx(GENERAL_VALUES[players], abs=2e-5)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("opponent", "least_gain"), [(racer, 0.3), ("master", 0.2), ("planner", 0.1), ("random", -0.1)]
)
def test_inference_finds_the_true_colours_likelier_and_is_not_fooled_by_nonsense(model, opponent, least_gain):
    player, gains = Player(model, settings_of()), []
    for seed in range(25):
        game = play(["random", opponent], seed, rounds=4)
        view = game.view(1)
        if game.winner:
            continue
        belief = dict(zip(ARRANGEMENTS, player.belief(view), strict=True))
        assert {sphinxes for sphinxes, chance in belief.items() if chance} == set(view.arrangements())
        gains.append(log(belief[game.sphinxes] * len(view.arrangements())))
    assert mean(gains) > least_gain


@pytest.mark.parametrize(
    ("looked", "is_lowered"), [("g1+g2,g3", True), ("g1+g2,g1+e1", False), ("g1+g2+e1+e2+e3,g3", False)]
)
def test_the_stated_chance_is_lowered_only_where_it_rests_on_what_the_opponent_saw(looked, is_lowered):
    view = Game.from_position(f"at 1,2 looked {looked} dice 3", seed=1).view()
    stated = [chance_against_equal(view, value / 100) for value in range(101)]
    assert stated == sorted(stated) and (stated[0], stated[100]) == (0, 1)
    assert (stated[85] < 0.75) == is_lowered


@pytest.mark.heavy
def test_an_opponent_who_bluffs_is_read_better_by_allowing_for_that(model):
    quick = settings_of().changed(samples=0)
    players = [Player(model, quick) for _ in range(2)]
    credulous, gains = Player(model, quick.changed(inference=INFER_FROM_NETWORKS)), []
    for seed in range(100):
        game = play([lambda view: players[view.seat - 1].choose(view)[0]] * 2, seed, rounds=4)
        if not game.winner:
            truth, view = ARRANGEMENTS.index(game.sphinxes), game.view(1)
            gains.append(log(players[0].belief(view)[truth] / credulous.belief(view)[truth]))
    assert mean(gains) > 0.01


@pytest.mark.parametrize("players", [2, 3])
def test_a_belief_is_the_same_whether_the_game_is_followed_or_read_at_once(model, players):
    follower = Player(model, settings_of())
    for view, _ in questions([muddled("master", 0.1)] * players, seed=4, rounds=6):
        if view.seat == 2:
            assert follower.belief(view) == Player(model, settings_of()).belief(view)


@pytest.mark.heavy
def test_a_master_who_keeps_secrets_gives_less_away(model):
    reader = Player(model, settings_of().changed(samples=0))

    def read(secrecy):
        """By game: the logarithm of how much likelier the reader finds the truth, in its fourth turn."""
        player, gains = Player(model, settings_of().changed(samples=0, secrecy=secrecy)), []
        for seed in range(60):
            game = Game(seed=seed)
            while not game.over and (view := game.view()).round < 4:
                game.apply((reader if view.seat == 1 else player).choose(view)[0])
            if not game.over:
                truth = ARRANGEMENTS.index(game.sphinxes)
                gains.append(log(reader.belief(game.view(1))[truth] * len(game.view(1).arrangements())))
        return gains

    assert mean(read(settings_of().secrecy)) < mean(read(0)) - 0.05


@pytest.mark.parametrize(
    ("code", "better", "worse"),
    [
        # Rollouts put each better answer 6 points ahead. Both follow a candidate that the lookahead drops.
        ("sx1-udatc-ejqgiceoyaeauaaaoaccmcoafjlc5qsuqqou4sbuaauoqrag4oaawptez", "steal:purple", "skip"),
        ("sx1-udatc-ejwryeufifmdj6aann3y5ggfjiseasx5yb", "move:-3", "move:+3"),
    ],
)
def test_a_choice_that_the_lookahead_dropped_keeps_its_value(code, better, worse):
    lines = advice.action_lines(View.from_code(code))
    assert 0 < lines[better].chance - lines[worse].chance < 0.12


def test_master_plays_the_best_advice_when_it_is_first_asked_in_the_middle_of_a_turn(model):
    asked = [view for seed in range(2) for view, _ in questions([muddled("master", 0.3)] * 2, seed)]
    for view in [view for view in asked if view.round > 3 and len(view.dice) < 3][:25]:
        action, chance = Player(model, settings_of()).choose(view)
        lines = advice.action_lines(view)
        assert lines[action].chance == pytest.approx(chance, abs=1e-4)
        assert chance == pytest.approx(max(line.chance for line in lines.values()), abs=1e-4)


def gate_view(opponent_square, opponent_cards, opponent_looks):
    """Seat 1 can enter with three cards, and knows two of the guards and an edge: one chance in three."""
    state = State.position(
        load_board(),
        at=[74, opponent_square],
        hands=[COLOURS[:3], opponent_cards],
        looked=[["g1", "g2", "e1"], opponent_looks],
        dice=(3, 3, 3),
    )
    return view_of(state, 1)


def test_master_gambles_only_when_it_is_about_to_lose():
    assert bot.choose(gate_view(0, [], [])) != "enter:3"
    desperate = gate_view(76, COLOURS[:3], ["g1", "g2", "g3"])
    assert bot.choose(desperate) == "enter:3"
    assert advice.best_lines(desperate, 1)[0].actions == ("enter:3", "guess:red:orange:yellow")
    state = state_of(desperate, COLOURS)
    state.apply("enter:3")
    lines = advice.action_lines(view_of(state, 1))
    assert 1 / 3 <= lines["guess:red:orange:yellow"].chance < 0.6
    assert lines["guess:orange:red:yellow"].chance < lines["guess:red:orange:yellow"].chance - 0.2


@pytest.mark.parametrize("players", [2, 4])
def test_advice_covers_every_action_with_a_legal_line(players):
    for view, _ in questions([muddled("master", 0.15)] * players, seed=players, rounds=7):
        lines, best = advice.action_lines(view), advice.best_lines(view, 3)
        assert tuple(lines) == view.legal
        for line in (*lines.values(), *best):
            assert 0 <= line.chance <= 1
            state = state_of(view, view.arrangements()[0])
            for action in line.actions:
                state.apply(action)
            assert line.actions[-1].startswith(("peek", "guess")) or not state.legal
        chances = [line.chance for line in best]
        assert chances == sorted(chances, reverse=True)
        assert chances[0] == pytest.approx(max(line.chance for line in lines.values()), abs=0.02)


@pytest.mark.heavy
@pytest.mark.parametrize("players", [2, 3])
def test_advice_agrees_with_master_where_looking_ahead_changes_its_choice(model, players):
    asked = [question for seed in range(4) for question in questions([bot.choose] * players, seed)]
    hasty = Player(model, settings_of().changed(samples=0))
    lines = [advice.action_lines(view) for view, _ in asked]
    losses, hasty_losses = [], []
    for (view, action), by_action in zip(asked, lines, strict=True):
        best = max(line.chance for line in by_action.values())
        losses.append(best - by_action[action].chance)
        hasty_losses.append(best - by_action[hasty.choose(view)[0]].chance)
    assert max(losses) < 0.002 and max(hasty_losses) > 0.005
    # The advice depends on the view alone, and not on what was asked before.
    assert [advice.action_lines(view) for view, _ in asked[::-29]] == lines[::-29]


def test_a_view_that_asks_nothing_or_contradicts_itself_is_refused():
    game = Game(2, seed=1)
    with pytest.raises(ValueError, match="no action to choose"):
        advice.action_lines(game.view(2))
    known = (*COLOURS[:3], None, None, None)
    contradiction = evolve(
        game.view(),
        known=known,
        looked=((True,) * 3 + (False,) * 3,) * 2,
        wrong_guesses=(((0, 1, 2), COLOURS[:3]),),
    )
    with pytest.raises(ValueError, match="no arrangement"):
        bot.choose(contradiction)


@pytest.mark.heavy
def test_the_chance_to_win_is_calibrated(model):
    seat = Seat(model, settings_of().changed(samples=0, margin=0.4, secrecy=0))
    counts, said, won = play_games([seat] * 2, "test", range(500), forecasts=True).forecasts
    for tenths in (slice(0, 3), slice(3, 7), slice(7, 10)):
        assert said[tenths].sum() == pytest.approx(won[tenths].sum(), abs=0.08 * counts[tenths].sum())


def test_higher_levels_are_stronger_and_the_lowest_finishes_but_loses_to_greedy(model):
    assert list(DESCRIPTIONS) == list(LEVELS)
    seats = {level: Seat(model, settings_of(level).changed(samples=0)) for level in LEVELS}
    for lower, higher in pairwise((1, 3, 5, 8)):
        assert match(seats[higher], [seats[lower]], "test", range(40)).mean() > 0.6
    assert match(seats[1], [Seat(model, kind="greedy")], "test", range(60)).mean() < 0.4
    assert np.all(play_games([seats[1]] * 2, "test", range(60)).winners >= 0)


def test_a_low_level_forgets_a_colour_and_looks_again():
    looks = [
        view.known[int(action[-1]) - 1 + 3 * (action[-2] == "e")]
        for seed in range(3)
        for view, action in questions([with_options(level=1)] * 2, seed)
        if action.startswith("peek")
    ]
    assert any(looks)


@pytest.mark.parametrize("options", [{"level": 2}, {"level": 7}, {"effort": 1}], ids=str)
def test_an_option_changes_the_play_and_its_games_repeat(options):
    def games(choose):
        return [play([choose, "planner"], seed, rounds=6).view(1).events for seed in range(4)]

    assert games(with_options(**options)) == games(with_options(**options)) != games(with_options())


@pytest.mark.parametrize("clock", [{"time_ms": 0, "inc_ms": 0}, {"movetime_ms": 0}], ids=str)
def test_with_no_time_left_effort_is_not_spent_and_games_are_still_won(clock):
    games = [play([with_options(clock, effort=effort)] * 2, seed=3) for effort in (0, 10)]
    assert games[0].winner
    assert games[0].view(1).events == games[1].view(1).events
