"""Made-up tournaments of bots with known strengths, for simulating ratings and the sequential test.

A game is a race: each seat draws a random time, shorter for a stronger bot, and the shortest wins. Its luck
comes from a judge who sees those times through noise and takes all bots for equal. So, like real luck, it has
mean zero, explains much of an even game, and only adds noise to a one-sided one.
"""

from collections import Counter
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sphinx_cli.records.schedule import RoundRobin
from sphinx_cli.stats.model import ELO, fit
from sphinx_cli.stats.tally import Deals, Flags, Floats, Indexes

SEAT_ELO = {2: (70, 0), 3: (90, 40, 0), 4: (110, 70, 30, 0)}  # seat 1 of 2 wins 60 % between equals
DEAL_DECIDES = 0.6  # the share of games whose times are the deal's, and so the same in every rotation
JUDGE_NOISE = 0.3  # with this noise and sharpness, an even two-seat game keeps about 30 % of its variance
JUDGE_SHARPNESS = 4


class Scenario(NamedTuple):
    """The bots and the schedule of a tournament."""

    elos: tuple[int, ...]
    players: int
    games: int  # per table
    duplicate: bool = False
    gauntlet: bool = False
    draws: float = 0.0  # the share of games drawn between equals
    forfeits: float = 0.0  # how often every second bot goes out, whatever its strength
    luck_adjusted: bool = False


@cache
def seating(scenario: Scenario) -> Indexes:
    """Return the bots of every game: shape (deals, games, seats)."""
    names = tuple(map(str, range(len(scenario.elos))))
    schedule = RoundRobin(
        names, scenario.players, scenario.games, scenario.duplicate, ["0"] * scenario.gauntlet
    )
    seats = [list(map(int, schedule.fixture(game).seats)) for game in range(1, schedule.games + 1)]
    return np.array(seats).reshape(-1, scenario.players if scenario.duplicate else 1, scenario.players)


def play(scenario: Scenario, rng: Generator) -> Deals:
    """Return the results of one tournament."""
    bots = seating(scenario)
    deal_times = rng.exponential(size=(len(bots), 1, scenario.players))
    by_deal = rng.random((*bots.shape[:2], 1)) < DEAL_DECIDES
    times = np.where(by_deal, deal_times, rng.exponential(size=bots.shape))
    playing = rng.random(bots.shape) >= scenario.forfeits * (bots % 2)
    points = _points(_expected_points(scenario, bots, playing), times, scenario.draws, rng)
    luck = np.zeros(bots.shape)
    if scenario.luck_adjusted:
        odds = np.exp(JUDGE_SHARPNESS * (rng.normal(0, JUDGE_NOISE, bots.shape) - np.log(times)))
        luck = odds / odds.sum(axis=2, keepdims=True) - 1 / scenario.players
    return Deals(np.ones(len(bots)), bots, points, ~playing, luck)


def true_ratings(scenario: Scenario) -> Floats:
    """Return each bot's Elo. A forfeit is a loss, so with forfeits it is the rating of endless play."""
    if not scenario.forfeits:
        return np.array(scenario.elos, float)
    tables = Counter(map(tuple, seating(scenario).reshape(-1, scenario.players)))
    bots, games = np.array(list(tables))[:, None, :], np.array(list(tables.values()))
    endless = []
    for seats_playing in product((True, False), repeat=scenario.players):
        playing = np.broadcast_to(seats_playing, bots.shape)
        out = scenario.forfeits * (bots % 2)
        counts = 1e5 * games * np.where(playing, 1 - out, out).prod(axis=(1, 2))
        endless.append(Deals(counts, bots, _expected_points(scenario, bots, playing), ~playing, 0.0 * bots))
    return ELO * fit(endless, len(scenario.elos)).strengths[: len(scenario.elos)]


def _expected_points(scenario: Scenario, bots: Indexes, playing: Flags) -> Floats:
    odds = np.exp((np.array(scenario.elos)[bots] + SEAT_ELO[scenario.players]) / ELO) * playing
    expected: Floats = odds / odds.sum(axis=2, keepdims=True).clip(1e-300)
    return expected


def _points(expected: Floats, times: Floats, draws: float, rng: Generator) -> Floats:
    """Return a draw or the winner of the race, such that each seat's mean is `expected`."""
    playing = expected > 0
    seats = playing.sum(axis=2, keepdims=True)
    from_draws = draws * np.where(playing, expected, 1).min(axis=2, keepdims=True)
    finishes = np.where(playing, times / (expected - from_draws).clip(1e-300), np.inf)
    won = playing & (finishes == finishes.min(axis=2, keepdims=True))
    points: Floats = np.where(rng.random(seats.shape) < from_draws * seats, playing / seats.clip(1), won)
    return points
