"""`sphinx analyse`: the mistakes and the luck of a run, a league or a game, or one question's values."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
from attrs import evolve, frozen

from sphinx_cli import limits
from sphinx_cli.analysis import export
from sphinx_cli.analysis.cache import game_analyses, game_analysis
from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.game_analysis import kind_of
from sphinx_cli.analysis.questions import find_question, question_codes, read_question
from sphinx_cli.analysis.rollouts import MOST_GAMES, rollout
from sphinx_cli.analysis.suite import SuiteEntry, add_to_suite, entry_for, read_suite
from sphinx_cli.analysis.summary import BotSummary, Summary
from sphinx_cli.analysis.worst import ListedDecision, check_decision, listed_decision
from sphinx_cli.errors import InputError
from sphinx_cli.game.actions import Action
from sphinx_cli.game.deal import new_seed
from sphinx_cli.game.view import View
from sphinx_cli.kit.game import load_board
from sphinx_cli.names import find_name
from sphinx_cli.narration.analysis import seat_names
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.records.verify import CheckedGame
from sphinx_cli.stats.contest import Contest, open_contest
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console import analysis_text as text
from sphinx_cli.ui.console.output import print_json
from sphinx_cli.ui.console.progress import prepare_judge, work_progress

_SEED_CHARS = 6  # of a seed that is drawn for the user, who may want to type it


@frozen(kw_only=True)
class _Wishes:
    """The flags that apply to whatever is analysed."""

    names: Sequence[str]
    worst: int
    games: int | None  # of a rollout
    seed: str
    suite: Path | None
    concurrency: int | None
    as_json: bool


@click.command("analyse")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.argument("game", required=False)
@click.option(
    "--question", type=int, metavar="N", help="Show this question of GAME, and each answer's value."
)
@click.option("--code", metavar="CODE", help="Show the question in a code, or in a quoted position line.")
@click.option(
    "--board", metavar="FILE", type=click.Path(path_type=Path), help="The board of --code.  [classic]"
)
@click.option(
    "--rollout",
    "games",
    type=click.IntRange(1, MOST_GAMES),
    metavar="N",
    help="Check the question, or the worst decisions, by playing on N times.",
)
@click.option("--seed", metavar="TEXT", help="Repeat a rollout.  [a new one]")
@click.option(
    "--save-suite",
    "suite",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Add the question, or the worst decisions, to a suite for `sphinx ask --suite`.",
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
    folder: Path | None,
    game: str | None,
    question: int | None,
    code: str | None,
    board: Path | None,
    seed: str | None,
    **flags: Any,
) -> None:
    """Find the mistakes and the luck in the run or league in DIR, or in its game number GAME.

    Each choice is compared with the best one, as the master bot judges it from what that seat knew.
    --rollout checks that judgement by playing on to the end of the game.
    """
    wishes = _Wishes(seed=new_seed()[:_SEED_CHARS] if seed is None else seed, **flags)
    if seed is not None and not wishes.games:
        raise InputError("--seed only repeats a rollout. Add --rollout N.")
    if wishes.suite and wishes.suite.exists():
        read_suite(wishes.suite)  # so that a wrong file is refused before the long work
    if code is not None:
        if folder or question is not None or wishes.names:
            raise InputError("--code takes no DIR, --question or --bot. Put a position line in quotes.")
        view = read_question(code, load_board(board))
        _analyse_question(view, seat_names(view), None, None, wishes)
        return
    if not folder:
        raise InputError("Name the folder of a run or a league, or give a question with --code.")
    if board:
        raise InputError("--board goes with --code. A run knows its own board.")
    contest = open_contest(folder)
    if game is None and any(stage.folder.run.kind == "play" for stage in contest.stages):
        game = "1"
    wishes = evolve(wishes, names=[find_name(name, contest.names, "--bot") for name in wishes.names])
    if game is None and question is not None:
        raise InputError("--question needs a game. Write: sphinx analyse DIR GAME --question N")
    if game is None:
        _analyse_all(contest, wishes)
    elif question is None:
        _analyse_game(contest, contest.open_game(game), wishes)
    else:
        opened = contest.open_game(game)
        asked = find_question(opened.steps, question)
        played = asked.answer.action if asked.answer.kind == "play" else None
        _analyse_question(asked.view, opened.record["seats"], question, played, wishes)


def _analyse_question(
    view: View, names: Sequence[str], number: int | None, played: Action | None, wishes: _Wishes
) -> None:
    prepare_judge(view.board)
    lines, rolled = action_lines(view), {}
    if wishes.games:
        with work_progress("Rolling out") as progress:
            also = [played] if played else []
            rolled = rollout(
                view, wishes.games, wishes.seed, also=also, concurrency=wishes.concurrency, progress=progress
            )
    if wishes.as_json:
        result = {"question": number, "seat": view.seat, "played": played, "code": view.code()}
        verdict = {"rollout": _rollout_json(wishes) | export.verdict_json(rolled)} if rolled else {}
        print_json(result | {"answers": export.answers_json(lines, rolled)} | verdict)
    else:
        heading = f"Question {number}" if number else "The question"
        _print(text.question_lines(heading, view, names, lines, {played: "played"} if played else {}, rolled))
        if wishes.games:
            _print(text.rollout_lines(rolled, wishes.games, wishes.seed))
    if wishes.suite:
        best = max(lines, key=lambda action: lines[action].chance)
        note = f"{names[view.seat - 1]} played {played}" if played else f"round {view.round}"
        _save(wishes.suite, [entry_for(view, kind_of(view, played or best, best), note)])


def _analyse_all(contest: Contest, wishes: _Wishes) -> None:
    summary = Summary(wishes.worst)
    for stage in contest.all_stages:
        folder = stage.folder
        prepare_judge(folder.run.board)
        counted = partial(_counted, stage, wishes.names)
        games = {outcome.game for outcome in folder.outcomes() if any(counted(outcome.seats))}
        games -= stage.replayed.keys()
        with work_progress(f"Analysing run {stage.number}" if contest.league else "Analysing") as progress:
            found = game_analyses(folder, games=games, concurrency=wishes.concurrency, progress=progress)
            for analysis in found:
                summary.add(analysis, folder.path, counted(analysis.seats))
    if bots := summary.bots():
        copies = [bot.name for bot in bots if bot.plays_like_master and not _is_builtin(contest, bot.name)]
        heading = [f"Analysis of {plural(summary.games, 'game')}", ""]
        lines = [*heading, *text.summary_lines(bots), *text.copy_lines(copies)]
    else:
        lines = [f"{contest.path} has no finished games to analyse."]
    _report(contest, bots, wishes, {"games": summary.games} if wishes.as_json else lines)


def _is_builtin(contest: Contest, name: str) -> bool:
    runs = (stage.folder.run for stage in contest.all_stages)
    return any(name in run.names and run.entrant(name).kind == "builtin" for run in runs)


def _counted(stage: Stage, names: Sequence[str], seats: Sequence[str]) -> list[str | None]:
    """Return the names at a table, with None for each that is not asked for or no longer counts."""
    counts = stage.counts(seats)
    return [
        name if counts and stage.is_current(name) and (not names or name in names) else None for name in seats
    ]


def _analyse_game(contest: Contest, game: CheckedGame, wishes: _Wishes) -> None:
    prepare_judge(game.folder.run.board)
    analysis = game_analysis(game.folder, game.record)
    summary = Summary(wishes.worst)
    summary.add(analysis, game.folder.path, _counted(Stage(game.folder), wishes.names, analysis.seats))
    bots = sorted(summary.bots(), key=lambda bot: analysis.seats.index(bot.name))
    if wishes.as_json:
        _report(contest, bots, wishes, {"games": 1, **export.game_json(analysis, question_codes(game.steps))})
    else:
        can_draw_blocks = (sys.stdout.encoding or "").lower().startswith("utf")
        course = text.game_lines(analysis, game.steps, ascii=not can_draw_blocks)
        _report(contest, bots, wishes, [*course, "", *text.summary_lines(bots)])


def _report(
    contest: Contest, bots: Sequence[BotSummary], wishes: _Wishes, head: dict[str, Any] | list[str]
) -> None:
    """Print `head`, which is JSON or lines, with each bot's worst decisions, and save those to the suite."""
    if isinstance(head, list):
        _print(head)
        if wishes.games:
            _print(["", text.rollout_settings(wishes.games, wishes.seed)])
    worst = {}
    for bot in bots:
        worst[bot.name] = _worst_of(contest, bot, wishes)
        if isinstance(head, list):
            _print(text.worst_lines(bot, worst[bot.name]))
    if isinstance(head, dict):
        settings = {"rollout": _rollout_json(wishes)} if wishes.games else {}
        print_json(head | {"bots": [export.bot_json(bot, worst[bot.name]) for bot in bots]} | settings)
    if wishes.suite:
        listed = [one for decisions in worst.values() for one in decisions]
        kept = [one for one in listed if not one.check or one.check.is_confirmed]
        _save(wishes.suite, list(map(_entry_of, kept)), unconfirmed=len(listed) - len(kept))


