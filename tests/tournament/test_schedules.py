"""Which tables are played and in which order, and the size of a run."""

from collections import Counter
from itertools import combinations, islice, permutations

import pytest
from attrs import evolve

from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, layout_of
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.records.schedule import RoundRobin
from sphinx_cli.tournament.schedules.balanced import balanced_pairings
from sphinx_cli.tournament.schedules.play_order import play_order
from sphinx_cli.tournament.schedules.sizing import extended, size_warnings, with_pairings


def names_of(bots):
    return tuple(map(str, range(bots)))


def run_of(bots, **settings):
    entrants = tuple(Entrant(name=name, kind="command") for name in names_of(bots))
    layout = layout_of(classic_board())
    return Run(kind="tournament", seed="s", settings=Settings(**settings), layout=layout, bots=entrants)


def fixtures_of(schedule):
    return [schedule.fixture(game) for game in range(1, schedule.games + 1)]


def spread(things, possible):
    counts = Counter(things)
    return max(counts[thing] for thing in possible) - min(counts[thing] for thing in possible)


def widest_gap_in_games(tables, bots):
    """The most by which one bot was ever ahead of another."""
    games, widest = dict.fromkeys(bots, 0), 0
    for table in tables:
        for bot in table:
            games[bot] += 1
        widest = max(widest, max(games.values()) - min(games.values()))
    return widest


@pytest.mark.parametrize(
    ("bots", "players", "games"),
    [
        (2, 2, 3),
        (5, 2, 7),
        (12, 2, 11),
        (32, 2, 50),
        (3, 3, 4),
        (7, 3, 10),
        (4, 4, 6),
        (6, 4, 20),
        (32, 4, 20),
    ],
)
def test_balanced_rounds_even_out_games_seats_opponents_and_followers(bots, players, games):
    tables, field = list(balanced_pairings(bots, players, games)), range(bots)
    played = Counter(bot for table in tables for bot in table)
    assert len(tables) == -(-bots * games // players)
    assert {played[bot] for bot in field} <= {games, games + 1}
    assert all(len(set(table)) == players for table in tables)
    for bot in field:
        assert spread((table.index(bot) for table in tables if bot in table), range(players)) <= 1
    meetings = (pair for table in tables for pair in combinations(sorted(table), 2))
    assert spread(meetings, list(combinations(field, 2))) <= (1 if players == 2 else 2)
    followers = (pair for table in tables for pair in zip(table, table[1:] + table[:1], strict=True))
    assert spread(followers, list(permutations(field, 2))) <= (1 if players == 2 else 2)
    assert widest_gap_in_games(tables, field) <= max(2, players - 1)


def test_balanced_rounds_on_duplicate_deals_play_each_table_in_every_rotation():
    fixtures = fixtures_of(with_pairings(run_of(6, players=3, games_per_bot=5, duplicate=True)).schedule)
    assert Counter(name for fixture in fixtures for name in fixture.seats) == dict.fromkeys(names_of(6), 6)
    first, second, third = fixtures[3:6]
    assert {first.deal, second.deal, third.deal} == {2}
    assert (second.seats, third.seats) == (
        first.seats[1:] + first.seats[:1],
        first.seats[2:] + first.seats[:2],
    )


def test_extended_balanced_rounds_bring_new_opponents():
    run = extended(with_pairings(run_of(8, games_per_bot=4)), None, 7)
    assert sorted(tuple(sorted(table)) for table in run.pairings) == list(combinations(range(8), 2))


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("gauntlet", [(), ("3",), ("5", "0", "2"), names_of(9)])
def test_the_order_of_play_holds_each_game_of_each_table_once(players, gauntlet):
    schedule = RoundRobin(names_of(9), players, players, False, gauntlet, extensions=[2 * players, players])
    assert sorted(play_order(schedule)) == list(range(1, schedule.games + 1))
    tables = [
        table for table in combinations(names_of(9), players) if not gauntlet or set(table) & set(gauntlet)
    ]
    played = Counter(tuple(sorted(fixture.seats)) for fixture in fixtures_of(schedule))
    assert played == dict.fromkeys(tables, 4 * players)


@pytest.mark.parametrize(("bots", "players"), [(4, 2), (7, 2), (6, 3), (32, 4), (1000, 4)])
def test_a_round_robin_stopped_early_has_treated_all_bots_alike(bots, players):
    schedule = RoundRobin(names_of(bots), players, 12_000, False)
    tables = [schedule.fixture(game).seats for game in islice(play_order(schedule), 1200)]
    assert widest_gap_in_games(tables, names_of(bots)) <= players * players
    assert spread((table.index("0") for table in tables if "0" in table), range(players)) == 0


def test_a_large_field_stays_longer_at_each_table_but_stays_even():
    schedule = RoundRobin(names_of(12), 2, 200, False)
    tables = [frozenset(schedule.fixture(game).seats) for game in play_order(schedule)]
    assert sum(map(frozenset.__ne__, tables, tables[1:])) < len(tables) / 10
    for stop in range(500, len(tables), 1000):
        games = Counter(name for table in tables[:stop] for name in table).values()
        assert max(games) < 1.15 * min(games)


def test_an_extension_keeps_every_numbered_game_and_uses_new_deals():
    run = run_of(5, players=3, games=3, duplicate=True)
    longer = extended(extended(run, 4, None), 12, None)
    assert longer.settings.extensions == (3, 6)
    assert fixtures_of(longer.schedule)[:30] == fixtures_of(run.schedule)
    assert Counter(fixture.deal for fixture in fixtures_of(longer.schedule)) == dict.fromkeys(range(1, 41), 3)
    assert set(Counter(fixture.seats for fixture in fixtures_of(longer.schedule)).values()) == {2}
    assert extended(longer, 12, None) == longer
    with pytest.raises(InputError, match="has 12 games per table"):
        extended(longer, 6, None)
    with pytest.raises(InputError, match="belongs to `sphinx league`"):
        extended(evolve(run, kind="league"), 6, None)


def test_an_extended_match_is_the_longer_match():
    run = run_of(2, games=10)
    assert extended(run, 20, None) == evolve(run, settings=Settings(games=20))


def test_an_enormous_round_robin_says_so_and_names_the_flag():
    (warning,) = size_warnings(run_of(32, players=4, games=4))
    assert "143,840 games" in warning
    assert "--games-per-bot" in warning
    for modest in (run_of(4), run_of(2, games=100_000), run_of(32, players=4, games_per_bot=20)):
        assert list(size_warnings(modest)) == []
