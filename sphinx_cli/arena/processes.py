"""The server's helper processes. Each ends with its parent, and yields the processor to the bots."""

import asyncio
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.errors import SphinxError
from sphinx_cli.process import system

Service = TypeVar("Service")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def start_helper(target: Callable[..., None], *arguments: object) -> BaseProcess:
    """Run a function in a new process. A fork would inherit the locks that other threads hold."""
    process = multiprocessing.get_context("spawn").Process(target=_run_helper, args=(target, *arguments))
    process.start()
    return process


def _run_helper(target: Callable[..., None], *arguments: object) -> None:
    system.ignore_interrupts()  # Ctrl-C is for the command, which then ends its helpers
    threading.Thread(target=_end_with_parent, daemon=True).start()
    target(*arguments)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


@contextmanager
def giving_way_afterwards() -> Iterator[None]:
    """After the block, this process and the helpers that it has started give way to bots.

    Importing belongs in the block: it happens once, and would take a minute beside busy bots.
    """
    system.start_session()
    yield
    system.lower_priority()


class Remote(Generic[Service]):
    """An object in a process of its own, which is started again if it has died."""

    def __init__(self, service: Callable[[ServeOptions], Service], options: ServeOptions) -> None:
        """Return once the process is ready."""
        self._service, self._options = service, options
        self._connection: Connection | None = None
        self._turn = asyncio.Lock()
        self._exchange((bool, (), {}))

    async def call(
        self,
        method: Callable[Concatenate[Service, Arguments], Result],
        /,
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result:
        """Call one of its methods, after the calls that came first. Raise SphinxError if that fails."""

        async def in_turn() -> Any:
            async with self._turn:
                return await asyncio.to_thread(self._exchange, (method, arguments, keywords))

        # A cancelled request must not give up its turn while its answer is still in the pipe.
        result: Result = await asyncio.shield(in_turn())
        return result

    def _exchange(self, request: object) -> object:
        if self._connection is None:
            self._connection, theirs = multiprocessing.Pipe()
            start_helper(_answer_calls, theirs, self._service, self._options)
            theirs.close()
        try:
            self._connection.send(request)
            answer = self._connection.recv()
        except (EOFError, OSError):
            self._connection = None
            raise SphinxError(
                "The process that reads the logs has ended. It will be started again."
            ) from None
        if isinstance(answer, SphinxError):
            raise answer
        return answer


def _answer_calls(
    connection: Connection, make: Callable[[ServeOptions], object], options: ServeOptions
) -> None:
    service = make(options)
    system.lower_priority()
    while True:
        try:
            method, arguments, keywords = connection.recv()
        except (EOFError, OSError):
            return
        try:
            answer = method(service, *arguments, **keywords)
        except (SphinxError, OSError) as error:
            answer = SphinxError(str(error))
        connection.send(answer)
