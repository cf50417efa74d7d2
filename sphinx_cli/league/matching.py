"""Decides whose each submission is. What is not certain is held back, and so replaces nobody's entry.

One rule serves all platforms. A submission has a name, and perhaps a number or a user name. Both are looked
up among all that the league knows: the roster, and what earlier submissions said. It is an entrant's if the
number leads to that entrant and the name does not contradict it or, where the number says nothing, if the
name leads to that entrant alone. If neither leads anywhere, it is a new entrant's. With a roster it is then
held back, because the roster lists everybody.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from attrs import frozen

from sphinx_cli.league.directory import Directory, id_key, name_keys, resembles, words_of
from sphinx_cli.league.intake.item_kinds import stem
from sphinx_cli.league.intake.platforms import is_anonymous
from sphinx_cli.league.intake.splitting import is_download_name, is_nobodys_name
from sphinx_cli.names import listed
from sphinx_cli.records.league_entrants import Member, Sender
from sphinx_cli.text import printable

_TELLING_ID_CHARS = 4  # a shorter one may be part of a file's name by chance
_MOST_WORDS = 20  # that are looked at in a file's name
_VERSION_ENDING = re.compile(r"(?:[-_ .]*(?:\(\d+\)|v?\d+|final|new|fixed|latest|copy))$", re.IGNORECASE)
_WITH_PARTNERS = ("gradescope", "sakai")
_NAMESAKE_WARNING = "Another entrant has the same name, so they are kept apart."


@frozen(kw_only=True)
class Claim:
    """What a submission says about whose it is."""

    name: str
    senders: tuple[Sender, ...] = ()  # what a platform says: one student, or several partners
    given_name: str = ""  # the organiser's word, as in NAME=PATH
    found_in: str = ""  # the folder or archive that held it
    source: str = ""  # its own file or folder name
    digest: str = ""  # of its content; empty if it could not be unpacked
    attempt: str = ""
    is_builtin: bool = False
    is_doubtful: bool = False  # its name can be read in two ways

    @property
    def plain_sender(self) -> Sender:
        """All that is known of a file that no platform has named."""
        return Sender(name=self.name, origin=printable(f"{self.found_in}/{self.source}"))


class Owner(NamedTuple):
    """The entrant that a submission belongs to. With no `member` it is held back, and the `note` says why."""

    member: Member | None
    note: str = ""  # a warning, for the organiser alone
    candidates: Sequence[Member] = ()  # whose it may be, if it is held back
    needs_by_name: bool = False  # whether `--by-name` would settle it


class _Part(NamedTuple):
    """Some words of a submission's name that lead to an entrant."""

    text: str
    words: frozenset[int]  # their indexes
    member: Member
    is_certain: bool  # whether they are enough by themselves


def find_owners(claims: Sequence[Claim], directory: Directory, by_name: bool) -> list[Owner]:
    """Return the owner of each claim. New entrants are made in the directory, but not in the record.

    With `by_name`, a name that is one entrant's alone counts for more than the platform's number.
    """
    matcher = _Matcher(claims, directory, by_name)
    return _without_rivals(claims, [matcher.owner_of(claim) for claim in claims])


