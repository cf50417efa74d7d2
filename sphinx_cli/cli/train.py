"""`sphinx train`: trains master's network by self-play."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Final

import click

from sphinx_cli import limits
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.ui.console.progress import RunProgress, work_progress

if TYPE_CHECKING:
    from sphinx_cli.opponents.master.solution import Solution

GAME_COUNT: Final = click.IntRange(10, limits.GAMES)
SOLVING: Final = "Solving the board"
DEFAULT_SEED: Final = "training"


@click.command("train")
@click.option("--games", type=GAME_COUNT, default=100_000, show_default=True, help="The games of self-play.")
@click.option("--board", "board_file", metavar="FILE", help="The board; by default the classic one.")
@click.option("--seed", default=DEFAULT_SEED, metavar="TEXT", help="Other seeds give other games.")
@click.option(
    "--from-scratch", is_flag=True, help="Start from the network for any board, not this board's own."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the network into DIR, not into the cache where master looks.",
)
def command(games: int, board_file: str | None, seed: str, from_scratch: bool, out: Path | None) -> None:
    """Train the master bot's network by self-play.

    Interrupt it at any time; the same command resumes. It needs the extra `train`.
    """
    from sphinx_cli.kit.game import load_board
    from sphinx_cli.opponents.master.preparation import load_or_solve

    board = load_board(board_file)
    require_libraries()
    with work_progress(SOLVING) as progress:
        solution = load_or_solve(board, progress)
    train(solution, games, out, seed, from_scratch)


def require_libraries() -> None:
    """Raise InputError unless the libraries that fit a network are installed."""
    if not (find_spec("jax") and find_spec("optax")):
        raise InputError('training needs JAX and Optax. In a clone of Sphinx, run: pip install ".[train]"')


def train(
    solution: "Solution", games: int, out: Path | None, seed: str = DEFAULT_SEED, from_scratch: bool = False
) -> None:
    """Run or resume a course of training, with progress on stderr, and print its result."""
    from sphinx_cli.opponents.master import files
    from sphinx_cli.opponents.master.training.course import Course

    course = Course(solution, files.make_writable(out), seed, from_scratch)
    if course.work_folder.exists():
        click.echo(f"Resuming from {course.work_folder}", err=True)
    try:
        with RunProgress() as progress:
            result = course.run(games, lambda doing, done: progress.working(doing.capitalize(), done, games))
    except KeyboardInterrupt:
        click.echo("Interrupted. The same command resumes the training.", err=True)
        raise
    except MemoryError:
        raise SphinxError(
            "there is not enough memory to train. Free some; the same command resumes."
        ) from None
    except OSError as error:
        raise SphinxError(f"cannot write to {course.work_folder}: {error.strerror}.") from None
    click.echo(
        f"The new network scored {result.score:.1%} ± {result.margin:.1%} "
        f"against the one that it started from, in {result.games:,} games."
    )
    if result.path is None:
        click.echo("That is clearly weaker, so it was not kept. Train on more games.")
        return
    click.echo(f"Network: {result.path}")
    if not out:
        click.echo("master now plays with it on this board. Delete the file to go back.")
