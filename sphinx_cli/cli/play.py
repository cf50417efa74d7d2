"""`sphinx play`: a game in the terminal."""

from pathlib import Path

import click
from attrs import evolve
from click.core import ParameterSource

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, layout_of, read_board
from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.view import View
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.play.guide import guided_game
from sphinx_cli.play.new_games import (
    DEFAULT_MOVETIME_MS,
    ListGames,
    NewGame,
    NextDrill,
    Request,
    ResumeGame,
    ReviewGame,
    from_view,
    new_run,
)
from sphinx_cli.play.progress import Progress, measure_games
from sphinx_cli.play.puzzles import theme_named
from sphinx_cli.play.seating import seat_around, seat_players
from sphinx_cli.records.history import finished_games
from sphinx_cli.records.saved_game import SavedGame, unfinished_games
from sphinx_cli.ui.console.progress import prepare_judge, work_progress
from sphinx_cli.ui.lines.terminal import can_draw, say, shows_unicode
from sphinx_cli.ui.session import Session

# The flags that set up a new game.
_SET_UP = ("level", "people", "seats", "seed", "board", "max_rounds", "movetime", "no_reminders", "start")


@click.command("play")
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option(
    "--level",
    type=click.IntRange(LEVELS[0], LEVELS[-1]),
    metavar="N",
    help=f"Play master at this level, from {LEVELS[0]}, for a beginner, to {LEVELS[-1]}.",
)
@click.option("--tutor", is_flag=True, help="Warn before a large mistake.")
@click.option("--guide", is_flag=True, help="Play a short guided game that teaches the rules.")
@click.option("--list", "show_list", is_flag=True, help="List your games, and your record by level.")
@click.option(
    "--continue",
    "resume",
    is_flag=True,
    help="Resume the latest unfinished game, or the one in the folder that follows.",
)
@click.option(
    "--review", is_flag=True, help="Review the latest finished game, or the one in the folder that follows."
)
@click.option(
    "--drill",
    is_flag=True,
    help="Try your past mistakes again, and puzzles; or only the puzzles of the theme that follows.",
)
@click.option("--stats", is_flag=True, help="Show your loss per game over time, and the level that it means.")
@click.option("--from", "start", metavar="CODE", help="Play on from a question's code, or a position line.")
@click.option(
    "--person", "people", metavar="NAME", multiple=True, help="Your name. Repeat it to share the keyboard."
)
@click.option(
    "--seat",
    "seats",
    type=int,
    metavar="S",
    multiple=True,
    help="Your seat; 1 begins. One for each --person.",
)
@click.option("--seed", metavar="S", help="Fixes the sphinxes and the dice.")
@click.option("--board", type=click.Path(path_type=Path), metavar="FILE", help="Another board.")
@click.option("--no-reminders", is_flag=True, help="Show a sphinx's colour only at the moment you look.")
@click.option("--ask-all", is_flag=True, help="Ask even what is obvious, such as whether to take a card.")
@click.option("--plain", is_flag=True, help="A dialogue in lines of ASCII, for pipes and screen readers.")
@click.option(
    "--max-rounds",
    type=click.IntRange(1, limits.ROUNDS),
    metavar="R",
    default=DEFAULT_ROUNDS,
    show_default=True,
    help="The game is a draw after this round.",
)
@click.option(
    "--movetime",
    type=click.IntRange(1, limits.SECONDS * 1000),
    metavar="MS",
    default=DEFAULT_MOVETIME_MS,
    show_default=True,
    help="A bot's time per question. People have no clock.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="The game's folder; by default under runs/."
)
def command(
    bots: tuple[str, ...],
    level: int | None,
    tutor: bool,
    guide: bool,
    show_list: bool,
    resume: bool,
    review: bool,
    drill: bool,
    stats: bool,
    start: str | None,
    people: tuple[str, ...],
    seats: tuple[int, ...],
    seed: str | None,
    board: Path | None,
    no_reminders: bool,
    ask_all: bool,
    plain: bool,
    max_rounds: int,
    movetime: int,
    out: Path | None,
) -> None:
    """Play a game in the terminal, against one to three BOTs or other people.

    A BOT is a built-in (from weak to strong: random, greedy, planner, master), a path or a command line.
    With none, and no --level, you play greedy. `sphinx play` alone first offers a list of games, except
    with --plain. The game is saved after every choice; type help at any prompt.
    """
    settings = SavedGame(reminders=not no_reminders, ask_all=ask_all, tutor=tutor)
    session = Session(full_screen=not plain and can_draw(), settings=settings)
    modes = {"--continue": resume, "--review": review, "--guide": guide, "--list": show_list}
    modes |= {"--drill": drill, "--stats": stats}
    if len(given := [flag for flag, is_given in modes.items() if is_given]) > 1:
        raise InputError(f"Give {given[0]} or {given[1]}, not both.")
    if given and start is not None:
        raise InputError(f"Give {given[0]} or --from, not both.")
    if bots and (guide or show_list or stats):
        raise InputError(f"{given[0]} takes no bots. Leave them out.")
    for flag in _set_up_flags() if given else ():
        why = "a saved game keeps its own settings" if resume else f"it does not apply to {given[0]}"
        if flag != "--no-reminders" or not (review or show_list):  # there it applies to the next game
            click.echo(f"Warning: {flag} is ignored, as {why}.", err=True)
    named = [*map(Path, bots), *filter(None, [out])]
    request: Request
    if stats:
        _show_stats(plain)
        return
    if drill:
        request = NextDrill(theme_named(" ".join(bots)) if bots else None)
    elif resume:
        request = ResumeGame(_one_folder("--continue", named or unfinished_games()[:1], "unfinished"))
    elif review:
        request = ReviewGame(_one_folder("--review", named or finished_games()[:1], "finished"))
    elif guide:
        lesson = guided_game()
        request = NewGame(lesson.run, evolve(lesson.saved, ask_all=ask_all, tutor=tutor), out)
    elif show_list or (session.full_screen and not (named or _set_up_flags() or tutor or ask_all)):
        request = ListGames()
    elif seed is not None and not 0 < len(seed) <= limits.SEED_CHARS:
        raise InputError(f"--seed must have 1 to {limits.SEED_CHARS} characters.")
    else:
        played_on = read_board(board) if board else classic_board()
        view = None if start is None else _view_of(start, played_on)
        players = (
            seat_around(view, people, seats, bots, level)
            if view
            else seat_players(people, seats, bots, level)
        )
        run = new_run(players, seed, layout_of(played_on), max_rounds, movetime)
        request = NewGame(evolve(run, board_file=str(board.absolute()) if board else None), settings, out)
        request = from_view(view, request) if view else request
    session.serve(request)


def _show_stats(plain: bool) -> None:
    with work_progress("Measuring your games") as progress:
        measure_games(progress)
    if plain or not shows_unicode():
        say(*Progress().page(ascii=True).paragraphs)
    else:
        click.echo("\n".join(Progress().page().paragraphs))


def _view_of(start: str, board: Board) -> View:
    from sphinx_cli.analysis.questions import read_view

    view = read_view(start, board)
    if "--max-rounds" in _set_up_flags():
        click.echo("Warning: --max-rounds is ignored, as the position has its own last round.", err=True)
    prepare_judge(board)  # it draws the colours
    return view


def _set_up_flags() -> list[str]:
    """Return those of the given flags that set up a new game."""
    context = click.get_current_context()
    return [
        flag.opts[0]
        for flag in context.command.params
        if flag.name in _SET_UP and context.get_parameter_source(flag.name) != ParameterSource.DEFAULT
    ]


def _one_folder(flag: str, folders: list[Path], kind: str) -> Path:
    if len(folders) > 1:
        raise InputError(f"{flag} takes at most one folder, and no bots: a saved game keeps its own.")
    if not folders:
        raise InputError(f"There is no {kind} game. Start one with `sphinx play`.")
    return folders[0]
