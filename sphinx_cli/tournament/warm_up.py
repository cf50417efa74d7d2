"""What happens before the first game: the board is solved, and the bots are built and greeted."""

from functools import partial

from attrs import evolve, frozen

from sphinx_cli.entrants.fingerprint import fingerprint
from sphinx_cli.entrants.resolve import BrokenBot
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


def prepare_bots(run: Run, executor: Executor, listener: RunListener) -> Field:
    """Build every bot and shake hands with it, wherever it will play."""
    listener.preparing(len(run.bots))
    results = executor.prepare(_without_schedule(run))
    ready, broken = [], []
    for bot in run.bots:
        try:
            if isinstance(result := results[bot.name], BrokenBot):
                raise result
            # A resumed bot is still held to the files that it began with.
            files = bot.files or fingerprint(bot, confined=run.settings.sandbox)
        except BrokenBot as error:
            broken.append(error)
            continue
        greeted = evolve(
            bot, id_name=result.id_name, id_author=result.id_author, buttons=tuple(result.buttons)
        )
        ready.append(evolve(greeted, files=files))
        for warning in result.warnings:
            listener.warn(f"{bot.name}: {warning}")
    return Field(run, tuple(ready), broken)


def _without_schedule(run: Run) -> Run:
    """Return the run with one table, because its real schedule depends on which bots can start."""
    table = range(run.settings.players)
    return evolve(run, settings=evolve(run.settings, gauntlet=()), pairings=Pairings([table]))
