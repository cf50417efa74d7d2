"""Tell luck from skill: the value of each choice, and the mistakes and the luck in logged games.

`evaluate` is the public part. docs/analysis.md describes it.
"""

from sphinx_cli.analysis.evaluation import evaluate

__all__ = ["evaluate"]
