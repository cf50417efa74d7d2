"""Master's start-up time and memory (on Linux), and how true its `info win` was in the logs of some runs.

python tools/master_figures.py [DIR]...
"""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median

from sphinx_cli.kit import load_board
from sphinx_cli.opponents.builtin import builtin_command
from sphinx_cli.wire.to_bot import board_line


def start_up_seconds() -> float:
    """From the launch, through `readyok`, to the exit."""
    lines = [
        "sphinx 1",
        "newgame players 2 seat 1 rounds 100 seed 1",
        board_line(load_board()).decode(),
        "isready",
        "quit",
        "",
    ]
    start = time.perf_counter()
    subprocess.run(
        builtin_command("master"), input="\n".join(lines).encode(), capture_output=True, check=True
    )
    return time.perf_counter() - start


def forecasts(folder: Path) -> Iterator[tuple[float, bool]]:
    with (folder / "games.jsonl").open() as log:
        for game in map(json.loads, log):
            for turn in game["turns"]:
                if game["seats"][turn["seat"] - 1] == "master" and len(play := turn["plays"][0]) > 3:
                    yield float(play[3][0].split()[1]), game["result"]["winner"] == turn["seat"]


def main() -> None:
    print(f"start-up: {median(start_up_seconds() for _ in range(9)):.2f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
    for folder in sys.argv[1:]:
        pairs = list(forecasts(Path(folder)))
        for fifth in range(5):
            if band := [pair for pair in pairs if min(int(pair[0] * 5), 4) == fifth]:
                said, won = map(fmean, zip(*band, strict=True))
                print(f"{folder}: said {said:.0%} and won {won:.0%}, in {len(band)} turns")


if __name__ == "__main__":
    main()
