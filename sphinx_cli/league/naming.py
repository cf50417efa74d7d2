"""Decides whose a submission is: an entrant's who is in the league, or a new entrant's, and under what name.

A doubt never replaces anybody's entry. It makes a new entrant, or asks the organiser.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import clean_name
from sphinx_cli.names import file_names
from sphinx_cli.records.league_entrants import Member, new_alias
from sphinx_cli.records.league_folder import GRADES_FILE
from sphinx_cli.text import printable, shorten

_QUALIFIER_CHARS = 24
_NOBODYS_NAME = re.compile(r"(my[-_ ]?)?bot|main|submission", re.IGNORECASE)


@frozen(kw_only=True)
class Claim:
    """What a submission says about whose it is."""

    name: str
    platform_id: str = ""
    found_in: str = ""  # the folder or archive that held it
    source: str = ""  # its own file or folder name
    digest: str = ""  # of its content; empty if it could not be unpacked
    explicit: bool = False  # the organiser gave the name, as NAME=PATH

    @property
    def origin(self) -> str:
        """Where it came from, which tells namesakes apart if no platform does."""
        return printable(f"{self.found_in}/{self.source}")


class Owner(NamedTuple):
    """The entrant that a submission belongs to. With no `member`, the `note` says why that is unclear."""

    member: Member | None
    note: str = ""  # for the organiser alone


def find_owners(claims: Sequence[Claim], members: Sequence[Member], by_name: bool) -> list[Owner]:
    """Return the owner of each claim. New entrants are made, but not added to `members`.

    With `by_name`, a platform's number may differ from the entrant's if the name alone is unique.
    """
    register = _Register(claims, members, by_name)
    return [register.owner_of(claim) for claim in claims]


class _Register:
    def __init__(self, claims: Sequence[Claim], members: Sequence[Member], by_name: bool) -> None:
        self._old = list(members)
        self._all = list(members)
        self._by_name = by_name
        self._owners: dict[tuple[str, ...], Owner] = {}
        distinct = {_identity(claim): claim for claim in claims if not claim.explicit}
        self._claims = list(distinct.values())
        self._names = Counter(clean_name(claim.name) for claim in self._claims)
        self._ids = Counter(claim.platform_id for claim in self._claims)

    def owner_of(self, claim: Claim) -> Owner:
        if (identity := _identity(claim)) not in self._owners:
            self._owners[identity] = self._find(claim, clean_name(claim.name))
        return self._owners[identity]

    def _find(self, claim: Claim, name: str) -> Owner:
        if claim.explicit:
            named = [member for member in self._all if member.name.casefold() == name.casefold()]
            return Owner(named[0] if named else self._enter(claim, name))
        namesakes = self._namesakes(name)
        is_unique = len(namesakes) == 1 and self._names[name] == 1
        if claim.platform_id:
            if member := self._with_same_id(claim, name):
                return Owner(member)
            if is_unique and (self._by_name or not namesakes[0].platform_id):
                namesakes[0].platform_id = claim.platform_id
                return Owner(namesakes[0])
        elif is_unique:
            return Owner(namesakes[0])
        elif namesakes:
            if member := _from_same_place(claim, namesakes):
                return Owner(member)
            twins = [other for other in self._claims if clean_name(other.name) == name]
            recognised = [_from_same_place(other, namesakes) for other in twins]
            if any(member not in recognised for member in namesakes):
                return Owner(None, _unclear(namesakes))
        member = self._enter(claim, name)
        return Owner(member, _namesake_note(claim, namesakes) if member.name != name else "")

    def _namesakes(self, name: str) -> list[Member]:
        exact = [member for member in self._old if name in (member.submitted_as, member.name)]
        return exact or [
            member
            for member in self._old
            if member.submitted_as.casefold() == name.casefold() and member.submitted_as not in self._names
        ]

    def _with_same_id(self, claim: Claim, name: str) -> Member | None:
        """A name may change on the platform. But numbers from two courses may be equal by chance."""
        same_id = [member for member in self._old if member.platform_id == claim.platform_id]
        if same_name := [member for member in same_id if member.submitted_as.casefold() == name.casefold()]:
            return same_name[0]
        words = set(name.casefold().split())
        is_only = len(same_id) == 1 == self._ids[claim.platform_id]
        return same_id[0] if is_only and words & set(same_id[0].submitted_as.casefold().split()) else None

    def _enter(self, claim: Claim, name: str) -> Member:
        taken = {member.name.casefold() for member in self._all}
        chosen = name
        if name.casefold() in taken or (self._names[name] > 1 and not claim.explicit):
            chosen = next(choice for choice in self._choices(claim, name) if choice.casefold() not in taken)
        member = Member(
            name=chosen,
            folder=file_names([chosen], [GRADES_FILE, *(member.folder for member in self._all)])[chosen],
            alias=new_alias(self._all),
            submitted_as=name,
            platform_id=claim.platform_id,
            origin=claim.origin,
        )
        self._all.append(member)
        return member

    def _choices(self, claim: Claim, name: str) -> Iterator[str]:
        """Yield names for an entrant whose own name is not unique, the most telling first."""
        twins = [other for other in self._claims if clean_name(other.name) == name]
        if claim.platform_id:
            yield _qualified(name, claim.platform_id)
        elif len(twins) > 1 and sum(other.found_in == claim.found_in for other in twins) == 1:
            # `ada/bot.zip` and `bob/bot.zip` are Ada's and Bob's.
            yield (
                clean_name(claim.found_in)
                if _NOBODYS_NAME.fullmatch(name)
                else _qualified(name, claim.found_in)
            )
        elif len(twins) > 1:
            yield (
                name
                if claim.source == claim.name
                else _qualified(name, claim.source.removeprefix(f"{name}."))
            )
        yield from (_qualified(name, str(number)) for number in count(2))


def _identity(claim: Claim) -> tuple[str, ...]:
    """Claims with the same identity are surely one student's."""
    if claim.explicit:
        return ("named", claim.name.casefold())
    if claim.platform_id:
        return ("numbered", claim.name, claim.platform_id)
    if _NOBODYS_NAME.fullmatch(claim.name):
        return ("plain", claim.name, claim.origin)
    # A zip file and the folder that it was unpacked to, side by side, are one submission.
    return ("plain", claim.name, claim.found_in, claim.digest or claim.source)


