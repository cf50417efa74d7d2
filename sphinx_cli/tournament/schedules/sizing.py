"""How many games a run has: its first schedule, the limits on that, and extending it later."""

from collections.abc import Iterator
from itertools import chain

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.records.run import Run
from sphinx_cli.records.schedule import Pairings, RoundRobin
from sphinx_cli.text import plural
from sphinx_cli.tournament.config import whole_rotations


def size_warnings(run: Run) -> Iterator[str]:
    """Yield a warning if the run is an enormous round-robin. Raise InputError if it is past a limit."""
    _require_within_limits(run)
    schedule = run.schedule
    if run.settings.games_per_bot or not isinstance(schedule, RoundRobin):
        return
    if schedule.games > limits.ENORMOUS_GAMES and schedule.tables > 1:
        yield (
            f"This round-robin has {schedule.games:,} games: {schedule.games_per_table:,} at each of "
            f"{schedule.tables:,} tables. For a smaller event that is still balanced, press Ctrl-C and use "
            "--games-per-bot N."
        )


def with_pairings(run: Run) -> Run:
    """Return the run with pairings that bring each bot to its `games_per_bot`, if that is set."""
    _require_within_limits(run)
    if not (tables_per_bot := _tables_per_bot(run)):
        return run
    from sphinx_cli.tournament.schedules.balanced import balanced_pairings  # it loads numpy

    earlier = run.pairings or ()
    added = balanced_pairings(len(run.bots), run.settings.players, tables_per_bot, earlier)
    return evolve(run, pairings=Pairings(chain(earlier, added)))


def extended(run: Run, games: int | None, games_per_bot: int | None) -> Run:
    """Return the run with this many games in all, per table or per bot. Earlier games keep their numbers."""
    settings = run.settings
    if games is None and games_per_bot is None:
        return run
    if run.kind not in ("tournament", "match"):
        raise InputError(f"This run belongs to `sphinx {run.kind}`, and cannot be extended here.")
    if settings.games_per_bot:
        total = _new_total("--games-per-bot", "per bot", games_per_bot, settings.games_per_bot)
        return with_pairings(evolve(run, settings=evolve(settings, games_per_bot=total)))
    games = games and whole_rotations(games, settings.players)
    added = _new_total("--games", "per table", games, settings.games_per_table) - settings.games_per_table
    if not added:
        return run
    if len(run.bots) == settings.players:
        # With one table the numbering simply goes on, so the run can stay in format 1.
        run = evolve(run, settings=evolve(settings, games=settings.games + added))
    else:
        run = evolve(run, settings=evolve(settings, extensions=(*settings.extensions, added)))
    _require_within_limits(run)
    return run


def _new_total(flag: str, unit: str, asked: int | None, present: int) -> int:
    if asked is None or asked < present:
        raise InputError(
            f"This run has {plural(present, 'game')} {unit}. To extend it, give {flag} the new total, "
            f"such as {flag} {2 * present}."
        )
    return asked


def _tables_per_bot(run: Run) -> int:
    """Return at how many stored tables each bot must sit; 0 in a round-robin."""
    settings = run.settings
    games_per_table = settings.players if settings.duplicate else 1
    return -(-(settings.games_per_bot or 0) // games_per_table)


def _require_within_limits(run: Run) -> None:
    if tables_per_bot := _tables_per_bot(run):
        if tables_per_bot * len(run.bots) > limits.PAIRINGS * run.settings.players:
            raise InputError(
                f"{run.settings.games_per_bot:,} games for each of {len(run.bots):,} bots need more than the "
                f"limit of {limits.PAIRINGS:,} pairings. Use a smaller --games-per-bot, or --games."
            )
    elif run.schedule.games > limits.GAMES:
        raise InputError(
            f"{run.schedule.games:,} games are more than the limit of {limits.GAMES:,} games. "
            "Use fewer --games, or choose the event's size with --games-per-bot N."
        )
