"""The standings of a league: versions, disqualified entrants and a final."""

import pytest

from logged_runs import round_robin, write_results
from made_up_leagues import league_contest, member, stage_of
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.stats.export import as_csv, as_json
from sphinx_cli.stats.standings import RatingOptions, read_standings
from sphinx_cli.ui.console.standings_table import print_standings

FIRST_WEEK = {"ab": (6, 2), "ac": (7, 1), "bc": (5, 3)}


def stage(name, wins, versions=None, final=False, finished=True):
    folder = RunFolder(write_results(name, round_robin(wins), finished))
    return stage_of(folder, versions, final)


def read(stages, *entries, **options):
    contest = league_contest(stages, entries)
    return read_standings(contest, RatingOptions(**options))


def rows(standings):
    return [(bot.rank, bot.name, bot.results.games) for bot in standings.bots]


def test_a_new_version_starts_clean_and_the_old_one_still_informs_the_others():
    # a and b never meet. Only their games with c's first version tell them apart.
    stages = [stage("1", {"ac": (9, 1), "bc": (2, 8)}), stage("2", {"ac": (1, 1), "bc": (1, 1)}, {"c": 3})]
    standings = read(stages, member("a"), member("b"), member("c", None, "build", None), member("d"))
    assert rows(standings) == [(1, "a", 12), (2, "c", 4), (3, "b", 12), (None, "d", 0)]
    a, c, b, _ = standings.bots
    assert a.rating.elo - b.rating.elo > 300
    assert a.rating.elo + b.rating.elo + c.rating.elo == pytest.approx(0, abs=1e-6)
    assert (a.against["c (version 1)"].games, a.against["c"].games) == (10, 2)
    history = (as_json(standings))["standings"][1]["history"]
    assert [(past["version"], past["games"], past["problem"]) for past in history] == [
        (1, 20, None),
        (2, 0, "It could not be built."),
        (3, 4, None),
    ]
    assert not standings.warnings


def test_games_with_a_disqualified_entrant_do_not_count(capsys):
    standings = read([stage("1", FIRST_WEEK)], member("a", disqualified="Copied."), member("b"), member("c"))
    assert (standings.games, rows(standings)) == (8, [(1, "b", 8), (2, "c", 8)])
    assert (as_json(standings))["disqualified"] == [{"name": "a", "reason": "Copied."}]
    print_standings(standings)
    assert "Disqualified, so their games do not count: a." in capsys.readouterr().out


def test_a_final_decides_the_top_places_and_changes_no_rating(capsys):
    week, entries = stage("1", FIRST_WEEK), [member(name) for name in "abc"]
    standings = read([week, stage("2", {"ab": (4, 26)}, final=True)], *entries)
    assert rows(standings) == [(1, "b", 16), (2, "a", 16), (3, "c", 16)]
    assert rows(standings.final) == [(1, "b", 30), (2, "a", 30)]
    assert standings.bots[1].rating == read([week], *entries).bots[0].rating
    assert [bot.lead for bot in standings.bots] == [None] * 3
    assert (as_json(standings))["final"]["games"] == 30
    print_standings(standings)
    assert "b won the final, and its lead over a" in capsys.readouterr().out


def test_an_unfinished_final_decides_nothing():
    stages = [stage("1", FIRST_WEEK), stage("2", {"ab": (0, 4)}, final=True, finished=False)]
    standings = read(stages, *map(member, "abc"))
    assert [bot.name for bot in standings.bots] == ["a", "b", "c"]
    assert standings.warnings == ["The final is unfinished, so it decides no places yet."]


def test_only_the_last_run_of_a_league_can_be_unfinished():
    interrupted, whole = stage("1", FIRST_WEEK, finished=False), stage("2", FIRST_WEEK)
    assert read([interrupted, whole], *map(member, "abc")).finished
    assert not read([whole, interrupted], *map(member, "abc")).finished


def test_a_place_in_the_final_passes_to_a_later_version():
    stages = [stage("1", FIRST_WEEK), stage("2", {"ab": (0, 4)}, final=True)]
    standings = read(stages, member("a"), member("b", None, None), member("c"))
    assert rows(standings) == [(1, "b", 0), (2, "a", 16), (3, "c", 16)]
    assert "earlier version of b" in standings.warnings[0]
    print_standings(standings, details=True)


@pytest.mark.parametrize("entries", [[], [member("a"), member("b", "build")]])
def test_a_league_that_has_not_played_yet(entries, capsys):
    standings = read([], *entries)
    assert [bot["name"] for bot in (as_json(standings))["standings"]] == ["a"] * bool(entries)
    assert as_csv(standings).startswith("name,rank,games")
    print_standings(standings, details=True)
    assert "No games have been played yet." in capsys.readouterr().out
