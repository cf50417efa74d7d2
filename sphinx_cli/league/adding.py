"""`league add`: finds the submissions, decides whose they are, and checks and records the new ones."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from multiprocessing.pool import ThreadPool
from pathlib import Path

from attrs import Factory, define, evolve, frozen

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import clean_name
from sphinx_cli.errors import InputError
from sphinx_cli.league.corrections import merge_entrants
from sphinx_cli.league.directory import Directory
from sphinx_cli.league.editing import save
from sphinx_cli.league.entries import checked
from sphinx_cli.league.intake.platforms import Known, blackboard_title, is_anonymous
from sphinx_cli.league.intake.projects import Commands
from sphinx_cli.league.intake.receiving import Found, Intake, Unpacked, digest_of
from sphinx_cli.league.intake.splitting import Context, Submission, are_one_each, is_download_name
from sphinx_cli.league.matching import Claim, Owner, find_owners
from sphinx_cli.league.versions import (
    AddedEntry,
    Plan,
    after_check,
    draft_version,
    has_files,
    keep_files,
    plan_for,
    record_version,
    row_for,
)
from sphinx_cli.names import fitting_names, listed
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.process import system
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import League
from sphinx_cli.text import is_printable, printable, shorten
from sphinx_cli.tournament.listener import RunListener

_STAGING_FOLDER = ".incoming"
_CANDIDATES_LISTED = 3


@frozen(kw_only=True)
class AddRequest:
    """Something to add: a path, or a built-in bot. The settings are the organiser's, for a single bot."""

    path: Path | None = None
    builtin: str | None = None
    name: str = ""  # if given, it is one submission, of this entrant
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: tuple[str, ...] = ()


@frozen(kw_only=True)
class AddOptions:
    """The flags of `league add`."""

    only: str | None = None  # the one submission to take from a download, by its file's or its entrant's name
    build: tuple[str, ...] | None = None  # None keeps what the organiser set before, and () takes that back
    run: tuple[str, ...] | None = None
    by_name: bool = False
    allow_older: bool = False
    late: bool = False
    dry_run: bool = False
    concurrency: int | None = None


@define
class _Arrival:
    request: AddRequest
    found: Found
    unpacked: Unpacked
    owner: Owner = Factory(lambda: Owner(None))
    commands: Commands = Factory(Commands)
    notes: tuple[str, ...] = ()  # for the organiser alone

    @property
    def source(self) -> str:
        return shorten(printable(self.found.submission.source), 200)

    @property
    def claim(self) -> Claim:
        submission, label = self.found.submission, self.found.submission.label
        senders = label.senders if label else ()
        return Claim(
            name=clean_name(submission.name),
            senders=tuple(sender.printable() for sender in senders),
            given_name=self.request.name and clean_name(self.request.name),
            found_in=self.found.found_in,
            source=submission.source,
            digest=self.unpacked.digest,
            attempt=f"{label.platform} {label.attempt}" if label and label.attempt else "",
            is_builtin=bool(self.request.builtin),
            is_doubtful=bool(label and label.is_doubtful),
        )


def parse_source(text: str) -> AddRequest:
    """Return what `[NAME=]PATH` names. A built-in bot's name counts if there is no such path."""
    name, what = "", text
    if "=" in text and not os.path.lexists(text):
        # Either may hold an equals sign.
        splits = [(text[:at], text[at + 1 :]) for at, char in enumerate(text[: limits.KIB]) if char == "="]
        name, what = next((pair for pair in splits if os.path.lexists(pair[1])), text.split("=", 1))
    if what in BUILTIN_NAMES and not os.path.lexists(what):
        return AddRequest(builtin=what, name=name)
    path = Path(os.path.expanduser(what))
    if not what or not os.path.exists(path):
        raise InputError(
            f"{printable(what or text)} does not exist. Name a folder, an archive or a source file."
        )
    return AddRequest(path=path, name=name.strip())