def _from_same_place(claim: Claim, namesakes: list[Member]) -> Member | None:
    """Return the one namesake whose earlier submission lay where this one does, or was the same."""
    found_in, _, source = claim.origin.partition("/")
    for fitting in (
        [member for member in namesakes if member.origin == claim.origin],
        [member for member in namesakes if claim.digest and member.versions[-1].digest == claim.digest],
        [member for member in namesakes if len(namesakes) > 1 and member.origin.endswith(f"/{source}")],
        [member for member in namesakes if len(namesakes) > 1 and member.origin.startswith(f"{found_in}/")],
    ):
        if len(fitting) == 1:
            return fitting[0]
    return None


def _qualified(name: str, qualifier: str) -> str:
    qualifier = shorten(clean_name(qualifier), _QUALIFIER_CHARS)
    return f"{shorten(name, limits.NAME_CHARS - len(qualifier) - 3)} ({qualifier})"


def _unclear(namesakes: list[Member]) -> str:
    names = " or ".join(f"'{member.name}'" for member in namesakes)
    return f"It is not clear whether this is the entry of {names}, or a new one. Add it as NAME=PATH."


def _namesake_note(claim: Claim, namesakes: list[Member]) -> str:
    note = "Another entrant has the same name, so they are kept apart."
    if claim.platform_id and len(namesakes) == 1:
        return f"{note} If a new assignment gave this student a new number, see --by-name."
    return note
