"""The talk at the prompt: menus, mistakes and the commands that work everywhere."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Final

from attrs import evolve

from sphinx_cli.game.actions import RESIGN, Action
from sphinx_cli.opponents.builtin import BUILTIN_NAMES, builtin_choose
from sphinx_cli.ui.play import help_pages as pages
from sphinx_cli.ui.play.display import Display
from sphinx_cli.ui.play.menus import action_in_words, menu_for
from sphinx_cli.ui.play.typed import Mistake, understand
from sphinx_cli.ui.widgets.scene import Choice, Menu, Scene

_HINT_MS: Final = 1000
_ALIASES: Final = {"?": "help", "h": "help", "q": "quit", "exit": "quit", "history": "log", "map": "board"}
_COMMANDS: Final = ("help", "rules", "board", "log", "hint", "ask", "save", "quit", RESIGN)
_REALLY_RESIGN: Final = Menu(
    "Give the game up for good?",
    [Choice("no, play on", None, ("no", "n")), Choice("yes, resign", RESIGN, ("yes", "y"))],
)


class Quit(Exception):
    """The person leaves the game, to take it up later."""


class Prompt:
    def __init__(self, display: Display, ask_all: bool, save: Callable[[], str]) -> None:
        """`save` saves the game, and says so."""
        self.ask_all = ask_all
        self._display = display
        self._save = save

    def choose(self, scene: Scene) -> Action:
        """One of the legal actions, or RESIGN."""
        menus = [menu_for(scene)]
        if not self._display.has_room_for_news(scene, menus[0]):
            self.pause(scene, "", "on to your turn")
            scene = evolve(scene, unread=1)
        while True:
            leads_to = self._pick(scene, menus[-1], is_pause=False).leads_to
            if isinstance(leads_to, Menu):
                menus.append(leads_to)
            elif leads_to is None:
                menus.pop()
            else:
                return leads_to

    def pause(self, scene: Scene, text: str, label: str) -> None:
        no_actions = evolve(scene, view=evolve(scene.view, legal=()))
        self._pick(no_actions, Menu(text, [Choice(label, words=("", "ok"))]), is_pause=True)

    def _pick(self, scene: Scene, menu: Menu, is_pause: bool) -> Choice:
        message = typed_ahead = ""
        while True:
            typed = typed_ahead or self._display.ask(scene, menu, message)
            message = typed_ahead = ""
            match _ALIASES.get(typed.lower(), typed.lower()):
                case "help":
                    typed_ahead = self._display.page(pages.HELP)
                case "rules":
                    typed_ahead = self._display.page(pages.RULES)
                case "board":
                    typed_ahead = self._display.page(pages.board_page(scene.view.board))
                case "log":
                    typed_ahead = self._display.page(pages.log_page(scene.news), from_the_end=True)
                case "hint" | "resign" if is_pause:
                    message = "There is nothing to choose yet. Press Enter."
                case "hint":
                    message = _hint(scene, menu)
                case "ask":
                    self.ask_all = not self.ask_all
                    self._save()
                    message = (
                        "You will be asked everything."
                        if self.ask_all
                        else "Obvious choices are made for you."
                    )
                case "save":
                    message = self._save()
                case "quit":
                    raise Quit
                case "resign" if menu is _REALLY_RESIGN:
                    return menu.choices[-1]
                case "resign":
                    return Choice("", _REALLY_RESIGN)
                case word:
                    try:
                        return understand(typed, menu, scene)
                    except Mistake as mistake:
                        close = get_close_matches(word, _COMMANDS, n=1, cutoff=0.7)
                        message = f"Did you mean {close[0]}?" if close else str(mistake)


def _hint(scene: Scene, menu: Menu) -> str:
    """The bot gets the scene's view, so without reminders it knows no colour and can betray none."""
    adviser = BUILTIN_NAMES[-1]
    action = builtin_choose(adviser)(evolve(scene.view, movetime_ms=_HINT_MS))
    if action.startswith("enter"):  # only the first of these is in the menu
        action = next(legal for legal in scene.view.legal if legal.startswith("enter"))
    path = menu.path_to(action)
    how = f" (type {', then '.join(map(str, path))})" if path else ""
    blind = "" if scene.reminders else " It knows none of the colours that you saw."
    return f"Hint from {adviser}: {action_in_words(action)}{how}.{blind}"
