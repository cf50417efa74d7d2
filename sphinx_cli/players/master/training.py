"""Teaches the network by self-play: each turn's end learns from what the next turn's search made of it."""

from collections import deque
from collections.abc import Iterator
from itertools import cycle
from typing import Final, NamedTuple

import numpy as np

from sphinx_cli.game.deal import Deal
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of
from sphinx_cli.players import greedy
from sphinx_cli.players.master.features import Leaves
from sphinx_cli.players.master.fitting import Examples, Fitter
from sphinx_cli.players.master.judges import Lead, Network, chance_against
from sphinx_cli.players.master.knowledge import Floats
from sphinx_cli.players.master.player import Player, racer
from sphinx_cli.players.master.search import Search
from sphinx_cli.players.master.solution import Solution
from sphinx_cli.players.master.solver import Progress
from sphinx_cli.players.plans import Plan
from sphinx_cli.players.turn_tree import TooManyWays

# The seats of successive games: learners, and racers so that it meets a rival who does not fight.
_TABLES: Final = ("LL", "LL", "LR", "LL", "LLL", "LL", "RL", "LL", "LL", "LLLL")
_GAMES_A_GENERATION: Final = 1000
_STEPS_A_GENERATION: Final = 2500
# The λ of TD(λ): how much of a later turn's surprise is passed back.
_TRACE: Final = 0.5


class _Turn(NamedTuple):
    chance_after_roll: float
    chance_at_end: float
    features: Floats  # at its end, by rival


class _Judge:
    """Keeps the features of its last search."""

    win = 1.0

    def __init__(self, network: Network | None) -> None:
        self._network = network
        self.features: list[Floats] = []

    def values(self, leaves: Leaves) -> Floats:
        self.features = [leaves.features(rival) for rival in range(leaves.rival_count)]
        if self._network is None:
            return Lead().values(leaves)
        return chance_against([self._network.log_odds(against) for against in self.features])


class _Learner(Player):
    def __init__(self, solution: Solution, network: Network | None) -> None:
        self._judge = _Judge(network)
        super().__init__(solution, self._judge)
        self.turns: dict[int, _Turn] = {}  # by round
        self._after_roll: dict[int, float] = {}

    def plan(self, view: View) -> Plan:
        if view.legal[0].startswith("guess"):
            return super().plan(view)
        search = Search(view, self.solution, self.weights(view), self.judge)
        plan = search.plan()
        after_roll = self._after_roll.setdefault(view.round, plan.win)
        if search.leaf:
            end, column = search.leaf
            features = np.array([against[:, end, column] for against in self._judge.features])
            self.turns[view.round] = _Turn(after_roll, float(search.judged[end, column]), features)
        return plan

    def examples(self, won: bool) -> Iterator[tuple[Floats, float]]:
        turns = list(self.turns.values())
        target = turns.pop().chance_after_roll if won and turns else 0.0
        for turn in reversed(turns):
            yield turn.features, target
            target = turn.chance_after_roll + _TRACE * (target - turn.chance_at_end)


def train(solution: Solution, games: int, progress: Progress = lambda text: None) -> Network:
    """The same arguments give the same network, but for the rounding of another processor."""
    generations: deque[list[Examples]] = deque()
    fitter, network = None, None
    for start in range(0, games, _GAMES_A_GENERATION):
        end = min(start + _GAMES_A_GENERATION, games)
        generations.append(play_games(solution, network, range(start, end)))
        # Early examples came from weak play and poor estimates, so only the later ones are kept.
        while len(generations) > max(1, 0.7 * end / _GAMES_A_GENERATION):
            generations.popleft()
        pools = [
            Examples(*map(np.concatenate, zip(*pool, strict=True))) for pool in zip(*generations, strict=True)
        ]
        fitter = fitter or Fitter(pools[0], np.random.default_rng(0))
        fitter.fit(pools, min(_STEPS_A_GENERATION, end // 2 + 1), rate=0.002)
        network = fitter.network()
        progress(f"self-play: {end} of {games} games")
    assert network is not None
    return network


def play_games(solution: Solution, network: Network | None, numbers: range) -> list[Examples]:
    """The examples, by the number of rivals."""
    found: dict[int, list[tuple[Floats, float]]] = {}
    for number, table in zip(numbers, cycle(_TABLES)):
        players = [_Learner(solution, network) if kind == "L" else racer(solution) for kind in table]
        winner = _play(solution, players, Deal("self-play", number + 1))
        for seat, player in enumerate(players, 1):
            if winner and isinstance(player, _Learner):
                found.setdefault(len(table), []).extend(player.examples(won=seat == winner))
    return [
        Examples(*(np.array(part, np.float32) for part in zip(*examples, strict=True)))
        for _, examples in sorted(found.items())
    ]


def _play(solution: Solution, players: list[Player], deal: Deal) -> int | None:
    state = State(solution.board, len(players), deal.sphinxes(), DEFAULT_ROUNDS)
    while not state.over:
        if not state.legal:
            state.roll(deal.roll(state.board, state.seat, state.round))
        view = view_of(state, state.seat, state.events)
        try:
            actions = players[state.seat - 1].plan(view).actions
        except TooManyWays:
            actions = [greedy.choose(view)]
        for action in actions:
            state.apply(action)
    return state.winner
