"""`league roster`: makes the class list the source of who is who, and follows it as the class changes.

Every student or team on the roster is an entrant from the start. A roster that is given later, or again,
finds the entrants that the league has by the same numbers and names that a submission would. It never merges
or removes an entrant that has handed something in: it says which command would.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from attrs import Factory, define, evolve

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.league.corrections import set_name
from sphinx_cli.league.directory import Directory, id_key, name_keys, resembles
from sphinx_cli.league.matching import Claim, find_owners
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_entrants import Member, Person, Roster, Sender, new_alias
from sphinx_cli.text import printable

_TELLING_DIGITS = 3  # a shorter number may only count the rows


@define
class RosterChanges:
    """What a roster has changed."""

    joined: list[str] = Factory(list)  # students, if there was a roster before
    left: list[str] = Factory(list)
    renamed: dict[str, str] = Factory(dict)  # entrants that have handed something in: old name to new
    # Entrants that have handed something in and are not on the roster, each with the entrants that it may be.
    unlisted: dict[str, list[str]] = Factory(dict)


class _Fit(NamedTuple):
    """The groups of the roster, by their indexes, that one of an entrant's senders leads to."""

    sender: Sender
    certain: int | None
    possible: list[int]


def set_roster(record: LeagueRecord, roster: Roster, keep_teams: bool) -> RosterChanges:
    """Give each person of `roster` an entrant, and put it in the record. Raises InputError.

    With `keep_teams`, the students stay in the teams that they are in.
    """
    directory, old_people = Directory(record), record.roster.people if record.roster else []
    earlier = _earlier_selves(roster.people, old_people)
    for person in roster.people:
        if keep_teams and person.row in earlier:
            person.team = earlier[person.row].team
    groups = _groups(roster.people, earlier)
    members = _existing_entrants(groups, earlier, directory)
    fits = _fitting_groups(record, roster, groups)
    # One who has left the class does not pass an entry on to a namesake who joins.
    _adopt({member: fits[member] for member in fits if not directory.people_of(member)}, members)
    changes = RosterChanges()
    if record.roster:
        stayed = {person.row for person in earlier.values()}
        changes.joined = [person.name for person in roster.people if person.row not in earlier]
        changes.left = [person.name for person in old_people if person.row not in stayed]

    kept = {member.folder for member in members.values()}
    kept |= {one.folder for one in record.entrants if one.versions or one.disqualified is not None}
    record.entrants = [
        one for one in record.entrants if (one.merged_into or one.folder) in kept or one.versions
    ]
    record.roster = None
    _name_entrants(record, groups, members, earlier, changes)
    record.roster = roster
    if (count := len(record.entrants)) > limits.ENTRANTS:
        raise InputError(f"{count:,} entrants would be more than the limit of {limits.ENTRANTS:,}.")
    _set_aliases(record, groups, members)
    _move_senders(fits, groups, members, earlier)
    for member in fits.keys() - members.values():
        indexes = {
            index for fit in fits[member] for index in (fit.certain, *fit.possible) if index is not None
        }
        changes.unlisted[member.name] = [members[index].name for index in sorted(indexes)]
    changes.unlisted = dict(sorted(changes.unlisted.items()))
    return changes


def _earlier_selves(people: Sequence[Person], old_people: Sequence[Person]) -> dict[int, Person]:
    """Return, by row, the person of the earlier roster that each one is."""
    by_id, by_name = defaultdict(list), defaultdict(list)
    for old in old_people:
        for text in old.ids:
            by_id[id_key(text)].append(old)
        for key in name_keys(old.name):
            by_name[key].append(old)
    new_names = {key for person in people for key in name_keys(person.name)}
    found: dict[int, Person] = {}
    for person in people:
        is_new_name = not any(by_name[key] for key in name_keys(person.name))
        # Two sheets may number the class differently, so a number counts only if no name is against it.
        fitting = {
            old.row: old
            for text in person.ids
            for old in by_id[id_key(text)]
            if not text.isdigit()
            or resembles(old.name, person.name)
            or (len(text) >= _TELLING_DIGITS and is_new_name and not new_names & name_keys(old.name))
        }
        if len(fitting) == 1:
            [found[person.row]] = fitting.values()
    # If most were known by their numbers, then a namesake with other numbers is another student.
    numbers_hold, taken = 2 * len(found) > len(people), {old.row for old in found.values()}
    for person in people:
        same_name = {
            old.row: old for key in name_keys(person.name) for old in by_name[key] if old.row not in taken
        }
        exact = [old for old in same_name.values() if old.name == person.name] or list(same_name.values())
        if person.row not in found and len(exact) == 1 and not (numbers_hold and person.ids and exact[0].ids):
            found[person.row] = exact[0]
    claims = Counter(old.row for old in found.values())
    return {row: old for row, old in found.items() if claims[old.row] == 1}


def _groups(people: Sequence[Person], earlier: dict[int, Person]) -> list[list[Person]]:
    """Return those who share an entry: a team, or students whose entrants the organiser has merged."""
    groups = defaultdict(list)
    for person in people:
        old = earlier.get(person.row)
        own = ("entrant", old.entrant) if old and not old.team else ("row", str(person.row))
        groups[("team", person.team.casefold()) if person.team else own].append(person)
    return list(groups.values())


