"""Lets a game count only if its bots are still the ones that the run began with.

A folder bot plays from a copy, which the guard holds for the length of the run. Files that a bot uses in
place can change under it. So a finished game is held back until the dates of those files have been checked.
One check serves all games of the last few hundredths of a second, and so costs next to nothing.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Final, Self

from attrs import evolve

from sphinx_cli.entrants.copies import Workspaces
from sphinx_cli.entrants.file_kinds import shebang
from sphinx_cli.entrants.programs import BrokenBot, is_installed, is_path
from sphinx_cli.entrants.watch import (
    changed_files,
    describe_files,
    is_binding,
    is_code,
    path_of,
    signature_paths,
)
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.text import printable
from sphinx_cli.tournament.changes import data_warning, restore_or_accept
from sphinx_cli.tournament.executors.base import Backlog, Executor, Finished, Readiness

_CHECK_SECONDS: Final = 0.025
_PLAY_PER_CHECK: Final = 100  # so that checking many files takes at most a hundredth of the time
_OWN_FILE_ADVICE: Final = (
    "If the bot writes that file itself, end its name in .log, or list it under `writes` in a bot.toml."
)


class BotGuard:
    """An `Executor` that passes on another's games, and raises SphinxError when a bot has changed."""

    def __init__(self, executor: Executor, confined: bool, warn: Callable[[str], None]) -> None:
        self._executor = executor
        self._confined = confined
        self._warn = warn
        self._workspaces = Workspaces(confined)
        self._resources = ExitStack()
        self._watched: dict[tuple[str, str], _WatchedFile] = {}  # by the names of the bot and the file
        self._needed: dict[str, str] = {}  # paths that must stay, each with the name of a bot that needs it

    def __enter__(self) -> Self:
        self._resources.enter_context(self._workspaces)
        self._resources.callback(self._report_writes)
        self._resources.enter_context(self._executor)
        return self

    def __exit__(self, *error: Any) -> None:
        self._resources.__exit__(*error)

    def prepare(self, run: Run) -> dict[str, Readiness]:
        """Build every bot and shake hands with it, and return how each did."""
        for bot in filter(lambda bot: bot.copy, run.bots):
            with suppress(BrokenBot):  # the executor says why
                self._workspaces.of(bot)
        results = self._executor.prepare(run)
        self._watched = {(bot.name, name): _WatchedFile(bot, name) for bot in run.bots for name in bot.files}
        return results

    def play(self, run: Run, backlog: Backlog) -> Iterator[Finished | None]:
        """Yield each game once the bots' files have been checked, and None now and then."""
        kept = {(bot.name, name) for bot in run.bots for name in bot.files}
        self._watched = {key: file for key, file in self._watched.items() if key in kept}
        self._needed = {
            path: bot.name for bot in run.bots for path in self._needs(bot) if os.path.exists(path)
        }
        return (
            self._checked(run, backlog)
            if self._watched or self._needed
            else self._executor.play(run, backlog)
        )

    def _checked(self, run: Run, backlog: Backlog) -> Iterator[Finished | None]:
        held: list[Finished] = []
        next_check = 0.0
        while True:
            for game in self._executor.play(run, backlog):
                if game:
                    held.append(game)
                else:
                    yield None
                if held and not backlog.paused and (started := time.monotonic()) >= next_check:
                    backlog.paused = self._is_in_doubt()
                    next_check = started + max(_CHECK_SECONDS, _PLAY_PER_CHECK * (time.monotonic() - started))
                    if not backlog.paused:
                        yield from held
                        held.clear()
            if not (self._is_in_doubt() or backlog.paused):
                yield from held
                return
            # The files are as they were, but a process may have started from something else in between.
            # Workers start new processes for a new `Run` object.
            backlog.put_back([game.game for game in held])
            run, held, backlog.paused = evolve(run), [], False

    def _is_in_doubt(self) -> bool:
        """Raise SphinxError if a bot has changed. Return whether one may have, for a moment."""
        for needed, name in self._needed.items():
            if not os.path.exists(needed):
                raise SphinxError(
                    printable(f"The bot {name} needs {needed}, which has gone during the run. ")
                    + "No game that it played since was logged."
                )
        is_in_doubt = False
        for key, file in [(key, file) for key, file in self._watched.items() if file.was_touched()]:
            bot, name, path = file.bot, file.name, path_of(file.bot, file.name)
            is_changed = file.lost_permission or bool(changed_files(bot, [name]))
            if is_changed and is_binding(bot, name):
                is_data = bot.kind != "builtin" and path.is_file() and not is_code(path)
                raise SphinxError(
                    f"The bot {bot.name} has changed during the run ({describe_files(bot, [name])}). "
                    f"No game that it played after the change was logged.\n{restore_or_accept([bot])}"
                    + (f"\n{_OWN_FILE_ADVICE}" if is_data else "")
                )
            if is_changed:
                self._warn(data_warning(bot, [name]))
                del self._watched[key]
            # Only once, or a bot that saves the same file in each game would be played for ever.
            is_in_doubt |= file.touches == 1 and is_binding(bot, name)
        return is_in_doubt

    def _needs(self, bot: Entrant) -> Iterable[str]:
        """A program elsewhere, such as the interpreter, may be upgraded, but it must stay in place."""
        folders = [bot.folder] if bot.folder and not self._confined else []
        if bot.copy:
            try:
                workspace = self._workspaces.of(bot)
                folders = [str(workspace.root), *(folders if workspace.needs_origin() else [])]
                bot = workspace.placed()
            except InputError:
                return []  # a broken bot may be left in the run, to forfeit its games
        if bot.kind == "builtin" or not bot.command:
            return []
        programs = filter(is_path, [bot.command[0], *shebang(Path(bot.command[0]))[:1]])
        return [*folders, *(path for path in programs if not self._confined or is_installed(Path(path)))]

    def _report_writes(self) -> None:
        for warning in self._workspaces.warnings():
            self._warn(warning)


class _WatchedFile:
    """What the file system says of a file. That differs after any write, also of the same content."""

    def __init__(self, bot: Entrant, name: str) -> None:
        self.bot, self.name, self.touches = bot, name, 0
        self._paths = signature_paths(bot, name)
        self._signature = self._read()
        self._permissions = self._allowed()

    @property
    def lost_permission(self) -> bool:
        return not self._permissions <= self._allowed()

    def was_touched(self) -> bool:
        old, self._signature = self._signature, self._read()
        self.touches += old != self._signature
        return old != self._signature

    def _allowed(self) -> set[int]:
        return {mode for mode in (os.R_OK, os.X_OK) if os.access(self._paths[0], mode)}

    def _read(self) -> list[tuple[int, ...]]:
        try:
            statuses = map(os.stat, self._paths)
            return [(item.st_ino, item.st_size, item.st_mtime_ns, item.st_ctime_ns) for item in statuses]
        except OSError:
            return []
