"""`sphinx analyse`: the mistakes and the luck of one game, a run or a league."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import orjson
from attrs import asdict

from sphinx_cli import limits
from sphinx_cli.analysis import export
from sphinx_cli.analysis.cache import game_analyses, game_analysis
from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.questions import find_question
from sphinx_cli.analysis.summary import BotSummary, LocatedDecision, Summary
from sphinx_cli.cli.logged_game import OpenedGame, open_logged_game
from sphinx_cli.errors import InputError
from sphinx_cli.league.folder import League, LeagueRun, is_league
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.text import plural, printable, suggestion
from sphinx_cli.ui.console import analysis_text as text
from sphinx_cli.ui.console.analysis_progress import prepare_judge, work_progress


@click.command("analyse")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("game", required=False)
@click.option(
    "--question", type=int, metavar="N", help="Show this question of GAME, and each answer's value."
)
@click.option("--bot", "names", multiple=True, metavar="NAME", help="Only this bot and its games.")
@click.option(
    "--worst", type=click.IntRange(0, 1000), default=3, metavar="N", help="Decisions listed per bot.  [3]"
)
@click.option(
    "-j",
    "--concurrency",
    type=click.IntRange(1, limits.CONCURRENCY),
    metavar="N",
    help="Games at once.  [one per core]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def command(
    folder: Path,
    game: str | None,
    question: int | None,
    names: tuple[str, ...],
    worst: int,
    concurrency: int | None,
    as_json: bool,
) -> None:
    """Find the mistakes and the luck in the run or league in DIR, or in its game number GAME.

    Each choice is compared with the best one, as the master bot judges it from what that seat knew.
    """
    source = _Source(folder)
    if game is None and source.is_human_game:
        game = "1"
    if game is None and question is not None:
        raise InputError("--question needs a game. Write: sphinx analyse DIR GAME --question N")
    source.check_names(names)
    if game is None:
        _analyse_all(source, names, worst, concurrency, as_json)
        return
    opened = open_logged_game(folder, game)
    prepare_judge(opened.folder.run.board)
    if question is None:
        _analyse_game(source, opened, names, worst, as_json)
    else:
        _show_question(opened, question, as_json)


class _Source:
    """The runs in the folder that the user named: one, or those of a league."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.runs: dict[Path, tuple[RunFolder, LeagueRun | None]]
        if is_league(path):
            self.runs = {run.folder.path: (run.folder, run) for run in League(path).runs}
        else:
            self.runs = {path: (RunFolder(path), None)}

    @property
    def is_human_game(self) -> bool:
        return any(folder.run.kind == "play" for folder, _ in self.runs.values())

    def check_names(self, names: Iterable[str]) -> None:
        known = dict.fromkeys(name for folder, _ in self.runs.values() for name in folder.run.names)
        for name in names:
            if name not in known:
                raise InputError(printable(f"--bot: no bot is named '{name}'. {suggestion(name, known)}"))

    def is_builtin(self, name: str) -> bool:
        runs = (folder.run for folder, _ in self.runs.values())
        return any(name in run.names and run.entrant(name).kind == "builtin" for run in runs)

    def locate(self, found: LocatedDecision) -> dict[str, Any]:
        """Return the name of a decision's game, and the commands that show it and ask it again."""
        (folder, league_run), decision = self.runs[found.folder], found.decision
        game = league_run.label(found.game) if league_run else found.game
        place = [str(self.path), str(game)]
        entrant = folder.run.entrant(folder.run.schedule.fixture(found.game).seats[decision.seat - 1])
        stand_in = [] if entrant.command or entrant.builtin else ["master"]
        return {
            "game": game,
            "show": quote_command(["sphinx", "replay", *place, "--step", str(decision.step)]),
            "ask": quote_command(["sphinx", "ask", *place, str(decision.question), *stand_in]),
        }


def _analyse_all(
    source: _Source, names: Sequence[str], worst: int, concurrency: int | None, as_json: bool
) -> None:
    summary = Summary(worst)
    for folder, league_run in source.runs.values():
        prepare_judge(folder.run.board)
        counted = _seat_counter(names, league_run)
        games = {outcome.game for outcome in folder.outcomes() if any(counted(outcome.seats))}
        with work_progress(f"Analysing run {league_run.number}" if league_run else "Analysing") as progress:
            for analysis in game_analyses(folder, games=games, concurrency=concurrency, progress=progress):
                summary.add(analysis, folder.path, counted(analysis.seats))
    bots = summary.bots()
    if as_json:
        _print_json({"games": summary.games, "bots": _bots_json(source, bots)})
    elif not bots:
        click.echo(f"{source.path} has no finished games to analyse.")
    else:
        click.echo(f"Analysis of {plural(summary.games, 'game')}\n")
        _print(text.summary_lines(bots))
        _print(
            text.copy_lines([b.name for b in bots if b.plays_like_master and not source.is_builtin(b.name)])
        )
        for bot in bots:
            _print(text.worst_lines(bot, source.locate))


def _seat_counter(
    names: Sequence[str], league_run: LeagueRun | None = None
) -> Callable[[Sequence[str]], list[str | None]]:
    """Return a function that takes the names at a table, and puts None for each that is not counted."""

    def counted(seats: Sequence[str]) -> list[str | None]:
        return [
            name
            if (not names or name in names)
            and (league_run is None or (league_run.counts(seats) and league_run.is_current(name)))
            else None
            for name in seats
        ]

    return counted


def _analyse_game(source: _Source, game: OpenedGame, names: Sequence[str], worst: int, as_json: bool) -> None:
    analysis = game_analysis(game.folder, game.record)
    summary = Summary(worst)
    summary.add(analysis, game.folder.path, _seat_counter(names)(analysis.seats))
    bots = sorted(summary.bots(), key=lambda bot: analysis.seats.index(bot.name))
    if as_json:
        _print_json({"games": 1, "bots": _bots_json(source, bots), **export.game_json(analysis)})
        return
    _print(text.game_lines(analysis, game.steps, ascii=not _can_draw_blocks()))
    click.echo()
    _print(text.summary_lines(bots))
    for bot in bots:
        _print(text.worst_lines(bot, source.locate))


def _show_question(game: OpenedGame, number: int, as_json: bool) -> None:
    question = find_question(game.steps, number)
    lines, answer = action_lines(question.view), question.answer
    played = answer.action if answer.kind == "play" else None
    if as_json:
        answers = {action: asdict(line) for action, line in lines.items()}
        _print_json({"question": number, "seat": answer.seat, "played": played, "answers": answers})
    else:
        _print(
            text.question_lines(question, game.record["seats"], lines, {played: "played"} if played else {})
        )


def _bots_json(source: _Source, bots: Iterable[BotSummary]) -> list[dict[str, Any]]:
    return [export.bot_json(bot, source.locate) for bot in bots]


def _can_draw_blocks() -> bool:
    return (sys.stdout.encoding or "").lower().startswith("utf")


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def _print_json(value: object) -> None:
    click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))
