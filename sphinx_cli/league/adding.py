"""`league add`: takes in submissions, checks the new ones, and records each as a version."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from attrs import Factory, evolve, frozen

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import BrokenBot, clean_name
from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import save
from sphinx_cli.league.entries import bot_of, checked, with_digests
from sphinx_cli.league.intake.platforms import read_labels
from sphinx_cli.league.intake.receiving import Intake, Received
from sphinx_cli.league.intake.splitting import Context, are_one_each
from sphinx_cli.league.naming import Claim, find_owners
from sphinx_cli.names import listed
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.process import system
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import League
from sphinx_cli.text import is_printable, printable, shorten
from sphinx_cli.tournament.listener import RunListener

Status: TypeAlias = Literal["new", "updated", "unchanged", "broken", "disqualified", "unclear"]

_STAGING_FOLDER = ".incoming"


@frozen(kw_only=True)
class AddRequest:
    """Something to add: a path, or a built-in bot. The settings are the organiser's, for a single bot."""

    path: Path | None = None
    builtin: str | None = None
    name: str = ""  # if given, all at `path` is one submission, of this entrant
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: tuple[str, ...] = ()


@frozen(kw_only=True)
class AddedEntry:
    """What became of one submission."""

    name: str
    source: str
    status: Status
    version: int | None = None  # the number that this submission has
    playing: int | None = None  # the number of the entrant's version that is now in play
    problem: str = ""  # why it is not in, in words that can be forwarded
    notes: tuple[str, ...] = ()


class _Arrival(NamedTuple):
    received: Received
    version: Version  # not yet numbered
    explicit: bool  # the organiser gave its name


class _OwnedArrival(NamedTuple):
    """An arrival whose entrant is known."""

    member: Member
    arrival: _Arrival
    note: str  # on how the entrant was found


def parse_source(text: str) -> AddRequest:
    """Return what `[NAME=]PATH` names. A built-in bot's name counts if there is no such path."""
    name, what = "", text
    if "=" in text and not os.path.lexists(text):
        name, what = text.split("=", 1)
    if what in BUILTIN_NAMES and not os.path.lexists(what):
        return AddRequest(builtin=what, name=name)
    path = Path(os.path.expanduser(what))
    if not what or not os.path.exists(path):
        raise InputError(
            f"{printable(what or text)} does not exist. Name a folder, an archive or a source file."
        )
    return AddRequest(path=path, name=name.strip())


def add_entries(
    league: League,
    sources: Sequence[AddRequest],
    by_name: bool,
    concurrency: int | None,
    listener: RunListener,
) -> list[AddedEntry]:
    """Add all that the sources hold to a league that is open for editing. Return a row per submission.

    Each result is saved as it comes, so the same command continues after an interruption.
    """
    _hide_sources(league, sources)
    with _staging(league) as staging:
        arrivals = list(_arrivals(league, sources, staging, listener))
        if not arrivals:
            raise InputError("No submissions were found. Name a folder or an archive that holds some.")
        owners = find_owners(list(map(_claim, arrivals)), league.record.entrants, by_name)
        names = {*league.names, *(owner.member.name for owner in owners if owner.member)}
        if len(names) > limits.ENTRANTS:
            raise InputError(f"{len(names):,} entrants would be more than the limit of {limits.ENTRANTS:,}.")
        rows = []
        queues: defaultdict[str, list[_OwnedArrival]] = defaultdict(list)
        for arrival, (member, note) in zip(arrivals, owners, strict=True):
            if member:
                queues[member.name].append(_OwnedArrival(member, arrival, note))
            else:
                name, source = clean_name(arrival.received.name), arrival.version.source
                rows.append(AddedEntry(name=name, source=source, status="unclear", problem=note))
        rows += _admit_all(league, list(map(_without_repeats, queues.values())), concurrency, listener)
    save(league)
    return sorted(_with_twins(league, rows), key=lambda row: row.name.casefold())


def identical_entries(league: League) -> dict[str, list[str]]:
    """Return, for each entrant whose working version has the same files as others', those others."""
    groups = defaultdict(list)
    for member in league.record.entrants:
        if (version := member.working) and version.code_digest:
            groups[version.code_digest].append(member.name)
    shared = (group for group in groups.values() if len(group) > 1)
    return {name: [other for other in group if other != name] for group in shared for name in group}


def _hide_sources(league: League, sources: Sequence[AddRequest]) -> None:
    """The submissions stay where they were downloaded, and no confined bot may read them there."""
    paths = [source.path.resolve() for source in sources if source.path]
    if are_one_each(path.name for path in paths):
        paths = [path.parent for path in paths]
    shown = [path for path in paths if is_printable(str(path))]
    league.record.hidden = list(dict.fromkeys([*league.record.hidden, *map(str, shown)]))


@contextmanager
def _staging(league: League) -> Iterator[Path]:
    staging = league.path / _STAGING_FOLDER
    shutil.rmtree(staging, ignore_errors=True)  # a killed command leaves it behind
    staging.mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _arrivals(
    league: League, sources: Sequence[AddRequest], staging: Path, listener: RunListener
) -> Iterator[_Arrival]:
    known = {
        name.casefold() for member in league.record.entrants for name in (member.name, member.submitted_as)
    }
    context = Context(
        is_entrant=lambda name: clean_name(name).casefold() in known,
        one_of_many=are_one_each(source.path.name for source in sources if source.path),
        skipped=lambda name: listener.warn(f"{printable(name)} is not a submission, so it is not entered."),
    )
    intake = Intake(staging, league.path, context)
    loose = [source.path for source in sources if source.path and not source.name and source.path.is_file()]
    labels = read_labels(path.name for path in loose)
    labelled = [path for path in loose if path.name in labels]
    for received in intake.receive_labelled(labelled):
        yield _arrival(received, AddRequest())
    for source in sources:
        if source.builtin:
            yield _arrival(Received(name=source.name or source.builtin, source=source.builtin), source)
        elif source.path and (source.name or source.path not in labelled):
            if source.path.resolve() == league.path.resolve():
                raise InputError(f"{source.path} is the league itself. Name the submissions after it.")
            yield from (_arrival(received, source) for received in intake.receive(source.path, source.name))


