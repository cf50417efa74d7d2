"""The figures of docs/opponents.md that come from games inside the engine.

    python tools/master_figures.py FIGURE GAMES [--board FILE] [--seed TEXT]

FIGURE is one of:
    levels         each level against the one below it, and against greedy
    ideas          a sequential test of master against itself without each idea; GAMES is the most per test
    styles         master against opponents of other styles
    release=N      master against N copies of the first release's master, as the engine imitates it
    time=N         the CPU time of a question with N seats; time=2 also shows some efforts
    calibration=N  how true `info win` is in self-play, with at most N samples; master's default is 64
"""

import argparse
from math import log10
from time import process_time

import numpy as np
from attrs import evolve

from sphinx_cli.kit import Game, load_board
from sphinx_cli.opponents.master import bot
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.opponents.master.model import Model, general_model, model_of
from sphinx_cli.opponents.master.settings import (
    INFER_FROM_NETWORKS,
    INFER_FROM_RACERS,
    INFER_NOTHING,
    settings_of,
)
from sphinx_cli.opponents.master.training.self_play import Seat, match, mean_and_margin, play_games
from sphinx_cli.records.run import Sprt
from sphinx_cli.stats.sprt import SequentialTest

DEALS_PER_STEP = 100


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


def ideas(model: Model, games: int, seed: str) -> None:
    """Print what each idea is worth. To save time, neither side looks ahead in the tests of the others."""
    default = settings_of().changed(samples=0)
    without = {
        "the board's own network": Seat(general_model(model.solution), default),
        "looking ahead": Seat(model, default),
        "inference": Seat(model, default.changed(inference=INFER_NOTHING)),
        "inference from its own policy": Seat(model, default.changed(inference=INFER_FROM_RACERS)),
        "allowing for the opponent's inference": Seat(model, default.changed(inference=INFER_FROM_NETWORKS)),
    }
    for idea, opponent in without.items():
        test, points = SequentialTest(Sprt(elo0=0, elo1=10), "master"), list[float]()
        seat = Seat(model) if idea == "looking ahead" else Seat(model, default)
        while test.verdict == "undecided" and 2 * len(points) < games:
            for deal in match(seat, [opponent], seed, range(len(points), len(points) + DEALS_PER_STEP)):
                if test.verdict == "undecided":
                    test.add_pair(round(4 * deal))
                    points.append(deal)
        print(f"without {idea}: {test.verdict}, {result_text(np.array(points))}", flush=True)


def styles(model: Model, games: int, seed: str) -> None:
    """Print master's scores against opponents who infer nothing, and value positions in other ways."""
    plain = settings_of().changed(inference=INFER_NOTHING, samples=0)
    opponents = {
        "planner": Seat(model, kind="planner"),
        "the racer": Seat(model, settings_of(style="racer")),
        "the formula on the lead": Seat(Model(model.solution, None), plain),
        "the first release's network": Seat(general_model(model.solution), plain),
    }
    for name, opponent in opponents.items():
        print(
            f"against {name}: {result_text(match(Seat(model), [opponent], seed, range(games // 2)))}",
            flush=True,
        )


def release(model: Model, games: int, seed: str, copies: int) -> None:
    """Print master's score against players with the first release's network and kind of inference."""
    settings = settings_of().changed(inference=INFER_FROM_RACERS, haste=0.001, samples=0)
    opponents = [Seat(general_model(model.solution), settings)] * copies
    score, margin = mean_and_margin(match(Seat(model), opponents, seed, range(games // (copies + 1))))
    print(f"against {copies}: {score:.1%} ± {margin:.1%}")


def time(model: Model, games: int, seed: str, players: int) -> None:
    """Print the mean and the longest CPU time of the bot's answers, in self-play."""
    bot.prepare(model.board)
    for effort in (0, 1, 4, 10) if players == 2 else (0,):
        times = []
        for number in range(max(1, games // (1 + 4 * effort))):
            game = Game(players, board=model.board, seed=f"{seed} {number}")
            while not game.over:
                view, start = evolve(game.view(), options={"effort": effort}), process_time()
                action = bot.choose(view)
                times.append(1000 * (process_time() - start))
                game.apply(action)
        print(f"effort {effort}: {np.mean(times):.2f} ms per question, at most {max(times):.0f} ms")


def calibration(model: Model, games: int, seed: str, samples: int) -> None:
    """Print, for each tenth, the mean chance that came with master's answers and the share of wins."""
    seat = Seat(model, settings_of().changed(samples=samples))
    counts, said, won = play_games([seat] * 2, seed, range(games), forecasts=True).forecasts
    for count, chance, share in zip(counts, said / counts, won / counts, strict=True):
        print(f"said {chance:.1%} and won {share:.1%}, in {count:,.0f} answers")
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
    figures = {figure.__name__: figure for figure in (levels, ideas, styles)}
    figures_with_number = {"release": release, "time": time, "calibration": calibration}
    if name in figures_with_number and amount.isdigit():
        figures_with_number[name](*common, int(amount))
    elif name in figures:
        figures[name](*common)
    else:
        parser.error(f"there is no figure {arguments.figure}")


if __name__ == "__main__":
    main()
