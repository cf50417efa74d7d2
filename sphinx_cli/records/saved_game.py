"""`saved.json`: a game of `sphinx play` that is not over. docs/play.md is the specification."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Final

import orjson
from attrs import Factory, asdict, frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.process import system
from sphinx_cli.records.codec import Damaged, decode
from sphinx_cli.records.game import Forfeit, Turn
from sphinx_cli.records.run import FORMAT, Run
from sphinx_cli.records.writer import RUNS_FOLDER, replace_file

SAVED_FILE: Final = "saved.json"


@frozen(kw_only=True)
class SavedGame:
    format: int = FORMAT
    reminders: bool = True
    ask_all: bool = False
    turns: list[Turn] = Factory(list)
    forfeits: list[Forfeit] = Factory(list)


def write_saved(folder: Path, saved: SavedGame) -> None:
    try:
        replace_file(folder / SAVED_FILE, orjson.dumps(asdict(saved, recurse=False)) + b"\n")
    except OSError as error:
        raise SphinxError(
            f"Cannot save the game in {folder}: {error.strerror}. Make room, or mend its permissions; "
            "`sphinx play --continue` then takes the game up where it was last saved."
        ) from None


def read_saved(folder: Path) -> SavedGame:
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
    return InputError(f"{folder / SAVED_FILE} is damaged: {damage}. Restore it from a copy, or delete it.")


def remember(folder: Path, run: Run) -> None:
    """Let `--continue` find the game from any working directory, if the user's state folder allows."""
    with suppress(OSError):
        _index().mkdir(parents=True, exist_ok=True)
        replace_file(_pointer(run), os.fsencode(folder.resolve()))


def forget(folder: Path, run: Run) -> None:
    (folder / SAVED_FILE).unlink(missing_ok=True)
    with suppress(OSError):
        _pointer(run).unlink()


def latest_unfinished() -> Path | None:
    folders = [path.parent for path in RUNS_FOLDER.glob(f"*/{SAVED_FILE}")]
    for pointer in _index().glob("*.path"):
        with suppress(OSError):
            folders.append(Path(os.fsdecode(pointer.read_bytes())))
    saved_at = {}
    for folder in folders:
        with suppress(OSError, ValueError):  # it was deleted or moved
            saved_at[folder] = (folder / SAVED_FILE).stat().st_mtime_ns
    return max(saved_at, key=saved_at.__getitem__, default=None)


def _index() -> Path:
    return system.user_folder("state") / "unfinished"


def _pointer(run: Run) -> Path:
    # The id comes from a file, and must not choose the path.
    return _index() / f"{run.id.encode().hex()[:64]}.path"
