"""Why one way to play a turn beats another: the same measures are taken after both, and compared.

A reason is a measure that favours the better turn, with its two values. The judge's value of a turn comes
from its search and its network, and not from these measures, so they may fail to explain a difference.
There is then no reason.
"""

from collections.abc import Iterator, Sequence
from typing import Final, Literal, NamedTuple, TypeAlias

from attrs import frozen

from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.odds import colour_chances, observer
from sphinx_cli.game.actions import Action, parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.code import history_of
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import (
    ARRANGEMENTS,
    COLOUR_BIT,
    GUARDS,
    HAND_COLOURS,
    SLOTS,
    distinct_rolls,
)
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, state_of, view_of

Kind: TypeAlias = Literal["guess", "threat", "finish", "turns", "delay", "steal", "secret"]


class _Scale(NamedTuple):
    least: float  # a smaller difference is slight
    worth: float  # roughly the points that one unit is worth in an even game; it only orders the reasons


_SCALES: Final[dict[Kind, _Scale]] = {
    "guess": _Scale(0.01, 2.0),
    "threat": _Scale(0.02, 0.7),
    "finish": _Scale(0.03, 0.5),
    "turns": _Scale(0.1, 0.15),
    "delay": _Scale(0.1, 0.15),
    "steal": _Scale(0.1, 0.2),
    "secret": _Scale(0.1, 0.1),
}
_SLIGHTEST: Final = 0.25  # as a share of `least`; below it, the two figures would read alike
_LIKELY: Final = 0.5  # from this chance on, a colour counts as one that is under a guard


@frozen
class Reason:
    """One measure, after the better turn and after the worse.

    | Kind   | Measure                                                                 |
    | guess  | the chance that the turn's guess is right; None for a turn without one  |
    | threat | the chance that `seat` wins in its next turn                            |
    | finish | the same for the mover                                                  |
    | turns  | the mean turns that the mover would need alone                          |
    | delay  | the same for `seat`                                                     |
    | steal  | the share of its rolls with which `seat` can steal the card `subject`   |
    | secret | the chance that `seat` would give the true colour of the slot `subject` |
    """

    kind: Kind
    better: float | None
    worse: float | None
    seat: int = 0
    subject: str = ""


@frozen
class Ending:
    """A way to play a turn, up to its end, its guess, or a look that shows something new."""

    actions: tuple[Action, ...]
    state: State  # after the actions, but before a guess; the unseen colours in it are made up
    view: View
    new_look: str | None  # the slot, if it stops at a look

    @property
    def guess(self) -> tuple[str, ...]:
        """The colours that it lays out, if it ends in a guess."""
        return parse_action(self.actions[-1]).colours if self.actions[-1].startswith("guess") else ()

    @property
    def hand(self) -> tuple[str, ...]:
        """The mover's cards."""
        return self.view.hand


def ending_of(view: View, actions: Sequence[Action]) -> Ending:
    """Play `actions`, and then the judge's best way on as far as it needs no new knowledge."""
    state, played, waiting = _supposed_state(view), [], list(actions)
    new_look = None
    while state.legal and state.seat == view.seat and not new_look:
        if len(state.legal) == 1 and waiting[:1] != list(state.legal):
            waiting.insert(0, state.legal[0])
        if not waiting:
            lines = action_lines(view_of(state, view.seat, state.events)).values()
            waiting = list(max(lines, key=lambda line: line.chance).actions)
        played.append(action := waiting.pop(0))
        if state.phase is Phase.GUESS:
            break
        parts = parse_action(action)
        if parts.kind == "peek" and state.known[view.seat - 1][parts.slots[0]] is None:
            new_look = SLOTS[parts.slots[0]]
        state.apply(action)
    return Ending(tuple(played), state, view_of(state, view.seat, state.events), new_look)


def differ_trivially(view: View, first: Sequence[Action], second: Sequence[Action]) -> bool:
    """Return whether two ways to play a turn move all pawns and cards alike, and learn as much.

    They may differ in the order of the dice, and in which of two equally unknown sphinxes they pick.
    """

    def gist(actions: Sequence[Action]) -> object:
        ending = ending_of(view, actions)
        after, guards = ending.view, len(GUARDS)
        seen = [sorted(looks[:guards]) + sorted(looks[guards:]) for looks in after.looked]
        return after.at, after.hands, after.to, sorted(map(str, after.dice)), seen, ending.guess

    return gist(first) == gist(second)


def reasons_for(view: View, better: Ending, worse: Ending) -> list[Reason]:
    """Return the measures by which `better` beats `worse`, the weightiest first.

    A slight difference is a reason only if there is no other.
    """
    found = [*_guess_reasons(better, worse), *_race_reasons(view, better, worse)]
    if all(ending.state.phase is Phase.ROLL for ending in (better, worse)):
        found += [*_steal_reasons(better, worse), *_secret_reasons(view, better, worse)]
    found.sort(key=lambda reason: _gain(reason) * _SCALES[reason.kind].worth, reverse=True)

    def at_least(share: float) -> list[Reason]:
        return [reason for reason in found if _gain(reason) >= share * _SCALES[reason.kind].least]

    return at_least(1) or at_least(_SLIGHTEST)[:1]


