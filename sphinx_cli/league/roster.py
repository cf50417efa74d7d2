"""`league roster`: makes the class list the source of who is who, and follows it as the class changes.

Every student or team on the roster is an entrant from the start. A roster that is given later, or again,
finds the entrants that the league has by the same numbers and names that a submission would. It never merges
or removes an entrant that has handed something in: it says which command would.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from attrs import Factory, define

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.league.corrections import set_name
from sphinx_cli.league.directory import Directory, id_key, name_keys, resembles
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_entrants import Member, Person, Roster, new_alias
from sphinx_cli.text import printable


@define
class RosterChanges:
    """What a roster has changed."""

    joined: list[str] = Factory(list)  # students, if there was a roster before
    left: list[str] = Factory(list)
    renamed: dict[str, str] = Factory(dict)  # entrants that have handed something in: old name to new
    # Entrants that have handed something in and are not on the roster, each with the entrants that it may be.
    unlisted: dict[str, list[str]] = Factory(dict)


def set_roster(record: LeagueRecord, roster: Roster) -> RosterChanges:
    """Give each person of `roster` an entrant, and put it in the record. Raises InputError."""
    directory, old_people = Directory(record), record.roster.people if record.roster else []
    earlier = _earlier_selves(roster.people, old_people)
    groups = _groups(roster.people, earlier)
    members = _existing_entrants(groups, earlier, directory)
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
    if len(record.entrants) > limits.ENTRANTS:
        raise InputError(
            f"{len(record.entrants):,} entrants would be more than the limit of {limits.ENTRANTS:,}."
        )
    _set_aliases(record, groups, members)
    changes.unlisted = dict(_unlisted(record))
    return changes


def _earlier_selves(people: Sequence[Person], old_people: Sequence[Person]) -> dict[int, Person]:
    """Return, by row, the person of the earlier roster that each one is."""
    by_id, by_name = defaultdict(list), defaultdict(list)
    for old in old_people:
        for text in old.ids:
            by_id[id_key(text)].append(old)
        for key in name_keys(old.name):
            by_name[key].append(old)
    found: dict[int, Person] = {}
    for person in people:
        shared = Counter(old.row for text in person.ids for old in by_id[id_key(text)])
        same_id = {old.row: old for text in person.ids for old in by_id[id_key(text)]}
        fitting = [
            old
            for row, old in same_id.items()
            if shared[row] > 1 or resembles(old.name, person.name) or old.name in old.ids
        ]
        if len(fitting) == 1:
            found[person.row] = fitting[0]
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
    # The rest are found by what their submissions said, if that leads to one group alone.
    unlisted = {one for one in directory.members if one.submissions and not one.is_builtin} - set(
        found.values()
    )
    index_of_people = _PeopleIndex(groups)
    claimed = defaultdict(list)
    for member in [one for one in directory.members if one in unlisted]:
        if len(indexes := index_of_people.groups_for(member)) == 1:
            claimed[indexes.pop()].append(member)
    for index, members in claimed.items():
        if len(members) == 1 and not (index in found and found[index].versions):
            found[index] = members[0]
    return found


class _PeopleIndex:
    def __init__(self, groups: Sequence[Sequence[Person]]) -> None:
        self._ids: defaultdict[str, list[tuple[int, Person]]] = defaultdict(list)
        self._names: defaultdict[str, set[int]] = defaultdict(set)
        for index, group in enumerate(groups):
            for person in group:
                for text in {*person.ids, *(text.partition("@")[0] for text in person.ids)}:
                    self._ids[id_key(text)].append((index, person))
                for key in name_keys(person.name) | (name_keys(person.team) if person.team else set()):
                    self._names[key].add(index)

    def groups_for(self, member: Member) -> set[int]:
        """Return the groups that an entrant may be: by its numbers or, if those say nothing, by its names."""
        names = {member.name, *(name for one in member.senders for name in (one.name, one.full_name) if name)}
        ids = {*names, *(text for one in member.senders for text in (one.platform_id, one.email) if text)}
        by_id = {
            index
            for text in ids
            for index, person in self._ids.get(id_key(text), ())
            if not text.isdigit() or any(text in name or resembles(name, person.name) for name in names)
        }
        return by_id or {
            index for name in names for key in name_keys(name) for index in self._names.get(key, ())
        }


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
        qualifiers, has_namesake = (
            () if group[0].team else group[0].ids,
            namesakes[wanted[index].casefold()] > 1,
        )
        if index not in members:
            record.entrants.append(
                members.setdefault(index, directory.new_member(wanted[index], qualifiers, has_namesake))
            )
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


def _unlisted(record: LeagueRecord) -> Iterator[tuple[str, list[str]]]:
    directory = Directory(record)
    listed = [member for member in record.entrants if directory.people_of(member)]
    index = _PeopleIndex([directory.people_of(member) for member in listed])
    for member in record.entrants:
        if member.submissions and not (member.is_builtin or directory.people_of(member)):
            yield member.name, [listed[group].name for group in sorted(index.groups_for(member))]
