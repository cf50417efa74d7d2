"""One line of `games.jsonl`. Plain dicts, because the referee makes thousands per second."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple, NotRequired, TypeAlias, TypedDict

from sphinx_cli.game.pieces import Face
from sphinx_cli.game.state import OUT, State

# [action] if nobody was asked; otherwise [action, microseconds taken, milliseconds offered or null],
# then the bot's `info` lines as a list if it sent any. A forfeit's action is `out:REASON`.
Play: TypeAlias = Sequence[Any]
OUT_PREFIX: Final = "out:"


class Turn(TypedDict):
    """One seat's roll, and what it did with it."""

    seat: int
    roll: Sequence[Face]
    plays: list[Play]


class Result(TypedDict):
    """How a game ended. `winner` is None in a draw, and `points` is by seat."""

    winner: int | None
    rounds: int
    points: list[float]


class CpuUse(TypedDict, total=False):
    """The time that a bot got in its long waits of one game."""

    wall_ms: int  # on its clock
    cpu_ms: int  # of all its processes
    waited_ms: int  # ready to run, but without a core; known only on Linux


class Forfeit(CpuUse):
    """Why a seat went out of a game. A timeout has the keys of `CpuUse` too."""

    seat: int
    reason: str
    round: int  # 0 before the first roll
    message: str
    line: str | None  # the bot's line that caused it
    legal: list[str]
    exit: int | None  # negative for a signal
    stderr: str


class Remark(TypedDict):
    """Output or behaviour of a bot that did not affect the game."""

    seat: int
    kind: str  # stderr, between (output before `readyok`), starved, or note (a fault that cost no game)
    text: str


class Luck(TypedDict):
    """How many points chance gave each seat, as judged by one version of the value function."""

    version: int
    points: Sequence[float]  # by seat


class GameRecord(TypedDict):
    """All that is logged of one game. docs/logs.md explains each key."""

    format: int
    game: int
    deal: int
    seats: Sequence[str]
    result: Result
    forfeits: list[Forfeit]
    questions: list[int]
    think_us: list[int]
    luck: NotRequired[Luck]
    sphinxes: Sequence[str]
    bot_seeds: list[int]
    turns: list[Turn]
    remarks: NotRequired[list[Remark]]
    help: NotRequired[list[str]]  # in a game of `sphinx play`: the kinds of help that were used


class Outcome(NamedTuple):
    """The head of a record: all that standings need. Seats count from 1; lists are by seat - 1."""

    game: int
    deal: int
    seats: tuple[str, ...]
    winner: int | None
    rounds: int
    points: tuple[float, ...]
    forfeits: list[Forfeit]
    questions: list[int]
    think_us: list[int]
    luck: tuple[float, ...] | None = None  # in points; only in a luck-adjusted run
    luck_version: int | None = None


def was_starved(use: CpuUse) -> bool:
    """Return whether a bot spent over a quarter of its time waiting for a core, and so did not compute."""
    wall_ms = use.get("wall_ms", 0)
    return use.get("waited_ms", 0) > wall_ms / 4 and use.get("cpu_ms", 0) < wall_ms * 3 / 4


def result_of(state: State) -> Result:
    """Return the result of a finished game. In a draw, the seats that are still in share the point."""
    if state.winner is None:
        sharing = len(state.at) - state.at.count(OUT)
        points = [0.0 if square == OUT else 1 / sharing for square in state.at]
    else:
        points = [0.0] * len(state.at)
        points[state.winner - 1] = 1.0
    return {"winner": state.winner, "rounds": state.round, "points": points}


def thinking(turns: list[Turn], players: int) -> tuple[list[int], list[int]]:
    """Return, by seat, the number of questions asked and the microseconds taken to answer them."""
    questions, think_us = [0] * players, [0] * players
    for turn in turns:
        index = turn["seat"] - 1
        for play in turn["plays"]:
            if len(play) > 1:
                questions[index] += 1
                think_us[index] += play[1]
    return questions, think_us
