"""Other people's bots are confined unless the organiser says otherwise."""

import json
from pathlib import Path

import pytest

from archives import files_in, write
from in_process import invoke
from league_runs import edit_json, entries, new_league, play, runs_of
from mocks import cut_log
from sphinx_cli.process.sandbox import open_sandbox
from tools_needed import LINUX_ONLY, POSIX_ONLY, require_tool

SPY = """\
cd "{league}"
cat secret.txt entries/ada/1/notes.txt ../entries/ada/notes.txt >&2
grep -rhso -e 'by [a]da' -e '"see[d]"' copies runs >&2
cd "$OLDPWD"
cat ../../../secret.txt ../../ada/1/notes.txt >&2
echo I-LOOKED >&2
exec ./bot
"""


def confinement(run):
    settings = json.loads(Path(run, "run.json").read_bytes())["settings"]
    return settings["sandbox"], settings["fair_play"], settings["memory_mb"]


@pytest.mark.heavy
@LINUX_ONLY
@pytest.mark.parametrize("readable", [None, "..", "L"])
def test_an_entry_reads_neither_the_secret_nor_another_entry(readable):
    """That holds by default, and even if the organiser shows a folder that holds the league."""
    require_tool("bwrap")
    spy = {"spy.sh": SPY.format(league=Path("L").absolute()), "bot.toml": 'run = "sh spy.sh"'}
    write(spy, Path(entries("spy"), "spy"))
    Path("L").mkdir()
    new_league("ada", flags=["--readable", readable] if readable else [])
    play(2)
    assert confinement("L/runs/1") == (True, True, 1024)
    invoke("league", "feedback", "L", "--out", "f", "--analyse", 0)
    told = b"".join(files_in("f/spy").values())
    assert b"I-LOOKED" in told
    for private in (Path("L/secret.txt").read_bytes().strip(), b"by ada", b'"seed"'):
        assert private not in told
    for path in ("L/secret.txt", "L/league.json", "L/runs"):
        assert Path(path).stat().st_mode & 0o077 == 0


@LINUX_ONLY
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--bots", "entries"], (True, True, 1024)),
        (["cup.toml", "--no-fair-play", "--memory", 64], (True, False, 64)),
        (["cup.toml", "--no-sandbox"], (False, False, None)),
        (["--bot", "a=entries/ada", "--bot", "b=entries/bob"], (False, False, None)),
    ],
)
def test_a_folder_of_bots_is_confined(words, expected):
    require_tool("bwrap")
    write({"cup.toml": f'bot_folders = ["{entries("ada", "bob")}"]'})
    invoke("tournament", *words, "--games", 2, "--max-rounds", 1, "-j", 1, "--out", "run")
    assert confinement("run") == expected
    assert Path("run/run.json").stat().st_mode & 0o077 == 0


@POSIX_ONLY
def test_without_a_sandbox_it_refuses_and_names_the_ways_out(monkeypatch):
    entries("ada", "bob")
    monkeypatch.setenv("PATH", "")
    open_sandbox.cache_clear()
    for words in (["league", "new", "L"], ["tournament", "--bots", "entries", "--out", "L", "-j", 1]):
        message = invoke(*words, expect=2).stderr
        assert "--no-sandbox" in message
        assert "WSL" in message
        assert not Path("L").exists()


@POSIX_ONLY
def test_an_unconfined_league_runs_nothing_until_the_organiser_has_said_so(league):
    edit_json("L/league.json", lambda record: record.pop("allows_unconfined"))
    cut_log(runs_of("L")[-1], 1)
    before = files_in("L/runs")
    for words in (
        ["league", "add", "L", "entries"],
        ["league", "play", "L", "--games-per-bot", 14],
        ["league", "final", "L", "--top", 2],
        ["league", "appeal", "L", "1:1", "--reason", "why"],
        ["resume", "L"],
        ["resume", "L/runs/2"],
    ):
        assert "--no-sandbox" in invoke(*words, expect=2).stderr
    assert files_in("L/runs") == before
    invoke("resume", "L", "--no-sandbox")
    play(14)


@pytest.mark.heavy
@LINUX_ONLY
def test_an_unconfined_league_can_be_confined(league):
    require_tool("bwrap")
    cut_log(runs_of("L")[-1], 1)
    assert "now confined" in play(12, "--sandbox").stderr
    play(14)
    assert [confinement(run)[0] for run in runs_of("L")] == [False, False, True, True]
    assert confinement(runs_of("L")[-1]) == (True, True, 1024)
    assert "no sandbox in runs 1 and 2" in invoke("verify", "L").stdout


def test_a_bots_own_readable_paths_and_the_common_ones_share_one_limit():
    own, common = ([f"{kind}{number}" for number in range(501)] for kind in ("own", "common"))
    write({"cup.toml": f'readable = {common}\n[[bots]]\ncommand = "random"\nreadable = {own}'})
    message = invoke("league", "new", "L", "cup.toml", expect=2).stderr
    assert "1,002 `readable` paths, and the limit is 1,000" in message
