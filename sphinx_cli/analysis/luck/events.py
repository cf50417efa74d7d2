"""The luck of a game: what its chance events were worth. docs/luck.md explains the method.

The luck of one event is the value of its outcome, less the mean of the same value over all its outcomes. That
has mean zero for any value function and any players, so subtracting it from a result adds no bias.

The chance events are the rolls, and the first time that anybody sees a sphinx. Until then no player's choice
can depend on its colour, so that colour is equally likely to be any that nobody has seen.
"""

from collections.abc import Sequence
from itertools import pairwise, permutations
from typing import Final, NamedTuple

import numpy as np

from sphinx_cli.analysis.luck.value import ValuedGame, Values, value_function
from sphinx_cli.analysis.model import ChanceEvent, ChanceKind, GraphPoint, rounded
from sphinx_cli.game.actions import parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, GUARDS, Arrangement
from sphinx_cli.game.state import State
from sphinx_cli.records.game import GameRecord, result_of
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.records.run import Run

# Stored with each game's luck. A test pins a digest of each version's results.
LUCK_VERSION: Final = 2


class Lottery(NamedTuple):
    """A chance event with all its outcomes, which are equally likely."""

    step: int
    kind: ChanceKind
    values: Values  # shape (outcomes, seats): the chances to win after each outcome
    drawn: int  # the outcome that happened


def prepare_luck(board: Board) -> None:
    """Load what luck needs on this board, solving it if need be. Raises InputError if it is too large."""
    value_function(board)


def game_luck(run: Run, record: GameRecord) -> tuple[float, ...]:
    """Return each seat's luck in a logged game, in points. The adjusted result is its points less this."""
    luck = np.zeros(run.settings.players)
    for lottery in lotteries(list(replay(run, record))):
        luck += _luck(lottery)
    return _rounded(luck)


def course_of_game(
    steps: Sequence[Step], game: ValuedGame | None = None
) -> tuple[tuple[ChanceEvent, ...], tuple[GraphPoint, ...]]:
    """Return the luck of each chance event in a finished game, and the chances before each roll."""
    events, graph = [], []
    for lottery in lotteries(steps, game):
        step = steps[lottery.step]
        luck = _rounded(_luck(lottery))
        events.append(
            ChanceEvent(step=lottery.step, seat=step.seat, round=step.round, kind=lottery.kind, luck=luck)
        )
        if lottery.kind == "roll":
            chances = _rounded(lottery.values.mean(axis=0))
            graph.append(GraphPoint(step=lottery.step - 1, round=step.round, seat=step.seat, chances=chances))
    end = steps[-1].state
    graph.append(
        GraphPoint(step=len(steps) - 1, round=end.round, seat=0, chances=tuple(result_of(end)["points"]))
    )
    return tuple(events), tuple(graph)


def lotteries(steps: Sequence[Step], game: ValuedGame | None = None) -> list[Lottery]:
    """Return the chance events of a game. Their values depend only on what came before them.

    `game` stands at the first step. By default it uses the shipped value function.
    """
    start, found = steps[0].state, []
    game = game or ValuedGame(value_function(start.board), start)
    for index, (before, step) in enumerate(pairwise(steps), 1):
        state = before.state
        if step.kind == "roll":
            found.append(Lottery(index, "roll", game.after_rolls(), state.board.rolls.index(step.state.dice)))
        elif step.kind == "play" and len(slots := _first_seen(state, step.action)) > 0:
            values = game.after_action(step.action, ways := _arrangements(state, slots))
            drawn = next(n for n, way in enumerate(ways) if all(way[s] == state.sphinxes[s] for s in slots))
            found.append(Lottery(index, "guess" if state.phase is Phase.GUESS else "look", values, drawn))
        game.follow(step)
    return found


def _first_seen(state: State, action: str) -> list[int]:
    """Return the slots that this action looks under, and that nobody has seen."""
    if state.phase not in (Phase.PEEK, Phase.GUESS):
        return []
    slots = range(len(GUARDS)) if state.phase is Phase.GUESS else parse_action(action).slots
    unseen = _unseen_slots(state)
    # The last colour follows from the other five.
    return [slot for slot in slots if slot in unseen and len(unseen) > 1]


def _unseen_slots(state: State) -> list[int]:
    return [slot for slot, colours in enumerate(zip(*state.known, strict=True)) if not any(colours)]


def _arrangements(state: State, slots: list[int]) -> list[Arrangement]:
    """Return one arrangement for each way to put colours that nobody has seen under these unseen slots."""
    unseen = _unseen_slots(state)
    colours = sorted((state.sphinxes[slot] for slot in unseen), key=COLOURS.index)
    order = [*slots, *(slot for slot in unseen if slot not in slots)]
    ways = []
    for outcome in permutations(colours, len(slots)):
        # The sphinxes that stay covered get the remaining colours in a fixed order, not in the true one.
        supposed = dict(zip(order, [*outcome, *(c for c in colours if c not in outcome)], strict=True))
        ways.append(tuple(supposed.get(slot, colour) for slot, colour in enumerate(state.sphinxes)))
    return ways


def _luck(lottery: Lottery) -> Values:
    luck: Values = lottery.values[lottery.drawn] - lottery.values.mean(axis=0)
    return luck


def _rounded(values: Values) -> tuple[float, ...]:
    return tuple(map(rounded, values.tolist()))
