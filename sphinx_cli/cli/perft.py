"""`sphinx perft`."""

from pathlib import Path

import click
from attrs import asdict

from sphinx_cli.engine.perft import count_turn, divide_turn
from sphinx_cli.engine.search import SearchBudgetExceeded
from sphinx_cli.errors import InputError
from sphinx_cli.kit.game import load_board, read_position
from sphinx_cli.ui.console.output import print_json
from sphinx_cli.wire.position import position_line


@click.command("perft")
@click.argument("position", nargs=-1)
@click.option("--board", metavar="FILE", type=click.Path(path_type=Path), help="A board file.  [classic]")
@click.option("--divide", is_flag=True, help="Also count after each first action, or each roll.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(position: tuple[str, ...], board: Path | None, divide: bool, as_json: bool) -> None:
    """Count the distinct ends of a turn, and the paths to them, to check a port of the rules.

    POSITION is pairs of a key and a value, and by default the start of a game. Without dice, the counts
    are summed over every distinct roll. For example:

    \b
      sphinx perft at 20,24 hands red,blue dice 3,5,snakes
    """
    try:
        state = read_position(" ".join(position), load_board(board))
        total, parts = count_turn(state), divide_turn(state) if divide else {}
    except ValueError as error:
        raise InputError(f"POSITION: {error}") from None
    except SearchBudgetExceeded as error:
        raise InputError(f"This turn is too large to count: {error}. Use smaller or fewer dice.") from None
    if as_json:
        divided = {"divide": {step: asdict(count) for step, count in parts.items()}} if divide else {}
        print_json({"position": position_line(state), **asdict(total), **divided})
        return
    click.echo(position_line(state))
    for step, count in parts.items():
        click.echo(f"{step} ends {count.ends} paths {count.paths}")
    click.echo(f"ends {total.ends} paths {total.paths}")