def _gain(reason: Reason) -> float:
    better, worse = reason.better, reason.worse
    if better is None or worse is None:  # only one of them guesses
        return better if better is not None else 1 - (worse or 0)
    return better - worse if reason.kind in ("guess", "finish", "delay") else worse - better


def _supposed_state(view: View) -> State:
    state = state_of(view, view.arrangements()[0])
    state.events = list(view.events)
    return state


def _guess_reasons(better: Ending, worse: Ending) -> Iterator[Reason]:
    def chance(ending: Ending) -> float | None:
        if not ending.guess:
            return None
        belief = zip(ARRANGEMENTS, observer(ending.view).belief(ending.view), strict=True)
        return sum(share for colours, share in belief if colours[: len(GUARDS)] == ending.guess)

    if better.guess or worse.guess:
        yield Reason("guess", chance(better), chance(worse))


def _race_reasons(view: View, better: Ending, worse: Ending) -> Iterator[Reason]:
    if better.guess or worse.guess or better.state.over or worse.state.over:
        return
    player = observer(view)
    after = [player.prospects(view, ending.actions) for ending in (better, worse)]
    for seat, (one, other) in enumerate(zip(*after, strict=True), 1):
        if one is None or other is None:
            continue
        is_own = seat == view.seat
        if view.round < view.rounds or seat > view.seat:  # it has another turn
            yield Reason("finish" if is_own else "threat", one.next_turn, other.next_turn, seat)
            yield Reason("turns" if is_own else "delay", one.turns, other.turns, seat)


def _steal_reasons(better: Ending, worse: Ending) -> Iterator[Reason]:
    """Only the next seat is weighed, as nobody knows where the pawns will stand when the others move."""
    thief, victim = better.state.seat, better.view.seat
    guards = colour_chances(better.view)[: len(GUARDS)]
    needed = {colour: sum(slot[colour] for slot in guards) for colour in better.hand if colour in worse.hand}
    exposed = [
        colour
        for colour in HAND_COLOURS[worse.state.hands[victim - 1] & ~worse.state.hands[thief - 1]]
        if needed.get(colour, 0) >= _LIKELY
    ]
    if exposed:
        colour = max(exposed, key=needed.__getitem__)
        risks = [
            0.0 if state.hands[thief - 1] & COLOUR_BIT[colour] else _passing_share(state, victim)
            for state in (better.state, worse.state)
        ]
        yield Reason("steal", risks[0], risks[1], thief, colour)


def _passing_share(state: State, victim: int) -> float:
    """Return the share of rolls with which the seat to move can walk past `victim`, short of the gate."""
    board, rolls = state.board, distinct_rolls(state.board.rolls)
    passing = sum(
        count
        for roll, count in rolls.items()
        if _can_pass(
            board, state.at, state.seat - 1, victim - 1, [die for die in roll if isinstance(die, int)]
        )
    )
    return passing / len(board.rolls)


def _can_pass(board: Board, at: list[int], mover: int, victim: int, dice: list[int]) -> bool:
    for index, die in enumerate(dice):
        for to in (at[mover] + die, at[mover] - die):
            if not 0 <= to < board.gate or to in at:
                continue
            if min(at[mover], to) < at[victim] < max(at[mover], to):
                return True
            beyond = board.door_to[to]
            moved = [to if square == beyond else square for square in at]
            moved[mover] = to if beyond is None else beyond
            if _can_pass(board, moved, mover, victim, dice[:index] + dice[index + 1 :]):
                return True
    return False


def _secret_reasons(view: View, better: Ending, worse: Ending) -> Iterator[Reason]:
    """Ask what the next seat would infer from each turn, if the unseen colours lay the likeliest way."""
    reader = better.state.seat
    guards = [
        slot
        for slot in range(len(GUARDS))
        if better.view.known[slot] is not None
        and better.view.known[slot] == worse.view.known[slot]
        and not any(ending.view.looked[reader - 1][slot] for ending in (better, worse))
    ]
    if not guards:
        return
    belief = observer(view).belief(view)
    history = history_of(view, ARRANGEMENTS[belief.index(max(belief))])
    if history is None:
        return
    inferred = []
    for ending in (better, worse):
        state = history.state.copy()
        state.events = history.state.events[:]
        for action in ending.actions:
            state.apply(action)
        inferred.append(colour_chances(view_of(state, reader, state.events)))
    for slot in guards:
        one, other = (chances[slot][str(better.view.known[slot])] for chances in inferred)
        yield Reason("secret", one, other, reader, SLOTS[slot])
