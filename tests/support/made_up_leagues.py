"""Leagues whose runs are given, for tests of the standings and the pages."""

from pathlib import Path

from attrs import evolve

from sphinx_cli.files.board_file import classic_board, layout_of
from sphinx_cli.league.editing import create_league
from sphinx_cli.records.league import LeagueRecord, RunEntry
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import League, Stage
from sphinx_cli.records.run import Settings
from sphinx_cli.stats.contest import Contest


def member(name, *failed_steps, disqualified=None):
    """An entrant with a version for each of `failed_steps`, where None is one that works."""
    versions = [
        Version(number=n, added=f"2026-03-0{n}", failed_step=step)
        for n, step in enumerate(failed_steps or [None], 1)
    ]
    return Member(name=name, folder=name, versions=versions, disqualified=disqualified)


def stage_of(folder, versions=None, final=False):
    versions = {bot: (versions or {}).get(bot, 1) for bot in folder.run.names}
    return Stage(folder, entry=RunEntry(number=1, final=final, versions=versions, schedule_digest=""))


def league_contest(stages, members=(), numbers=None):
    path = Path("league")
    if not path.exists():
        layout = layout_of(classic_board())
        record = LeagueRecord(title="league", commitment="ab12", settings=Settings(), layout=layout)
        create_league(path, record, "the-secret")
    league = League(path)
    league.record.entrants = list(members)
    numbered = zip(numbers or range(1, len(stages) + 1), stages, strict=True)
    return Contest(stages=[evolve(stage, number=number) for number, stage in numbered], league=league)
