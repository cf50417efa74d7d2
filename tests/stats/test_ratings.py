"""The rating model against closed forms, its intervals against known strengths, and its edges."""

import sys
from math import isfinite, log10, sqrt
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sphinx_cli.records.game import Outcome
from sphinx_cli.stats.model import ELO
from sphinx_cli.stats.ratings import Ratings
from sphinx_cli.stats.tally import Deals, GameTally
from support import ROOT

sys.path.append(str(ROOT / "tools"))
from simulate_ratings import FIVE, coverage
from simulated_games import Scenario, play

WIN, LOSS, DRAW, VOID = (1.0, 0.0), (0.0, 1.0), (0.5, 0.5), (0.0, 0.0)
A, B, C, D = range(4)


def numbers(seats):
    return ["abcdef".index(name) for name in seats]


def deals_of(count, *games):
    """One kind of deal, from its games as (seats, points) or (seats, points, the first seat's luck)."""
    bots, points = np.array([[numbers(game[0]) for game in games]]), np.array([[game[1] for game in games]])
    luck = np.array([[(game[2], -game[2]) for game in games]]) if len(games[0]) > 2 else 0 * points
    return Deals(np.array([count], float), bots, points, bots < 0, luck)


def rate(*games):
    """From (count, seats, points) and perhaps luck, with each game on a deal of its own."""
    return Ratings([deals_of(count, game) for count, *game in games], 4)


def outcome(deal, seats, points):
    return Outcome(1, deal, tuple(seats), None, 1, tuple(points), [], [0] * len(seats), [0] * len(seats))


def tallied(outcomes, games_per_deal):
    tally = GameTally(6)
    for game in outcomes:
        tally.add(game, numbers(game.seats), "", games_per_deal)
    return tally.deals()


def outcomes_of(scenario):
    deals = play(scenario, np.random.default_rng(1))
    return [
        outcome(deal, ["abcdef"[bot] for bot in bots], points)
        for deal, games in enumerate(zip(deals.bots, deals.points, strict=True))
        for bots, points in zip(*games, strict=True)
    ]


def test_a_score_of_75_percent_is_191_elo_with_the_binomial_interval():
    ratings = rate((7500, "ab", WIN), (2500, "ab", LOSS), (2500, "ba", WIN), (7500, "ba", LOSS))
    lead = ratings.lead(A, [B])
    assert lead.elo == pytest.approx(400 * log10(3), abs=0.05)
    assert lead.margin == pytest.approx(1.96 * ELO / sqrt(20_000 * 0.75 * 0.25), rel=0.002)
    assert ratings.lead(A, [A, B]) == pytest.approx([value / 2 for value in lead])


def test_sitting_first_more_often_earns_no_rating():
    ratings = rate((5400, "ab", WIN), (3600, "ab", LOSS), (600, "ba", WIN), (400, "ba", LOSS))
    assert ratings.lead(A, [B]).elo == pytest.approx(0, abs=0.1)
    assert ratings.of_seat(2, 1).elo == pytest.approx(400 * log10(1.5), abs=0.1)


def test_twice_the_wins_is_the_same_lead_at_any_size_of_table():
    wins = {"a": 4000, "b": 2000, "c": 1000, "d": 1000}
    for table in ("abc", "abcd"):
        rotations = [table[turn:] + table[:turn] for turn in range(len(table))]
        games = [(wins[w], s, tuple(float(n == w) for n in s)) for s in rotations for w in table]
        assert rate(*games).lead(A, [B]).elo == pytest.approx(400 * log10(2), abs=0.05)


def test_draws_count_half_and_narrow_the_interval():
    decisive = rate((600, "ab", WIN), (400, "ab", LOSS), (400, "ba", WIN), (600, "ba", LOSS)).lead(A, [B])
    drawn = rate((200, "ab", WIN), (800, "ab", DRAW), (200, "ba", LOSS), (800, "ba", DRAW)).lead(A, [B])
    assert drawn.elo == pytest.approx(decisive.elo)
    assert drawn.margin / decisive.margin == pytest.approx(sqrt(0.04 / 0.24), rel=0.02)


