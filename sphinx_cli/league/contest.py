"""A league as the standings and the pages see it."""

from pathlib import Path

from sphinx_cli.league.folder import League, LeagueRun, is_league
from sphinx_cli.league.record import PUBLIC_PROBLEMS, Member
from sphinx_cli.stats.contest import Contest, Entry, Stage, Version

__all__ = ["contest_of", "is_league", "open_contest"]


def open_contest(path: Path) -> Contest:
    """Return what is rated of the league in this folder."""
    return contest_of(League(path))


def contest_of(league: League, with_final: bool = True) -> Contest:
    """Return what is rated of a league. Of several finals only the last counts, and only `with_final`."""
    record, secret = league.record, league.known_secret()
    last_final = max((run.number for run in league.runs if run.final and with_final), default=None)
    stages = [_stage(run) for run in league.runs if not run.final or run.number == last_final]
    return Contest(
        stages=stages,
        entries=[_entry(member) for member in record.entrants],
        path=league.path,
        title=record.title,
        luck_adjusted=record.settings.luck_adjusted,
        secrets=[secret] if secret and not record.closed else [],
        facts={"Commitment": record.commitment} | ({"Secret": record.secret} if record.secret else {}),
    )


def _stage(run: LeagueRun) -> Stage:
    versions = {name: (name, number) for name, number in run.entry.versions.items()}
    return Stage(run.folder, versions, run.final, run.number)


def _entry(member: Member) -> Entry:
    versions = tuple(
        Version(
            number=version.number,
            added=version.added,
            problem=version.failed_step and PUBLIC_PROBLEMS[version.failed_step],
        )
        for version in member.versions
    )
    return Entry(name=member.name, versions=versions, disqualified=member.disqualified)
