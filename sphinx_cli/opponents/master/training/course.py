"""A course of training: generations of self-play and fitting, kept in a folder so that it can resume."""

import shutil
from collections.abc import Callable
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from filelock import FileLock, Timeout

from sphinx_cli.errors import InputError
from sphinx_cli.opponents.master import files
from sphinx_cli.opponents.master.model import Model, best_model, general_model
from sphinx_cli.opponents.master.network import Network
from sphinx_cli.opponents.master.settings import settings_of
from sphinx_cli.opponents.master.solution import Solution
from sphinx_cli.opponents.master.training import fitting
from sphinx_cli.opponents.master.training.examples import joined, load_examples, save_examples
from sphinx_cli.opponents.master.training.pool import play_pool
from sphinx_cli.opponents.master.training.self_play import Seat, match, mean_and_margin, play_games
from sphinx_cli.opponents.master.training.weights import (
    calibrated,
    load_weights,
    random_weights,
    save_weights,
)

# Told what is being done, and how many of the games have been played.
Progress: TypeAlias = Callable[[str, int], object]

_GAMES_PER_FILE: Final = 500  # an interruption loses at most these
_FIRST_GENERATION: Final = 10_000
_LARGEST_GENERATION: Final = 100_000
# A fit reads the examples of this many of the latest games, about 4 KB for each.
_WINDOW: Final = 600_000
_PASSES, _LAST_PASSES = 4, 10
_RATE: Final = 0.002
# A network that has already learnt much is only nudged by a few games.
_GAMES_FOR_FULL_RATE: Final = 50_000
_LEAST_STEPS_FROM_NOTHING: Final = 3000
_TEST_DEALS: Final = range(25, 2001)


class TrainingResult(NamedTuple):
    """How the new network did with two seats against the one that training started from."""

    path: Path | None  # None if it was clearly weaker, and so was not kept
    score: float
    margin: float  # 95 %
    games: int


class Course:
    """The training of one network. The same board, start and seed resume it, with any number of games."""

    def __init__(self, solution: Solution, folder: Path, seed: str, from_scratch: bool) -> None:
        """The result goes into `folder`. `from_scratch` starts as if the board had no network of its own."""
        self._solution, self._seed = solution, seed
        self._start = general_model(solution) if from_scratch else best_model(solution)
        self._target = folder / files.network_name(solution.board)
        key = sha256(repr((files.board_key(solution.board), self._start.version, seed)).encode())
        self.work_folder = folder / f"training-{key.hexdigest()[:16]}"

    def run(self, games: int, progress: Progress) -> TrainingResult:
        """Train on this many games, test the network, and keep it unless it is clearly weaker."""
        self.work_folder.mkdir(exist_ok=True)
        try:
            with FileLock(self.work_folder.with_suffix(".lock"), blocking=False):
                return self._run(games, progress)
        except Timeout:
            raise InputError(
                "another process is running this very training. Wait for it, or stop it."
            ) from None

    def _run(self, games: int, progress: Progress) -> TrainingResult:
        versions = [self._start]
        example_files: list[tuple[int, Path]] = []
        for generation, (first, last) in enumerate(pairwise(_generation_limits(games))):
            for start in range(first, last, _GAMES_PER_FILE):
                progress("playing", start)
                numbers = range(start, min(start + _GAMES_PER_FILE, last))
                earlier = versions[start // _GAMES_PER_FILE % len(versions)]
                example_files.append((start, self._play(versions[-1], earlier, numbers)))
            progress("fitting", last)
            window = [path for start, path in example_files if start >= last - _WINDOW]
            versions.append(self._fit(versions[-1], window, generation, last, is_last=last == games))
        progress("testing", games)
        deals = range(min(max(games // 20, _TEST_DEALS[0]), _TEST_DEALS[-1]))
        result = self._test(self._calibrate(versions[-1], range(3 * len(deals))), deals)
        shutil.rmtree(self.work_folder)
        return result

    def _play(self, learner: Model, earlier: Model, numbers: range) -> Path:
        path = self.work_folder / f"examples-{numbers.start}-{numbers.stop}.npz"
        if not path.exists():
            save_examples(path, play_pool(learner, earlier, self._seed, numbers))
        return path

    def _fit(self, learner: Model, window: list[Path], generation: int, games: int, is_last: bool) -> Model:
        board, path = self._solution.board, self.work_folder / f"network-{games}{'-last' * is_last}.npz"
        if not path.exists():
            sets = joined(map(load_examples, window))
            rng = np.random.default_rng([generation, *self._seed.encode()])
            count = sum(len(examples.result) for examples in sets.values())
            steps = (_LAST_PASSES if is_last else _PASSES) * count // fitting.BATCH + 1
            if learner.network:
                weights, rate = (
                    load_weights(board, learner.network.path),
                    min(1, games / _GAMES_FOR_FULL_RATE),
                )
            else:
                weights = fitting.Scaling(sets).built_in(random_weights(board, rng))
                steps, rate = max(steps, min(_LEAST_STEPS_FROM_NOTHING, count)), 1
            save_weights(path, fitting.fit(weights, sets, steps, _RATE * rate, rng))
        return self._model_in(path)

    def _calibrate(self, trained: Model, deals: range) -> Model:
        assert trained.network
        games = play_games([_quick_seat(trained)] * 2, f"{self._seed} calibration", deals, forecasts=True)
        path = self.work_folder / "calibrated.npz"
        save_weights(path, calibrated(load_weights(trained.board, trained.network.path), games.forecasts))
        return self._model_in(path)

    def _model_in(self, path: Path) -> Model:
        return Model(self._solution, Network(self._solution.board, path))

    def _test(self, trained: Model, deals: range) -> TrainingResult:
        score, margin = mean_and_margin(
            match(_quick_seat(trained), [_quick_seat(self._start)], f"{self._seed} test", deals)
        )
        if score + margin < 0.5 or not trained.network:
            return TrainingResult(None, score, margin, 2 * len(deals))
        trained.network.path.replace(self._target)
        return TrainingResult(self._target, score, margin, 2 * len(deals))


def _quick_seat(model: Model) -> Seat:
    """Looking ahead would take ten times as long, and hide some of the network's errors."""
    return Seat(model, settings_of().changed(samples=0))


def _generation_limits(games: int) -> list[int]:
    """Return 0 and the number of games after each generation. They grow, as the network changes less."""
    limits = [0]
    while limits[-1] < games:
        limits.append(min(games, limits[-1] + min(max(limits[-1], _FIRST_GENERATION), _LARGEST_GENERATION)))
    return limits
