"""Converts between the protocol's words and the engine's numbers for actions."""

from ctypes import c_char_p, c_int16, create_string_buffer
from functools import cache

from sphinx_cli.engine.library import rules_function
from sphinx_cli.game.actions import Action

MAX_LEGAL = 120
MAX_PATH = 1024
_ACTION_TEXT = 32

_action_text = rules_function("sphinx_action_text", c_char_p, c_int16, c_char_p)
_action_parse = rules_function("sphinx_action_parse", c_int16, c_char_p)


@cache
def action_word(number: int) -> Action:
    """Return the word of an action's number. Raises ValueError if the number is no action."""
    text = create_string_buffer(_ACTION_TEXT)
    if c_int16(number).value != number or not _action_text(number, text):
        raise ValueError(f"{number} is not the number of an action")
    return text.value.decode()


@cache
def action_number(word: Action) -> int:
    """Return the number of an action's word. Raises ValueError if the word is no action."""
    number: int = _action_parse(str.encode(word, errors="replace"))
    if number < 0 or action_word(number) != word:
        raise ValueError(f"{word!r} is not an action")
    return number
