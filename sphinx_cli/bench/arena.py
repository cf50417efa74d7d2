"""The figures of docs/arena.md, from a real server on loopback. Every wait has a limit."""

import asyncio
import io
import subprocess
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median, quantiles
from threading import Barrier
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import psutil

from sphinx_cli import limits
from sphinx_cli.arena.client import Client
from sphinx_cli.arena.queue import Queue
from sphinx_cli.arena.tokens import invite
from sphinx_cli.bench.arena_league import make_league
from sphinx_cli.bench.runs import SPHINX, run_checked
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.league.ladder import DEFAULT_GOAL
from sphinx_cli.process import system
from sphinx_cli.records.folder import FINISHED_FILE, GAMES_FILE
from sphinx_cli.records.league_folder import RUNS_FOLDER, League

ENTRANTS = 200
READERS = 50
_PAST_GAMES_FACTOR = 10  # the league begins with this many times --games
_READING_SECONDS = 4  # for each page, in each repeat
_LONGEST_WAIT_SECONDS = 300
_IDLE_SECONDS = 4  # without a new run, after which the ladder counts as resting


class _Server(NamedTuple):
    process: "subprocess.Popen[str]"
    url: str

    def read_front_page(self) -> None:
        asyncio.run(_read_together(self.url, "index.html", readers=1, seconds=0))


def arena_figures(program: Path, games: int, repeats: int) -> Iterator[str]:
    """Yield a line for each figure, measured on two cores."""
    if system.NAME != "Linux":
        raise InputError("This part of the benchmark needs a confined league, and so Linux.")
    path = program.with_name("league")
    each = make_league(path, program, ENTRANTS, _PAST_GAMES_FACTOR * games)
    tokens, more = list(invite(path).values()), max(2, games // ENTRANTS)
    with system.pinned(2):
        opening = run_checked([*SPHINX, "standings", str(path), "--json"])
        yield (
            f"arena: {ENTRANTS} entrants, {each * ENTRANTS // 2:,} games in "
            f"{len(League(path).record.runs):,} runs; `standings` takes {opening:.1f} s"
        )
        with _counting_games(path) as alone:
            run_checked([*SPHINX, "league", "play", str(path), "--games-per-bot", str(each + more)])
        with _counting_games(path) as served, _serving(path, each + 2 * more) as server:
            early, late = _watch_until_rest(server, path)
        yield (
            f"  games a second: {served[0]:,.0f} under `serve` with a reader, {alone[0]:,.0f} under "
            f"`league play`, ratio {served[0] / alone[0]:.2f}"
        )
        yield f"  the server's memory: {early:.0f} MiB early in those games, {late:.0f} MiB after them"
        with _serving(path, DEFAULT_GOAL) as server:
            server.read_front_page()
            time.sleep(_IDLE_SECONDS)
            seconds = [_time_to_rating(Client(server.url, token)) for token in tokens[:repeats]]
        yield f"  from an upload to a first rating: {median(seconds):.1f} s (at most {max(seconds):.1f} s)"
        with _serving(path, each + 10 * more) as server:
            yield _reading(server, path, repeats)
            numbers, took = _upload_all(server, tokens)
            server.process.kill()
        lost = _lost_uploads(path, numbers)
        yield f"  uploads lost: {lost} of {len(tokens)}, sent at once in {took:.1f} s and followed by kill -9"


@contextmanager
def _serving(path: Path, goal: int) -> Iterator[_Server]:
    deadline = (datetime.now(UTC) + timedelta(seconds=_LONGEST_WAIT_SECONDS)).isoformat()
    command = [
        *SPHINX,
        "serve",
        str(path),
        "--port",
        "0",
        "--games-per-bot",
        str(goal),
        "--deadline",
        deadline,
    ]
    log = path.with_name("server.log")
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True) as process,
    ):
        try:
            assert process.stdout
            if not (url := process.stdout.readline().strip()):
                raise SphinxError(f"The benchmark's server did not start:\n{log.read_text()}")
            yield _Server(process, url)
        finally:
            process.terminate()


def _wait(condition: Callable[[], object], what: str, pause: float = 0.1) -> None:
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise SphinxError(
                f"The benchmark waited {_LONGEST_WAIT_SECONDS} s for {what}. Use fewer --games."
            )
        time.sleep(pause)


def _last_run(path: Path) -> int:
    return max(int(run.name) for run in (path / RUNS_FOLDER).iterdir())


@contextmanager
def _counting_games(path: Path) -> Iterator[list[float]]:
    """Yield a list that gets the games a second, from the start of the block to its last game."""
    rate: list[float] = []
    first, started = _last_run(path) + 1, time.time()
    yield rate
    logs = [path / RUNS_FOLDER / str(number) / GAMES_FILE for number in range(first, _last_run(path) + 1)]
    played = sum(log.read_bytes().count(b"\n") for log in logs)
    rate.append(played / (logs[-1].stat().st_mtime - started))


