"""What happens before the first game: the board is solved, and the bots are built and greeted."""

from collections.abc import Iterator
from functools import partial

from attrs import evolve, frozen

from sphinx_cli.entrants.contents import is_environment
from sphinx_cli.entrants.copies import with_copy
from sphinx_cli.entrants.programs import BrokenBot
from sphinx_cli.entrants.watch import (
    changed_files,
    describe_files,
    files_in_place,
    is_binding,
    is_code,
    network_files,
    path_of,
)
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.tournament.executors.base import Executor
from sphinx_cli.tournament.listener import RunListener


@frozen
class Field:
    """A run's bots, after each has been tried."""

    run: Run
    ready: tuple[Entrant, ...]  # with their fingerprints, and the names that they gave
    broken: list[BrokenBot]

    @property
    def everyone(self) -> tuple[Entrant, ...]:
        """All the run's bots in their order, ready or not."""
        ready = {bot.name: bot for bot in self.ready}
        return tuple(ready.get(bot.name, bot) for bot in self.run.bots)


def prepare_board(run: Run, listener: RunListener) -> Run:
    """Solve the board if master or luck adjustment needs it. Return the run with any note about that."""
    if not run.settings.luck_adjusted and not any(bot.is_master for bot in run.bots):
        return run
    # Imported here, so that other runs do not load master's library or numpy.
    from sphinx_cli.opponents.master.preparation import ensure_prepared

    note = ensure_prepared(run.board, partial(listener.working, "Solving the board, once")).note
    if run.settings.luck_adjusted:
        from sphinx_cli.analysis.luck.events import prepare_luck

        prepare_luck(run.board)
    if note is None:
        return run
    listener.warn(note)
    return run if note in run.notes else evolve(run, notes=(*run.notes, note))


def pinned(bot: Entrant, run: Run) -> Entrant:
    """Return the bot with its copy, and the digests of the files that it uses in place. Raises BrokenBot.

    A bot that has them already, as a resumed one does, keeps them.
    """
    if bot.kind == "folder":
        bot = with_copy(bot, run.settings.sandbox)
    elif not bot.files:
        bot = evolve(bot, files=files_in_place(bot, run.settings.sandbox))
    return evolve(bot, files=network_files(run.board) | bot.files) if bot.is_master else bot


def prepare_bots(run: Run, executor: Executor, listener: RunListener) -> Field:
    """Copy and build every bot, and shake hands with it, wherever it will play."""
    listener.preparing(len(run.bots))
    bots, failures, new = list(run.bots), {}, {bot.name for bot in run.bots if not bot.files}
    for index, bot in enumerate(bots):
        try:
            bots[index] = pinned(bot, run)
        except BrokenBot as error:
            failures[bot.name] = error
    run = evolve(run, bots=tuple(bots))
    results = executor.prepare(_without_schedule(run)) | failures
    ready, broken = [], []
    for bot in run.bots:
        try:
            if isinstance(result := results[bot.name], BrokenBot):
                raise result
            bot = after_handshake(bot, bot.name in new)
        except BrokenBot as error:
            broken.append(error)
            continue
        ready.append(
            evolve(bot, id_name=result.id_name, id_author=result.id_author, buttons=tuple(result.buttons))
        )
        for warning in (*result.warnings, *_past_warnings(bot)):
            listener.warn(f"{bot.name}: {warning}")
    return Field(run, tuple(ready), broken)


def _past_warnings(bot: Entrant) -> Iterator[str]:
    in_place = [name for name in bot.files if not is_environment(path_of(bot, name))]
    if in_place and bot.copy and bot.copy.is_past:
        yield (
            f"It names {describe_files(bot, in_place)} by an absolute path, and so plays with today's "
            "content. Use a relative path, so that each version keeps its own."
        )


def after_handshake(bot: Entrant, is_new: bool) -> Entrant:
    """Return a bot whose digests are new without the data files that it wrote as it started.

    Raises BrokenBot if any other file has changed.
    """
    changed = changed_files(bot)
    own = [name for name in changed if is_new and bot.kind != "builtin" and not is_code(path_of(bot, name))]
    if others := [name for name in changed if name not in own and is_binding(bot, name)]:
        raise BrokenBot(
            bot.name,
            f"It has changed since the run began ({describe_files(bot, others)}). Restore the files, or if "
            "it writes them itself, list them under `writes` in a bot.toml.",
        )
    return evolve(bot, files={name: digest for name, digest in bot.files.items() if name not in own})


def _without_schedule(run: Run) -> Run:
    """Return the run with one table, because its real schedule depends on which bots can start."""
    table = range(run.settings.players)
    return evolve(run, settings=evolve(run.settings, gauntlet=()), pairings=Pairings([table]))
