"""Runs a function in a thread that lives as long as the process.

Linux kills a child that asked to die with its parent as soon as the *thread* that started it ends.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
_thread: threading.Thread | None = None


def call_in_lasting_thread(function: Callable[[], T]) -> T:
    """Return what `function` returns, or raise what it raises."""
    global _thread
    if threading.current_thread() is threading.main_thread():
        return function()
    if _thread is None or not _thread.is_alive():  # a fork leaves threads behind
        _thread = threading.Thread(target=_serve, name="sphinx-spawner", daemon=True)
        _thread.start()
    result: Future[T] = Future()
    _calls.put((function, result))
    return result.result()


def _serve() -> None:
    while True:
        function, result = _calls.get()
        try:
            result.set_result(function())
        except Exception as error:
            result.set_exception(error)
