"""Measures what `Memo` saves the referee, against `functools.lru_cache` in its place."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from multiprocessing import get_context
from statistics import median
from typing import Any

from sphinx_cli import memo

GAMES = 2000
REPEATS = 5


class StandardCache:
    """Has the interface of `Memo`, and adds no Python call to that of `lru_cache`."""

    def __class_getitem__(cls, _types: object) -> type:
        return cls

    def __new__(cls, compute: Callable[[Any], Any]) -> Any:
        """Return an object whose `[key]` calls the cached function."""
        return type("Cache", (), {"__getitem__": staticmethod(lru_cache(memo.CAPACITY)(compute))})()


def seconds_per_question(with_memo: bool) -> float:
    """Return the CPU time to step the rules and write one question. Call it in a new process."""
    if not with_memo:
        vars(memo)["Memo"] = StandardCache
    # Imported late, so that they get the chosen cache.
    from sphinx_cli.files.board_file import classic_board
    from sphinx_cli.game.deal import Deal
    from sphinx_cli.game.state import State
    from sphinx_cli.game.time_control import TimeControl
    from sphinx_cli.wire.to_bot import SeatFeed

    board, clock, questions, started = classic_board(), TimeControl(10_000, 100), 0, time.process_time()
    for number in range(1, GAMES + 1):
        deal = Deal("memo", number)
        state, feeds = State(board, 2, deal.sphinxes(), rounds=8), [SeatFeed(1, clock), SeatFeed(2, clock)]
        while not state.over:
            if not state.legal:
                state.roll(deal.roll(board, state.seat, state.round))
            if len(state.legal) > 1:
                feeds[state.seat - 1].question(state, clock.time_ms)
                questions += 1
            state.apply(state.legal[questions % len(state.legal)])
    return (time.process_time() - started) / questions


def main() -> None:
    """Time both caches in turn, and print the ratio."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        times = list(pool.map(seconds_per_question, [True, False] * REPEATS))
    own, standard = median(times[::2]), median(times[1::2])
    print(f"Memo {own * 1e6:.1f} us, lru_cache {standard * 1e6:.1f} us: {standard / own:.2f} times as long")


if __name__ == "__main__":
    main()
