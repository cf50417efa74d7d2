"""`sphinx bench`."""

from collections.abc import Iterator

import click

from sphinx_cli.bench import referee, scale, simulation
from sphinx_cli.bench.runs import instant_bot

PARTS = ("playouts", "batch", "startup", "question", "cores", "scale", "arena")
_LONG_PARTS = ("scale", "arena")


@click.command("bench")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--games", type=click.IntRange(min=100), default=10_000, help="Games in each timing.  [10000]")
@click.option("--repeats", type=click.IntRange(min=1), default=3, help="Timings behind each median.  [3]")
def command(parts: tuple[str, ...], games: int, repeats: int) -> None:
    """Measure the engine and the referee. Use an idle machine.

    By default every part runs but two. `scale` plays 21 times --games to measure memory and `standings`, and
    `arena` measures `sphinx serve` on a league of 10 times --games. Those two, `question` and `cores` use a
    bot in C that answers at once, and need a C compiler.
    """
    for part in parts or [part for part in PARTS if part not in _LONG_PARTS]:
        for line in _measure(part, games, repeats):
            click.echo(line)


def _measure(part: str, games: int, repeats: int) -> Iterator[str]:
    if part == "playouts":
        yield from simulation.playouts(games, repeats)
    elif part == "batch":
        yield from simulation.batch(games, repeats)
    elif part == "startup":
        yield from referee.start_up(repeats)
    else:
        with instant_bot() as bot:
            if part == "question":
                yield from referee.question_cost(bot, games, repeats)
            elif part == "cores":
                yield from referee.two_cores(bot, games, repeats)
            elif part == "scale":
                yield from scale.growth(bot, games)
            else:
                from sphinx_cli.bench.arena import arena_figures

                yield from arena_figures(bot, games, repeats)