def _watch_until_rest(server: _Server, path: Path) -> tuple[float, float]:
    """Poll the front page as a browser does. Return the server's MiB early in the games, and after them."""
    before, memory = _last_run(path), []

    def rests() -> bool:
        server.read_front_page()
        if (last := _last_run(path)) == before:
            return False
        memory.append(_own_memory(server) / limits.MIB)
        finished = path / RUNS_FOLDER / str(last) / FINISHED_FILE
        return finished.exists() and time.time() - finished.stat().st_mtime > _IDLE_SECONDS

    _wait(rests, "the ladder", pause=2)
    return memory[len(memory) // 4], memory[-1]


def _submission(mark: str) -> bytes:
    """Return a zip of the instant bot's source, which differs for each `mark`."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("bot.c", f"/* {mark} */\n" + Path(__file__).with_name("instant.c").read_text())
        archive.writestr("bot.toml", 'build = "cc -O2 -o bot bot.c"\nrun = "./bot"\n')
    return packed.getvalue()


def _time_to_rating(client: Client) -> float:
    """Return the seconds until the public standings rate a new version, and wait until the arena is idle."""

    def standing() -> dict[str, Any]:
        return next(bot for bot in client.standings() if bot["name"] == alias)

    alias = client.status()["alias"]
    started = time.perf_counter()
    checked = client.await_check(client.upload("bot.zip", _submission(alias)), lambda _: None)
    if checked["status"] != "updated":
        raise SphinxError(f"The benchmark's upload is not in. {checked['problem']}")
    _wait(lambda: (bot := standing())["version"] == 2 and bot["games"], "a rating", pause=0.3)
    seconds = time.perf_counter() - started
    _wait(lambda: standing()["rank"], "a rank", pause=1)
    time.sleep(_IDLE_SECONDS)
    return seconds


def _reading(server: _Server, path: Path, repeats: int) -> str:
    log = path / RUNS_FOLDER / str(_last_run(path) + 1) / GAMES_FILE
    server.read_front_page()
    _wait(lambda: log.exists() and log.stat().st_size, "games")
    times: dict[str, list[float]] = {"index.html": [], "report.css": []}
    for _ in range(repeats):
        for page, found in times.items():
            found += asyncio.run(_read_together(server.url, page, READERS, _READING_SECONDS))
    page_ms, file_ms = (1000 * quantiles(found, n=20)[-1] for found in times.values())
    return (
        f"  95th percentile with {READERS} readers during games: standings {page_ms:.0f} ms, "
        f"static file {file_ms:.0f} ms, ratio {page_ms / file_ms:.1f}"
    )


async def _read_together(url: str, page: str, readers: int, seconds: float) -> list[float]:
    """Return the seconds of each answer, while every reader asks again as soon as it has one."""
    address, end = urlsplit(url), time.perf_counter() + seconds
    times: list[float] = []
    request = f"GET /{page} HTTP/1.1\r\nHost: {address.netloc}\r\nAccept-Encoding: gzip\r\n\r\n".encode()

    async def read() -> None:
        answers, requests = await asyncio.open_connection(address.hostname, address.port)
        while not times or time.perf_counter() < end:
            started = time.perf_counter()
            requests.write(request)
            head = await answers.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200"):
                raise SphinxError(f"The benchmark's server answered: {head.splitlines()[0].decode()}")
            await answers.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            times.append(time.perf_counter() - started)
        requests.close()

    await asyncio.wait_for(asyncio.gather(*(read() for _ in range(readers))), _LONGEST_WAIT_SECONDS)
    return times


def _own_memory(server: _Server) -> int:
    """Return the resident bytes of the command, the front and the readers, without workers and bots."""
    command, total = psutil.Process(server.process.pid), 0
    for process in (command, *command.children(recursive=True)):
        with suppress(psutil.Error):
            if process is command or "--multiprocessing-fork" in process.cmdline():
                total += process.memory_info().rss
    return total


def _upload_all(server: _Server, tokens: Sequence[str]) -> tuple[list[int | None], float]:
    """Return each upload's ticket, or None for one that was not accepted; and the seconds for them all."""
    together = Barrier(len(tokens))

    def upload(index: int) -> int | None:
        client, data = Client(server.url, tokens[index]), _submission(f"last {index}")
        together.wait()
        with suppress(SphinxError):
            return client.upload("bot.zip", data)
        return None

    started = time.perf_counter()
    with ThreadPoolExecutor(len(tokens)) as pool:
        return list(pool.map(upload, range(len(tokens)))), time.perf_counter() - started


def _lost_uploads(path: Path, numbers: Sequence[int | None]) -> int:
    """Count those that are neither a version of the league, nor whole in its queue."""
    queue = Queue(path, "uploads")
    waiting = {place.number: place for place in queue.waiting()}
    kept = 0
    for index, number in enumerate(numbers):
        if number in waiting:
            with zipfile.ZipFile(queue.file(waiting[number])) as archive:
                kept += archive.read("bot.c").startswith(f"/* last {index} */".encode())
        else:
            tickets = queue.tickets_of(f"student-{index}")
            kept += any(ticket.number == number and ticket.status == "updated" for ticket in tickets)
    return len(numbers) - kept
