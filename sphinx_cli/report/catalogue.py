"""Which games a report lists, and which of them it can replay."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from sys import intern
from typing import NamedTuple, TypeAlias

from sphinx_cli.errors import InputError
from sphinx_cli.records.folder import GameSet, RunFolder
from sphinx_cli.records.game import Forfeit, Outcome
from sphinx_cli.stats.standings import RunCompletion

LISTED_GAMES = 200_000
FORFEITS_SHOWN = 25  # for each bot and kind of forfeit

GameKey: TypeAlias = tuple[int, int]  # the index of the run, and the game's number in it


class Listing(NamedTuple):
    seats: tuple[str, ...]
    winner: int | None
    rounds: int
    forfeits: tuple[tuple[int, str], ...]  # seat, reason


class Incident(NamedTuple):
    game: GameKey
    forfeit: Forfeit


class Wanted(NamedTuple):
    """Games that the user has asked for by number."""

    run: int
    games: range

    def includes(self, key: GameKey) -> bool:
        return key[0] == self.run and key[1] in self.games


def parse_wanted(texts: Iterable[str], runs: int) -> list[Wanted]:
    wanted = []
    for item in (item.strip() for text in texts for item in text.split(",")):
        found = re.fullmatch(r"(?:([0-9]{1,9}):)?([0-9]{1,9})(?:-([0-9]{1,9}))?", item)
        if not found or not 1 <= int(found[2]) <= int(found[3] or found[2]):
            raise InputError(
                f"--game {item!r} names no games. Write 17, 40-49, or 2:17 for game 17 of the second run."
            )
        run = int(found[1] or 1)
        if not 1 <= run <= runs:
            raise InputError(f"--game {item}: there is no run {run}. Runs count from 1, in the order given.")
        wanted.append(Wanted(run - 1, range(int(found[2]), int(found[3] or found[2]) + 1)))
    return wanted


class Catalogue:
    """Filled by `add` while the standings are read, so that both hold the same games of a growing log."""

    def __init__(self, folders: Sequence[RunFolder], wanted: Sequence[Wanted]) -> None:
        self.games: dict[GameKey, Listing] = {}
        self.incidents: defaultdict[str, list[Incident]] = defaultdict(list)
        self._folders = folders
        self._wanted = wanted
        self._logged = [GameSet() for _ in folders]
        self._forfeits: Counter[tuple[str, str]] = Counter()

    def add(self, run: int, outcome: Outcome) -> None:
        key = (run, outcome.game)
        self._logged[run].add(outcome.game)
        listed = len(self.games) < LISTED_GAMES or any(wanted.includes(key) for wanted in self._wanted)
        for forfeit in outcome.forfeits:
            name = outcome.seats[forfeit["seat"] - 1]
            self._forfeits[name, forfeit["reason"]] += 1
            if self._forfeits[name, forfeit["reason"]] <= FORFEITS_SHOWN:
                self.incidents[name].append(Incident(key, forfeit | {"stderr": ""}))
                listed = True
        if listed:
            forfeits = tuple((forfeit["seat"], forfeit["reason"]) for forfeit in outcome.forfeits)
            seats = tuple(map(intern, outcome.seats))
            self.games[key] = Listing(seats, outcome.winner, outcome.rounds, forfeits)

    def replays(self, count: int | None, runs: Sequence[RunCompletion]) -> set[GameKey]:
        """Those asked for, and `count` others (None for all): telling ones first, then an even spread."""
        showable = [key for key in sorted(self.games) if not self._gives_away_a_deal(key, runs)]
        asked = self._asked_for(showable)
        if count is None or count >= len(showable):
            return set(showable)
        chosen = set(self._telling(showable)[: (count + 1) // 2])
        rest = [key for key in showable if key not in chosen]
        room = count - len(chosen)
        return asked | chosen | {rest[index * len(rest) // room] for index in range(room)}

    def _asked_for(self, showable: list[GameKey]) -> set[GameKey]:
        asked: set[GameKey] = set()
        for wanted in self._wanted:
            if not (found := set(filter(wanted.includes, showable))):
                first, last, folder = wanted.games[0], wanted.games[-1], self._folders[wanted.run]
                games = f"game {first}" if first == last else f"games {first} to {last}"
                if any(map(wanted.includes, self.games)):
                    raise InputError(
                        f"A replay of {games} would give away a deal that is still to be played. "
                        "Finish the run first."
                    )
                raise InputError(
                    f"{folder.path} has no {games}. Its games are numbered from 1 to "
                    f"{folder.run.schedule.games}, and only those that have finished are logged."
                )
            asked |= found
        return asked

    def _telling(self, keys: list[GameKey]) -> list[GameKey]:
        """Each bot's first forfeit of each kind, then its first win, then its first loss."""
        firsts: dict[tuple[int, str, str], GameKey] = {}
        for key in keys:
            game = self.games[key]
            for seat, reason in game.forfeits:
                firsts.setdefault((0, game.seats[seat - 1], reason), key)
            if game.winner and not game.forfeits:
                for seat, name in enumerate(game.seats, 1):
                    firsts.setdefault((1 if seat == game.winner else 2, name, ""), key)
        return list(dict.fromkeys(firsts[what] for what in sorted(firsts)))

    def _gives_away_a_deal(self, key: GameKey, runs: Sequence[RunCompletion]) -> bool:
        """Whether its dice and sphinxes are those of a game that an unfinished run has yet to play."""
        own = self._folders[key[0]].run
        for progress, logged in zip(runs, self._logged, strict=True):
            run = progress.folder.run
            if not progress.finished and run.seed == own.seed:
                deal = own.schedule.fixture(key[1]).deal
                games_a_deal = run.settings.players if run.settings.duplicate else 1
                games = range((deal - 1) * games_a_deal + 1, min(deal * games_a_deal, run.schedule.games) + 1)
                if not all(game in logged for game in games):
                    return True
        return False
