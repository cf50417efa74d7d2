"""Rollouts: check the judge by playing a question's answers on to the end of the game, many times.

In each game the colours are drawn as the seat that is asked should believe. Every seat then plays as `master`
without looking ahead, and knows only what it would have seen with those colours. The mean of the points
rests on none of the judge's values, only on its play. Three things narrow its margin, and none adds a bias:

1. All answers meet the same colours and the same dice, so much of the chance cancels in their differences.
2. The colours are a systematic sample: they are drawn at even steps through the belief, so each arrangement
   comes up as often as it should. Neighbouring games are then alike, and the variance is estimated from the
   differences between neighbours (Wolter, "Introduction to Variance Estimation", chapter 8).
3. The luck of the rolls and the looks is a control variate, as in GNU Backgammon. Its mean is zero whatever
   values it uses, and it is subtracted with the factor that leaves the least variance. Valuing every roll
   would take most of the time, so the rolls are split into a few groups that are about equally good, and
   each is compared only with its own group.
"""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, Structure, addressof, c_bool, c_char_p, c_int, c_int16, c_uint64, c_void_p
from itertools import cycle
from math import sqrt
from random import Random
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sphinx_cli import limits
from sphinx_cli.analysis.evaluation import action_lines, belief
from sphinx_cli.analysis.luck.value import value_function
from sphinx_cli.analysis.model import SAME_CHANCE, Line
from sphinx_cli.engine.structs import MAX_SEATS, NONE, CState, action_number, c_state
from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.code import history_of
from sphinx_cli.game.pieces import ARRANGEMENTS, SLOTS, SNAKES, Arrangement
from sphinx_cli.game.view import View, state_of, view_of
from sphinx_cli.opponents.library import Handle, opponents_function
from sphinx_cli.opponents.master.model import model_of
from sphinx_cli.opponents.master.player import Player, require_question
from sphinx_cli.opponents.master.settings import INFER_FROM_NETWORKS, Settings, settings_of
from sphinx_cli.process import system

Numbers: TypeAlias = NDArray[np.float64]
# Told how many games have been played, and how many will be.
Progress: TypeAlias = Callable[[int, int], object]

SERIOUS_LOSS: Final = 0.03  # an answer that the judge puts this close to the best is rolled out too
_MOST_SERIOUS: Final = 5
_SEARCH_MARGIN: Final = 0.45  # in turns
_ROLL_GROUPS: Final = 5  # from 4 to 8 give the same margin for the time
_GAMES_PER_TASK: Final = 16
_GAMES_TO_FIT: Final = 30  # with fewer, a factor that is fitted on them would hide their variance
_NORMAL_95: Final = 1.96
_RESULT: Final = np.dtype([("points", np.float32), ("luck", np.float32), ("rolls", np.int32)])


class _Start(Structure):
    """`rollout_start`."""

    _fields_ = (
        ("state", CState),
        ("players", c_void_p * MAX_SEATS),
        ("luck", c_void_p),
        ("rolls", c_char_p),
        ("groups", c_char_p),
        ("unseen_are_alike", c_bool),
    )


_memory_new = opponents_function("luck_game_new", c_void_p)
_play = opponents_function(
    "rollout_play", c_bool, c_void_p, POINTER(_Start), c_void_p, c_int, c_uint64, c_void_p
)


class RolledOut(NamedTuple):
    """What an answer scored, in points, where a win is 1. Margins are 95 %."""

    value: float
    margin: float
    behind: float  # how much less than the answer that scored best
    behind_margin: float  # it is smaller than the two margins suggest, as both met the same dice

    @property
    def is_clearly_behind(self) -> bool:
        """Whether the best answer's lead over this one is beyond its margin."""
        return self.behind > self.behind_margin


