"""The rating model against closed forms, its intervals against known strengths, and its edges."""

import sys
from collections import Counter
from math import isfinite, log10, sqrt
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sphinx_cli.records.game import Outcome
from sphinx_cli.stats.ratings import ELO, Ratings
from sphinx_cli.stats.tally import Pattern, Tally
from support import ROOT

sys.path.append(str(ROOT / "tools"))
from simulate_ratings import FIVE, Field, coverage, play

WIN, LOSS, DRAW, VOID = (1.0, 0.0), (0.0, 1.0), (0.5, 0.5), (0.0, 0.0)


def rate(*games):
    """From (seats, points, count), each game on a deal of its own."""
    return Ratings([((Pattern(tuple(seats), points),), count) for seats, points, count in games])


def fitted(outcomes, games_a_deal):
    tally = Tally()
    for outcome in outcomes:
        tally.add(outcome, "", games_a_deal)
    return tally.samples()


def test_a_score_of_75_percent_is_191_elo_with_the_binomial_interval():
    ratings = rate(("ab", WIN, 7500), ("ab", LOSS, 2500), ("ba", WIN, 2500), ("ba", LOSS, 7500))
    lead = ratings.lead("a", "b")
    assert lead.elo == pytest.approx(400 * log10(3), abs=0.05)
    assert lead.margin == pytest.approx(1.96 * ELO / sqrt(20_000 * 0.75 * 0.25), rel=0.002)
    assert ratings.of_bot("a") == pytest.approx((lead.elo / 2, lead.margin / 2))


def test_sitting_first_more_often_earns_no_rating():
    ratings = rate(("ab", WIN, 5400), ("ab", LOSS, 3600), ("ba", WIN, 600), ("ba", LOSS, 400))
    assert ratings.lead("a", "b").elo == pytest.approx(0, abs=0.1)
    assert ratings.of_seat(2, 1).elo == pytest.approx(400 * log10(1.5), abs=0.1)


def test_twice_the_wins_is_the_same_lead_at_any_size_of_table():
    wins = {"a": 4000, "b": 2000, "c": 1000, "d": 1000}
    for table in ("abc", "abcd"):
        rotations = [table[turn:] + table[:turn] for turn in range(len(table))]
        games = [(s, tuple(float(n == w) for n in s), wins[w]) for s in rotations for w in table]
        assert rate(*games).lead("a", "b").elo == pytest.approx(400 * log10(2), abs=0.05)


def test_draws_count_half_and_narrow_the_interval():
    decisive = rate(("ab", WIN, 600), ("ab", LOSS, 400), ("ba", WIN, 400), ("ba", LOSS, 600)).lead("a", "b")
    drawn = rate(("ab", WIN, 200), ("ab", DRAW, 800), ("ba", LOSS, 200), ("ba", DRAW, 800)).lead("a", "b")
    assert drawn.elo == pytest.approx(decisive.elo)
    assert drawn.margin / decisive.margin == pytest.approx(sqrt(0.04 / 0.24), rel=0.02)


def test_a_game_in_which_nobody_scores_changes_nothing():
    games = ("ab", WIN, 30), ("ba", WIN, 10), ("ba", LOSS, 10)
    assert rate(*games, ("ab", VOID, 500)).lead("a", "b") == pytest.approx(rate(*games).lead("a", "b"))


@pytest.mark.parametrize("count", [1, 10, 1000, 50_000_000])
@pytest.mark.parametrize("results", [(WIN, LOSS), (LOSS, WIN), (DRAW, DRAW), (WIN, WIN), (VOID, VOID)])
def test_one_sided_results_stay_finite_and_keep_some_width(results, count):
    rating = rate(("ab", results[0], count), ("ba", results[1], count)).of_bot("a")
    assert -4000 < rating.low < rating.elo < rating.high < 4000


def test_a_whitewash_excludes_a_tie_but_claims_no_more_than_it_shows():
    lead = rate(("ab", WIN, 50), ("ba", LOSS, 50)).lead("a", "b")
    # A bot that scores 97 % wins 100 games running one time in twenty.
    assert 200 < lead.low < 400 * log10(97 / 3)


def test_level_pairs_leave_room_for_rare_uneven_ones():
    level = [((Pattern(("a", "b"), points), Pattern(("b", "a"), points)), 50) for points in (WIN, LOSS)]
    # Up to 3 pairs in 100 could be 2-0 without one showing, which is a score of 51.5 %.
    assert Ratings(level).lead("a", "b").margin == pytest.approx(400 * log10(51.5 / 48.5), rel=0.15)


def test_the_order_of_games_does_not_matter():
    outcomes = list(play(Field(FIVE, 3, 12, duplicate=True, draws=0.2), Random(1)))[:-1]
    assert fitted(outcomes, 3) == fitted(Random(2).sample(outcomes, len(outcomes)), 3)


def test_the_tally_does_not_grow_with_the_games():
    field = Field((0, 50), 2, 4000, duplicate=True, draws=0.3)
    samples = fitted(play(field, Random(1)), 2)
    assert (len(samples), sum(count for _, count in samples)) == (9, 2000)


@st.composite
def any_game(draw):
    seats = tuple(draw(st.permutations("abcdef"))[: draw(st.integers(2, 4))])
    scoring = [draw(st.booleans()) for _ in seats]
    points = tuple(scores / max(1, sum(scoring)) for scores in scoring)
    return Outcome(1, draw(st.integers(1, 6)), seats, None, 1, points, [], [0] * len(seats), [0] * len(seats))


@settings(max_examples=60)
@given(st.lists(any_game(), min_size=1, max_size=12), st.sampled_from([1, 1000, 10_000_000]))
def test_any_mixture_of_tables_gives_finite_ratings_around_zero(outcomes, times):
    ratings = Ratings([(sample, count * times) for sample, count in fitted(outcomes, None)])
    estimates = [ratings.of_bot(name) for name in Counter(name for game in outcomes for name in game.seats)]
    assert all(isfinite(estimate.elo) and 0 < estimate.margin < 5000 for estimate in estimates)
    assert sum(estimate.elo for estimate in estimates) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("duplicate", [False, True], ids=["fresh", "duplicate"])
@pytest.mark.parametrize(("players", "games"), [(2, 16), (3, 18), (4, 48)])
def test_intervals_cover_known_strengths(players, games, duplicate):
    found = coverage(Field(FIVE, players, games, duplicate, draws=0.2, forfeits=0.1), trials=200)
    assert 0.93 <= found.ratings <= 0.97


def test_duplicate_deals_taken_for_fresh_ones_would_give_wider_intervals():
    field = Field((0, 50), 2, 200, duplicate=True)
    assert coverage(field, 20).margin < 0.9 * coverage(field, 20, deals_known=False).margin
