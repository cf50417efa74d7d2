"""Reading a run folder. Readers take no lock, so they also work on a run that is still going."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import orjson
from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.codec import Damaged, decode_game, decode_outcome, decode_run
from sphinx_cli.records.game import GameRecord, Outcome
from sphinx_cli.records.run import Run
from sphinx_cli.text import printable

RUN_FILE = "run.json"
GAMES_FILE = "games.jsonl"
FINISHED_FILE = "finished.json"
TORN_FILE = "torn.txt"
RESUMES_FILE = "resumes.txt"
WAITING_FILE = "waiting.jsonl"

_GAME_NUMBER = re.compile(rb'"game": ?([0-9]{1,12})[,}]')
_SEATS = re.compile(rb'(?<="seats":) ?\[(?:"(?:[^"\\]|\\.)*",? ?)+\]')
_RUNS_IN_USE: WeakValueDictionary[bytes, Run] = WeakValueDictionary()  # by the digest of `run.json`


class LogLine(NamedTuple):
    """One line of a log, not yet parsed."""

    number: int  # in the file, from 1
    offset: int  # in bytes
    data: bytes

    @property
    def game(self) -> int | None:
        """The game that the line claims to be, found without parsing it."""
        found = _GAME_NUMBER.search(self.data)
        return int(found[1]) if found else None

    def __str__(self) -> str:
        place = f"line {self.number} of {GAMES_FILE}"
        return place if self.game is None else f"game {self.game} ({place})"


class GameSet:
    """A set of game numbers, at one bit each."""

    def __init__(self) -> None:
        self._bits = bytearray()
        self._count = 0

    def add(self, game: int) -> None:
        """Add a game's number to the set."""
        if game not in self:
            self._bits.extend(bytes(max(0, (game >> 3) + 1 - len(self._bits))))
            self._bits[game >> 3] |= 1 << (game & 7)
            self._count += 1

    def __contains__(self, game: object) -> bool:
        bits = self._bits
        return isinstance(game, int) and game >> 3 < len(bits) and bool(bits[game >> 3] & 1 << (game & 7))

    def __len__(self) -> int:
        return self._count


class RunFolder:
    """A run's description and its log."""

    def __init__(self, path: Path, names: Mapping[str, str] | None = None) -> None:
        """Read `run.json`. Raise InputError if it is missing or damaged.

        `names` gives, by a bot's name in the log, another under which `run` and every game then show it.
        """
        self.path = path
        self._shown = shown = printable(str(path))
        file_shown = printable(str(path / RUN_FILE))
        try:
            with (path / RUN_FILE).open("rb") as file:
                self.logged_run: Run = _shared_run(file.read(limits.RECORD_BYTES))
        except (FileNotFoundError, NotADirectoryError):
            what = f"has no {RUN_FILE}" if path.exists() else "does not exist"
            raise InputError(f"{shown} {what}. Name the folder of a run{_run_nearby(path)}.") from None
        except OSError as error:
            raise InputError(f"Cannot read {file_shown}: {error.strerror}.") from None
        except Damaged as damage:
            raise InputError(
                f"{file_shown} is damaged: {printable(str(damage))}. Restore it from a copy."
            ) from None
        self.run, self._names = self.logged_run, names or {}
        if names:
            bots = tuple(evolve(bot, name=names.get(bot.name, bot.name)) for bot in self.run.bots)
            gauntlet = [names.get(name, name) for name in self.run.settings.gauntlet]
            self.run = evolve(self.run, bots=bots, settings=evolve(self.run.settings, gauntlet=gauntlet))

    def finished_games(self) -> int | None:
        """Return how many games the run had when it finished, or None if it has not finished."""
        try:
            games = orjson.loads((self.path / FINISHED_FILE).read_bytes())["games"]
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return games if isinstance(games, int) else None

    def waiting(self) -> dict[int, bytes]:
        """Return, by number, the lines of a sequential test's games that finished ahead of their turn."""
        games = {}
        with suppress(Damaged):  # the rest are played again
            for line in self.lines(WAITING_FILE):
                games[decode_outcome(line.data, self.run).game] = line.data.rstrip() + b"\n"
        return games

    def lines(self, name: str = GAMES_FILE) -> Iterator[LogLine]:
        """Yield every line of the log but a torn last one, which a writer may still be finishing."""
        try:
            file = (self.path / name).open("rb")
        except FileNotFoundError:
            return
        with file:
            number = offset = 0
            while data := file.readline(limits.RECORD_BYTES):
                number += 1
                if not data.endswith(b"\n") and len(data) < limits.RECORD_BYTES and is_torn(data):
                    return
                if not data.isspace():
                    yield LogLine(number, offset, _SEATS.sub(self._renamed, data, 1) if self._names else data)
                offset += len(data)

    def _renamed(self, seats: re.Match[bytes]) -> bytes:
        try:
            return orjson.dumps([self._names.get(name, name) for name in orjson.loads(seats[0])])
        except orjson.JSONDecodeError:
            return seats[0]  # whoever decodes the line reports the damage

    def outcomes(self) -> Iterator[Outcome]:
        """Yield the result of each logged game, in the order of the log."""
        seen = GameSet()
        for line in self.lines():
            try:
                outcome = decode_outcome(line.data, self.run)
                if outcome.game in seen:
                    raise Damaged("the game is logged twice")
            except Damaged as damage:
                raise self.damage_error(line, damage) from None
            seen.add(outcome.game)
            yield outcome

    def game(self, number: int) -> GameRecord:
        """Return the record of one game. Raise InputError if it is not logged."""
        for record in self.games({number}):
            return record
        raise InputError(
            f"{self._shown} has no game {number}. Its games are numbered from 1 to "
            f"{self.run.schedule.games}, and only those that have finished are logged."
        )

    def games(self, numbers: set[int]) -> Iterator[GameRecord]:
        """Yield the records of those of `numbers` that are logged, in the order of the log."""
        wanted = set(numbers)
        for line in self.lines():
            if (number := line.game) is not None and number in wanted:
                try:
                    decode_outcome(line.data, self.run)
                    yield decode_game(line.data)
                except Damaged as damage:
                    raise self.damage_error(line, damage) from None
                wanted.remove(number)
            if not wanted:
                return

    def damage_error(self, line: LogLine, damage: Damaged) -> SphinxError:
        """Return the error to raise for a damaged line of the log."""
        return SphinxError(
            f"{self._shown}: {line} is damaged: {damage}. "
            "Restore the line, or delete it and let `sphinx resume` play that game again."
        )


def _shared_run(data: bytes) -> Run:
    """Decode `run.json`, unless that run is still in use. An arena opens thousands again and again."""
    key = sha256(data).digest()
    return _RUNS_IN_USE.get(key) or _RUNS_IN_USE.setdefault(key, decode_run(data))


def _run_nearby(path: Path) -> str:
    """Return a clause that names a run within `path`, or says where runs usually are."""
    found = chain(path.glob(f"*/{RUN_FILE}"), path.glob(f"*/*/{RUN_FILE}"))
    nearby = next(found, None) if os.path.isdir(path) else None
    return f", such as {printable(str(nearby.parent)) if nearby else 'one under runs/'}"


def is_torn(last_line: bytes) -> bool:
    """Return whether a last line without its line end was cut short. An editor may drop only the end."""
    try:
        orjson.loads(last_line)
    except orjson.JSONDecodeError:
        return True
    return False
