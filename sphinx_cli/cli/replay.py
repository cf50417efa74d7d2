import sys
from pathlib import Path

import click

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.codec import Damaged
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.run import Run
from sphinx_cli.records.saved_game import SAVED_FILE
from sphinx_cli.records.transcript import seat_input
from sphinx_cli.records.verify import verify_game


@click.command("replay")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("game", type=click.IntRange(min=1), default=1)
@click.option("--seat", type=click.IntRange(min=1), metavar="S", help="Show only what this seat saw.")
@click.option("--protocol", is_flag=True, help="Print exactly what the bot in --seat was sent.")
@click.option("--stderr", is_flag=True, help="Print what the bots, or the one in --seat, wrote to stderr.")
@click.option("--plain", is_flag=True, help="Print the game as text, as when piped.")
def command(folder: Path, game: int, seat: int | None, protocol: bool, stderr: bool, plain: bool) -> None:
    """Step through game number GAME (by default 1) of the run in DIR.

    The arrow keys step forward and back, 1 to 4 show the game as that seat saw it, and q quits.
    """
    if protocol and stderr:
        raise InputError("Give --protocol or --stderr, not both.")
    logs = RunFolder(folder)
    if (folder / SAVED_FILE).exists() and not any(logs.lines()):
        raise InputError(
            f"The game in {folder} is not over. Finish it with `sphinx play --continue {folder}`."
        )
    record = logs.game(game)
    if (seat or 0) > len(record["seats"]) or (protocol and not seat):
        seats = ", ".join(f"{number} ({name!r})" for number, name in enumerate(record["seats"], 1))
        problem = f"Game {game} has no seat {seat}" if seat else "--protocol needs --seat"
        raise InputError(f"{problem}. Use one of: {seats}.")
    try:
        verify_game(logs.run, record)
    except Damaged as damage:
        raise SphinxError(
            f"{folder}: game {game} is damaged: {damage}. Restore the log from a copy; "
            "`sphinx verify` checks all its games."
        ) from None
    if protocol and seat:
        sys.stdout.buffer.write(seat_input(logs.run, record, seat))
        sys.stdout.buffer.flush()
    else:
        _show(logs.run, record, seat, stderr, plain)


def _show(run: Run, record: GameRecord, seat: int | None, stderr: bool, plain: bool) -> None:
    from sphinx_cli.ui.play.plain import say
    from sphinx_cli.ui.replay.screen import ReplayScreen
    from sphinx_cli.ui.replay.steps import LoggedGame
    from sphinx_cli.ui.widgets import terminal

    game = LoggedGame(run, record)
    if stderr:
        click.echo("\n".join(game.stderr_text(seat)))
    elif plain:
        say(*game.as_text(seat))
    elif terminal.can_draw():
        ReplayScreen(game, seat).run()
    else:
        click.echo("\n".join(game.as_text(seat)))
