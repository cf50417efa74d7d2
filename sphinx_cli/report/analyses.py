"""The analyses that a report shows: each bot's loss and luck, and those of the games that it replays."""

from collections.abc import Iterator
from itertools import zip_longest

from sphinx_cli.analysis.cache import cached_analyses, game_analyses
from sphinx_cli.analysis.model import Decision, GameAnalysis
from sphinx_cli.analysis.summary import BotSummary, Summary
from sphinx_cli.records.folder import GameSet
from sphinx_cli.records.game import GameRecord
from sphinx_cli.report.catalogue import Catalogue, GameKey
from sphinx_cli.stats.standings import Progress
from sphinx_cli.stats.table import Standings


class Analyses:
    """Adds up the analyses of the games that count. With `compute`, the missing ones are worked out."""

    def __init__(
        self, standings: Standings, catalogue: Catalogue, compute: bool, progress: Progress | None
    ) -> None:
        self._stages = standings.contest.by_number
        self._analysed = {run: GameSet() for run in self._stages}
        self._runs_by_path = {stage.folder.path: run for run, stage in self._stages.items()}
        summary = Summary()
        for run, stage in self._stages.items():
            folder, counted = stage.folder, catalogue.counted[run]
            bots = {name: standings.rated[bot] for name, bot in standings.numbering.numbers_in(stage).items()}
            found = (
                game_analyses(folder, games=counted, progress=progress)
                if compute
                else cached_analyses(folder)
            )
            for analysis in found:
                if analysis.game in counted and analysis.game not in self._analysed[run]:
                    self._analysed[run].add(analysis.game)
                    names = [None if bots[name].replaced else bots[name].name for name in analysis.seats]
                    summary.add(analysis, folder.path, names)
        self.games = summary.games
        self.by_name: dict[str, BotSummary] = {bot.name: bot for bot in summary.bots()}

    def worst_of(self, name: str) -> list[tuple[GameKey, Decision]]:
        """Return a bot's worst decisions and their games, the largest loss first."""
        worst = self.by_name[name].worst
        return [((self._runs_by_path[found.folder], found.game), found.decision) for found in worst]

    def blunders(self) -> list[GameKey]:
        """Return the games of every bot's worst decision, then of every bot's second worst, and so on."""
        rounds = zip_longest(*map(self.worst_of, self.by_name))
        return [found[0] for decisions in rounds for found in decisions if found]

    def with_records(self, run: int, games: set[int]) -> Iterator[tuple[GameRecord, GameAnalysis | None]]:
        """Yield these games of a run, each with its analysis if it has one."""
        folder = self._stages[run].folder
        analysed = {game for game in games if game in self._analysed[run]}
        analyses = game_analyses(folder, games=analysed) if analysed else iter(())
        # Both come in the order of the log.
        for record in folder.games(games):
            yield record, next(analyses) if record["game"] in analysed else None
