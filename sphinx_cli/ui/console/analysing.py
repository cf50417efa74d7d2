"""The work of `sphinx analyse`: it judges, rolls out, prints text or JSON, and saves to a suite."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from attrs import evolve, frozen

from sphinx_cli.analysis import export
from sphinx_cli.analysis.cache import game_analyses, game_analysis
from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.game_analysis import kind_of
from sphinx_cli.analysis.questions import question_codes
from sphinx_cli.analysis.rollouts import rollout
from sphinx_cli.analysis.suite import SuiteEntry, add_to_suite, entry_for
from sphinx_cli.analysis.summary import BotSummary, Summary, counted_games, counted_names
from sphinx_cli.analysis.worst import ListedDecision, check_decision, listed_decision
from sphinx_cli.game.actions import Action
from sphinx_cli.game.view import View
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.records.verify import CheckedGame
from sphinx_cli.stats.contest import Contest
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console import analysis_text as text
from sphinx_cli.ui.console.output import print_json
from sphinx_cli.ui.console.progress import prepare_judge, work_progress


@frozen(kw_only=True)
class AnalysisOptions:
    """The flags that apply to whatever is analysed."""

    names: Sequence[str]
    worst: int
    games: int | None  # of a rollout
    seed: str
    suite: Path | None
    concurrency: int | None
    as_json: bool


def show_question(
    view: View, names: Sequence[str], number: int | None, played: Action | None, options: AnalysisOptions
) -> None:
    """Print the value of each answer. `number` and `played` are those of a question from a log."""
    prepare_judge(view.board)
    lines, rolled = action_lines(view), {}
    if options.games:
        with work_progress("Rolling out") as progress:
            also = [played] if played else []
            rolled = rollout(
                view,
                options.games,
                options.seed,
                also=also,
                concurrency=options.concurrency,
                progress=progress,
            )
    if options.as_json:
        result = {"question": number, "seat": view.seat, "played": played, "code": view.code()}
        verdict = {"rollout": _rollout_json(options) | export.verdict_json(rolled)} if rolled else {}
        print_json(result | {"answers": export.answers_json(lines, rolled)} | verdict)
    else:
        heading = f"Question {number}" if number else "The question"
        _print(text.question_lines(heading, view, names, lines, {played: "played"} if played else {}, rolled))
        if options.games:
            _print(text.rollout_lines(rolled, lines, options.games, options.seed))
    if options.suite:
        best = max(lines, key=lambda action: lines[action].chance)
        note = f"{names[view.seat - 1]} played {played}" if played else f"round {view.round}"
        _save(options.suite, [entry_for(view, kind_of(view, played or best, best), note)])


def show_contest(contest: Contest, options: AnalysisOptions) -> None:
    """Print each bot's loss and luck in a run or a league, and its worst decisions."""
    summary = Summary(options.worst)
    for stage in contest.all_stages:
        folder = stage.folder
        prepare_judge(folder.run.board)
        games = counted_games(stage, options.names)
        with work_progress(f"Analysing run {stage.number}" if contest.league else "Analysing") as progress:
            found = game_analyses(folder, games=games, concurrency=options.concurrency, progress=progress)
            for analysis in found:
                summary.add(analysis, folder.path, counted_names(stage, analysis.seats, options.names))
    if bots := summary.bots():
        copies = [bot.name for bot in bots if bot.plays_like_master and not _is_builtin(contest, bot.name)]
        heading = [f"Analysis of {plural(summary.games, 'game')}", ""]
        lines = [*heading, *text.summary_lines(bots), *text.copy_lines(copies)]
    else:
        lines = [f"{contest.path} has no finished games to analyse."]
    _report(contest, bots, options, {"games": summary.games} if options.as_json else lines)


def _is_builtin(contest: Contest, name: str) -> bool:
    runs = (stage.folder.run for stage in contest.all_stages)
    return any(name in run.names and run.entrant(name).kind == "builtin" for run in runs)


def show_game(contest: Contest, game: CheckedGame, options: AnalysisOptions) -> None:
    """Print one game's graph, its turns and its accounts."""
    prepare_judge(game.folder.run.board)
    analysis = game_analysis(game.folder, game.record)
    summary = Summary(options.worst)
    summary.add(analysis, game.folder.path, counted_names(Stage(game.folder), analysis.seats, options.names))
    bots = sorted(summary.bots(), key=lambda bot: analysis.seats.index(bot.name))
    if options.as_json:
        _report(
            contest, bots, options, {"games": 1, **export.game_json(analysis, question_codes(game.steps))}
        )
    else:
        can_draw_blocks = (sys.stdout.encoding or "").lower().startswith("utf")
        course = text.game_lines(analysis, game.steps, ascii=not can_draw_blocks)
        _report(contest, bots, options, [*course, "", *text.summary_lines(bots)])


def _report(
    contest: Contest, bots: Sequence[BotSummary], options: AnalysisOptions, head: dict[str, Any] | list[str]
) -> None:
    """Print `head`, which is JSON or lines, with each bot's worst decisions, and save those to the suite."""
    if isinstance(head, list):
        _print(head)
        if options.games:
            _print(["", text.rollout_settings(options.games, options.seed)])
    worst = {}
    for bot in bots:
        worst[bot.name] = _worst_of(contest, bot, options)
        if isinstance(head, list):
            _print(text.worst_lines(bot, worst[bot.name]))
    if isinstance(head, dict):
        settings = {"rollout": _rollout_json(options)} if options.games else {}
        print_json(head | {"bots": [export.bot_json(bot, worst[bot.name]) for bot in bots]} | settings)
    if options.suite:
        listed = [one for decisions in worst.values() for one in decisions]
        kept = [one for one in listed if not one.check or one.check.is_confirmed]
        _save(options.suite, list(map(_entry_of, kept)), unconfirmed=len(listed) - len(kept))


def _worst_of(contest: Contest, bot: BotSummary, options: AnalysisOptions) -> list[ListedDecision]:
    stages = {stage.folder.path: stage for stage in contest.all_stages}
    worst = [
        listed_decision(found, stages[found.folder], contest.path, bool(contest.league))
        for found in bot.worst
    ]
    if not (games := options.games):
        return worst
    checked: list[ListedDecision] = []
    with work_progress(f"Rolling out {printable(bot.name)}") as progress:

        def show(done: int, _total: int) -> None:
            progress(len(checked) * games + done, len(worst) * games)

        for one in worst:
            check = check_decision(one.view, one.decision, games, options.seed, options.concurrency, show)
            checked.append(evolve(one, check=check))
    return checked


def _rollout_json(options: AnalysisOptions) -> dict[str, Any]:
    return {"games": options.games, "seed": options.seed}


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
