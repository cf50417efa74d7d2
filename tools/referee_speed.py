"""Compares the referee's cost per question with that of another commit, in one run. Use an idle machine.

    python tools/referee_speed.py 07b4a916440c

The commit's referee must run without a compiled library, as that one's does.
"""

import io
import os
import subprocess
import tarfile
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from sphinx_cli.bench.referee import floor_seconds, sphinx_seconds
from sphinx_cli.bench.runs import instant_bot
from sphinx_cli.process import system

ROOT = Path(__file__).resolve().parent.parent


@click.command(help=__doc__)
@click.argument("revision")
@click.option("--games", default=4000, show_default=True, help="Games in each timing.")
@click.option("--repeats", default=7, show_default=True, help="Timings behind each median.")
def main(revision: str, games: int, repeats: int) -> None:
    """Time both in turn, each just after a bare pipe, since a machine's speed drifts."""
    archive = subprocess.check_output(["git", "archive", revision, "sphinx_cli"], cwd=ROOT)
    with TemporaryDirectory() as other, instant_bot() as bot, system.pinned(1):
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(other, filter="data")
        sources = {revision: other, "this checkout": str(ROOT)}
        ratios: dict[str, list[float]] = {name: [] for name in sources}
        for _ in range(repeats):
            for name, source in sources.items():
                os.environ["PYTHONPATH"] = source
                floor = floor_seconds(bot, 20 * games)
                ratios[name].append(sphinx_seconds(bot, games) / floor)
    for name, found in ratios.items():
        print(f"{name}: {median(found):.2f} times the pipe ({min(found):.2f} to {max(found):.2f})")


if __name__ == "__main__":
    main()