def test_a_game_in_which_nobody_scores_changes_nothing():
    games = (30, "ab", WIN), (10, "ba", WIN), (10, "ba", LOSS)
    assert rate(*games, (500, "ab", VOID)).lead(A, [B]) == pytest.approx(rate(*games).lead(A, [B]))


@pytest.mark.parametrize("count", [1, 10, 1000, 50_000_000])
@pytest.mark.parametrize("results", [(WIN, LOSS), (LOSS, WIN), (DRAW, DRAW), (WIN, WIN), (VOID, VOID)])
def test_one_sided_results_stay_finite_and_keep_some_width(results, count):
    rating = rate((count, "ab", results[0]), (count, "ba", results[1])).lead(A, [A, B])
    assert -4000 < rating.low < rating.elo < rating.high < 4000


@pytest.mark.parametrize("luck", [0.0, 1e-6], ids=["raw", "adjusted"])
def test_winning_every_game_excludes_a_tie_but_claims_no_more_than_it_shows(luck):
    lead = rate((50, "ab", WIN, luck), (50, "ba", LOSS, luck)).lead(A, [B])
    # A bot that scores 97 % wins 100 games in a row one time in twenty.
    assert 200 < lead.low < 400 * log10(97.5 / 2.5)


@pytest.mark.parametrize("games", [2, 4, 6, 10, 20, 1000])
def test_winning_every_game_is_beyond_luck_when_the_exact_test_says_so(games):
    lead = rate((games / 2, "ab", WIN), (games / 2, "ba", LOSS)).lead(A, [B])
    least_score = 0.025 ** (1 / games)
    assert (lead.low > 0) == (least_score > 0.5)
    assert lead.low < 400 * log10(least_score / (1 - least_score)) + 25


def test_level_pairs_leave_room_for_rare_uneven_ones():
    level = [deals_of(50, ("ab", points), ("ba", points)) for points in (WIN, LOSS)]
    # Up to 3 pairs in 100 could be 2-0 without one showing, which is a score of 51.5 %.
    assert Ratings(level, 2).lead(A, [B]).margin == pytest.approx(400 * log10(51.5 / 48.5), rel=0.15)


def test_bots_that_never_took_a_point_from_the_rest_are_not_firmly_rated():
    level = [(5, seats, points) for seats in ("ab", "bc", "de") for points in (WIN, LOSS)]
    deals = [deals_of(count, game) for count, *game in [*level, (9, "cd", WIN), (9, "fa", WIN)]]
    assert Ratings(deals, 6).groups.firmly_rated() == numbers("abc")


def test_the_order_of_games_does_not_matter():
    outcomes = outcomes_of(Scenario(FIVE, 3, 12, duplicate=True, draws=0.2))[:-1]
    np.testing.assert_equal(tallied(outcomes, 3), tallied(Random(2).sample(outcomes, len(outcomes)), 3))


def test_the_tally_does_not_grow_with_the_games():
    (deals,) = tallied(outcomes_of(Scenario((0, 50), 2, 10_000, duplicate=True, draws=0.3)), 2)
    assert (len(deals.counts), deals.counts.sum()) == (9, 5000)


@st.composite
def any_game(draw):
    seats = draw(st.permutations("abcdef"))[: draw(st.integers(2, 4))]
    scoring = [draw(st.booleans()) for _ in seats]
    return outcome(draw(st.integers(1, 6)), seats, [scores / max(1, sum(scoring)) for scores in scoring])


