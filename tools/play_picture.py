"""Makes docs/images/play.png: plays `sphinx play` in a real terminal and photographs the screen.

Needs the `test` extra, Chromium and the font DejaVu Sans Mono. Run: python tools/play_picture.py
"""

import html
import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pexpect  # type: ignore[import-untyped]
import pyte
from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "play.png"
CELL_WIDTH, CELL_HEIGHT, MARGIN = 12, 23, 16
BACKGROUND, FOREGROUND = "16181d", "d8dce2"
KEYBOARD_MODES = re.compile(r"\x1b\[(?:[<>][0-9]*u|\?[0-9]+\$p)")  # pyte would print these
KEYS = {"ENTER": "\r", "DOWN": "\x1b[B", "RIGHT": "\x1b[C", "TAB": "\t"}
REST_SECONDS = 3


def screen_after(arguments: list[str], steps: list[str], columns: int, rows: int, folder: str) -> pyte.Screen:
    """Return the screen of a game after each of `steps` has been sent to it as keys."""
    screen = pyte.Screen(columns, rows)
    stream = pyte.Stream(screen)
    environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "LC_ALL")}
    environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "XDG_STATE_HOME": folder}
    with pexpect.spawn(
        sys.executable,
        ["-m", "sphinx_cli", "play", *arguments],
        cwd=folder,
        env=environment,
        dimensions=(rows, columns),
        encoding="utf-8",
    ) as game:
        for keys in ["", *steps]:
            game.send(keys)
            # The bots have played when the screen is at rest and asks for a key.
            while True:
                try:
                    stream.feed(KEYBOARD_MODES.sub("", game.read_nonblocking(1 << 16, timeout=REST_SECONDS)))
                except pexpect.TIMEOUT:
                    if any("Enter" in line for line in screen.display):
                        break
    return screen


def page_of(screen: pyte.Screen) -> str:
    """Return a web page of the screen, on which every character has a box of its own."""
    cells = []
    for row in range(screen.lines):
        for column in range(screen.columns):
            char = screen.buffer[row][column]
            ink = FOREGROUND if char.fg == "default" else char.fg
            paper = BACKGROUND if char.bg == "default" else char.bg
            if char.reverse:
                ink, paper = paper, ink
            cells.append(
                f'<div style="left:{MARGIN + column * CELL_WIDTH}px;top:{MARGIN + row * CELL_HEIGHT}px;'
                f'color:#{ink};background:#{paper};font-weight:{700 if char.bold else 400}">'
                f"{html.escape(char.data)}</div>"
            )
    return (
        f"<meta charset=utf-8><style>body{{background:#{BACKGROUND};overflow:hidden}}"
        f"div{{position:absolute;width:{CELL_WIDTH}px;font:20px/{CELL_HEIGHT}px 'DejaVu Sans Mono';"
        f"height:{CELL_HEIGHT}px}}</style>{''.join(cells)}"
    )


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--to", "picture", type=click.Path(path_type=Path), default=PICTURE, help="The PNG file.")
@click.option("--size", type=(int, int), default=(128, 36), help="Columns and rows.")
@click.option(
    "--type",
    "typed",
    default="+5 +4 g1 swap g2 e1,ENTER,to 41,ENTER,ENTER,ENTER,DOWN",
    help=f"What to type, with commas between the parts. {', '.join(KEYS)} are keys.",
)
@click.argument("arguments", nargs=-1)
def main(picture: Path, size: tuple[int, int], typed: str, arguments: tuple[str, ...]) -> None:
    """Photograph `sphinx play ARGUMENTS`."""
    browser_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser_path is None:
        raise click.ClickException("Chromium takes the picture. Install it, and try again.")
    steps = "".join(KEYS.get(part, part) for part in typed.split(",")).splitlines(keepends=True)
    with TemporaryDirectory() as folder:
        screen = screen_after(list(arguments or ("--seed", "3")), steps, *size, folder)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=browser_path) as browser:
        page = browser.new_page(
            viewport={
                "width": size[0] * CELL_WIDTH + 2 * MARGIN,
                "height": size[1] * CELL_HEIGHT + 2 * MARGIN,
            }
        )
        page.set_content(page_of(screen))
        page.screenshot(path=picture)
    click.echo(f"Wrote {picture}")


if __name__ == "__main__":
    main()
