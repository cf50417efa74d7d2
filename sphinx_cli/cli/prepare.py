from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

import click

from sphinx_cli.errors import InputError, SphinxError

if TYPE_CHECKING:
    from sphinx_cli.game.board import Board


@click.command("prepare")
@click.option("--board", "board_file", metavar="FILE", help="The board; by default the classic one.")
@click.option(
    "--train",
    "games",
    type=click.IntRange(min=10),
    metavar="GAMES",
    help="Also train a network for this board by self-play; the shipped one had 33600 games.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Work everything out afresh into DIR, not into the cache where master looks.",
)
def command(board_file: str | None, games: int | None, out: Path | None) -> None:
    """Prepare the master bot for a board, by solving the game for one player on it.

    This takes about a minute on a board of the classic size, and much longer on a large one.
    Until then master plays there as planner does.
    """
    from sphinx_cli.kit.game import load_board
    from sphinx_cli.opponents.master import bot, files

    bot.use_one_thread()
    board = load_board(board_file)
    if out is None and (files.SHIPPED / files.file_name("solution", board)).exists():
        click.echo("master comes prepared for this board. For another, give --board FILE.")
        return
    folder = out or files.cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        mend = "Give another --out." if out else "Set XDG_CACHE_HOME to a folder that you can write to."
        raise InputError(f"cannot write to {folder}: {error.strerror}. {mend}") from None
    try:
        _prepare(board, games, folder, afresh=out is not None)
    except MemoryError:
        raise SphinxError(
            "there is not enough memory for this board. Free some, or use a smaller board."
        ) from None


def _prepare(board: "Board", games: int | None, folder: Path, afresh: bool) -> None:
    from contextlib import suppress

    from sphinx_cli.opponents.master.files import file_name
    from sphinx_cli.opponents.master.solution import Solution
    from sphinx_cli.opponents.master.solver import solve
    from sphinx_cli.opponents.master.storage import DamagedFile
    from sphinx_cli.opponents.master.training import train

    def progress(text: str) -> None:
        click.echo(text, err=True)

    path, solution = folder / file_name("solution", board), None
    if not afresh:
        with suppress(DamagedFile):
            solution = Solution.load(board, path)
    if solution is None:
        solution = Solution.of(board, solve(board, progress))
        solution.save(path)
    click.echo(f"One player alone needs {solution.turns_from_start:.2f} turns on average.")
    click.echo(f"Solution: {path}")
    if games:
        path = folder / file_name("network", board)
        train(solution, games, progress).save(path)
        click.echo(f"Network: {path}")
