"""What a display is given to show. It holds no secret, so no display can give one away."""

from collections.abc import Mapping, Sequence

from attrs import Factory, evolve, frozen

from sphinx_cli.game.pieces import COLOURS, SLOTS, Known
from sphinx_cli.game.view import View
from sphinx_cli.narration.events import Passage


@frozen(kw_only=True)
class Scene:
    """A position and the game so far, for one viewer."""

    view: View
    names: Sequence[str]  # by seat - 1; safe to print
    viewer: int | None  # None when it is for everybody's eyes
    news: Sequence[Passage] = ()  # their indexes point into `view.events`
    unread: int = 0  # how many passages at the end of `news` are new to the viewer
    reminders: bool = True

    @property
    def known(self) -> Known:
        """The colours that the viewer knows: those seen, and the sixth once five are."""
        seen = self.view.known
        unseen = [colour for colour in COLOURS if colour not in seen]
        return tuple(colour or unseen[0] for colour in seen) if len(unseen) == 1 else seen

    def seen_by(self, slot: str) -> list[int]:
        """Return the viewer's opponents that have seen the sphinx that is now in `slot`."""
        view, index = self.view, SLOTS.index(slot)
        return [
            seat
            for seat, looked in enumerate(view.looked, 1)
            if looked[index] and seat != self.viewer and view.at[seat - 1] is not None
        ]


@frozen(kw_only=True)
class Overlay:
    """What is drawn over the board: a way that a pawn would go or has gone, and where else it could end."""

    seat: int = 1  # whose way it is
    path: Mapping[int, int] = Factory(dict)  # by square entered: the square that the pawn came from
    stops: Mapping[int, int] = Factory(dict)  # by the square where a die's move ends: its signed steps
    doors: frozenset[int] = frozenset()  # the squares on both sides of each door that turns
    ends: Mapping[int, int] = Factory(dict)  # by square: the seat whose pawn would stand there afterwards
    gained: frozenset[int] = frozenset()  # squares whose card is taken
    lost: frozenset[int] = frozenset()  # squares where a card is lost
    reachable: frozenset[int] = frozenset()  # where the dice can take the pawn
    slots: frozenset[str] = frozenset()  # the sphinxes that are swapped or looked at


def path_between(start: int, end: int) -> dict[int, int]:
    """Return one walk in the form of `Overlay.path`."""
    step = 1 if end > start else -1
    return {square: square - step for square in range(start + step, end + step, step)}


def for_onlookers(view: View) -> View:
    """Return what everybody may see: who has looked under which sphinx, and no colour."""
    return evolve(without_looks(view), looked=view.looked)


def without_looks(view: View) -> View:
    """Return the view of a seat that has forgotten all that it saw under the sphinxes."""
    looked = list(view.looked)
    looked[view.seat - 1] = (False,) * len(SLOTS)
    return evolve(
        view,
        known=(None,) * len(SLOTS),
        looked=tuple(looked),
        events=tuple(event for event in view.events if event[0] != "seen"),
    )
