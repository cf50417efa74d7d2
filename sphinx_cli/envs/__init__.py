"""Environments for reinforcement learning. docs/environments.md describes every public name.

`Batch` needs only numpy. The modules `gymnasium` and `pettingzoo` need the extra `rl`, and `openspiel` the
extra `openspiel`.
"""

from importlib.util import find_spec

from sphinx_cli.envs.batch import Batch
from sphinx_cli.kit.encoding import action_words, encode, observation_fields

__all__ = ["Batch", "action_words", "encode", "observation_fields"]

# `gymnasium.make("sphinx_cli.envs:Sphinx-v0")` imports this module and then looks the name up.
if find_spec("gymnasium"):
    from gymnasium.envs.registration import register

    register("Sphinx-v0", entry_point="sphinx_cli.envs.gymnasium:SphinxEnv")
