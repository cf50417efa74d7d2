"""The log format: what follows from a seed, the stored sample, and what `verify` catches."""

import hashlib
import json
import shutil
import subprocess
from itertools import combinations, pairwise, permutations
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from in_process import invoke
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.deal import Deal
from sphinx_cli.game.pieces import COLOURS
from sphinx_cli.records.codec import Damaged, decode_run, encode_run
from sphinx_cli.records.folder import GameSet, RunFolder
from sphinx_cli.records.replay import seat_input
from sphinx_cli.records.run import RUN_FORMAT
from sphinx_cli.records.schedule import Pairings, RoundRobin
from sphinx_cli.records.verify import problems_in
from support import ROOT, logged_games
from tools_needed import require_tool

SAMPLE = ROOT / "tests/samples/format-1/run"
VECTORS = json.loads((SAMPLE.parent / "seed-vectors.json").read_text(encoding="utf-8"))


def draw(seed, label):
    """As docs/logs.md puts it."""
    key = hashlib.sha256(seed.encode()).digest()
    return int.from_bytes(hashlib.blake2b(label.encode(), key=key, digest_size=16).digest(), "big")


@pytest.mark.parametrize("vector", VECTORS["deals"], ids=lambda vector: str(vector["deal"]))
def test_deals_follow_from_the_seed_as_they_always_have(vector):
    seed, number = vector["seed"], vector["deal"]
    deal = Deal(seed, number)
    assert list(deal.sphinxes()) == vector["sphinxes"]
    assert deal.sphinxes() == list(permutations(COLOURS))[draw(seed, f"sphinxes {number}") % 720]
    for seat, bot_seed in enumerate(vector["bot_seeds"], 1):
        assert deal.bot_seed(seat) == bot_seed == draw(seed, f"bot {number} {seat}") % 2**31
    for seat, round_, *roll in vector["rolls"]:
        dice, face = divmod(draw(seed, f"dice {number} {seat} {round_}") % 216, 6)
        by_hand = [dice // 6 + 1, dice % 6 + 1, classic_board().special_die[face]]
        assert list(deal.roll(classic_board(), seat, round_)) == roll == by_hand


@pytest.mark.parametrize("vector", VECTORS["schedules"])
def test_schedules_are_as_they_always_were(vector):
    schedule = RoundRobin(
        tuple(vector["bots"]),
        vector["players"],
        vector["games"],
        vector["duplicate"],
        list(vector["gauntlet"] or ""),
    )
    fixtures = map(schedule.fixture, range(1, schedule.games + 1))
    assert " ".join(f"{fixture.deal}:{''.join(fixture.seats)}" for fixture in fixtures) == vector["fixtures"]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_set_is_a_table_seats_rotate_and_followers_change(players):
    names, blocks = tuple("abcdef"), 6
    schedule = RoundRobin(names, players, blocks * players, True)
    fixtures = [schedule.fixture(game) for game in range(1, schedule.games + 1)]
    tables = [tuple(sorted(fixture.seats)) for fixture in fixtures]
    assert tables == [table for table in combinations(names, players) for _ in range(blocks * players)]
    for start in range(0, len(fixtures), players):
        block = fixtures[start : start + players]
        assert {fixture.deal for fixture in block} == {start // players + 1}
        assert all(later.seats == (*one.seats[1:], one.seats[0]) for one, later in pairwise(block))
    assert {fixture.seats for fixture in fixtures[: blocks * players]} == set(permutations(names[:players]))


def test_the_schedule_is_lazy():
    schedule = RoundRobin(tuple(map(str, range(1000))), 4, 4, False)
    assert schedule.fixture(schedule.games).seats == ("999", "996", "997", "998")


@pytest.mark.heavy
def test_a_run_of_format_1_opens_whole_in_every_command():
    shutil.copytree(SAMPLE, "run")
    assert "12 games verified" in invoke("verify", "run").stdout
    table = json.loads(invoke("resume", "run", "--json").stdout)
    counts = {row["name"]: (row["games"], row["wins"], row["forfeits"]) for row in table["standings"]}
    assert counts == json.loads(
        (SAMPLE.parent / "run-counts.json").read_text(),
        object_hook=lambda d: {k: tuple(v) for k, v in d.items()},
    )
    assert "about to cheat" in invoke("forfeits", "run").stdout
    assert (
        invoke("replay", "run", 1, "--seat", 1, "--protocol").stdout
        == (SAMPLE.parent / "run-game-1-seat-1.txt").read_text()
    )
    invoke("report", "run")


@pytest.mark.parametrize(("sample", "games"), [("balanced", 8), ("gauntlets", 20)])
def test_a_run_of_format_2_opens_and_verifies(sample, games):
    folder, found = RunFolder(ROOT / "tests/samples/format-2" / sample), GameSet()
    assert list(problems_in(folder, found)) == []
    assert (len(found), folder.finished_games()) == (games, games)
    assert decode_run(encode_run(folder.run)) == folder.run


def test_verify_checks_each_game_against_the_stored_pairings():
    shutil.copytree(ROOT / "tests/samples/format-2/balanced", "run")
    run = json.loads(Path("run/run.json").read_text())
    run["pairings"] = run["pairings"].replace("2 1 3", "3 1 2")
    Path("run/run.json").write_text(json.dumps(run))
    (problem,) = problems()
    assert problem.startswith("game 3 ")
    assert "not those of the schedule" in problem


@pytest.mark.parametrize(
    "table", ["0 1 2,0 0 1", "0 1 2,0 1", "0 1", "0 1 99", "0 1 -1", "0 1 x", "0 1 70000", "", 5]
)
def test_impossible_pairings_are_refused(table):
    run = json.loads((ROOT / "tests/samples/format-2/balanced/run.json").read_text())
    run["pairings"] = table
    with pytest.raises(Damaged, match="pairings"):
        decode_run(json.dumps(run).encode())


def test_a_run_of_an_old_format_is_written_in_the_newest():
    run = RunFolder(SAMPLE).run
    assert (json.loads(encode_run(run))["format"], decode_run(encode_run(run))) == (RUN_FORMAT, run)


def test_many_pairings_are_stored_and_read_back():
    run = evolve(RunFolder(SAMPLE).run, pairings=Pairings([(0, 1, 2), (3, 1, 0)] * 25_000))
    assert decode_run(encode_run(run, indent=True)) == run


def test_a_button_is_replayed_without_a_value():
    folder = RunFolder(SAMPLE)
    bots = tuple(
        evolve(bot, options={"Clear": "true", "x": "1"}, buttons=("Clear",)) for bot in folder.run.bots
    )
    sent = seat_input(evolve(folder.run, bots=bots), folder.game(1), 1)
    assert sent.splitlines()[1:3] == [b"setoption name Clear", b"setoption name x value 1"]


def test_jq_reads_the_log_and_a_log_that_jq_rewrote_still_holds():
    require_tool("jq")
    shutil.copytree(SAMPLE, "run")
    rewritten = subprocess.run(
        ["jq", "-cS", '.later_key = "ignored"', SAMPLE / "games.jsonl"], capture_output=True, check=True
    )
    Path("run/games.jsonl").write_bytes(rewritten.stdout.replace(b"\n", b"\r\n").rstrip())
    assert problems() == []
    assert list(RunFolder(Path("run")).outcomes()) == list(RunFolder(SAMPLE).outcomes())


def problems():
    return list(problems_in(RunFolder(Path("run")), GameSet()))


def with_log(lines):
    shutil.copytree(SAMPLE, "run", dirs_exist_ok=True)
    Path("run/games.jsonl").write_text("".join(line + "\n" for line in lines))


def asked(game):
    return next(play for turn in game["turns"] for play in turn["plays"] if len(play) > 1)


def slow_answer(game):
    seat = game["turns"][0]["seat"]
    game["think_us"][seat - 1] += 10**8
    asked(game)[1] += 10**8


EDITS = {
    "give the result": lambda game: game["result"].update(rounds=99),
    "not those of the schedule": lambda game: game["seats"].reverse(),
    "or its deal": lambda game: game.update(deal=game["deal"] + 1),
    "sphinxes are not": lambda game: game["sphinxes"].reverse(),
    "bot seeds": lambda game: game["bot_seeds"].reverse(),
    "the seed rolls": lambda game: game["turns"][0]["roll"].__setitem__(
        0, game["turns"][0]["roll"][0] % 6 + 1
    ),
    "is not legal": lambda game: asked(game).__setitem__(0, "move:+40"),
    "the clock should have shown": lambda game: asked(game).__setitem__(2, 1),
    "did not come in time": slow_answer,
    "totals of questions": lambda game: game["think_us"].__setitem__(0, 1),
    "before the game is over": lambda game: game["turns"].pop(),
    "follow the end": lambda game: game["turns"].append(game["turns"][0]),
    "cut short": lambda game: game["turns"][0]["plays"].pop(),
    "is not a play": lambda game: game["turns"][0]["plays"].insert(0, [7]),
    "forfeits are not": lambda game: game["forfeits"].clear(),
    "no key 'result'": lambda game: game.pop("result"),
}


@pytest.mark.parametrize("words", EDITS)
def test_verify_names_an_edited_game(words):
    games = logged_games(SAMPLE)
    edited = next(
        game for game in games if game["forfeits"] and game["forfeits"][0]["round"] and game["turns"][1:]
    )
    EDITS[words](edited)
    with_log(map(json.dumps, games))
    (problem,) = problems()
    assert problem.startswith(f"game {edited['game']} ")
    assert words in problem


def test_verify_exits_1_for_a_cut_a_missing_and_a_repeated_game():
    lines = [json.dumps(game) for game in logged_games(SAMPLE)]
    with_log([lines[0], lines[1][:200], *lines[3:], lines[4]])
    found = invoke("verify", "run", expect=1).stdout.splitlines()
    assert [line.split()[1].rstrip(":") for line in found] == ["2", "5", "3"]
    assert "game 2 (line 2 of games.jsonl) is damaged" in invoke("standings", "run", expect=1).stderr


def test_another_seed_fails_every_game():
    shutil.copytree(SAMPLE, "run")
    Path("run/run.json").write_text((SAMPLE / "run.json").read_text().replace('"seed": "', '"seed": "x'))
    assert len(problems()) == 12


@pytest.mark.parametrize("name", ["run.json", "games.jsonl"])
def test_a_newer_format_says_so(name):
    shutil.copytree(SAMPLE, "run")
    path = Path("run", name)
    path.write_text(
        path.read_text().replace('"format": 1', '"format": 9').replace('"format":1', '"format":9')
    )
    assert "format 9, which is newer" in invoke("verify", "run", expect=2).stderr


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


@given(st.data())
def test_no_value_in_any_place_makes_verify_fail_in_its_own_code(data):
    game = data.draw(st.sampled_from(logged_games(SAMPLE)))
    del game["turns"][3:]  # so that the game cannot hold, and its head is hit more often
    game["result"]["rounds"] = 99
    holder, key = data.draw(st.sampled_from(list(places_in(game))), label="place")
    holder[key] = data.draw(st.sampled_from([None, True, -1, 0, 1.5, "", "x", [], [[]], {}, {"a": 1}]))
    with_log([json.dumps(game)])
    assert "line 1 of games.jsonl" in problems()[0]


def test_standings_warn_when_a_finished_run_lacks_games():
    with_log(map(json.dumps, logged_games(SAMPLE)[2:]))
    assert "lacks 2 games" in invoke("standings", "run").stderr
