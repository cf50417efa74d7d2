import os
import re
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Before numpy is imported: its threads would fight the other tests for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell's background job ignores Ctrl-C, and so would every command that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Likewise under nohup, for the tests that close a terminal.
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in an empty folder, and never touches the user's own data or cache."""
    monkeypatch.chdir(tmp_path)
    for kind in ("STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.getbasetemp() / kind / tmp_path.name))


def pytest_addoption(parser):
    parser.addoption("--suite", choices=["light", "heavy", "all"], default="all", help="which tests to run")


def heavy_files():
    """The files that are heavy as a whole. They are found by their text, as their imports may be missing."""
    files = sorted(Path(__file__).parent.rglob("test_*.py"))
    return [file for file in files if re.search(rb"(?m)^pytestmark = .*mark\.heavy", file.read_bytes())]


def pytest_configure(config):
    suite = config.getoption("suite")
    if suite != "all":
        chosen = "heavy" if suite == "heavy" else "not heavy"
        config.option.markexpr = (
            f"{chosen} and ({config.option.markexpr})" if config.option.markexpr else chosen
        )
    if suite == "light":
        config.option.ignore = [*(config.option.ignore or ()), *map(str, heavy_files())]


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("suite") == "light":
        names = ", ".join(file.stem.removeprefix("test_") for file in heavy_files())
        terminalreporter.write_line(
            f"Left out: {names}; and other files' slow tests. `make test-all` runs them."
        )
