"""Plays the policy that train.py has learnt, for two seats on the classic board."""

import sys
from pathlib import Path

import numpy as np
from network import ACTIONS, BOARD, forward

from sphinx_cli.kit import View, encode, run

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")


def choose(view: View) -> str:
    """Return the legal action with the highest score."""
    if view.players != 2 or view.board != BOARD:
        sys.exit("This bot has learnt only the game for two seats on the classic board.")
    observation, mask = encode(view)
    scores, _ = forward(weights, observation[None], mask[None])
    return ACTIONS[int(scores.argmax())]


if __name__ == "__main__":
    if not WEIGHTS_FILE.exists():
        sys.exit(f"{WEIGHTS_FILE.name} is missing. Run train.py first.")
    weights = dict(np.load(WEIGHTS_FILE))
    run(choose, name="learner")