def add_entries(
    league: League, sources: Sequence[AddRequest], options: AddOptions, listener: RunListener
) -> list[AddedEntry]:
    """Add all that the sources hold to a league that is open for editing. Return a row per submission.

    Each result is saved as it comes, so the same command continues after an interruption. A dry run builds
    and saves nothing, and changes the league in memory alone.
    """
    _hide_sources(league, sources)
    with _staging(league, options.dry_run) as staging, ExitStack() as downloads:
        directory = Directory(league.record)
        intake = Intake(staging, league.path, _context(directory, sources, options, listener), downloads)
        found = _chosen(list(_found(league, intake, sources, options)), options, directory)
        arrivals = [_Arrival(request, one, _unpacked(intake, request, one)) for request, one in found]
        addition = _Addition(league, options, listener)
        rows = addition.take(arrivals, directory, intake)
    addition.save()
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
def _staging(league: League, dry_run: bool) -> Iterator[Path]:
    staging = Path(tempfile.mkdtemp()) if dry_run else league.path / _STAGING_FOLDER
    if not dry_run:
        shutil.rmtree(staging, ignore_errors=True)  # a killed command leaves it behind
        staging.mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _context(
    directory: Directory, sources: Sequence[AddRequest], options: AddOptions, listener: RunListener
) -> Context:
    def skipped(name: str) -> None:
        if not options.only:
            listener.warn(f"{printable(name)} is not a submission, so it is not entered.")

    senders = [(member, sender) for member in directory.members for sender in member.senders]
    listed_ids = (
        text for member in directory.members for one in directory.people_of(member) for text in one.ids
    )
    known = Known(
        users={
            text.lower().partition("@")[0] for text in (*listed_ids, *(one.platform_id for _, one in senders))
        },
        titles={
            blackboard_title(old.source, one.platform_id)
            for member, one in senders
            for old in member.versions
        },
        has_roster=directory.has_roster,
    )
    return Context(
        is_entrant=lambda name: bool(directory.named(clean_name(name)) or directory.with_id(name)),
        known=known,
        one_of_many=are_one_each(source.path.name for source in sources if source.path),
        skipped=skipped,
    )


def _found(
    league: League, intake: Intake, sources: Sequence[AddRequest], options: AddOptions
) -> Iterator[tuple[AddRequest, Found]]:
    labelled, used = intake.find_labelled(
        [source.path for source in sources if source.path and not source.name]
    )
    for source in sources:
        if source.builtin:
            submission = Submission(name=source.builtin, source=source.builtin, items=[])
            yield source, Found(submission=submission, path=Path(source.builtin))
        elif source.path in used and not source.name:
            # The weeks' folders stay in the order in which they were given.
            yield from ((AddRequest(), one) for one in labelled if one.path == source.path.parent)
            labelled = [one for one in labelled if one.path != source.path.parent]
        elif source.path:
            if source.path.resolve() == league.path.resolve():
                raise InputError(f"{source.path} is the league itself. Name the submissions after it.")
            yield from (
                (source, one) for one in intake.find(source.path, bool(source.name) and not options.only)
            )


def _chosen(
    found: list[tuple[AddRequest, Found]], options: AddOptions, directory: Directory
) -> list[tuple[AddRequest, Found]]:
    """Return what is left after `--only`. Raise InputError if that is not what the flags need."""
    if not found:
        raise InputError("No submissions were found. Name a folder or an archive that holds some.")
    if (only := options.only) is not None:
        sources = fitting_names(only, (one.submission.source for _, one in found))
        owners = {*directory.named(only), *directory.with_id(only)}
        all_names = {one.submission.name for _, one in found}
        names = fitting_names(only, all_names) or [
            name for name in all_names if owners & {*directory.named(name), *directory.with_id(name)}
        ]
        found = [pair for pair in found if pair[1].submission.source in sources] or [
            pair for pair in found if pair[1].submission.name in names
        ]
    if len(found) != 1 and (only is not None or options.build is not None or options.run is not None):
        sources = [one.submission.source for _, one in found]
        problem = (
            f"There are several submissions: {listed(sources)}."
            if found
            else f"No submission is called {printable(only or '')}."
        )
        raise InputError(f"{problem} Name one with --only. `--dry-run` lists them.")
    return found


def _unpacked(intake: Intake, request: AddRequest, found: Found) -> Unpacked:
    return (
        Unpacked(digest=digest_of(request.builtin)) if request.builtin else intake.unpack(found, Commands())
    )


