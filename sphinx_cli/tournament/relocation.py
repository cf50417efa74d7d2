"""Finds a run's bots again after the project folder that holds them has been moved or renamed.

A guess here cannot put another program in a bot's place, because its files are compared afterwards.
"""

import os
import re
from pathlib import Path

from attrs import evolve

from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.writer import RUNS_FOLDER


def stored_path(path: str | Path) -> str:
    """Return a path as `run.json` stores it: absolute, and with forward slashes."""
    return Path(path).resolve().as_posix()


def relocated(run: Run, path: Path) -> Run:
    """Return the run as it is played from the folder `path`, with the new place of each moved file."""
    here = stored_path(path)
    moves = _Moves(run, Path(here))
    hidden = dict.fromkeys(item for old in run.hidden for item in (old, moves.apply(old)) if item != here)
    return evolve(
        run,
        bots=tuple(map(moves.of_bot, run.bots)),
        board_file=run.board_file and moves.apply(run.board_file),
        hidden=(*hidden, here),
    )


class _Moves:
    """Pairs of an old folder and the new one that may have taken its place."""

    def __init__(self, run: Run, here: Path) -> None:
        # `hidden` begins with the runs/ of the working directory, and ends with the run's own folder.
        first, last = (Path(run.hidden[index]) if run.hidden else here for index in (0, -1))
        pairs = list(zip(last.parents, here.parents, strict=False))
        if first.name == RUNS_FOLDER.name:
            pairs.append((first.parent, Path.cwd()))
        self._pairs = [(_path_under(old), old, new) for old, new in pairs if old != new and old != old.parent]

    def of_bot(self, bot: Entrant) -> Entrant:
        return evolve(
            bot,
            command=tuple(map(self.apply, bot.command)),
            build=tuple(map(self.apply, bot.build)),
            folder=bot.folder and self.apply(bot.folder),
            readable=tuple(map(self.apply, bot.readable)),
            options={name: self.apply(value) for name, value in bot.options.items()},
            env={name: self.apply(value) for name, value in bot.env.items()},
            files={self.apply(name): digest for name, digest in bot.files.items()},
        )

    def apply(self, text: str) -> str:
        """Return `text` with each absolute path in it that has gone replaced by its new place."""
        for pattern, old, new in self._pairs:
            for found in reversed(list(pattern.finditer(text))):
                # A path from Windows may now be on a system that knows only forward slashes.
                rest = found["rest"].replace("\\", "/") if old.as_posix()[1:2] == ":" else found["rest"]
                if _has_moved(Path(rest.lstrip("/\\")), old, new):
                    text = text[: found.start()] + new.as_posix() + rest + text[found.end() :]
        return text


def _path_under(folder: Path) -> re.Pattern[str]:
    """Return a pattern for a path in `folder`, alone or within a word such as `--weights=PATH`."""
    start = re.escape(folder.as_posix()).replace("/", r"[/\\]")
    return re.compile(rf"(?<![^=:;,\s]){start}(?P<rest>[/\\][^:;]*|(?![^:;\s]))")


def _has_moved(inner: Path, old: Path, new: Path) -> bool:
    """Return whether the outermost part of `old / inner` that is missing exists under `new`."""
    missing = next(
        (part for part in (*reversed(inner.parents), inner) if not os.path.lexists(old / part)), None
    )
    return missing is not None and os.path.lexists(new / missing)