def rollout(
    view: View,
    games: int,
    seed: int | str | None = None,
    *,
    also: Collection[Action] = (),
    concurrency: int | None = None,
    progress: Progress | None = None,
) -> dict[Action, RolledOut]:
    """Play on `games` times from the judge's two best answers, any other serious one, and those in `also`.

    Return what each scored, the best first. The same `seed` gives the same result, on any number of cores.
    Raises ValueError if the seat has no action to choose.
    """
    lines = action_lines(view)
    if illegal := [action for action in also if action not in lines]:
        raise ValueError(f"{illegal[0]!r} is not one of the view's legal actions")
    answers = list(dict.fromkeys([*_serious_answers(lines), *also]))
    paths = [lines[action].actions for action in answers]
    results = roll_out_lines(view, paths, games, seed, concurrency, progress)
    return dict(sorted(zip(answers, results, strict=True), key=lambda item: item[1].behind))


def runner_up(rolled: Mapping[Action, RolledOut]) -> Action | None:
    """Return the best of the answers that do not come to the very same as the first."""
    return next((action for action, result in rolled.items() if result.behind or result.behind_margin), None)


def _serious_answers(lines: Mapping[Action, Line]) -> list[Action]:
    """Answers of one value mostly play the same turn in another order, so the first stands for them all."""
    ranked = sorted(lines, key=lambda action: -lines[action].chance)
    unlike = ranked[:1]
    for action in ranked:
        if lines[unlike[-1]].chance - lines[action].chance >= SAME_CHANCE:
            unlike.append(action)
    least = lines[ranked[0]].chance - SERIOUS_LOSS
    return [*ranked[:2], *unlike[:2], *(a for a in unlike[:_MOST_SERIOUS] if lines[a].chance >= least)]


def roll_out_lines(
    view: View,
    lines: Sequence[Sequence[Action]],
    games: int,
    seed: int | str | None = None,
    concurrency: int | None = None,
    progress: Progress | None = None,
) -> list[RolledOut]:
    """Return what each line scored. Master finishes a line's turn, and only its last action may be a look."""
    require_question(view)
    if not 1 <= games <= limits.ROLLOUT_GAMES:
        raise ValueError(f"games must be from 1 to {limits.ROLLOUT_GAMES:,}, not {games!r}")
    for line in lines:
        state = state_of(view, view.arrangements()[0])
        for action in line:
            state.apply(action)  # it raises for an illegal one
    random = Random(None if seed is None else str(seed))
    deals = [(sphinxes, random.getrandbits(64)) for sphinxes in _systematic_sample(view, games, random)]
    results = np.zeros((games, len(lines)), _RESULT)
    value_function(view.board)  # before the threads start, or each would load its own
    tables = threading.local()

    def play_from(first: int) -> int:
        if not hasattr(tables, "own"):
            tables.own = _Table(view, lines)
        last = min(first + _GAMES_PER_TASK, games)
        for game in range(first, last):
            tables.own.play(*deals[game], results[game])
        return last

    pool = ThreadPoolExecutor(concurrency or system.cores())
    try:
        for done in pool.map(play_from, range(0, games, _GAMES_PER_TASK)):
            if progress:
                progress(done, games)
    finally:
        pool.shutdown(cancel_futures=True)
    return _estimates(results)


def _systematic_sample(view: View, games: int, random: Random) -> list[Arrangement]:
    """The colours that others have seen matter most, so arrangements that share those are neighbours."""
    slots = sorted(range(len(SLOTS)), key=lambda slot: not any(looks[slot] for looks in view.looked))
    possible = sorted(
        ((sphinxes, chance) for sphinxes, chance in zip(ARRANGEMENTS, belief(view), strict=True) if chance),
        key=lambda item: [item[0][slot] for slot in slots],
    )
    ends = np.cumsum([chance for _, chance in possible])
    places = np.searchsorted(ends, (np.arange(games) + random.random()) / games * ends[-1])
    return [possible[place][0] for place in places]


def _settings() -> Settings:
    """Master without its slowest parts: it does not look ahead, skips hopeless turns, and reads no bluffs."""
    return settings_of().changed(samples=0, margin=_SEARCH_MARGIN, inference=INFER_FROM_NETWORKS)


