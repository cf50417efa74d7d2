"""The phases of a game: what it is waiting for."""

from enum import StrEnum

from sphinx_cli.game.actions import Legal


class Phase(StrEnum):
    """What must happen next. The order is that of `sphinx_phase` in the engine's header."""

    ROLL = "roll"  # the seat to act rolls its dice
    MOVE = "move"  # it uses a die: `move`, `enter`, `swap` or `pass`
    STEAL = "steal"  # it is passing a pawn: `steal` or `skip`
    TAKE = "take"  # it is on a card: `take` or `skip`
    PEEK = "peek"  # it is on a mummy hand: `peek` or `skip`
    GUESS = "guess"  # it is at the gate: `guess`
    OVER = "over"


def phase_of_question(legal: Legal) -> Phase:
    """Return the phase in which these actions are legal. The protocol names the actions, not the phase."""
    if not legal:
        return Phase.ROLL
    kind = legal[0].partition(":")[0]
    return Phase(kind) if kind in ("steal", "take", "peek", "guess") else Phase.MOVE
