"""`sphinx analyse`: the mistakes and the luck of one game, a run or a league."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
from attrs import asdict

from sphinx_cli import limits
from sphinx_cli.analysis import export
from sphinx_cli.analysis.cache import game_analyses, game_analysis
from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.questions import find_question, question_codes
from sphinx_cli.analysis.summary import BotSummary, LocatedDecision, Summary
from sphinx_cli.errors import InputError
from sphinx_cli.names import find_name
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.records.verify import CheckedGame
from sphinx_cli.stats.contest import Contest, open_contest
from sphinx_cli.text import plural
from sphinx_cli.ui.console import analysis_text as text
from sphinx_cli.ui.console.output import print_json
from sphinx_cli.ui.console.progress import prepare_judge, work_progress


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
    contest = open_contest(folder)
    if game is None and any(stage.folder.run.kind == "play" for stage in contest.stages):
        game = "1"
    if game is None and question is not None:
        raise InputError("--question needs a game. Write: sphinx analyse DIR GAME --question N")
    names = tuple(find_name(name, contest.names, "--bot") for name in names)
    if game is None:
        _analyse_all(contest, names, worst, concurrency, as_json)
        return
    opened = contest.open_game(game)
    prepare_judge(opened.folder.run.board)
    if question is None:
        _analyse_game(contest, opened, names, worst, as_json)
    else:
        _show_question(opened, question, as_json)


def _is_builtin(contest: Contest, name: str) -> bool:
    runs = (stage.folder.run for stage in contest.all_stages)
    return any(name in run.names and run.entrant(name).kind == "builtin" for run in runs)


def _locate(contest: Contest, found: LocatedDecision) -> dict[str, Any]:
    """Return the name of a decision's game, and the commands that show it and ask it again."""
    stage = next(stage for stage in contest.all_stages if stage.folder.path == found.folder)
    run, decision = stage.folder.run, found.decision
    place = [str(contest.path), stage.label(found.game)]
    entrant = run.entrant(run.schedule.fixture(found.game).seats[decision.seat - 1])
    stand_in = [] if entrant.command or entrant.builtin else ["master"]
    return {
        "game": stage.label(found.game) if contest.league else found.game,
        "show": quote_command(["sphinx", "replay", *place, "--step", str(decision.step)]),
        "ask": quote_command(["sphinx", "ask", *place, str(decision.question), *stand_in]),
    }


def _analyse_all(
    contest: Contest, names: Sequence[str], worst: int, concurrency: int | None, as_json: bool
) -> None:
    summary = Summary(worst)
    for stage in contest.all_stages:
        folder = stage.folder
        prepare_judge(folder.run.board)
        counted = partial(_counted, stage, names)
        games = {outcome.game for outcome in folder.outcomes() if any(counted(outcome.seats))}
        with work_progress(f"Analysing run {stage.number}" if contest.league else "Analysing") as progress:
            for analysis in game_analyses(folder, games=games, concurrency=concurrency, progress=progress):
                summary.add(analysis, folder.path, counted(analysis.seats))
    bots = summary.bots()
    if as_json:
        print_json({"games": summary.games, "bots": _bots_json(contest, bots)})
    elif not bots:
        click.echo(f"{contest.path} has no finished games to analyse.")
    else:
        click.echo(f"Analysis of {plural(summary.games, 'game')}\n")
        _print(text.summary_lines(bots))
        _print(
            text.copy_lines(
                [b.name for b in bots if b.plays_like_master and not _is_builtin(contest, b.name)]
            )
        )
        for bot in bots:
            _print(text.worst_lines(bot, partial(_locate, contest)))


def _counted(stage: Stage, names: Sequence[str], seats: Sequence[str]) -> list[str | None]:
    """Return the names at a table, with None for each that is not asked for or no longer counts."""
    counts = stage.counts(seats)
    return [
        name if counts and stage.is_current(name) and (not names or name in names) else None for name in seats
    ]


def _analyse_game(
    contest: Contest, game: CheckedGame, names: Sequence[str], worst: int, as_json: bool
) -> None:
    analysis = game_analysis(game.folder, game.record)
    summary = Summary(worst)
    summary.add(analysis, game.folder.path, _counted(Stage(game.folder), names, analysis.seats))
    bots = sorted(summary.bots(), key=lambda bot: analysis.seats.index(bot.name))
    if as_json:
        print_json({"games": 1, "bots": _bots_json(contest, bots), **export.game_json(analysis, question_codes(game.steps))})
        return
    _print(text.game_lines(analysis, game.steps, ascii=not _can_draw_blocks()))
    click.echo()
    _print(text.summary_lines(bots))
    for bot in bots:
        _print(text.worst_lines(bot, partial(_locate, contest)))


def _show_question(game: CheckedGame, number: int, as_json: bool) -> None:
    question = find_question(game.steps, number)
    lines, answer = action_lines(question.view), question.answer
    played = answer.action if answer.kind == "play" else None
    if as_json:
        answers = {action: asdict(line) for action, line in lines.items()}
        print_json({"question": number, "seat": answer.seat, "played": played, "answers": answers})
    else:
        _print(
            text.question_lines(question, game.record["seats"], lines, {played: "played"} if played else {})
        )


def _bots_json(contest: Contest, bots: Iterable[BotSummary]) -> list[dict[str, Any]]:
    return [export.bot_json(bot, partial(_locate, contest)) for bot in bots]


def _can_draw_blocks() -> bool:
    return (sys.stdout.encoding or "").lower().startswith("utf")


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)
