"""Looks a league's entrants up by all that is known of them: numbers, user names, addresses and names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import TypeAlias

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import clean_name
from sphinx_cli.names import file_names, loose
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_entrants import Member, Person, Sender, new_alias
from sphinx_cli.text import shorten

_Index: TypeAlias = defaultdict[str, dict[str, Member]]  # by key, and then by the members' folders

_QUALIFIER_CHARS = 24
_MOST_WORDS = 12  # of a name
_SHARED_LETTERS = 3  # that make two names resemble each other


def words_of(name: str) -> list[str]:
    """Return the words of a name, without letter case and accents."""
    return [loose(word) for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name))]


def name_keys(name: str) -> set[str]:
    """Return keys that `Jan Novák`, `Novák, Jan` and Canvas's `novakjan` have in common.

    A name with a digit has one key, because `team1_2` is not `team12`.
    """
    words = words_of(name)
    if not 0 < len(words) <= _MOST_WORDS or re.search(r"\d", name):
        return {" ".join(words) or name}
    return {"".join(sorted(words)), *("".join(words[n:] + words[:n]) for n in range(len(words)))}


def id_key(text: str) -> str:
    """Return a number or user name as it is compared. Excel drops a number's leading zeros."""
    text = text.strip().casefold()
    return text.lstrip("0") or text if text.isdigit() else text


def resembles(one: str, other: str) -> bool:
    """Return whether two names may be one student's before and after a change: they share a part."""
    ours, theirs = words_of(one), words_of(other)
    if len(ours) > 1 and len(theirs) > 1:
        return bool(set(ours) & set(theirs))
    # Canvas runs the words of a name together, the last name first.
    fewer, more = sorted((ours, theirs), key=len)
    whole = "".join(fewer)
    if len(more) > 1:
        return any(word in whole for word in more if len(word) >= _SHARED_LETTERS or not word.isascii())
    return whole[-_SHARED_LETTERS:] == "".join(more)[-_SHARED_LETTERS:] or whole[:5] == "".join(more)[:5]


class Directory:
    """An index of a record's entrants. Those that were merged into others are not in it."""

    def __init__(self, record: LeagueRecord) -> None:
        self.members = list(record.entrants)  # with those that `new_member` has made
        self.has_roster = record.roster is not None
        self._people: defaultdict[str, list[Person]] = defaultdict(list)
        self._names: _Index = defaultdict(dict)
        self._ids: _Index = defaultdict(dict)
        self._senders: defaultdict[Sender, list[tuple[int, Member]]] = defaultdict(list)
        self._learned: defaultdict[str, list[Sender]] = defaultdict(list)
        for person in record.roster.people if record.roster else ():
            self._people[person.entrant].append(person)
        for member in record.entrants:
            if member.merged_into is None:
                self._index(member)

    def people_of(self, member: Member) -> list[Person]:
        """Return the students on the roster whose entry this is."""
        return self._people.get(member.folder, [])

    def senders_of(self, member: Member) -> list[Sender]:
        """Return the senders of an entrant's submissions, with those that have just been learned."""
        return self._learned[member.folder]

    def names_of(self, member: Member) -> Iterator[str]:
        """Yield every name that an entrant goes by."""
        yield member.name
        for person in self.people_of(member):
            yield from filter(None, (person.name, person.team, *(text for text in person.ids if " " in text)))
        yield from (
            name for sender in self.senders_of(member) for name in (sender.name, sender.full_name) if name
        )

    def is_team_name(self, member: Member, name: str) -> bool:
        """Return whether the roster calls this entrant's team so."""
        return any(one.team and name_keys(one.team) & name_keys(name) for one in self.people_of(member))

    def named(self, name: str) -> list[Member]:
        """Return the entrants that go by exactly this name or, if none does, by it in another spelling."""
        found = {folder: member for key in name_keys(name) for folder, member in self._names[key].items()}
        members = [found[folder] for folder in sorted(found)]
        return [member for member in members if name in self.names_of(member)] or members

    def with_id(self, text: str, platform: str | None = None) -> list[Member]:
        """Return the entrants that have this number or user name on the roster, or had it on `platform`."""
        kinds = ("roster", platform, "") if platform else ("roster", "user")
        found = {folder: one for kind in kinds for folder, one in self._ids[f"{kind}:{id_key(text)}"].items()}
        return list(found.values()) if text else []

    def sent_before(self, sender: Sender) -> Member | None:
        """Return the entrant that this very sender's submission went to last."""
        return max(self._senders[sender], key=lambda pair: pair[0], default=(0, None))[1]

    def learn(self, member: Member, sender: Sender) -> None:
        """Index a sender as the entrant's. This does not change the entrant."""
        self._senders[sender].append((sender.batch, member))
        self._learned[member.folder].append(sender)
        for name in filter(None, (sender.name, sender.full_name)):
            self._add(self._names, name_keys(name), member)
        for text in filter(None, (sender.platform_id, sender.email)):
            kinds = [sender.platform, *(["user"] if not text.isdigit() else [])]
            self._add(self._ids, (f"{kind}:{id_key(text)}" for kind in kinds), member)

    def new_member(self, name: str, qualifiers: Iterable[str] = (), has_namesake: bool = False) -> Member:
        """Make and index an entrant. If the name is not its own alone, it gains the first free qualifier."""
        name = self.free_name(name, qualifiers, has_namesake)
        folder = file_names([name], (member.folder for member in self.members))[name]
        self.members.append(member := Member(name=name, folder=folder, alias=new_alias(self.members)))
        self._index(member)
        return member

    def free_name(self, name: str, qualifiers: Iterable[str] = (), has_namesake: bool = False) -> str:
        """Return `name`, or the first `name (QUALIFIER)` or `name (2)` that no entrant has."""
        name, taken = clean_name(name), {member.name.casefold() for member in self.members}
        if name.casefold() not in taken and not has_namesake:
            return name
        endings = (text for texts in (filter(None, qualifiers), map(str, count(2))) for text in texts)
        return next(choice for text in endings if (choice := _qualified(name, text)).casefold() not in taken)

    def _index(self, member: Member) -> None:
        for name in self.names_of(member):
            self._add(self._names, name_keys(name), member)
        for person in self.people_of(member):
            users = (text.partition("@")[0] for text in person.ids)
            self._add(self._ids, (f"roster:{id_key(text)}" for text in (*person.ids, *users)), member)
        for sender in member.senders:
            self.learn(member, sender)

    @staticmethod
    def _add(index: _Index, keys: Iterable[str], member: Member) -> None:
        for key in keys:
            index[key][member.folder] = member


def _qualified(name: str, qualifier: str) -> str:
    qualifier = shorten(clean_name(qualifier), _QUALIFIER_CHARS)
    return f"{shorten(name, limits.NAME_CHARS - len(qualifier) - 3)} ({qualifier})"
