"""What one seat knows, and the hidden states that agree with it."""

from collections.abc import Iterable, Mapping
from itertools import permutations
from random import Random

from attrs import Factory, field, frozen

from sphinx_cli.game.actions import Legal
from sphinx_cli.game.board import Board
from sphinx_cli.game.events import Event, visible_to
from sphinx_cli.game.phase import Phase, phase_of_question
from sphinx_cli.game.pieces import COLOURS, HAND_COLOURS, Arrangement, Dice, Known, hand_of
from sphinx_cli.game.state import OUT, State, WrongGuess


@frozen(kw_only=True)
class View:
    """The game as `seat` knows it. Tuples by seat are indexed by seat - 1."""

    board: Board
    rounds: int
    seat: int
    turn: int  # the seat to act; a bot is only asked when it is its own
    round: int
    at: tuple[int | None, ...]
    hands: tuple[tuple[str, ...], ...]
    dice: Dice
    to: int | None
    peeked: bool
    robbed: tuple[int, ...]
    known: Known
    looked: tuple[tuple[bool, ...], ...]  # by seat and slot: has it seen the sphinx that is there now?
    wrong_guesses: tuple[WrongGuess, ...]
    legal: Legal
    phase: Phase = Factory(lambda view: phase_of_question(view.legal), takes_self=True)
    events: tuple[Event, ...] = field(default=(), repr=False)
    seed: int = 0
    time_ms: int | None = None
    inc_ms: int | None = None
    movetime_ms: int | None = None
    options: Mapping[str, bool | int | str] = field(factory=dict, hash=False)

    @property
    def players(self) -> int:
        return len(self.at)

    @property
    def square(self) -> int:
        square = self.at[self.seat - 1]
        if square is None:
            raise ValueError(f"seat {self.seat} is out, and has no square")
        return square

    @property
    def hand(self) -> tuple[str, ...]:
        return self.hands[self.seat - 1]

    def rng(self) -> Random:
        """A generator that is the same whenever this question comes up under this seed."""
        return Random(self.seed << 32 | len(self.events))

    def arrangements(self) -> list[Arrangement]:
        """Every order of colours that fits this seat's looks and everybody's wrong guesses."""
        unseen = [colour for colour in COLOURS if colour not in self.known]
        filled = (
            tuple(colour or next(rest) for colour in self.known) for rest in map(iter, permutations(unseen))
        )
        return [
            sphinxes
            for sphinxes in filled
            if all(tuple(sphinxes[slot] for slot in slots) != laid for slots, laid in self.wrong_guesses)
        ]


def view_of(state: State, seat: int, events: Iterable[Event] = (), seed: int = 0) -> View:
    """`events` is the game so far; those that the seat may not know of are left out."""
    return View(
        board=state.board,
        rounds=state.rounds,
        seat=seat,
        turn=state.seat,
        round=state.round,
        at=tuple(None if square == OUT else square for square in state.at),
        hands=tuple(HAND_COLOURS[hand] for hand in state.hands),
        dice=state.dice,
        to=state.to,
        peeked=state.peeked,
        robbed=state.robbed,
        known=state.known[seat - 1],
        looked=tuple(tuple(colour is not None for colour in known) for known in state.known),
        wrong_guesses=state.wrong_guesses,
        legal=state.legal,
        phase=state.phase,
        events=tuple(event for event in events if visible_to(seat, event)),
        seed=seed,
    )


def state_of(view: View, sphinxes: Arrangement) -> State:
    """The full state behind `view`, supposing that the colours lie as in `sphinxes`."""
    state = State(view.board, view.players, sphinxes, view.rounds)
    state.known = [
        tuple(colour if seen else None for colour, seen in zip(sphinxes, looks, strict=True))
        for looks in view.looked
    ]
    state.wrong_guesses = view.wrong_guesses
    state.at = [OUT if square is None else square for square in view.at]
    state.hands = [hand_of(hand) for hand in view.hands]
    state.round = view.round
    state.seat = view.turn
    state.dice = view.dice
    state.to = view.to
    state.peeked = view.peeked
    state.robbed = view.robbed
    state.legal = view.legal
    state.phase = view.phase
    return state
