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
    """A way to finish the turn, and the expected points with it, by what its seat knows.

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
class Gamble:
    """How a turn's choices fared with the colours that only the other seats had seen."""

    step: int  # the turn's last
    seat: int
    round: int
    luck: tuple[float, ...]  # by seat


@frozen
class Account:
    """One seat's result, in five terms that add up to its points. account.py explains them."""

    start: float
    luck: float  # of the chance events and the gambles
    own_choices: float
    other_choices: float
    remainder: float


@frozen
class GameAnalysis:
    """The decisions, the luck and the course of one game."""

    game: int
    seats: tuple[str, ...]  # the names
    points: tuple[float, ...]
    decisions: tuple[Decision, ...]
    chance_events: tuple[ChanceEvent, ...]
    graph: tuple[GraphPoint, ...]
    gambles: tuple[Gamble, ...]
    accounts: tuple[Account, ...]  # by seat

    def __attrs_post_init__(self) -> None:
        """Refuse an analysis whose parts do not fit together, as one from a damaged cache may not."""
        seats = range(1, len(self.seats) + 1)
        events: list[ChanceEvent | Gamble] = [*self.chance_events, *self.gambles]
        by_seat = [self.points, self.accounts, *(e.luck for e in events), *(p.chances for p in self.graph)]
        if not (
            self.graph
            and all(len(values) == len(seats) for values in by_seat)
            and all(event.seat in seats for event in events)
            and all(decision.seat in seats and decision.best.actions for decision in self.decisions)
        ):
            raise ValueError("the parts of the analysis do not fit its seats")

    def account(self, seat: int) -> Account:
        """Return the terms that add up to this seat's points."""
        return self.accounts[seat - 1]

    def loss(self, seat: int) -> float:
        """Return the sum of the losses of this seat's decisions."""
        return sum(decision.loss for decision in self.decisions if decision.seat == seat)

    def luck(self, seat: int) -> float:
        """Return what all chance events were worth to this seat. Unlike its account, this has no gambles."""
        return sum(event.luck[seat - 1] for event in self.chance_events)

    def mistakes(self, seat: int | None = None) -> list[Decision]:
        """Return the marked decisions of one seat, or of all, in the order of play."""
        return [decision for decision in self.decisions if decision.mark and seat in (None, decision.seat)]

    def worst(self, seat: int | None = None, count: int = 3) -> list[Decision]:
        """Return at most `count` marked decisions, the largest loss first."""
        return sorted(self.mistakes(seat), key=lambda decision: -decision.loss)[:count]


def rounded(number: float) -> float:
    """Return a chance or some luck with the six decimals that are stored."""
    return round(float(number), 6) + 0.0  # adding 0.0 turns -0.0 into 0.0
