"""One session of play: begin a run or take it up again, and play until it ends or is stopped.

A session copies, builds and greets the bots before it writes anything, so a run that cannot start leaves no
folder. From `run.json` on, a new run and a resumed one are the same: the log says which games are missing,
and a `Runner` has an executor play those. So a session may end at any moment, and the next one goes on from
there.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from attrs import evolve, frozen

from sphinx_cli.entrants.versions import describe_versions, record_finished, recorded
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.process import system
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.folder import RUN_FILE, RunFolder
from sphinx_cli.records.game import Forfeit
from sphinx_cli.records.run import Run
from sphinx_cli.records.writer import RunWriter, make_run_folder, refuse_used_folder
from sphinx_cli.text import plural, printable
from sphinx_cli.tournament.changes import MIXED, as_it_is_today, require_resumable
from sphinx_cli.tournament.executors.base import Executor
from sphinx_cli.tournament.executors.guard import BotGuard
from sphinx_cli.tournament.executors.local import LocalWorkers, check_machine
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.relocation import stored_path
from sphinx_cli.tournament.runner import LogState, Runner
from sphinx_cli.tournament.schedules.sizing import extended
from sphinx_cli.tournament.warm_up import Field, prepare_board, prepare_bots


@frozen(kw_only=True)
class PlayOptions:
    """How a session plays. None of this changes which games a run has."""

    concurrency: int | None = None
    cluster: str | None = None
    accept_changes: bool = False
    skip_broken: bool = False
    stop_on_forfeits: bool = False
    dialogue: bool = False
    resume_command: str | None = None  # what to advise after a stop, in place of `sphinx resume DIR`
    # Is given each game's seats and forfeits, and may raise. It replaces the usual watch for forfeits.
    on_game: Callable[[Sequence[str], Sequence[Forfeit]], None] | None = None


class NewRun:
    """The steps of a new run, inside a `with` block: `warm_up`, then `store`, then `play`.

    Nothing is written until the caller has seen which bots can start, and has settled the run.
    """

    def __init__(self, draft: Run, out: Path | None, options: PlayOptions, listener: RunListener) -> None:
        """The run goes to `out`, or to a new folder under runs/."""
        if out:
            refuse_used_folder(out)
        self._run, self._out, self._options, self._listener = draft, out, options, listener
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        self._executor = self._resources.enter_context(_executor(self._run, self._options, self._listener))
        return self

    def __exit__(self, *error: Any) -> None:
        self._resources.__exit__(*error)

    def warm_up(self) -> Field:
        """Build and greet the draft's bots, and return which of them can start."""
        return prepare_bots(prepare_board(self._run, self._listener), self._executor, self._listener)

    def store(self, run: Run) -> Path:
        """Write the run's description, and return its folder."""
        path = make_run_folder(self._out, run.kind)
        run = _with_versions(run, path, self._listener)
        self._run = evolve(run, hidden=(*run.hidden, stored_path(path)))
        self._writer = self._resources.enter_context(RunWriter(path, self._run))
        self._resources.enter_context(_resume_advice(path, self._options, self._listener))
        return path

    def play(self) -> None:
        """Play all games of the stored run."""
        state = LogState(RunFolder(self._writer.path))
        runner = Runner(
            self._run,
            state,
            self._writer,
            self._listener,
            self._options.stop_on_forfeits,
            self._options.on_game,
        )
        runner.play(self._executor)
        record_finished(self._run)


def play_run(path: Path, run: Run, options: PlayOptions, listener: RunListener) -> None:
    """Finish the run in `path` if there is one, and otherwise begin `run` there and play it."""
    if (path / RUN_FILE).exists():
        resume_run(path, options, listener)
        return
    with NewRun(run, path, options, listener) as new:
        field = new.warm_up()
        refuse_or_warn(field, options, listener, "let them forfeit")
        new.store(evolve(field.run, bots=field.everyone))
        new.play()


def resume_run(
    path: Path,
    options: PlayOptions,
    listener: RunListener,
    games: int | None = None,
    games_per_bot: int | None = None,
) -> None:
    """Play the games that a run's log lacks. Nothing is written to a run that is finished.

    `games` (per table) or `games_per_bot` first extends the run to that total.
    """
    folder = RunFolder(path)
    if folder.run.kind == "play":
        command = quote_command(["sphinx", "play", "--continue", str(path)])
        raise InputError(printable(f"{path} is a game of `sphinx play`. Use `{command}`."))
    is_extended = games is not None or games_per_bot is not None
    if not is_extended and folder.finished_games() is not None and LogState(folder).completes(folder.run):
        return
    with RunWriter(path) as writer:
        folder = RunFolder(path)  # another runner may have extended it before we had the lock
        state, run = LogState(folder), extended(folder.run, games, games_per_bot)
        if state.verdict_at and run != folder.run:
            raise InputError(
                f"The sequential test ended at game {state.verdict_at:,}, and more games would not change "
                "its verdict. Start a new match."
            )
        if not state.completes(run):
            _play_the_rest(folder, run, state, writer, options, listener)
        elif folder.finished_games() is None:
            writer.finish(state.games)


