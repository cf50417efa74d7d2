"""Tell luck from skill: the value of each choice, and the mistakes and the luck in logged games.

`evaluate` and `rollout` are the public part. docs/analysis.md describes them.
"""

from sphinx_cli.analysis.evaluation import evaluate
from sphinx_cli.analysis.rollouts import RolledOut, rollout

__all__ = ["RolledOut", "evaluate", "rollout"]
