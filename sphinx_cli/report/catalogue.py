"""Which games a report lists, and which of them it can replay."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from sphinx_cli.errors import InputError
from sphinx_cli.records.folder import GameSet
from sphinx_cli.records.game import Forfeit, Outcome
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.records.run import Run
from sphinx_cli.report.privacy import TEXT_CHARS, public_line
from sphinx_cli.stats.contest import Contest
from sphinx_cli.stats.table import RunCompletion, Standings

LISTED_GAMES = 200_000  # later games are listed only if they were asked for, or a bot's page names them
FORFEITS_SHOWN = 25  # per bot and kind of forfeit

GameKey: TypeAlias = tuple[int, int]  # the number of the run, and the game's number in it


class ListedForfeit(NamedTuple):
    """What the list of games says of a forfeit."""

    seat: int
    reason: str
    message: str
    line: str | None


class Listing(NamedTuple):
    """One row of the list of games."""

    bots: tuple[int, ...]  # by seat: the bots' numbers in the standings
    winner: int | None
    rounds: int
    forfeits: tuple[ListedForfeit, ...]


class Incident(NamedTuple):
    """A forfeit that a bot's page explains."""

    game: GameKey
    forfeit: Forfeit


class WantedGames(NamedTuple):
    """Games that the user has asked for by number."""

    run: int
    games: range

    def includes(self, key: GameKey) -> bool:
        """Return whether this game is one of them."""
        return key[0] == self.run and key[1] in self.games


def parse_wanted(texts: Iterable[str], runs: Collection[int]) -> list[WantedGames]:
    """Read the values of `--game`. `runs` are the numbers of the runs; the first is the default."""
    wanted = []
    for item in (item.strip() for text in texts for item in text.split(",")):
        found = re.fullmatch(r"(?:([0-9]{1,9}):)?([0-9]{1,9})(?:-([0-9]{1,9}))?", item)
        if not found or not 1 <= int(found[2]) <= int(found[3] or found[2]):
            raise InputError(
                f"--game {item!r} names no games. Write 17, 40-49, or 2:17 for game 17 of the second run."
            )
        run = int(found[1] or min(runs, default=1))
        if run not in runs:
            raise InputError(f"--game {item}: there is no run {run}. Runs count from 1, in the order given.")
        wanted.append(WantedGames(run, range(int(found[2]), int(found[3] or found[2]) + 1)))
    return wanted