def _play_the_rest(
    folder: RunFolder,
    wanted: Run,
    state: LogState,
    writer: RunWriter,
    options: PlayOptions,
    listener: RunListener,
) -> None:
    require_resumable(folder)
    played = len(state.done)
    run, changes = as_it_is_today(wanted, folder.path, options.accept_changes, played)
    for change in changes:
        listener.warn(change)
    if not options.concurrency and not options.cluster:
        options = evolve(options, concurrency=run.concurrency)
    with _executor(run, options, listener) as executor, _resume_advice(folder.path, options, listener):
        field = prepare_bots(prepare_board(run, listener), executor, listener)
        refuse_or_warn(field, options, listener, "let them forfeit their remaining games")
        run = evolve(field.run, bots=field.everyone)
        if run.kind != "tune":
            run = recorded(run, folder.path, is_mixed=any(note.endswith(MIXED) for note in run.notes))
        if wanted != folder.run:
            changes.append(f"Extended to {run.schedule.games:,} games.")
        writer.reopen(" ".join([f"Resumed after {played} games.", *changes]))
        is_repinned = any(old.copy != new.copy for old, new in zip(wanted.bots, run.bots, strict=True))
        if wanted != folder.run or run.notes != wanted.notes or is_repinned or options.accept_changes:
            writer.describe(run)
        Runner(run, state, writer, listener, options.stop_on_forfeits, options.on_game).play(executor)
        record_finished(run)


def _with_versions(run: Run, path: Path, listener: RunListener) -> Run:
    """Number the copies of a run's bots. Those of a tuning's step belong to the tuning."""
    if run.kind == "tune":
        return run
    run = recorded(run, path)
    if run.kind == "match" and (versions := describe_versions(run.bots)):
        listener.tell(versions)
    return run


def _executor(run: Run, options: PlayOptions, listener: RunListener) -> Executor:
    inner = _local(run, options, listener) if options.cluster is None else _cluster(options, listener)
    return BotGuard(inner, run.settings.sandbox, listener.warn)


def _local(run: Run, options: PlayOptions, listener: RunListener) -> Executor:
    count = 1 if options.dialogue else options.concurrency or system.cores()
    for warning in check_machine(run.settings, count):
        listener.warn(warning)
    if count > system.cores():
        listener.warn(
            f"-j {count} is more than this machine's {plural(system.cores(), 'core')}. "
            "Bots will wait for a core on their own clocks, and may lose on time."
        )
    return LocalWorkers(count, options.dialogue)


def _cluster(options: PlayOptions, listener: RunListener) -> Executor:
    if options.dialogue:
        raise InputError("--dialogue shows games on this machine only. Leave out --cluster.")
    if options.concurrency:
        listener.warn(
            "-j has no effect with --cluster: each Dask worker plays one game for each of its threads."
        )
    from sphinx_cli.tournament.executors.cluster.executor import Cluster

    return Cluster(options.cluster or "", listener.warn)


def refuse_or_warn(field: Field, options: PlayOptions, listener: RunListener, skipping: str) -> None:
    """Raise InputError if a bot cannot start, or under `skip_broken` warn. `skipping` says what that does."""
    problems = [str(bot) for bot in field.broken]
    if problems and not options.skip_broken:
        raise InputError("\n".join([*problems, f"Fix that, or add --skip-broken to {skipping}."]))
    for problem in problems:
        listener.warn(problem)


@contextmanager
def _resume_advice(path: Path, options: PlayOptions, listener: RunListener) -> Iterator[None]:
    """Say how to finish the run, whatever stops it."""
    cluster = ["--cluster", options.cluster] if options.cluster else []
    command = options.resume_command or quote_command(["sphinx", "resume", str(path), *cluster])
    advice = f"Finished games are kept. To play the rest: {printable(command)}"
    try:
        yield
    except KeyboardInterrupt:
        listener.tell(f"Interrupted. {advice}")
        raise
    except InputError:
        raise
    except SphinxError as error:
        raise SphinxError(f"{error}\n{advice}") from None
