"""Reads what a person typed as a choice: its number, a short form or a protocol action."""

import re

from sphinx_cli.game.actions import Action, parse_action
from sphinx_cli.game.pieces import COLOURS, EDGES, GUARDS, SLOTS
from sphinx_cli.text import printable, shorten
from sphinx_cli.ui.play.menus import why_gate_is_shut
from sphinx_cli.ui.widgets.scene import Choice, Menu, Scene

_MOVE = re.compile(r"(?:move |go )?(\+|-|f|forward|b|back|(?<=move )) ?([0-9]{1,3})")
_COLOUR_OF_LETTER = {colour[0]: colour for colour in COLOURS}
_FILLERS = ("with", "and", "under", "at", "the", "guard", "edge")


class Mistake(Exception):
    """What was typed is no choice. The message says why."""


def understand(typed: str, menu: Menu, scene: Scene) -> Choice:
    words = [word for word in re.split(r"[\s:,]+", typed.lower()) if word and word not in _FILLERS]
    if words[:1] == ["bestmove"]:
        del words[0]
    text = " ".join(words)
    for number, choice in enumerate(menu.choices, 1):
        if text.rstrip(").") == str(number) or text in choice.words:
            return choice
    legal = scene.view.legal
    if (action := _action(words)) in legal:
        return Choice("", action)
    if words[:1] == ["swap"] and len(words) == 2:
        for choice in menu.choices:
            if "swap" in choice.words and isinstance(choice.leads_to, Menu):
                return understand(words[1], choice.leads_to, scene)
        if words[1] in SLOTS and any(action.startswith("swap") for action in legal):
            return understand(words[1], menu, scene)
    numbers = "1" if len(menu.choices) == 1 else f"a number from 1 to {len(menu.choices)}"
    reason = _why_not(action, scene)
    if not reason and typed.strip():
        reason = f"'{shorten(printable(typed.strip()), 20)}' is not a choice here."
    raise Mistake(f"{reason} Type {numbers}, or help.".lstrip())


def _action(words: list[str]) -> Action:
    """The protocol action that the words would be, legal or not."""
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


def _why_not(action: Action, scene: Scene) -> str:
    view = scene.view
    verb, _, colour = action.partition(":")
    if verb in ("take", "steal") and colour in view.hand:
        return f"You hold {colour} already: an obvious card is taken for you."
    uses_a_die = view.to is None and view.square != view.board.gate
    if not uses_a_die or not re.fullmatch(r"(move:[+-]|enter:)[0-9]{1,3}", action):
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
    return f"You cannot stop on {landing}, where {scene.names[view.at.index(landing)]} stands."
