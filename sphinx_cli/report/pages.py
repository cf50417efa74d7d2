"""Renders the pages of a contest and the data of their scripts, for a folder and for the server alike."""

import html
import re
from collections.abc import Container, Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, Final

import jinja2
import orjson
from attrs import frozen
from jinja2.runtime import Context
from markupsafe import Markup

from sphinx_cli import __version__
from sphinx_cli.analysis.model import GameAnalysis
from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.narration import analysis as analysis_words
from sphinx_cli.narration import standings as words
from sphinx_cli.records.game import GameRecord
from sphinx_cli.report.analyses import Analyses
from sphinx_cli.report.catalogue import FORFEITS_SHOWN, Catalogue, GameKey
from sphinx_cli.report.frames import judgement, replay_data
from sphinx_cli.report.plots import Axis, distinct_ranks, rating_axis
from sphinx_cli.report.privacy import Censor, public_line
from sphinx_cli.stats.table import Standing, Standings
from sphinx_cli.text import plural, shorten

CROSS_TABLE_BOTS: Final = 60  # the cross-table shows only the best of a larger field
GAME_LIST: Final = "game-list.js"

_STEM_CHARS = 40
_REASON_CHARS = 200  # of a forfeit in the list of games


@frozen
class Served:
    """What pages from the server know that those in a folder do not."""

    has_entrants: bool  # each of whom has a page of its own


class Pages:
    """The pages of one reading of the standings. No address depends on a rank, so links stay good."""

    def __init__(
        self,
        standings: Standings,
        analyses: Analyses,
        replays: Container[GameKey],
        *,
        title: str | None = None,
        info: bool,
        served: Served | None = None,
    ) -> None:
        """`replays` are the games that can be replayed. `info` is whether bots' `info` lines are shown."""
        self.standings, self.analyses = standings, analyses
        self.censor = Censor(standings.contest)
        self.edition = ""  # in a folder: tells these pages from the older ones in a browser's cache
        self._replays, self._info, self._served = replays, info, served
        self.title = title or self._usual_title()
        # Entrants that have handed in nothing that works. They have a page, but no row in the standings.
        self.broken = [
            entry
            for entry in standings.contest.entries
            if entry.submissions
            and not entry.working
            and entry.disqualified is None
            and entry.name not in standings.options.exclude
        ]

    @property
    def names(self) -> list[str]:
        """The names of all who have a page."""
        return [bot.name for bot in self.standings.bots] + [entry.name for entry in self.broken]

    def path_of(self, name: str) -> str:
        """Return the path of a bot's page. All the versions of an entrant share one."""
        return f"bots/{self._stem(name)}.html"

    def key_of(self, bot: Standing) -> str:
        """Return the value that selects this bot, or this version of an entrant, in the list of games."""
        return self._stem(bot.name) + (f"-v{bot.version}" if bot.version else "")

    def render(self, template: str, root: str = "", **values: object) -> str:
        """Return a page. `root` leads from it to the front page's folder."""
        contest = self.standings.contest
        common = {
            "root": root,
            "pages": self,
            "title": self.title,
            "edition": self.edition,
            "served": self._served,
            "censor": self.censor,
            "standings": self.standings,
            "analyses": self.analyses,
            "replays": self._replays,
            "info": self._info,
            "labels_runs": contest.league is not None or len(contest.stages) > 1,
        }
        return render(template, **common | values)

    def bot_page(self, name: str, catalogue: Catalogue) -> str:
        """Return the page of one of `names`. The catalogue must have the games of its `rows_of`."""
        contest = self.standings.contest
        bot, finalist = self.rows_of(name)
        stages = [stage for stage in contest.stages if name in stage.folder.run.names]
        return self.render(
            "bot.html",
            root="../",
            name=name,
            bot=bot,
            finalist=finalist,
            entry=next((entry for entry in contest.entries if entry.name == name), None),
            entrant=stages[-1].folder.run.entrant(name) if stages else None,
            catalogue=catalogue,
        )

    def rows_of(self, name: str) -> tuple[Standing | None, Standing | None]:
        """Return a bot's row in the standings, and that of its version which played the final."""
        final = self.standings.final
        return _row(name, self.standings.bots), _row(name, final.bots if final else ())

    def game_list(self, catalogue: Catalogue) -> str:
        """Return the script that holds the list of games."""
        numbers: dict[tuple[str, str | None], int] = {}  # of each different explanation of a forfeit
        games, stages = [], self.standings.contest.stages
        for key, game in sorted(catalogue.games.items()):
            forfeits = [
                (out.seat, out.reason, numbers.setdefault((out.message, out.line), len(numbers)))
                for out in game.forfeits
            ]
            # games.js names these columns.
            games.append(
                (*key, game.bots, game.winner or 0, game.rounds, int(key in self._replays), *forfeits)
            )
        listing = {
            "bots": [self._link(bot) | {"key": self.key_of(bot)} for bot in self.standings.rated],
            "finals": [stage.number for stage in stages if stage.final],
            # For each game that stands in for another after an appeal: the label of that one.
            "repeats": {new: stage.label(old) for stage in stages for old, new in stage.replayed.items()},
            "explanations": [self._explanation(message, line) for message, line in numbers],
            "games": games,
        }
        return script("showGames", listing)

    def replay(self, run: int, record: GameRecord, analysis: GameAnalysis | None) -> object:
        """Return what the replay page draws of a game that counts."""
        stage = self.standings.contest.by_number[run]
        numbers = self.standings.numbering.numbers_in(stage)
        seats = [self._link(self.standings.rated[numbers[name]]) for name in record["seats"]]
        talking = range(1, len(seats) + 1) if self._info else ()
        return replay_data(stage.folder, record, analysis, self.censor, talking) | {"seats": seats}

    def _explanation(self, message: str, line: str | None) -> list[str]:
        return [shorten(self.censor(text), _REASON_CHARS) for text in (message, line or "")]

    def _link(self, bot: Standing) -> dict[str, str]:
        return {"name": self.censor(bot.label), "page": self.path_of(bot.name)}

    def _stem(self, name: str) -> str:
        """Return a file name that is the same in every report, and distinct where a disk ignores case."""
        readable = "-".join(re.findall("[a-z0-9]+", self.censor(name).lower()))[:_STEM_CHARS] or "bot"
        return f"{readable}-{sha256(name.encode()).hexdigest()[:8]}"

    def _usual_title(self) -> str:
        contest, bots = self.standings.contest, self.standings.bots
        if contest.league:
            return contest.title or f"League of {plural(len(bots), 'entrant')}"
        run = contest.stages[0].folder.run
        if len(contest.stages) == 1 and run.kind in ("match", "play") and len(bots) == len(run.names):
            return " v ".join(map(self.censor, run.names))
        return f"Tournament of {plural(len(bots), 'bot')}"


