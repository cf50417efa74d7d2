"""Actions. An action is its protocol word, such as `move:+4`; `parse_action` takes one apart."""

from itertools import permutations
from typing import Final, TypeAlias

from attrs import frozen

from sphinx_cli.game.pieces import COLOURS, EDGES, GUARDS, HAND_COLOURS, SLOTS
from sphinx_cli.memo import Memo

Action: TypeAlias = str
Legal: TypeAlias = tuple[Action, ...]

PASS: Final = "pass"
SKIP: Final = "skip"
RESIGN: Final = "resign"

SWAPS: Final[Legal] = tuple(f"swap:{guard}:{edge}" for guard in GUARDS for edge in EDGES)
PEEKS: Final[Legal] = (*(f"peek:{slot}" for slot in SLOTS), SKIP)
TAKES: Final[dict[str, Legal]] = {colour: (f"take:{colour}", SKIP) for colour in COLOURS}
MOVES: Final = Memo[int, Action](lambda steps: f"move:{steps:+}")  # by steps, negative when back
# The next two are indexed by a set of colours, as a bit mask.
STEALS: Final = Memo[int, Legal](lambda hand: (*(f"steal:{c}" for c in HAND_COLOURS[hand]), SKIP))
GUESSES: Final = Memo[int, Legal](
    lambda hand: tuple("guess:" + ":".join(laid) for laid in permutations(HAND_COLOURS[hand], 3))
)


@frozen
class ActionParts:
    """An action's kind and arguments. The fields that the kind does not use are 0 or empty."""

    kind: str  # the word before the first colon
    steps: int = 0  # of `move` (negative when back) and `enter`
    slots: tuple[int, ...] = ()  # of `swap` and `peek`, as indexes into SLOTS
    colours: tuple[str, ...] = ()  # of `steal`, `take` and `guess`


def parse_action(action: Action) -> ActionParts:
    """Return the parts of an action. It must come from a `legal` list, as it is not checked."""
    kind, *words = action.split(":")
    if kind in ("move", "enter"):
        return ActionParts(kind, steps=int(words[0]))
    if kind in ("swap", "peek"):
        return ActionParts(kind, slots=tuple(map(SLOTS.index, words)))
    return ActionParts(kind, colours=tuple(words))
