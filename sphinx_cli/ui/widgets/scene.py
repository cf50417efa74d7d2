"""What a display is given to show. It holds no secret, so no display can give one away."""

from collections.abc import Sequence

from attrs import evolve, frozen

from sphinx_cli.game.actions import Action
from sphinx_cli.game.pieces import SLOTS
from sphinx_cli.game.view import View
from sphinx_cli.narration.events import Passage


@frozen(kw_only=True)
class Scene:
    view: View
    names: Sequence[str]  # safe to print
    viewer: int | None  # None when it is for everybody's eyes
    news: Sequence[Passage] = ()
    unread: int = 0  # how many passages at the end of `news` are new to the viewer
    reminders: bool = True
    welcome: str = ""
    to_do: str = ""


@frozen
class Choice:
    """It leads to an action, or to a further menu. With neither, it goes back or carries on."""

    label: str
    leads_to: "Action | Menu | None" = None
    words: tuple[str, ...] = ()  # what may be typed instead of its number
    landing: int | None = None


@frozen
class Menu:
    question: str
    choices: Sequence[Choice] = ()
    note: str = ""

    def path_to(self, action: Action) -> list[int]:
        """The numbers to type, one after another, for `action`; none if it is not on offer."""
        for number, choice in enumerate(self.choices, 1):
            if choice.leads_to == action:
                return [number]
            if isinstance(choice.leads_to, Menu) and (rest := choice.leads_to.path_to(action)):
                return [number, *rest]
        return []


def without_looks(view: View) -> View:
    """The view of a seat that has forgotten all it saw under the sphinxes."""
    looked = list(view.looked)
    looked[view.seat - 1] = (False,) * len(SLOTS)
    return evolve(
        view,
        known=(None,) * len(SLOTS),
        looked=tuple(looked),
        events=tuple(event for event in view.events if event[0] != "seen"),
    )
