"""One session of play: begin a run or take it up again, and play until it ends or is stopped."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from attrs import evolve, frozen

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.folder import RUN_FILE, RunFolder
from sphinx_cli.records.run import Run
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.records.writer import RunWriter, make_run_folder, refuse_used_folder
from sphinx_cli.text import plural, printable
from sphinx_cli.tournament.changes import as_it_is_today, require_resumable
from sphinx_cli.tournament.executors.base import Executor
from sphinx_cli.tournament.executors.guard import BotGuard
from sphinx_cli.tournament.executors.selection import executor_for
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.preparation import Field, prepare_board, prepare_bots
from sphinx_cli.tournament.relocation import stored_path
from sphinx_cli.tournament.runner import LogState, Runner
from sphinx_cli.tournament.schedules.sizing import extended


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


def play_run(
    path: Path,
    run: Run,
    options: PlayOptions,
    listener: RunListener,
    pair: Callable[[Sequence[str]], Iterable[Sequence[str]]] | None = None,
    on_start: Callable[[Run], None] | None = None,
) -> None:
    """Finish the run in `path` if there is one, and otherwise begin `run` there and play it.

    `pair` is given the names of the bots that can start, and returns the tables to store; under
    `skip_broken` the other bots are left out. Without `pair` they stay in the run, and forfeit.
    `on_start` is given a new run once it is stored, before its first game.
    """
    if (path / RUN_FILE).exists():
        resume_run(path, options, listener)
        return

    def settle(field: Field) -> Run:
        _refuse_or_warn(field, options, listener, "leave them out" if pair else "let them forfeit")
        if pair is None:
            return evolve(field.run, bots=field.everyone)
        names = [bot.name for bot in field.ready]
        pairings = Pairings.of_names(names, pair(names))
        if not pairings:
            raise InputError(f"No game can be played, with {plural(len(names), 'bot')} able to start.")
        return evolve(field.run, bots=field.ready, pairings=pairings)

    begin_run(path, run, options, listener, settle, on_start)


def begin_run(
    out: Path | None,
    draft: Run,
    options: PlayOptions,
    listener: RunListener,
    settle: Callable[[Field], Run],
    on_start: Callable[[Run], None] | None = None,
) -> Path:
    """Play a new run in `out`, or in a new folder under runs/, and return the folder.

    `settle` learns which of the draft's bots can start, and returns the run to play. Nothing is written
    before that.
    """
    if out:
        refuse_used_folder(out)
    with _executor(draft, options, listener) as executor:
        run = settle(prepare_bots(prepare_board(draft, listener), executor, listener))
        path = make_run_folder(out, run.kind)
        run = evolve(run, hidden=(*run.hidden, stored_path(path)))
        with RunWriter(path, run) as writer, _resume_advice(path, options, listener):
            if on_start:
                on_start(run)
            state = LogState(RunFolder(path))
            Runner(run, state, writer, listener, options.stop_on_forfeits).play(executor)
    return path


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
        _refuse_or_warn(field, options, listener, "let them forfeit their remaining games")
        run = evolve(field.run, bots=field.everyone)
        if wanted != folder.run:
            changes.append(f"Extended to {run.schedule.games:,} games.")
        writer.reopen(" ".join([f"Resumed after {played} games.", *changes]))
        if wanted != folder.run or run.notes != wanted.notes:
            writer.describe(run)
        Runner(run, state, writer, listener, options.stop_on_forfeits).play(executor)


def _executor(run: Run, options: PlayOptions, listener: RunListener) -> Executor:
    inner = executor_for(run.settings, options.concurrency, options.cluster, options.dialogue, listener.warn)
    return BotGuard(inner, listener.warn)


def _refuse_or_warn(field: Field, options: PlayOptions, listener: RunListener, skipping: str) -> None:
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
