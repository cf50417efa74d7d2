"""`sphinx replay`: a logged game, step by step."""

import sys
from pathlib import Path

import click

from sphinx_cli.analysis.questions import find_question
from sphinx_cli.errors import InputError
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.records.folder import GAMES_FILE, RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.history import finished_games
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.records.replay import seat_input
from sphinx_cli.records.saved_game import newest_first
from sphinx_cli.records.verify import open_game
from sphinx_cli.records.writer import RUNS_FOLDER
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.text import printable
from sphinx_cli.ui.console.progress import prepare_master
from sphinx_cli.ui.lines.terminal import can_draw, say, shows_unicode


@click.command("replay")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.argument("game_name", metavar="[GAME]", default="1")
@click.option("--seat", type=click.IntRange(min=1), metavar="S", help="Show only what this seat saw.")
@click.option(
    "--question", type=int, metavar="N", help="Open at this question; as text, print only it, with its code."
)
@click.option(
    "--step",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Open at this `step` of `analyse --json`.",
)
@click.option("--protocol", is_flag=True, help="Print exactly what the bot in --seat was sent.")
@click.option("--stderr", is_flag=True, help="Print what the bots, or the one in --seat, wrote to stderr.")
@click.option("--plain", is_flag=True, help="Print the game as text, as when piped.")
def command(
    folder: Path | None,
    game_name: str,
    seat: int | None,
    question: int | None,
    step: int,
    protocol: bool,
    stderr: bool,
    plain: bool,
) -> None:
    """Step through game GAME (by default 1) of the run or the league in DIR; with no DIR, the latest game.

    The arrow keys step forward and back, m goes to the next mistake, 1 to 4 show the game as that seat saw
    it, and q quits.
    """
    if protocol and stderr:
        raise InputError("Give --protocol or --stderr, not both.")
    if question is not None and step:
        raise InputError("Give --question or --step, not both.")
    stage, number = open_contest(folder).find_game(game_name) if folder else (None, 0)
    opened = open_game(stage.folder, number) if stage else open_game(*_latest_game())
    notes = _league_notes(stage, opened.record) if stage else []
    game = LoggedGame(opened.folder.run, opened.record, notes)
    record = game.record
    if (seat or 0) > len(record["seats"]) or (protocol and not seat):
        seats = ", ".join(f"{number} ({name!r})" for number, name in enumerate(record["seats"], 1))
        problem = f"Game {record['game']} has no seat {seat}" if seat else "--protocol needs --seat"
        raise InputError(f"{problem}. Use one of: {seats}.")
    if step >= len(game.steps):
        raise InputError(f"--step {step}: this game has the steps 0 to {len(game.steps) - 1}.")
    if protocol and seat:
        sys.stdout.buffer.write(seat_input(game.run, record, seat))
        sys.stdout.buffer.flush()
    elif stderr:
        click.echo("\n".join(game.stderr_text(seat)))
    else:
        asked = None if question is None else find_question(game.steps, question).step
        _show(game, seat, asked or step, asked is not None, plain)


def _league_notes(stage: Stage, record: GameRecord) -> list[str]:
    """Return which versions that played have been replaced, and whether an appeal undid the game."""
    notes = [
        f"{printable(name)} played as version {stage.versions[name]}, which has since been replaced."
        for name in record["seats"]
        if name in stage.replaced
    ]
    if again := stage.replayed.get(record["game"]):
        notes.append(f"It was played again as {again}, and no longer counts.")
    return notes


def _latest_game() -> tuple[RunFolder, int]:
    """Return the last game that was logged: by `sphinx play` anywhere, or by any run under `runs/`."""
    for path in newest_first([*finished_games()[:1], *RUNS_FOLDER.glob("*/")], GAMES_FILE):
        if (path / GAMES_FILE).stat().st_size:
            logs = RunFolder(path)
            if number := max((line.game or 0 for line in logs.lines()), default=0):
                return logs, number
    raise InputError(
        "There is no finished game yet. Play one with `sphinx play`, or name the folder of a run."
    )


def _show(game: LoggedGame, seat: int | None, step: int, is_question: bool, plain: bool) -> None:
    prepare_master(game.run.board)
    if not plain and can_draw():
        from sphinx_cli.ui.screens.app import run_screen
        from sphinx_cli.ui.screens.replay_screen import ReplayScreen

        run_screen(ReplayScreen(game, seat, step))
        return
    lines = game.question_as_text(step, seat) if is_question else game.as_text(seat)
    if plain or not shows_unicode():
        say(*lines)
    else:
        click.echo("\n".join(lines))
