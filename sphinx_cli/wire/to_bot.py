"""The lines that the referee writes."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final

from sphinx_cli.game.actions import Legal
from sphinx_cli.game.board import Board
from sphinx_cli.game.events import Event, visible_to
from sphinx_cli.game.pieces import HAND_COLOURS, Dice, Known
from sphinx_cli.game.state import OUT, State
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.memo import Memo

HELLO: Final = b"sphinx 1\n"
ISREADY: Final = b"isready\n"
QUIT: Final = b"quit\n"


def opening_lines(board: Board, players: int, seat: int, rounds: int, seed: int) -> bytes:
    """Return the `newgame`, `board` and `isready` lines."""
    newgame = b"newgame players %d seat %d rounds %d seed %d\n" % (players, seat, rounds, seed)
    return newgame + board_line(board) + ISREADY


@lru_cache(maxsize=8)
def board_line(board: Board) -> bytes:
    """Return the `board` line."""
    cards = join_list(f"{square}:{colour}" for square, colour in board.cards)
    doors = join_list(f"{outer}:{inner}" for outer, inner in board.doors)
    die, mummies = join_list(board.special_die), join_list(board.mummies)
    return f"board gate {board.gate} die {die} cards {cards} mummies {mummies} doors {doors}\n".encode()


def event_line(event: Event) -> str:
    """Return an event's line, without a line end."""
    if event[0] == "seen":
        return f"seen {event[2]} {event[3]}"
    if event[0] == "gameover":
        return "gameover draw" if event[1] is None else f"gameover winner {event[1]}"
    return " ".join(map(str, event))


class SeatFeed:
    """Turns one game into the bytes for one seat, holding events back until it is next spoken to."""

    __slots__ = (
        "_after_time",
        "_before_time",
        "_go",
        "_hands",
        "_hands_text",
        "_index",
        "_known",
        "_line_of",
        "_round",
        "_round_text",
        "_sent",
    )

    def __init__(self, seat: int, clock: TimeControl) -> None:
        self._index = seat - 1
        self._sent = 0
        self._line_of = _EVENT_LINES[seat].__getitem__
        if clock.time_ms is not None:
            self._go, self._after_time = "\ngo time ", f" inc {clock.inc_ms}"
        else:
            self._go, self._after_time = "\ngo" if clock.movetime_ms is None else "\ngo movetime ", ""
        # These seldom change between questions, and their tables are too large for the processor's cache.
        self._round = 0
        self._hands: list[int] = []
        self._known: Known = ()
        self._round_text = self._hands_text = self._before_time = ""

    def question(self, state: State, time_ms: int | None) -> bytes:
        """Return the events not yet sent, then `view` and `go`."""
        events, known = state.events, state.known[self._index]
        news = "".join(map(self._line_of, events[self._sent :]))
        self._sent = len(events)
        if state.round != self._round:
            self._round, self._round_text = state.round, f"view seat {self._index + 1} round {state.round}"
        if state.hands != self._hands:
            self._hands, self._hands_text = state.hands[:], _HANDS[tuple(state.hands)]
        if known is not self._known:
            self._known, self._before_time = known, _KNOWN[known] + self._go
        return (
            f"{news}{self._round_text}{_AT[tuple(state.at)]}{self._hands_text}"
            f"{_DICE[state.dice]}{_TURN[state.to, state.peeked, state.robbed]}{self._before_time}"
            f"{'' if time_ms is None else time_ms}{self._after_time}{_LEGAL[state.legal]}"
        ).encode()

    def ending(self, state: State) -> bytes:
        """Return the events not yet sent, the last of which is `gameover`."""
        return "".join(map(self._line_of, state.events[self._sent :])).encode()


def join_list(items: Iterable[object], separator: str = ",") -> str:
    """Return a list as the protocol writes it, where `-` is the empty one."""
    return separator.join(map(str, items)) or "-"


def _lines_for(seat: int) -> Memo[Event, str]:
    return Memo(lambda event: event_line(event) + "\n" if visible_to(seat, event) else "")


def _turn_text(turn: tuple[int | None, bool, tuple[int, ...]]) -> str:
    to, peeked, robbed = turn
    return f" to {'-' if to is None else to} peeked {'yes' if peeked else 'no'} robbed {join_list(robbed)}"


# Each piece of a question is formatted once, and looked up from then on.
_EVENT_LINES: Final = Memo(_lines_for)
_AT: Final = Memo[tuple[int, ...], str](lambda at: " at " + join_list("-" if sq == OUT else sq for sq in at))
_HANDS: Final = Memo[tuple[int, ...], str](
    lambda hands: " hands " + join_list(join_list(HAND_COLOURS[hand], "+") for hand in hands)
)
_DICE: Final = Memo[Dice, str](lambda dice: " dice " + join_list(dice))
_TURN: Final = Memo(_turn_text)
_KNOWN: Final = Memo[Known, str](lambda known: " known " + join_list(colour or "?" for colour in known))
_LEGAL: Final = Memo[Legal, str](lambda legal: f" legal {' '.join(legal)}\n")
