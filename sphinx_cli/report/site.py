"""Writes the pages of a report. docs/report.md says what they hold."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import orjson
from attrs import Factory, frozen

from sphinx_cli.errors import SphinxError
from sphinx_cli.records.codec import Damaged
from sphinx_cli.report.addresses import Addresses, replay_file
from sphinx_cli.report.analyses import Analyses
from sphinx_cli.report.catalogue import Catalogue, WantedGames
from sphinx_cli.report.frames import board_drawing, frames_of
from sphinx_cli.report.output import ReportFolder
from sphinx_cli.report.plot import Axis
from sphinx_cli.report.privacy import Censor
from sphinx_cli.report.templating import templates
from sphinx_cli.stats.contest import Contest
from sphinx_cli.stats.standings import Progress, read_standings
from sphinx_cli.stats.table import RatingOptions, Standing, Standings
from sphinx_cli.text import plural

_STATIC = ("report.css", "replay.css", "dom.js", "games.js", "board.js", "graph.js", "replay.js")
_PAGES = ("games.html", "replay.html", "index.html")
_GAME_LIST = "game-list.js"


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
    """Write the pages of a contest into `out`. `progress(done, total)` is called while games are analysed."""
    return _Site(contest, options, progress).write(out)


class _Site:
    """Reads all that the pages show, so that a bad request is refused before anything is written."""

    def __init__(self, contest: Contest, options: ReportOptions, progress: Progress | None) -> None:
        self._contest, self._options = contest, options
        self._catalogue = Catalogue(contest, options.wanted)
        self._standings = read_standings(
            contest, options.rating, watch=self._catalogue.add, progress=progress
        )
        self._analyses = Analyses(self._standings, self._catalogue, options.analyse, progress)
        self._replays = self._catalogue.replays(
            options.replays, self._standings.all_runs, self._analyses.blunders()
        )
        self._censor = Censor(contest)
        self._addresses = Addresses(self._standings, self._censor)

    def write(self, out: Path) -> WrittenReport:
        """Write all the files into `out`, and remove those that only an earlier report had."""
        bot_pages = map(self._addresses.page, self._standings.bots)
        target = ReportFolder(
            out, [*_STATIC, *_PAGES, _GAME_LIST, *bot_pages, *map(replay_file, self._replays)]
        )
        for run in self._contest.by_number:
            self._write_replays(target, run)
        target.write(_GAME_LIST, _script("showGames", self._game_list()))
        for name in _STATIC:
            target.write(name, (files(__package__) / "static" / name).read_text(encoding="utf-8"))
        self._write_pages(target)
        target.remove_stale_files()
        return WrittenReport(self._standings, self._catalogue.total, len(self._replays))

    def _write_pages(self, target: ReportFolder) -> None:
        standings, anchor = self._standings, self._options.rating.anchor
        pages = templates(
            self._censor,
            title=self._title(),
            standings=standings,
            catalogue=self._catalogue,
            analyses=self._analyses,
            replays=self._replays,
            addresses=self._addresses,
            rated_names={bot.name for bot in standings.rated},
            labels_runs=self._contest.league is not None or len(self._contest.stages) > 1,
            axis=Axis([bot.rating for bot in standings.ranked], anchor[1] if anchor else 0),
        )
        entrants = {
            number: stage.folder.run.entrant(name)
            for stage in self._contest.stages
            for name, number in standings.numbering.numbers_in(stage).items()
        }
        for bot in standings.bots:
            page = pages.get_template("bot.html").render(
                root="../", bot=bot, entrant=entrants.get(bot.number)
            )
            target.write(self._addresses.page(bot), page)
        for name in _PAGES:
            target.write(name, pages.get_template(name).render(root=""))

    def _title(self) -> str:
        contest, bots = self._contest, self._standings.bots
        if title := self._options.title or contest.title:
            return title
        if contest.league:
            return f"League of {plural(len(bots), 'entrant')}"
        run = contest.stages[0].folder.run
        if len(contest.stages) == 1 and run.kind in ("match", "play") and len(bots) == len(run.names):
            return " v ".join(map(self._censor, run.names))
        return f"Tournament of {plural(len(bots), 'bot')}"

    def _write_replays(self, target: ReportFolder, run: int) -> None:
        folder = self._contest.by_number[run].folder
        games = {game for number, game in self._replays if number == run}
        for record, analysis in self._analyses.with_records(run, games):
            key = (run, record["game"])
            try:
                frames = frames_of(folder.run, record, analysis, self._censor, self._options.info)
            except Damaged as damage:
                raise SphinxError(
                    f"{folder.path}: game {record['game']} cannot be replayed: {damage}. "
                    "Restore the log; `sphinx verify` checks all of it."
                ) from None
            replay = {
                "seats": [
                    self._bot_link(self._standings.rated[bot]) for bot in self._catalogue.games[key].bots
                ],
                "board": board_drawing(folder.run.board),
                "frames": frames,
                "help": [self._censor(kind) for kind in record.get("help", ())],
            }
            target.write(replay_file(key), _script("showReplay", replay))

    def _game_list(self) -> dict[str, object]:
        return {
            "bots": [
                self._bot_link(bot) | {"key": self._addresses.key(bot)} for bot in self._standings.rated
            ],
            "finals": [run for run, stage in self._contest.by_number.items() if stage.final],
            # games.js names these columns.
            "games": [
                (*key, game.bots, game.winner or 0, game.rounds, int(key in self._replays), *game.forfeits)
                for key, game in sorted(self._catalogue.games.items())
            ],
        }

    def _bot_link(self, bot: Standing) -> dict[str, str]:
        return {"name": self._censor(bot.label), "page": self._addresses.page(bot)}


def _script(function: str, argument: object) -> str:
    """Return a script that calls `function`. Pages opened from disk may load scripts, but not fetch data."""
    data = orjson.dumps(argument).decode().replace("<", "\\u003c")
    return f"{function}({data});\n"
