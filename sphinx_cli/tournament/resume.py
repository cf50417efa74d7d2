"""An interrupted run: what may have changed since, and finishing it."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from attrs import evolve, frozen

from sphinx_cli import __version__
from sphinx_cli.entrants.fingerprint import changed_files, is_code
from sphinx_cli.entrants.resolve import BrokenBot, refreshed, reread
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.files.board_file import read_board
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.run import Run
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.text import printable, shorten
from sphinx_cli.tournament.executors.selection import executor_for
from sphinx_cli.tournament.runner import RunListener, Runner


@frozen(kw_only=True)
class ResumeOptions:
    concurrency: int | None = None
    cluster: str | None = None
    accept_changes: bool = False
    skip_broken: bool = False


def resume_run(path: Path, options: ResumeOptions, observer: RunListener) -> None:
    folder = RunFolder(path)
    if folder.run.kind == "play":
        raise InputError(
            f"{path} is a game of `sphinx play`. Use `sphinx play --continue {shlex.quote(str(path))}`."
        )
    with RunWriter(path) as writer:
        runner = Runner(folder, writer, observer)
        if not runner.is_complete:
            changes = _report_changes(folder.run, options.accept_changes, observer)
            hidden = (*folder.run.hidden, str(path.absolute()))
            bots = map(reread, folder.run.bots) if options.accept_changes else folder.run.bots
            run = evolve(folder.run, bots=tuple(map(refreshed, bots)), hidden=hidden)
            concurrency = options.concurrency or (None if options.cluster else run.concurrency)
            with (
                executor_for(run.settings, concurrency, options.cluster, False, observer.warn) as executor,
                resume_advice(path, options.cluster, observer),
            ):
                observer.preparing(len(run.bots))
                broken = [str(bot) for bot in executor.prepare(run).values() if isinstance(bot, BrokenBot)]
                if broken and not options.skip_broken:
                    mend = "Mend that, or add --skip-broken to let them forfeit their remaining games."
                    raise InputError("\n".join([*broken, mend]))
                for text in broken:
                    observer.warn(text)
                writer.note_resume(" ".join([f"Resumed after {runner.games_logged} games.", *changes]))
                runner.play(executor, run)
                runner.finish()
        elif folder.finished_games() is None:
            runner.finish()


@contextmanager
def resume_advice(path: Path, cluster: str | None, observer: RunListener) -> Iterator[None]:
    """Whatever stops the run, say how to finish it."""
    command = shlex.join(["sphinx", "resume", str(path), *(["--cluster", cluster] if cluster else [])])
    advice = f"Finished games are kept. To play the rest: {command}"
    try:
        yield
    except KeyboardInterrupt:
        observer.tell(f"Interrupted. {advice}")
        raise
    except InputError:
        raise
    except SphinxError as error:
        raise SphinxError(f"{error}\n{advice}") from None


def _report_changes(run: Run, accepted: bool, observer: RunListener) -> list[str]:
    changed = [(bot, files) for bot in run.bots if (files := changed_files(bot))]
    changes = [
        f"The bot {bot.name} has changed since the run began ({shorten(printable(', '.join(files)), 200)})."
        for bot, files in changed
    ]
    if not accepted and any(is_code(bot, name) for bot, files in changed for name in files):
        mend = "Restore the files, or add --accept-changes to count both versions under one name."
        raise InputError("\n".join([*changes, mend]))
    if run.board_file and not _same_board(run.board_file, run):
        changes.append(f"The board file {run.board_file} has changed or gone; the run keeps its own copy.")
    if run.version != __version__:
        changes.append(
            f"The run began under Sphinx {run.version}; built-in bots of {__version__} may play otherwise."
        )
    for change in changes:
        observer.warn(change)
    return changes


def _same_board(board_file: str, run: Run) -> bool:
    try:
        return read_board(board_file) == run.board
    except InputError:
        return False