def _worst_of(contest: Contest, bot: BotSummary, wishes: _Wishes) -> list[ListedDecision]:
    stages = {stage.folder.path: stage for stage in contest.all_stages}
    worst = [
        listed_decision(found, stages[found.folder], contest.path, bool(contest.league))
        for found in bot.worst
    ]
    if not (games := wishes.games):
        return worst
    checked: list[ListedDecision] = []
    with work_progress(f"Rolling out {printable(bot.name)}") as progress:

        def show(done: int, _total: int) -> None:
            progress(len(checked) * games + done, len(worst) * games)

        for one in worst:
            check = check_decision(one.view, one.decision, games, wishes.seed, wishes.concurrency, show)
            checked.append(evolve(one, check=check))
    return checked


def _rollout_json(wishes: _Wishes) -> dict[str, Any]:
    return {"games": wishes.games, "seed": wishes.seed}


def _entry_of(listed: ListedDecision) -> SuiteEntry:
    decision = listed.decision
    note = (
        f"game {listed.game}, question {decision.question}: "
        f"{listed.names[decision.seat - 1]} played {decision.action}, {-decision.loss:.0%}"
    )
    return entry_for(listed.view, decision.kind, note)


def _save(suite: Path, entries: Sequence[SuiteEntry], unconfirmed: int = 0) -> None:
    added = add_to_suite(suite, entries)
    remarks = [f"Added {plural(added, 'question')} to {printable(str(suite))}."]
    if added < len(entries):
        remarks.append(f"It already had {len(entries) - added}.")
    if unconfirmed:
        remarks.append(f"Left out {unconfirmed} that the rollout did not confirm.")
    click.echo("\n" + " ".join(remarks), err=True)


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)
