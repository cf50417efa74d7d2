"""Games that master plays against itself, and the examples that they give."""

from itertools import cycle
from typing import Final

import numpy as np
from attrs import define, field

from sphinx_cli.game.deal import Deal
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of
from sphinx_cli.opponents import greedy
from sphinx_cli.opponents.master.features import Leaves
from sphinx_cli.opponents.master.fitting import Examples
from sphinx_cli.opponents.master.judges import Lead, Network, chance_against
from sphinx_cli.opponents.master.knowledge import Floats
from sphinx_cli.opponents.master.luck import KINDS_OF_LUCK, luck_of_roll
from sphinx_cli.opponents.master.player import Player, racer
from sphinx_cli.opponents.master.search import Search
from sphinx_cli.opponents.master.solution import Solution
from sphinx_cli.opponents.plans import Plan
from sphinx_cli.opponents.turn_tree import TooManyWays

# The seats of successive games: learners, and racers so that it also meets a rival who does not fight.
_TABLES: Final = ("LL", "LL", "LR", "LL", "LLL", "LL", "RL", "LL", "LL", "LLLL", "LL", "LL", "LR", "LL", "RL")
# The λ of TD(λ): how much of a later turn's surprise is passed back.
_TRACE: Final = 0.4


@define(eq=False)
class _TurnEnd:
    features: Floats  # by rival
    chance: float
    # What followed, up to the same seat's next roll: the chance then, and everybody's luck.
    next_chance: float | None = None
    own_roll: Floats = field(factory=lambda: np.zeros(KINDS_OF_LUCK, np.float32))
    rival_rolls: Floats = field(factory=lambda: np.zeros(KINDS_OF_LUCK, np.float32))
    rival_looks: float = 0.0  # and guesses


class _Learner(Player):
    """It is its own judge, so as to keep the features of the ends that it chooses."""

    win = 1.0

    def __init__(self, solution: Solution, network: Network | None) -> None:
        super().__init__(solution, self)
        self.ends: dict[int, _TurnEnd] = {}  # by round
        self.after_roll: dict[int, float] = {}
        self._network = network

    def values(self, leaves: Leaves) -> Floats:
        self._features = [leaves.features(rival) for rival in range(leaves.rival_count)]
        if self._network is None:
            self._chances = Lead().values(leaves)
        else:
            self._chances = chance_against([self._network.log_odds(against) for against in self._features])
        return self._chances.copy()

    def plan(self, view: View) -> Plan:
        if view.legal[0].startswith("guess"):
            return super().plan(view)
        search = Search(view, self.solution, self.weights(view))
        plan = search.plan(self)
        self.after_roll.setdefault(view.round, plan.win)
        if (last := self.ends.get(view.round - 1)) and last.next_chance is None:
            last.next_chance = plan.win
        if leaf := search.leaf:
            features = np.array([against[:, leaf[0], leaf[1]] for against in self._features])
            self.ends[view.round] = _TurnEnd(features, float(self._chances[leaf]))
        return plan

    def open_end(self) -> _TurnEnd | None:
        return next((end for end in reversed(self.ends.values()) if end.next_chance is None), None)


def play_games(solution: Solution, network: Network | None, numbers: range) -> list[Examples]:
    """The examples for one rival, two and three."""
    games: dict[int, list[list[_TurnEnd]]] = {}
    for number, table in zip(numbers, cycle(_TABLES)):
        players = [_Learner(solution, network) if kind == "L" else racer(solution) for kind in table]
        state = _play(solution, players, Deal("self-play", number + 1))
        for seat, player in enumerate(players, 1):
            if isinstance(player, _Learner):
                if seat == state.winner:  # that turn's end supposed a wrong guess
                    player.ends.pop(state.round, None)
                ends = list(player.ends.values())
                for end in ends:
                    if end.next_chance is None:
                        end.next_chance = float(seat == state.winner) if end is ends[-1] else end.chance
                games.setdefault(len(table), []).append(ends)
    return [_examples(games[players]) for players in sorted(games)]


def _examples(games: list[list[_TurnEnd]]) -> Examples:
    ends = [end for game in games for end in game]
    chances = np.array([end.chance for end in ends])
    surprises = np.array([end.next_chance for end in ends]) - chances
    # Luck counts for most in an even game. What it explains of the surprises is only noise.
    luck = np.array([[*end.own_roll, *end.rival_rolls, end.rival_looks] for end in ends])
    luck = np.hstack([luck * scale[:, None] for scale in (chances, 1 - chances, chances * (1 - chances))])
    surprises -= luck @ np.linalg.solve(luck.T @ luck + 0.1 * np.eye(luck.shape[1]), luck.T @ surprises)
    last = {game[-1] for game in games if game}
    for index in reversed(range(len(ends))):
        if ends[index] not in last:
            surprises[index] += _TRACE * surprises[index + 1]
    return Examples(np.array([end.features for end in ends]), (chances + surprises).astype(np.float32))


def _play(solution: Solution, players: list[Player], deal: Deal) -> State:
    state = State(solution.board, len(players), deal.sphinxes(), DEFAULT_ROUNDS)
    learners = [player for player in players if isinstance(player, _Learner)]
    while not state.over:
        mover, round = players[state.seat - 1], state.round
        waiting = {learner: end for learner in learners if (end := learner.open_end())}
        state.roll(deal.roll(state.board, state.seat, round))
        roll_luck, look_luck = luck_of_roll(solution, state), 0.0
        _play_turn(state, mover)
        if isinstance(mover, _Learner) and round in mover.ends:
            look_luck = (1 if state.winner else mover.ends[round].chance) - mover.after_roll[round]
        for learner, end in waiting.items():
            if learner is mover:
                end.own_roll += roll_luck
            else:
                end.rival_rolls += roll_luck
                end.rival_looks += look_luck
    return state


def _play_turn(state: State, player: Player) -> None:
    while state.legal:
        view = view_of(state, state.seat, state.events)
        try:
            actions = player.plan(view).actions
        except TooManyWays:
            actions = [greedy.choose(view)]
        for action in actions:
            state.apply(action)
