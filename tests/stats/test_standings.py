"""`sphinx standings` on real logs: its counts, its three forms, and several runs together."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

from logged_runs import Absentee, Player, Quitter, log_run
from sphinx_cli import cli
from sphinx_cli.records.run import Sprt
from support import logged_games, sphinx


def standings(*args, expect=0, columns=None):
    """In this process, which saves starting numpy each time."""
    done = CliRunner().invoke(
        cli.sphinx, ["standings", *args], env={"COLUMNS": columns}, catch_exceptions=False
    )
    assert done.exit_code == expect, done.output
    return done


def as_json(*folders):
    return json.loads(standings(*folders, "--json").stdout)


def by_name(document):
    return {bot["name"]: bot for bot in document["standings"]}


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_counts_are_those_of_the_log(players):
    seats = {"good": Player(), "fair": Player(0.3), "wild": Player(1), "quits": Quitter("illegal")}
    log_run("run", seats, players=players, games=12, max_rounds=8)
    games, document = logged_games("run"), as_json("run")
    assert (document["games"], document["runs"], document["finished"]) == (len(games), ["run"], True)
    for name, bot in by_name(document).items():
        own = [(game, game["seats"].index(name)) for game in games if name in game["seats"]]
        assert bot["games"] == len(own)
        assert bot["wins"] == sum(game["result"]["winner"] == seat + 1 for game, seat in own)
        assert bot["draws"] == sum(not game["result"]["winner"] and name != "quits" for game, _ in own)
        assert bot["points"] == pytest.approx(sum(g["result"]["points"][seat] for g, seat in own), abs=1e-3)
        assert bot["by_seat"][0]["wins"] == sum(g["result"]["winner"] == 1 for g, seat in own if seat == 0)
        assert bot["forfeits"] == bot["forfeits_by_kind"]["illegal"] == (len(own) if name == "quits" else 0)
        assert bot["think_ms"] == (0.5 if name == "quits" else 1.5)
        assert sum(met["games"] for met in bot["against"].values()) == len(own) * (players - 1)
        assert bot["elo_low"] < bot["elo"] < bot["elo_high"]
    elos = [bot["elo"] for bot in document["standings"]]
    assert elos == sorted(elos, reverse=True)
    assert sum(elos) == pytest.approx(0, abs=0.3)
    assert [document["standings"][place]["name"] for place in (0, -1)] == ["good", "quits"]


def test_the_table_through_the_real_command():
    log_run("my run", {"ann": Player(), "bob": Quitter("timeout")}, games=6)
    rows = [" ".join(line.split()) for line in sphinx("standings", "my run").stdout.splitlines()]
    assert rows[0] == "6 games"
    assert (
        rows[rows.index("# Bot Won Drawn Lost Seat 1 Seat 2 Think") + 1] == "1 ann 6 0 0 100.0% 100.0% 1.5 ms"
    )
    assert rows[rows.index("# Bot ann bob") + 1] == "1 ann 100"
    assert rows[rows.index("# Bot timeout illegal crash protocol resign") + 1] == "2 bob 6 0 0 0 0"
    assert rows[-1] == "To see why: sphinx forfeits 'my run'"


@pytest.mark.parametrize("columns", [50, 80])
def test_thirty_long_names_fit_a_terminal_and_stay_whole_in_a_pipe(columns):
    names = [f"{'名前' * (number % 4)}{'a-long-name-' * (number % 5)}{number}" for number in range(30)]
    log_run("run", dict.fromkeys(names, Quitter()), games=2, gauntlet=names[0])
    table = standings("run", columns=str(columns)).stdout
    assert max(map(cell_len, table.splitlines())) <= columns
    assert "#30" in table
    assert set(names) <= set(standings("run").stdout.split())


def test_a_run_that_is_still_going():
    log_run("run", {"ann": Player(), "bob": Quitter(), "cy": Player()}, only=[2, 1, 3], duplicate=True)
    with Path("run/games.jsonl").open("ab") as log:
        log.write(b'{"format":1,"game":4,"de')
    document = as_json("run")
    assert (document["games"], document["deals"], document["finished"]) == (3, 2, False)
    waiting = by_name(document)["cy"]
    assert (waiting["rank"], waiting["games"], waiting["elo"], waiting["score"]) == (None, 0, 0, None)
    table = standings("run").stdout
    assert "unfinished, with 9 to play" in table
    assert "No games yet: cy." in table


@pytest.mark.parametrize("only", [[], None], ids=["no games", "nobody ever scores"])
def test_runs_that_say_nothing_are_finite_in_every_form(only):
    log_run("run", {"ann": Absentee(), "bob": Absentee()}, only=only)
    for bot in as_json("run")["standings"]:
        assert (bot["elo"], bot["wins"], bot["draws"]) == (0, 0, 0)
        assert 500 < bot["elo_high"] < 2000
    for flags in ([], ["--csv"]):
        text = standings("run", *flags).stdout
        assert "ann" in text
        assert "nan" not in text


def test_names_stay_text():
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", 'b,"c"', "\x1b[2J[bold]x:smile:"]
    log_run("run", dict.fromkeys(names, Quitter()), games=2, gauntlet=names[0])
    cells = {row["name"] for row in csv.DictReader(io.StringIO(standings("run", "--csv").stdout))}
    escaped = "\\x1b[2J[bold]x:smile:"
    assert cells == {"'=1+1", "'+1", "'-1", "'@SUM(A1)", "' =1", "\\t=1", "a;'=1", 'b,"c"', escaped}
    assert escaped in standings("run").stdout
    assert set(by_name(as_json("run"))) == set(names)


def test_csv_and_json_agree():
    log_run("run", {"ann": Player(), "bob": Player(0.2)})
    rows = list(csv.DictReader(io.StringIO(standings("run", "--csv").stdout)))
    for row, bot in zip(rows, as_json("run")["standings"], strict=True):
        assert all(
            row[key] == str(bot[key]) for key in ("name", "games", "wins", "elo", "elo_low", "forfeits")
        )
        assert float(row["seat2_points"]) == bot["by_seat"][1]["points"]
    assert "Choose one" in standings("run", "--csv", "--json", expect=2).stderr


def test_a_sequential_test_ends_where_it_crossed():
    seats = {"new": Player(), "old": Quitter()}
    log_run("run", seats, games=100, duplicate=True, sprt=Sprt(elo0=0, elo1=10), only=range(40, 0, -1))
    test = as_json("run")["sprt"]
    assert (test["verdict"], test["pairs"], test["pentanomial"]) == ("H1", 15, [0, 0, 0, 0, 15])
    assert "H1 accepted: new's lead over old is more than 0 Elo" in standings("run").stdout
    assert "sprt" not in as_json(str(log_run("plain", seats)))


def test_a_late_entrant_joins_by_a_gauntlet():
    field = {"ann": Player(0.5), "bob": Quitter()}
    log_run("field", field)
    log_run("late", {"cy": Player()} | field, gauntlet="cy")
    done = standings("field", "late", "--json")
    bots = json.loads(done.stdout)["standings"]
    assert [(bot["name"], bot["games"]) for bot in bots] == [("cy", 8), ("ann", 8), ("bob", 8)]
    assert as_json("late", "field")["standings"] == bots
    assert not done.stderr


def test_a_bot_that_never_scores_widens_the_intervals_but_not_the_others_lead():
    pair = {"ann": Player(), "bob": Player()}
    alone = as_json(str(log_run("pair", pair, games=20, seed="1")))["standings"][0]
    crowded = as_json(str(log_run("field", pair | {"cy": Quitter()}, games=20, seed="1")))["standings"][0]
    assert crowded["elo_high"] - crowded["elo"] > 1.5 * (alone["elo_high"] - alone["elo"])
    assert crowded["lead_high"] == pytest.approx(alone["lead_high"], rel=0.05)
    assert "A score of 0% or 100% (cy)" in standings("field").stdout


def test_a_run_cannot_count_twice():
    shutil.copytree(log_run("run", {"ann": Quitter(), "bob": Quitter()}), "copy")
    assert "run and copy are the same run" in standings("run", "copy", expect=2).stderr


def test_playing_the_same_deals_again_does_not_narrow_the_intervals():
    seats = {"ann": Player(), "bob": Player(0.1)}
    for folder in ("one", "two"):
        log_run(folder, seats, games=30, seed="same")
    once, twice = as_json("one"), as_json("one", "two")
    assert (twice["games"], twice["deals"]) == (60, 30)
    widths = [
        document["standings"][0]["elo_high"] - document["standings"][0]["elo"] for document in (once, twice)
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.06)
    assert "same seed" in twice["warnings"][0]


@pytest.mark.parametrize(
    ("names", "changes", "warning"),
    [
        ("abc", {"players": 3, "games": 3}, "different numbers of seats"),
        ("ab", {"max_rounds": 7}, "different round limits"),
        ("ab", {"entrants": {"b": {"files": {"bot.py": "f00d"}}}}, "options of b differ"),
        ("ab", {"entrants": {"a": {"options": {"depth": "2"}}}}, "options of a differ"),
        ("cd", {}, "2 groups that have not met, led by a, c"),
    ],
)
def test_unlike_runs_are_rated_with_a_warning(names, changes, warning):
    log_run("one", dict.fromkeys("ab", Quitter()))
    log_run("two", dict.fromkeys(names, Quitter()), **changes)
    done = standings("one", "two")
    assert warning in done.stderr
    assert "from 2 runs" in done.stdout
