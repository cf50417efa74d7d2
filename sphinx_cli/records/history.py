"""A player's own records in the state folder: finished games, what their choices cost, and drills.

Each is a file of JSON lines that is only ever appended to, so games in several terminals cannot spoil it.
They outlast the games' folders. docs/play.md is the specification.
"""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Final, Literal, TypeVar

import orjson
from attrs import Factory, asdict, frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.files.user_folders import state_folder
from sphinx_cli.records.codec import Damaged, decode
from sphinx_cli.records.folder import FINISHED_FILE, RunFolder
from sphinx_cli.records.run import FORMAT
from sphinx_cli.records.saved_game import newest_first
from sphinx_cli.records.writer import RUNS_FOLDER


@frozen(kw_only=True)
class PastGame:
    """A finished game."""

    format: int = FORMAT
    folder: str
    level: int | None  # only for one person against one `master`
    result: Literal["won", "lost", "drawn"]  # of the person in the lowest seat
    help: list[str] = Factory(list)
    id: str = ""  # of its run; it may be missing

    @property
    def key(self) -> str:
        """What tells this game from the others."""
        return self.id or self.folder


@frozen(kw_only=True)
class PastMistake:
    """A question that the player answered badly."""

    code: str
    played: str
    loss: float


@frozen(kw_only=True)
class JudgedGame:
    """What the choices of a game's only person cost, in points."""

    format: int = FORMAT
    game: str  # the `key` of its `PastGame`
    date: str  # when it began, in ISO 8601
    players: int
    turns: int  # the person's own
    losses: dict[str, float]  # by kind of decision
    mistakes: list[PastMistake]

    def __attrs_post_init__(self) -> None:
        """Refuse what no graph can show."""
        datetime.fromisoformat(self.date)
        if not all(0 <= loss <= limits.ROUNDS for loss in self.losses.values()):
            raise ValueError("a loss is out of range")


@frozen(kw_only=True)
class DrillNote:
    """A rollout's verdict on a position, or an attempt at it."""

    format: int = FORMAT
    code: str
    time: int  # in seconds since 1970
    outcome: Literal["confirmed", "unclear", "solved", "missed"]


Record = TypeVar("Record", PastGame, JudgedGame, DrillNote)
_FILES: Final[Mapping[type, str]] = {
    PastGame: "history.jsonl",
    JudgedGame: "progress.jsonl",
    DrillNote: "drills.jsonl",
}


def add_record(record: Record) -> None:
    """Append a record, if the user's state folder allows. A game itself is safe in its own folder."""
    with suppress(OSError, orjson.JSONEncodeError):
        line = orjson.dumps(asdict(record), option=orjson.OPT_APPEND_NEWLINE)
        state_folder().mkdir(parents=True, exist_ok=True)
        with (state_folder() / _FILES[type(record)]).open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)


def read_records(kind: type[Record]) -> list[Record]:
    """Return the records of one kind, the oldest first. A line that a crash cut short costs only itself."""
    records, path = [], state_folder() / _FILES[kind]
    with suppress(OSError):
        for line in path.read_bytes().splitlines():
            try:
                records.append(decode(line, kind))
            except Damaged:
                continue
            except InputError:
                raise InputError(
                    f"{path} was written by a newer Sphinx. Upgrade Sphinx to read it."
                ) from None
    return records


def finished_games() -> list[Path]:
    """Return the folders of finished games, in the history or under `runs/`, the latest first."""
    nearby = [
        folder
        for parent in (RUNS_FOLDER, state_folder() / RUNS_FOLDER)
        for folder in newest_first(list(parent.glob("*/")), FINISHED_FILE)
        if _is_play(folder)
    ]
    return newest_first([*nearby, *(Path(game.folder) for game in read_records(PastGame))], FINISHED_FILE)


def _is_play(folder: Path) -> bool:
    try:
        return RunFolder(folder).run.kind == "play"
    except SphinxError:  # a damaged run of bots is no concern of this list
        return False
