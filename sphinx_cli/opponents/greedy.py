"""`greedy`: looks under the guards, fetches their cards and goes to the gate, one die at a time."""

from sphinx_cli.kit import View, run
from sphinx_cli.opponents.heuristics import greedy_action, routes_of


def choose(view: View) -> str:
    """Return the action that c/greedy.c chooses."""
    return greedy_action(view)


def main() -> None:
    """Play over the protocol."""
    run(choose, name="greedy", prepare=routes_of)
