"""What one seat should believe about the sphinxes, and which of the opponents' turns led it there."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Final, NamedTuple, TypeAlias

from attrs import frozen

from sphinx_cli.game.code import history_of, play_event
from sphinx_cli.game.events import Event
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import ARRANGEMENTS, COLOURS, SLOTS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of
from sphinx_cli.opponents.master.model import model_of
from sphinx_cli.opponents.master.player import Player
from sphinx_cli.opponents.master.settings import settings_of

# By slot, then by colour.
Chances: TypeAlias = list[dict[str, float]]

_LEAST_SHIFT: Final = 0.03  # a smaller change in a colour's chance is not worth a sentence


@frozen
class Clue:
    """The opponent's turn that did the most to raise the chance of a colour under a sphinx."""

    slot: int  # where that sphinx is now
    colour: str
    seat: int
    round: int
    events: tuple[Event, ...]  # of that turn, as all saw it
    before: float
    after: float
    looked_as: str | None  # the sphinx's name when that seat looked under it; None if it had not


class _TurnEnd(NamedTuple):
    state: State
    event_count: int
    chances: dict[str, dict[str, float]]  # by sphinx, which its supposed colour names through all swaps


def observer(view: View) -> Player:
    """Return a master that can follow this view's game, and infer colours as the judge does."""
    return Player(model_of(view.board), settings_of())


def colour_chances(view: View, player: Player | None = None) -> Chances:
    """Return the chance of each colour under each sphinx, from the seat's looks and the opponents' play."""
    return _by_slot((player or observer(view)).belief(view))


def clues(view: View) -> list[Clue]:
    """Return a clue for each sphinx whose likeliest colour the opponents' play points to, guards first."""
    possible = view.arrangements()
    history = history_of(view, possible[0])
    if history is None:
        return []
    player, events = observer(view), history.state.events
    ends = list(_turn_ends(history.start.copy(), events, view.seat, player))
    found: list[Clue] = []
    for slot, chances in enumerate(colour_chances(view, player)):
        colour, sphinx = max(chances, key=chances.__getitem__), possible[0][slot]
        by_looks_alone = sum(colours[slot] == colour for colours in possible) / len(possible)
        shifts = [
            (end.chances[sphinx][colour] - start.chances[sphinx][colour], start, end)
            for start, end in pairwise(ends)
            if start.state.seat != view.seat
        ]
        if chances[colour] - by_looks_alone < _LEAST_SHIFT or not shifts:
            continue
        shift, start, end = max(shifts, key=lambda item: item[0])
        if shift < _LEAST_SHIFT:
            continue
        seat = start.state.seat
        looks = [e[2] for e in events[: end.event_count] if e[0] == "seen" and e[1::2] == (seat, sphinx)]
        # What a turn says of one sphinx also shifts the others. That is the same clue, not a new one.
        if not looks and any((clue.seat, clue.round) == (seat, start.state.round) for clue in found):
            continue
        found.append(
            Clue(
                slot=slot,
                colour=colour,
                seat=seat,
                round=start.state.round,
                events=tuple(e for e in events[start.event_count : end.event_count] if e[0] != "seen"),
                before=start.chances[sphinx][colour],
                after=end.chances[sphinx][colour],
                looked_as=looks[0] if looks else None,
            )
        )
    return found


def _turn_ends(state: State, events: Sequence[Event], seat: int, player: Player) -> Iterator[_TurnEnd]:
    """Play the game again, and yield what `seat` believed at its start and after each turn."""

    def now() -> _TurnEnd:
        chances = colour_chances(view_of(state, seat, state.events), player)
        return _TurnEnd(state.copy(), len(state.events), dict(zip(state.sphinxes, chances, strict=True)))

    yield now()
    for event in events:
        play_event(state, event)
        if event[0] in ("play", "out") and state.phase is Phase.ROLL:
            yield now()


def _by_slot(belief: Sequence[float]) -> Chances:
    chances = [dict.fromkeys(COLOURS, 0.0) for _ in SLOTS]
    for arrangement, chance in zip(ARRANGEMENTS, belief, strict=True):
        if chance:
            for slot, colour in enumerate(arrangement):
                chances[slot][colour] += chance
    # The belief has single precision, in which a sure colour would not add up to exactly 1.
    return [{colour: part / sum(of_slot.values()) for colour, part in of_slot.items()} for of_slot in chances]
