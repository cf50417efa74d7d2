"""Pairing by strength: everybody gets their games, evenly, mostly against their equals."""

from collections import Counter
from itertools import combinations
from random import Random
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sphinx_cli.league.pairing import pair_by_strength


def field(size):
    """The name of a bot is its strength."""
    return {str(number): 10.0 * number for number in range(size)}


def pair(lacking, ratings, players=2, seed=1):
    return list(pair_by_strength(lacking, ratings, players, Random(seed)))


def games_of(tables):
    return Counter(name for table in tables for name in table)


def groups_of(tables):
    groups = []
    for table in set(map(frozenset, tables)):
        joined = table.union(*(group for group in groups if group & table))
        groups = [group for group in groups if not group & table] + [joined]
    return groups


@given(st.lists(st.integers(0, 60), min_size=4, max_size=14), st.integers(2, 4), st.integers(0, 9))
def test_all_get_their_games_and_every_seat_equally_often(games, players, rated):
    lacking = {str(number): count for number, count in enumerate(games)}
    tables = pair(lacking, field(rated), players)
    assert all(len(set(table)) == players for table in tables)
    assert all(games_of(tables)[name] >= count for name, count in lacking.items())
    by_seat = [Counter(table[seat] for table in tables) for seat in range(players)]
    assert by_seat == by_seat[:1] * players
    assert bool(tables) == any(games)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("size", [4, 5, 7, 40, 41])
@pytest.mark.parametrize("goal", [12, 600])
def test_an_even_field_gets_hardly_more_than_it_lacks(players, size, goal):
    games = games_of(pair(dict.fromkeys(field(size), goal), field(size), players))
    assert min(games.values()) == goal
    assert max(games.values()) <= goal + 2 * players


@pytest.mark.parametrize("players", [2, 4])
def test_opponents_are_of_like_strength_but_vary_and_link_the_whole_field(players):
    tables = pair(dict.fromkeys(field(40), 48), field(40), players)
    pairs = [pair for table in tables for pair in combinations(map(int, table), 2)]
    # Between random opponents the mean distance in rank is 41 / 3.
    assert mean(abs(one - other) for one, other in pairs) < 41 / 3 / 2
    assert min(len({other for table in tables if name in table for other in table}) for name in field(40)) > 5
    assert len(groups_of(tables)) == 1


def test_a_run_that_is_stopped_has_treated_all_about_equally():
    tables = pair(dict.fromkeys(field(21), 240), field(21))
    for stop in range(50, len(tables), 50):
        games = games_of(tables[:stop])
        assert max(games.values()) - min(games[name] for name in field(21)) <= 240 // 6


@pytest.mark.parametrize("newcomers", [1, 2, 8, 39])
@pytest.mark.parametrize("goal", [2, 100])
def test_new_versions_meet_the_rest_of_the_field(newcomers, goal):
    ratings = field(40 - newcomers)
    new = {f"new{number}": goal for number in range(newcomers)}
    tables = pair(dict.fromkeys(ratings, 0) | new, ratings)
    games = games_of(tables)
    assert all(goal <= games[name] <= goal + 2 for name in new)
    assert any(name in ratings for name in games)
    assert max(games[name] for name in ratings) <= max(2, goal / 2)
    assert all(set(table) & set(new) for table in tables)
