"""The analyses that the pages show: each bot's loss and luck, and those of the games that they replay."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from sphinx_cli.analysis.cache import cached_analyses, game_analyses
from sphinx_cli.analysis.model import Decision, GameAnalysis
from sphinx_cli.analysis.summary import BotSummary, Summary
from sphinx_cli.narration.comparison import Comparison, compare
from sphinx_cli.records.folder import GameSet
from sphinx_cli.records.game import GameRecord
from sphinx_cli.report.catalogue import GameKey
from sphinx_cli.report.frames import steps_of
from sphinx_cli.stats.standings import Progress
from sphinx_cli.stats.table import Standings


class Mistake(NamedTuple):
    """One of a bot's worst decisions."""

    game: GameKey
    decision: Decision
    comparison: Comparison


class Analyses:
    """Adds up the analyses of the games that count. It has none until `read` is called."""

    def __init__(self, standings: Standings) -> None:
        self.games = 0
        self.by_name: dict[str, BotSummary] = {}
        self._standings = standings
        self._stages = standings.contest.by_number
        self._analysed: defaultdict[int, GameSet] = defaultdict(GameSet)
        self._records: dict[GameKey, GameRecord] = {}  # of the games with a bot's worst decisions

    def read(self, counted: Mapping[int, Container[int]], compute: bool, progress: Progress | None) -> None:
        """Add up the `counted` games of each run. With `compute`, the missing analyses are worked out."""
        summary, standings = Summary(), self._standings
        for run, games in counted.items():
            folder, numbers = self._stages[run].folder, standings.numbering.numbers_in(self._stages[run])
            found = (
                game_analyses(folder, games=games, progress=progress) if compute else cached_analyses(folder)
            )
            for analysis in found:
                if analysis.game in games and analysis.game not in self._analysed[run]:
                    self._analysed[run].add(analysis.game)
                    bots = [standings.rated[numbers[name]] for name in analysis.seats]
                    summary.add(analysis, folder.path, [None if bot.replaced else bot.name for bot in bots])
        self.games = summary.games
        self.by_name = {bot.name: bot for bot in summary.bots()}
        worst = self.blunders()
        for run in {run for run, _ in worst}:
            for record in self._stages[run].folder.games({game for number, game in worst if number == run}):
                self._records[run, record["game"]] = record

    def worst_of(self, name: str) -> Iterator[Mistake]:
        """Yield a bot's worst decisions, the largest loss first."""
        for key, decision in self._worst(name):
            record = self._records[key]
            steps = steps_of(self._stages[key[0]].folder, record)
            yield Mistake(key, decision, compare(decision, steps, record["seats"]))

    def blunders(self) -> list[GameKey]:
        """Return the games of every bot's worst decision, then of every bot's second worst, and so on."""
        rounds = zip_longest(*map(self._worst, self.by_name))
        return [found[0] for decisions in rounds for found in decisions if found]

    def with_records(self, run: int, games: set[int]) -> Iterator[tuple[GameRecord, GameAnalysis | None]]:
        """Yield these games of a run, each with its analysis if it has one."""
        folder = self._stages[run].folder
        analysed = {game for game in games if game in self._analysed[run]}
        analyses = game_analyses(folder, games=analysed) if analysed else iter(())
        # Both come in the order of the log.
        for record in folder.games(games) if games else ():
            yield record, next(analyses) if record["game"] in analysed else None

    def _worst(self, name: str) -> list[tuple[GameKey, Decision]]:
        runs = {stage.folder.path: run for run, stage in self._stages.items()}
        return [((runs[found.folder], found.game), found.decision) for found in self.by_name[name].worst]
