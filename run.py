"""Runs Sphinx from this clone without `make`, as on Windows. It needs only Python, and no C compiler.

    python run.py play      play a game; any other command of `sphinx` works in the same way
    python run.py test      run the tests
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
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(with_tests: bool) -> None:
    """Install Sphinx in .venv, unless that was done since its dependencies and its C last changed."""
    stamp = ENVIRONMENT / ("has-test" if with_tests else "has-sphinx")
    sources = [ROOT / "pyproject.toml", *ROOT.glob("sphinx_cli/**/c/*")]
    if stamp.exists() and all(source.stat().st_mtime <= stamp.stat().st_mtime for source in sources):
        return
    print(
        "Installing Sphinx in .venv. The first time, this takes a few minutes.", file=sys.stderr, flush=True
    )
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable"]
    if subprocess.call([*pip, ".[test]" if with_tests else "."], cwd=ROOT, stdout=sys.stderr):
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
        pytest = [str(PYTHON), "-m", "pytest", "-n", "auto", "--dist", "loadfile"]
        return subprocess.call([*pytest, *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-P", "-m", "sphinx_cli", *(arguments or ["tournament"])])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
