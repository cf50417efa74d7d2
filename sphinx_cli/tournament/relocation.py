"""Finds a run's bots again after the project folder that holds them has been moved or renamed.

A guess here cannot put another program in a bot's place, because its files are compared afterwards.
"""

import os
import re
from pathlib import Path, PureWindowsPath

from attrs import evolve

from sphinx_cli.records.run import Run
from sphinx_cli.records.writer import RUNS_FOLDER


def stored_path(path: str | Path) -> str:
    """Return a path as `run.json` stores it: absolute, and with forward slashes."""
    return Path(path).resolve().as_posix()


def relocated(run: Run, path: Path) -> Run:
    """Return the run as it is played from the folder `path`, with the new place of each moved file."""
    here = stored_path(path)
    moves = _possible_moves(run, Path(here))

    def moved(text: str) -> str:
        for move in moves:
            text = move.apply(text)
        return text

    bots = [
        evolve(
            bot,
            command=tuple(map(moved, bot.command)),
            build=tuple(map(moved, bot.build)),
            folder=bot.folder and moved(bot.folder),
            copy=bot.copy and evolve(bot.copy, store=bot.copy.store and moved(bot.copy.store)),
            readable=tuple(map(moved, bot.readable)),
            options={name: moved(value) for name, value in bot.options.items()},
            env={name: moved(value) for name, value in bot.env.items()},
            files={moved(name): digest for name, digest in bot.files.items()},
        )
        for bot in run.bots
    ]
    hidden = dict.fromkeys(item for old in run.hidden for item in (old, moved(old)) if item != here)
    board_file = run.board_file and moved(run.board_file)
    return evolve(run, bots=tuple(bots), board_file=board_file, hidden=(*hidden, here))


class _Move:
    """An old folder, and a new one that may have taken its place."""

    def __init__(self, old: Path, new: Path, holds_the_run: bool) -> None:
        """`holds_the_run` says that the run lies in `new` just where it lay in `old`."""
        self._old, self._new = old, new
        self._moved_whole = holds_the_run and not os.path.lexists(old)
        start = re.escape(old.as_posix()).replace("/", r"[/\\]")
        # A path in the old folder, alone or within a word such as `--weights=PATH`.
        self._pattern = re.compile(rf"(?<![^=:;,\s]){start}(?P<rest>[/\\][^:;]*|(?![^:;\s]))")

    def apply(self, text: str) -> str:
        """Return `text` with each path in the old folder that has moved replaced by its new place."""
        return self._pattern.sub(self._new_place, text)

    def _new_place(self, found: re.Match[str]) -> str:
        # A path from Windows may now be on a system that knows only forward slashes.
        rest = found["rest"].replace("\\", "/") if PureWindowsPath(self._old).drive else found["rest"]
        has_moved = self._moved_whole or self._has_moved(Path(rest.lstrip("/\\")))
        return self._new.as_posix() + rest if has_moved else found[0]

    def _has_moved(self, inner: Path) -> bool:
        """Return whether the outermost part of `inner` that the old folder lacks is in the new one."""
        parts = [*reversed(inner.parents[:-1]), inner]
        missing = next((part for part in parts if not os.path.lexists(self._old / part)), None)
        return missing is not None and os.path.lexists(self._new / missing)


def _possible_moves(run: Run, here: Path) -> list[_Move]:
    """Return a move for each folder above the run, the innermost first, and for the working directory."""
    if not run.hidden:
        return []
    # `hidden` begins with the runs/ of the working directory, and ends with the run's own folder.
    runs, before = Path(run.hidden[0]), Path(run.hidden[-1])
    moves = [
        _Move(old, new, before.relative_to(old) == here.relative_to(new))
        for old, new in zip(before.parents[:-1], here.parents, strict=False)
        if old != new
    ]
    if runs.name == RUNS_FOLDER.name and runs.parent.name:
        moves.append(_Move(runs.parent, Path.cwd(), holds_the_run=False))
    return moves
