"""The figures of docs/opponents.md that come from games inside the engine.

    python tools/master_figures.py FIGURE GAMES [--board FILE] [--seed TEXT]

FIGURE is one of:
    opponents=N    master against the other built-in bots, with N seats
    levels         each level against the one below it, and against greedy
    parts          master against itself without each of its parts
    effort=N       that effort against the default
    time=N         the CPU time of a question with N seats; time=2 also shows some efforts
    calibration    how true `info win` is in self-play
    exploiter=N    an opponent who knows master's exact strategy, and looks ahead with N samples
"""

import argparse
from collections.abc import Callable
from itertools import pairwise
from math import log10
from time import process_time

import numpy as np
from attrs import evolve
from master_exploiter import Exploiter

from sphinx_cli.analysis.luck.events import course_of_game
from sphinx_cli.analysis.questions import steps_behind
from sphinx_cli.kit import Game, load_board
from sphinx_cli.opponents.master import bot
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.opponents.master.model import Model, general_model, model_of
from sphinx_cli.opponents.master.player import Player
from sphinx_cli.opponents.master.settings import (
    INFER_FROM_NETWORKS,
    INFER_NOTHING,
    settings_of,
)
from sphinx_cli.opponents.master.training.self_play import Seat, match, mean_and_margin, play_games

BINS = 10


def elo(score: float) -> float:
    """Return the lead in Elo that gives a score."""
    score = min(max(score, 0.001), 0.999)
    return 400 * log10(score / (1 - score))


def result_text(points: np.ndarray) -> str:
    """Return a match's score and lead with their margins, from its mean points in each deal."""
    score, margin = mean_and_margin(points)
    spread = (elo(score + margin) - elo(score - margin)) / 2
    return f"{score:.1%} ± {margin:.1%}, {elo(score):+.0f} ± {spread:.0f} Elo, {2 * len(points):,} games"


