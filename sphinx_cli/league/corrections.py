"""Puts right who is who: renaming and merging entrants, and taking back a `league add`.

None of these touches a log. A version that has games is never deleted: it is withdrawn, and then counts as a
replaced version does.
"""

from collections.abc import Iterator

from attrs import evolve

from sphinx_cli.entrants.resolve import clean_name
from sphinx_cli.errors import InputError
from sphinx_cli.league.directory import Directory
from sphinx_cli.league.editing import save
from sphinx_cli.league.versions import drop_files
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_entrants import Member, Sender
from sphinx_cli.records.league_folder import League


def rename_entrant(record: LeagueRecord, member: Member, name: str) -> None:
    """Give an entrant another name. Submissions under the old one still reach it. Raises InputError."""
    if not name.strip():
        raise InputError("The new name is empty.")
    name = clean_name(name)
    for other in record.entrants:
        if other is not member and other.name.casefold() == name.casefold():
            raise InputError(
                f"There is an entrant {other.name} already. If the two are one, use `sphinx league merge`."
            )
    _remember_name(member, member.name)
    set_name(record, member, name)


def set_name(record: LeagueRecord, member: Member, name: str) -> None:
    """Give an entrant a name that no other has."""
    if name != member.name:
        record.rename_in_runs(member.name, name)
        member.name = name


def merge_entrants(record: LeagueRecord, absorbed: Member, kept: Member) -> Member:
    """Make two entrants one, with the name and the alias of `kept`, and return it.

    The newer of their working versions plays on, with its games. It is disqualified if either was.
    """
    if absorbed is kept or absorbed.merged_into or kept.merged_into:
        raise InputError("These two are one entrant already.")
    name, aliases, old_name = kept.name, (kept.alias, absorbed.alias), absorbed.name
    heir, gone = sorted((kept, absorbed), key=_recency, reverse=True)
    set_name(record, gone, Directory(record).free_name(name, ["merged"], has_namesake=True))
    set_name(record, heir, name)
    heir.alias, gone.alias = aliases
    heir.senders, gone.senders = sorted([*gone.senders, *heir.senders], key=lambda sender: sender.batch), []
    _remember_name(heir, old_name)
    if heir.disqualified is None:
        heir.disqualified = gone.disqualified
    gone.disqualified = None
    gone.versions = [evolve(version, withdrawn=True) for version in gone.versions]
    for other in record.entrants:
        if other is gone or other.merged_into == gone.folder:
            other.merged_into = heir.folder
    for person in record.roster.people if record.roster else ():
        if person.entrant == gone.folder:
            person.entrant = heir.folder
    return heir


def undo_last_add(league: League) -> list[str]:
    """Take back the last `league add` that changed anything, and save. Return a sentence for each entrant."""
    record = league.record
    batches = [version.batch for member in record.entrants for version in member.submissions]
    batches += [sender.batch for member in record.entrants for sender in member.senders]
    batch = max(batches, default=0)
    if not batch:
        raise InputError(f"{league.path} has no `league add` that can be taken back.")
    changes: list[str] = []
    before = {member: list(member.versions) for member in record.entrants}
    for member in list(record.entrants):
        changes += _take_back(record, member, batch)
    save(league)
    for member, versions in before.items():
        for version in versions[len(member.versions) :]:
            drop_files(league, member, version)
    return changes


def _take_back(record: LeagueRecord, member: Member, batch: int) -> Iterator[str]:
    undone = [version for version in member.submissions if version.batch == batch]
    forgotten = [sender for sender in member.senders if sender.batch == batch]
    member.senders = [sender for sender in member.senders if sender.batch != batch]
    if not undone:
        yield from (
            f"{member.name}: submissions from {_shown(one)} are no longer taken as its own."
            for one in forgotten
        )
        return
    for version in undone:
        member.versions[version.number - 1] = evolve(version, withdrawn=True)
    played = {run.versions.get(member.name) for run in record.runs}
    while member.versions and member.versions[-1].withdrawn and len(member.versions) not in played:
        member.versions.pop()
    is_listed = record.roster and any(person.entrant == member.folder for person in record.roster.people)
    is_heir = any(other.merged_into == member.folder for other in record.entrants)
    if not (member.versions or is_listed or is_heir or member.disqualified is not None):
        record.entrants.remove(member)
    what = " and ".join(f"version {version.number} ({version.source})" for version in undone)
    now = f"Version {member.current.number} is in play." if member.current else "It has no entry in play."
    games = (
        " The games that it played stay in the logs."
        if played & {version.number for version in undone}
        else ""
    )
    yield f"{member.name}: took back {what}.{games} {now}"


def _shown(sender: Sender) -> str:
    return sender.origin or f"{sender.name} ({sender.platform_id})"


def _remember_name(member: Member, name: str) -> None:
    if all(sender.name != name for sender in member.senders):
        member.senders.append(Sender(name=name))


def _recency(member: Member) -> tuple[bool, str, int]:
    version = member.working or (member.submissions[-1] if member.submissions else None)
    return member.working is not None, version.added if version else "", version.batch if version else 0
