"""A real `sphinx serve` on loopback, and bots to hand in to it."""

import csv
import io
import json
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError

from in_process import invoke
from support import ROOT, SPHINX, wait_until

PATIENCE_SECONDS = 90  # only a failing test waits this long
STARTER = (ROOT / "bots/python/bot.py").read_text()
_LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Answer(NamedTuple):
    status: int
    text: str
    headers: object

    @property
    def json(self):
        return json.loads(self.text)


class Server(NamedTuple):
    process: subprocess.Popen
    url: str
    log: Path

    def ask(self, path, token=None, data=None, headers=None):
        headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        try:
            answer = _LOOPBACK.open(urllib.request.Request(self.url + path, data, headers), timeout=120)
        except HTTPError as refusal:
            answer = refusal
        with answer:
            return Answer(answer.status, answer.read().decode(), answer.headers)

    def upload(self, token, source, name="bot.py"):
        return self.ask(f"api/me/uploads?name={name}", token, source.encode())

    def checked(self, token):
        """The entrant's latest upload, once it has its result."""
        return soon(
            lambda: (
                (upload := self.ask("api/me", token).json["uploads"][0])["status"]
                not in ("waiting", "running")
                and upload
            )
        )

    def standings(self):
        return {bot["name"]: bot for bot in self.ask("api/standings").json["standings"]}


def soon(condition):
    """Wait for the condition, without keeping the server busy."""
    return wait_until(lambda: condition() or time.sleep(0.2), PATIENCE_SECONDS)


@contextmanager
def serving(folder, *flags, port=0):
    log = Path(folder).resolve().with_name("server.log")
    command = [*SPHINX, "serve", str(folder), "--port", str(port), *map(str, flags)]
    with log.open("a") as stderr:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True)
    with process:
        try:
            url = process.stdout.readline().strip()
            assert url, log.read_text()
            yield Server(process, url, log)
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()


def invited(folder, *flags):
    """The rows that `league invite` prints, by name."""
    printed = invoke("league", "invite", folder, "--url", "http://127.0.0.1:8000", *flags).stdout
    return {row["name"]: row for row in csv.DictReader(io.StringIO(printed))}


def class_league(folder, *names, flags=()):
    """Make a league with this class list, and return each student's token."""
    invoke("league", "new", folder, "--max-rounds", "20", "--games-per-bot", "4", "-j", "1", *flags)
    roster = Path(folder).with_name("class.csv")
    roster.write_text("\n".join(["Name", *names]), encoding="utf-8")
    invoke("league", "roster", folder, roster)
    return {name: row["token"] for name, row in invited(folder).items()}


def talker(secret):
    """The source of a bot that has `secret` in its source, its stderr and its `info` lines."""
    chatter = (
        f"print('info string info-{secret}', flush=True); "
        f"print('stderr-{secret} <img src=x onerror=alert(1)>', file=sys.stderr)\n"
    )
    return f"# source-{secret}\n" + STARTER.replace("scores = {", f"{chatter}            scores = {{")
