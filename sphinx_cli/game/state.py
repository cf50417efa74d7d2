"""The rules, as a state that is stepped in place and cheap to copy. Dice and the deal are inputs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Final, NamedTuple

from sphinx_cli.game.actions import GUESSES, PEEKS, STEALS, TAKES, Action, ActionParts, Legal, parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.events import Event
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import (
    COLOUR_BIT,
    COLOURS,
    DEFAULT_ROUNDS,
    GUARDS,
    SLOTS,
    SNAKES,
    Arrangement,
    Dice,
    Face,
    Known,
    Roll,
    hand_of,
)
from sphinx_cli.memo import Memo

OUT: Final = -1  # the square of a seat that has forfeited
# A global is read several times faster than a member of an enum, and the referee sets one at every step.
_ROLL, _MOVE, _STEAL, _TAKE, _PEEK, _GUESS, _OVER = Phase


class IllegalAction(ValueError):
    """The rules do not allow this step now."""


class WrongGuess(NamedTuple):
    """The sphinxes now in `slots` (indexes into SLOTS) do not hide `colours`, in that order."""

    slots: tuple[int, ...]
    colours: tuple[str, ...]

    def after_swap(self, guard: int, edge: int) -> "WrongGuess":
        """Return what the guess says once these two slots have been swapped."""
        moved = {guard: edge, edge: guard}
        return WrongGuess(tuple(moved.get(slot, slot) for slot in self.slots), self.colours)


class State:
    """One game, with all its secrets. Seats count from 1, so lists by seat are indexed by seat - 1.

    `phase` says what must happen next: `seat` rolls, or plays one of `legal`, or the game is over.
    """

    __slots__ = (
        "at", "board", "dice", "events", "hands", "known", "legal", "over", "peeked", "phase",
        "robbed", "round", "rounds", "seat", "sphinxes", "to", "winner", "wrong_guesses",
    )  # fmt: skip

    def __init__(self, board: Board, players: int, sphinxes: Arrangement, rounds: int) -> None:
        self.board = board
        self.rounds = rounds  # the game is a draw when this round ends
        self.sphinxes = sphinxes  # by slot: the true colour
        self.known: list[Known] = [(None,) * len(SLOTS)] * players  # by seat: the colours that it has seen
        self.wrong_guesses: tuple[WrongGuess, ...] = ()
        self.at = [0] * players  # by seat: its square, or OUT
        self.hands = [0] * players  # by seat: its cards, as a bit mask
        self.round = 1
        self.seat = 1  # whose turn it is
        self.dice: Dice = ()  # those not yet used, in the order rolled
        self.to: int | None = None  # where the present walk ends, before any door turns
        self.peeked = False  # whether this turn's look is used
        self.robbed: tuple[int, ...] = ()  # the seats that were robbed in this turn
        self.phase = _ROLL
        self.legal: Legal = ()
        self.over = False
        self.winner: int | None = None
        self.events: list[Event] = []  # every step appends to it

    @classmethod
    def position(
        cls,
        board: Board,
        *,
        at: Sequence[int | None] = (0, 0),
        hands: Sequence[Iterable[str]] = (),
        sphinxes: Arrangement = COLOURS,
        looked: Sequence[Iterable[str]] = (),
        wrong_guesses: Iterable[WrongGuess] = (),
        rounds: int = DEFAULT_ROUNDS,
        round: int = 1,
        seat: int = 1,
        dice: Dice = (),
        to: int | None = None,
        peeked: bool = False,
        robbed: Iterable[int] = (),
        phase: Phase | None = None,
        winner: int | None = None,
    ) -> "State":
        """Return a game in the middle, with no events. The caller must give a position that can occur.

        `at` has a square for each seat, or None if it is out. `hands` lists colours and `looked` the names
        of slots; seats that they leave out have none. By default the phase is MOVE with dice, and else ROLL.
        """
        state = cls(board, len(at), sphinxes, rounds)
        state.at = [OUT if square is None else square for square in at]
        state.hands[: len(hands)] = map(hand_of, hands)
        state.known[: len(looked)] = [
            tuple(colour if slot in slots else None for slot, colour in zip(SLOTS, sphinxes, strict=True))
            for slots in map(set, looked)
        ]
        state.wrong_guesses = tuple(wrong_guesses)
        state.round, state.seat, state.winner = round, seat, winner
        state.dice, state.to, state.peeked, state.robbed = dice, to, peeked, tuple(sorted(robbed))
        state._resume(phase or (_MOVE if dice else _ROLL))
        return state

    def _resume(self, phase: Phase) -> None:
        """Ask the question of a phase again."""
        self.phase, self.over = phase, phase is _OVER
        square = self.at[self.seat - 1]
        if phase is _MOVE:
            self._offer_dice()
        elif phase is _STEAL:
            # The rules look for a pawn to rob before the mover has stepped onto its square.
            self.at[self.seat - 1] = OUT
            if square in self.at:
                self._offer_steal(square)
            self.at[self.seat - 1] = square
        elif phase in (_TAKE, _PEEK):
            self._offer_square(square)
        elif phase is _GUESS:
            self.legal = GUESSES[self.hands[self.seat - 1]]

    def copy(self) -> "State":
        """Return an independent state, whose `events` start empty."""
        twin = State.__new__(State)
        twin.board = self.board
        twin.rounds = self.rounds
        twin.sphinxes = self.sphinxes
        twin.known = self.known[:]
        twin.wrong_guesses = self.wrong_guesses
        twin.at = self.at[:]
        twin.hands = self.hands[:]
        twin.round = self.round
        twin.seat = self.seat
        twin.dice = self.dice
        twin.to = self.to
        twin.peeked = self.peeked
        twin.robbed = self.robbed
        twin.phase = self.phase
        twin.legal = self.legal
        twin.over = self.over
        twin.winner = self.winner
        twin.events = []
        return twin

    @property
    def playing(self) -> list[int]:
        """The seats that have not forfeited."""
        return [seat for seat, square in enumerate(self.at, 1) if square != OUT]

    def roll(self, dice: Roll) -> None:
        """Give the seat whose turn it is these dice. Raises IllegalAction unless a roll is due."""
        if self.phase is not _ROLL:
            raise IllegalAction("no roll is due")
        self.events.append(("roll", self.seat, dice[0], dice[1], dice[2]))
        self.dice = dice
        self._offer_dice()

    def apply(self, action: Action) -> None:
        """Play one of `legal`, and go on to the next question or roll. A forced action is a question too.

        Raises IllegalAction for any other action, and then changes nothing.
        """
        if action not in self.legal:
            raise IllegalAction(f"{action!r} is not legal; the legal actions are: {' '.join(self.legal)}")
        self.events.append(("play", self.seat, action))
        step, parts = _STEPS[action]
        step(self, parts)

    def forfeit(self, reason: str) -> None:
        """Take out the seat whose turn it is, after its roll."""
        if not self.legal:
            raise IllegalAction("a seat can only forfeit during its own turn")
        self._remove(self.seat, reason)
        if len(playing := self.playing) == 1:
            self._finish(playing[0])
        else:
            self._end_turn()

    def forfeit_before_first_roll(self, reasons: Mapping[int, str]) -> None:
        """Take out these seats together, so that none wins because its fault was found later."""
        for seat in sorted(reasons):
            self._remove(seat, reasons[seat])
        playing = self.playing
        if len(playing) > 1:
            self.seat = playing[0]
        else:
            self._finish(playing[0] if playing else None)

    def _offer_dice(self) -> None:
        dice = self.dice
        if not dice:
            self._end_turn()
            return
        board, at = self.board, self.at
        square = at[self.seat - 1]
        legal, landings, reaches_gate = board.free_moves[dice][square]
        may_enter = reaches_gate and (self.hands[self.seat - 1] & ~board.cards_ahead[square]).bit_count() >= 3
        if may_enter or not landings.isdisjoint(at):
            legal = board.dice_actions(square, dice, at, may_enter)
        self.phase, self.legal = _MOVE, legal

    def _move(self, parts: ActionParts) -> None:
        steps = parts.steps
        self.dice = _DICE_LEFT[self.dice, abs(steps)]
        self.to = self.at[self.seat - 1] + steps
        self._walk()

    def _enter(self, parts: ActionParts) -> None:
        self.dice = _DICE_LEFT[self.dice, parts.steps]
        self.to = self.board.gate
        self._walk()

    def _walk(self) -> None:
        """Go on towards `to`, until a square asks a question or the walk ends."""
        board, at, to, mover = self.board, self.at, self.to, self.seat - 1
        assert to is not None
        square = at[mover]
        step = 1 if to > square else -1
        card_at, mummy_at = board.card_at, board.mummy_at
        while square != to:
            square += step
            if (square in at and self._offer_steal(square)) or (
                (card_at[square] or mummy_at[square]) and self._offer_square(square)
            ):
                at[mover] = square
                return
        self.to = None
        self.events.append(("stop", mover + 1, to))
        at[mover] = to
        if to == board.gate:
            self.phase, self.legal = _GUESS, GUESSES[self.hands[mover]]
            return
        if (other_side := board.door_to[to]) is not None:
            self._turn_door(to, other_side)
        self._offer_dice()

    def _offer_steal(self, square: int) -> bool:
        victim = self.at.index(square)
        wanted = self.hands[victim] & ~self.hands[self.seat - 1]
        if not wanted or victim + 1 in self.robbed:
            return False
        self.phase, self.legal = _STEAL, STEALS[wanted]
        return True

    def _offer_square(self, square: int) -> bool:
        """Apply the square's own effect, and return whether it asks a question."""
        colour = self.board.card_at[square]
        if colour is None:
            if self.peeked or not self.board.mummy_at[square]:
                return False
            self.phase, self.legal = _PEEK, PEEKS
            return True
        if self.hands[self.seat - 1] & COLOUR_BIT[colour]:
            self.hands[self.seat - 1] ^= COLOUR_BIT[colour]
            self.events.append(("return", self.seat, colour))
            return False
        self.phase, self.legal = _TAKE, TAKES[colour]
        return True

    def _turn_door(self, square: int, other_side: int) -> None:
        at = self.at
        self.events.append(("door", self.seat, square, other_side))
        if other_side in at:
            carried = at.index(other_side)
            at[carried] = square
            self.events.append(("door", carried + 1, other_side, square))
        at[self.seat - 1] = other_side

    def _steal(self, parts: ActionParts) -> None:
        mover, colour = self.seat - 1, parts.colours[0]
        square = self.at[mover]
        victim = next(index for index, place in enumerate(self.at) if place == square and index != mover)
        self.hands[victim] ^= COLOUR_BIT[colour]
        self.hands[mover] |= COLOUR_BIT[colour]
        self.robbed = tuple(sorted((*self.robbed, victim + 1)))
        self.events.append(("stole", self.seat, victim + 1, colour))
        if not self._offer_square(square):
            self._walk()

    def _skip(self, _parts: ActionParts) -> None:
        if not (self.phase is _STEAL and self._offer_square(self.at[self.seat - 1])):
            self._walk()

    def _take(self, parts: ActionParts) -> None:
        self.hands[self.seat - 1] |= COLOUR_BIT[parts.colours[0]]
        self._walk()

    def _peek(self, parts: ActionParts) -> None:
        self.peeked = True
        self._look(parts.slots[0])
        self._walk()

    def _look(self, slot: int) -> None:
        known = list(self.known[self.seat - 1])
        known[slot] = colour = self.sphinxes[slot]
        self.known[self.seat - 1] = tuple(known)
        self.events.append(("seen", self.seat, SLOTS[slot], colour))

    def _swap(self, parts: ActionParts) -> None:
        swapped = _SWAPPED[parts.slots]
        self.sphinxes = swapped(self.sphinxes)
        self.known = list(map(swapped, self.known))
        if self.wrong_guesses:
            self.wrong_guesses = tuple(guess.after_swap(*parts.slots) for guess in self.wrong_guesses)
        self.dice = self.dice[:-1]  # the special die is rolled last
        self._offer_dice()

    def _guess(self, parts: ActionParts) -> None:
        guards = tuple(range(len(GUARDS)))
        for slot in guards:
            self._look(slot)
        if parts.colours == self.sphinxes[: len(GUARDS)]:
            self._finish(self.seat)
            return
        if (guess := WrongGuess(guards, parts.colours)) not in self.wrong_guesses:
            self.wrong_guesses += (guess,)
        self.at[self.seat - 1] = self.hands[self.seat - 1] = 0
        self.events.append(("wrong", self.seat))
        self.dice = (SNAKES,) if SNAKES in self.dice else ()
        self._offer_dice()

    def _pass(self, _parts: ActionParts) -> None:
        self._end_turn()

    def _remove(self, seat: int, reason: str) -> None:
        self.at[seat - 1] = OUT
        self.hands[seat - 1] = 0
        self.events.append(("out", seat, reason))

    def _end_turn(self) -> None:
        self.phase = _ROLL
        self.dice = self.robbed = self.legal = ()
        self.to = None
        self.peeked = False
        at = self.at
        seat = self.seat % len(at) + 1
        while at[seat - 1] == OUT:
            seat = seat % len(at) + 1
        if seat <= self.seat:
            if self.round == self.rounds:
                self._finish(None)
                return
            self.round += 1
        self.seat = seat

    def _finish(self, winner: int | None) -> None:
        self.dice = self.legal = ()
        self.to = None
        self.phase = _OVER
        self.over = True
        self.winner = winner
        self.events.append(("gameover", winner))


_Step = Callable[[State, ActionParts], None]
_STEP_OF_KIND: Final[dict[str, _Step]] = {
    "move": State._move,
    "enter": State._enter,
    "swap": State._swap,
    "pass": State._pass,
    "steal": State._steal,
    "take": State._take,
    "peek": State._peek,
    "skip": State._skip,
    "guess": State._guess,
}


def _step_of(action: Action) -> tuple[_Step, ActionParts]:
    parts = parse_action(action)
    return _STEP_OF_KIND[parts.kind], parts


def _dice_left(dice_and_used: tuple[Dice, Face]) -> Dice:
    dice, used = dice_and_used
    first = dice.index(used)
    return dice[:first] + dice[first + 1 :]


def _swapper(slots: tuple[int, ...]) -> Callable[[Known], tuple[str, ...]]:
    order = list(range(len(SLOTS)))
    order[slots[0]], order[slots[1]] = slots[1], slots[0]
    return itemgetter(*order)


_STEPS: Final = Memo(_step_of)
_DICE_LEFT: Final = Memo(_dice_left)
_SWAPPED: Final = Memo(_swapper)
