"""Starts and finishes the runs of a league. Each has the next number, and the seed that follows from it.

Everything here is called by the league's sole player, while other commands may still change its record.
"""

import shutil
from collections.abc import Sequence

from attrs import evolve

from sphinx_cli.errors import InputError
from sphinx_cli.league.confining import require_leave_to_run
from sphinx_cli.league.editing import editing, save
from sphinx_cli.league.entries import private_paths
from sphinx_cli.records.folder import GAMES_FILE
from sphinx_cli.records.league import Appeal, RunEntry, schedule_digest
from sphinx_cli.records.league_folder import LEAGUE_FILE, League, Stage
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.records.secret import run_seed
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import NewRun, PlayOptions, refuse_or_warn, resume_run


def require_field(league: League, needed: int, what: str) -> None:
    """Raise InputError if the league has fewer than `needed` entries in play. `what` needs them."""
    if (count := len(league.playing)) < needed:
        raise InputError(
            f"{what} needs {needed} working entries, and {league.path} has {count}. "
            "`sphinx league add` adds more."
        )


def new_run(league: League, bots: Sequence[Entrant], settings: Settings) -> Run:
    """Return the description of the league's next run, without pairings."""
    return Run(
        kind="league",
        seed=next_seed(league),
        settings=settings,
        layout=league.record.layout,
        bots=tuple(bots),
        hidden=private_paths(league),
    )


def next_seed(league: League) -> str:
    """Return the seed of the league's next run."""
    return run_seed(league.secret(), len(league.record.runs) + 1)


def next_run(league: League, draft: Run, options: PlayOptions, listener: RunListener) -> NewRun:
    """Return the steps of the league's next run. `list_run` stores it."""
    require_leave_to_run(league)
    path = league.run_path(len(league.record.runs) + 1)
    if path.exists():
        if (path / GAMES_FILE).exists() and (path / GAMES_FILE).stat().st_size:
            raise InputError(
                f"{path} holds games that {LEAGUE_FILE} does not list. Their deals must not be used again. "
                f"Restore the {LEAGUE_FILE} that lists them."
            )
        shutil.rmtree(path)  # a command was killed before its first game
    return NewRun(draft, path, _with_defaults(league, options), listener)


def entry_for(
    league: League,
    versions: dict[str, int],
    *,
    games_per_bot: int | None = None,
    final: bool = False,
    continues: int | None = None,
    appeal: Appeal | None = None,
) -> RunEntry:
    """Return the league's note of its next run. `list_run` completes it."""
    return RunEntry(
        number=len(league.record.runs) + 1,
        versions=versions,
        schedule_digest="",
        games_per_bot=games_per_bot,
        final=final,
        continues=continues,
        appeal=appeal,
    )


def list_run(league: League, new: NewRun, run: Run, entry: RunEntry, listener: RunListener) -> None:
    """Store a run, and add it to the record as that is now. `league` itself is left as it was read."""
    with editing(league.path, tell=listener.tell) as latest:
        new.store(run)
        latest.record.runs.append(evolve(entry, schedule_digest=schedule_digest(run)))
        save(latest)


def play_whole_field(
    league: League, run: Run, entry: RunEntry, options: PlayOptions, listener: RunListener
) -> None:
    """Play a run that cannot do without any of its bots, such as a final."""
    with next_run(league, run, options, listener) as new:
        field = new.warm_up()
        refuse_or_warn(field, options, listener, "let them forfeit")
        list_run(league, new, evolve(field.run, bots=field.everyone), entry, listener)
        new.play()


def can_resume(league: League, run: Stage) -> bool:
    """Return whether a run is unfinished, with its bots still in play and under the league's confinement."""
    if run.finished or run.folder.run.settings.sandbox != league.record.settings.sandbox:
        return False
    if run.appeal:  # it is played by the versions of that time
        return run.disqualified.isdisjoint(run.versions)
    return all(map(run.is_current, run.versions))


def finish_run(league: League, run: Stage, options: PlayOptions, listener: RunListener) -> None:
    """Play the games that an interrupted run lacks."""
    require_leave_to_run(league)
    if league.record.settings.sandbox and not run.folder.run.settings.sandbox:
        raise InputError(
            f"Run {run.number} had no sandbox, so it can only be completed without one. Restore its log from "
            "a copy, or add --no-sandbox, and confine the league again afterwards with --sandbox."
        )
    resume_run(run.folder.path, _with_defaults(league, options), listener)


def _with_defaults(league: League, options: PlayOptions) -> PlayOptions:
    cluster = options.cluster or league.record.cluster
    return evolve(options, cluster=cluster, concurrency=options.concurrency or league.record.concurrency)
