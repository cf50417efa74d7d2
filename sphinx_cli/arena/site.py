"""The public pages of a run or a league as it is now. They are the report's, made when they are asked for."""

import re
import time
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import orjson

from sphinx_cli.analysis.cache import ANALYSIS_FILE
from sphinx_cli.arena.documents import FRONT_PAGE, LATEST_JSON, STANDINGS_JSON, Document, Reading
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.disk import file_stamp
from sphinx_cli.league.public import public_contest
from sphinx_cli.narration import standings as words
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.records.folder import GameSet
from sphinx_cli.records.league_folder import LEAGUE_FILE, League, Stage, is_league
from sphinx_cli.report.analyses import Analyses
from sphinx_cli.report.catalogue import Catalogue, shares_deal_with_unplayed
from sphinx_cli.report.pages import GAME_LIST, Pages, Served, script
from sphinx_cli.stats.contest import Contest, open_contest
from sphinx_cli.stats.export import as_json
from sphinx_cli.stats.standings import TallyCache, read_standings

_REPLAY = re.compile(r"replays/([0-9]{1,9})-([0-9]{1,12})\.js")
_TEMPLATES = {
    FRONT_PAGE: "index.html",
    "games.html": "games.html",
    "replay.html": "replay.html",
    "projector.html": "arena/templates/projector.html",
    "me.html": "arena/templates/me.html",
}
_LATEST_GAMES = 20
_PROJECTED_BOTS = 12
_LIST_LIFETIME_FACTOR = 10  # the list of games is kept for this many times the CPU time that it took


class _EveryGame:
    def __contains__(self, _key: object) -> bool:
        return True


def has_entrants(contest: Contest) -> bool:
    """Return whether this is a league's own folder, and not a run or a published copy."""
    return contest.league is not None and not contest.league.is_published


def _open_public_contest(options: ServeOptions) -> Contest:
    """Return the contest as anybody may see it. A league's runs are opened only in that form."""
    league = League(options.path) if is_league(options.path) else None
    if league is None or league.is_published:
        return open_contest(options.path)
    return public_contest(Contest(stages=(), league=league), options.real_names, options.reasons)