class _Matcher:
    def __init__(self, claims: Sequence[Claim], directory: Directory, by_name: bool) -> None:
        self._directory = directory
        self._by_name = by_name
        self._plain: defaultdict[str, list[Claim]] = defaultdict(list)
        # These two are by the download, and then by a name or a number in it.
        self._senders_named: defaultdict[tuple[str, str], set[Sender]] = defaultdict(set)
        self._names_with_id: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self._listed_downloads: set[str] = set()  # those whose kind of number the roster has
        for claim in claims:
            if not (claim.senders or claim.given_name or claim.is_builtin):
                self._plain[claim.name.casefold()].append(claim)
            for sender in claim.senders:
                self._senders_named[claim.found_in, sender.name.casefold()].add(sender)
                self._names_with_id[claim.found_in, id_key(sender.platform_id)].add(sender.name)
                if any(
                    member in directory.named(sender.name) for member in directory.with_id(sender.platform_id)
                ):
                    self._listed_downloads.add(claim.found_in)

    def owner_of(self, claim: Claim) -> Owner:
        if claim.given_name or claim.is_builtin:
            return self._as_given(claim)
        owner = self._from_platform(claim) if claim.senders else self._from_file_name(claim)
        if owner.member:
            for sender in claim.senders or [claim.plain_sender]:
                self._directory.learn(owner.member, sender)
        return owner

    def _as_given(self, claim: Claim) -> Owner:
        directory, name = self._directory, claim.given_name or claim.name
        members = [member for member in directory.members if member.merged_into is None]
        named = [member for member in members if member.name.casefold() == name.casefold()]
        if not claim.given_name:
            named = [
                member
                for member in named
                if member.is_builtin or not (member.versions or directory.people_of(member))
            ]
        elif not named:
            named = directory.with_id(name) or [
                member
                for member in directory.named(name)
                if directory.people_of(member) or any(sender.name == name for sender in member.senders)
            ]
        if len(named) > 1:
            return _held(f"Several entrants are called {printable(name)}.", named)
        if named:
            return Owner(named[0])
        is_unlisted = directory.has_roster and not claim.is_builtin
        note = "This is a new entrant, who is not on the roster." if is_unlisted else ""
        return Owner(directory.new_member(name), note)

    def _from_platform(self, claim: Claim) -> Owner:
        owners = [self._sender_of(claim, sender) for sender in claim.senders]
        members = _distinct(owner.member for owner in owners if owner.member)
        if len(members) > 1:
            return _held("It is the work of several entrants. If they are a team, merge them.", members)
        if doubt := next((owner for owner in owners if owner.note and not owner.member), None):
            return doubt
        if members:
            if absent := self._absent_partners(claim, members[0]):
                return _held(f"It was handed in without {listed(absent)}, who shared the entry.", members)
            return Owner(members[0], " ".join(owner.note for owner in owners if owner.note))
        sender = claim.senders[0]
        if self._directory.has_roster and not is_anonymous(sender):
            if self._directory.named(claim.name):
                return self._not_listed(claim.name)  # the student of that name has another submission here
            return self._from_part_of_name(claim)  # some sites put the user name or the group before it
        has_namesake = len(self._senders_named[claim.found_in, sender.name.casefold()]) > 1
        member = self._directory.new_member(claim.name, [sender.platform_id], has_namesake)
        if self._directory.has_roster:
            return Owner(
                member, "It is anonymous. Once the platform shows the names, add the download again."
            )
        return Owner(member, _NAMESAKE_WARNING if member.name != claim.name else "")

    def _absent_partners(self, claim: Claim, member: Member) -> list[str]:
        """Where students name their partners themselves, a pair may have split up since."""
        directory, platform = self._directory, claim.senders[0].platform
        if platform not in _WITH_PARTNERS or directory.people_of(member) or _has_version(member, claim):
            return []
        present = {text for sender in claim.senders for text in (sender.name, sender.platform_id)}
        return [
            old.name
            for old in dict.fromkeys(directory.senders_of(member))
            if old.platform == platform
            and not present & {old.name, old.platform_id}
            and directory.sent_before(old) is member
        ]

    def _sender_of(self, claim: Claim, sender: Sender) -> Owner:
        """Return one sender's entrant, or a doubt, or nothing at all if the sender is unknown."""
        directory = self._directory
        by_id = directory.with_id(sender.platform_id, sender.platform)
        by_id = by_id or directory.with_id(sender.email, sender.platform)
        named = [one for one in directory.named(sender.full_name or sender.name) if not one.is_builtin]
        if claim.is_doubtful and by_id and not _has_sent(by_id[0], claim.source):
            why = "Its name does not show where the assignment's title ends and the user name begins."
            return _held(why, by_id)
        if member := directory.sent_before(sender):
            return Owner(member)
        if len(agreed := [member for member in by_id if member in named]) == 1:
            return Owner(agreed[0])
        # A team's number on the platform is no student's.
        if len(named) == 1 and (self._by_name or directory.is_team_name(named[0], sender.name)):
            return Owner(named[0])
        if by_id:
            return self._by_number_alone(claim, sender, by_id, named)
        # A league of format 1 named these entrants after the whole file or folder.
        whole = directory.named(f"{sender.name}({sender.platform_id})") or directory.named(stem(claim.source))
        return self._by_name_alone(claim, sender, named or [one for one in whole if not one.is_builtin])

    def _by_number_alone(
        self, claim: Claim, sender: Sender, by_id: list[Member], named: list[Member]
    ) -> Owner:
        """The number leads to an entrant, and the name does not."""
        is_user_name = not sender.platform_id.isdigit() and sender.platform != "canvas"
        if len(by_id) == 1 and (is_user_name or is_anonymous(sender)):
            return Owner(by_id[0])
        old_names = [name for member in by_id for name in self._directory.names_of(member)]
        is_alike = any(resembles(sender.name, name) for name in old_names)
        is_shared = len(self._names_with_id[claim.found_in, id_key(sender.platform_id)]) > 1
        if is_shared and not is_alike:
            return self._by_name_alone(claim, sender, named)  # it is no student's, as in `ada_2026_1105_bot`
        if len(by_id) == 1 and is_alike and not (named or is_shared):
            note = f"It came under the name {sender.name}, with this entrant's number, {sender.platform_id}."
            return Owner(by_id[0], note)
        why = f"It has the number of {_names(by_id)}, {sender.platform_id}, but another name."
        return _held(why, [*named, *by_id], needs_by_name=len(named) == 1)

    def _by_name_alone(self, claim: Claim, sender: Sender, named: list[Member]) -> Owner:
        """The number leads to nobody."""
        # Whoever has another submission in this download is surely somebody else.
        free = [
            member
            for member in named
            if not any(
                self._names_with_id[claim.found_in, id_key(text)] for text in self._ids_of(member, sender)
            )
        ]
        if not free:
            return Owner(None)
        if len(free) > 1 or len(self._senders_named[claim.found_in, sender.name.casefold()]) > len(named):
            return _held("Several students have this name, and its number is not known.", free)
        [member] = free
        has_other_id = bool(self._earlier_ids(member, sender))
        if self._directory.people_of(member):
            # Moodle numbers the students anew in each assignment, so the roster's name decides.
            has_other_id = has_other_id and sender.platform != "moodle"
            has_other_id = has_other_id or claim.found_in in self._listed_downloads
        if has_other_id:
            state = ", who is disqualified," if member.disqualified is not None else ""
            why = f"It has the name of {member.name}{state} but another number, {sender.platform_id}."
            return _held(why, free, needs_by_name=len(named) == 1)
        return Owner(member)

    def _ids_of(self, member: Member, sender: Sender) -> Iterator[str]:
        people = self._directory.people_of(member)
        yield from self._earlier_ids(member, sender)
        for person in people:
            if len(people) == 1 or name_keys(person.name) & name_keys(sender.name):
                yield from person.ids

    def _earlier_ids(self, member: Member, sender: Sender) -> list[str]:
        """Return the numbers that this student has had on the platform. Those of teammates do not count."""
        is_team = len(self._directory.people_of(member)) > 1
        return [
            old.platform_id
            for old in self._directory.senders_of(member)
            if old.platform_id and old.platform in (sender.platform, "")
            if not is_team or name_keys(old.name) & name_keys(sender.name)
        ]

    def _from_file_name(self, claim: Claim) -> Owner:
        directory = self._directory
        is_generic = _is_generic(claim.name)
        if is_generic and not _is_generic(claim.found_in):
            in_folder = directory.named(claim.found_in) or directory.with_id(claim.found_in)
            if len(in_folder) == 1:
                return Owner(in_folder[0])  # `ada/bot.zip` is Ada's
        if member := directory.sent_before(claim.plain_sender):
            # The next `inbox/bot.zip` may be anybody's, unless the entrant is just called `bot`.
            is_anybodys = is_generic and is_download_name(claim.found_in) and not _is_generic(member.name)
            if is_anybodys and not _has_version(member, claim):
                return _held("Its name does not show whose it is.", [member])
            return Owner(member)
        named = [member for member in directory.named(claim.name) if not member.is_builtin]
        named += [member for member in directory.with_id(claim.name) if member not in named]
        rivals = [other for other in self._plain[claim.name.casefold()] if _are_two_students(claim, other)]
        if len(named) == 1 and not is_generic and (not rivals or directory.people_of(named[0])):
            return Owner(named[0], _moved_warning(claim, named[0], directory))
        taken = [directory.sent_before(rival.plain_sender) for rival in rivals]
        free = [member for member in named if member not in taken]
        if member := _from_same_place(claim, free, directory, len(named) > 1):
            return Owner(member)
        taken += [_from_same_place(rival, free, directory, len(named) > 1) for rival in rivals]
        if free := [member for member in free if member not in taken]:
            return _held("Its name does not show whose it is.", free)
        if directory.has_roster:
            return self._from_part_of_name(claim)
        return self._new_from_file(claim, rivals)

    def _from_part_of_name(self, claim: Claim) -> Owner:
        """Find the one student whose name or number is part of a name such as `hw3_jnovak_final`."""
        found = list(self._parts_on_roster(claim))
        # `li` is no user name in `wei_li`.
        parts = [one for one in found if not any(one.words < other.words for other in found)]
        places = Counter(member for member, _ in {(part.member, part.words) for part in parts})
        certain = _distinct(part.member for part in parts if part.is_certain or places[part.member] > 1)
        others = [part.member for part in parts if part.member not in certain and not part.text.isdigit()]
        if len(certain) == 1 and not others:
            return Owner(certain[0])
        if certain or others:
            return _held("Its name does not show whose it is.", certain + others)
        return self._not_listed(claim.name)

    def _parts_on_roster(self, claim: Claim) -> Iterator[_Part]:
        directory, words = self._directory, list(re.finditer(r"[^\W_]+", claim.name))[:_MOST_WORDS]
        for first, last in combinations_with_replacement(range(len(words)), 2):
            start, end = words[first].start(), words[last].end()
            text, rest = claim.name[start:end], f"{claim.name[:start]}_{claim.name[end:]}"
            if is_nobodys_name(text) and not text.isdigit():
                continue
            span, is_all = frozenset(range(first, last + 1)), is_nobodys_name(rest)
            for member in directory.with_id(text):
                # The user name `anna` does not make `Anna Smith` hers.
                is_word = text.isalpha() and (
                    bool(claim.senders) or words_of(text)[0] in words_of(member.name)
                )
                is_chance = len(text) < _TELLING_ID_CHARS or bool(re.fullmatch(r"20\d\d", text))
                yield _Part(text, span, member, not is_chance and (is_all or not is_word))
            for member in directory.named(text) if not text.isdigit() else ():
                yield _Part(text, span, member, is_all or directory.is_team_name(member, rest))

    def _not_listed(self, name: str) -> Owner:
        words = set(words_of(name))
        members = (member for member in self._directory.members if self._directory.people_of(member))
        return _held(
            "It fits nobody on the roster.", [one for one in members if words & set(words_of(one.name))]
        )

    def _new_from_file(self, claim: Claim, rivals: list[Claim]) -> Owner:
        if rivals and all(rival.found_in != claim.found_in for rival in rivals):
            is_generic = _is_generic(claim.name)
            member = self._directory.new_member(
                claim.found_in if is_generic else claim.name, [claim.found_in], not is_generic
            )
        else:
            extension = claim.source.removeprefix(f"{claim.name}.") if claim.source != claim.name else ""
            member = self._directory.new_member(claim.name, [extension], bool(rivals and extension))
        if rivals:
            return Owner(member, _NAMESAKE_WARNING)
        bare = _VERSION_ENDING.sub("", claim.name)
        if alike := [one for one in self._directory.named(bare) if one.submissions and not one.is_builtin]:
            return Owner(member, f"If it is a resubmission of {_names(alike)}, use `sphinx league merge`.")
        return Owner(member)


