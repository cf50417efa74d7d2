"""The served pages of a run that is still being played."""

import json
from pathlib import Path

import pytest

from arenas import serving, soon
from in_process import invoke
from logged_runs import Player, Quitter, log_run
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.arena.site import LiveSite
from sphinx_cli.records.run import Sprt

SEATS = {"/home/ann/bots/v1": Player(), "bob": Quitter()}


def growing_run(games, **settings):
    """Log a run, and return a function that makes its log hold the first so many games."""
    log = log_run("run", SEATS, only=range(1, games + 1), games=games + 2, **settings) / "games.jsonl"
    lines = log.read_bytes().splitlines(keepends=True)
    return lambda count: log.write_bytes(b"".join(lines[:count]))


def test_the_pages_follow_the_log_and_keep_back_a_deal_that_is_still_to_be_played():
    keep = growing_run(4, duplicate=True, sprt=Sprt(elo0=0, elo1=10))
    site = LiveSite(ServeOptions(path=Path("run")))
    keep(3)
    latest = json.loads(site.read(["api/latest"]).documents["api/latest"].body)
    assert latest["games"] == [[1, 2], [1, 1]]
    assert [bool(site.document(f"replays/1-{game}.js")) for game in (2, 3, 4, 10**11)] == [True] + [False] * 3
    assert site.read([]).documents is None
    keep(4)
    front = site.read(["index.html"]).documents["index.html"].body.decode()
    assert "4 games on 2 deals" in front
    assert "after 2 pairs" in front and 'class="path"' in front
    assert site.document("replays/1-3.js")
    assert not any(map(site.document, ["me.html", "run.json", "games.jsonl", "../run/run.json"]))


def test_the_json_is_that_of_standings_without_local_paths():
    growing_run(4)
    served = LiveSite(ServeOptions(path=Path("run").absolute())).document("api/standings").body
    printed = invoke("standings", "run", "--json").stdout.replace("/home/ann/bots/v1", ".../v1")
    assert json.loads(served) == json.loads(printed) | {"runs": ["1"]}


@pytest.mark.heavy
def test_a_real_server_updates_and_says_when_its_port_is_taken():
    keep = growing_run(4)
    keep(1)
    with serving("run") as server:
        assert server.url.startswith("http://127.0.0.1:")
        first = server.ask("")
        assert "<progress" in first.text
        assert server.ask("", headers={"If-None-Match": first.headers["ETag"]}).status == 304
        keep(4)
        soon(lambda: server.ask("api/standings").json["games"] == 4)
        assert [server.ask(path).status for path in ("api/me", "me.html", "games.html")] == [404, 404, 200]
        port = server.url.split(":")[2].strip("/")
        assert "Change --port" in invoke("serve", "run", "--port", port, expect=2).stderr
    assert not Path("run/arena").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--deadline", "friday"], "is not a time"),
        (["--base-path", "/../x"], "not a path"),
        ([], "not exist"),
    ],
)
def test_bad_flags_are_explained(flags, message):
    assert message in invoke("serve", "nowhere", *flags, expect=2).stderr
