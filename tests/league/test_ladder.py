"""An arena's ladder, and the organiser's commands beside it."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from archives import write
from class_download import compiled
from in_process import invoke
from league_runs import added, entries, games_by_name, runs_of, standings
from mocks import lines_in
from sphinx_cli.league import ladder
from sphinx_cli.league.editing import sole_player
from sphinx_cli.league.ladder import Ladder
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import PlayOptions
from support import wait_until
from tools_needed import POSIX_ONLY

pytestmark = [POSIX_ONLY, pytest.mark.usefixtures("league")]


class Warnings(RunListener):
    def __init__(self):
        self.texts = []

    def warn(self, text):
        self.texts.append(text)


def ladder_to(goal, listener=None):
    return Ladder(Path("L"), PlayOptions(), listener or RunListener(), goal)


@pytest.mark.heavy
def test_a_version_is_rated_after_one_short_run_and_ranked_once_it_has_its_games():
    arena = ladder_to(24)
    assert [row["rank"] for row in standings("L").values()] == [None] * 4
    assert (arena.play_next(), arena.play_next()) == (True, False)
    added("L", f"{entries('eve', folder='late')}/eve")
    assert arena.play_next()
    assert (standings("L")["eve"]["games"], standings("L")["eve"]["rank"]) == (6, None)
    assert (arena.play_next(), arena.play_next()) == (True, False)
    assert standings("L")["eve"]["games"] == 24
    assert all(row["rank"] for row in standings("L").values())
    invoke("verify", "L")


def test_a_bot_that_cannot_start_holds_nobody_up():
    Path("L/entries/ada/1/bot").unlink()
    arena = ladder_to(14, warnings := Warnings())
    assert (arena.play_next(), arena.play_next(), arena.play_next()) == (True, False, False)
    assert [text.split(":")[0].split()[0] for text in warnings.texts] == ["ada"]
    assert min(games for name, games in games_by_name().items() if name != "ada") >= 14


@pytest.mark.heavy
def test_a_long_run_gives_way_to_the_organiser_and_to_a_new_entry(monkeypatch):
    monkeypatch.setattr(ladder, "_LEAST_RUN_SECONDS", 0)
    monkeypatch.setattr(ladder, "_LOOK_SECONDS", 0.01)
    arena, log = ladder_to(100_000), Path("L/runs/3/games.jsonl")
    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(arena.play_next)
        wait_until(lambda: lines_in(log))
        with sole_player(Path("L")):
            assert playing.result()
            assert not arena.play_next()
        assert arena.play_next(others_wait=lambda: True)
        played = lines_in(log)
        playing = thread.submit(arena.play_next)
        wait_until(lambda: lines_in(log) > played)
        write(compiled("a new comment"), "again/ada")
        added("L", "again/ada")
        assert playing.result(timeout=60)
    assert len(runs_of("L")) == 3
    assert json.loads(Path("L/league.json").read_bytes())["runs"][2]["versions"]["ada"] == 1
    assert standings("L")["ada"]["version"] == 2
