"""Stored luck decides tables and verdicts, so it is pinned to its version and checked by `verify`."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from in_process import invoke
from logged_runs import Player, log_run
from sphinx_cli.analysis.luck import store
from sphinx_cli.analysis.luck.events import LUCK_VERSION, game_luck
from sphinx_cli.records.folder import RunFolder
from support import ROOT, logged_games

SAMPLES = ROOT / "tests/samples"
# By LUCK_VERSION. If the test below fails, add a line for a new version. Never change a released one.
DIGESTS = {2: "8a7186e8b5938577"}
PINNED_RUNS = ["format-1/run", "format-1-four-seats", "format-2/balanced", "format-2/gauntlets"]
STORED = sorted(
    str(path.parent.relative_to(SAMPLES))
    for name in ("run.json", "league.json")
    for path in SAMPLES.rglob(name)
)


def adjusted(folder):
    return json.loads(invoke("standings", folder, "--luck-adjusted", "--json").stdout)["standings"]


def edit_luck(folder, change):
    path = Path(folder, "luck.jsonl")
    entries = [json.loads(line) for line in path.read_text().splitlines()]
    lines = [json.dumps(entry | {"value": change(*entry["value"])}, separators=",:") for entry in entries]
    path.write_text("\n".join(lines) + "\n")


def last_line(done):
    return done.stdout.strip().splitlines()[-1]


@pytest.fixture
def run():
    return log_run("run", {"steady": Player(), "shaky": Player(0.3)}, seed="a", games=4, max_rounds=10)


def test_luck_does_not_change_without_a_new_version():
    luck = [
        game_luck(RunFolder(SAMPLES / name).run, game)
        for name in PINNED_RUNS
        for game in logged_games(SAMPLES / name)[:4]
    ]
    assert sum(any(game) for game in luck) >= 10
    assert sha256(repr(luck).encode()).hexdigest()[:16] == DIGESTS[LUCK_VERSION]


@pytest.mark.parametrize("sample", STORED)
def test_every_sample_verifies(sample):
    top, *below = Path(sample).parts
    shutil.copytree(SAMPLES / top, top)
    said = last_line(invoke("verify", Path(top, *below)))
    assert ("could not be checked" in said) == (top == "tuning-1")


def test_the_luck_file_of_version_1_is_read_and_verify_says_that_it_is_not_checked(monkeypatch):
    run = shutil.copytree(SAMPLES / "format-1-four-seats", "old")
    shutil.copy(SAMPLES / "luck-1" / "luck.jsonl", run)
    monkeypatch.setattr(store, "game_luck", lambda *_: pytest.fail("this was worked out again"))
    assert all(bot["luck_per_game"] for bot in adjusted(run))
    assert "could not be checked" in last_line(invoke("verify", run))


def test_an_edited_luck_file_fails_verify_and_an_edited_version_is_named(run):
    adjusted(run)
    assert "could not be checked" not in invoke("verify", run).stdout
    edit_luck(run, lambda version, luck: [version, [luck[0] + 0.01, luck[1] - 0.01]])
    failed = invoke("verify", run, expect=1)
    assert "luck.jsonl" in failed.output and "its turns give the luck" in failed.output
    edit_luck(run, lambda version, luck: [version + 1, luck])
    assert "The luck of 4 games comes from another version" in last_line(invoke("verify", run))


@pytest.mark.parametrize("damage", [[], [0.1], [0.1, 0.2, 0.3], [1e308, 0], ["a", "b"], None])
def test_stored_luck_that_is_not_one_number_a_seat_is_worked_out_again(run, damage):
    honest = adjusted(run)
    edit_luck(run, lambda version, _: [version, damage])
    assert adjusted(run) == honest


def test_a_published_league_never_reads_or_writes_a_luck_file():
    shutil.copytree(SAMPLES / "league-2/published", "published")
    honest = adjusted("published")
    assert not list(Path("published").rglob("luck.jsonl"))
    # The same games as a plain run do keep such a file, and believe it.
    plain = Path(shutil.copytree("published/runs/1", "plain"))
    shutil.rmtree(store.luck_store(RunFolder(plain)).file_of(next(iter(RunFolder(plain).lines()))).parent)
    before = adjusted(plain)
    edit_luck(plain, lambda *_: [1, [0.4, -0.4]])
    assert adjusted(plain) != before
    shutil.copy(plain / "luck.jsonl", "published/runs/1")
    assert adjusted("published") == honest
