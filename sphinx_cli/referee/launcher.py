"""Builds, starts and ends bots, confined or not. Nothing that it starts outlives it."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Self

from attrs import frozen

from sphinx_cli.entrants.build import build_if_changed
from sphinx_cli.entrants.programs import why_not_runnable
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.process import process_tree, system
from sphinx_cli.process.sandbox.bubblewrap import Sandbox
from sphinx_cli.process.watchdog import Watchdog
from sphinx_cli.records.run import Entrant, Settings
from sphinx_cli.referee.bot_process import BotProcess
from sphinx_cli.referee.bot_seat import BotSeat
from sphinx_cli.referee.handshake import Greeting, shake_hands
from sphinx_cli.referee.seat import Fault, explain
from sphinx_cli.text import printable, suggestion

_FORFEIT_STDERR_CHARS = 2000


@frozen
class Prepared:
    id_name: str
    id_author: str
    warnings: list[str]


class Launcher:
    """A context manager. `listener` is told a bot's name, then as `bot_process.Listener` is."""

    def __init__(
        self,
        settings: Settings,
        field: Sequence[Entrant] = (),
        hidden: Sequence[str] = (),
        listener: Callable[[str, str, bytes], None] | None = None,
    ) -> None:
        """Under the sandbox, a bot sees neither the others in `field` nor the paths in `hidden`."""
        self.settings = settings
        self._listener = listener
        self._sandbox = Sandbox(field, hidden) if settings.sandbox else None
        self._watchdog = Watchdog() if settings.sandbox or settings.memory_mb else None
        self._live: set[BotProcess] = set()
        self._awake: BotProcess | None = None
        process_tree.adopt_orphans()
        system.forbid_core_dumps()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_error: object) -> None:
        try:
            if error_type is None:
                self.retire(list(self._live))
        finally:
            for process in list(self._live):
                self._end(process)
            if self._watchdog:
                self._watchdog.close()

    def seat(self, entrant: Entrant) -> BotSeat:
        return BotSeat(entrant, self)

    def build(self, entrant: Entrant) -> None:
        """Build it if its source has changed, and see that its program exists. Raises BrokenBot."""
        if entrant.build:
            pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            try:
                build_if_changed(entrant, lambda: self._spawn(entrant, building=True, **pipes))
            except OSError as error:
                raise BrokenBot(entrant.name, f"It could not be built: {_os_problem(error)}") from None
        if problem := why_not_runnable(entrant.command[0], is_tool=entrant.kind == "folder"):
            raise BrokenBot(entrant.name, problem)

    def prepare(self, entrant: Entrant) -> Prepared:
        """Build it, shake hands with it and check its options. Raises BrokenBot."""
        self.build(entrant)
        process = None
        try:
            process = self.start(entrant)
            greeting = shake_hands(process, self.settings.start_timeout_ms)
        except Fault as fault:
            if process:
                self.dismiss(process, fault)
            why = explain(fault.message, fault.line, (), fault.stderr)
            if self._sandbox and entrant.kind == "command":
                why += (
                    "\nIn the sandbox it sees only its script's folder. If it needs more, give it a bot.toml."
                )
            raise BrokenBot(entrant.name, why) from None
        self.retire([process])
        return Prepared(greeting.name, greeting.author, list(_option_warnings(entrant, greeting)))

    def start(self, entrant: Entrant) -> BotProcess:
        """A new process, not yet spoken to. Raises Fault."""
        try:
            child = self._spawn(
                entrant, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        except OSError as error:
            if error.errno in system.OUT_OF_RESOURCES:
                raise  # the machine's fault, and so nobody's forfeit
            raise Fault("crash", f"It could not be started: {_os_problem(error)}") from None
        except UnicodeError:
            raise Fault(
                "crash", "This locale cannot encode its command or `env`. Set PYTHONUTF8=1."
            ) from None
        listener = self._listener and partial(self._listener, entrant.name)
        process = BotProcess(child, self.settings.ready_timeout_ms, listener, self.settings.sandbox)
        self._live.add(process)
        if self._sandbox:
            self.wake_only(process)
        return process

    def wake_only(self, process: BotProcess) -> None:
        """Let this bot run, and suspend the one that ran before it."""
        if process is not self._awake:
            if self._awake:
                self._awake.suspend()
            self._awake = process
            process.resume()

    def dismiss(self, process: BotProcess, fault: Fault) -> str:
        """End a process at once, and add to `fault` what can be learnt from it. Returns its stderr."""
        stderr = process.take_stderr()
        fault.stderr = stderr[-_FORFEIT_STDERR_CHARS:]
        if verdict := self._end(process):
            fault.reason, fault.message = "crash", f"It {verdict}."
        return stderr

    def retire(self, processes: Sequence[BotProcess]) -> None:
        """Send `quit`, and end whatever is left when the time for that is up."""
        if self._awake and self._awake not in processes:
            self._awake.suspend()
        self._awake = None
        for process in processes:
            process.ask_to_quit()
        deadline = time.monotonic() + self.settings.quit_timeout_ms / 1000
        for process in processes:
            process.exit_status(max(0, deadline - time.monotonic()))
            self._end(process)

    def _end(self, process: BotProcess) -> str | None:
        process.end()
        self._live.discard(process)
        if self._awake is process:
            self._awake = None
        return self._watchdog.release(process.pid) if self._watchdog else None

    def _spawn(self, entrant: Entrant, building: bool = False, **pipes: Any) -> process_tree.Child:
        command = entrant.build if building else entrant.command
        pipes["preexec_fn"] = system.die_with_parent()
        if self._sandbox:
            with self._sandbox.confine(entrant, command, writable=building) as (confined, descriptors):
                child = process_tree.spawn(confined, {}, cwd="/", pass_fds=descriptors, **pipes)
        else:
            child = process_tree.spawn(command, {**os.environ, **entrant.env}, cwd=entrant.folder, **pipes)
        system.prefer_for_oom_kill(child.pid)
        if self._watchdog:
            self._watchdog.watch(child.pid, None if building else self.settings.memory_mb)
        return child


def _os_problem(error: OSError) -> str:
    return printable(f"{error.strerror}{f' ({error.filename})' if error.filename else ''}.")


def _option_warnings(entrant: Entrant, greeting: Greeting) -> Iterable[str]:
    for name, value in entrant.options.items():
        if option := greeting.options.get(name.lower()):
            try:
                option.read(value)
            except ValueError as expected:
                problem = f"Its option {option.name} cannot be '{value}'. It must be {expected}."
                raise BrokenBot(entrant.name, printable(problem)) from None
            continue
        offered = [option.name for option in greeting.options.values()]
        mend = suggestion(name, offered) if offered else "It declares none."
        problem = printable(f"It does not declare the option '{name}'. {mend}")
        # A bot of the user's own may take an option without declaring it.
        if entrant.kind == "builtin":
            raise BrokenBot(entrant.name, problem)
        yield problem
