"""Whole runs through the real command."""

import json
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pexpect
import pytest

from in_process import invoke
from mocks import bot_folder, entering, mock, mock_command, untimed
from support import ROOT, SPHINX, logged_games, sphinx

SHORT = ["--max-rounds", 2, "-j", 1]


def table_of(done):
    return {row["name"]: row for row in json.loads(done.stdout)["standings"]}


def described(folder):
    return json.loads((Path(folder) / "run.json").read_text())


@pytest.mark.heavy
def test_with_no_bots_named_the_built_in_ones_play_under_a_progress_bar():
    terminal = pexpect.spawn(
        SPHINX[0], [*SPHINX[1:], "tournament", "--games", "2", "-j", "1"], encoding="utf-8", timeout=300
    )
    screen = terminal.read()
    terminal.close()
    (run,) = Path("runs").iterdir()
    assert terminal.exitstatus == 0
    assert "12/12 games" in screen
    assert "━" in screen
    assert [bot["name"] for bot in described(run)["bots"]] == ["random", "greedy", "planner", "master"]
    assert [game["forfeits"] for game in logged_games(run)] == [[]] * 12


@pytest.mark.heavy
def test_the_same_seed_gives_the_same_games_at_any_concurrency():
    field = [*entering("greedy", "random", mock()), "--games", 6, "--max-rounds", 10]
    one = sphinx("tournament", *field, "--seed", "twice", "-j", 1, "--out", "one", "--json")
    invoke("tournament", *field, "--seed", "twice", "-j", 2, "--out", "two")
    assert untimed("one") == untimed("two")
    assert len({str(actions) for *_, actions in untimed("one")}) == 18
    assert json.loads(invoke("standings", "one", "--json").stdout) == json.loads(one.stdout)
    assert sum(row["points"] for row in table_of(one).values()) == 18


def test_games_are_rounded_up_seats_rotate_and_a_repeated_name_gains_a_number():
    done = invoke(
        "tournament", *entering(*[mock()] * 4), "--players", 3, "--games", 4, *SHORT, "--out", "run", "--json"
    )
    assert sorted(table_of(done)) == ["plain", "plain-2", "plain-3", "plain-4"]
    games = logged_games("run")
    assert [game["game"] for game in games] == [game["deal"] for game in games] == list(range(1, 25))
    assert set(Counter(tuple(game["seats"]) for game in games).values()) == {1}


def heard_by_process(path):
    heard = defaultdict(list)
    for line in Path(path).read_text().splitlines():
        pid, text = line.split(" ", 1)
        heard[pid].append(text)
    return list(heard.values())


def test_a_process_is_reused_gets_its_options_and_is_told_to_quit(tmp_path):
    flags = ["--option", "record.Depth=3", "--option", "record.my mood=very good"]
    bots = [mock("record", tmp_path / "heard"), mock()]
    done = invoke("match", *bots, "--games", 6, "--no-duplicate", *flags, *SHORT)
    trial, playing = heard_by_process(tmp_path / "heard")
    assert trial == ["sphinx 1", "quit"]
    assert playing[:3] == [
        "sphinx 1",
        "setoption name Depth value 3",
        "setoption name my mood value very good",
    ]
    assert (playing.count("isready"), playing.count("gameover draw"), playing[-1]) == (6, 6, "quit")
    assert "does not declare the option 'my mood'" in done.stderr


def test_duplicate_deals_are_played_in_every_rotation_and_no_process_sees_one_twice(tmp_path):
    invoke("match", mock("record", tmp_path / "heard"), mock(), mock(), "--games", 12, *SHORT, "--out", "run")
    games = logged_games("run")
    assert [game["deal"] for game in games] == [deal for deal in (1, 2, 3, 4) for _ in range(3)]
    assert len({str((game["sphinxes"], [turn["roll"] for turn in game["turns"]])) for game in games}) == 4
    deal_of_seed = {str(seed): game["deal"] for game in games for seed in game["bot_seeds"]}
    _trial, *players = heard_by_process(tmp_path / "heard")
    deals = [
        [deal_of_seed[line.split()[-1]] for line in lines if line.startswith("newgame")] for lines in players
    ]
    assert deals == [[1, 2, 3, 4]] * 3


