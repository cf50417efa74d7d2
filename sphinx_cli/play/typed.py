"""Reads what a person typed: a choice's number, a short form, a protocol action, or several in one line."""

import re
from typing import Final, NamedTuple

from attrs import evolve

from sphinx_cli.game.actions import Action, parse_action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import COLOURS, EDGES, GUARDS, SLOTS
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.routes import ON_THE_WAY, QuestionKey, Route, question_key, routes_by_square
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play.menus import Choice, Menu, menu_for, why_gate_is_shut
from sphinx_cli.text import printable, shorten

_MOVE: Final = re.compile(r"(?:move |go )?(\+|-|f|forward|b|back|(?<=move )) ?([0-9]{1,3})")
_TO_SQUARE: Final = re.compile(r"(?:go |move |walk )?to ?([0-9]{1,3})")
_COLOUR_OF_LETTER: Final = {colour[0]: colour for colour in COLOURS}
_FILLERS: Final = ("with", "and", "then", "under", "at", "the", "guard", "edge")
_PHRASE_WORDS: Final = 4  # as in `guess red blue green`
# Words that belong together, so that the `leave` of `leave blue` does not answer for a red card.
_PAIRS: Final = {
    ("no", "look"),
    ("steal", "nothing"),
    *((verb, colour) for verb in ("take", "leave", "steal") for colour in COLOURS),
}


class Mistake(Exception):
    """What was typed is no choice. The message says why."""


class TypedRoute(NamedTuple):
    """Several actions from one line. The route fills in the usual answers between them."""

    route: Route
    answers: dict[QuestionKey, Action]  # those that were typed


def understand(typed: str, menu: Menu, scene: Scene) -> Choice | TypedRoute | Route:
    """Return the choice or the route that a line stands for. Raises Mistake."""
    words = _words(typed)
    for number, choice in enumerate(menu.choices, 1):
        if " ".join(words).rstrip(").") == str(number):
            return choice
    if found := _choice(words, menu, scene):
        return found
    if menu.kind == "dice" and (square := square_named(typed)) is not None:
        return _route_to(square, scene)
    reason = _why_not(_action(words), scene)
    if not reason and len(words) > 1 and scene.view.legal:
        try:
            return read_route(typed, scene)
        except Mistake as mistake:
            reason = str(mistake)
    if words == ["b"] and scene.view.phase is Phase.GUESS:
        raise Mistake("Here b means back, and no card is laid out yet. For the blue card, type blue.")
    numbers = "1" if len(menu.choices) == 1 else f"a number from 1 to {len(menu.choices)}"
    reason = reason or (typed.strip() and _not_a_choice(typed.strip()))
    raise Mistake(f"{reason} Type {numbers}, or help.".lstrip())


def square_named(typed: str) -> int | None:
    """Return the square of a line such as `to 45`, or None for any other line."""
    found = _TO_SQUARE.fullmatch(" ".join(_words(typed)))
    return int(found[1]) if found else None


def read_route(typed: str, scene: Scene) -> TypedRoute:
    """Return the route of a line such as `+4 -3 look g1 +3`. Raises Mistake if any part cannot be played."""
    words, route = _words(typed), Route.at_start(scene.view, scene.known)
    answers: dict[QuestionKey, Action] = {}
    while words:
        if not route.state.legal:
            raise Mistake(f"Your turn is over before '{_shown(words[0])}'.")
        here = _scene_after(route, scene)
        if found := _first_action(words, here):
            action, words = found
            answers[question_key(route.state)] = action
            route = route.then(action)
        elif answers and route.state.phase in ON_THE_WAY:
            route = route.then_usual_answer()
        else:
            reasons = (_why_not(_action(words[:length]), here) for length in (1, 2))
            reason = next(filter(None, reasons), "") or _not_a_choice(words[0] if answers else typed.strip())
            raise Mistake(f"From square {route.square}: {reason}" if answers else reason)
    return TypedRoute(route, answers)


def _route_to(square: int, scene: Scene) -> Route:
    for first, *_others in routes_by_square(Route.at_start(scene.view, scene.known)):
        if first.square == square:
            return first
    raise Mistake(f"Your dice cannot end the turn on {square}. Type routes to see where they can.")


