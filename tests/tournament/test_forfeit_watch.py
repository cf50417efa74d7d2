"""A bot that only forfeits is noticed, and can stop the run."""

import pytest

from in_process import invoke
from mocks import mock
from sphinx_cli.tournament.forfeit_watch import GAMES_IN_A_ROW, ForfeitWatch
from support import logged_games


def test_a_bot_that_has_finished_a_game_needs_a_long_row_of_forfeits():
    watch, crash = ForfeitWatch(), [{"seat": 2, "reason": "crash"}]
    watch.add("ab", [])
    found = [watch.add("ab", crash) for _ in range(GAMES_IN_A_ROW)]
    assert [list(names) for names in found] == [[]] * (GAMES_IN_A_ROW - 1) + [["b"]]
    watch.add("ab", [])
    assert watch.add("ab", crash) == {}


def test_two_bots_that_both_always_forfeit_are_both_noticed():
    watch, first_seat = ForfeitWatch(), [{"seat": 1, "reason": "illegal"}]
    assert {name for seats in ["ab", "ba"] * 3 for name in watch.add(seats, first_seat)} == {"a", "b"}


@pytest.mark.heavy
def test_a_bot_that_only_forfeits_is_warned_of_and_can_stop_the_run():
    match = ["match", mock(), mock("illegal"), "--sprt", "0,20", "-j", 1, "--out", "run"]
    stopped = invoke(*match, "--stop-on-forfeits", expect=1)
    assert "illegal only forfeits: it has forfeited 3 games and finished none" in stopped.stderr
    assert "sphinx resume run" in stopped.stderr
    assert (stopped.stdout, len(logged_games("run"))) == ("", 3)
    resumed = invoke("resume", "run")
    assert resumed.stderr.count("Warning: illegal only forfeits") == 1
    assert resumed.stderr.startswith("3 games, LLR")
    assert resumed.stderr.splitlines()[0].endswith("3 forfeits")
