"""Works out the expected lines of protocol/vectors.txt again, from its input lines.

To add a case, write its `case` line and its `>` lines there, then run: python tools/remake_vectors.py
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from sphinx_cli.game.pieces import HAND_COLOURS, SNAKES
from sphinx_cli.game.state import OUT, State
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.wire.from_referee import parse_board
from sphinx_cli.wire.position import parse_position
from sphinx_cli.wire.to_bot import SeatFeed, event_line

VECTORS = Path(__file__).resolve().parent.parent / "protocol" / "vectors.txt"


def remade(lines: Iterable[str]) -> Iterator[str]:
    """Yield the file's comments and input lines, each input followed by what the rules make of it."""
    for line in lines:
        match line.split():
            case [] | ["#" | "vectors" | "case", *_]:
                yield line
            case [">", "board", *_]:
                yield line
                board_line = line.removeprefix("> ")
            case [">", "position", *_]:
                yield line
                state = parse_position(line.removeprefix("> "), parse_board(board_line))
            case [">", *words]:
                yield line
                step(state, words)
                yield from outcome(state)


def step(state: State, words: list[str]) -> None:
    """Apply one input line to the state."""
    state.events.clear()
    match words:
        case ["roll", first, second, face]:
            state.roll((int(first), int(second), SNAKES if face == SNAKES else int(face)))
        case ["play", action]:
            state.apply(action)
        case ["forfeit", reason]:
            state.forfeit(reason)
        case ["forfeit-early", seats]:
            faults = (fault.split(":") for fault in seats.split(","))
            state.forfeit_before_first_roll({int(seat): reason for seat, reason in faults})
        case _:
            raise ValueError(f"unknown input: {' '.join(words)}")


def outcome(state: State) -> Iterator[str]:
    """Yield the events of the last step, and then the question or the position that follows."""
    yield from map(event_line, state.events)
    if state.legal:
        view, go = SeatFeed(state.seat, TimeControl()).question(state.copy(), None).decode().splitlines()
        yield view
        yield go.removeprefix("go ")
    elif not state.over:
        at = ",".join("-" if square == OUT else str(square) for square in state.at)
        hands = ",".join("+".join(HAND_COLOURS[hand]) or "-" for hand in state.hands)
        yield (
            f"position rounds {state.rounds} round {state.round} turn {state.seat} at {at} hands {hands}"
            f" sphinxes {','.join(state.sphinxes)}"
        )


if __name__ == "__main__":
    text = "".join(f"{line}\n" for line in remade(VECTORS.read_text().splitlines()))
    VECTORS.write_text(text)
