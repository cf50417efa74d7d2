import sys
from pathlib import Path

import click

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.codec import Damaged
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.transcript import seat_input


@click.command("replay")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("game", type=click.IntRange(min=1), default=1)
@click.option("--seat", type=click.IntRange(min=1), metavar="S", help="Show only what this seat saw.")
@click.option("--protocol", is_flag=True, help="Print exactly what the bot in --seat was sent.")
def command(folder: Path, game: int, seat: int | None, protocol: bool) -> None:
    """Step through game number GAME of the run in DIR."""
    logs = RunFolder(folder)
    record = logs.game(game)
    if seat is None or seat > len(record["seats"]):
        raise InputError("--protocol needs --seat.")
    try:
        sys.stdout.buffer.write(seat_input(logs.run, record, seat))
    except Damaged as damage:
        raise SphinxError(f"{folder}: game {game} is damaged: {damage}.") from None
