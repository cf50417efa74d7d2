"""The built-in bots by name. Each module has `choose(view)` and `main()`, and is imported when needed."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from sphinx_cli.kit.bot_loop import Choose

# Weakest first.
_MODULES: Final = {
    "random": "sphinx_cli.opponents.random_bot",
    "greedy": "sphinx_cli.opponents.greedy",
    "planner": "sphinx_cli.opponents.planner",
    "master": "sphinx_cli.opponents.master.bot",
}
BUILTIN_NAMES: Final = tuple(_MODULES)


def builtin_command(name: str) -> list[str]:
    """Return the command that starts a built-in bot."""
    # With -P, a `random.py` in the user's folder cannot stand in for the standard library's.
    return [sys.executable, "-P", "-m", "sphinx_cli.opponents", name]


def builtin_choose(name: str) -> "Choose":
    """Return the function that gives a built-in bot's answer to a view."""
    choose: Choose = import_module(_MODULES[name]).choose
    return choose


def run_builtin(name: str) -> None:
    """Play as a built-in bot on stdin and stdout."""
    import_module(_MODULES[name]).main()
