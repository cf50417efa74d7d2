"""`sphinx standings` on real logs: its counts, its three forms, and several runs together."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import pytest
from rich.cells import cell_len

from in_process import invoke
from logged_runs import Absentee, Player, Quitter, log_run, round_robin, write_results
from sphinx_cli.analysis.luck.events import game_luck
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.run import Sprt
from support import logged_games, sphinx


def standings(*args, expect=0, columns=None):
    return invoke("standings", *args, expect=expect, env={"COLUMNS": columns})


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
    assert elos[0] > 0 > elos[-1]
    assert [document["standings"][place]["name"] for place in (0, -1)] == ["good", "quits"]


def test_by_default_there_is_one_table_and_one_sentence():
    log_run("run", {"ann": Player(), "bob": Player(0.6)}, games=20)
    lines = sphinx("standings", "run").stdout.splitlines()
    ann = as_json("run")["standings"][0]
    lead = f"{ann['lead']:.0f} ±{ann['lead'] - ann['lead_low']:.0f}"
    assert [line.split()[:2] for line in lines[:6]] == [
        ["20", "games"],
        [],
        ["#", "Bot"],
        ["1", "ann"],
        ["2", "bob"],
        [],
    ]
    assert lines[6:] == [f"ann won, and its lead over bob, {lead} Elo, is beyond luck."]


def test_a_lead_within_its_margin_could_be_luck():
    log_run("run", {"ann": Player(), "bob": Player()}, games=6, only=[1, 2, 3])
    assert re.search(r"is first, but its lead over \w+, \d+ ±\d+ Elo, could be luck", standings("run").stdout)


def test_forfeits_stay_visible_and_the_details_have_the_rest():
    log_run("my run", {"ann": Player(), "bob": Quitter("timeout")}, games=30)
    assert standings("my run").stdout.splitlines()[-2:] == [
        "ann won, but that rests on forfeits: bob forfeited 30 of 30 games, "
        "and without those the lead could be luck.",
        "To see why bots forfeited: sphinx forfeits 'my run'",
    ]
    assert as_json("my run")["lead_rests_on_forfeits"]
    rows = [" ".join(line.split()) for line in standings("my run", "--details").stdout.splitlines()]
    assert (
        rows[rows.index("# Bot Won Drawn Lost Seat 1 Seat 2 Think") + 1]
        == "1 ann 30 0 0 100.0% 100.0% 1.50 ms"
    )
    assert rows[rows.index("# Bot ann bob") + 1] == "1 ann 100"
    assert rows[rows.index("# Bot timeout illegal crash protocol resign") + 1] == "2 bob 30 0 0 0 0"


def test_even_a_short_match_says_that_it_rests_on_forfeits():
    log_run("run", {"ann": Player(), "bob": Absentee()}, games=2)
    assert "rests on forfeits: bob forfeited 2 of 2 games" in standings("run").stdout


def test_a_lead_does_not_rest_on_the_forfeits_of_a_third_bot():
    log_run("run", {"ann": Player(), "bob": Player(0.6), "cy": Absentee()}, players=3, games=24)
    assert "is beyond luck" in standings("run").stdout


def test_equal_results_share_a_rank():
    log_run("run", {"zed": Quitter(), "top": Player(), "amy": Quitter(), "last": Absentee()})
    ranks = [(bot["rank"], bot["name"]) for bot in as_json("run")["standings"]]
    assert ranks == [(1, "top"), (2, "amy"), (2, "zed"), (4, "last")]
    assert "amy and zed share first place" in standings("run", "--exclude", "top").stdout


def test_equal_scores_share_a_rank_even_from_other_seats():
    write_results("run", [("abc", "a"), ("abc", "a"), ("acb", "b"), ("acb", "b"), ("cab", "c")])
    first, second, third = as_json("run")["standings"]
    assert (first["rank"], second["rank"], third["rank"]) == (1, 1, 3)
    assert first["elo"] != second["elo"]


def test_an_excluded_bot_is_as_if_it_had_never_played():
    pair = {"ann": Player(), "bob": Player(0.1)}
    log_run("pair", pair, games=10, seed="1")
    log_run("field", pair | {"cy": Player(), "di": Quitter()}, games=10, seed="1")
    without = as_json("field", "--exclude", "cy", "--exclude", "di")
    assert (without["games"], without["standings"]) == (10, as_json("pair")["standings"])
    for flags in ([], ["--csv"], ["--json"], ["--details"]):
        assert "ann" not in standings("pair", "--exclude", "ann", "--exclude", "bob", *flags).stdout
    assert "None of the logged games counts" in standings("pair", "--exclude", "ann").stdout


def test_an_anchor_fixes_one_rating_and_the_others_are_measured_against_it():
    write_results("run", round_robin({"ab": (12, 8), "bc": (11, 9), "ac": (13, 7), "cd": (9, 0)}))
    plain, anchored = by_name(as_json("run")), by_name(as_json("run", "--anchor", "b = -1500.5"))
    assert [anchored["b"][key] for key in ("elo", "elo_low", "elo_high")] == [-1500.5] * 3
    for name, bot in plain.items():
        assert anchored[name]["elo"] == pytest.approx(bot["elo"] - plain["b"]["elo"] - 1500.5, abs=0.11)
        assert anchored[name]["lead"] == bot["lead"]
    assert anchored["a"]["elo_high"] == pytest.approx(plain["a"]["lead_high"] - 1500.5, abs=0.11)
    assert "too one-sided for an anchor" in standings("run", "--anchor", "d=0").stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--exclude anne", "no bot is named 'anne'. Did you mean 'ann'?"),
        ("--anchor bb=0", "Did you mean 'bob'?"),
        ("--anchor ann", "such as greedy=1000"),
        ("--anchor ann=nan", "such as greedy=1000"),
        ("--anchor ann=1,500", "such as greedy=1000"),
        ("--anchor ann=0 --anchor bob=1", "only one bot"),
        ("--anchor ann=0 --exclude ann", "ann is not in the standings"),
        ("--anchor cy=0", "cy has no games"),
    ],
)
def test_bad_names_and_anchors_are_explained(flags, message):
    log_run("run", dict.fromkeys(["ann", "bob", "cy"], Quitter()), only=[1])
    assert message in standings("run", *flags.split(), expect=2).stderr


def test_a_name_may_differ_in_case_and_in_how_its_accents_are_encoded_if_only_one_fits():
    log_run("run", dict.fromkeys(["Nov\u00e1k", "Zoe", "ann", "Ann"], Quitter()), games=2)
    document = as_json("run", "--exclude", "nova\u0301k", "--exclude", "ann", "--anchor", "ZOE=5")
    assert (set(by_name(document)), document["anchor"]) == ({"Zoe", "Ann"}, {"name": "Zoe", "elo": 5})
    assert "could be Ann or ann" in standings("run", "--exclude", "ANN", expect=2).stderr


def test_luck_that_adds_noise_draws_a_warning():
    for folder, wins in {"even": (20, 20), "one-sided": (40, 0)}.items():
        games = round_robin({"ab": wins})
        lucks = [{"a": luck, "b": -luck} for luck in (0.3, 0.3, -0.3, -0.3) * 10]
        write_results(
            folder, [(*game, luck) for game, luck in zip(games, lucks, strict=True)], luck_adjusted=True
        )
    assert "luck adjustment adds noise" in standings("one-sided", "--luck-adjusted").stderr
    assert not standings("even", "--luck-adjusted").stderr


def test_luck_adjusted_standings_use_the_stored_luck_and_say_so():
    # a wins 12 of 20, and would have been lucky to: less luck, it scores 40 %.
    games = [(seats, winner, {"a": 0.2, "b": -0.2}) for seats, winner in round_robin({"ab": (12, 8)})]
    write_results("run", games, luck_adjusted=True)
    plain, adjusted = as_json("run", "--no-luck-adjusted"), as_json("run")
    assert (plain["luck_adjusted"], adjusted["luck_adjusted"]) == (False, True)
    assert [(bot["name"], bot["score"]) for bot in plain["standings"]] == [("a", 0.6), ("b", 0.4)]
    first = adjusted["standings"][0]
    assert [first[key] for key in ("name", "score", "raw_score", "luck_per_game", "wins")] == [
        "b",
        0.6,
        0.4,
        -0.2,
        8,
    ]
    assert first["lead"] == pytest.approx(plain["standings"][0]["lead"], abs=0.2)
    assert standings("run", "--luck-adjusted").stdout.startswith("20 games, luck-adjusted")
    assert (
        standings("run", "--luck-adjusted", "--csv")
        .stdout.split("\n")[0]
        .endswith(",raw_score,luck_per_game")
    )


def test_a_plain_run_can_be_adjusted_afterwards():
    log_run("run", {"ann": Player(), "bob": Player()}, games=4)
    folder = RunFolder(Path("run"))
    ann = by_name(as_json("run", "--luck-adjusted"))["ann"]
    assert ann["luck_per_game"] == pytest.approx(ann["raw_score"] - ann["score"], abs=2e-4) != 0
    stored = [json.loads(line)["value"][1] for line in Path("run/luck.jsonl").read_text().splitlines()]
    assert stored == [list(game_luck(folder.run, game)) for game in logged_games("run")]


def test_what_a_run_noted_is_shown():
    log_run("run", dict.fromkeys("ab", Quitter()), notes=("master could not be prepared.",))
    assert as_json("run")["notes"] == ["master could not be prepared."]
    assert "master could not be prepared." in standings("run").stdout


@pytest.mark.parametrize("columns", [50, 80])
def test_thirty_long_names_fit_a_terminal_and_stay_whole_in_a_pipe(columns):
    names = [f"{'名前' * (number % 4)}{'a-long-name-' * (number % 5)}{number}" for number in range(30)]
    log_run("run", dict.fromkeys(names, Quitter()), games=2, gauntlet=names[0])
    table = standings("run", "--details", columns=str(columns)).stdout
    assert max(map(cell_len, table.splitlines())) <= columns
    assert "#1.30" in table
    assert set(names) <= set(standings("run").stdout.split())


def test_a_run_that_is_still_going():
    log_run("run", {"ann": Player(), "bob": Quitter(), "cy": Player()}, only=[2, 1, 3], duplicate=True)
    with Path("run/games.jsonl").open("ab") as log:
        log.write(b'{"format":1,"game":4,"de')
    document = as_json("run")
    assert (document["games"], document["deals"], document["finished"]) == (3, 2, False)
    waiting = document["standings"][-1]
    assert (waiting["rank"], waiting["games"], waiting["elo"], waiting["score"]) == (None, 0, 0, None)
    table = standings("run").stdout
    assert "unfinished, with 9 to play" in table
    assert "- cy - - - 0 - 0" in " ".join(table.split())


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
    assert (test["forfeits"], test["rests_on_forfeits"]) == ([0, 30], True)
    assert (
        "H1 accepted: new's lead over old is more than 0 Elo, "
        "but that rests on forfeits: old forfeited 30 of 30" in standings("run").stdout
    )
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


def test_bots_at_0_and_100_percent_leave_the_others_ratings_and_intervals_alone():
    write_results("pair", round_robin({"ab": (24, 16)}))
    write_results(
        "field", round_robin({"ab": (24, 16)} | dict.fromkeys(["az", "bz", "ta", "tb", "tz"], (40, 0)))
    )
    alone, crowded = by_name(as_json("pair")), by_name(as_json("field"))
    for key in ("elo", "elo_low", "elo_high"):
        assert crowded["a"][key] == pytest.approx(alone["a"][key], abs=1.5)
    assert crowded["z"]["elo_high"] < -200 < 200 < crowded["t"]["elo_low"]
    assert "one-sided results of t and z" in " ".join(standings("field", "--details").stdout.split())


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
        ("cd", {}, "2 groups that have not met, led by a and c"),
    ],
)
def test_unlike_runs_are_rated_with_a_warning(names, changes, warning):
    log_run("one", dict.fromkeys("ab", Quitter()))
    log_run("two", dict.fromkeys(names, Quitter()), **changes)
    done = standings("one", "two")
    assert warning in done.stderr
    assert "from 2 runs" in done.stdout
