"""What has changed between a run's start and its resume: its place, its bots, its board file, and Sphinx."""

from itertools import islice
from pathlib import Path

from attrs import evolve

from sphinx_cli import __version__
from sphinx_cli.entrants.fingerprint import changed_files
from sphinx_cli.entrants.resolve import with_settings
from sphinx_cli.entrants.resuming import bots_for_resume
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import read_board
from sphinx_cli.records.codec import Damaged, decode_game
from sphinx_cli.records.folder import RUN_FILE, RunFolder
from sphinx_cli.records.run import Run
from sphinx_cli.records.verify import verify_game
from sphinx_cli.text import plural, printable
from sphinx_cli.tournament.relocation import relocated


def require_resumable(folder: RunFolder) -> None:
    """Raise InputError if `run.json` cannot start its bots, or has been edited since games were logged."""
    run, where = folder.run, printable(str(folder.path / RUN_FILE))
    for bot in run.bots:
        if not bot.command and not bot.builtin:
            raise InputError(
                f"{where} has no command for {printable(bot.name)}, so no game can be played. "
                "Resume the original run, not a published copy."
            )
        with_settings(bot, {}, {})  # refuses options and variables that cannot be passed on
    for line in islice(folder.lines(), 1):
        try:
            verify_game(run, decode_game(line.data))
        except Damaged as damage:
            raise InputError(
                f"{line} does not follow from {where}: {damage}. Restore whichever of them was edited."
            ) from None


def as_it_is_today(run: Run, path: Path, accept_changes: bool, played: int) -> tuple[Run, list[str]]:
    """Return the run as it is played now from `path`, and a sentence on each change since it began.

    A bot whose code has changed raises InputError. If the change is accepted, the run gains a note.
    """
    run = relocated(run, path)
    if accept_changes and played:
        notes = [
            f"The files of {bot.name} changed after {plural(played, 'game')} of this run. "
            "Both versions count under that name."
            for bot in run.bots
            if changed_files(bot)
        ]
        run = evolve(run, notes=(*run.notes, *notes))
    run, changes = bots_for_resume(run, accept_changes)
    if run.board_file and not _has_same_board(run.board_file, run):
        changes.append(
            f"The board file {printable(run.board_file)} has changed or gone; the run keeps its own copy."
        )
    if run.version != __version__ and any(bot.builtin for bot in run.bots):
        changes.append(
            f"The run began under Sphinx {printable(run.version)}; "
            f"the built-in bots of {__version__} may play differently."
        )
    return run, changes


def _has_same_board(board_file: str, run: Run) -> bool:
    try:
        return read_board(board_file) == run.board
    except InputError:
        return False