def replay_file(key: GameKey) -> str:
    """Return the path of the script that holds a game's frames."""
    return f"replays/{key[0]}-{key[1]}.js"


def script(function: str, argument: object) -> str:
    """Return a script that calls `function`. Pages opened from disk may load scripts, but not fetch data."""
    data = orjson.dumps(argument).decode().replace("<", "\\u003c")
    return f"{function}({data});\n"


@cache
def static_files(package: str = __package__) -> dict[str, str]:
    """Return the style sheets and scripts by name."""
    folder = files(package) / "static"
    return {file.name: file.read_text(encoding="utf-8") for file in sorted(folder.iterdir(), key=str)}


def render(template: str, **values: object) -> str:
    """Return a rendered template. Any text of a user needs the filter `public`, `prose` or `message`."""
    return _templates().get_template(template).render(values)


@cache
def _templates() -> jinja2.Environment:
    loaders = jinja2.PackageLoader(__package__), jinja2.PackageLoader("sphinx_cli", ".")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),  # the server's own templates are named by their whole path
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        public=_public, prose=_prose, message=_message, plural=plural, number="{:,}".format
    )
    environment.globals.update(
        words=words,
        analysis_words=analysis_words,
        version=__version__,
        # In the address of each static file, so that no browser keeps that of another version.
        static_version=sha256("".join(static_files().values()).encode()).hexdigest()[:8],
        Axis=Axis,
        rating_axis=rating_axis,
        distinct_ranks=distinct_ranks,
        public_line=public_line,
        judgement=judgement,
        FORFEIT_REASONS=FORFEIT_REASONS,
        FORFEITS_SHOWN=FORFEITS_SHOWN,
        CROSS_TABLE_BOTS=CROSS_TABLE_BOTS,
    )
    return environment


@jinja2.pass_context
def _public(context: Context, text: str) -> Any:
    """Return the text as it may be published, without markup."""
    return context["censor"](text)


@jinja2.pass_context
def _prose(context: Context, text: str) -> Markup:
    """Return the same as HTML, in which a name that runs from right to left cannot reorder its sentence."""
    parts = map(html.escape, context["censor"].right_to_left_names.split(_public(context, text)))
    return Markup("".join(f"<bdi>{part}</bdi>" if index % 2 else part for index, part in enumerate(parts)))


@jinja2.pass_context
def _message(context: Context, text: str) -> Markup:
    """Return the same, with the parts between backticks set as code. dom.js does this too."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(_prose(context, text))))


def _row(name: str, bots: Sequence[Standing]) -> Standing | None:
    return next((bot for bot in bots if bot.name == name), None)
