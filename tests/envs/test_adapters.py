"""The adapters, under each library's own checks."""

from random import Random

import gymnasium
import numpy as np
import pyspiel
import pytest
from gymnasium.utils.env_checker import check_env
from open_spiel.python.algorithms import ismcts, mcts
from pettingzoo.test import api_test, render_test, seed_test

import sphinx_cli.envs.openspiel  # noqa: F401
from sphinx_cli.envs.pettingzoo import env as pettingzoo_env
from support import ROOT

SMALL_FILE = str(ROOT / "protocol/transcripts/small.toml")


def test_gymnasium_accepts_the_environment():
    check_env(gymnasium.make("sphinx_cli.envs:Sphinx-v0", opponent="greedy").unwrapped)


def test_an_episode_ends_in_a_loss_by_play_or_by_an_illegal_action():
    env = gymnasium.make("sphinx_cli.envs:Sphinx-v0", players=3, seat=1, render_mode="ansi")
    _, info = env.reset(seed=1)
    env.action_space.seed(1)
    assert "player 1: move" in env.render()
    rewards, terminated = [], False
    while not terminated:
        assert np.array_equal(env.get_wrapper_attr("action_masks")(), info["action_mask"])
        _, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
        rewards.append(reward)
    assert (rewards[-1], set(rewards[:-1]), truncated, info["illegal_action"]) == (-0.5, {0}, False, False)
    _, info = env.reset()
    _, reward, terminated, _, info = env.step(info["action_mask"].argmin())
    assert (reward, terminated, info["illegal_action"]) == (-0.5, True, True)


@pytest.mark.filterwarnings("ignore::UserWarning")  # it would rather not have a dictionary as observation
@pytest.mark.parametrize("players", [2, 4])
def test_pettingzoo_accepts_the_environment(players):
    def make(**settings):
        return pettingzoo_env(players, rounds=4, shaping=players - 2, **settings)

    api_test(make(), num_cycles=200)
    seed_test(make, num_cycles=100)
    render_test(make)


@pytest.mark.parametrize("players", [2, 4])
def test_openspiel_accepts_the_game(players):
    game = pyspiel.load_game("python_sphinx", {"players": players, "rounds": 4, "board": SMALL_FILE})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def chance_action(state, rng):
    outcomes, chances = zip(*state.chance_outcomes(), strict=True)
    return rng.choices(outcomes, chances)[0]


def test_a_resampled_game_differs_only_in_what_the_player_does_not_know():
    game, rng = pyspiel.load_game("python_sphinx", {"rounds": 12, "board": SMALL_FILE}), Random(1)
    state, differing, recalled = game.new_initial_state(), 0, ""
    while not state.is_terminal():
        state.apply_action(
            chance_action(state, rng) if state.is_chance_node() else rng.choice(state.legal_actions())
        )
        assert state.information_state_string(0).startswith(recalled)
        recalled = state.information_state_string(0)
        twin = state.resample_from_infostate(0, rng.random)
        assert twin.information_state_string(0) == recalled
        assert twin.observation_tensor(0) == state.observation_tensor(0)
        differing += twin.information_state_string(1) != state.information_state_string(1)
    assert differing > 10 and "swap" in recalled and "seen" in recalled


def test_the_information_set_search_of_openspiel_plays_a_game():
    game, rng = pyspiel.load_game("python_sphinx", {"rounds": 2}), Random(1)
    numbers = np.random.RandomState(1)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, numbers), 2.0, 6, random_state=numbers)
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(chance_action(state, rng) if state.is_chance_node() else bot.step(state))
    assert state.returns() == [0, 0] and len(state.history()) > 10
