"""`sphinx replay`: a logged game, step by step."""

import sys
from pathlib import Path

import click

from sphinx_cli.errors import InputError
from sphinx_cli.play.history import finished_games
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.records.folder import GAMES_FILE, RunFolder
from sphinx_cli.records.saved_game import newest_first
from sphinx_cli.records.transcript import seat_input
from sphinx_cli.records.verify import open_game
from sphinx_cli.records.writer import RUNS_FOLDER
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.ui.console.progress import prepare_master
from sphinx_cli.ui.lines.terminal import can_draw, say, shows_unicode


@click.command("replay")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.argument("game_name", metavar="[GAME]", default="1")
@click.option("--seat", type=click.IntRange(min=1), metavar="S", help="Show only what this seat saw.")
@click.option(
    "--step", type=click.IntRange(min=0), default=0, metavar="N", help="Open the full screen at this step."
)
@click.option("--protocol", is_flag=True, help="Print exactly what the bot in --seat was sent.")
@click.option("--stderr", is_flag=True, help="Print what the bots, or the one in --seat, wrote to stderr.")
@click.option("--plain", is_flag=True, help="Print the game as text, as when piped.")
def command(
    folder: Path | None,
    game_name: str,
    seat: int | None,
    step: int,
    protocol: bool,
    stderr: bool,
    plain: bool,
) -> None:
    """Step through game GAME (by default 1) of the run or the league in DIR; with no DIR, the latest game.

    The arrow keys step forward and back, m goes to the next mistake, 1 to 4 show the game as that seat saw
    it, and q quits.
    """
    if protocol and stderr:
        raise InputError("Give --protocol or --stderr, not both.")
    opened = open_contest(folder).open_game(game_name) if folder else open_game(*_latest_game())
    game = LoggedGame(opened.folder.run, opened.record)
    record = game.record
    if (seat or 0) > len(record["seats"]) or (protocol and not seat):
        seats = ", ".join(f"{number} ({name!r})" for number, name in enumerate(record["seats"], 1))
        problem = f"Game {record['game']} has no seat {seat}" if seat else "--protocol needs --seat"
        raise InputError(f"{problem}. Use one of: {seats}.")
    if step >= len(game.steps):
        raise InputError(f"--step {step}: this game has the steps 0 to {len(game.steps) - 1}.")
    if protocol and seat:
        sys.stdout.buffer.write(seat_input(game.run, record, seat))
        sys.stdout.buffer.flush()
    elif stderr:
        click.echo("\n".join(game.stderr_text(seat)))
    else:
        _show(game, seat, step, plain)


def _latest_game() -> tuple[RunFolder, int]:
    """Return the last game that was logged: by `sphinx play` anywhere, or by any run under `runs/`."""
    for path in newest_first([*finished_games()[:1], *RUNS_FOLDER.glob("*/")], GAMES_FILE):
        if (path / GAMES_FILE).stat().st_size:
            logs = RunFolder(path)
            if number := max((line.game or 0 for line in logs.lines()), default=0):
                return logs, number
    raise InputError(
        "There is no finished game yet. Play one with `sphinx play`, or name the folder of a run."
    )


def _show(game: LoggedGame, seat: int | None, step: int, plain: bool) -> None:
    prepare_master(game.run.board)
    if not plain and can_draw():
        from sphinx_cli.ui.screens.app import run_screen
        from sphinx_cli.ui.screens.replay_screen import ReplayScreen

        run_screen(ReplayScreen(game, seat, step))
    elif plain or not shows_unicode():
        say(*game.as_text(seat))
    else:
        click.echo("\n".join(game.as_text(seat)))
