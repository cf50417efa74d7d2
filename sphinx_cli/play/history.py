"""The user's finished games, their record by level, and the level to play next."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final, Literal

import orjson
from attrs import Factory, asdict, frozen

from sphinx_cli.errors import SphinxError
from sphinx_cli.files.user_folders import state_folder
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.play.seating import level_of
from sphinx_cli.records.codec import Damaged, decode
from sphinx_cli.records.folder import FINISHED_FILE, RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.run import FORMAT, Run
from sphinx_cli.records.saved_game import newest_first
from sphinx_cli.records.writer import RUNS_FOLDER

HISTORY_FILE: Final = "history.jsonl"
_LOSSES_TO_STEP_DOWN: Final = 2


@frozen(kw_only=True)
class PastGame:
    """One line of the history. It outlasts the game's folder."""

    format: int = FORMAT
    folder: str
    level: int | None  # only for one person against one `master`
    result: Literal["won", "lost", "drawn"]  # of the person in the lowest seat
    help: list[str] = Factory(list)


def add_to_history(folder: Path, run: Run, record: GameRecord) -> None:
    """Note a finished game, if the user's state folder allows. The game itself is safe in its own folder."""
    seat = next(seat for seat, player in enumerate(run.bots, 1) if player.kind == "person")
    points = record["result"]["points"][seat - 1]
    game = PastGame(
        folder=folder.resolve().as_posix(),
        level=level_of(run.bots),
        result="won" if points == 1 else "drawn" if points else "lost",
        help=record.get("help", []),
    )
    with suppress(OSError, orjson.JSONEncodeError):
        state_folder().mkdir(parents=True, exist_ok=True)
        with (state_folder() / HISTORY_FILE).open("ab") as file:
            file.write(orjson.dumps(asdict(game), option=orjson.OPT_APPEND_NEWLINE))


def read_history() -> list[PastGame]:
    """Return the finished games, the oldest first. A line that a crash cut short costs only its own game."""
    games = []
    with suppress(OSError):
        for line in (state_folder() / HISTORY_FILE).read_bytes().splitlines():
            with suppress(Damaged):
                games.append(decode(line, PastGame))
    return games


def finished_games() -> list[Path]:
    """Return the folders of finished games that still exist, the latest first.

    They are those of the history, and those that the first release, which kept none, left under `runs/`.
    """
    nearby = [
        folder
        for parent in (RUNS_FOLDER, state_folder() / RUNS_FOLDER)
        for folder in newest_first(list(parent.glob("*/")), FINISHED_FILE)
        if _is_play(folder)
    ]
    return newest_first([*nearby, *(Path(game.folder) for game in read_history())], FINISHED_FILE)


def suggested_level(history: Sequence[PastGame]) -> int:
    """Return the level to play next: one up after a win without help, one down after two losses in a row."""
    games = _counted(history)
    if not games:
        return LEVELS[0]
    last, level = games[-1], games[-1].level or LEVELS[0]
    if last.result == "won" and not last.help:
        return min(level + 1, LEVELS[-1])
    recent = [(game.level, game.result) for game in games[-_LOSSES_TO_STEP_DOWN:]]
    return max(level - 1, LEVELS[0]) if recent == [(level, "lost")] * _LOSSES_TO_STEP_DOWN else level


def results_at(history: Sequence[PastGame], level: int, with_help: bool) -> Counter[str]:
    """Return how many games were `won`, `lost` and `drawn` at one level, either with help or without."""
    return Counter(
        game.result for game in _counted(history) if game.level == level and bool(game.help) == with_help
    )


def record_at(history: Sequence[PastGame], level: int) -> str:
    """Return the record at one level, such as `Level 2: 3 won; with help 1 lost`, or nothing."""
    parts = []
    for title, with_help in (("", False), ("with help ", True)):
        results = results_at(history, level, with_help)
        if results:
            counts = (f"{results[result]} {result}" for result in ("won", "lost", "drawn") if results[result])
            parts.append(title + ", ".join(counts))
    return f"Level {level}: {'; '.join(parts)}" if parts else ""


def _counted(history: Sequence[PastGame]) -> list[PastGame]:
    """A practice game is the second half of a game that has been counted already."""
    return [game for game in history if game.level and "practice" not in game.help]


def _is_play(folder: Path) -> bool:
    try:
        return RunFolder(folder).run.kind == "play"
    except SphinxError:  # a damaged run of bots is no concern of this list
        return False
