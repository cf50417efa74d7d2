"""Prepares `master`, who plays, hints and judges, for a board."""

from functools import partial

from sphinx_cli.errors import InputError
from sphinx_cli.game.board import Board
from sphinx_cli.opponents.master.preparation import ensure_prepared
from sphinx_cli.ui.console.progress import RunProgress


def prepare_master(board: Board) -> str | None:
    """Prepare master with a progress bar, if that is still to do. Returns why it cannot be done, or None."""
    with RunProgress() as progress:
        try:
            return ensure_prepared(board, partial(progress.working, "Preparing master for this board")).note
        except InputError as error:  # a game or a replay can do without it
            return str(error)
