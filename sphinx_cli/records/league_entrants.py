"""Who is in a league, as `league.json` stores it: the roster, the entrants, their aliases and versions."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import count
from random import Random, SystemRandom
from typing import Final, Literal, TypeAlias

from attrs import Factory, asdict, define, field, frozen

from sphinx_cli.text import printable, shorten

FailedStep: TypeAlias = Literal["unpack", "build", "check"]
# What anybody may be told of a broken version. The details are for the entrant and the organiser.
PUBLIC_PROBLEMS: Final[dict[FailedStep, str]] = {
    "unpack": "No usable bot was found in it.",
    "build": "It could not be built.",
    "check": "It failed the check.",
}

_ADJECTIVES: Final = (
    "agile bold brave breezy bright brisk calm cheerful clever cosmic crafty curious dapper daring eager "
    "fabled fearless gallant gentle glowing hardy honest jolly keen lively lucky merry mighty nimble noble "
    "patient plucky polar proud quiet rapid regal roving serene shrewd solar spry steady swift tidy valiant "
    "vivid witty"
)
_ANIMALS: Final = (
    "alpaca badger beaver bison camel caracal cheetah cobra condor dingo dolphin eagle egret falcon fennec "
    "gazelle gecko heron ibex ibis iguana jackal jaguar kestrel koala lemur leopard llama lynx magpie marmot "
    "meerkat narwhal ocelot oryx osprey otter owl panda pelican penguin puffin puma quokka scarab tapir "
    "toucan zebra"
)


def now() -> str:
    """Return the time in UTC, as the league stores it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


@frozen(kw_only=True)
class Version:
    """One submission of an entrant, working or broken."""

    number: int  # from 1, for each entrant
    added: str = field(factory=now)
    batch: int = 0  # which `league add` brought it, from 1; `league undo` leaves 0 alone
    source: str = ""  # the submission's file or folder name, without a local path
    attempt: str = ""  # `PLATFORM TIME`, where the platform tells an older attempt from a newer one
    late: bool = False  # as the platform says
    digest: str = ""  # of its files: a resubmission with an equal one is no new version
    code_digest: str = ""  # the same without the name in bot.toml, to find identical entries
    builtin: str | None = None  # a built-in bot that the organiser entered; it has no files
    failed_step: FailedStep | None = None  # None if it works
    withdrawn: bool = False  # it was undone or merged away, and is listed only because it has games
    problem: str = ""  # why it is broken, in words for the entrant
    notes: tuple[str, ...] = ()  # what was repaired or left out as a matter of routine
    warnings: tuple[str, ...] = ()  # choices that may be wrong, and faults that do not keep it out
    # What the organiser has set for this bot. A resubmission keeps it.
    build: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: tuple[str, ...] = ()

    @property
    def public_problem(self) -> str | None:
        """Why it never played, in one line that may be published; None if it works."""
        return self.failed_step and PUBLIC_PROBLEMS[self.failed_step]


@frozen(kw_only=True)
class Sender:
    """What a submission said about whose it is. The next one that says the same is that entrant's too."""

    name: str
    platform: str = ""  # such as `moodle`; empty for a plain file, and where a league of format 1 stored it
    platform_id: str = ""  # the platform's number or user name for the student
    email: str = ""
    full_name: str = ""  # where `name` is a user name, and the platform gives this too
    origin: str = ""  # where a plain file lay, which tells namesakes apart
    batch: int = field(default=0, eq=False)  # as in `Version`

    def printable(self) -> "Sender":
        """Return it with texts that can be stored and shown."""
        texts = {key: value for key, value in asdict(self).items() if isinstance(value, str)}
        return Sender(**{key: shorten(printable(text), 200) for key, text in texts.items()}, batch=self.batch)


@define(kw_only=True, eq=False)
class Member:
    """An entrant of the league: a student, a team or a bot of the organiser's.

    Whoever is on the roster is a member from the start, with no versions until something is handed in.
    """

    name: str  # for the organiser; `league rename` and the roster can change it
    folder: str  # its folder under `entries/`. It never changes, so it also serves as the entrant's key.
    alias: str = ""  # drawn at random, or from the roster
    senders: list[Sender] = Factory(list)
    # Format 1 stored one sender in these three. `upgrade_entrants` moves it to `senders`.
    submitted_as: str = ""
    platform_id: str = ""
    origin: str = ""
    disqualified: str | None = None  # the reason, which may be empty; None if it is not disqualified
    merged_into: str | None = None  # the `folder` of the entrant that it turned out to be
    versions: list[Version] = Factory(list)

    @property
    def submissions(self) -> list[Version]:
        """The versions that have not been withdrawn. Without any, it has no place in tables and pages."""
        return [version for version in self.versions if not version.withdrawn]

    @property
    def working(self) -> Version | None:
        """The latest version that works, if there is one."""
        return next((version for version in reversed(self.submissions) if not version.failed_step), None)

    @property
    def current(self) -> Version | None:
        """The version that plays. A disqualified entrant has none."""
        return self.working if self.disqualified is None else None

    @property
    def is_builtin(self) -> bool:
        """Whether it is a built-in bot that the organiser entered."""
        return bool(self.versions) and all(version.builtin for version in self.versions)

    @property
    def public_name(self) -> str:
        """What pages and published logs call it. Built-in bots keep their names."""
        return self.name if self.is_builtin else self.alias


@define(kw_only=True)
class Person:
    """One student on the roster."""

    name: str
    entrant: str = ""  # the `folder` of the student's own entrant, or of the team's
    team: str = ""
    alias: str = ""  # if the roster gives one
    ids: tuple[str, ...] = ()  # numbers, user names and e-mail addresses
    row: int = 0  # the index in `Roster.rows`


@define(kw_only=True)
class Roster:
    """The class list. The whole sheet is kept, so that it can go back to the platform with the grades."""

    file: str  # its name, without a local path
    separator: str
    rows: list[list[str]]
    header: int | None  # the index of the row that names the columns; a bare list of names has none
    people: list[Person]

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return [] if self.header is None else self.rows[self.header]


def new_alias(members: Iterable[Member], random: Random | None = None) -> str:
    """Return an alias, such as `brave-otter`, that is neither an alias nor a name among `members`."""
    taken = {text.casefold() for member in members for text in (member.name, member.alias)}
    adjectives, animals, random = _ADJECTIVES.split(), _ANIMALS.split(), random or SystemRandom()
    # Only `random()` is promised to give the same numbers in every Python.
    drawn = (
        "-".join(words[int(random.random() * len(words))] for words in (adjectives, animals)) for _ in count()
    )
    return next(alias for alias in drawn if alias not in taken)


def upgrade_entrants(members: Sequence[Member], stored: bytes) -> None:
    """Give the entrants of a league of format 1 their senders and aliases. `stored` is its `league.json`.

    That file is private, and holds digests of the entrants' code. So it makes a seed that every reader agrees
    on until the aliases are saved, and that no outsider can find, even once the secret is revealed.
    """
    random = Random(stored)
    for member in members:
        member.alias = member.alias or new_alias(members, random)
        if member.submitted_as:
            origin = "" if member.platform_id else member.origin
            member.senders.append(
                Sender(name=member.submitted_as, platform_id=member.platform_id, origin=origin)
            )
            member.submitted_as = member.platform_id = member.origin = ""
