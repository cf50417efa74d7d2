"""A real arena on loopback: what each entrant gets, and that nothing accepted is lost."""

import io
import json
import re
import zipfile
from pathlib import Path

import psutil
import pytest

from arenas import STARTER, class_league, serving, soon, talker
from in_process import invoke
from support import sphinx
from tools_needed import require_tool

pytestmark = pytest.mark.heavy


def public_texts(server):
    """Every page and script that anybody can get."""
    front, games = server.ask("").text, server.ask("api/latest").json["games"]
    paths = {*re.findall(r'href="(bots/[^"#]*)', front), *(f"replays/{run}-{game}.js" for run, game in games)}
    assert len(paths) >= 2 + 4
    paths |= {"games.html", "game-list.js", "me.html", "projector.html", "api/standings", "api/latest"}
    answers = [server.ask(path) for path in paths]
    assert {answer.status for answer in answers} == {200}
    return front + "".join(answer.text for answer in answers)


def own_texts(server, token):
    games = server.ask("api/latest").json["games"]
    paths = ["", "/results", "/feedback", "/decisions", *(f"/replays/{run}/{game}" for run, game in games)]
    return "".join(server.ask(f"api/me{path}", token).text for path in paths)


def secrets_of(folder):
    seeds = [json.loads(path.read_text())["seed"] for path in folder.glob("runs/*/run.json")]
    return [*seeds, (folder / "secret.txt").read_text().strip(), str(folder.parent)]


def test_nobody_gets_anothers_words_or_name_nor_a_seed(arena):
    public, ada, bob = (
        public_texts(arena.server),
        *(own_texts(arena.server, t) for t in (arena.ada, arena.bob)),
    )
    assert all(word in ada for word in ("Ada Lovelace", "info-adas", "stderr-adas &lt;img"))
    assert all(word in bob for word in ("Bob Babbage", "info-bobs", "crash-bobs"))
    of_ada, of_bob = ["Lovelace", "-adas", arena.ada], ["Babbage", "-bobs", arena.bob]
    everybodys = secrets_of(arena.folder)
    for text, hidden in ((public, of_ada + of_bob), (ada, of_bob), (bob, of_ada)):
        assert [word for word in hidden + everybodys if word in text] == []
    assert "info-" not in own_texts(arena.server, arena.cy)
    assert not any(token in arena.server.log.read_text() for token in (arena.ada, arena.bob))


def test_the_leagues_files_and_requests_without_a_token_are_refused(arena):
    files = ["secret.txt", "league.json", "runs/1/run.json", "arena/tokens.json", "../secret.txt", "%2e%2e/x"]
    assert {arena.server.ask(path).status for path in files} == {404}
    for token in (None, "0" * 64, "é"):
        assert arena.server.ask("api/me/feedback", token).status == 401
    # As another site's form would send it: with whatever it likes, but for the header.
    form = arena.server.ask(
        f"api/me/uploads?name=a.py&token={arena.ada}", data=b"x", headers={"Cookie": arena.ada}
    )
    assert form.status == 401
    assert form.headers["Referrer-Policy"] == "no-referrer"
    assert "Access-Control-Allow-Origin" not in form.headers


def test_a_client_that_sends_all_before_it_reads_is_told_of_the_size_limit(arena):
    refused = arena.server.upload(arena.cy, "#" * (21 << 20))
    assert (refused.status, "the limit is 20 MiB" in refused.text) == (413, True)


def test_the_pages_are_the_same_with_and_without_the_sub_path(arena):
    stripped = arena.server._replace(url=arena.server.url.removesuffix("cs101/"))
    assert stripped.ask("games.html").text == arena.server.ask("games.html").text
    assert "Standings" in stripped.ask("cs101").text


def test_practice_games_are_private_and_unrated(arena):
    server, before = arena.server, arena.server.standings()
    assert server.ask("api/me/practice?opponent=greedy", arena.cy, b"").status == 409
    assert server.ask("api/me/practice?opponent=/bin/true", arena.ada, b"").status == 400
    number = server.ask("api/me/practice?opponent=greedy", arena.ada, b"").json["number"]
    soon(lambda: server.ask("api/me", arena.ada).json["practice"]["status"] == "played")
    assert server.ask(f"api/me/practice/{number}", arena.ada).text.count("Practice game") == 4
    assert "info-adas" in server.ask(f"api/me/practice/{number}/1", arena.ada).text
    assert {server.ask(f"api/me/practice/{number}{game}", arena.bob).status for game in ("", "/1")} == {404}
    assert server.standings() == before


@pytest.fixture
def tokens():
    require_tool("bwrap")
    return class_league("L", "Ada", "Bob")