def _without_rivals(claims: Sequence[Claim], owners: list[Owner]) -> list[Owner]:
    """Hold back an entrant's new submissions if one download has several, and nothing says which is newer."""
    groups: defaultdict[tuple[Member, str], list[int]] = defaultdict(list)
    for index, (claim, owner) in enumerate(zip(claims, owners, strict=True)):
        if owner.member and claim.digest and not (claim.given_name or claim.is_builtin):
            groups[owner.member, claim.found_in].append(index)
    for (member, _), indexes in groups.items():
        rivals = [claims[index] for index in indexes]
        if len({claim.digest for claim in rivals}) > 1 and not all(claim.attempt for claim in rivals):
            why = f"One entrant has several submissions here: {listed([one.source for one in rivals])}."
            for index in indexes:
                if not _has_version(member, claims[index]):
                    owners[index] = _held(why, [member])
    return owners


def _held(why: str, candidates: Iterable[Member], needs_by_name: bool = False) -> Owner:
    return Owner(None, why, _distinct(candidates), needs_by_name)


def _distinct(members: Iterable[Member]) -> list[Member]:
    return list(dict.fromkeys(members))


def _has_version(member: Member, claim: Claim) -> bool:
    return bool(claim.digest) and any(old.digest == claim.digest for old in member.submissions)


