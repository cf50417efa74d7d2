"""`sphinx train`, `sphinx prepare --train`, and what they are built from."""

from ctypes import c_int, c_void_p

import numpy as np
import pytest

from in_process import invoke
from sphinx_cli.cli import train
from sphinx_cli.kit import load_board
from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master import files
from sphinx_cli.opponents.master.model import best_model, model_of
from sphinx_cli.opponents.master.network import Network
from sphinx_cli.opponents.master.settings import INFER_NOTHING, settings_of
from sphinx_cli.opponents.master.training.examples import Examples
from sphinx_cli.opponents.master.training.self_play import Seat, play_games
from sphinx_cli.opponents.master.training.targets import targets_of
from sphinx_cli.opponents.master.training.weights import calibrated, load_weights

pytest.importorskip("optax")

pytestmark = pytest.mark.heavy


@pytest.fixture
def model():
    return model_of(load_board())


def self_play(model, games):
    seat = Seat(model, settings_of().changed(inference=INFER_NOTHING, margin=0.4, samples=0), learns=True)
    return play_games([seat, seat], "test", range(games)).examples


def test_the_fitted_network_is_the_one_that_plays_and_luck_explains_its_surprises(model):
    from sphinx_cli.opponents.master.training import fitting

    records = self_play(model, 150)
    examples = Examples.of_records(records, 1)
    chances = fitting.predict(load_weights(model.board, model.network.path), examples)
    inputs, log_odds = records["inputs"][:, 0].copy(), np.empty(len(records), np.float32)
    run = opponents_function("master_network_run", None, c_void_p, c_void_p, c_int, c_void_p)
    run(model.network, inputs.ctypes.data, len(inputs), log_odds.ctypes.data)
    assert chances == pytest.approx(1 / (1 + np.exp(-log_odds)), abs=0.005)

    assert np.all(np.abs(examples.luck.mean(axis=0)) < 4 * examples.luck.std(axis=0) / np.sqrt(len(records)))
    without_luck = examples._replace(luck=examples.luck * 0)
    targets = targets_of(examples, chances)
    noise = targets.chances - chances
    assert np.var(noise) < 0.8 * np.var(targets_of(without_luck, chances).chances - chances)
    assert np.var(noise[targets.weights > 1]) < np.var(noise[targets.weights < 1]) / 2


def test_fitting_repairs_a_network_that_is_too_hopeful(model):
    from sphinx_cli.opponents.master.training import fitting

    examples = Examples.of_records(self_play(model, 150), 1)
    weights = load_weights(model.board, model.network.path)
    hopeful = weights._replace(biases=(*weights.biases[:-1], weights.biases[-1] + 1.5))
    repaired = fitting.fit(hopeful, {1: examples}, 250, 0.001, np.random.default_rng(0))
    before, after = (fitting.predict(tried, examples).mean() for tried in (hopeful, repaired))
    right = fitting.predict(weights, examples).mean()
    assert before - right > 0.2
    assert abs(after - right) < 0.4 * (before - right)


def test_calibration_finds_a_known_error_in_many_games_and_changes_little_after_few(model):
    weights = load_weights(model.board, model.network.path)
    said = np.arange(0.05, 1, 0.1)
    won = 1 / (1 + np.exp(-(1.1 * np.log(said / (1 - said)) - 0.1)))
    for answers, factor, shift in ((1e6, 1.1, -0.1), (10, 1, 0)):
        changed = calibrated(weights, answers * np.array([np.ones(10), said, won]))
        assert changed.matrices[-1] == pytest.approx(factor * weights.matrices[-1], rel=0.01)
        assert changed.biases[-1] == pytest.approx(factor * weights.biases[-1] + shift, abs=0.015)


def test_an_interrupted_training_resumes_to_the_same_network(model, tmp_path, monkeypatch):
    from sphinx_cli.opponents.master.training import course

    monkeypatch.setattr(course, "_GAMES_PER_FILE", 10)
    monkeypatch.setattr(course, "_FIRST_GENERATION", 10)
    monkeypatch.setattr(course, "_TEST_DEALS", range(4, 5))
    played, play_pool = [], course.play_pool

    def interrupted_once(*arguments):
        played.append(arguments[-1].start)
        if played == [0, 10, 20]:
            raise KeyboardInterrupt
        return play_pool(*arguments)

    def run(folder, expect=0):
        return invoke("train", "--games", 30, "--out", folder, expect=expect)

    monkeypatch.setattr(course, "play_pool", interrupted_once)
    assert "The same command resumes" in run("resumed", expect=130).stderr
    assert "Resuming" in run("resumed").stderr
    assert played == [0, 10, 20, 20]
    run("whole")
    resumed, whole = (
        Network(model.board, tmp_path / name / files.network_name(model.board))
        for name in ("resumed", "whole")
    )
    assert resumed.version == whole.version != model.network.version
    assert not [path for path in (tmp_path / "resumed").iterdir() if path.is_dir()]


def test_prepare_trains_on_the_classic_board_too_and_master_then_uses_that_network(model, monkeypatch):
    from sphinx_cli.opponents.master.training import course

    monkeypatch.setattr(course, "_TEST_DEALS", range(4, 5))
    result = invoke("prepare", "--train", 10)
    path = files.cache_folder() / files.network_name(model.board)
    assert f"Network: {path}" in result.stdout
    assert best_model(model.solution).network.path == path
    assert best_model(model.solution).version != model.version


def test_training_without_its_libraries_says_how_to_get_them(monkeypatch):
    monkeypatch.setattr(train, "find_spec", lambda name: None)
    for arguments in (["train"], ["prepare", "--train", "10"]):
        assert ".[train]" in invoke(*arguments, expect=2).stderr
