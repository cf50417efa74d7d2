"""A real Dask scheduler and real workers, all on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import sphinx_cli
from in_process import invoke
from mocks import MOCK, bot_folder, entering, is_running, lines_in, mock, started, untimed
from sphinx_cli.entrants.copies import Workspace, with_copy
from sphinx_cli.entrants.resolve import BrokenBot, resolve_bots
from sphinx_cli.entrants.store import Store
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import layout_of, read_board
from sphinx_cli.records.run import Run, Settings
from sphinx_cli.tournament.executors.cluster import link as cluster_link
from sphinx_cli.tournament.executors.cluster import node as cluster_node
from sphinx_cli.tournament.executors.cluster.executor import Cluster
from sphinx_cli.tournament.executors.cluster.shipping import pack_files, unpack
from support import ROOT, logged_games, sphinx, wait_until
from tools_needed import POSIX_ONLY, require_tool

pytestmark = [POSIX_ONLY, pytest.mark.heavy]

ON_LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Dask:
    def __init__(self, folder):
        self.folder, self.processes, port = folder, [], free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self._start("scheduler", "--port", str(port))

    def _start(self, *arguments, env=None):
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as output:
            command = [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK]
            env = (
                os.environ
                | {"TMPDIR": str(self.folder), "XDG_CACHE_HOME": str(self.folder / "cache")}
                | (env or {})
            )
            self.processes.append(
                subprocess.Popen(command, cwd=self.folder, env=env, stdout=output, stderr=output)
            )
        self.processes[-1].log = log
        return self.processes[-1]

    def add_workers(self, count=1, env=None, flags=()):
        workers = [
            self._start("worker", self.address, "--no-nanny", "--nthreads", "1", *flags, env=env)
            for _ in range(count)
        ]
        wait_until(lambda: all("Registered to" in worker.log.read_text() for worker in workers), 60)
        return workers

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    cluster = Dask(tmp_path_factory.mktemp("dask"))
    try:
        (cluster.steady,) = cluster.add_workers()
        yield cluster
    finally:
        cluster.close()


def family_of(process):
    return [child.pid for child in psutil.Process(process.pid).children(recursive=True)]


def test_a_worker_and_then_the_runner_are_killed_and_the_table_equals_a_local_runs(dask, tmp_path):
    (doomed,) = dask.add_workers()
    sent = bot_folder("sent")
    (sent / "empty").mkdir()
    (sent / "here").symlink_to("empty/..")
    (sent / "bot.toml").write_text(
        f'build = "cp here/bot.py built.py"\nrun = "built.py show-surroundings {tmp_path}/where"'
    )
    field = entering(sent, mock("think", 0.001), mock())
    flags = [*field, "--games", 150, "--max-rounds", 4, "--seed", 8, "--no-clock", "--json"]
    with started("tournament", *flags, "--cluster", dask.address, "--out", "run") as runner:
        wait_until(lambda: lines_in("run/games.jsonl") > 20 and len(family_of(doomed)) > 1, 60)
        orphans = family_of(doomed)
        doomed.kill()
        assert any("has gone" in line for line in runner.stderr)
        logged = lines_in("run/games.jsonl")
        wait_until(lambda: lines_in("run/games.jsonl") > logged)
        orphans += family_of(dask.steady)
        runner.send_signal(signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, orphans)))
    assert lines_in("run/games.jsonl") < 450
    remote = json.loads(invoke("resume", "run", "--cluster", dask.address, "--json").stdout)

    assert not (sent / "built.py").exists()
    starts = (tmp_path / "where").read_text().splitlines()
    assert len(starts) < 20
    assert all(str(dask.folder) in start for start in starts)
    local = json.loads(invoke("tournament", *flags, "--out", "local", "-j", 1).stdout)
    assert untimed("run") == untimed("local")
    assert [(row["name"], row["elo"]) for row in remote["standings"]] == [
        (row["name"], row["elo"]) for row in local["standings"]
    ]
    assert not any(game["forfeits"] for game in logged_games("run"))
    invoke("verify", "run")


def test_the_games_of_a_paused_and_of_a_frozen_worker_go_elsewhere(dask):
    (paused,), (frozen,) = dask.add_workers(flags=["--memory-limit", "40MB"]), dask.add_workers()
    flags = [mock("think", 0.002), mock(), "--games", 100, "--max-rounds", 3, "--cluster", dask.address]
    try:
        with started("match", *flags, "--out", "run") as runner:
            wait_until(lambda: lines_in("run/games.jsonl") > 0, 60)
            frozen.send_signal(signal.SIGSTOP)
            stderr = runner.communicate(timeout=60)[1]
    finally:
        for worker in (paused, frozen):
            worker.kill()
    assert runner.returncode == 0
    assert "is paused, because it is near its --memory-limit" in stderr
    assert "has not answered for 5 s. Its games are played elsewhere" in stderr
    assert [(game["game"], game["forfeits"]) for game in logged_games("run")] == [
        (n, []) for n in range(1, 101)
    ]


def test_a_scheduler_or_worker_of_another_dask_or_python_is_named(dask, monkeypatch):
    ours, link = cluster_link.own_versions(), cluster_link.SchedulerLink(dask.address)
    workers = link.workers()
    steady = next(address for address in workers if address in dask.steady.log.read_text())
    assert link.version_problem(steady) is None
    monkeypatch.setattr(cluster_link, "own_versions", lambda: "Dask 2020.1.0 and Python 3.8")
    mismatch = f"it has {ours}, and this machine has Dask 2020.1.0 and Python 3.8. Install the same."
    assert link.version_problem(steady) == mismatch
    link.close([], print)
    with pytest.raises(InputError, match=f"The scheduler at .* cannot be used: {mismatch}"):
        cluster_link.SchedulerLink(dask.address)


def test_the_code_is_compared_by_its_sources_and_not_by_its_compiled_libraries(monkeypatch, tmp_path):
    (tmp_path / "engine/c").mkdir(parents=True)
    monkeypatch.setattr(sphinx_cli, "__file__", str(tmp_path / "__init__.py"))

    def identity_with(name, content):
        (tmp_path / name).write_bytes(content)
        return cluster_node.identity.__wrapped__()

    first = identity_with("engine/c/rules.c", b"one\n")
    assert identity_with("engine/libsphinx.so", b"built here") == first
    assert identity_with("engine/c/rules.c", b"one\r\n") == first
    assert identity_with("engine/c/rules.c", b"two\n") != first


def test_files_behind_links_and_beside_the_folder_are_sent_along(tmp_path):
    bot = bot_folder("home/ada", "plain ../book.txt")
    Path("home/book.txt").write_text("book")
    Path("home/data").mkdir()
    Path("home/data/weights").write_text("weights")
    (bot / "data").symlink_to(tmp_path / "home/data")
    (bot / "linked").symlink_to(tmp_path / "home/book.txt")
    entrant = with_copy(resolve_bots([str(bot)])[0], confined=False)
    files = pack_files(entrant, confined=False)
    shutil.rmtree("home")
    shutil.rmtree(Store().root)
    workspace = Workspace(unpack(entrant, files, tmp_path / "worker"), confined=False)
    workspace.make(build=str)
    there = workspace.folder
    names = ("../book.txt", "linked", "data/weights")
    assert [(there / name).read_text() for name in names] == ["book", "book", "weights"]


def test_a_sequential_test_in_the_sandbox_ends_as_it_does_locally(dask):
    require_tool("bwrap")
    bots = ["greedy", bot_folder("weak")]
    flags = ["match", *bots, "--sprt", "0,50", "--seed", 1, "--max-rounds", 8, "--json"]
    remote = json.loads(invoke(*flags, "--sandbox", "--cluster", dask.address).stdout)
    local = json.loads(invoke(*flags, "-j", 1).stdout)
    assert remote["sprt"]["verdict"] == "H1"
    assert (remote["games"], remote["sprt"]) == (local["games"], local["sprt"])


def test_a_worker_solves_a_new_board_for_master_before_the_first_game(dask):
    board = ROOT / "tournaments/boards/small.toml"
    run = Run(
        kind="match",
        seed="1",
        settings=Settings(),
        layout=layout_of(read_board(board)),
        bots=tuple(resolve_bots(["master", "random"])),
    )
    with Cluster(dask.address, print) as cluster:
        assert not any(isinstance(result, BrokenBot) for result in cluster.prepare(run).values())
    assert list((dask.folder / "cache").rglob("solution-*"))


def test_a_command_that_a_worker_lacks_is_reported_before_play(dask, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/only-here").write_text(f"#!{sys.executable}\n{MOCK.read_text()}")
    (tmp_path / "bin/only-here").chmod(0o755)
    path = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    message = invoke("match", "only-here", "random", "--cluster", dask.address, env=path, expect=2).stderr
    assert "On the worker at tcp://127.0.0.1" in message
    assert "`only-here` was not found" in message
    assert not Path("runs").exists()


def test_another_version_on_a_worker_is_reported_before_play(dask, tmp_path):
    shutil.copytree(ROOT / "sphinx_cli", tmp_path / "other/sphinx_cli")
    (tmp_path / "other/sphinx_cli/__init__.py").write_text('__version__ = "0.0.1"')
    (stale,) = dask.add_workers(env={"PYTHONPATH": str(tmp_path / "other")})
    try:
        message = invoke("match", "random", "random", "--cluster", dask.address, expect=2).stderr
    finally:
        stale.kill()
    assert "it has Sphinx version 0.0.1" in message
    assert not Path("runs").exists()


def test_an_unreachable_scheduler_is_a_clear_error():
    address = f"tcp://127.0.0.1:{free_port()}"
    message = invoke("tournament", "--cluster", address, expect=2).stderr
    assert message.startswith(f"Error: Cannot reach a Dask scheduler at {address}")


def test_a_missing_extra_is_a_clear_error_and_local_runs_need_none(tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")
    without = {"PYTHONPATH": str(tmp_path)}
    flags = ["match", mock(), mock(), "--games", 2, "--max-rounds", 1]
    assert '".[cluster]"' in sphinx(*flags, "--cluster", "127.0.0.1:1", env=without, expect=2).stderr
    sphinx(*flags, "-j", 1, env=without)
