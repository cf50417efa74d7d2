"""The learner's network. The same code runs on JAX for training, and on numpy for play."""

from typing import Any

import numpy as np

from sphinx_cli.kit import COLOURS, action_words, load_board, observation_fields, parse_action

Weights = dict[str, Any]  # arrays by name

BOARD = load_board()
ACTIONS = action_words(BOARD)
FIELDS = observation_fields(BOARD, players=2)
FEATURES = max(field.stop for field in FIELDS.values())
SQUARES = BOARD.gate + 1
HIDDEN = 128


def _parts(action: str) -> set[str]:
    kind, *details = action.split(":")
    return {kind, *(f"{kind} {place} {detail}" for place, detail in enumerate(details))}


# An action's score is the sum of the scores of its parts, so what is learnt about laying out
# red first serves all 20 guesses that do so. PARTS has shape (parts, actions).
_EVERY_PART = sorted({part for action in ACTIONS for part in _parts(action)})
PARTS = np.array([[part in _parts(action) for action in ACTIONS] for part in _EVERY_PART], np.float32)

# A guess also gets a learnt bonus for each of its colours that was seen under that guard.
# MATCHES has shape (slots * colours, actions).
MATCHES = np.array(
    [
        [f"guess {slot} {colour}" in _parts(action) for action in ACTIONS]
        for slot in range(6)
        for colour in COLOURS
    ],
    np.float32,
)

# A move also gets the score of the square that it leads to. TARGETS has shape (squares, moves).
_STEPS = [parse_action(word).steps for word in ACTIONS if word.startswith("move")]
TARGETS = np.clip(np.arange(SQUARES)[:, None] + _STEPS, 0, BOARD.gate)


def new_weights(seed: int) -> Weights:
    """Return random weights, with which every legal action is about as likely as any other."""
    rng = np.random.default_rng(seed)
    shapes = {
        "first": (FEATURES, HIDDEN, 0.25),
        "second": (HIDDEN, HIDDEN, 0.12),
        "third": (HIDDEN, HIDDEN, 0.12),
    }
    shapes |= {
        "parts": (HIDDEN, len(PARTS), 0.001),
        "squares": (HIDDEN, SQUARES, 0.001),
        "match": (HIDDEN, 1, 0.001),
        "value": (HIDDEN, 1, 0.01),
    }
    weights = {
        name: rng.normal(0, scale, shape).astype(np.float32) for name, (*shape, scale) in shapes.items()
    }
    return weights | {f"{name}_bias": np.zeros(array.shape[1], np.float32) for name, array in weights.items()}


def forward(weights: Weights, observation: Any, mask: Any, xp: Any = np) -> tuple[Any, Any]:
    """Return the scores of the actions, shape (games, actions), and the values, shape (games,).

    `xp` is numpy or jax.numpy.
    """

    def layer(name: str, inputs: Any) -> Any:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    hidden = xp.maximum(layer("first", observation), 0)
    hidden += xp.maximum(layer("second", hidden), 0)
    hidden += xp.maximum(layer("third", hidden), 0)
    targets = xp.asarray(TARGETS)[observation[:, FIELDS["square"]].argmax(axis=1)]
    by_target = xp.take_along_axis(layer("squares", hidden), targets, axis=1)
    scores = layer("parts", hidden) @ PARTS + xp.pad(by_target, ((0, 0), (0, len(ACTIONS) - len(_STEPS))))
    scores += layer("match", hidden) * (observation[:, FIELDS["known"]] @ MATCHES)
    return xp.where(mask, scores, -1e9), layer("value", hidden)[:, 0]