def _words(typed: str) -> list[str]:
    spaced = re.sub(r"(?<=[0-9])(?=[+-][0-9])", " ", typed.lower())
    words = [word for word in re.split(r"[\s:,;]+", spaced) if word and word not in _FILLERS]
    return words[1:] if words[:1] == ["bestmove"] else words


def _choice(words: list[str], menu: Menu, scene: Scene) -> Choice | None:
    """Return the choice that the words name. Numbers name none."""
    for choice in menu.choices:
        if " ".join(words) in choice.words:
            return choice
    legal = scene.view.legal
    if (action := _action(words)) in legal:
        return Choice("", action)
    if words[:1] == ["swap"] and len(words) == 2:
        for choice in menu.choices:
            if "swap" in choice.words and isinstance(choice.leads_to, Menu):
                return _choice(words[1:], choice.leads_to, scene)
        if words[1] in SLOTS and any(action.startswith("swap") for action in legal):
            return _choice(words[1:], menu, scene)
    return None


def _first_action(words: list[str], scene: Scene) -> tuple[Action, list[str]] | None:
    """Return the legal action that the words begin with, and the words after it."""
    menu = menu_for(scene)
    for length in range(min(_PHRASE_WORDS, len(words)), 0, -1):
        choice, rest = _choice(words[:length], menu, scene), words[length:]
        is_cut = bool(rest) and (words[length - 1], rest[0]) in _PAIRS
        if choice and isinstance(choice.leads_to, str) and not is_cut:
            return choice.leads_to, rest
    return None


def _scene_after(route: Route, scene: Scene) -> Scene:
    """Return the scene of the route's next question. It knows no colour, as the route's are made up."""
    view = evolve(view_of(route.state, route.seat), known=(None,) * len(SLOTS))
    return evolve(scene, view=view)


def _action(words: list[str]) -> Action:
    """Return the protocol action that the words would be, legal or not."""
    if move := _MOVE.fullmatch(" ".join(words)):
        return f"move:{'-' if move[1] in ('-', 'b', 'back') else '+'}{int(move[2])}"
    verb = words[0] if words and words[0] in ("swap", "peek", "look", "take", "steal", "guess") else ""
    rest = words[1:] if verb else words
    if len(rest) == 1 and len(rest[0]) == len(GUARDS) and set(rest[0]) <= set(_COLOUR_OF_LETTER):
        rest = list(rest[0])
    rest = [_COLOUR_OF_LETTER.get(word, word) for word in rest]
    if len(rest) == 2 and verb in ("", "swap") and set(rest) <= set(SLOTS):
        return ":".join(["swap", *(reversed(rest) if rest[0] in EDGES else rest)])
    if len(rest) == len(GUARDS) and not verb and set(rest) <= set(COLOURS):
        verb = "guess"
    return ":".join(filter(None, ["peek" if verb == "look" else verb, *rest])) if rest else ""


def _not_a_choice(typed: str) -> str:
    return f"'{_shown(typed)}' is not a choice here."


def _shown(typed: str) -> str:
    return shorten(printable(typed), 20)


def _why_not(action: Action, scene: Scene) -> str:
    view = scene.view
    verb, _, colour = action.partition(":")
    if verb in ("take", "steal") and colour in view.hand:
        return f"You hold {colour} already: an obvious card is taken for you."
    if not view.legal or view.phase is not Phase.MOVE:
        return ""
    if not re.fullmatch(r"(move:[+-]|enter:)[0-9]{1,3}", action):
        return ""
    steps = parse_action(action).steps
    landing = view.square + steps
    if abs(steps) not in view.dice:
        return f"You have no {abs(steps)} to use."
    if landing >= view.board.gate:
        is_open = any(action.startswith("enter") for action in view.legal)
        return "That reaches the gate: type gate if you mean it." if is_open else why_gate_is_shut(scene)
    if action.startswith("enter"):
        return f"The gate is {view.board.gate - view.square} squares away."
    if landing < 0:
        return "That would pass the start."
    if landing in view.at:
        return f"You cannot stop on {landing}, where {scene.names[view.at.index(landing)]} stands."
    return ""
