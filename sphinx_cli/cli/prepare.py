"""`sphinx prepare`: solves a board for master."""

from pathlib import Path

import click

from sphinx_cli.cli import train
from sphinx_cli.ui.console.progress import work_progress


@click.command("prepare")
@click.option("--board", "board_file", metavar="FILE", help="The board; by default the classic one.")
@click.option(
    "--train",
    "games",
    type=train.GAME_COUNT,
    metavar="GAMES",
    help="Then train master's network on this board, as `sphinx train --games GAMES` does.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Work everything out afresh into DIR, not into the cache where master looks.",
)
def command(board_file: str | None, games: int | None, out: Path | None) -> None:
    """Prepare the master bot for a board, by solving the game for one player on it.

    Runs and games do this by themselves, except on a very large board. It takes a few seconds on a
    board of the classic size.
    """
    from sphinx_cli.kit.game import load_board
    from sphinx_cli.opponents.master import files, preparation

    board = load_board(board_file)
    if not (out or games) and (files.SHIPPED / files.solution_name(board)).exists():
        click.echo("master comes prepared for this board. For another, give --board FILE.")
        return
    if games:
        train.require_libraries()
    with work_progress(train.SOLVING) as progress:
        if out:
            solution = preparation.solve(
                board, files.make_writable(out) / files.solution_name(board), progress
            )
        else:
            solution = preparation.load_or_solve(board, progress)
    click.echo(f"One player alone needs {solution.turns_from_start:.2f} turns on average.")
    click.echo(f"Solution: {solution.path}")
    if games:
        train.train(solution, games, out)
