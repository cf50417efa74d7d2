"""`sphinx analyse`: the mistakes and the luck of a run, a league or a game, or one question's values."""

from pathlib import Path
from typing import Any

import click
from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.analysis.questions import find_question, read_question
from sphinx_cli.analysis.suite import read_suite
from sphinx_cli.errors import InputError
from sphinx_cli.game.deal import new_seed
from sphinx_cli.kit.game import load_board
from sphinx_cli.names import find_name
from sphinx_cli.narration.analysis import seat_names
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.ui.console.analysing import AnalysisOptions, show_contest, show_game, show_question

_SEED_CHARS = 6  # of a seed that is drawn for the user, who may want to type it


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
    type=click.IntRange(1, limits.ROLLOUT_GAMES),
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
    options = AnalysisOptions(seed=new_seed()[:_SEED_CHARS] if seed is None else seed, **flags)
    if seed is not None and not options.games:
        raise InputError("--seed only repeats a rollout. Add --rollout N.")
    if len(options.seed) > limits.SEED_CHARS:
        raise InputError(f"--seed must have at most {limits.SEED_CHARS} characters.")
    if options.suite and options.suite.exists():
        read_suite(options.suite)  # so that a wrong file is refused before the long work
    if code is not None:
        if folder or question is not None or options.names:
            raise InputError("--code takes no DIR, --question or --bot. Put a position line in quotes.")
        view = read_question(code, load_board(board))
        show_question(view, seat_names(view), None, None, options)
        return
    if not folder:
        raise InputError("Name the folder of a run or a league, or give a question with --code.")
    if board:
        raise InputError("--board goes with --code. A run knows its own board.")
    contest = open_contest(folder)
    if game is None and any(stage.folder.run.kind == "play" for stage in contest.stages):
        game = "1"
    options = evolve(options, names=[find_name(name, contest.names, "--bot") for name in options.names])
    if game is None and question is not None:
        raise InputError("--question needs a game. Write: sphinx analyse DIR GAME --question N")
    if game is None:
        show_contest(contest, options)
    elif question is None:
        show_game(contest, contest.open_game(game), options)
    else:
        opened = contest.open_game(game)
        asked = find_question(opened.steps, question)
        played = asked.answer.action if asked.answer.kind == "play" else None
        show_question(asked.view, opened.record["seats"], question, played, options)