class _Addition:
    """One `league add`, from the matching on."""

    def __init__(self, league: League, options: AddOptions, listener: RunListener) -> None:
        self._league, self._options, self._listener = league, options, listener
        batches = [version.batch for member in league.record.entrants for version in member.versions]
        batches += [sender.batch for member in league.record.entrants for sender in member.senders]
        self._batch = max(batches, default=0) + 1

    def save(self) -> None:
        if not self._options.dry_run:
            save(self._league)

    def take(self, arrivals: list[_Arrival], directory: Directory, intake: Intake) -> list[AddedEntry]:
        rows = [self._unreadable(one) for one in arrivals if _is_unreadable_download(one)]
        arrivals = [one for one in arrivals if not _is_unreadable_download(one)]
        owners = find_owners([one.claim for one in arrivals], directory, self._options.by_name)
        if (count := len(directory.members)) > limits.ENTRANTS:
            raise InputError(f"{count:,} entrants would be more than the limit of {limits.ENTRANTS:,}.")
        for arrival, owner in zip(arrivals, owners, strict=True):
            arrival.owner = owner
            if owner.member:
                self._merge_if_revealed(arrival, _heir_of(owner.member, directory))
        queues: defaultdict[Member, list[_Arrival]] = defaultdict(list)
        for arrival in arrivals:
            if arrival.owner.member:
                member = _heir_of(arrival.owner.member, directory)
                self._set_commands(arrival, member, intake)
                queues[member].append(arrival)
            else:
                rows.append(self._held(arrival, directory))
        return [*rows, *self._admit_all({one: _in_order(one, queue) for one, queue in queues.items()})]

    def _set_commands(self, arrival: _Arrival, member: Member, intake: Intake) -> None:
        last, options = member.submissions[-1] if member.submissions else Version(number=0), self._options
        arrival.commands = Commands(
            last.build if options.build is None else options.build,
            last.run if options.run is None else options.run,
        )
        if any(arrival.commands) and not arrival.request.builtin:
            arrival.unpacked = intake.unpack(arrival.found, arrival.commands)

    def _merge_if_revealed(self, arrival: _Arrival, member: Member) -> None:
        """Merge the anonymous entrant that this very upload made before Canvas showed the names."""
        claim, entrants = arrival.claim, self._league.record.entrants
        if not claim.attempt.startswith("canvas ") or is_anonymous(claim.senders[0]):
            return
        for other in entrants:
            is_same = other is not member and any(old.attempt == claim.attempt for old in other.submissions)
            if is_same and other.senders and all(map(is_anonymous, other.senders)):
                arrival.notes += (f"This is the entry that was {other.name}.",)
                self._enter(member)
                merge_entrants(self._league.record, other, member)
                return

    def _enter(self, member: Member) -> None:
        if member not in self._league.record.entrants:
            self._league.record.entrants.append(member)

    def _admit_all(self, queues: dict[Member, list[_Arrival]]) -> Iterator[AddedEntry]:
        """Check entrants side by side, and each one's submissions in order. Only this thread saves."""
        total, done = sum(map(len, queues.values())), 0
        self._listener.working("Checking", done, total)
        # Unlike an Executor's, these threads do not keep the process alive after Ctrl-C.
        with ThreadPool(self._options.concurrency or system.cores()) as pool:
            while turn := [(member, queue.pop(0)) for member, queue in queues.items() if queue]:
                plans = pool.imap(lambda job: self._admit(*job), turn)
                for (member, arrival), plan in zip(turn, plans, strict=True):
                    yield self._recorded(member, arrival, plan)
                    done += 1
                    self._listener.working("Checking", done, total)

    def _admit(self, member: Member, arrival: _Arrival) -> Plan:
        request, label = arrival.request, arrival.found.submission.label
        draft = Version(
            number=0,
            batch=self._batch,
            source=arrival.source,
            attempt=arrival.claim.attempt,
            late=self._options.late or bool(label and label.late),
            builtin=request.builtin,
            build=arrival.commands.build,
            run=arrival.commands.run,
            options=request.options,
            env=request.env,
            readable=request.readable,
        )
        draft = draft_version(arrival.unpacked, draft)
        plan = plan_for(self._league, member, draft, arrival.unpacked, self._options.allow_older)
        if plan.version and plan.needs_check and not self._options.dry_run:
            keep_files(self._league, member, plan.version, arrival.unpacked)
            return after_check(plan, checked(self._league, member, plan.version))
        return plan

    def _recorded(self, member: Member, arrival: _Arrival, plan: Plan) -> AddedEntry:
        earlier, before = member.current, (list(member.versions), list(member.senders))
        if version := plan.version:
            if version.failed_step and version.number <= len(member.versions):
                version = evolve(version, batch=member.versions[version.number - 1].batch)  # it is no news
            record_version(member, version)
        self._learn_senders(member, arrival, is_news=before[0] != member.versions)
        if before != (member.versions, member.senders):
            self._enter(member)
            self.save()
        row = row_for(member, plan, arrival.source, earlier)
        notes = [*arrival.notes, *row.notes]
        if plan.status == "unchanged" and plan.version:
            kept = self._league.version_path(member, plan.version.number)
            if added := [name for name in arrival.unpacked.documents if not os.path.exists(kept / name)]:
                notes.append(f"Left out {listed(added)}: a document makes no new version.")
        if plan.status == "older":
            row = evolve(row, commands=(self._command(arrival, member.name, "--allow-older"),))
        return evolve(row, notes=tuple(notes), warnings=(*filter(None, [arrival.owner.note]), *row.warnings))

    def _learn_senders(self, member: Member, arrival: _Arrival, is_news: bool) -> None:
        claim = arrival.claim
        senders = list(claim.senders)
        # The name of a file that the organiser has assigned says nothing about the next file of that name.
        if not (senders or claim.is_builtin) and (self._options.only if claim.given_name else is_news):
            senders = [claim.plain_sender]
        for sender in senders:
            has_other_owner = claim.given_name and any(
                sender in one.senders for one in self._league.record.entrants if one is not member
            )
            if sender not in member.senders or has_other_owner:
                member.senders.append(evolve(sender, batch=self._batch))

    def _held(self, arrival: _Arrival, directory: Directory) -> AddedEntry:
        owner, claim = arrival.owner, arrival.claim
        qualifiers = [*(one.platform_id for one in claim.senders), claim.found_in]
        is_taken = bool(directory.named(claim.name) or directory.with_id(claim.name))
        as_new = directory.free_name(claim.name, qualifiers, is_taken)
        names = [member.name for member in owner.candidates[:_CANDIDATES_LISTED]]
        commands = [self._command(arrival, name) for name in names]
        if owner.needs_by_name:
            commands.insert(0, self._command_line(str(arrival.found.path), "--by-name"))
        guess = (
            f" It may be the entry of {' or '.join(names)}." if names and names[0] not in owner.note else ""
        )
        return AddedEntry(
            name=arrival.claim.name,
            source=arrival.source,
            status="unclear",
            problem=f"{owner.note}{guess}",
            commands=(*commands, self._command(arrival, as_new)),
        )

    def _unreadable(self, arrival: _Arrival) -> AddedEntry:
        name, problem = arrival.claim.name, arrival.found.problem
        return AddedEntry(name=name, source=arrival.source, status="broken", problem=problem)

    def _command(self, arrival: _Arrival, name: str, *flags: str) -> str:
        """Return the command that adds this one submission as the entry of `name`."""
        found = arrival.found
        only = ["--only", found.submission.source] if found.is_part else []
        return self._command_line(f"{name}={found.path}", *only, *flags)

    def _command_line(self, source: str, *flags: str) -> str:
        options = self._options
        if options.late:
            flags += ("--late",)
        for flag, command in (("--build", options.build), ("--run", options.run)):
            if command is not None:
                flags += (flag, system.quote_command(command))
        words = [*flags, "--", source] if source.startswith("-") else [source, *flags]
        return printable(system.quote_command(["sphinx", "league", "add", str(self._league.path), *words]))


