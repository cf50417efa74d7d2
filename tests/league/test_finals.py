"""Finals and appeals: which games count, and when."""

import json
from pathlib import Path

import pytest

from archives import write
from class_download import compiled
from in_process import invoke
from league_runs import added, edit_json, games_by_name, play, runs_of, standings
from mocks import cut_log
from support import logged_games
from tools_needed import POSIX_ONLY

pytestmark = [POSIX_ONLY, pytest.mark.usefixtures("league")]


def final(*flags, top=2, expect=0):
    return invoke("league", "final", "L", "--top", top, *flags, expect=expect)


def results(folder="L"):
    return json.loads(invoke("standings", folder, "--json").stdout)


def appeal(*games, expect=0):
    return invoke("league", "appeal", "L", *games, "--reason", "The machine was busy.", expect=expect)


@pytest.mark.heavy
def test_a_final_is_extended_and_never_repeated_by_accident():
    before = games_by_name()
    assert "--top 4" in final("--players", 4, top=3, expect=2).stderr
    assert "has 4" in final(top=5, expect=2).stderr
    final("--games", 2)
    assert "Nothing to play" in final("--games", 2).stderr
    assert "extended by 4 games" in final("--games", 6).stderr
    assert (results()["final"]["games"], len(runs_of("L"))) == (6, 4)
    assert "replaces" in final("--games", 2, "--anew").stderr
    assert results()["final"]["games"] == 2
    assert "replaces" in final("--players", 3, "--games", 4, top=3).stderr
    assert [row["games"] for row in results()["final"]["standings"]] == [6, 6, 6]
    assert games_by_name() == before
    invoke("verify", "L")


@pytest.mark.heavy
def test_an_unfinished_final_ranks_nobody_and_keeps_the_league_open():
    ranks = {name: row["rank"] for name, row in standings("L").items()}
    final("--games", 4)
    cut_log(runs_of("L")[-1], 2)
    assert [row["rank"] for row in results()["final"]["standings"]] == [None, None]
    assert {name: row["rank"] for name, row in standings("L").items()} == ranks
    assert "--drop-unfinished" in invoke("league", "close", "L", "--out", "site", expect=2).stderr
    play(14)
    invoke("resume", "L")
    assert (results()["final"]["games"], results()["final"]["finished"]) == (4, True)


@pytest.mark.heavy
@pytest.mark.parametrize("later", [["--games", 8], ["--games", 8, "--anew"]])
def test_a_finished_final_counts_until_more_has_finished(later):
    final("--games", 4)
    finished = results()["final"]
    final(*later)
    cut_log(runs_of("L")[-1], 1)
    assert results()["final"] == finished
    assert "do not count yet" in " ".join(results()["warnings"])
    final(*later)
    assert (results()["final"]["games"], len(runs_of("L"))) == (8, 4)
    cut_log(runs_of("L")[-1], 1)
    invoke("league", "close", "L", "--out", "site", "--drop-unfinished", "--real-names")
    assert results("site")["final"]["games"] == 4


def test_remove_says_what_becomes_of_the_final():
    final("--games", 2, top=3)
    first, *_, last = standings("L")
    assert "did not play in the final" in invoke("league", "remove", "L", last).stdout
    assert "of whose 6 games 2 now count" in invoke("league", "remove", "L", first).stdout
    assert results()["final"]["games"] == 2
    assert "of whose 6 games 6 now count" in invoke("league", "remove", "L", first, "--undo").stdout


@pytest.mark.heavy
def test_an_appeal_replaces_games_with_the_same_versions_on_fresh_deals():
    old = [logged_games("L/runs/1")[1], logged_games("L/runs/2")[0]]
    name = old[0]["seats"][0]
    write(compiled("a new comment"), f"again/{name}")
    added("L", f"again/{name}")
    before, logs = games_by_name(), [(run / "games.jsonl").read_bytes() for run in runs_of("L")]
    appeal("1:2", "2:1")
    new = [game for run in runs_of("L")[2:] for game in logged_games(run)]
    assert [game["seats"] for game in new] == [game["seats"] for game in old]
    assert new[0]["bot_seeds"] != old[0]["bot_seeds"]
    assert games_by_name() == before
    assert [(run / "games.jsonl").read_bytes() for run in runs_of("L")[:2]] == logs
    assert "already played again" in appeal("1:2").stderr
    assert len(runs_of("L")) == 4

    invoke("league", "close", "L", "--out", "site")
    for shown in (invoke("verify", "site").stdout, Path("site/index.html").read_text("utf-8")):
        assert "(1:2 as 3:1): The machine was busy." in shown
    edit_json("site/league.json", lambda record: record["runs"][2]["appeal"].update(games=[1]))
    assert "run 3: its tables are not those" in invoke("verify", "site", expect=1).stdout


@pytest.mark.heavy
def test_the_originals_count_until_an_appeal_has_finished():
    final("--games", 4)
    before = results()["final"]
    appeal("3:1,3:2")
    cut_log(runs_of("L")[-1], 1)
    assert results()["final"] == before
    appeal("3:1", "3:2")
    assert (results()["final"]["games"], len(runs_of("L"))) == (4, 4)
    assert "extended by 2 games" in final("--games", 6).stderr


def test_an_appeal_plays_nothing_unless_every_game_counts():
    invoke("league", "remove", "L", logged_games("L/runs/1")[0]["seats"][0])
    for game, cause in (("1:1", "disqualified"), ("1:99", "has no game 99"), ("9:1", "has no run 9")):
        assert cause in appeal(game, expect=2).stderr
    assert "--reason" in invoke("league", "appeal", "L", "1:2", "--reason", " ", expect=2).stderr
    assert len(runs_of("L")) == 2


def test_forfeits_offers_an_appeal_for_a_bot_that_was_starved():
    log = Path("L/runs/1/games.jsonl")
    games = logged_games("L/runs/1")
    timeout = {"seat": 1, "reason": "timeout", "round": 1, "message": "Late.", "line": None, "legal": []}
    for game, cpu_ms in zip(games, (20, 990), strict=False):
        use = {"wall_ms": 1000, "cpu_ms": cpu_ms, "waited_ms": 1000 - cpu_ms}
        game["forfeits"] = [timeout | use | {"exit": None, "stderr": ""}]
    log.write_text("".join(f"{json.dumps(game)}\n" for game in games))
    command = invoke("forfeits", "L").stderr.splitlines()[-1]
    assert command == "sphinx league appeal L 1:1 --reason 'The machine was busy.'"
    appeal("1:1")
    assert "game 1:1 " not in invoke("forfeits", "L").stdout
    assert "played again as 3:1" in invoke("forfeits", "L", "--all").stdout