@pytest.mark.parametrize(
    ("clock", "go"),
    [
        ([], "go time 10100 inc 100 legal "),
        (["--movetime", 900], "go movetime 900 legal "),
        (["--no-clock"], "go legal "),
    ],
)
def test_replay_gives_back_exactly_what_a_bot_was_sent(tmp_path, clock, go):
    bots = [mock("record", tmp_path / "heard"), mock(), mock("illegal")]
    flags = ["--games", 3, "-j", 1, "--max-rounds", 6, "--option", "record.depth=4", "--out", "run"]
    invoke("match", *bots, *flags, *clock)
    _trial, first_game, *_ = heard_by_process(tmp_path / "heard")
    assert next(line for line in first_game if line.startswith("go")).startswith(go)
    assert invoke("replay", "run", 1, "--seat", 1, "--protocol").stdout.splitlines() == first_game[:-1]


def test_a_tournament_file_is_read_from_its_own_folder_and_flags_override_it(tmp_path):
    bot_folder("contest/entries/first", extra='name = "Première"\noptions = { Depth = 1 }')
    bot_folder("contest/second")
    shutil.copy(ROOT / "tournaments/boards/small.toml", "contest")
    Path("contest/cup.toml").write_text(f"""
        games = 50
        movetime = 5000
        max_rounds = 2
        seed = 12345678901234567
        board = "small.toml"
        out = "results"
        bot_folders = ["entries"]
        sandbox = false
        [[bots]]
        name = "nosy"
        command = "bot.py show-surroundings seen.txt"
        folder = "second"
        env = {{ MOOD = "curious" }}
        options = {{ Depth = 5 }}
        [[bots]]
        name = "replaced"
        command = {json.dumps(mock_command("crash"))}
    """)
    flags = ["--games", 2, "--tc", "5", "--bot", mock(name="replaced"), "--option", "Première.depth=7"]
    invoke("tournament", "contest/cup.toml", *flags, "-j", 1)
    run = described("contest/results")
    assert (run["seed"], run["layout"]["size"], run["settings"]["games"]) == ("12345678901234567", 6, 2)
    assert run["settings"]["clock"] == {"time_ms": 5000, "inc_ms": 0, "movetime_ms": None}
    assert {bot["name"]: bot["options"] for bot in run["bots"]} == {
        "nosy": {"Depth": "5"},
        "replaced": {},
        "Première": {"depth": "7"},
    }
    assert "'MOOD': 'curious'" in Path("contest/second/seen.txt").read_text()
    assert [game["forfeits"] for game in logged_games("contest/results")] == [[]] * 6


@pytest.mark.heavy
@pytest.mark.parametrize("example", ["quick", "four-seats", "ladder"])
def test_the_example_files_run(example):
    done = invoke("tournament", ROOT / f"tournaments/{example}.toml", "--games", 1, *SHORT, "--json")
    assert all(row["games"] and not row["forfeits"] for row in table_of(done).values())
    assert "Warning" not in done.stderr


@pytest.mark.heavy
def test_a_sequential_test_stops_at_the_same_game_at_any_concurrency():
    flags = ["greedy", mock(), "--sprt", "0,50", "--seed", 5, "--max-rounds", 8, "--json"]
    one, two = (json.loads(invoke("match", *flags, "-j", jobs, "--out", jobs).stdout) for jobs in (1, 2))
    assert one["sprt"]["verdict"] == "H1"
    assert (one["games"], one["sprt"]) == (two["games"], two["sprt"])
    assert untimed("1") == untimed("2")
    invoke("verify", "2")


@pytest.mark.heavy
def test_live_processes_are_capped_in_a_large_field(tmp_path):
    field = entering(*[mock("record", tmp_path / "heard")] * 14)
    invoke("tournament", *field, "--gauntlet", "record", "--games", 2, "--max-rounds", 1, "-j", 1)
    lines = [line.split()[1] for line in (tmp_path / "heard").read_text().splitlines()]
    live = [lines[:end].count("sphinx") - lines[:end].count("quit") for end in range(len(lines) + 1)]
    assert (max(live), live[-1]) == (8, 0)


def test_a_built_in_bot_speaks_on_stdin_and_stdout():
    assert (
        sphinx("bot", "random", input="sphinx 7\nwhat\nisready\n").stdout
        == "id name random\nsphinxok\nreadyok\n"
    )


