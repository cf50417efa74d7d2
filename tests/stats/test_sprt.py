"""The sequential test: its likelihood ratio, its indifference to order, its edges and its error rates."""

import sys
from itertools import cycle
from math import isfinite, log
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sphinx_cli.records.game import Outcome
from sphinx_cli.records.run import Sprt
from sphinx_cli.stats.evidence import PAIR_SCORES
from sphinx_cli.stats.sprt import SequentialTest, expected_score
from support import ROOT

sys.path.append(str(ROOT / "tools"))
from simulate_sprt import PooledPairs, RawPairs, pool_of_simulation, simulate
from simulated_games import Scenario

NEVER = {"alpha": 1e-300, "beta": 1e-300}


def game(number, mine, theirs=None, luck=0.0, forfeit=False):
    """A game from the side of `new`. With `forfeit`, the loser forfeited."""
    points = (mine, 1 - mine if theirs is None else theirs)
    seats, points = (("new", "old"), points) if number % 2 else (("old", "new"), points[::-1])
    forfeits = [{"seat": points.index(0) + 1}] if forfeit else []
    by_seat = (luck, -luck) if number % 2 else (-luck, luck)
    return Outcome(number, (number + 1) // 2, seats, None, 1, points, forfeits, [0, 0], [0, 0], by_seat)


def run_on(points, elo0, elo1, limit=20_000):
    test = SequentialTest(Sprt(elo0=elo0, elo1=elo1), "new")
    for number, mine in zip(range(1, limit + 1), points, strict=False):
        test.add(game(number, mine))
    return test


def llr_of(counts, elo0, elo1):
    test = SequentialTest(Sprt(elo0=elo0, elo1=elo1, **NEVER), "new")
    pairs = [score for score, count in enumerate(counts) for _ in range(count)]
    for half_points in Random(0).sample(pairs, len(pairs)):
        test.add_pair(half_points)
    return test.llr


def test_the_bounds_are_walds():
    test = SequentialTest(Sprt(elo0=0, elo1=5, alpha=0.01, beta=0.2), "new")
    assert (test.lower, test.upper) == pytest.approx((log(0.2 / 0.99), log(80)))


def test_with_only_won_and_lost_pairs_the_ratio_is_the_binomial_one():
    score = expected_score(20)
    expected = 110 * log(2 * score) + 90 * log(2 * (1 - score))
    assert llr_of([90, 0, 0, 0, 110], 0, 20) == pytest.approx(expected, abs=1e-6)


def test_with_many_pairs_the_ratio_nears_the_normal_one():
    counts = [300, 40, 1400, 50, 350]
    pairs, score = sum(counts), expected_score(5)
    mean = sum(c * s for c, s in zip(counts, PAIR_SCORES, strict=True)) / pairs
    variance = sum(c * (s - mean) ** 2 for c, s in zip(counts, PAIR_SCORES, strict=True)) / pairs
    expected = pairs * (score - 0.5) * (2 * mean - score - 0.5) / (2 * variance)
    assert llr_of(counts, 0, 5) == pytest.approx(expected, rel=0.01)


@settings(max_examples=50)
@given(st.lists(st.integers(0, 12), min_size=5, max_size=5), st.integers(-400, 400), st.integers(1, 400))
def test_swapping_the_bots_negates_the_ratio(counts, elo0, gap):
    llr, mirrored = llr_of(counts, elo0, elo0 + gap), llr_of(counts[::-1], -elo0 - gap, -elo0)
    assert llr == pytest.approx(-mirrored, abs=1e-5) or llr == pytest.approx(mirrored)  # a tie goes to H0


@pytest.mark.parametrize(
    ("points", "elo0", "elo1", "verdict", "pairs"),
    [
        ([1.0], 0, 5, "H1", 15),
        ([0.0], 0, 5, "H0", 14),
        ([0.5], 0, 10, "H0", 101),
        ([1.0, 0.0], 0, 10, "H0", 101),
        ([1.0, 0.0], -10, 0, "H1", 101),
        ([1.0, 0.0], -5, 5, "H0", 680),
        ([1.0, 0.0], -5.1, 5, "H1", 667),
    ],
)
def test_games_that_all_end_alike_end_the_test_but_not_at_once(points, elo0, elo1, verdict, pairs):
    test = run_on(cycle(points), elo0, elo1)
    assert (test.verdict, test.pairs) == (verdict, pairs)
    assert isfinite(test.llr)
    assert not test.lower < test.llr < test.upper


def test_results_balanced_between_the_bounds_end_too():
    assert run_on(cycle([1.0, 1.0, 0.0, 0.0]), -50, 50).verdict != "undecided"


def test_absurd_bounds_stay_finite():
    assert isfinite(run_on(cycle([1.0, 0.0, 1.0]), -1e6, 1e6, limit=100).llr)


def test_a_game_that_both_forfeit_is_level():
    test = SequentialTest(Sprt(elo0=0, elo1=5), "new")
    test.add(game(1, 0.0, 0.0))
    test.add(game(2, 1.0))
    assert test.counts == [0, 0, 0, 1, 0]


@pytest.mark.parametrize("adjusted", [False, True])
def test_the_order_in_which_games_finish_changes_nothing(adjusted):
    rng = Random(3)
    games = [game(n, float(rng.random() < 0.6), luck=rng.gauss(0, 0.1)) for n in range(1, 1001)]
    losses_first = sorted(games, key=lambda outcome: outcome.points[outcome.seats.index("new")])
    ends = []
    for order in (games, losses_first, games[::-1]):
        test = SequentialTest(Sprt(elo0=0, elo1=50), "new", adjusted)
        for outcome in order:
            test.add(outcome)
        ends.append((test.verdict, test.pairs, test.llr))
    assert ends[0] == ends[1] == ends[2]
    assert ends[0][0] == "H1"
    assert ends[0][1] < 500


def test_nothing_counts_past_a_game_that_is_still_going():
    test = SequentialTest(Sprt(elo0=0, elo1=5), "new")
    for number in (1, 2, *range(4, 100)):
        test.add(game(number, 1.0))
    assert (test.verdict, test.pairs) == ("undecided", 1)


@pytest.mark.parametrize("adjusted", [False, True])
def test_errors_are_about_as_rare_as_alpha_and_beta(adjusted):
    sprt = Sprt(elo0=0, elo1=25 if adjusted else 50, alpha=0.05, beta=0.15)
    pairs = PooledPairs(pool_of_simulation(Scenario((0, 0), 2, 4000))) if adjusted else RawPairs(0.6, 0.2)
    assert 0.01 < simulate(sprt, pairs, 0, 400, adjusted)[0] < 0.07
    assert 0.07 < 1 - simulate(sprt, pairs, sprt.elo1, 400, adjusted)[0] < 0.18


def test_the_adjusted_ratio_is_the_normal_one_and_the_counts_stay_raw():
    test = SequentialTest(Sprt(elo0=0, elo1=5, **NEVER), "new", luck_adjusted=True)
    # Pairs less luck score 1.11 and -0.09: the mean is 0.51, and clipping would make it 0.5.
    for number, (mine, luck) in zip(
        range(1, 4001), cycle([(1.0, -0.11)] * 2 + [(0.0, 0.09)] * 2), strict=False
    ):
        test.add(game(number, mine, luck=luck))
    score = expected_score(5)
    assert test.llr == pytest.approx(2000 * (score - 0.5) * (1.02 - score - 0.5) / (2 * 0.6**2), rel=0.01)
    assert test.counts == [1000, 0, 0, 0, 1000]


@pytest.mark.parametrize(("luck", "verdict"), [(0.0, "H1"), (0.5, "H0")])
def test_wins_that_were_all_luck_prove_nothing_and_no_adjusted_test_ends_at_once(luck, verdict):
    test = SequentialTest(Sprt(elo0=0, elo1=20), "new", luck_adjusted=True)
    for number in range(1, 1000):
        test.add(game(number, 1.0, luck=luck))
    assert test.verdict == verdict
    assert test.pairs >= 9


@pytest.mark.parametrize(
    ("mine", "every", "verdict", "rests"),
    [(1.0, 1, "H1", True), (0.0, 1, "H0", True), (1.0, 20, "H1", False)],
)
def test_a_verdict_knows_whether_it_rests_on_forfeits(mine, every, verdict, rests):
    test = SequentialTest(Sprt(elo0=0, elo1=20), "new")
    for number in range(1, 100):
        test.add(game(number, mine, forfeit=number % every == 0))
    assert (test.verdict, test.rests_on_forfeits) == (verdict, rests)
    assert test.forfeits[int(mine)] == 2 * test.pairs // every
