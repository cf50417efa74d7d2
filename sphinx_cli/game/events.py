"""What happens in a game, and who may know of it.

An event is a plain tuple that mirrors its protocol line: cheap to make, hashable, and fit for `match`.
"""

from typing import Final, Literal, TypeAlias

from sphinx_cli.game.pieces import Face

FORFEIT_REASONS: Final = ("timeout", "illegal", "crash", "protocol", "resign")

Event: TypeAlias = (
    tuple[Literal["roll"], int, int, int, Face]  # seat, the three dice
    | tuple[Literal["play"], int, str]  # seat, action
    | tuple[Literal["stole"], int, int, str]  # seat, victim, colour
    | tuple[Literal["return"], int, str]  # seat, colour
    | tuple[Literal["stop"], int, int]  # seat, square
    | tuple[Literal["door"], int, int, int]  # seat, from, to
    | tuple[Literal["seen"], int, str, str]  # seat, slot, colour
    | tuple[Literal["wrong"], int]  # seat
    | tuple[Literal["out"], int, str]  # seat, reason
    | tuple[Literal["gameover"], int | None]  # winner
)


def visible_to(seat: int, event: Event) -> bool:
    """Return whether a seat may know of an event. Bots, people and replays are all filtered by this."""
    return event[0] != "seen" or event[1] == seat