def _heir_of(member: Member, directory: Directory) -> Member:
    """Return the entrant itself, or the one that it has just been merged into."""
    return next((one for one in directory.members if one.folder == member.merged_into), member)


def _is_unreadable_download(arrival: _Arrival) -> bool:
    """A damaged `week2.zip` is nobody's entry."""
    problem = arrival.found.problem
    return (
        bool(problem)
        and not arrival.request.name
        and (is_download_name(arrival.source) or "in parts" in problem)
    )


def _in_order(member: Member, queue: list[_Arrival]) -> list[_Arrival]:
    """Return an entrant's submissions, oldest first, without the older ones that it has and loose reports."""
    platforms = {one.claim.attempt.partition(" ")[0] for one in queue}
    if len(platforms) == 1:
        queue = sorted(queue, key=lambda one: one.claim.attempt)
    for usable in [one for one in queue if one.unpacked.digest]:
        beside = [
            one for one in queue if one.unpacked.problem and one.found.found_in == usable.found.found_in
        ]
        usable.notes += tuple(f"Left out {one.source}. {one.unpacked.problem}" for one in beside)
        queue = [one for one in queue if all(one is not other for other in beside)]
    *older, latest = queue
    return [
        *(one for one in older if not any(has_files(old, one.unpacked) for old in member.submissions)),
        latest,
    ]


def _with_twins(league: League, rows: list[AddedEntry]) -> Iterator[AddedEntry]:
    twins = identical_entries(league)
    for row in rows:
        if row.name in twins and row.version == row.playing is not None:
            row = evolve(row, warnings=(*row.warnings, f"Identical to {listed(twins[row.name])}."))
        yield row
