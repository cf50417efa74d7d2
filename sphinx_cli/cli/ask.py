"""`sphinx ask`: put a question from a logged game, a code or a suite to a bot, and judge its answer."""

from pathlib import Path
from typing import Any

import click

from sphinx_cli.analysis.questions import read_question
from sphinx_cli.errors import InputError
from sphinx_cli.kit.game import load_board
from sphinx_cli.ui.console.asking import SHIPPED, AskOptions, ask_again, ask_question, ask_suite


@click.command("ask")
@click.argument("words", metavar="[DIR GAME QUESTION] [BOT]", nargs=-1)
@click.option(
    "--suite",
    metavar="FILE",
    help=f"Ask all questions of a suite; `{SHIPPED}` is the one that comes with Sphinx.",
)
@click.option("--code", metavar="CODE", help="Ask the question in a code, or in a quoted position line.")
@click.option(
    "--board", metavar="FILE", type=click.Path(path_type=Path), help="The board of --code.  [classic]"
)
@click.option(
    "--option", "option_flags", multiple=True, metavar="NAME.KEY=VALUE", help="Set an option of the bot NAME."
)
@click.option("--no-clock", is_flag=True, help="No time limit, as for a debugger.  [the logged clock]")
@click.option("--sandbox/--no-sandbox", default=None, help="Confine the bot.  [as in the run]")
@click.option("--dialogue", is_flag=True, help="Show every line to and from the bot.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    words: tuple[str, ...], suite: str | None, code: str | None, board: Path | None, **flags: Any
) -> None:
    """Put question number QUESTION of a logged game to BOT, and judge its answer.

    `sphinx analyse` numbers the questions. Without BOT, the bot that was asked then is started as its
    files are now, so you can see whether a change has fixed a mistake. With --suite or --code, name only BOT.
    """
    options = AskOptions(**flags)
    if board and code is None:
        raise InputError("--board goes with --code. A run and a suite know their own boards.")
    match words:
        case [bot] if suite is not None and code is None:
            if not ask_suite(Path(suite), bot, options):
                raise click.exceptions.Exit(1)
        case [bot] if code is not None and suite is None:
            ask_question(read_question(code, load_board(board)), bot, options)
        case [folder, game, number, *bots] if len(bots) < 2 and suite is None and code is None:
            ask_again(Path(folder), game, number, bots[0] if bots else None, options)
        case _:
            raise InputError(
                "Write one of:\n  sphinx ask DIR GAME QUESTION [BOT]\n"
                "  sphinx ask --suite FILE BOT\n  sphinx ask --code CODE BOT"
            )
