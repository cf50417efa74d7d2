"""A bot with a planted optimum: the further its options lie from it, the more often it answers at random."""

from sphinx_cli.kit import Option, run
from sphinx_cli.opponents.builtin import builtin_choose

OPTIONS = [
    Option("Alpha", 0.2, min=0, max=1),
    Option("Beta", 80, min=0, max=100),
    Option("Gamma", 0.0, min=-5, max=5),
]
OPTIMUM = {"Alpha": 0.7, "Beta": 35, "Gamma": 2.0}


def distance(values):
    """The squared distance from the optimum, with each range as 1."""
    return sum(((values[o.name] - OPTIMUM[o.name]) / (o.max - o.min)) ** 2 for o in OPTIONS)


def choose(view):
    rng = view.rng()
    if rng.random() < distance(view.options) / 2:
        return rng.choice(view.legal)
    return builtin_choose("greedy")(view)


if __name__ == "__main__":
    run(choose, options=OPTIONS)
