"""The OpenSpiel game, under that library's own checks and algorithms."""

import runpy
from pathlib import Path
from random import Random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts, outcome_sampling_mccfr
from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

import sphinx_cli.envs.openspiel  # noqa: F401
from copies import COPIERS
from doc_blocks import blocks
from support import ROOT

pytestmark = pytest.mark.heavy

SMALL_FILE = str(ROOT / "protocol/transcripts/small.toml")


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
        assert twin.information_state_tensor(0) == state.information_state_tensor(0)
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


def played(game, actions):
    state, rng = game.new_initial_state(), Random(1)
    for _ in range(actions):
        state.apply_action(rng.choice(state.legal_actions()))
    return state


def test_an_action_has_the_same_name_in_every_state():
    game = pyspiel.load_game("python_sphinx")
    later = played(game, 12)
    state, names = game.new_initial_state(), []
    for step in later.full_history():
        names.append(state.action_to_string(step.player, step.action))
        assert later.action_to_string(step.player, step.action) == names[-1]
        state.apply_action(step.action)
    assert [name.split()[0] for name in names[:2]] == ["deal", "roll"]


def test_the_information_tensor_recalls_the_last_turns_from_the_players_seat():
    game = pyspiel.load_game("python_sphinx")
    state, observer = played(game, 60), make_observation(game, INFO_STATE_OBS_TYPE)
    observer.set_from(state, 1)
    rolls = [event for event in state.played.view(2).events if event[0] == "roll"][::-1]
    turns = observer.dict["turns"]
    assert len(rolls) > len(turns) == 8
    assert turns[:, 0].tolist() == [roll[1] == 2 for roll in rolls[:8]]
    assert np.allclose(
        turns[:, 2:8] * 3, [[roll[2:].count(die) for die in range(1, 7)] for roll in rolls[:8]]
    )
    assert observer.dict["observation"].tolist() == state.observation_tensor(1)
    assert len(rl_environment.Environment(game).reset().observations["info_state"][0]) == len(observer.tensor)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copied_state_game_and_solver_go_on(copier):
    game = pyspiel.load_game("python_sphinx", {"rounds": 2, "board": SMALL_FILE})
    assert str(played(copier(game), 4)) == str(played(game, 4))
    state = played(game, 4)
    twin = copier(state)
    for each in (state, twin):
        each.apply_action(each.legal_actions()[0])
    assert (str(twin), twin.history()) == (str(state), state.history())
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    solver.iteration()
    resumed = copier(solver)
    resumed.iteration()
    assert len(resumed._infostates) > len(solver._infostates)


def test_the_example_of_the_page_runs():
    Path("example.py").write_text(blocks("docs/environments.md", "python")[-1], "utf-8")
    assert runpy.run_path("example.py")["state"].is_chance_node()
