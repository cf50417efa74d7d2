from itertools import chain

import click

from sphinx_cli.bench import scale, speed
from sphinx_cli.bench.runs import instant_bot

PARTS = ("question", "cores", "playouts", "startup", "scale")


@click.command("bench")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--games", type=click.IntRange(min=100), default=10_000, help="Games in each timing.  [10000]")
@click.option("--repeats", type=click.IntRange(min=1), default=3, help="Timings behind each median.  [3]")
def command(parts: tuple[str, ...], games: int, repeats: int) -> None:
    """Measure the referee with bots in C that answer at once. It needs `cc` and an idle machine.

    By default every part runs but `scale`, which plays 21 times --games to weigh memory and time `standings`.
    """
    with instant_bot() as bot:
        measurements = {
            "question": speed.question_cost(bot, games, repeats),
            "cores": speed.two_cores(bot, games, repeats),
            "playouts": speed.playouts(games),
            "startup": speed.start_up(repeats),
            "scale": scale.growth(bot, games),
        }
        for line in chain.from_iterable(measurements[part] for part in parts or PARTS[:-1]):
            click.echo(line)
