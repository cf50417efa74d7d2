"""Writes the pages of a report. docs/report.md says what they hold."""

import re
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import jinja2
import orjson

from sphinx_cli import __version__
from sphinx_cli.errors import SphinxError
from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.narration import standings as standings_text
from sphinx_cli.records.codec import Damaged
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.report.catalogue import FORFEITS_SHOWN, Catalogue, GameKey, Wanted
from sphinx_cli.report.frames import board_drawing, frames_of
from sphinx_cli.report.output import ReportFolder
from sphinx_cli.report.plot import Axis
from sphinx_cli.report.privacy import Censor
from sphinx_cli.stats.standings import Standings, read_standings
from sphinx_cli.text import plural

CROSS_TABLE_BOTS = 60
_STATIC = ("report.css", "replay.css", "dom.js", "games.js", "board.js", "replay.js")
_PAGES = ("games.html", "replay.html", "index.html")
_GAME_LIST = "game-list.js"


class Written(NamedTuple):
    standings: Standings
    replays: int


def write_report(
    folders: Sequence[RunFolder], out: Path, title: str | None, replays: int | None, wanted: Sequence[Wanted]
) -> Written:
    catalogue = Catalogue(folders, wanted)
    standings = read_standings(folders, catalogue.add)
    chosen = catalogue.replays(replays, standings.runs)
    censor = Censor(folders)
    bot_pages = {bot.name: _bot_page(bot.name, censor) for bot in standings.bots}
    target = ReportFolder(
        out, [*_STATIC, *_PAGES, _GAME_LIST, *bot_pages.values(), *map(_replay_file, chosen)]
    )

    _write_replays(target, folders, chosen, bot_pages, censor)
    target.write(
        _GAME_LIST, f"showGames({_script_data(_game_list(catalogue, chosen, bot_pages, censor))});\n"
    )
    for name in _STATIC:
        target.write(name, (files(__package__) / "static" / name).read_text(encoding="utf-8"))
    templates = _templates(censor)
    templates.globals.update(
        title=title or _default_title(standings, censor),
        standings=standings,
        catalogue=catalogue,
        replays=chosen,
        bot_pages=bot_pages,
        bot_numbers={name: number for number, name in enumerate(bot_pages, 1)},
        axis=Axis([bot.rating for bot in standings.ranked]),
    )
    entrants = {bot.name: bot for folder in folders for bot in folder.run.bots}
    for bot in standings.bots:
        page = templates.get_template("bot.html").render(root="../", bot=bot, entrant=entrants[bot.name])
        target.write(bot_pages[bot.name], page)
    for name in _PAGES:
        target.write(name, templates.get_template(name).render(root=""))
    target.remove_stale_files()
    return Written(standings, len(chosen))


def _templates(censor: Censor) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(public=censor, plural=plural, number="{:,}".format)
    templates.globals.update(
        words=standings_text,
        version=__version__,
        FORFEIT_REASONS=FORFEIT_REASONS,
        FORFEITS_SHOWN=FORFEITS_SHOWN,
        CROSS_TABLE_BOTS=CROSS_TABLE_BOTS,
    )
    return templates


def _default_title(standings: Standings, censor: Censor) -> str:
    run = standings.runs[0].folder.run
    if len(standings.runs) == 1 and run.kind != "tournament":
        return " v ".join(map(censor, run.names))
    return f"Tournament of {plural(len(standings.bots), 'bot')}"


def _bot_page(name: str, censor: Censor) -> str:
    """The same from one report to the next, and distinct even where a disk ignores letter case."""
    stem = "-".join(re.findall("[a-z0-9]+", censor(name).lower()))[:40] or "bot"
    return f"bots/{stem}-{sha256(name.encode()).hexdigest()[:8]}.html"


def _replay_file(key: GameKey) -> str:
    return f"replays/{key[0] + 1}-{key[1]}.js"


def _write_replays(
    target: ReportFolder,
    folders: Sequence[RunFolder],
    chosen: set[GameKey],
    bot_pages: dict[str, str],
    censor: Censor,
) -> None:
    for index, folder in enumerate(folders):
        for record in folder.games({game for run, game in chosen if run == index}):
            try:
                frames = frames_of(folder.run, record, censor)
            except Damaged as damage:
                raise SphinxError(
                    f"{folder.path}: game {record['game']} cannot be replayed: {damage}. "
                    "Restore the log; `sphinx verify` checks all of it."
                ) from None
            replay = {
                "seats": [{"name": censor(name), "page": bot_pages[name]} for name in record["seats"]],
                "board": board_drawing(folder.run.board),
                "frames": frames,
            }
            target.write(_replay_file((index, record["game"])), f"showReplay({_script_data(replay)});\n")


def _game_list(
    catalogue: Catalogue, chosen: set[GameKey], bot_pages: dict[str, str], censor: Censor
) -> dict[str, object]:
    index = {name: number for number, name in enumerate(bot_pages)}
    return {
        "bots": [{"name": censor(name), "page": page} for name, page in bot_pages.items()],
        # games.js names these columns.
        "games": [
            (
                key[0] + 1,
                key[1],
                [index[name] for name in game.seats],
                game.winner or 0,
                game.rounds,
                int(key in chosen),
                *game.forfeits,
            )
            for key, game in sorted(catalogue.games.items())
        ],
    }


def _script_data(value: object) -> str:
    """Pages opened from disk may load scripts but not fetch data, so data comes as a call in a script."""
    return orjson.dumps(value).decode().replace("<", "\\u003c")