def zipped(build=None, padding=0):
    """A zip of the starter bot, with this shell command as its build."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", STARTER + "#" * padding)
        command = f"build = {json.dumps(['sh', '-c', build])}\n" if build else ""
        archive.writestr("bot.toml", f'run = "python3 bot.py"\n{command}')
    return packed.getvalue()


def test_submit_shows_the_build_remembers_the_token_and_exits_with_the_result(tokens):
    Path("mybot").mkdir()
    Path("mybot/bot.py").write_text(STARTER)
    build = 'run = "python3 bot.py"\nbuild = ["python3", "-c", "print(\'building <b>\'); exit({})"]\n'
    with serving("L", "--versions-per-day", "1") as server:
        assert "SPHINX_TOKEN" in sphinx("submit", server.url, "mybot", expect=2).stderr
        assert "not valid" in sphinx("submit", server.url, "mybot", input="abc\n", expect=1).stderr
        Path("mybot/bot.toml").write_text(build.format(1))
        broken = sphinx("submit", server.url, "mybot", env={"SPHINX_TOKEN": tokens["Ada"]}, expect=1)
        assert "It is not in." in broken.stdout and "building <b>" in broken.stdout + broken.stderr
        Path("mybot/bot.toml").write_text(build.format(0))
        done = sphinx("submit", server.url.rstrip("/"), "mybot")
        assert done.stdout.startswith("Version 2 is in.") and f"Your page: {server.url}me.html" in done.stdout
        assert "building <b>" in done.stderr and tokens["Ada"] not in done.stdout + done.stderr
        assert "1 new version a day" in sphinx("submit", server.url, "mybot", expect=1).stderr
    assert "Cannot reach" in sphinx("submit", server.url, "mybot", expect=1).stderr


def test_a_slow_build_is_watched_as_it_runs_and_holds_up_nobody(tokens):
    with serving("L", "--build-timeout", "600") as server:
        server.ask("api/me/uploads?name=slow.zip", tokens["Ada"], zipped("echo step 1; sleep 600"))
        soon(lambda: "step 1" in server.ask("api/me", tokens["Ada"]).json["uploads"][0]["output"])
        server.upload(tokens["Bob"], STARTER)
        assert server.checked(tokens["Bob"])["status"] == "new"
        assert server.ask("api/me", tokens["Ada"]).json["uploads"][0]["status"] == "running"
    with serving("L", "--build-timeout", "1") as server:
        assert "1 s" in server.checked(tokens["Ada"])["problem"]


def test_builds_are_held_to_their_limits_and_old_versions_leave_the_disk(tokens):
    hoard = "python3 -c 'import time; kept = b\"x\" * (200 << 20); time.sleep(600)'"
    with serving("L", "--build-memory", "100", "--build-disk", "2") as server:

        def checked(build):
            server.ask("api/me/uploads?name=a.zip", tokens["Ada"], zipped(build))
            return server.checked(tokens["Ada"])

        assert "100 MB" in checked(hoard)["problem"]
        assert "over 2 MB" in checked("head -c 3000000 /dev/zero > big")["problem"]
        for number in range(5):
            assert checked(f"head -c 1000000 /dev/zero > big-{number}")["playing"] == number + 3
    assert sorted(path.name for path in Path("L").rglob("big*")) == ["big-2", "big-3", "big-4"]


def test_a_full_disk_refuses_new_uploads_and_loses_none_that_was_accepted(tokens):
    def limit_files_to(size):
        for process in helpers:
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    with serving("L") as server:
        server.ask("")
        command = psutil.Process(server.process.pid)
        helpers = [command, *command.children()]
        # The upload fits, but not the file that is unpacked from it.
        limit_files_to(100_000)
        assert server.ask("api/me/uploads?name=a.zip", tokens["Ada"], zipped(padding=200_000)).status == 202
        soon(lambda: "will be tried again" in server.log.read_text())
        refused = server.upload(tokens["Bob"], "#" * 5_000_000)
        assert (refused.status, "disk is full" in refused.text) == (507, True)
        assert server.ask("").status == 200
        limit_files_to(psutil.RLIM_INFINITY)
        assert server.checked(tokens["Ada"])["status"] == "new"
        assert server.ask("api/me", tokens["Bob"]).json["uploads"] == []
    invoke("verify", "L")


def test_after_a_kill_the_same_command_goes_on_and_the_organisers_commands_work_meanwhile(tokens):
    with serving("L", "--games-per-bot", "5000") as server:
        assert "another `sphinx serve`" in sphinx("serve", "L", "--port", "0", expect=2).stderr
        invoke("league", "add", "L", "greedy")
        server.upload(tokens["Ada"], talker("one"))
        soon(lambda: server.ask("api/standings").json["games"])
        assert [bot["rank"] for bot in server.standings().values()] == [None, None]
        assert server.upload(tokens["Bob"], talker("two")).status == 202
        helpers = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        soon(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in helpers))
    with serving("L", "--games-per-bot", "5000", port=server.url.split(":")[2].strip("/")) as server:
        assert server.checked(tokens["Bob"])["status"] in ("new", "unchanged")
        soon(lambda: [bool(bot["games"]) for bot in server.standings().values()] == [True] * 3)
        invoke("league", "remove", "L", "Bob", "--reason", "Copied.")
        soon(lambda: len(server.standings()) == 2)
        assert "Copied" not in server.ask("").text + server.ask("api/standings").text
        assert server.upload(tokens["Bob"], STARTER).json == {"error": "You are disqualified. Copied."}
        invoke("league", "close", "L", "--out", "site")
        assert server.upload(tokens["Ada"], STARTER).json == {"error": "The league is closed."}
    invoke("verify", "L")
