"""The referee's lines as a bot reads them."""

from functools import lru_cache

from sphinx_cli.game.actions import parse_action
from sphinx_cli.game.board import Board
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import DEFAULT_ROUNDS, GUARDS, SLOTS, SNAKES, Face
from sphinx_cli.game.state import WrongGuess
from sphinx_cli.game.view import View
from sphinx_cli.wire.options import OptionValue


def _keys(words: list[str]) -> dict[str, str]:
    return dict(zip(words[1::2], words[2::2], strict=False))


def split_list(text: str, separator: str = ",") -> list[str]:
    """Return the items of a list as the protocol writes it, where `-` is the empty one."""
    return [] if text == "-" else text.split(separator)


def _face(word: str) -> Face:
    return SNAKES if word == SNAKES else int(word)


def _number(word: str | None) -> int | None:
    return None if word is None or word == "-" else int(word)


@lru_cache(maxsize=4)
def parse_board(line: str) -> Board:
    """Return the board of a `board` line. Equal lines give one object, so its tables are made once."""
    value = _keys(line.split())
    cards, doors = ([item.split(":") for item in split_list(value[key])] for key in ("cards", "doors"))
    return Board(
        gate=int(value["gate"]),
        special_die=tuple(map(_face, split_list(value["die"]))),
        cards=tuple((int(square), colour) for square, colour in cards),
        mummies=tuple(map(int, split_list(value["mummies"]))),
        doors=tuple((int(outer), int(inner)) for outer, inner in doors),
    )


def parse_event(words: list[str], own_seat: int) -> Event | None:
    """Return the event that a line's words state, or None if the line is no event."""
    match words:
        case ["roll", seat, first, second, face, *_]:
            return ("roll", int(seat), int(first), int(second), _face(face))
        case ["play", seat, action, *_]:
            return ("play", int(seat), action)
        case ["stole", seat, victim, colour, *_]:
            return ("stole", int(seat), int(victim), colour)
        case ["return", seat, colour, *_]:
            return ("return", int(seat), colour)
        case ["stop", seat, square, *_]:
            return ("stop", int(seat), int(square))
        case ["door", seat, origin, target, *_]:
            return ("door", int(seat), int(origin), int(target))
        case ["seen", slot, colour, *_]:
            return ("seen", own_seat, slot, colour)
        case ["wrong", seat, *_]:
            return ("wrong", int(seat))
        case ["out", seat, reason, *_]:
            return ("out", int(seat), reason)
    return None


class GameTracker:
    """Follows one game from its `newgame` line on, and makes a `View` of each question."""

    def __init__(self, newgame: list[str]) -> None:
        value = _keys(newgame)
        self.seat = int(value["seat"])
        self.rounds = int(value.get("rounds", DEFAULT_ROUNDS))
        self.seed = int(value.get("seed", 0))
        self.board: Board | None = None
        self._events: list[Event] = []
        self._looked = [[False] * len(SLOTS) for _ in range(int(value["players"]))]
        self._last_guess: tuple[str, ...] = ()
        self._wrong_guesses: list[WrongGuess] = []
        self._position: dict[str, str] = {}

    def read(self, words: list[str]) -> None:
        """Take in the words of a `board`, `view` or event line, and ignore any other."""
        if words[0] == "view":
            self._position = _keys(words)
        elif words[0] == "board":
            self.board = parse_board(" ".join(words))
        elif event := parse_event(words, self.seat):
            self._events.append(event)
            if event[0] == "play" and event[2].startswith(("peek", "swap", "guess")):
                self._follow_sphinxes(event[1], event[2])
            elif event[0] == "wrong":
                guess = WrongGuess(tuple(range(len(GUARDS))), self._last_guess)
                if guess not in self._wrong_guesses:
                    self._wrong_guesses.append(guess)

    def _follow_sphinxes(self, seat: int, action: str) -> None:
        parts = parse_action(action)
        if parts.kind == "peek":
            self._looked[seat - 1][parts.slots[0]] = True
        elif parts.kind == "guess":
            self._looked[seat - 1][: len(GUARDS)] = [True] * len(GUARDS)
            self._last_guess = parts.colours
        elif parts.kind == "swap":
            guard, edge = parts.slots
            for looks in self._looked:
                looks[guard], looks[edge] = looks[edge], looks[guard]
            self._wrong_guesses = [guess.after_swap(guard, edge) for guess in self._wrong_guesses]

    def view(self, go: list[str], options: dict[str, OptionValue]) -> View:
        """Return the question that the words of a `go` line ask."""
        if self.board is None or not self._position:
            raise ValueError("`go` came before `board` and `view`")
        position, legal_at = self._position, go.index("legal")
        clock = _keys(go[:legal_at])
        return View(
            board=self.board,
            rounds=self.rounds,
            seat=self.seat,
            turn=self.seat,
            round=int(position["round"]),
            at=tuple(map(_number, position["at"].split(","))),
            hands=tuple(tuple(split_list(hand, "+")) for hand in position["hands"].split(",")),
            dice=tuple(map(_face, split_list(position["dice"]))),
            to=_number(position["to"]),
            peeked=position["peeked"] == "yes",
            robbed=tuple(map(int, split_list(position["robbed"]))),
            known=tuple(None if colour == "?" else colour for colour in position["known"].split(",")),
            looked=tuple(map(tuple, self._looked)),
            wrong_guesses=tuple(self._wrong_guesses),
            legal=tuple(go[legal_at + 1 :]),
            events=tuple(self._events),
            seed=self.seed,
            time_ms=_number(clock.get("time")),
            inc_ms=_number(clock.get("inc")),
            movetime_ms=_number(clock.get("movetime")),
            options=options,
        )
