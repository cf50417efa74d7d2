"""What the analysis of one game finds.

Seats count from 1, and tuples by seat are indexed by seat - 1. Chances, losses and luck are in points, where
a win is 1. A `step` is an index into the steps that `records.replay.replay` yields for the game.
"""

from typing import Final, Literal, TypeAlias, get_args

from attrs import frozen

from sphinx_cli.game.actions import Action

Mark: TypeAlias = Literal["doubtful", "mistake", "blunder"]
DecisionKind: TypeAlias = Literal["walk", "card", "steal", "look", "swap", "enter", "guess"]
ChanceKind: TypeAlias = Literal["roll", "look", "guess"]

DECISION_KINDS: Final[tuple[DecisionKind, ...]] = get_args(DecisionKind)
# Actions whose chances differ by less than this count as equally good.
SAME_CHANCE: Final = 0.0005
# The smallest loss that earns each mark.
MARK_THRESHOLDS: Final[dict[Mark, float]] = {"doubtful": 0.02, "mistake": 0.05, "blunder": 0.10}
MARK_SYMBOLS: Final[dict[Mark, str]] = {"doubtful": "?!", "mistake": "?", "blunder": "??"}


def mark_of(loss: float) -> Mark | None:
    """Return the mark for a decision with this loss, or None if the loss is too small to mention."""
    return next((mark for mark, least in reversed(MARK_THRESHOLDS.items()) if loss >= least), None)


@frozen
class Line:
    """A way to finish the turn, and the chance to win with it.

    The actions include forced ones. They stop at a look or a guess whose outcome the seat cannot know.
    """

    actions: tuple[Action, ...]
    chance: float


@frozen
class Decision:
    """One answer to a question, judged by what its seat knew. The step before `step` is its position."""

    step: int
    seat: int
    round: int
    question: int  # counts the questions to all seats, from 1
    kind: DecisionKind
    action: Action
    chance: float  # to win after `action`, with the best way to go on
    best: Line
    agrees: bool  # `master` chooses this action, or one that it rates the same

    @property
    def loss(self) -> float:
        """Return how much of its chance to win the seat gave away."""
        return max(0.0, self.best.chance - self.chance)

    @property
    def mark(self) -> Mark | None:
        """Return the mark that the loss earns, if any."""
        return mark_of(self.loss)


@frozen
class ChanceEvent:
    """A roll, or a look or a guess that uncovers a sphinx which nobody had seen."""

    step: int
    seat: int  # who rolled, looked or guessed
    round: int
    kind: ChanceKind
    luck: tuple[float, ...]  # by seat: the value of what happened, less the mean over all that could have


@frozen
class GraphPoint:
    """The chances before a roll, or the points at the end. They use all that any seat has seen so far."""

    step: int
    round: int
    seat: int  # who is about to roll; 0 at the end
    chances: tuple[float, ...]  # by seat


@frozen
class GameAnalysis:
    """The decisions, the luck and the course of one game."""

    game: int
    seats: tuple[str, ...]  # the names
    points: tuple[float, ...]
    decisions: tuple[Decision, ...]
    chance_events: tuple[ChanceEvent, ...]
    graph: tuple[GraphPoint, ...]

    def loss(self, seat: int) -> float:
        """Return the sum of the losses of this seat's decisions."""
        return sum(decision.loss for decision in self.decisions if decision.seat == seat)

    def luck(self, seat: int) -> float:
        """Return what all chance events, the opponents' too, were worth to this seat."""
        return sum(event.luck[seat - 1] for event in self.chance_events)

    def mistakes(self, seat: int | None = None) -> list[Decision]:
        """Return the marked decisions of one seat, or of all, in the order of play."""
        return [decision for decision in self.decisions if decision.mark and seat in (None, decision.seat)]

    def worst(self, seat: int | None = None, count: int = 3) -> list[Decision]:
        """Return at most `count` marked decisions, the largest loss first."""
        return sorted(self.mistakes(seat), key=lambda decision: -decision.loss)[:count]
