"""A bot that stands for a small change to `planner`, for tools/duplicate_savings.py."""

from sphinx_cli.kit import View, run
from sphinx_cli.opponents import greedy, planner


def choose(view: View) -> str:
    """Play as `planner`, but as `greedy` at one question in twenty."""
    return greedy.choose(view) if view.rng().random() < 0.05 else planner.choose(view)


if __name__ == "__main__":
    run(choose)
