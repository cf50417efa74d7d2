"""Remakes the pictures in docs/report.md from a real tournament. It needs the test extra and chromium.

python tools/report_pictures.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from offline_chromium import launch
from playwright.sync_api import sync_playwright

IMAGES = Path(__file__).resolve().parent.parent / "docs/images"
TOURNAMENT = (
    "tournament --bot master --bot planner --bot greedy --games 60 --duplicate --seed 1 --no-clock --out run"
)


def main() -> None:
    """Play the tournament, write its report, and take the two pictures."""
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH.")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        for command in (TOURNAMENT, "report run --replays 0 --game 1 --analyse"):
            subprocess.run([sys.executable, "-m", "sphinx_cli", *command.split()], cwd=scratch, check=True)
        site = Path(scratch, "run/report").as_uri()
        browser = launch(playwright, chromium)
        page = browser.new_page(viewport={"width": 1160, "height": 790}, reduced_motion="reduce")
        page.goto(f"{site}/replay.html#game=1")
        page.wait_for_selector(".pawn")
        for key in ["Shift+ArrowRight"] * 6 + ["m"]:
            page.keyboard.press(key)
        page.screenshot(
            path=IMAGES / "report-replay.png", clip={"x": 0, "y": 0, "width": 1160, "height": 770}
        )
        page.goto(f"{site}/index.html")
        page.set_viewport_size({"width": 1160, "height": 910})
        page.screenshot(path=IMAGES / "report-standings.png")


if __name__ == "__main__":
    main()
