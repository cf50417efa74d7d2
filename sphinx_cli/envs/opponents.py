"""The built-in opponents, by the names that the environments take."""

from collections.abc import Callable
from typing import Final

from attrs import evolve

from sphinx_cli.game.actions import Action
from sphinx_cli.game.view import View
from sphinx_cli.opponents.builtin import BUILTIN_NAMES, builtin_choose
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.text import suggestion

MASTER_LEVELS: Final = {f"level{level}": level for level in LEVELS}
OPPONENT_NAMES: Final = (*BUILTIN_NAMES, *MASTER_LEVELS)


def check_opponent(name: str) -> str:
    """Return `name`, or raise ValueError if it names no opponent."""
    if name not in OPPONENT_NAMES:
        raise ValueError(f"there is no opponent {name!r}. {suggestion(str(name), OPPONENT_NAMES)}")
    return name


def opponent_choose(name: str) -> Callable[[View], Action]:
    """Return the function that gives an opponent's answer to a view."""
    if check_opponent(name) in BUILTIN_NAMES:
        return builtin_choose(name)
    master = builtin_choose("master")
    return lambda view: master(evolve(view, options={"level": MASTER_LEVELS[name]}))
