"""What an arena needs of its league: who may hand in, taking one upload, and dropping old files."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from attrs import evolve

from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import editing, open_for_change, save
from sphinx_cli.league.entries import BuildLimits, checked
from sphinx_cli.league.intake.platforms import Known
from sphinx_cli.league.intake.projects import Commands
from sphinx_cli.league.intake.receiving import Intake
from sphinx_cli.league.intake.splitting import Context
from sphinx_cli.league.versions import (
    AddedEntry,
    after_check,
    draft_version,
    drop_files,
    keep_files,
    plan_for,
    record_version,
    row_for,
)
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import League
from sphinx_cli.text import printable, shorten

_STAGING_FOLDER = ".uploads"
_UNFINISHED = "Its check has not finished."


def invitees(league: League) -> list[Member]:
    """Return those who may hand in: every student and team, whether or not they have done so."""
    listed = {person.entrant for person in league.record.roster.people} if league.record.roster else set()
    members = (member for member in league.record.entrants if member.submissions or member.folder in listed)
    return [member for member in members if member.merged_into is None and not member.is_builtin]


def invitee_for(league: League, key: str) -> Member | None:
    """Return the invitee whose `folder` is `key`, or the one that it was merged into; None if it has left."""
    merged = {member.folder: member.merged_into for member in league.record.entrants}
    return next((member for member in invitees(league) if member.folder == (merged.get(key) or key)), None)


def add_upload(
    path: Path,
    key: str,
    file: Path,
    *,
    received: str,
    on_output: Callable[[str], None] | None = None,
    build_limits: BuildLimits | None = None,
) -> AddedEntry:
    """Take `file` as one submission of the invitee `key`. Raise InputError if the league can take none.

    The league is locked only to number and to record the version. Meanwhile that is listed as broken, so the
    same call after a kill checks it again. Different entrants' calls may run side by side.
    """
    member = _invitee(open_for_change(path), key)
    last = member.submissions[-1] if member.submissions else Version(number=0)
    draft = Version(
        number=0, added=received, source=shorten(printable(file.name), 200), build=last.build, run=last.run
    )
    staging = path / _STAGING_FOLDER / member.folder
    with ExitStack() as stack:
        shutil.rmtree(staging, ignore_errors=True)  # a killed server leaves it behind
        staging.mkdir(parents=True)
        stack.callback(shutil.rmtree, staging, ignore_errors=True)
        context = Context(
            is_entrant=lambda name: False, known=Known(), one_of_many=True, skipped=lambda name: None
        )
        intake = Intake(staging, staging, context, stack)
        unpacked = intake.unpack(intake.find(file, is_one=True)[0], Commands(last.build, last.run))
        with editing(path) as league:
            member = _invitee(league, key)
            earlier = member.current
            plan = plan_for(league, member, draft_version(unpacked, draft), unpacked, allow_older=True)
            if plan.version and plan.needs_check:
                keep_files(league, member, plan.version, unpacked)
            if plan.version and plan.status != "unchanged":
                unfinished = evolve(plan.version, failed_step="check", problem=_UNFINISHED)
                record_version(member, unfinished if plan.needs_check else plan.version)
                save(league)
    if plan.version and plan.needs_check:
        result = checked(league, member, plan.version, on_output=on_output, build_limits=build_limits)
        plan = after_check(plan, result)
        with editing(path) as league:
            member = next(one for one in league.record.entrants if one.folder == member.folder)
            # It may have been merged away meanwhile.
            if plan.status != "unchanged":
                record_version(member, evolve(result, withdrawn=member.versions[result.number - 1].withdrawn))
                save(league)
    return row_for(member, plan, draft.source, earlier)


def drop_old_files(path: Path, key: str, keep: int = 3) -> None:
    """Delete the files of an invitee's uploads, but for the last `keep` and those that may still play."""
    with editing(path) as league:
        if not (member := invitee_for(league, key)):
            return
        working = [version.number for version in member.submissions if not version.failed_step]
        needed = set(working[-2:])  # `league undo` goes back to the one before
        for entry in league.record.runs:
            if member.name in entry.versions and (entry.final or entry is league.record.runs[-1]):
                needed.add(entry.versions[member.name])
        for version in member.versions[: max(len(member.versions) - keep, 0)]:
            may_go = not version.batch and version.number not in needed
            if may_go and league.version_path(member, version.number).exists():
                drop_files(league, member, version)


def _invitee(league: League, key: str) -> Member:
    if member := invitee_for(league, key):
        return member
    raise InputError("This entrant is no longer in the league. Ask the organiser.")