def _existing_entrants(
    groups: list[list[Person]], earlier: dict[int, Person], directory: Directory
) -> dict[int, Member]:
    """Return, by the index of each group that has one, the entrant that it is already."""
    by_folder = {member.folder: member for member in directory.members}
    group_of = {person.row: index for index, group in enumerate(groups) for person in group}
    heirs: defaultdict[str, set[int]] = defaultdict(set)  # the groups in which an entrant's people are now
    for row, old in earlier.items():
        heirs[old.entrant].add(group_of[row])
    teams = {
        one.team.casefold(): member
        for member in directory.members
        for one in directory.people_of(member)
        if one.team
    }
    found = {
        index: teams[key] for index, group in enumerate(groups) if (key := group[0].team.casefold()) in teams
    }
    for index, group in enumerate(groups):
        own = [by_folder[earlier[person.row].entrant] for person in group if person.row in earlier]
        own = [member for member in own if heirs[member.folder] == {index} and member not in found.values()]
        if own and index not in found:
            found[index] = max(
                own, key=lambda member: member.submissions[-1].added if member.submissions else ""
            )
    return found


def _fitting_groups(
    record: LeagueRecord, roster: Roster, groups: list[list[Person]]
) -> dict[Member, list[_Fit]]:
    """Match the submissions of each entrant that has some against the roster, as if they came in now."""
    stand_ins = [
        Member(name=group[0].team or group[0].name, folder=str(index)) for index, group in enumerate(groups)
    ]
    people = [evolve(person, entrant=str(index)) for index, group in enumerate(groups) for person in group]
    directory = Directory(evolve(record, entrants=stand_ins, roster=evolve(roster, people=people)))
    index_of: dict[Member | None, int] = {stand_in: index for index, stand_in in enumerate(stand_ins)}
    senders = [
        (member, sender)
        for member in record.entrants
        if member.submissions and not member.is_builtin
        for sender in (*member.senders, Sender(name=member.name))
    ]
    claims = [
        Claim(name=sender.name, senders=(sender,) if sender.platform_id else (), found_in=str(number))
        for number, (_, sender) in enumerate(senders)
    ]
    fits = defaultdict(list)
    for (member, sender), owner in zip(senders, find_owners(claims, directory, by_name=False), strict=True):
        possible = [index_of[one] for one in owner.candidates if one in index_of]
        fits[member].append(_Fit(sender, index_of.get(owner.member), possible))
    return dict(fits)


def _adopt(fits: dict[Member, list[_Fit]], members: dict[int, Member]) -> None:
    """Make an entrant that of the one group which it fits, if no other entry is that group's."""
    certain = {member: {fit.certain for fit in fits[member] if fit.certain is not None} for member in fits}
    claims = Counter(index for indexes in certain.values() for index in indexes)
    for member, indexes in certain.items():
        if len(indexes) == 1:
            [index] = indexes
            if claims[index] == 1 and not (index in members and members[index].versions):
                members[index] = member


def _move_senders(
    fits: dict[Member, list[_Fit]],
    groups: list[list[Person]],
    members: dict[int, Member],
    earlier: dict[int, Person],
) -> None:
    """The next submission of a student who has changed teams must not replace the old team's entry."""
    moves = {
        (earlier[person.row].entrant, index)
        for index, group in enumerate(groups)
        for person in group
        if person.row in earlier and earlier[person.row].entrant != person.entrant
    }
    for member, own in fits.items():
        for sender, certain, possible in own:
            if sender in member.senders and any(
                (member.folder, one) in moves for one in (certain, *possible)
            ):
                member.senders.remove(sender)
                if certain is not None:
                    members[certain].senders.append(evolve(sender, batch=0))


def _name_entrants(
    record: LeagueRecord,
    groups: list[list[Person]],
    members: dict[int, Member],
    earlier: dict[int, Person],
    changes: RosterChanges,
) -> None:
    """Make the entrants that are lacking, and name all after the roster. A `league rename` stays."""
    wanted = [group[0].team or group[0].name for group in groups]
    namesakes = Counter(map(str.casefold, wanted))
    to_rename = {}
    for index, member in members.items():
        olds = [earlier[person.row] for person in groups[index] if person.row in earlier]
        if not any(old.entrant == member.folder and (old.team or old.name) == wanted[index] for old in olds):
            to_rename[index] = member.name
            set_name(record, member, f"\0{index}")  # two may swap their names
    directory = Directory(record)
    for index, group in enumerate(groups):
        qualifiers = () if group[0].team else group[0].ids
        has_namesake = namesakes[wanted[index].casefold()] > 1
        if index not in members:
            members[index] = directory.new_member(wanted[index], qualifiers, has_namesake)
            record.entrants.append(members[index])
        elif index in to_rename:
            member = members[index]
            set_name(record, member, directory.free_name(wanted[index], qualifiers, has_namesake))
            if member.versions and member.name != to_rename[index]:
                changes.renamed[to_rename[index]] = member.name
        for person in group:
            person.entrant = members[index].folder


def _set_aliases(record: LeagueRecord, groups: list[list[Person]], members: dict[int, Member]) -> None:
    chosen: dict[str, Member] = {}
    names = {member.name.casefold(): member for member in record.entrants}
    names |= {
        person.name.casefold(): members[index] for index, group in enumerate(groups) for person in group
    }
    for index, group in enumerate(groups):
        if alias := next((person.alias for person in group if person.alias), ""):
            member, key = members[index], alias.casefold()
            for other in (chosen.setdefault(key, member), names.get(key, member)):
                if other is not member:
                    raise InputError(
                        printable(f"{member.name} cannot have the alias {alias}: {other.name} goes by that.")
                    )
            member.alias = alias
    for member in record.entrants:
        if chosen.get(member.alias.casefold(), member) is not member:
            member.alias = new_alias(record.entrants)
