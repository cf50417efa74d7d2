"""Runs Sphinx from this clone without `make`, as on Windows. It needs only Python, and no C compiler.

    python run.py play      play a game; any other command of `sphinx` works in the same way
    python run.py test      run the light tests; on Windows, those in WINDOWS_TESTS
    python run.py           watch the built-in bots play a round-robin

The first call installs what is needed in the folder .venv.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
IS_WINDOWS = os.name == "nt"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if IS_WINDOWS else "bin/python")

# The part of the suite that CI runs in Windows Python. Much of the rest needs POSIX terminals or tools.
WINDOWS_TESTS = [
    "tests/process",
    "tests/referee/test_faults.py",
    "tests/referee/test_seats.py",
    "tests/engine",
    "tests/files",
    "tests/game",
    "tests/records",
    "tests/play/test_play_screen.py",
]
WINDOWS_TEST_TOOLS = ["hypothesis", "pytest", "pytest-xdist"]


def install(with_tests: bool) -> None:
    """Install Sphinx in .venv, unless that was done since its dependencies and its C last changed."""
    stamp = ENVIRONMENT / ("has-test" if with_tests else "has-sphinx")
    sources = [ROOT / name for name in ("pyproject.toml", "setup.py", "tools/build_engine.py")]
    sources += ROOT.glob("sphinx_cli/**/c/*")
    if stamp.exists() and all(source.stat().st_mtime <= stamp.stat().st_mtime for source in sources):
        return
    print(
        "Installing Sphinx in .venv. The first time, this takes a few minutes.", file=sys.stderr, flush=True
    )
    if not list(PYTHON.parent.glob("pip*")):  # pip comes last, so an interrupted attempt is made again
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable"]
    for_tests = [".", *WINDOWS_TEST_TOOLS] if IS_WINDOWS else [".[test]"]
    if subprocess.call([*pip, *(for_tests if with_tests else ["."])], cwd=ROOT, stdout=sys.stderr):
        sys.exit("Sphinx could not be installed. The lines above say why.")
    stamp.touch()


def main(arguments: "list[str]") -> int:
    """Run the tests or a command of Sphinx, and return the exit status."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Sphinx needs Python 3.11 or later. Install it from python.org, and try again.")
    is_test = arguments[:1] == ["test"]
    install(with_tests=is_test)
    # Ctrl-C reaches the command too, and that decides when to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    if is_test:
        pytest = [str(PYTHON), "-m", "pytest", "-n", "auto", "--dist", "loadfile", "--suite", "light"]
        if IS_WINDOWS:
            pytest += ["-o", f"testpaths={' '.join(WINDOWS_TESTS)}"]  # paths that are given still win
        return subprocess.call([*pytest, *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-P", "-m", "sphinx_cli", *(arguments or ["tournament"])])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
