"""Starts the server's processes, and keeps them going until the command is stopped."""

import socket
import sys
import threading
import time
from contextlib import ExitStack
from multiprocessing.process import BaseProcess

from sphinx_cli.arena.keeper import Keeper
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.arena.processes import giving_way_afterwards, start_helper
from sphinx_cli.arena.queue import arena_folder, discard_drafts
from sphinx_cli.arena.site import has_entrants
from sphinx_cli.arena.tokens import read_tokens
from sphinx_cli.disk import locked
from sphinx_cli.errors import InputError
from sphinx_cli.league.confining import settle_sandbox
from sphinx_cli.process import system
from sphinx_cli.records.league_folder import League
from sphinx_cli.stats.contest import Contest
from sphinx_cli.text import plural, printable
from sphinx_cli.tournament.listener import RunListener

_CONNECTIONS = 2048  # at once; more are answered with 503
_REPEAT_SECONDS = 300  # a warning that keeps coming is printed this often


class ServerLog(RunListener):
    """Prints what happens to stderr, with the time. It never sees a token."""

    def __init__(self) -> None:
        self._warned: dict[str, float] = {}

    def tell(self, text: str) -> None:
        """Print a line. A log on a full disk must not stop the server."""
        try:
            print(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}", file=sys.stderr, flush=True)
        except OSError:
            return

    def warn(self, text: str) -> None:
        """Print a warning, unless the same one was printed lately."""
        now = time.monotonic()
        self._warned = {old: at for old, at in list(self._warned.items()) if now - at < _REPEAT_SECONDS}
        if text not in self._warned:
            self._warned[text] = now
            self.tell(f"Warning: {text}")


def serve(contest: Contest, options: ServeOptions) -> None:
    """Serve until Ctrl-C. The address goes to stdout once requests are accepted."""
    log, keeper, with_entrants = ServerLog(), None, has_entrants(contest)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(options))
        if contest.league and with_entrants and not contest.league.record.closed:
            arena_folder(options.path).mkdir(mode=0o700, exist_ok=True)
            stack.enter_context(locked(arena_folder(options.path), "another `sphinx serve`", wait_seconds=2))
            discard_drafts(options.path)
            keeper = _start_keeper(options, log)
        front = _Front(listener, options, with_entrants, log)
        stack.callback(front.stop)
        host = f"[{options.host}]" if ":" in options.host else options.host
        print(f"http://{host}:{listener.getsockname()[1]}{options.base_path}/", flush=True)
        while True:
            if keeper:
                keeper.play()
            else:
                time.sleep(1)


def _start_keeper(options: ServeOptions, log: ServerLog) -> Keeper | None:
    if options.sandbox is not None:
        settle_sandbox(options.path, options.sandbox, log)
    record = League(options.path).record
    if not record.settings.sandbox:
        log.warn("This league is not confined, so it takes no uploads. Add --sandbox to confine it.")
        if not record.allows_unconfined:
            log.warn("Nor are its entries run. If you trust them all, --no-sandbox keeps the ladder going.")
            return None
    keeper = Keeper(options, log)
    keeper.start_checking()
    log.tell(f"Each version plays {plural(keeper.goal, 'game')}, and then has a rank.")
    if options.deadline:
        log.tell(f"Uploads are taken until {options.deadline:%Y-%m-%d %H:%M %Z}.")
    if not read_tokens(options.path) and record.settings.sandbox:
        log.tell("Nobody can upload yet. `sphinx league invite` gives the entrants their links.")
    return keeper


def _listen(options: ServeOptions) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        return socket.create_server((options.host, options.port), family=family, backlog=_CONNECTIONS)
    except OSError as error:
        why = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(
            printable(
                f"Cannot listen on {options.host}, port {options.port}: {why}. Change --port or --host."
            )
        ) from None


class _Front:
    """The process that answers HTTP. It is started again if it dies; meanwhile, requests wait."""

    def __init__(
        self, listener: socket.socket, options: ServeOptions, with_entrants: bool, log: ServerLog
    ) -> None:
        self._arguments, self._log = (listener, options, with_entrants), log
        self._lock, self._is_stopped = threading.Lock(), False
        self._process: BaseProcess = start_helper(_answer_requests, *self._arguments)
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def stop(self) -> None:
        """End the process. Whatever it has accepted is already on the disk."""
        with self._lock:
            self._is_stopped = True
            self._process.kill()

    def _keep_alive(self) -> None:
        while True:
            self._process.join()
            time.sleep(1)
            with self._lock:
                if self._is_stopped:
                    return
                self._log.warn("The process that answers requests has ended, and is started again.")
                self._process = start_helper(_answer_requests, *self._arguments)


def _answer_requests(listener: socket.socket, options: ServeOptions, with_entrants: bool) -> None:
    import uvicorn

    from sphinx_cli.arena.app import HEADERS, make_app

    with giving_way_afterwards():
        app = make_app(options, with_entrants, ServerLog().warn)
    config = uvicorn.Config(
        app,
        headers=HEADERS,
        access_log=False,
        log_level="error",
        server_header=False,
        ws="none",
        backlog=_CONNECTIONS,
        # An upload needs a socket and a file.
        limit_concurrency=(system.allow_open_files(2 * _CONNECTIONS + 64) - 64) // 2,
    )
    uvicorn.Server(config).run(sockets=[listener])