def test_a_built_in_bot_says_which_hand_typed_lines_it_cannot_read():
    done = sphinx("bot", "greedy", input="newgame players 2 seat 1\nroll one 2 3 4\ngo\nisready\n")
    assert (done.stdout, done.stderr.count("does not follow the protocol")) == ("readyok\n", 2)


def test_flags_override_the_files_folders_and_replace_a_bot_that_its_folder_names():
    for name in "ab":
        bot_folder(Path("entries", name))
    Path("cup.toml").write_text("bot_folders = ['entries']\ngames = 2\nmax_rounds = 1")
    invoke(
        "tournament",
        "cup.toml",
        "--bots",
        "entries",
        "--bot",
        "a=random",
        "--no-sandbox",
        "--out",
        "run",
        "-j",
        1,
    )
    assert [(bot["name"], bot["kind"]) for bot in described("run")["bots"]] == [
        ("b", "folder"),
        ("a", "builtin"),
    ]


def test_balanced_rounds_with_time_odds_are_played_extended_and_verified(tmp_path):
    Path("cup.toml").write_text(f"""
        games = 50
        [[bots]]
        name = "quick"
        command = {json.dumps(mock_command())}
        movetime = 9000
    """)
    field = entering(mock("record", tmp_path / "heard"), *[mock()] * 3)
    flags = ["--players", 3, "--bot-tc", "record=0+7.5", "--max-rounds", 1, "-j", 1, "--out", "run", "--json"]
    first = table_of(invoke("tournament", "cup.toml", *field, "--games-per-bot", 3, *flags))
    assert [row["games"] for row in first.values()] == [3] * 5
    assert "go time 7500 inc 7500 " in (tmp_path / "heard").read_text()
    before = untimed("run")
    assert "such as --games-per-bot 6" in invoke("resume", "run", "--games", 9, expect=2).stderr
    extended = table_of(invoke("resume", "run", "--games-per-bot", 7, "--json", "-j", 1))
    assert sorted(row["games"] for row in extended.values()) == [7, 7, 7, 7, 8]
    assert untimed("run")[:5] == before
    assert "12 games verified" in invoke("verify", "run").stdout
    run = described("run")
    assert (run["format"], len(run["pairings"].split(",")), run["bots"][0]["clock"]["movetime_ms"]) == (
        3,
        12,
        9000,
    )


def test_repeated_gauntlets_play_each_table_once_and_are_extended():
    field = entering(*(mock(name=name) for name in "abcd"))
    flags = ["--gauntlet", "c", "--gauntlet", "a", "--gauntlet", "c", "--max-rounds", 1, "-j", 1]
    invoke("tournament", *field, *flags, "--games", 2, "--out", "run")
    before = untimed("run")
    invoke("resume", "run", "--games", 3)
    assert untimed("run")[:10] == before
    tables = Counter("".join(sorted(game["seats"])) for game in logged_games("run"))
    assert tables == dict.fromkeys(["ac", "bc", "cd", "ab", "ad"], 4)
    assert json.loads(Path("run/finished.json").read_text())["games"] == 20


@pytest.mark.heavy
def test_a_luck_adjusted_test_stores_each_games_luck_and_ends_alike_however_it_is_played():
    flags = ["greedy", mock(), "--sprt", "0,200", "--luck-adjusted", "--seed", 5, "--max-rounds", 8, "--json"]
    unbroken = json.loads(invoke("match", *flags, "-j", 1, "--out", "run").stdout)
    games = logged_games("run")
    assert (unbroken["sprt"]["verdict"], described("run")["format"]) == ("H1", 3)
    assert all(any(game["luck"]["points"]) and list(game)[-1] == "turns" for game in games)
    Path("run/finished.json").unlink()
    Path("run/games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games[:3]))
    assert json.loads(invoke("resume", "run", "-j", 2, "--json").stdout)["sprt"] == unbroken["sprt"]
    assert [game["luck"] for game in logged_games("run")] == [game["luck"] for game in games]
    games[0]["luck"]["points"].reverse()
    games[1]["luck"] = {"version": 0, "points": [0.5, -0.5]}
    Path("run/games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    checked = invoke("verify", "run", expect=1)
    (problem,) = checked.stdout.splitlines()
    assert problem.startswith("game 1 (line 1 of games.jsonl): its turns give the luck")
    games[0]["luck"]["points"].reverse()
    Path("run/games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    assert "The luck of 1 game comes from another version" in invoke("verify", "run").stdout
