"""Writes the pages of a report to a folder. docs/report.md says what they hold."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from attrs import Factory, frozen

from sphinx_cli.report.analyses import Analyses
from sphinx_cli.report.catalogue import Catalogue, WantedGames
from sphinx_cli.report.output import ReportFolder
from sphinx_cli.report.pages import GAME_LIST, Pages, replay_file, script, static_files
from sphinx_cli.stats.contest import Contest
from sphinx_cli.stats.standings import Progress, read_standings
from sphinx_cli.stats.table import RatingOptions, Standings

_PAGES = ("games.html", "replay.html", "index.html")
_EDITION = "edition.js"


@frozen(kw_only=True)
class ReportOptions:
    """What the user can choose about a report."""

    title: str | None = None
    replays: int | None = 200  # None for all
    wanted: Sequence[WantedGames] = ()  # games that get a replay as well
    rating: RatingOptions = Factory(RatingOptions)
    analyse: bool = False  # whether games that have not been analysed yet are analysed first
    info: bool = True  # whether replays show the bots' `info` lines


class WrittenReport(NamedTuple):
    """What a report holds."""

    standings: Standings
    games: int  # with those of a final
    replays: int


def write_report(
    contest: Contest, out: Path, options: ReportOptions, progress: Progress | None = None
) -> WrittenReport:
    """Write the pages of a contest into `out`. `progress(done, total)` is called while games are analysed.

    The logs are read first, so that a bad request is refused before anything is written.
    """
    catalogue = Catalogue(contest, options.info, options.wanted)
    standings = read_standings(contest, options.rating, watch=catalogue.add, progress=progress)
    analyses = Analyses(standings)
    analyses.read(catalogue.counted, options.analyse, progress)
    replays = catalogue.replays(options.replays, standings.all_runs, analyses.blunders())
    pages = Pages(standings, analyses, replays, title=options.title, info=options.info)

    bot_pages = {pages.path_of(name): name for name in pages.names}
    names = [*static_files(), *_PAGES, GAME_LIST, _EDITION, *bot_pages, *map(replay_file, replays)]
    target = ReportFolder(out, names)
    for run in contest.by_number:
        games = {game for number, game in replays if number == run}
        for record, analysis in analyses.with_records(run, games):
            replay = pages.replay(run, record, analysis)
            target.write(replay_file((run, record["game"])), script("showReplay", replay))
    game_list = pages.game_list(catalogue)
    for name, text in (static_files() | {GAME_LIST: game_list}).items():
        target.write(name, text)
    # The front page and the list change whenever any page does.
    pages.edition = sha256((pages.render("index.html") + game_list).encode()).hexdigest()[:16]
    for path, name in bot_pages.items():
        target.write(path, pages.bot_page(name, catalogue))
    for name in _PAGES:
        target.write(name, pages.render(name, catalogue=catalogue))
    target.write(_EDITION, script("requireEdition", pages.edition))
    target.remove_stale_files()
    return WrittenReport(standings, catalogue.total, len(replays))
