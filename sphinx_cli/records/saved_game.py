"""`saved.json`: a game of `sphinx play` that is not over. docs/play.md is the specification."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Final

import orjson
from attrs import Factory, asdict, frozen

from sphinx_cli import limits
from sphinx_cli.disk import replace_file
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.files.user_folders import state_folder, state_folders
from sphinx_cli.records.codec import Damaged, decode
from sphinx_cli.records.game import Forfeit, Turn
from sphinx_cli.records.run import FORMAT, Run
from sphinx_cli.records.writer import RUNS_FOLDER

SAVED_FILE: Final = "saved.json"
_INDEX: Final = "unfinished"  # in the state folder: a file with the path of each unfinished game


@frozen(kw_only=True)
class SavedGame:
    """The settings of a game that is not over, and its turns so far."""

    format: int = FORMAT
    reminders: bool = True
    ask_all: bool = False
    tutor: bool = False
    help: list[str] = Factory(list)  # the kinds of help that were used, such as hint
    turns: list[Turn] = Factory(list)
    forfeits: list[Forfeit] = Factory(list)


def write_saved(folder: Path, saved: SavedGame) -> None:
    """Replace the saved game in `folder`. Raises SphinxError if it cannot be written."""
    try:
        replace_file(folder / SAVED_FILE, orjson.dumps(asdict(saved, recurse=False)) + b"\n")
    except OSError as error:
        raise SphinxError(
            f"Cannot save the game in {folder}: {error.strerror}. Make room, or fix its permissions; "
            "`sphinx play --continue` then resumes the game where it was last saved."
        ) from None


def read_saved(folder: Path) -> SavedGame:
    """Return the saved game in `folder`. Raises InputError if there is none, or it is damaged."""
    try:
        with (folder / SAVED_FILE).open("rb") as file:
            return decode(file.read(limits.RECORD_BYTES), SavedGame)
    except FileNotFoundError:
        raise InputError(
            f"{folder} holds no unfinished game of `sphinx play`. `sphinx replay` shows a finished one."
        ) from None
    except Damaged as damage:
        raise damaged_save(folder, damage) from None


def damaged_save(folder: Path, damage: Damaged) -> InputError:
    """Return the error for a saved game that cannot be resumed."""
    return InputError(f"{folder / SAVED_FILE} is damaged: {damage}. Restore it from a copy, or delete it.")


def remember(folder: Path, run: Run) -> None:
    """Let `--continue` find the game from any working directory, if the user's state folder allows."""
    with suppress(OSError):
        (state_folder() / _INDEX).mkdir(parents=True, exist_ok=True)
        replace_file(state_folder() / _INDEX / _pointer_name(run), os.fsencode(folder.resolve()))


def forget(folder: Path, run: Run) -> None:
    """Remove the saved game, and what `remember` wrote, once the game is logged."""
    (folder / SAVED_FILE).unlink(missing_ok=True)
    for state in state_folders():
        with suppress(OSError):
            (state / _INDEX / _pointer_name(run)).unlink()


def unfinished_games() -> list[Path]:
    """Return the folders of the user's unfinished games, the one that was saved last first."""
    folders = [path.parent for path in RUNS_FOLDER.glob(f"*/{SAVED_FILE}")]
    for state in state_folders():
        for pointer in (state / _INDEX).glob("*.path"):
            with suppress(OSError):
                folders.append(Path(os.fsdecode(pointer.read_bytes())))
    return newest_first(folders, SAVED_FILE)


def newest_first(folders: list[Path], file_name: str) -> list[Path]:
    """Return each of `folders` that has this file, once, the one whose file changed last first."""
    found: dict[Path, tuple[int, Path]] = {}
    for folder in folders:
        with suppress(OSError, ValueError):  # it was deleted or moved
            found.setdefault(folder.resolve(), ((folder / file_name).stat().st_mtime_ns, folder))
    return [folder for _, folder in sorted(found.values(), reverse=True)]


def _pointer_name(run: Run) -> str:
    # The id comes from a file, and must not choose the path.
    return f"{run.id.encode().hex()[:64]}.path"
