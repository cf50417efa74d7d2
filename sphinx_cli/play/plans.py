"""Plans: answers that a person has given ahead, by choosing a route or by typing several moves in a line."""

from collections.abc import Mapping

from attrs import Factory, frozen

from sphinx_cli.game.actions import SKIP, Action
from sphinx_cli.game.phase import Phase
from sphinx_cli.narration.routes import QuestionKey, Route
from sphinx_cli.play.typed import TypedRoute


@frozen
class Plan:
    """Answers by their questions. A question that has none here is asked, unless it is obvious."""

    choices: Mapping[QuestionKey, Action] = Factory(dict)  # what the person chose
    gains: Mapping[QuestionKey, Action] = Factory(dict)  # what goes without saying, such as taking a card
    route: Route | None = None  # where it is meant to lead
    is_hinted: bool = False  # the route was picked from a hint

    def joined_with(self, later: "Plan") -> "Plan":
        """Return this plan with the answers of a later one, which win where both have one."""
        choices, gains = {**self.choices, **later.choices}, {**self.gains, **later.gains}
        return Plan(choices, gains, self.route, later.is_hinted)

    def certain_actions(self) -> list[Action]:
        """Return the actions that will be played before the person learns or is asked anything."""
        actions = []
        for answer in self.route.answers if self.route else ():
            if answer.is_open and answer.action != SKIP:
                break
            actions.append(answer.action)
            if answer.action.startswith(("peek", "guess")):
                break
        return actions


def plan_of_route(route: Route, is_hinted: bool = False) -> Plan:
    """Return the plan of a route that was picked from a list.

    After a look, or a steal with a choice of cards, the walk is finished and the other dice are kept.
    """
    choices, gains, keeps_dice = {}, {}, False
    for key, action, is_open in route.answers:
        if keeps_dice and key[0] is Phase.MOVE:
            break
        keeps_dice |= action.startswith("peek") or (is_open and action != SKIP)
        if (is_open and action == SKIP) or (not is_open and action.startswith(("take", "steal"))):
            gains[key] = action
        elif not is_open:
            choices[key] = action
    if route.answers[0].key in gains:
        choices[route.answers[0].key] = route.answers[0].action
    return Plan(choices, gains, route, is_hinted)


def plan_of_line(typed: TypedRoute) -> Plan:
    """Return the plan of a typed line. If it spends every number, cards that it keeps are taken unasked."""
    route = typed.route.with_forced_moves()
    kept = () if route.moves else [f"take:{colour}" for colour in route.hand]
    gains = {answer.key: answer.action for answer in route.answers if answer.action in kept}
    return Plan(typed.answers, gains, typed.route)
