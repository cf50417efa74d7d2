"""Starts and finishes the runs of a league. Each has the next number, and the seed that follows from it."""

import shutil
from collections.abc import Sequence

from attrs import evolve

from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import save
from sphinx_cli.league.entries import private_paths
from sphinx_cli.records.folder import GAMES_FILE
from sphinx_cli.records.league import RunEntry, schedule_digest
from sphinx_cli.records.league_folder import LEAGUE_FILE, League, Stage
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.records.secret import run_seed
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import NewRun, PlayOptions, resume_run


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
        seed=run_seed(league.secret(), len(league.record.runs) + 1),
        settings=settings,
        layout=league.record.layout,
        bots=tuple(bots),
        hidden=private_paths(league),
    )


def next_run(league: League, draft: Run, options: PlayOptions, listener: RunListener) -> NewRun:
    """Return the steps of the league's next run. `play_listed` stores and plays it."""
    path = league.run_path(len(league.record.runs) + 1)
    if path.exists():
        if (path / GAMES_FILE).exists() and (path / GAMES_FILE).stat().st_size:
            raise InputError(
                f"{path} holds games that {LEAGUE_FILE} does not list. Their deals must not be used again. "
                f"Restore the {LEAGUE_FILE} that lists them."
            )
        shutil.rmtree(path)  # a command was killed before its first game
    return NewRun(draft, path, _with_defaults(league, options), listener)


def play_listed(league: League, new: NewRun, run: Run, goal: int | None = None) -> None:
    """Store a run, list it in the league, and play it: on the way to `goal` games per bot, or as a final."""
    new.store(run)
    playing = league.playing
    entry = RunEntry(
        number=len(league.record.runs) + 1,
        final=goal is None,
        versions={name: playing[name].number for name in run.names},
        schedule_digest=schedule_digest(run),
        games_per_bot=goal,
    )
    league.record.runs.append(entry)
    save(league)
    new.play()


def interrupted_run(league: League) -> Stage | None:
    """Return the last run if it is unfinished, unless one of its bots is no longer in play."""
    if not league.runs or (run := league.runs[-1]).folder.finished_games() is not None:
        return None
    return run if all(map(run.is_current, run.versions)) else None


def finish_run(league: League, run: Stage, options: PlayOptions, listener: RunListener) -> None:
    """Play the games that an interrupted run lacks."""
    resume_run(run.folder.path, _with_defaults(league, options), listener)


def _with_defaults(league: League, options: PlayOptions) -> PlayOptions:
    cluster = options.cluster or league.record.cluster
    return evolve(options, cluster=cluster, concurrency=options.concurrency or league.record.concurrency)
