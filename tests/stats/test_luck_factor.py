"""Luck is scaled by a factor from other games, so that it adds no bias and does not widen a margin."""

import json
import sys

import numpy as np
import pytest

from in_process import invoke
from logged_runs import round_robin, write_results
from sphinx_cli.records.run import Sprt
from sphinx_cli.stats.luck_factor import with_scaled_luck
from sphinx_cli.stats.sprt import SequentialTest
from support import ROOT

sys.path.append(str(ROOT / "tools"))
from simulate_ratings import coverage
from simulated_games import Scenario, play

SCENARIOS = [
    Scenario((0, 50), 2, 40, duplicate=True, luck_adjusted=True),
    Scenario((0, 60, 100, 300), 3, 6, draws=0.2, forfeits=0.1, luck_adjusted=True),
]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_deals_factor_depends_on_the_other_deals_alone(scenario):
    def factors(deals):
        [scaled], _ = with_scaled_luck([deals], len(scenario.elos))
        return scaled.luck[:, 0, 0] / deals.luck[:, 0, 0]

    one, other = (play(scenario, np.random.default_rng(seed)) for seed in (1, 2))
    changed = one._replace(points=one.points.copy(), luck=one.luck.copy())
    changed.points[0], changed.luck[0] = other.points[0], other.luck[0]
    before, after = factors(one), factors(changed)
    assert 0 < before[0] < 1 and after[0] == pytest.approx(before[0], abs=1e-8)
    assert np.abs(after[1:] - before[1:]).max() > 1e-4


@pytest.mark.parametrize(("lead", "most"), [(0, 0.4), (400, 1), (800, 1.02), (3000, 1.02)])
def test_adjusted_scores_have_the_raw_mean_and_vary_no_more(lead, most):
    rng, scores = np.random.default_rng(0), []
    for _ in range(400):
        deals = play(Scenario((0, lead), 2, 100, luck_adjusted=True), rng)
        [scaled], _ = with_scaled_luck([deals], 2)
        points = deals.points[deals.bots == 1]
        scores.append([points.mean(), (points - scaled.luck[deals.bots == 1]).mean()])
    raw, adjusted = np.array(scores).T
    assert adjusted.var() <= most * raw.var()
    assert abs(np.mean(adjusted - raw)) <= 3 * np.std(adjusted - raw) / np.sqrt(len(raw))


@pytest.mark.parametrize(("lead", "games"), [(50, 40), (300, 60), (800, 200)])
def test_adjusted_intervals_are_no_wider_than_raw_ones(lead, games):
    raw = Scenario((0, lead), 2, games)
    assert coverage(raw._replace(luck_adjusted=True), 100).width < 1.05 * coverage(raw, 100).width


def test_a_sweep_keeps_its_raw_table_but_luck_of_version_1_is_subtracted_whole():
    lucks = [{"a": luck, "b": -luck} for luck in (0.3, 0.3, -0.3, 0.1) * 10]
    games = [(*game, luck) for game, luck in zip(round_robin({"ab": (40, 0)}), lucks, strict=True)]

    def winner(folder, *flags):
        return json.loads(invoke("standings", folder, "--json", *flags).stdout)["standings"][0]

    old, new = (write_results(f"run{n}", games, luck_version=n, luck_adjusted=True) for n in (1, 2))
    assert winner(old)["score"] == 0.9
    assert winner(new).items() >= winner(new, "--no-luck-adjusted").items()


def test_a_pair_of_a_sequential_test_gets_the_factor_of_the_earlier_pairs():
    def llr(*pairs):
        test = SequentialTest(Sprt(elo0=0, elo1=20), "new", luck_adjusted=True)
        for half_points, luck in pairs:
            test.add_pair(half_points, luck)
        return test.llr

    unrelated, related = [(4, 0.5), (4, -0.5), (0, 0.5), (0, -0.5)], [(4, 0.5), (0, -0.5)] * 2
    assert llr(*unrelated, (4, 0.9)) == llr(*unrelated, (4, 0))
    assert llr(*related, (4, 0.9)) < llr(*related, (4, 0))
