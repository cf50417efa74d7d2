"""The solution of a board for one player, as it is stored and looked up."""

from functools import cache
from pathlib import Path
from typing import Any, Final, TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import SNAKES
from sphinx_cli.opponents.master.knowledge import KNOWLEDGES, Floats, Indexes
from sphinx_cli.opponents.master.storage import reading_arrays, write_arrays

Stored: TypeAlias = NDArray[np.unsignedinteger[Any]]

# The channels of the table. All count from before a roll, with the best play for that one aim.
TURNS: Final = 0  # the mean turns to win alone
HINDERED: Final = 1  # the same when a rival swaps before each of them
IN_ONE: Final = 2  # the chance to win in the next turn, times CERTAIN
IN_TWO: Final = 3
IN_THREE: Final = 4
CHANNELS: Final = 5
CERTAIN: Final = 4  # so that chances are stored more finely than turns
# Everything is stored in whole multiples of this.
UNIT: Final = np.float32(1 / 32)


@frozen(eq=False)
class Solution:
    board: Board
    table: Stored  # by row (square * 64 + hand), knowledge and channel
    # By a pawn's square and another: the chances that it can pass there with one die, with any, or land.
    reach: Floats

    @classmethod
    def of(cls, board: Board, tables: list[Floats]) -> "Solution":
        tables = [*tables[:IN_ONE], *(chances * CERTAIN for chances in tables[IN_ONE:])]
        kind = np.uint8 if max(table.max() for table in tables) / UNIT < 255 else np.uint16
        channels = [np.rint(table / UNIT).clip(0, 65535).astype(kind).swapaxes(1, 2) for table in tables]
        return cls(board, _interleaved(channels), _reach(board))

    def look_up(self, rows: Indexes, knowledges: Indexes) -> Stored:
        """Every channel, where the two arrays broadcast against each other."""
        return self.table.reshape(-1, CHANNELS).take(rows * len(KNOWLEDGES) + knowledges, axis=0)

    @property
    def turns_from_start(self) -> float:
        return float(self.table[0, 0, TURNS] * UNIT)

    def save(self, path: Path) -> None:
        # Each square differs little from the one before, which halves the file.
        channels = np.moveaxis(self.table.reshape(self.board.gate, -1, CHANNELS), 2, 0)
        steps = np.diff(channels, axis=1, prepend=np.zeros_like(channels[:, :1]))
        write_arrays(path, {"steps": np.ascontiguousarray(steps), "reach": self.reach})

    @classmethod
    def load(cls, board: Board, path: Path) -> "Solution":
        with reading_arrays(path) as stored:
            channels = stored["steps"].reshape(CHANNELS, board.gate, 64, len(KNOWLEDGES))
            reach = stored["reach"].reshape(board.gate, board.gate, 3)
        for square in range(1, board.gate):
            channels[:, square] += channels[:, square - 1]
        return cls(board, _interleaved(list(channels)), reach)


def _interleaved(channels: list[Stored]) -> Stored:
    return np.stack(channels, axis=-1).reshape(-1, len(KNOWLEDGES), CHANNELS)


def _reach(board: Board) -> Floats:
    @cache
    def squares(square: int, dice: tuple[int, ...]) -> tuple[int, int, int]:
        """As bit masks."""
        near = passed = landed = 0
        for index, die in enumerate(dice):
            for to in (square + die, square - die):
                if 0 <= to < board.gate:
                    _, further, later = squares(board.door_to[to] or to, dice[:index] + dice[index + 1 :])
                    near |= (1 << die) - 1 << min(square + 1, to)
                    passed |= near | further
                    landed |= 1 << to | later
        return near, passed, landed

    rolls = [tuple(sorted(die for die in roll if die != SNAKES)) for roll in board.rolls]
    size = board.gate // 8 + 1
    reach = np.empty((board.gate, board.gate, 3), np.float32)
    for square in range(board.gate):
        masks = b"".join(mask.to_bytes(size, "little") for dice in rolls for mask in squares(square, dice))
        bits = np.unpackbits(np.frombuffer(masks, np.uint8), bitorder="little").reshape(len(rolls), 3, -1)
        reach[square] = bits.mean(axis=0)[:, : board.gate].T
    return reach