def levels(model: Model, games: int, seed: str) -> None:
    """Print the ladder."""
    deals, greedy = range(games // 2), Seat(model, kind="greedy")
    seats = {level: Seat(model, settings_of(level)) for level in LEVELS}
    for level, seat in seats.items():
        print(f"level {level} against greedy: {result_text(match(seat, [greedy], seed, deals))}", flush=True)
        if below := seats.get(level - 1):
            print(
                f"level {level} against level {level - 1}: {result_text(match(seat, [below], seed, deals))}"
            )
    winners = play_games([seats[1], seats[1]], seed, range(games)).winners
    print(f"level 1 against itself: {np.sum(winners < 0)} draws in {games:,} games")


def parts(model: Model, games: int, seed: str) -> None:
    """Print what each part is worth. To save time, neither side looks ahead in the tests of the others."""
    whole = settings_of().changed(samples=0)
    frank = whole.changed(secrecy=0)
    pairs = {
        "keeping secrets": (Seat(model, whole), Seat(model, frank)),
        "inference": (Seat(model, frank), Seat(model, frank.changed(inference=INFER_NOTHING))),
        # Keeping secrets rests on them, so it goes with them.
        "the styles that infer": (
            Seat(model, whole),
            Seat(model, frank.changed(inference=INFER_FROM_NETWORKS)),
        ),
        "the board's own network": (Seat(model, whole), Seat(general_model(model.solution), whole)),
        "looking ahead": (Seat(model), Seat(model, whole)),
    }
    for part, (seat, without) in pairs.items():
        print(f"{part}: {result_text(match(seat, [without], seed, range(games // 2)))}", flush=True)


def opponents(model: Model, games: int, seed: str, players: int) -> None:
    """Print master's score against copies of each other bot."""
    others = {"planner": Seat(model, kind="planner"), "the racer": Seat(model, settings_of(style="racer"))}
    for name, other in others.items():
        score, margin = mean_and_margin(
            match(Seat(model), [other] * (players - 1), seed, range(games // players))
        )
        print(f"against {name}: {score:.1%} ± {margin:.1%}", flush=True)


def effort(model: Model, games: int, seed: str, amount: int) -> None:
    """Print an effort's result against the default."""
    print(result_text(match(Seat(model, settings_of(effort=amount)), [Seat(model)], seed, range(games // 2))))


def exploiter(model: Model, games: int, seed: str, samples: int) -> None:
    """Print the exploiter's luck-adjusted result, and how much longer than master it thinks."""
    default = settings_of()
    # It is sure that master infers, so its secrets are worth more than master takes its own to be.
    player = Exploiter(model, default.changed(samples=samples, secrecy=1.5 * default.secrecy))
    start = process_time()
    points = np.array(
        [[player.play(f"{seed} {deal}", seat) for seat in (0, 1)] for deal in range(games // 2)]
    )
    ratio = (process_time() - start) / player.masters_seconds - 1
    print(f"{result_text(points.mean(axis=1))}, with {ratio:.0f} times master's time")


def time(model: Model, games: int, seed: str, players: int) -> None:
    """Print the mean and the longest CPU time of the bot's answers, in self-play."""
    bot.prepare(model.board)
    for amount in (0, 2, 10) if players == 2 else (0,):
        times = []
        for number in range(max(1, games // (1 + 4 * amount))):
            game = Game(players, board=model.board, seed=f"{seed} {number}")
            while not game.over:
                view, start = evolve(game.view(), options={"effort": amount}), process_time()
                action = bot.choose(view)
                times.append(1000 * (process_time() - start))
                game.apply(action)
        print(f"effort {amount}: {np.mean(times):.2f} ms per question, at most {max(times):.0f} ms")


def forecasts(model: Model, seed: str) -> list[tuple[float, float]]:
    """Play a game of master against itself. For each answer, return its chance and what came of it.

    That is the seat's points less its later luck, which has the same mean and much less noise.
    """
    players, said = [Player(model, settings_of()) for _ in range(2)], []
    game = Game(board=model.board, seed=seed)
    while not game.over:
        action, chance = players[game.turn - 1].choose(view := game.view())
        said.append(bot.chance_against_equal(view, chance))
        game.apply(action)
    steps = steps_behind(game.view(game.winner or 1), game.sphinxes)
    events, graph = course_of_game(steps)
    results = [
        graph[-1].chances[step.seat - 1]
        - sum(event.luck[step.seat - 1] for event in events if event.step >= number)
        for number, (before, step) in enumerate(pairwise(steps), 1)
        if len(before.state.legal) > 1
    ]
    return list(zip(said, results, strict=True))


def calibration(model: Model, games: int, seed: str) -> None:
    """Print, for each tenth, the mean chance that came with master's answers and the points that followed."""
    totals = np.zeros((3, games, BINS))
    for game in range(games):
        for chance, result in forecasts(model, f"{seed} {game}"):
            totals[:, game, min(int(chance * BINS), BINS - 1)] += 1, chance, result
    counts, said, won = totals.sum(axis=1)
    # The answers of one game share its result, so the margins come from whole games.
    margins = 1.96 * np.sqrt(games) * (totals[2] - totals[1]).std(axis=0, ddof=1) / counts
    for chance, share, margin in zip(said / counts, won / counts, margins, strict=True):
        print(f"said {chance:.1%} and won {share:.1%} ± {margin:.1%}")
    print(f"largest error: {100 * np.max(np.abs(said - won) / counts):.1f} points")


def main() -> None:
    """Work out the figure that the command line names."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("figure")
    parser.add_argument("games", type=int)
    parser.add_argument("--board")
    parser.add_argument("--seed", default="figures")
    arguments = parser.parse_args()
    name, _, amount = arguments.figure.partition("=")
    common = model_of(load_board(arguments.board)), arguments.games, arguments.seed
    figures = {figure.__name__: figure for figure in (levels, parts, calibration)}
    figures_with_number: dict[str, Callable[[Model, int, str, int], None]] = {
        figure.__name__: figure for figure in (opponents, effort, time, exploiter)
    }
    if name in figures_with_number and amount.isdigit():
        figures_with_number[name](*common, int(amount))
    elif name in figures:
        figures[name](*common)
    else:
        parser.error(f"there is no figure {arguments.figure}")


if __name__ == "__main__":
    main()
