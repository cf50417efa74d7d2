"""What one seat knows, and the hidden states that agree with it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, permutations
from random import Random
from typing import Final

from attrs import Factory, asdict, field, frozen

from sphinx_cli.game.actions import Legal
from sphinx_cli.game.board import Board
from sphinx_cli.game.events import Event, visible_to
from sphinx_cli.game.phase import Phase, phase_of_question
from sphinx_cli.game.pieces import COLOURS, HAND_COLOURS, SLOTS, Arrangement, Dice, Known
from sphinx_cli.game.state import OUT, State, WrongGuess
from sphinx_cli.memo import Memo


# It has no slots, so that `snapshot` can fill it in one step.
@frozen(kw_only=True, slots=False)
class View:
    """The game as `seat` knows it. Seats count from 1, so tuples by seat are indexed by seat - 1."""

    board: Board
    rounds: int  # the game is a draw when this round ends
    seat: int
    turn: int  # the seat to act; a bot is only asked when it is its own
    round: int
    at: tuple[int | None, ...]  # by seat: its square, or None if it is out
    hands: tuple[tuple[str, ...], ...]  # by seat: its colours
    dice: Dice  # those not yet used
    to: int | None  # where the present walk ends, before any door turns
    peeked: bool  # whether this turn's look is used
    robbed: tuple[int, ...]  # the seats that were robbed in this turn
    known: Known  # by slot: the colour that this seat has seen there
    looked: tuple[tuple[bool, ...], ...]  # by seat and slot: has it seen the sphinx that is there now?
    wrong_guesses: tuple[WrongGuess, ...]
    legal: Legal
    phase: Phase = Factory(lambda view: phase_of_question(view.legal), takes_self=True)
    events: tuple[Event, ...] = field(default=(), repr=False)  # the game so far, without others' looks
    seed: int = 0  # for the bot's own randomness
    time_ms: int | None = None
    inc_ms: int | None = None
    movetime_ms: int | None = None
    options: Mapping[str, bool | int | float | str] = field(factory=dict, hash=False)

    @property
    def players(self) -> int:
        """The number of seats."""
        return len(self.at)

    @property
    def square(self) -> int:
        """This seat's square. Raises ValueError if it is out."""
        square = self.at[self.seat - 1]
        if square is None:
            raise ValueError(f"seat {self.seat} is out, and has no square")
        return square

    @property
    def hand(self) -> tuple[str, ...]:
        """This seat's colours."""
        return self.hands[self.seat - 1]

    def rng(self) -> Random:
        """Return a generator that is the same whenever this question comes up under this seed."""
        count = self.__dict__["_log"][1] if "_log" in self.__dict__ else len(self.events)
        return Random(self.seed << 32 | count)

    def __getstate__(self) -> dict[str, object]:
        return asdict(self, recurse=False)

    def arrangements(self) -> list[Arrangement]:
        """Return every order of colours that fits this seat's looks and everybody's wrong guesses."""
        return list(fitting_arrangements(self))

    def code(self) -> str:
        """Return one word that holds all that this seat knows, history included, but no seed or clock."""
        from sphinx_cli.game.code import code_of  # it builds on this module

        return code_of(self)

    @staticmethod
    def from_code(text: str, board: Board | None = None) -> "View":
        """Return the view that `code` wrote, on `board` or else the classic one.

        Raises ValueError, with the cause, if the code is damaged or is for another board or version.
        """
        from sphinx_cli.files.board_file import classic_board
        from sphinx_cli.game.code import view_from_code

        return view_from_code(text, board or classic_board())


def fitting_arrangements(view: View) -> Iterator[Arrangement]:
    """Yield `view.arrangements()` one at a time."""
    unseen = [colour for colour in COLOURS if colour not in view.known]
    for rest in map(iter, permutations(unseen)):
        sphinxes = tuple(colour or next(rest) for colour in view.known)
        if all(tuple(sphinxes[slot] for slot in slots) != laid for slots, laid in view.wrong_guesses):
            yield sphinxes


class _EventsOnDemand:
    """Makes the `events` of a snapshot when they are first read, as copying them all would cost the most."""

    def __get__(self, view: View | None, _owner: type) -> object:
        if view is None:
            return self
        log, count = view.__dict__["_log"]
        events = view.__dict__["events"] = tuple(log[:count])
        return events


setattr(View, "events", _EventsOnDemand())  # noqa: B010 - to type checkers it stays a tuple

_LOOKED: Final = Memo[Known, tuple[bool, ...]](lambda known: tuple(colour is not None for colour in known))
_HANDS: Final = Memo[tuple[int, ...], tuple[tuple[str, ...], ...]](
    lambda hands: tuple(HAND_COLOURS[hand] for hand in hands)
)


def snapshot(state: State, seat: int, log: list[Event], seed: int) -> View:
    """Return a seat's view, in a time that does not depend on the length of the game.

    `log` holds only the events that the seat may know of. It may grow later, but must not otherwise change.
    """
    at, view = state.at, object.__new__(View)
    fields = {
        "board": state.board,
        "rounds": state.rounds,
        "seat": seat,
        "turn": state.seat,
        "round": state.round,
        "at": tuple([None if square == OUT else square for square in at] if OUT in at else at),
        "hands": _HANDS[tuple(state.hands)],
        "dice": state.dice,
        "to": state.to,
        "peeked": state.peeked,
        "robbed": state.robbed,
        "known": state.known[seat - 1],
        "looked": tuple(map(_LOOKED.__getitem__, state.known)),
        "wrong_guesses": state.wrong_guesses,
        "legal": state.legal,
        "phase": state.phase,
        "_log": (log, len(log)),
        "seed": seed,
        "time_ms": None,
        "inc_ms": None,
        "movetime_ms": None,
        "options": {},
    }
    object.__setattr__(view, "__dict__", fields)
    return view


def view_of(state: State, seat: int, events: Iterable[Event] = (), seed: int = 0) -> View:
    """Return a seat's view. `events` is the game so far; those that the seat may not know of are left out."""
    return snapshot(state, seat, [event for event in events if visible_to(seat, event)], seed)


def state_of(view: View, sphinxes: Arrangement) -> State:
    """Return the full state behind `view`, supposing that the colours lie as in `sphinxes`."""
    return State.position(
        view.board,
        at=view.at,
        hands=view.hands,
        sphinxes=sphinxes,
        looked=[compress(SLOTS, looks) for looks in view.looked],
        wrong_guesses=view.wrong_guesses,
        rounds=view.rounds,
        round=view.round,
        seat=view.turn,
        dice=view.dice,
        to=view.to,
        peeked=view.peeked,
        robbed=view.robbed,
        phase=view.phase,
        winner=winner_of(view),
    )


def winner_of(view: View) -> int | None:
    """Return the seat that has won, or None while the game goes on and after a draw."""
    if view.phase is Phase.OVER and view.events and (last := view.events[-1])[0] == "gameover":
        return last[1]
    return None
