"""The analyses of a run's games, kept beside its log."""

from collections.abc import Container, Iterator

from attrs import evolve

from sphinx_cli import __version__
from sphinx_cli.analysis.evaluation import judge_version
from sphinx_cli.analysis.game_analysis import analyse_game
from sphinx_cli.analysis.luck.events import LUCK_VERSION
from sphinx_cli.analysis.model import GameAnalysis
from sphinx_cli.analysis.store import GameStore, Progress
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord

ANALYSIS_FILE = "analysis.jsonl"
_LAYOUT = 3  # of GameAnalysis


def game_analysis(folder: RunFolder, record: GameRecord) -> GameAnalysis:
    """Return the analysis of one logged game, which is worked out unless it is cached."""
    return _with_present_names(folder, _store(folder).value(record))


def game_analyses(
    folder: RunFolder,
    *,
    games: Container[int] | None = None,
    concurrency: int | None = None,
    progress: Progress | None = None,
) -> Iterator[GameAnalysis]:
    """Yield the analyses of these games, by default all, in the order of the log."""
    found = _store(folder).values(lambda logged: games is None or logged.game in games, concurrency, progress)
    return (_with_present_names(folder, analysis) for _, analysis in found if analysis)


def cached_analyses(folder: RunFolder) -> Iterator[GameAnalysis]:
    """Yield only the analyses that have already been worked out."""
    return (_with_present_names(folder, analysis) for analysis in _store(folder).stored())


def _with_present_names(folder: RunFolder, analysis: GameAnalysis) -> GameAnalysis:
    """One stored analysis serves a league's real names, its aliases and its renamed entrants."""
    return evolve(analysis, seats=folder.run.schedule.fixture(analysis.game).seats)


def _store(folder: RunFolder) -> GameStore[GameAnalysis]:
    run = folder.run

    def fits(analysis: GameAnalysis) -> bool:
        return len(analysis.seats) == run.settings.players and 1 <= analysis.game <= run.schedule.games

    # Unlike stored luck, an analysis decides no verdict, so a better judge replaces it.
    versions = f"{__version__} {_LAYOUT} {judge_version(run.board)} {LUCK_VERSION}"
    return GameStore(
        folder, ANALYSIS_FILE, GameAnalysis, analyse_game, salt=versions, fits=fits, holds_names=False
    )
