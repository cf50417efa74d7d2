"""Boards and games without processes, for the tests of the built-in bots."""

from random import Random

from attrs import evolve

from sphinx_cli.files.board_file import Layout, board_of
from sphinx_cli.game.board import spiral
from sphinx_cli.game.pieces import COLOURS
from sphinx_cli.kit import Game
from sphinx_cli.opponents.builtin import builtin_choose

DICE = ([1, 2, 3, 4, "snakes", "snakes"], ["snakes"], [2], [99, 40, "snakes"], [7, 12])


def odd_board(seed, size, die, mummies=True, doors=True):
    rng = Random(seed)
    gate = size * size - 4
    free = rng.sample(range(1, gate), gate - 1)
    cards = {colour: [free.pop() for _ in range(max(1, size // 4))] for colour in COLOURS}
    hands = [free.pop() for _ in range(size // 2 if mummies else 0)]
    square_at = {cell: square for square, cell in enumerate(spiral(size))}
    cells, pairs = spiral(size), []
    for square in free[: size * 2 if doors else 0]:
        below = square_at.get((cells[square][0] + 1, cells[square][1]))
        if square in free and below in free and abs(below - square) > 1:
            pairs.append([square, below])
            free = [other for other in free if other not in (square, below)]
    return board_of(Layout(size=size, special_die=die, mummies=hands, doors=pairs, cards=cards))


def racer(view):
    return builtin_choose("master")(evolve(view, options={"style": "racer"}))


def play(bots, seed, **settings):
    """The finished game. A bot is a function or a built-in's name; an illegal action raises."""
    bots = [builtin_choose(bot) if isinstance(bot, str) else bot for bot in bots]
    game = Game(len(bots), seed=seed, **settings)
    while not game.over:
        game.apply(bots[game.turn - 1](game.view()))
    return game


def wins(bot, rival, deals, **settings):
    """Of twice as many games, as each deal is played from both seats."""
    return sum(
        (play([bot, rival], seed, **settings).winner == 1)
        + (play([rival, bot], seed, **settings).winner == 2)
        for seed in range(deals)
    )


def muddled(name, rate=0.4):
    """A bot that often plays at random, which leads to the positions that only a person gets into."""
    choose = builtin_choose(name)

    def sometimes(view):
        action, rng = choose(view), view.rng()
        assert action in view.legal
        return rng.choice(view.legal) if rng.random() < rate else action

    return sometimes
