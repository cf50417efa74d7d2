"""The public form of a league, which `report`, `serve` and `close` all show: aliases, and no reasons."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from attrs import evolve

from sphinx_cli.local_paths import LocalPaths
from sphinx_cli.names import file_name
from sphinx_cli.records.codec import Damaged, decode_game, encode_game
from sphinx_cli.records.folder import GAMES_FILE, LogLine, RunFolder
from sphinx_cli.records.league import LeagueRecord, RunEntry
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import League
from sphinx_cli.stats.contest import Contest, contest_of

_SHORTEST_NAME = 3  # a shorter one would hide ordinary words and numbers
_WORD = re.compile(r"[^\W\d_]+")
_NO_FORFEITS = b'"forfeits":[]'
_QUOTED = re.compile("`.*`")  # a forfeit's message quotes the bot so


def public_contest(contest: Contest, real_names: bool = False, reasons: bool = False) -> Contest:
    """Return the contest as anybody may see it. Only a league's own folder has anything to change.

    Its entrants have their aliases, unless `real_names`. Why one is disqualified stays only with `reasons`.
    Commands, paths and stderr are still there, and are the pages' to leave out.
    """
    if not contest.league or contest.league.is_published:
        return contest
    league = _PublicLeague(contest.league, real_names, reasons)
    return evolve(contest_of(league), hide_names=league.hide_names)


class _PublicLeague(League):
    """A league's folder, seen through its public record."""

    def __init__(self, private: League, real_names: bool, reasons: bool) -> None:
        record = private.record
        self.path = private.path
        self.hide_names: Callable[[str], str] = str if real_names else _NameHider(record)
        self._real_names = real_names
        members = [member for member in record.entrants if member.versions]
        names = {member.name: member.name if real_names else member.public_name for member in members}
        entrants = [self._member(member, names[member.name], reasons) for member in members]
        # Made anew, like members and versions, so that a field that is added later stays private.
        self.record = LeagueRecord(
            version=record.version,
            created=record.created,
            title=record.title,
            commitment=record.commitment,
            settings=record.settings,
            layout=record.layout,
            ladder_games=record.ladder_games,
            closed=record.closed,
            secret=record.secret,
            # The order of a class list, or of a download, would give the names away.
            entrants=sorted(entrants, key=lambda member: member.name),
            runs=[self._run(entry, names) for entry in record.runs],
        )

    def _member(self, member: Member, name: str, reasons: bool) -> Member:
        versions = [
            Version(
                number=version.number,
                added=version.added[:10],  # the day, since the seconds follow the order of a download
                builtin=version.builtin,
                failed_step=version.failed_step,
                withdrawn=version.withdrawn,
            )
            for version in member.versions
        ]
        reason = member.disqualified and (self._reason(member.disqualified) if reasons else "")
        return Member(name=name, folder=file_name(name), alias=name, disqualified=reason, versions=versions)

    def _run(self, entry: RunEntry, names: Mapping[str, str]) -> RunEntry:
        return evolve(
            entry,
            versions=dict(sorted((names[name], number) for name, number in entry.versions.items())),
            logged_as={names[name]: entry.logged_as.get(name, name) for name in entry.versions},
            appeal=entry.appeal and evolve(entry.appeal, reason=self._reason(entry.appeal.reason)),
        )

    def _reason(self, text: str) -> str:
        return self.hide_names(LocalPaths([self.path.absolute()]).replace(text, lambda *_: "[path]"))

    def open_folder(self, path: Path, names: Mapping[str, str]) -> RunFolder:
        return RunFolder(path, names) if self._real_names else _AnonymousRun(path, names, self.hide_names)


class _AnonymousRun(RunFolder):
    """A run without the names that its bots gave in the handshake, or let slip in a forfeit."""

    def __init__(self, path: Path, names: Mapping[str, str], hide_names: Callable[[str], str]) -> None:
        super().__init__(path, names)
        self._hide_names = hide_names
        bots = (bot if bot.builtin else evolve(bot, id_name="", id_author="") for bot in self.run.bots)
        self.run = evolve(self.run, bots=tuple(bots), notes=tuple(map(self._with_aliases, self.run.notes)))

    def _with_aliases(self, note: str) -> str:
        either = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{either})(?!\w)", lambda name: self._names[name[0]], note)

    def lines(self, name: str = GAMES_FILE) -> Iterator[LogLine]:
        for line in super().lines(name):
            yield line if _NO_FORFEITS in line.data else line._replace(data=self._without_names(line.data))

    def _without_names(self, data: bytes) -> bytes:
        with suppress(Damaged):  # whoever reads the line reports that
            record = decode_game(data)
            for forfeit in record["forfeits"]:
                forfeit["message"] = _QUOTED.sub(lambda said: self._hide_names(said[0]), forfeit["message"])
                forfeit["line"] = forfeit["line"] and self._hide_names(forfeit["line"])
            return encode_game(record)
        return data


class _NameHider:
    """A function that takes the real names and numbers of a league's people out of a text."""

    def __init__(self, record: LeagueRecord) -> None:
        self._record = record

    def __call__(self, text: str) -> str:
        return self._pattern.sub("[name]", text) if self._pattern else text

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        known = set()
        for member in self._record.entrants:
            if not member.is_builtin:
                known |= {member.name, member.folder}
                for sender in member.senders:
                    known |= {sender.name, sender.full_name, sender.platform_id, sender.email}
        people = self._record.roster.people if self._record.roster else []
        known |= {text for person in people for text in (person.name, *person.ids)}
        # A first or last name gives a person away too. The words of a team's name, or of `my bot`, do not.
        words = _WORD.findall(" ".join(known - {person.team for person in people}))
        known |= {word for word in words if not word.islower()}
        known |= set(map(_without_accents, known))
        known -= {member.public_name for member in self._record.entrants}
        names = sorted((name for name in known if len(name) >= _SHORTEST_NAME), key=len, reverse=True)
        # Any separator may stand between the parts of a name, as in `ada_lovelace.py`.
        either = "|".join(r"[\s_.-]*".join(map(re.escape, name.split())) for name in names)
        return re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.IGNORECASE) if names else None


def _without_accents(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))
