"""Answers that need no asking: those that a person gave ahead, in a route or a line, and obvious ones."""

from collections.abc import Iterator, Mapping

from attrs import Factory, evolve, frozen

from sphinx_cli.game.actions import SKIP, Action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, GUARDS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, state_of
from sphinx_cli.narration.events import offered_colours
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


def obvious_action(view: View) -> Action | None:
    """Return the answer to the view's question if it is obvious, or else None."""
    if view.phase in (Phase.TAKE, Phase.STEAL) and len(colours := offered_colours(view.legal)) == 1:
        return None if _may_regret(view, colours[0]) else f"{view.phase}:{colours[0]}"
    if view.phase is Phase.PEEK and None not in view.known:
        return SKIP
    sure_guess = ":".join(["guess", *map(str, view.known[: len(GUARDS)])])
    return sure_guess if sure_guess in view.legal else None


def _may_regret(view: View, colour: str) -> bool:
    """Whether leaving a card could pay in this very turn, since a colour is lost where it is met again.

    Turning round to pass the same square once more counts only if the dice leave no other way.
    """
    gain = f"{view.phase}:{colour}"
    cards_elsewhere = tuple(card for card in view.board.cards if card[0] != view.square)
    state = state_of(view, COLOURS)
    elsewhere = state.copy()
    elsewhere.board = evolve(view.board, cards=cards_elsewhere)
    return all(_losses(state, gain, colour)) or any(_losses(elsewhere, gain, colour))


def _losses(before: State, action: Action, colour: str) -> Iterator[bool]:
    """For each way to finish the turn after `action`, yield whether `colour` is lost."""
    state = before.copy()
    state.apply(action)
    lost = ("return", before.seat, colour) in state.events
    walks = [legal for legal in state.legal if legal.startswith(("move", "enter", SKIP))]
    if lost or not walks:
        yield lost
    else:
        for walk in walks:
            yield from _losses(state, walk, colour)
