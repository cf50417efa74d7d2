"""Facts about the machine, and the promises that must hold without Linux's additions, as on macOS."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from mocks import entering, games_of, is_running, mock
from sphinx_cli.process import system
from sphinx_cli.process.watchdog import _bytes_counting_shared_once
from support import ROOT, logged_games, sphinx
from tools_needed import LINUX_ONLY, POSIX_ONLY, require_tool


@POSIX_ONLY
@pytest.mark.parametrize(
    ("group", "files", "cores"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/a/b", {"a/cpu.max": "350000 100000", "a/b/cpu.max": "800000 100000"}, 3),
        ("4:cpu,cpuacct:/box", {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ("4:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_the_tightest_cpu_quota_counts_in_whole_cores(tmp_path, group, files, cores):
    from sphinx_cli.process.posix.machine import cores_in_quota

    files = {"proc/self/cgroup": group} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"{text}\n")
    assert cores_in_quota(tmp_path) == cores


def test_without_proportional_sizes_shared_memory_still_counts_once():
    forked = SimpleNamespace(memory_full_info=lambda: SimpleNamespace(rss=110, uss=10))
    assert _bytes_counting_shared_once([forked] * 4) == 140


def test_a_quoted_command_reaches_the_program_word_for_word():
    words = ["plain", "two words", "C:\\my bots\\", "it's", 'a "b"', "a&b", "", "é"]
    command = system.quote_command(
        [sys.executable, "-I", "-S", "-c", "import sys; print(ascii(sys.argv[1:]))", *words]
    )
    assert subprocess.check_output(command, shell=True, text=True).strip() == ascii(words)


@pytest.mark.heavy
@POSIX_ONLY
def test_the_portable_back_end_keeps_the_promises_of_linuxs(tmp_path):
    bots = [mock("crash-at-newgame", 2), mock("never-reads"), mock("ignore-quit", tmp_path / "pids")]
    sphinx(
        "tournament", *entering(mock(), *bots), "--gauntlet", "plain", "--games", 2, "--max-rounds", 2,
        "-j", 1, "--no-clock", "--ready-timeout", 1, "--quit-timeout", 0.1, "--seed", 1, "--out", "run",
        env={"SPHINX_PORTABLE_POSIX": "1"},
    )  # fmt: skip

    def reasons(name):
        return [[out["reason"] for out in game["forfeits"]] for game, _seat in games_of("run", name)]

    assert reasons("crash-at-newgame") == [[], ["crash"]]
    assert reasons("never-reads") == [["timeout"]] * 2
    assert [is_running(pid) for pid in Path("pids").read_text().split()] == [False] * 6


def test_only_the_process_package_asks_which_system_this_is():
    modules = "fcntl|termios|tty|pty|pwd|resource|select|signal|msvcrt|_winapi"
    asks = re.compile(rf"sys\.platform|os\.name\b|^ *(import|from) ({modules})\b", re.MULTILINE)
    package = ROOT / "sphinx_cli"
    askers = [path for path in package.rglob("*.py") if asks.search(path.read_text("utf-8"))]
    assert {path.relative_to(package).parts[0] for path in askers} == {"process"}


@POSIX_ONLY
def test_a_process_whose_environment_cannot_be_read_does_not_end_a_run():
    Path("sitecustomize.py").write_text(
        "import os, psutil\n"
        "def environ(process):\n"
        "    open('asked', 'w').close()\n"
        "    raise SystemError('as on macOS')\n"
        "psutil.Process.environ = environ\n"
    )
    env = {"PYTHONPATH": str(Path.cwd()), "SPHINX_PORTABLE_POSIX": "1"}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True):
        sphinx("match", "greedy", "random", "--games", 2, "-j1", env=env)
    assert Path("asked").exists()


@LINUX_ONLY
def test_a_run_plays_on_a_file_system_without_flock():
    Path("no_flock.c").write_text(
        "#include <errno.h>\nint flock(int f, int o) { errno = ENOSYS; return -1; }\n"
    )
    subprocess.run([require_tool("cc"), "-shared", "-fPIC", "no_flock.c", "-o", "no_flock.so"], check=True)
    env = {"LD_PRELOAD": str(Path("no_flock.so").absolute())}
    sphinx("match", "greedy", "random", "--games", 2, "-j1", "--out", "run", env=env)
    assert len(logged_games("run")) == 2
