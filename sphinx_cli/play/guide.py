"""The guided first game: a fixed deal against `greedy`, with a lesson for each rule as it comes up."""

from typing import Final, NamedTuple

from sphinx_cli.game.actions import Action
from sphinx_cli.game.view import View
from sphinx_cli.narration.route_words import route_as_typed
from sphinx_cli.narration.routes import Route, route_of
from sphinx_cli.play.live_game import LiveGame
from sphinx_cli.play.new_games import NewGame, new_run
from sphinx_cli.play.plans import Plan
from sphinx_cli.play.seating import seat_players
from sphinx_cli.records.saved_game import SavedGame

# With this deal, the person who follows the lessons wins in five rounds.
_SEED: Final = "guide-781"
# Each lesson's text, and the person's actions up to the next lesson.
_LESSONS: Final = (
    (
        "The guards g1, g2 and g3 each hide a colour. To win, bring those three cards to the gate at g1. "
        "Use each die, in any order. You pick up the cards that you pass: walk to 10.",
        "move:+2 move:+2 take:red move:+6",
    ),
    (
        "A mummy hand lets you look under one sphinx, once per turn. Only you see the colour. Look under g1.",
        "peek:g1 take:orange",
    ),
    (
        "g1 is orange, and you hold that card. Each die may also go back, so return to the mummy hand on 8.",
        "move:-1 move:-1",
    ),
    ("Now look under g2.", "peek:g2"),
    (
        "A swap can spoil what a player knows. Keep the two guards that you have seen: swap g3 with e1.",
        "swap:g3:e1",
    ),
    (
        "A move that ends at a door takes you through the wall. Go back 3 to the door on 5, which leads "
        "to 36. Then the 2 and the 4 bring you to the mummy hand on 38.",
        "move:-3 move:-2",
    ),
    (
        "If you step on a card of a colour that you hold, you lose it, and your 4 will cross this square "
        "again. So decline this card now, and take it on the way back.",
        "skip move:+4 take:yellow",
    ),
    ("One guard is left. Look under g3.", "peek:g3"),
    (
        "greedy passed your pawn and stole orange! But you know all three guards now. You need purple too: "
        "it lies on 65, behind the door from 43 to 64.",
        "move:+3 take:blue move:+2 move:+5 take:purple take:green",
    ),
    (
        "greedy has stolen purple as well. Two can play at that: go back past greedy, and on to the purple "
        "card on 65.",
        "move:-4",
    ),
    ("You may steal one colour that you lack. You need orange.", "steal:orange take:purple"),
    (
        "You hold all three colours. The door on 62 leads to 75, and from there any die that is large enough "
        "reaches the gate.",
        "move:-3 enter:5",
    ),
    (
        "Lay out the guards' colours in order: orange, purple, yellow. A wrong guess would cost you all your "
        "cards, and send you back to the start.",
        "guess:orange:purple:yellow",
    ),
)
_SCRIPT: Final = [action for _, actions in _LESSONS for action in actions.split()]


class Lesson(NamedTuple):
    """Where a guided game stands."""

    text: str
    actions: list[Action]  # those of this lesson that are still to be played
    later: list[Action]  # those of the lessons after it
    is_new: bool  # none of its actions has been played

    def as_typed(self, view: View) -> str:
        """Return the line that plays the rest of this lesson."""
        return route_as_typed(route_of(view, self.actions))

    def route(self, view: View, walks_only: bool = False) -> Route:
        """Return the route of the guide's next actions in this turn, or only up to its swap or guess."""
        route = Route.at_start(view)
        for action in self.actions + self.later:
            is_walk = not action.startswith(("swap", "guess"))
            if action not in route.state.legal or (walks_only and not is_walk):
                break
            route = route.then(action)
        return route


def guided_game() -> NewGame:
    """Return the guided game, ready to start."""
    return NewGame(new_run(seat_players([], [], []), _SEED), SavedGame(help=["guide"]))


def current_lesson(game: LiveGame) -> Lesson | None:
    """Return the lesson for the person's question. None in other games, and once they go their own way."""
    if "guide" not in game.settings.help:
        return None
    played = [play[0] for turn in game.turns if turn["seat"] in game.people for play in turn["plays"]]
    rest = _SCRIPT[len(played) :]
    if played + rest != _SCRIPT or not rest or rest[0] not in game.state.legal:
        return None
    done = len(played)
    for text, line in _LESSONS:
        if done < (length := len(line.split())):
            return Lesson(text, rest[: length - done], rest[length - done :], is_new=done == 0)
        done -= length
    return None


def objection(lesson: Lesson, view: View, plan: Plan) -> str:
    """Return a warning if a plan departs from the guide; else nothing."""
    expected = {answer.key: answer.action for answer in lesson.route(view).answers}
    if plan.choices.items() <= expected.items():
        return ""
    return f"The rules allow that, but the guide goes on with {lesson.as_typed(view)}."
