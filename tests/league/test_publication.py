"""What a league publishes, and what `close` and `verify` promise of it."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from archives import files_in, write
from class_download import FORFEITER
from in_process import invoke
from league_runs import added, aliases, edit_json, games_by_name, new_league, play, runs_of
from mocks import cut_log
from sphinx_cli.league import publication
from sphinx_cli.league.seal import seal_folder
from tools_needed import POSIX_ONLY

pytestmark = POSIX_ONLY


def close(*flags, out="site"):
    """Close the league, and return the seal."""
    return re.search(
        "^Seal: ([0-9a-f]{64})$", invoke("league", "close", "L", "--out", out, *flags).stdout, re.M
    )[1]


def is_open():
    return json.loads(Path("L/league.json").read_bytes())["closed"] is None


def all_of(folder):
    """The names and the content of a folder's files."""
    return "\n".join(f"{name}\n{content.decode()}" for name, content in files_in(folder).items())


@pytest.mark.heavy
def test_only_what_the_organiser_asks_for_is_published():
    chatty = FORFEITER.replace('"sphinxok"', '"id author Fay Wray\\nsphinxok"').replace("+99", "fay_wray")
    chatty = chatty.replace("PRIVATE-INFO", "PRIVATE-INFO by FAY WRAY")
    write({"week/Fay Wray_987654_assignsubmission_file/bot.py": chatty})
    new_league("Ada Lovelace", "Eve Adams", flags=["--tc", "5+0.05", "--no-sandbox"])
    added("L", "week", "house=random")
    play(2)
    invoke(
        "league", "appeal", "L", "1:1", "--reason", "Lovelace says that Fay's bot had a core more: /srv/x/log"
    )
    invoke("league", "remove", "L", "Eve Adams", "--reason", "Copied from Ada Lovelace")
    play(2)
    edit_json("L/runs/1/run.json", lambda run: run.update(notes=["The files of Fay Wray changed."]))
    invoke("report", "L", "--info")
    assert Path("L/secret.txt").read_text().strip() not in all_of("L/report")

    close("--real-names", "--reasons", "--info")
    for text in ("Fay Wray", "Copied from Ada Lovelace", "PRIVATE-INFO"):
        assert text in all_of("site")
    close("--reasons", "--info")
    assert "Copied from [name]" in all_of("site")
    assert not re.search("(?i)wray|lovelace", all_of("site"))
    close()
    assert "PRIVATE" not in all_of("site")
    for folder in ("site", "L/report"):
        assert not re.search(
            "(?i)\\bfay|wray|lovelace|adams|987654|/srv/|copied from|PRIVATE-STDERR", all_of(folder)
        )
        assert f"The files of {aliases()['Fay Wray']} changed." in all_of(folder)
    assert games_by_name("site") == {aliases()[name]: games for name, games in games_by_name().items()}
    assert "house" in games_by_name("site")
    for record, key in [("league.json", "entrants"), ("runs/1/run.json", "bots")]:
        names = [item["name"] for item in json.loads(Path("site", record).read_bytes())[key]]
        assert names == sorted(names)


@pytest.mark.heavy
def test_a_closed_league_cannot_change_but_can_be_published_again(league):
    write({"used/notes.txt": ""})
    for out in ("used", "L", "used/notes.txt/site"):
        assert "Choose another --out" in invoke("league", "close", "L", "--out", out, expect=2).stderr
    assert is_open()
    seal = close()
    assert seal == close() == close(out="other") == sha256(Path("site/SHA256SUMS").read_bytes()).hexdigest()
    for words in (
        ["add", "greedy"],
        ["play", "--games-per-bot", 4],
        ["final", "--top", 2],
        ["appeal", "1:1", "--reason", "why"],
        ["remove", "ada"],
    ):
        assert "was closed" in invoke("league", words[0], "L", *words[1:], expect=2).stderr
    assert "own folder" in invoke("league", "close", "site", "--out", "third", expect=2).stderr
    invoke("league", "feedback", "L", "--out", "f", "--analyse", 0)


