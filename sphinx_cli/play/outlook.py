"""What matters in a position: what the viewer has left to do, and which opponents are near the gate."""

from collections import Counter
from functools import cache, lru_cache
from typing import Final

from sphinx_cli.game.board import Board
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, GUARDS, Dice, hand_of
from sphinx_cli.game.state import OUT, State
from sphinx_cli.narration.events import listed, possessive
from sphinx_cli.narration.scene import Scene

# By the number of guards that an opponent has seen: the share of its rolls that must reach the gate for a
# warning. One who has to guess rarely wins there, and a warning that is always on is not read.
_SHARE_TO_WARN: Final = (0.5, 0.5, 0.2, 0.1)


def title_of(scene: Scene) -> str:
    """Return the round and whose turn it is."""
    view = scene.view
    if view.phase is Phase.OVER:
        return f"Round {view.round}, game over"
    # The limit is worth a mention only when it is near.
    limit = f" of {view.rounds}" if view.rounds - view.round < 10 else ""
    return f"Round {view.round}{limit}, {possessive(scene.names[view.turn - 1])} turn"


def to_do(scene: Scene) -> str:
    """Return what still stands between the viewer and the treasure; empty without reminders."""
    if not (_is_playing(scene) and scene.reminders):
        return ""
    guards = dict(zip(GUARDS, scene.known, strict=False))
    unseen = [guard for guard, colour in guards.items() if colour is None]
    lacking = [colour for colour in guards.values() if colour and colour not in scene.view.hand]
    tasks = [f"{verb} {listed(things)}" for verb, things in (("see", unseen), ("get", lacking)) if things]
    return f"To do: {', '.join(tasks) or 'walk to the gate'}"


def gate_threats(scene: Scene) -> dict[int, float]:
    """Return, by seat, the share of rolls with which each opponent that can do so would reach the gate."""
    view = scene.view
    if not _is_playing(scene) or view.turn != scene.viewer or view.phase is Phase.GUESS:
        return {}
    at = [OUT if square is None else square for square in view.at]
    if view.to is not None:
        # In mid-walk the pawn may share a square, which no opponent's turn can begin with.
        at[view.seat - 1] = OUT
    hands = tuple(map(hand_of, view.hands))
    opponents = (seat for seat, square in enumerate(at, 1) if seat != view.seat and square != OUT)
    return {seat: share for seat in opponents if (share := _gate_share(view.board, tuple(at), hands, seat))}


def gate_warning(scene: Scene) -> str:
    """Return a sentence on the opponents who may well win in their next turn; empty if there are none."""
    shares = [(scene.names[seat - 1], f"{share:.0%}") for seat, share in _real_threats(scene).items()]
    if not shares:
        return ""
    if len(shares) == 1:
        return "{} could reach the gate next turn with {} of rolls.".format(*shares[0])
    return f"Could reach the gate next turn: {', '.join(map(' '.join, shares))}."


def is_urgent(scene: Scene) -> bool:
    """Return whether an opponent who could reach the gate has seen most of the guards."""
    return any(_guards_seen(scene, seat) > 1 for seat in _real_threats(scene))


def _real_threats(scene: Scene) -> dict[int, float]:
    threats = gate_threats(scene).items()
    return {seat: share for seat, share in threats if share >= _SHARE_TO_WARN[_guards_seen(scene, seat)]}


def _guards_seen(scene: Scene, seat: int) -> int:
    """Five sphinxes tell the sixth."""
    looked = scene.view.looked[seat - 1]
    return len(GUARDS) if looked.count(False) <= 1 else sum(looked[: len(GUARDS)])


@lru_cache(maxsize=64)
def _gate_share(board: Board, at: tuple[int, ...], hands: tuple[int, ...], seat: int) -> float:
    """Return the share of rolls with which `seat` could walk to the gate, if its turn began here."""
    answers: dict[object, bool] = {}

    @cache
    def is_near(square: int, numbers: tuple[int, ...]) -> bool:
        """Whether the numbers lead to the gate if cards and pawns are ignored. It rules most walks out."""
        return any(
            square + number >= board.gate
            or any(
                is_near(after_door(end), numbers[:index] + numbers[index + 1 :])
                for end in (square + number, square - number)
                if end >= 0
            )
            for index, number in enumerate(numbers)
        )

    def after_door(square: int) -> int:
        beyond = board.door_to[square]
        return square if beyond is None else beyond

    def can_enter(state: State) -> bool:
        if any(action.startswith("enter") for action in state.legal):
            return True
        numbers = _numbers(state.dice)
        if not is_near(state.at[seat - 1] if state.to is None else after_door(state.to), numbers):
            return False
        key = (state.phase, tuple(state.at), tuple(state.hands), numbers, state.to, state.robbed)
        if key not in answers:
            # A look or a swap does not help to get there.
            useful = (action for action in state.legal if not action.startswith(("swap", "peek")))
            answers[key] = any(can_enter(_after(state, action)) for action in useful)
        return answers[key]

    start = State(board, len(at), COLOURS, rounds=2)
    start.at, start.hands, start.seat = list(at), list(hands), seat
    good = 0
    for roll, times in Counter(board.rolls).items():
        state = start.copy()
        state.roll(roll)
        good += times * can_enter(state)
    return good / len(board.rolls)


def _numbers(dice: Dice) -> tuple[int, ...]:
    return tuple(sorted(die for die in dice if isinstance(die, int)))


def _after(before: State, action: str) -> State:
    state = before.copy()
    state.apply(action)
    return state


def _is_playing(scene: Scene) -> bool:
    view = scene.view
    return scene.viewer is not None and view.at[view.seat - 1] is not None and view.phase is not Phase.OVER