class Catalogue:
    """The games of a report.

    `add` fills it while the standings are read, so that both have the same games of a log that is growing.
    """

    def __init__(self, contest: Contest, info: bool, wanted: Sequence[WantedGames] = ()) -> None:
        """`info` is whether the bots' `info` lines may be shown."""
        self.total = 0  # of the games that count, listed or not
        self.games: dict[GameKey, Listing] = {}
        self.counted = {run: GameSet() for run in contest.by_number}
        # By bot, and by whether it was in the final, which the pages count apart.
        self.incidents: defaultdict[tuple[int, bool], list[Incident]] = defaultdict(list)
        self._forfeits: Counter[tuple[int, bool, str]] = Counter()  # the same, and by reason
        self._finals = {stage.number for stage in contest.stages if stage.final}
        self._info = info
        self._folders = {run: stage.folder for run, stage in contest.by_number.items()}
        self._wanted = wanted

    @classmethod
    def of(cls, standings: Standings, stages: Iterable[Stage], info: bool) -> "Catalogue":
        """Return the catalogue of some of the runs, from their logs as they are now."""
        catalogue = cls(standings.contest, info)
        for stage in stages:
            numbers = standings.numbering.numbers_in(stage)
            for outcome in stage.folder.outcomes():
                if outcome.game not in stage.replayed and all(name in numbers for name in outcome.seats):
                    catalogue.add(stage.number, outcome, tuple(numbers[name] for name in outcome.seats))
        return catalogue

    def add(self, run: int, outcome: Outcome, bots: tuple[int, ...]) -> None:
        """Add a game that counts. `bots` are the numbers of its bots, by seat."""
        key = (run, outcome.game)
        self.total += 1
        self.counted[run].add(outcome.game)
        listed = len(self.games) < LISTED_GAMES or any(wanted.includes(key) for wanted in self._wanted)
        for forfeit in outcome.forfeits:
            bot, final = bots[forfeit["seat"] - 1], run in self._finals
            self._forfeits[bot, final, forfeit["reason"]] += 1
            if self._forfeits[bot, final, forfeit["reason"]] <= FORFEITS_SHOWN:
                self.incidents[bot, final].append(Incident(key, forfeit | {"stderr": ""}))
                listed = True
        if listed:
            forfeits = tuple(map(self._listed, outcome.forfeits))
            self.games[key] = Listing(bots, outcome.winner, outcome.rounds, forfeits)

    def replays(
        self, count: int | None, runs: Sequence[RunCompletion], blunders: Sequence[GameKey]
    ) -> set[GameKey]:
        """Return the games asked for, and `count` others (None for all): notable ones, then a spread."""
        unfinished = [run for run in runs if not run.finished]
        showable = [key for key in sorted(self.games) if not self._reveals_a_deal(key, unfinished)]
        asked = self._asked_for(showable)
        if count is None or count >= len(showable):
            return set(showable)
        chosen = set(self._notable(showable, blunders)[: (count + 1) // 2])
        rest = [key for key in showable if key not in chosen]
        room = count - len(chosen)
        return asked | chosen | {rest[index * len(rest) // room] for index in range(room)}

    def _listed(self, forfeit: Forfeit) -> ListedForfeit:
        # A broken bot forfeits thousands of games in the same words.
        message, line = sys.intern(forfeit["message"]), public_line(forfeit, self._info)
        line = line and sys.intern(line[: 2 * TEXT_CHARS])
        return ListedForfeit(forfeit["seat"], forfeit["reason"], message, line)

    def _asked_for(self, showable: list[GameKey]) -> set[GameKey]:
        asked: set[GameKey] = set()
        for wanted in self._wanted:
            if not (found := set(filter(wanted.includes, showable))):
                raise InputError(self._why_not_shown(wanted))
            asked |= found
        return asked

    def _why_not_shown(self, wanted: WantedGames) -> str:
        first, last, folder = wanted.games[0], wanted.games[-1], self._folders[wanted.run]
        games = f"game {first}" if first == last else f"games {first} to {last}"
        if any(map(wanted.includes, self.games)):
            return (
                f"A replay of {games} would give away a deal that is still to be played. "
                "Finish the run first."
            )
        if any(outcome.game in wanted.games for outcome in folder.outcomes()):
            return (
                f"The report leaves out {games}, because an excluded or disqualified bot played there, "
                "or it was played again."
            )
        return (
            f"{folder.path} has no {games}. Its games are numbered from 1 to "
            f"{folder.run.schedule.games}, and only those that have finished are logged."
        )

    def _notable(self, keys: list[GameKey], blunders: Sequence[GameKey]) -> list[GameKey]:
        """Return each bot's first forfeit of each kind, then the blunders, then first wins and losses."""
        forfeits: dict[tuple[int, str], GameKey] = {}
        wins: dict[int, GameKey] = {}
        losses: dict[int, GameKey] = {}
        for key in keys:
            game = self.games[key]
            for out in game.forfeits:
                forfeits.setdefault((game.bots[out.seat - 1], out.reason), key)
            if game.winner and not game.forfeits:
                for seat, bot in enumerate(game.bots, 1):
                    (wins if seat == game.winner else losses).setdefault(bot, key)
        shown_blunders = set(blunders).intersection(keys)
        in_order = [*forfeits.values(), *filter(shown_blunders.__contains__, blunders)]
        return list(dict.fromkeys([*in_order, *wins.values(), *losses.values()]))

    def _reveals_a_deal(self, key: GameKey, unfinished: Sequence[RunCompletion]) -> bool:
        own = self._folders[key[0]].run
        return any(
            shares_deal_with_unplayed(own, key[1], other.folder.run, self.counted[other.number])
            for other in unfinished
        )


def shares_deal_with_unplayed(run: Run, game: int, unfinished: Run, played: Container[int]) -> bool:
    """Return whether a game's dice and sphinxes are those of one that an unfinished run has yet to play."""
    if run.seed != unfinished.seed:
        return False
    deal = run.schedule.fixture(game).deal
    per_deal = unfinished.settings.players if unfinished.settings.duplicate else 1
    games = range((deal - 1) * per_deal + 1, min(deal * per_deal, unfinished.schedule.games) + 1)
    return not all(other in played for other in games)