@pytest.mark.heavy
def test_a_league_that_does_not_verify_stays_open_and_can_be_repaired(league):
    log = Path("L/runs/1/games.jsonl")
    first, second, *rest = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join([first, second[:-40] + b"\n", *rest]))
    assert "still open" in invoke("league", "close", "L", "--out", "site", expect=1).stderr
    assert is_open()
    assert not Path("site").exists()
    log.write_bytes(b"".join([first, *rest]))
    invoke("resume", "L")
    invoke("verify", "site", "--seal", close())


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("owner", "step"),
    [(publication, "_claim"), (publication, "save"), (shutil, "move"), (publication, "seal_folder")],
)
def test_close_can_be_repeated_whichever_step_was_stopped(league, monkeypatch, owner, step):
    def stop(*_arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, stop)
        invoke("league", "close", "L", "--out", "site", expect=130)
    assert is_open() == (step in ("_claim", "save"))
    if is_open():
        assert not any(files_in("site").values())
    invoke("verify", "site", "--seal", close())


def test_the_seal_notices_any_change(league):
    seal = close()
    commitment = Path("L/commitment.txt").read_text()
    checked = invoke("verify", "site", "--seal", seal.upper(), "--commitment", commitment).stdout
    assert "Not checked" not in checked
    assert "Not checked without --seal" in invoke("verify", "site").stdout.splitlines()[-1]
    changes = {
        "index.html was changed": lambda site: write({"index.html": "Bob won"}, site),
        "league.json is missing": lambda site: (site / "league.json").unlink(),
        "runs/1/luck.jsonl was added": lambda site: write({"runs/1/luck.jsonl": ""}, site),
        "SHA256SUMS is missing": lambda site: (site / "SHA256SUMS").unlink(),
        "not the one that you gave": lambda site: seal_folder(write({"index.html": "Bob won"}, site)),
    }
    for number, (problem, change) in enumerate(changes.items()):
        change(shutil.copytree("site", Path(f"copy{number}")))
        assert problem in invoke("verify", f"copy{number}", "--seal", seal, expect=1).stdout
    assert "index.html was changed" in invoke("verify", "copy0", expect=1).stdout
    assert "64 hexadecimal digits" in invoke("verify", "site", "--seal", seal[1:], expect=2).stderr
    mistyped = invoke("verify", "site", "--commitment", "0" * 64, expect=1)
    assert "Check what you typed" in mistyped.stderr


def swap_pairing(run):
    first, rest = run["pairings"].split(",", 1)
    run["pairings"] = f"{first[::-1]},{rest}"


def drop_pairing(run):
    run["pairings"] = run["pairings"].rpartition(",")[0]


def test_verify_finds_tampering_although_the_list_of_files_was_made_anew(league):
    def edit(path, change):
        return lambda site: edit_json(site / path, change)

    changes = {
        "does not match the commitment": edit("league.json", lambda record: record.update(secret="0" * 64)),
        "runs/2 holds games": edit("league.json", lambda record: record["runs"].pop()),
        "run 2: its seed": edit("runs/2/run.json", lambda run: run.update(seed="1")),
        "run 2: game 1 ": edit("runs/2/run.json", swap_pairing),
        "run 2: its bots or pairings": edit("runs/2/run.json", drop_pairing),
        "run 1: its settings": edit("runs/1/run.json", lambda run: run["settings"].update(margin_ms=9999)),
        "run 1: it has 3 games, and had 12": lambda site: cut_log(runs_of(site)[0], 3),
        "runs/1 is missing": lambda site: shutil.rmtree(site / "runs/1"),
    }
    close()
    for number, (problem, change) in enumerate(changes.items()):
        change(site := shutil.copytree("site", Path(f"copy{number}")))
        seal_folder(site)
        assert problem in invoke("verify", site, expect=1).stdout
