"""Trains a policy from random weights with PPO, against built-in bots. It needs the extra `train`."""

import time
from pathlib import Path
from typing import Any

import click
import jax
import jax.numpy as jnp
import numpy as np
import optax
from network import FIELDS, Weights, forward, new_weights

from sphinx_cli.envs import Batch

TABLES = [[None, "greedy"], ["greedy", None], [None, "planner"], ["planner", None]]  # None is the learner
GAMES = 256  # at each table
HORIZON = 32  # steps of every game between updates
MINIBATCH = 1024
ROUNDS = 20
SHAPING = 10.0  # the reward for the whole way to the gate, where a win is worth 1
WIN_BONUS = 7.0  # so that winning is worth more than starting again and earning the shaping twice
DISCOUNT = 0.6  # per round. Steps within a turn cost no time, so they are not discounted.
TRACE = 0.6  # the lambda of generalised advantage estimation
CLIP = 0.25
ENTROPY = 0.01
LEARNING_RATE = 2e-3
GRACE_STEPS = 1_000_000  # for how long a wrong guess costs little

Samples = dict[str, Any]  # arrays by name, with a row for each step of each game


def act(weights: Weights, observation: Any, mask: Any, noise: Any) -> tuple[Any, Any, Any]:
    """Return a sampled action for each game, with its log probability and the position's value."""
    scores, value = forward(weights, observation, mask, jnp)
    cumulative = jnp.cumsum(jax.nn.softmax(scores), axis=1)
    action = jnp.argmax(mask & (cumulative >= noise[:, None] * cumulative[:, -1:] * 0.9999), axis=1)
    return action, _chosen(jax.nn.log_softmax(scores), action), value


compiled_act = jax.jit(act)


def _chosen(by_action: Any, action: Any) -> Any:
    return jnp.take_along_axis(by_action, action[:, None], axis=1)[:, 0]


def step_all(batches: list[Batch], actions: Any) -> tuple[Any, Any]:
    """Step every table. Return the learner's rewards and which games ended, each of shape (games,)."""
    rewards, done = zip(*map(Batch.step, batches, np.split(actions, len(batches))), strict=True)
    own = [by_seat[:, table.index(None)] for by_seat, table in zip(rewards, TABLES, strict=True)]
    return np.concatenate(own), np.concatenate(done)


def collect(
    batches: list[Batch], weights: Weights, rng: np.random.Generator, worst: float
) -> tuple[Samples, float]:
    """Play HORIZON steps. Return the samples, and the share of finished games that the learner won.

    No reward counts as less than `worst`.
    """
    steps: list[Samples] = []
    for _ in range(HORIZON + 1):
        observation = np.concatenate([batch.observation for batch in batches])
        mask = np.concatenate([batch.mask for batch in batches])
        noise = rng.random(len(mask), np.float32)
        action, log_chance, value = map(np.asarray, compiled_act(weights, observation, mask, noise))
        steps.append(
            {
                "observation": observation,
                "mask": mask,
                "action": action,
                "log_chance": log_chance,
                "value": value,
            }
        )
        if len(steps) <= HORIZON:
            steps[-1]["reward"], steps[-1]["done"] = step_all(batches, action)

    advantage = 0
    for now, later in zip(steps[-2::-1], steps[:0:-1], strict=True):
        rounds_passed = ROUNDS * (later["observation"] - now["observation"])[:, FIELDS["round"].start]
        discount = np.where(now["done"], 0, DISCOUNT**rounds_passed).astype(np.float32)
        # Only a guess can win, and a wrong one loses the progress made.
        is_guess = now["observation"][:, FIELDS["phase"].stop - 1] > 0
        now["won"] = now["done"] & is_guess & (now["reward"] > 0)
        reward = np.maximum(now["reward"], worst) + np.float32(WIN_BONUS) * now["won"]
        advantage = reward + discount * (later["value"] + TRACE * advantage) - now["value"]
        now["advantage"] = advantage
    samples = {name: np.concatenate([step[name] for step in steps[:-1]]) for name in steps[0]}
    return samples, float(samples["won"].sum() / max(1, samples["done"].sum()))


def loss(weights: Weights, samples: Samples) -> Any:
    """Return PPO's clipped objective, with the error of the value and a bonus for entropy."""
    scores, value = forward(weights, samples["observation"], samples["mask"], jnp)
    log_chances, advantage = jax.nn.log_softmax(scores), samples["advantage"]
    value_error = jnp.mean((value - samples["value"] - advantage) ** 2)
    ratio = jnp.exp(_chosen(log_chances, samples["action"]) - samples["log_chance"])
    advantage = (advantage - advantage.mean()) / advantage.std()
    gain = jnp.minimum(ratio * advantage, jnp.clip(ratio, 1 - CLIP, 1 + CLIP) * advantage).mean()
    entropy = -jnp.sum(jnp.exp(log_chances) * log_chances, axis=1).mean()
    return 0.5 * value_error - gain - ENTROPY * entropy


@click.command(help=__doc__)
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    default=20_000_000,
    show_default=True,
    help="Choices to learn from.",
)
@click.option("--seed", default=1, show_default=True)
def main(steps: int, seed: int) -> None:
    """Train, and write weights.npz beside this file."""
    batches = [
        Batch(GAMES, seed=f"{seed} {opponents}", rounds=ROUNDS, opponents=opponents, shaping=SHAPING)
        for opponents in TABLES
    ]
    per_update = len(TABLES) * GAMES * HORIZON
    updates = max(1, steps // per_update)
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * per_update // MINIBATCH)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(rate))

    def learn(weights: Weights, state: Any, samples: Samples) -> tuple[Weights, Any]:
        changes, state = optimiser.update(jax.grad(loss)(weights, samples), state)
        return optax.apply_updates(weights, changes), state

    rng, weights, started = np.random.default_rng(seed), new_weights(seed), time.monotonic()
    state, compiled_learn = optimiser.init(weights), jax.jit(learn)
    for update in range(1, updates + 1):
        # A wrong guess gets its full cost gradually, or the policy would learn never to enter the gate.
        worst = -1 - SHAPING / 2 * max(0, update * per_update / GRACE_STEPS - 1)
        samples, won = collect(batches, weights, rng, worst)
        for rows in rng.permutation(per_update).reshape(-1, MINIBATCH):
            minibatch = {name: array[rows] for name, array in samples.items()}
            weights, state = compiled_learn(weights, state, minibatch)
        if update % 10 == 0 or update == updates:
            click.echo(
                f"{update * per_update:>11,} steps, {time.monotonic() - started:4.0f} s: wins {won:.0%}"
            )
            np.savez(Path(__file__).with_name("weights.npz"), **weights)


if __name__ == "__main__":
    main()
