"""Gymnasium and PettingZoo, under their own checks."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

from copies import COPIERS
from sphinx_cli.envs.pettingzoo import env as pettingzoo_env
from sphinx_cli.kit import COLOURS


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


def test_the_draw_at_the_round_limit_terminates_an_episode():
    env = gymnasium.make("sphinx_cli.envs:Sphinx-v0", rounds=1, opponent="random", seat=0)
    (_, info), terminated, truncated = env.reset(seed=1), False, False
    while not (terminated or truncated):
        _, reward, terminated, truncated, info = env.step(info["action_mask"].argmax())
    assert (reward, terminated, truncated) == (0, True, False)
    table = pettingzoo_env(rounds=1)
    table.reset(seed=1)
    while not any([*table.terminations.values(), *table.truncations.values()]):
        table.step(table.last()[0]["action_mask"].argmax())
    assert (set(table.terminations.values()), set(table.truncations.values())) == ({True}, {False})


def test_the_picture_shows_the_pawn_move():
    env = gymnasium.make("sphinx_cli.envs:Sphinx-v0", render_mode="rgb_array", seat=0)
    _, info = env.reset(seed=1)
    before = env.render()
    env.step(info["action_mask"].argmax())
    assert (before.shape, before.dtype) == ((144, 144, 3), np.uint8)
    assert not np.array_equal(before, env.render())


def test_the_state_for_a_critic_holds_every_observation_and_the_colours():
    table = pettingzoo_env(3, rounds=3)
    table.reset(seed=1)
    assert table.state_space.contains(table.state())
    observations = np.concatenate([table.observe(agent)["observation"] for agent in table.agents])
    assert np.array_equal(table.state()[:-36], observations)
    colours = table.state()[-36:].reshape(6, 6).argmax(axis=1)
    assert tuple(COLOURS[index] for index in colours) == table.unwrapped._game.sphinxes


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("opponent", ["random", "planner", "level3"])
def test_a_copied_environment_plays_on_as_the_original_does(copier, opponent):
    def play(env, steps):
        seen = []
        for _ in range(steps):
            observation, reward, done, _, _ = env.step(env.unwrapped.action_masks().argmax())
            seen.append((observation.tobytes(), reward))
            if done:
                env.reset()
        return seen

    env = gymnasium.make("sphinx_cli.envs:Sphinx-v0", opponent=opponent, rounds=4)
    env.reset(seed=1)
    play(env, 5)
    assert play(copier(env), 25) == play(env, 25)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copied_table_plays_on_as_the_original_does(copier):
    table = pettingzoo_env(3)
    table.reset(seed=1)
    twin = copier(table)
    for _ in range(20):
        action = table.last()[0]["action_mask"].argmax()
        table.step(action)
        twin.step(action)
    assert np.array_equal(twin.state(), table.state())