def _arrival(received: Received, source: AddRequest) -> _Arrival:
    version = Version(
        number=0,
        source=shorten(printable(received.source), 200),
        builtin=source.builtin,
        failed_step="unpack" if received.problem else None,
        problem=received.problem,
        notes=received.notes,
        options=source.options,
        env=source.env,
        readable=source.readable,
    )
    if not received.problem:
        version = with_digests(version, received.folder)
    return _Arrival(received, version, bool(source.name))


def _claim(arrival: _Arrival) -> Claim:
    received = arrival.received
    return Claim(
        name=received.name,
        platform_id=printable(received.platform_id),
        found_in=received.found_in,
        source=received.source,
        digest=arrival.version.digest,
        explicit=arrival.explicit,
    )


def _without_repeats(queue: list[_OwnedArrival]) -> list[_OwnedArrival]:
    """Drop an entrant's older submissions that it already has, so that `week*.zip` can be added again."""
    *older, latest = queue
    versions = latest.member.versions
    new = [job for job in older if not any(_is_same_submission(job.arrival.version, v) for v in versions)]
    return [*new, latest]


def _admit_all(
    league: League,
    queues: list[list[_OwnedArrival]],
    concurrency: int | None,
    listener: RunListener,
) -> Iterator[AddedEntry]:
    """Check entrants side by side, and each one's submissions in order. Only this thread saves."""
    total, done = sum(map(len, queues)), 0
    listener.working("Checking", done, total)
    # Unlike an Executor's, these threads do not keep the process alive after Ctrl-C.
    with ThreadPool(concurrency or system.cores()) as pool:
        while turn := [queue.pop(0) for queue in queues if queue]:
            results = pool.imap(lambda job: _admit(league, job.member, job.arrival), turn)
            for (member, arrival, note), (status, version) in zip(turn, results, strict=True):
                if version:
                    _record(league, member, version)
                yield AddedEntry(
                    name=member.name,
                    source=arrival.version.source,
                    status=status,
                    version=version.number if version else None,
                    playing=member.current.number if member.current else None,
                    problem=version.problem if version else _disqualified_text(member),
                    notes=(
                        *filter(None, [note]),
                        *(version.notes if version and status != "unchanged" else ()),
                    ),
                )
                done += 1
                listener.working("Checking", done, total)


def _admit(league: League, member: Member, arrival: _Arrival) -> tuple[Status, Version | None]:
    """Return the status of a submission, and the version that it is."""
    if member.disqualified is not None:
        return "disqualified", None
    version, working = evolve(arrival.version, number=len(member.versions) + 1), member.working
    last = member.versions[-1] if member.versions else None
    if last and not any(_settings(version)):
        version = evolve(version, options=last.options, env=last.env, readable=last.readable)
    if working and (working.digest, _settings(working)) == (version.digest, _settings(version)):
        if _is_intact(league, member, working):
            return "unchanged", working
        restored = _check_copy(league, member, evolve(working, notes=version.notes), arrival)
        # It has played, so it stays a working version whatever the machine lacks today.
        return "unchanged", working if restored.failed_step else restored
    if last and last.failed_step and _is_same_submission(last, version):
        # It is checked again, because the organiser may have installed what it lacked.
        version = evolve(version, number=last.number, added=last.added)
    if not version.failed_step:
        version = _check_copy(league, member, version, arrival)
    return "broken" if version.failed_step else "updated" if working else "new", version


def _settings(version: Version) -> tuple[object, ...]:
    """Return what the organiser has set for a bot. A resubmission keeps it."""
    return version.options, version.env, version.readable


def _is_same_submission(one: Version, other: Version) -> bool:
    return one.digest == other.digest and (bool(one.digest) or one.problem == other.problem)


def _is_intact(league: League, member: Member, version: Version) -> bool:
    try:
        bot_of(league, member, version)
    except BrokenBot:
        return False
    return True


def _check_copy(league: League, member: Member, version: Version, arrival: _Arrival) -> Version:
    if folder := arrival.received.folder:
        kept = league.version_path(member, version.number)
        kept.parent.mkdir(parents=True, exist_ok=True)
        if kept.exists():
            kept.rename(folder.with_name("replaced"))  # it goes with the staging folder
        folder.rename(kept)
    return checked(league, member, version)


def _record(league: League, member: Member, version: Version) -> None:
    if not member.versions:
        league.record.entrants.append(member)
    if version not in member.versions:
        member.versions[version.number - 1 : version.number] = [version]
        save(league)


def _disqualified_text(member: Member) -> str:
    reason = f" ({member.disqualified})" if member.disqualified else ""
    return f"The entrant is disqualified{reason}, so this submission was not taken."


def _with_twins(league: League, rows: list[AddedEntry]) -> Iterator[AddedEntry]:
    twins = identical_entries(league)
    for row in rows:
        if row.name in twins and row.version == row.playing is not None:
            row = evolve(row, notes=(*row.notes, f"Identical to {listed(twins[row.name])}."))
        yield row