def _names(members: Sequence[Member]) -> str:
    return listed([member.name for member in members])


def _has_sent(member: Member, source: str) -> bool:
    """Return whether the entrant has sent a file under the same Blackboard title and user name."""
    start = f"{source.partition('_attempt_')[0]}_attempt_"
    return any(version.source.startswith(start) for version in member.submissions)


def _is_generic(name: str) -> bool:
    return is_nobodys_name(name) and len(name) > 1 and not re.search(r"\d", name)


def _are_weeks(one: str, other: str) -> bool:
    """Return whether two folders are like `week1` and `week2`, and not like `ann` and `bob`."""
    return (
        re.sub(r"\d+", "", one) == re.sub(r"\d+", "", other)
        or is_download_name(one)
        or is_download_name(other)
    )


def _are_two_students(one: Claim, other: Claim) -> bool:
    """A zip file beside the folder that it was unpacked to is one submission."""
    if one is other or (one.found_in == other.found_in and one.digest and one.digest == other.digest):
        return False
    if one.found_in == other.found_in:
        return one.source != other.source
    return _is_generic(one.name) or not _are_weeks(one.found_in, other.found_in)


def _moved_warning(claim: Claim, member: Member, directory: Directory) -> str:
    places = [old.origin.partition("/")[0] for old in directory.senders_of(member) if old.origin]
    is_same = member.working and member.working.digest == claim.digest
    if (
        not places
        or is_same
        or directory.people_of(member)
        or any(_are_weeks(claim.found_in, place) for place in places)
    ):
        return ""
    return printable(
        f"It has this entrant's name, but lies in {claim.found_in}, and the last one lay in {places[-1]}. "
        "If it is another student's, use `sphinx league undo`, and add it as NAME=PATH."
    )


def _from_same_place(
    claim: Claim, members: list[Member], directory: Directory, are_several: bool
) -> Member | None:
    """Return the one namesake whose earlier submission was the same, or lay as this one does."""
    origins = [(member, old.origin) for member in members for old in directory.senders_of(member)]
    choices = [[member for member in members if _has_version(member, claim)]]
    if are_several and not _is_generic(claim.name):
        choices.append(_distinct(member for member, text in origins if text.endswith(f"/{claim.source}")))
        choices.append(_distinct(member for member, text in origins if text.startswith(f"{claim.found_in}/")))
    return next((fitting[0] for fitting in choices if len(fitting) == 1), None)