class LiveSite:
    """The pages as of the last call of `read`."""

    def __init__(self, options: ServeOptions) -> None:
        self._options = options
        self._tallies = TallyCache()
        self._pages: Pages | None = None
        self._stamp: object = None
        self._growing: list[
            Stage
        ] = []  # the runs whose folders can change while the league's record does not
        self._game_list, self._game_list_expires = "", 0.0

    def read(self, wanted: Collection[str]) -> Reading:
        """Read the logs again if they have changed, and then make the `wanted` pages."""
        started, documents = time.process_time(), None
        record_stamp = file_stamp(self._options.path / LEAGUE_FILE)
        if (record_stamp, self._logs_stamp()) != self._stamp:
            contest = _open_public_contest(self._options)
            self._growing = [
                stage for stage in contest.all_stages if not contest.league or not stage.finished
            ]
            # Taken before the logs are read, so that games which arrive meanwhile count as a change.
            stamp = record_stamp, self._logs_stamp()
            self._pages = self._read_pages(contest)
            documents = {path: found for path in wanted if (found := self.document(path))}
            self._stamp = stamp
        return Reading(documents, time.process_time() - started)

    def document(self, path: str) -> Document | None:
        """Return the page or the data at `path`, or None if there is none."""
        text = self._text(path)
        return None if text is None else Document.of(path, text)

    def own_results(self, public_name: str) -> str:
        """Return the part of an entrant's own page that comes from the standings."""
        pages = self.pages
        bot, finalist = pages.rows_of(public_name)
        entry = next((entry for entry in pages.standings.contest.entries if entry.name == public_name), None)
        return pages.render("arena/templates/results.html", bot=bot, finalist=finalist, entry=entry)

    @property
    def pages(self) -> Pages:
        """The pages of the last reading."""
        if self._pages is None:
            self.read(())
        assert self._pages is not None
        return self._pages

    def _logs_stamp(self) -> object:
        return file_stamp(*(path for stage in self._growing for path in sorted(stage.folder.path.iterdir())))

    def _read_pages(self, contest: Contest) -> Pages:
        standings = read_standings(contest, cache=self._tallies)
        analyses = Analyses(standings)
        # In an open league, an entrant's mistakes are on its own page only.
        if not contest.league or contest.league.record.closed:
            analysed = [stage for stage in contest.stages if (stage.folder.path / ANALYSIS_FILE).exists()]
            catalogue = Catalogue.of(standings, analysed, self._options.info)
            analyses.read({stage.number: catalogue.counted[stage.number] for stage in analysed}, False, None)
        served = Served(has_entrants(contest))
        return Pages(
            standings,
            analyses,
            _EveryGame(),
            title=self._options.title,
            info=self._options.info,
            served=served,
        )

    def _text(self, path: str) -> str | bytes | None:
        pages = self.pages
        if path in _TEMPLATES:
            exists = path != "me.html" or has_entrants(pages.standings.contest)
            return pages.render(_TEMPLATES[path], opponents=BUILTIN_NAMES) if exists else None
        if path == STANDINGS_JSON:
            return orjson.dumps(self._standings_json())
        if path == LATEST_JSON:
            return orjson.dumps(self._latest())
        if path == GAME_LIST:
            return self._listed_games()
        if found := _REPLAY.fullmatch(path):
            return self._replay(int(found[1]), int(found[2]))
        name = next((name for name in pages.names if pages.path_of(name) == path), None)
        return None if name is None else self._bot_page(name)

    def _standings_json(self) -> object:
        """Return the JSON of `standings --json`, with run numbers for folders and no path in any text."""
        standings, censor = self.pages.standings, self.pages.censor

        def censored(value: Any, is_by_name: bool = False) -> Any:
            if isinstance(value, dict):
                if is_by_name:
                    return {censor(name): meetings for name, meetings in value.items()}
                return {key: censored(item, key == "against") for key, item in value.items()}
            if isinstance(value, list):
                return list(map(censored, value))
            return censor(value) if isinstance(value, str) else value

        document = censored(as_json(standings))
        for table, part in ((standings, document), (standings.final, document.get("final"))):
            if table:
                part["runs"] = [str(run.number) for run in table.runs]
        return document

    def _bot_page(self, name: str) -> str:
        """Read only the runs in which it may have forfeited."""
        pages = self.pages
        numbers = {row.number for row in pages.rows_of(name) if row and row.forfeits}
        stages = [
            stage
            for stage in pages.standings.contest.stages
            if numbers and pages.standings.numbering.numbers_in(stage).get(name) in numbers
        ]
        return pages.bot_page(name, Catalogue.of(pages.standings, stages, self._options.info))

    def _listed_games(self) -> str:
        if time.monotonic() >= self._game_list_expires:
            started, standings = time.process_time(), self.pages.standings
            # If they do not all fit, the latest runs are those that matter.
            catalogue = Catalogue.of(standings, standings.contest.stages[::-1], self._options.info)
            self._game_list = self.pages.game_list(catalogue)
            self._game_list_expires = time.monotonic() + _LIST_LIFETIME_FACTOR * (
                time.process_time() - started
            )
        return self._game_list

    def _replay(self, run: int, game: int) -> str | None:
        pages = self.pages
        stage = pages.standings.contest.by_number.get(run)
        if stage is None or not self._can_show(stage, game, _logged_games(stage)):
            return None
        for record, analysis in pages.analyses.with_records(run, {game}):
            return script("showReplay", pages.replay(run, record, analysis))
        return None

    def _can_show(self, stage: Stage, game: int, logged: GameSet) -> bool:
        run = stage.folder.run
        if game not in logged or game > run.schedule.games:
            return False
        numbers = self.pages.standings.numbering.numbers_in(stage)
        is_waiting = not stage.finished and shares_deal_with_unplayed(run, game, run, logged)
        counts = game not in stage.replayed and all(
            name in numbers for name in run.schedule.fixture(game).seats
        )
        return counts and not is_waiting

    def _latest(self) -> object:
        """Return what the projector shows: the top of the table, and the latest games, the newest first."""
        standings, censor = self.pages.standings, self.pages.censor
        bots = [bot for bot in standings.bots if bot.results.games][:_PROJECTED_BOTS]
        return {
            "headline": words.headline(standings),
            "bots": [[bot.rank, censor(bot.name), words.signed(bot.rating.elo)] for bot in bots],
            "games": list(islice(self._latest_games(), _LATEST_GAMES)),
        }

    def _latest_games(self) -> Iterator[tuple[int, int]]:
        for stage in reversed(self.pages.standings.contest.stages):
            logged, latest = GameSet(), deque[int](maxlen=4 * _LATEST_GAMES)
            for game in _game_numbers(stage):
                logged.add(game)
                latest.appendleft(game)
            yield from ((stage.number, game) for game in latest if self._can_show(stage, game, logged))


def _game_numbers(stage: Stage) -> Iterator[int]:
    games = stage.folder.run.schedule.games
    return (game for line in stage.folder.lines() if (game := line.game) and game <= games)


def _logged_games(stage: Stage) -> GameSet:
    logged = GameSet()
    for game in _game_numbers(stage):
        logged.add(game)
    return logged
