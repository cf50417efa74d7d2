"""The entrants of a league and their versions, as `league.json` stores them."""

from datetime import UTC, datetime
from typing import Final, Literal, TypeAlias

from attrs import Factory, define, field, frozen

FailedStep: TypeAlias = Literal["unpack", "build", "check"]
# What anybody may be told of a broken version. The details are for the entrant and the organiser.
PUBLIC_PROBLEMS: Final[dict[FailedStep, str]] = {
    "unpack": "No usable bot was found in it.",
    "build": "It could not be built.",
    "check": "It failed the check.",
}


def now() -> str:
    """Return the time in UTC, as the league stores it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


@frozen(kw_only=True)
class Version:
    """One submission of an entrant, working or broken."""

    number: int  # from 1, for each entrant
    added: str = field(factory=now)
    source: str = ""  # the submission's file or folder name, without a local path
    digest: str = ""  # of all its files: a resubmission with an equal one is no new version
    code_digest: str = ""  # the same without the name in bot.toml, to find identical entries
    builtin: str | None = None  # a built-in bot that the organiser entered; it has no files
    failed_step: FailedStep | None = None  # None if it works
    problem: str = ""  # why it is broken, in words for the entrant
    notes: tuple[str, ...] = ()  # what was fixed or left out, and faults that do not keep it out
    # What the organiser's tournament file sets for this bot.
    options: dict[str, str] = Factory(dict)
    env: dict[str, str] = Factory(dict)
    readable: tuple[str, ...] = ()

    @property
    def public_problem(self) -> str | None:
        """Why it never played, in one line that may be published; None if it works."""
        return self.failed_step and PUBLIC_PROBLEMS[self.failed_step]


@define(kw_only=True)
class Member:
    """An entrant of the league, with everything that it has submitted."""

    name: str  # given once, and never changed
    folder: str  # the name as a legal file name, under `entries/` and in the feedback
    submitted_as: str = ""  # the name that its submissions have; a namesake has the same
    platform_id: str = ""  # the learning platform's number for the student, if there is one
    origin: str = ""  # the folder or file that tells it from a namesake, if there is no such number
    disqualified: str | None = None  # the reason, which may be empty; None if it is not disqualified
    versions: list[Version] = Factory(list)

    @property
    def working(self) -> Version | None:
        """The latest version that works, if there is one."""
        return next((version for version in reversed(self.versions) if not version.failed_step), None)

    @property
    def current(self) -> Version | None:
        """The version that plays. A disqualified entrant has none."""
        return self.working if self.disqualified is None else None