@settings(max_examples=40)
@given(st.lists(any_game(), min_size=1, max_size=12), st.sampled_from([1, 1000, 10_000_000]), st.booleans())
def test_any_mixture_of_tables_gives_finite_ratings_around_zero(outcomes, times, adjusted):
    rng, times = np.random.default_rng(1), 1 if adjusted else times  # real luck never repeats
    deals = [
        chunk._replace(
            counts=chunk.counts * times, luck=adjusted * (chunk.bots >= 0) * rng.normal(size=chunk.luck.shape)
        )
        for chunk in tallied(outcomes, None)
    ]
    ratings = Ratings(deals, 6)
    reference = ratings.reference(range(6))
    estimates = {bot: ratings.lead(bot, reference) for bot in filter(ratings.totals.has_played, range(6))}
    assert all(isfinite(rating.elo) and 0 < rating.margin < 5000 for rating in estimates.values())
    assert all(abs(rating.elo) < 20_000 for rating in estimates.values())
    assert sum(estimates[bot].elo for bot in reference) == pytest.approx(0, abs=1e-6)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("players", "games", "duplicate", "adjusted"),
    [(2, 16, False, False), (3, 18, True, False), (2, 16, True, True), (4, 24, False, True)],
)
def test_intervals_cover_known_strengths(players, games, duplicate, adjusted):
    scenario = Scenario(FIVE, players, games, duplicate, draws=0.2, forfeits=0.1, luck_adjusted=adjusted)
    assert 0.93 <= coverage(scenario, trials=150).ratings <= 0.975


def test_duplicate_deals_and_luck_each_narrow_the_intervals():
    scenario = Scenario((0, 50), 2, 200)
    fresh = coverage(scenario, 10).width
    assert coverage(scenario._replace(duplicate=True), 10).width < 0.9 * fresh
    assert coverage(scenario._replace(luck_adjusted=True), 10).width < 0.65 * fresh


def test_a_result_beyond_0_or_1_is_not_clipped():
    # a's results less luck are 1.3 and -0.1, with the mean 0.6. Clipped, they would be even.
    games = [
        (5000, "ab", WIN, -0.3),
        (5000, "ab", LOSS, 0.1),
        (5000, "ba", LOSS, 0.3),
        (5000, "ba", WIN, -0.1),
    ]
    ratings = rate(*games)
    assert ratings.totals.of_bot(A).score == pytest.approx(0.6)
    assert ratings.lead(A, [B]).elo == pytest.approx(400 * log10(1.5), abs=0.05)
    assert ratings.lead(A, [B]).margin == pytest.approx(1.96 * ELO * 0.7 / sqrt(20_000) / 0.24, rel=0.02)


def test_an_adjusted_score_above_100_percent_from_one_seat_does_not_inflate_the_lead():
    # a scores 95 % and 85 % from the two seats. Less luck, it scores 103 % and 77 %: the same 90 % in all.
    games = [(95, "ab", WIN, -0.08), (5, "ab", LOSS, -0.08), (85, "ba", LOSS, -0.08), (15, "ba", WIN, -0.08)]
    adjusted, raw = rate(*games), rate(*(game[:3] for game in games))
    assert adjusted.lead(A, [B]).elo == pytest.approx(raw.lead(A, [B]).elo, abs=1)
    assert adjusted.of_seat(2, 1) == pytest.approx(raw.of_seat(2, 1))


def test_an_impossible_total_is_bounded_and_leaves_the_others_alone():
    level = [(50, seats, points, 0.4 * (points[0] - 0.5)) for seats in ("ab", "ba") for points in (WIN, LOSS)]
    # c and d trade points, lose all their games with a, and are lucky in them too.
    weak = [(9, "cd", WIN, 0.1), (9, "cd", LOSS, -0.1), (20, "ac", WIN, -0.2), (20, "da", LOSS, 0.2)]
    ratings = rate(*level, *weak)
    raw = rate(*(game[:3] for game in level + weak))
    assert ratings.lead(A, [C]).elo == pytest.approx(raw.lead(A, [C]).elo, rel=0.1)
    assert ratings.lead(A, [C]).low > 100
    assert ratings.lead(A, [B]).elo == pytest.approx(0, abs=2)
    assert rate((20, "ab", WIN, -0.2)).totals.of_bot(B).score == 0
