"""What the adapters share: one game's rewards, and its picture as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from sphinx_cli.envs.encoding import progress
from sphinx_cli.game.pieces import SLOTS
from sphinx_cli.kit import Game, View

RENDER_MODES: Final = ["ansi", "human"]


@contextmanager
def needs_extra() -> Iterator[None]:
    """Add how to install the adapters' libraries to an ImportError."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f'{error}. In a clone of Sphinx, run: pip install ".[rl]"', name=error.name
        ) from None


def loss(players: int) -> float:
    """Return the reward for losing. The losers share the winner's 1, so that the rewards add up to 0."""
    return -1 / (players - 1)


def result(winner: int | None, seat: int, players: int) -> float:
    """Return a seat's reward for the game so far. Seats count from 1, as in the kit."""
    return 0.0 if winner is None else 1.0 if winner == seat else loss(players)


def total_reward(game: Game, view: View, shaping: float) -> float:
    """Return the sum of all rewards so far for the seat of `view`. A step's reward is the change in it."""
    return result(game.winner, view.seat, view.players) + (shaping and shaping * progress(view))


def check_render_mode(mode: str | None) -> str | None:
    """Return `mode`, or raise ValueError if there is no such mode."""
    if mode not in (None, *RENDER_MODES):
        raise ValueError(f"render_mode must be None or one of {RENDER_MODES}, not {mode!r}")
    return mode


def render(view: View, mode: str | None) -> str | None:
    """Print the view in the mode "human", and return it as text in the mode "ansi"."""
    if mode == "human":
        print(view_text(view), end="\n\n")
    return view_text(view) if mode == "ansi" else None


def view_text(view: View) -> str:
    """Return all that a view says of the present position, in a few lines. Seats count from 0 in them."""
    dice = " ".join(map(str, view.dice)) or "none"
    walk = "" if view.to is None else f", walking to {view.to}"
    used = ", has looked" * view.peeked + "".join(f", has robbed player {seat - 1}" for seat in view.robbed)
    lines = [
        f"round {view.round} of {view.rounds}, player {view.turn - 1}: {view.phase}, dice {dice}{walk}{used}"
    ]
    for player, (square, hand, looked) in enumerate(zip(view.at, view.hands, view.looked, strict=True)):
        seen = " ".join(slot for slot, has_seen in zip(SLOTS, looked, strict=True) if has_seen)
        lines.append(
            f"player {player}: square {square} of {view.board.gate}, "
            f"holds {' '.join(hand) or 'nothing'}, has seen {seen or 'nothing'}"
        )
    known = " ".join(f"{slot}={colour or '?'}" for slot, colour in zip(SLOTS, view.known, strict=True))
    lines.append(f"player {view.seat - 1} knows {known}")
    for slots, colours in view.wrong_guesses:
        lines.append(f"wrong: {' '.join(f'{SLOTS[s]}={c}' for s, c in zip(slots, colours, strict=True))}")
    return "\n".join(lines)
