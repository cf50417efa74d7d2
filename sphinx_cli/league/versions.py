"""Whether a submission is a new version of its entrant, and how it becomes one."""

import shutil
from typing import Literal, NamedTuple, TypeAlias

from attrs import evolve, frozen

from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.league.entries import bot_of, forget_copy
from sphinx_cli.league.intake.platforms import attempt_in
from sphinx_cli.league.intake.receiving import Unpacked
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import League

Status: TypeAlias = Literal["new", "updated", "unchanged", "broken", "disqualified", "unclear", "older"]


@frozen(kw_only=True)
class AddedEntry:
    """What became of one submission."""

    name: str
    source: str
    status: Status
    version: int | None = None  # the number that this submission has
    playing: int | None = None  # the number of the entrant's version that is now in play
    replaces: int | None = None  # the number of the version that it takes out of play
    late: bool = False
    problem: str = ""  # why it is not in; in words that can be forwarded, unless it is held back
    notes: tuple[str, ...] = ()  # routine repairs
    warnings: tuple[str, ...] = ()  # what somebody should look at
    commands: tuple[str, ...] = ()  # if it is held back: each of these would settle it


class Plan(NamedTuple):
    """What is to be done with a submission."""

    status: Status  # if it passes its check
    version: Version | None = None  # None if it is not taken
    needs_check: bool = False
    problem: str = ""  # why it is not taken
    has_worked: bool = False  # it may have games, so it stays a working version whatever its check says today


def draft_version(unpacked: Unpacked, version: Version) -> Version:
    """Return `version` with what unpacking has found."""
    return evolve(
        version,
        digest=unpacked.digest,
        code_digest=unpacked.code_digest,
        failed_step="unpack" if unpacked.problem else None,
        problem=unpacked.problem,
        notes=unpacked.notes,
        warnings=unpacked.warnings,
    )


def plan_for(league: League, member: Member, draft: Version, unpacked: Unpacked, allow_older: bool) -> Plan:
    """Return what a submission would be to this entrant. Nothing is changed."""
    if member.disqualified is not None:
        reason = f" ({member.disqualified})" if member.disqualified else ""
        return Plan(
            "disqualified", problem=f"The entrant is disqualified{reason}, so this submission was not taken."
        )
    version, working = evolve(draft, number=len(member.versions) + 1), member.working
    last = member.submissions[-1] if member.submissions else None
    if last and not any(_settings(version)):
        version = evolve(version, options=last.options, env=last.env, readable=last.readable)
    if working and has_files(working, unpacked) and _settings(working) == _settings(version):
        kept = evolve(working, attempt=max(working.attempt, version.attempt))
        return Plan("unchanged", kept, needs_check=not _is_intact(league, member, working), has_worked=True)
    if last and last.failed_step and last is member.versions[-1] and has_files(last, unpacked):
        # It is checked again, because the organiser may have installed what it lacked.
        version = evolve(version, number=last.number, added=last.added, late=last.late or version.late)
    elif (
        not allow_older and not version.builtin and (problem := _why_older(league, member, version, unpacked))
    ):
        return Plan("older", problem=problem)
    status: Status = "broken" if version.failed_step else "updated" if working else "new"
    undone = member.versions[-1] if member.versions and member.versions[-1].withdrawn else None
    if undone and version.batch and not undone.failed_step and has_files(undone, unpacked):
        # The organiser adds again what `league undo` took back, so its games count again.
        restored = evolve(undone, withdrawn=False, batch=version.batch)
        return Plan(status, restored, needs_check=not _is_intact(league, member, undone), has_worked=True)
    return Plan(status, version, needs_check=not version.failed_step)


def has_files(version: Version, unpacked: Unpacked) -> bool:
    """Return whether a submission is this version again."""
    if version.digest:
        return version.digest in (unpacked.digest, unpacked.whole_digest)
    return not unpacked.digest and version.problem == unpacked.problem


def keep_files(league: League, member: Member, version: Version, unpacked: Unpacked) -> None:
    """Move an unpacked submission to where the league keeps this version."""
    if unpacked.folder:
        kept = league.version_path(member, version.number)
        kept.parent.mkdir(parents=True, exist_ok=True)
        if kept.exists():
            kept.rename(unpacked.folder.with_name("replaced"))  # it goes with the staging folder
        unpacked.folder.rename(kept)


def drop_files(league: League, member: Member, version: Version) -> None:
    """Delete the league's copies of a version, and what its build and its check printed."""
    folder = league.version_path(member, version.number)
    if folder.exists():
        forget_copy(league, member, version)
    shutil.rmtree(folder, ignore_errors=True)
    for path in folder.parent.glob(f"{version.number}-*"):
        path.unlink(missing_ok=True)


def after_check(plan: Plan, result: Version) -> Plan:
    """Return the plan with the result of its check."""
    if plan.has_worked:
        return plan
    return Plan("broken" if result.failed_step else plan.status, result)


def record_version(member: Member, version: Version) -> None:
    """Put a version in its place among the entrant's."""
    member.versions[version.number - 1 : version.number] = [version]


def row_for(member: Member, plan: Plan, source: str, earlier: Version | None) -> AddedEntry:
    """Return the row of a submission whose plan has been carried out. `earlier` was in play before."""
    version = plan.version
    is_news = version is not None and plan.status != "unchanged"
    return AddedEntry(
        name=member.name,
        source=source,
        status=plan.status,
        version=version.number if version else None,
        playing=member.current.number if member.current else None,
        replaces=earlier.number if earlier and plan.status == "updated" else None,
        late=bool(version and version.late),
        problem=version.problem if version else plan.problem,
        notes=version.notes if version and is_news else (),
        warnings=version.warnings if version and is_news else (),
    )


def _why_older(league: League, member: Member, version: Version, unpacked: Unpacked) -> str:
    """Return why a submission is older than what the entrant has, or "" if nothing says so."""
    platform = version.attempt.partition(" ")[0]
    for old in reversed(member.submissions):
        attempt = old.attempt or attempt_in(old.source)
        if platform and attempt.startswith(f"{platform} ") and attempt > version.attempt:
            return f"It is an older attempt than version {old.number}."
    if working := member.working:
        for old in member.submissions[: member.submissions.index(working)]:
            # Two empty uploads are alike, without being the same.
            is_same = has_files(old, unpacked) and (old.digest or old.source == version.source)
            if is_same and _settings(old) == _settings(version):
                return f"These are the files of the earlier version {old.number}."
        merged = (other for other in league.record.entrants if other.merged_into == member.folder)
        if unpacked.digest and any(has_files(old, unpacked) for other in merged for old in other.versions):
            return "These are the files of an earlier version, from before a merge."
    return ""


def _settings(version: Version) -> tuple[object, ...]:
    """Return what a tournament file has set for a bot. A resubmission keeps it."""
    return version.options, version.env, version.readable


def _is_intact(league: League, member: Member, version: Version) -> bool:
    try:
        bot_of(league, member, version)
    except BrokenBot:
        return False
    return True
