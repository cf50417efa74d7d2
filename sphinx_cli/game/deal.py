"""How a deal follows from a run's seed. This is part of the log format: see docs/logs.md."""

from functools import lru_cache
from hashlib import blake2b, sha256

from sphinx_cli.game.board import Board
from sphinx_cli.game.pieces import ARRANGEMENTS, Arrangement, Roll


@lru_cache(maxsize=8)
def _keyed_hash(seed: str) -> blake2b:
    return blake2b(key=sha256(seed.encode()).digest(), digest_size=16)


class Deal:
    """All the chance in one game. Deals are numbered from 1."""

    __slots__ = ("_hash", "number", "seed")

    def __init__(self, seed: str, number: int) -> None:
        self.seed = seed
        self.number = number
        self._hash = _keyed_hash(seed)

    def sphinxes(self) -> Arrangement:
        """Return the colours under the sphinxes at the start, by slot."""
        return ARRANGEMENTS[self._draw(b"sphinxes %d" % self.number) % len(ARRANGEMENTS)]

    def bot_seed(self, seat: int) -> int:
        """Return the seed that a seat is given for its own randomness."""
        return self._draw(b"bot %d %d" % (self.number, seat)) % 2**31

    def roll(self, board: Board, seat: int, round: int) -> Roll:
        """Return a seat's dice in a round. They do not depend on what was played before."""
        rolls = board.rolls
        return rolls[self._draw(b"dice %d %d %d" % (self.number, seat, round)) % len(rolls)]

    def _draw(self, label: bytes) -> int:
        stream = self._hash.copy()
        stream.update(label)
        return int.from_bytes(stream.digest())

    def __reduce__(self) -> tuple[type["Deal"], tuple[str, int]]:
        return Deal, (self.seed, self.number)


def new_seed() -> str:
    """Return 128 random bits in hexadecimal. A run has no other source of randomness."""
    from secrets import token_hex

    return token_hex(16)
