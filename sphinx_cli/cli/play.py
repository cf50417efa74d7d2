from pathlib import Path

import click
from click.core import ParameterSource

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, layout_of, read_board
from sphinx_cli.game.deal import new_seed
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.records.run import Run, Settings
from sphinx_cli.records.saved_game import SavedGame, latest_unfinished
from sphinx_cli.ui.play.seating import seat_players
from sphinx_cli.ui.play.session import continue_game, start_game

# What a saved game has settled already.
_NEW_GAME_ONLY = ("people", "seats", "seed", "board", "max_rounds", "movetime", "no_reminders")


@click.command("play")
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option(
    "--continue",
    "take_up",
    is_flag=True,
    help="Take up the latest unfinished game, or the one in the folder that follows.",
)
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
@click.option("--plain", is_flag=True, help="Linear ASCII text, for pipes and screen readers.")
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
    default=2000,
    show_default=True,
    help="A bot's time for a question. People have no clock.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="The game's folder; by default under runs/."
)
def command(
    bots: tuple[str, ...],
    take_up: bool,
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
    """Play a game in the shell, against one to three BOTs or other people.

    A BOT is a built-in (from weak to strong: random, greedy, planner, master), a path or a command line.
    With none you play greedy. The game is saved after every choice; type help at any prompt.
    """
    if take_up:
        _warn_of_new_game_flags()
        continue_game(_unfinished([*map(Path, bots), *filter(None, [out])]), plain, ask_all)
        return
    if seed is not None and not 0 < len(seed) <= limits.SEED_CHARS:
        raise InputError(f"--seed must have 1 to {limits.SEED_CHARS} characters.")
    players = seat_players(people, seats, bots)
    # A bot that is a little late, on a busy machine, should not spoil a person's game.
    clock, margin_ms = TimeControl(movetime_ms=movetime), 1000
    run = Run(
        kind="play",
        seed=seed or new_seed(),
        settings=Settings(
            players=len(players), games=1, max_rounds=max_rounds, clock=clock, margin_ms=margin_ms
        ),
        layout=layout_of(read_board(board) if board else classic_board()),
        board_file=str(board.absolute()) if board else None,
        bots=tuple(players),
    )
    start_game(run, SavedGame(reminders=not no_reminders, ask_all=ask_all), out, plain)


def _warn_of_new_game_flags() -> None:
    context = click.get_current_context()
    for flag in context.command.params:
        if flag.name in _NEW_GAME_ONLY and context.get_parameter_source(flag.name) != ParameterSource.DEFAULT:
            click.echo(
                f"Warning: {flag.opts[0]} is ignored, as a saved game keeps its own settings.", err=True
            )


def _unfinished(named: list[Path]) -> Path:
    if len(named) > 1:
        raise InputError("--continue takes at most one folder, and no bots: a saved game keeps its own.")
    if folder := named[0] if named else latest_unfinished():
        return folder
    raise InputError("There is no unfinished game. Start one with `sphinx play`.")
