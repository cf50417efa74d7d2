"""The course of a game, in terms that add up to its result.

The graph gives each seat's expected points before each roll, by all that any seat has seen. Over a turn they
change for these reasons:

1. The luck of the roll, and of a sphinx that is uncovered for the first time. luck/ measures it.
2. The mover's choices. They cost it the judge's loss, which is a mean over all colours that it had to allow
   for. The other seats share that in proportion to their chances.
3. A gamble. If others have seen colours that the mover has not, its choices do better or worse with the true
   colours than they do in the mean. It could not know, so the difference is luck. Near the gate it begins
   before the roll: the graph tries every roll, and so is the first to see which guesses would be right. That
   jump from the end of the last turn counts too. It is far larger than where the mover lacks no colour.
4. A forfeit, which counts as a choice.

What is left is the remainder. It is the error of the values: the value at the end of a turn is not quite the
mean of the values after the next roll, and the graph does not rate a choice exactly as the judge does.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sphinx_cli.analysis.luck.events import course_of_game
from sphinx_cli.analysis.luck.value import ValuedGame, Values, value_function
from sphinx_cli.analysis.model import Account, ChanceEvent, Decision, Gamble, GraphPoint, rounded
from sphinx_cli.game.state import OUT, State
from sphinx_cli.records.replay import Step


class _GameWithTurnEnds(ValuedGame):
    """Notes the value at the end of each turn."""

    def __init__(self, start: State) -> None:
        super().__init__(value_function(start.board), start)
        self.ends: dict[int, Values] = {}  # by the turn's last step
        self._steps, self._before = 0, start

    def follow(self, step: Step) -> None:
        self._steps += 1
        if step.kind == "play" and not step.state.legal:
            # The colours are those before the action, which may be a swap.
            self.ends[self._steps] = self.after_action(step.action, [self._before.sphinxes])[0]
        self._before = step.state
        super().follow(step)


class Course:
    """The chance events, the graph, the gambles and the accounts of a finished game.

    `given` is the last step that came with a code, and so was not played in this game.
    """

    def __init__(self, steps: Sequence[Step], decisions: Sequence[Decision], given: int = 0) -> None:
        game = _GameWithTurnEnds(steps[0].state)
        chance_events, graph = course_of_game(steps, game)
        self.chance_events = tuple(event for event in chance_events if event.step > given)
        self.graph = tuple(point for point in graph if point.step >= given)
        if self.graph[0].step > given:
            self.graph = (
                _point_within_turn(steps[given].state, given, decisions, self.graph[0]),
                *self.graph,
            )
        self.gambles: list[Gamble] = []
        seats = len(steps[0].state.at)
        self._luck = np.zeros(seats)
        self._choices = np.zeros((seats, seats))  # what each seat's choices were worth to each seat
        events = {event.step: event for event in self.chance_events}
        losses = {decision.step: decision.loss for decision in decisions}
        for point, following in pairwise(self.graph):
            state, turn = steps[point.step].state, range(point.step + 1, following.step + 1)
            expected = point.chances + self._add_turn(state, point, turn, events, losses)
            if steps[following.step].kind == "out":
                self._choices[point.seat - 1] += following.chances - expected
            elif state.legal or _lacks_a_seen_colour(state):
                luck = game.ends[following.step] - expected
                if point.step > given and _can_reach_gate(state):
                    luck += np.array(point.chances) - game.ends.get(point.step, point.chances)
                self._luck += luck
                self.gambles.append(
                    Gamble(following.step, point.seat, point.round, tuple(map(rounded, luck)))
                )

    def accounts(self) -> tuple[Account, ...]:
        """Return each seat's account."""
        own = self._choices.diagonal()
        terms = zip(self.graph[0].chances, self._luck, own, self._choices.sum(axis=0) - own, strict=True)
        accounts = []
        for known, points in zip(terms, self.graph[-1].chances, strict=True):
            start, luck, own_choices, other_choices = map(rounded, known)
            remainder = points - start - luck - own_choices - other_choices
            accounts.append(Account(start, luck, own_choices, other_choices, rounded(remainder)))
        return tuple(accounts)

    def _add_turn(
        self,
        state: State,
        point: GraphPoint,
        turn: range,
        events: dict[int, ChanceEvent],
        losses: dict[int, float],
    ) -> Values:
        """Count the luck and the choices of the turn that starts in `state`, and return their sum."""
        luck = sum((np.array(events[step].luck) for step in turn if step in events), np.zeros(len(state.at)))
        mover = state.seat - 1
        shares = _shares_of_rivals(state, point)
        shares[mover] = -1
        choices = shares * sum(losses.get(step, 0) for step in turn)
        self._luck += luck
        self._choices[mover] += choices
        total: Values = luck + choices
        return total


def _lacks_a_seen_colour(state: State) -> bool:
    """Return whether another seat has seen a sphinx that the seat to act has not."""
    by_slot = zip(state.known[state.seat - 1], *state.known, strict=True)
    return any(any(seen) and not own for own, *seen in by_slot)


def _can_reach_gate(state: State) -> bool:
    """Return whether two moves and an entry can take the seat to act to the gate, on an empty board."""
    board, squares = state.board, {state.at[state.seat - 1]}
    most = max(die for roll in board.rolls for die in roll if isinstance(die, int))
    for _ in range(2):
        stops = {to for square in squares for to in range(square + 1, min(square + most + 1, board.gate))}
        squares |= {board.door_to[to] or to for to in stops}
    return max(squares) + most >= board.gate


def _point_within_turn(
    state: State, step: int, decisions: Sequence[Decision], following: GraphPoint
) -> GraphPoint:
    """A game from a code starts at the judge's value. The colours that were drawn for it are a gamble."""
    first = next((decision for decision in decisions if decision.step <= following.step), None)
    chance = first.best.chance if first else following.chances[state.seat - 1]
    chances = (1 - chance) * _shares_of_rivals(state, following)
    chances[state.seat - 1] = chance
    return GraphPoint(step, state.round, state.seat, tuple(map(rounded, chances)))


def _shares_of_rivals(state: State, point: GraphPoint) -> Values:
    """Return how the other seats that are playing share what the seat to act does not get."""
    is_rival = np.array([seat != state.seat and square != OUT for seat, square in enumerate(state.at, 1)])
    shares: Values = is_rival * (np.array(point.chances) + 1e-9)
    shares /= shares.sum() or 1
    return shares