def _grouped_rolls(board: Board) -> tuple[bytes, bytes]:
    """Return the rolls as the engine takes them, and the group of each.

    The distinct rolls are dealt out to the groups from low to high and back, so that all groups are alike.
    """
    rolls = [[0 if die == SNAKES else int(die) for die in roll] for roll in board.rolls]
    distinct = sorted(
        {tuple(sorted(roll)) for roll in rolls}, key=lambda roll: (roll[0] == 0, sum(roll), roll)
    )
    dealing = cycle([*range(_ROLL_GROUPS), *reversed(range(_ROLL_GROUPS))])
    group_of = dict(zip(distinct, dealing, strict=False))
    grouped = sorted((group_of[tuple(sorted(roll))], roll) for roll in rolls)
    return bytes(die for _, roll in grouped for die in roll), bytes(group for group, _ in grouped)


class _Table:
    """One thread's players. They read the game's past again only when the colours that were seen change."""

    def __init__(self, view: View, lines: Sequence[Sequence[Action]]) -> None:
        self._view = view
        self._memory = Handle(_memory_new(), "luck_game_free")
        self._players = [Player(model_of(view.board), _settings()) for _ in range(view.players)]
        self._values = value_function(view.board)
        numbers = [number for line in lines for number in (*map(action_number, line), NONE)]
        self._paths = (c_int16 * len(numbers))(*numbers)
        self._seen_slots = [slot for slot, looks in enumerate(zip(*view.looked, strict=True)) if any(looks)]
        self._seen: list[str] | None = None
        start = self._start = _Start(luck=addressof(self._values.model))
        start.players[: view.players] = [player.pointer for player in self._players]
        start.rolls, start.groups = _grouped_rolls(view.board)
        # Only a typed position can have a wrong guess at a sphinx that nobody has seen.
        guessed = {slot for guess in view.wrong_guesses for slot in guess.slots}
        start.unseen_are_alike = guessed <= set(self._seen_slots)

    def play(self, sphinxes: Arrangement, seed: int, results: NDArray[np.void]) -> None:
        """Play one game after each line, and write their results."""
        if (seen := [sphinxes[slot] for slot in self._seen_slots]) != self._seen:
            self._seen = seen
            history = history_of(self._view, sphinxes)
            state = history.state if history else state_of(self._view, sphinxes)
            for seat, player in enumerate(self._players, 1):
                player.follow(view_of(state, seat, state.events))
        self._start.state = c_state(self._view, sphinxes)
        if not _play(self._memory, self._start, self._paths, len(results), seed, results.ctypes):
            raise MemoryError


def _estimates(results: NDArray[np.void]) -> list[RolledOut]:
    points, luck = (results[name].T.astype(np.float64) for name in ("points", "luck"))
    scores = [_less_luck(*line) for line in zip(points, luck, strict=True)]
    values = [min(max(float(score.mean()), 0.0), 1.0) for score in scores]
    best = values.index(max(values))
    # Games that all end in the present turn, and alike, leave no doubt.
    is_sure = ~results["rolls"].any(axis=0) & (np.ptp(points, axis=1) == 0) & (len(results) >= _GAMES_TO_FIT)
    estimates = []
    for line, score in enumerate(scores):
        is_same = np.array_equal(results[:, line], results[:, best]) and results["rolls"][:, line].any()
        is_gap_sure = line == best or is_same or (is_sure[line] and is_sure[best])
        estimates.append(
            RolledOut(
                value=round(values[line], 6),
                margin=0.0 if is_sure[line] else _margin(score),
                behind=round(values[best] - values[line], 6),
                behind_margin=0.0 if is_gap_sure else _margin(scores[best] - score),
            )
        )
    return estimates


def _less_luck(points: Numbers, luck: Numbers) -> Numbers:
    steps = np.diff(luck)
    if len(points) < _GAMES_TO_FIT or not steps.any():
        return points
    factor = float(np.clip(np.diff(points) @ steps / (steps @ steps), 0, 1.5))
    return points - factor * luck


def _margin(scores: Numbers) -> float:
    """A rare result may not have come up yet, so one more game is supposed that differs by a whole point."""
    games = len(scores)
    variance = (float(np.square(np.diff(scores)).sum()) / 2 + 1) / max(games - 1, 1)
    return round(min(_NORMAL_95 * sqrt(variance / games), 1.0), 6)
