"""Builds, starts and ends bots, confined or not. Nothing that it starts outlives it."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from attrs import Factory, frozen

from sphinx_cli.entrants.build import follow_build
from sphinx_cli.entrants.command_advice import shell_advice
from sphinx_cli.entrants.copies import Workspace, Workspaces, with_copy
from sphinx_cli.entrants.programs import BrokenBot, start_hint, why_not_runnable
from sphinx_cli.entrants.store import Store
from sphinx_cli.entrants.visible_paths import VisiblePaths
from sphinx_cli.errors import InputError
from sphinx_cli.process import system
from sphinx_cli.process.children import Child, spawn
from sphinx_cli.process.sandbox import open_sandbox
from sphinx_cli.process.watchdog import Watchdog
from sphinx_cli.records.run import Entrant, Settings
from sphinx_cli.referee.bot_process import BotProcess, NoAnswer
from sphinx_cli.referee.bot_seat import BotSeat
from sphinx_cli.referee.cpu_meter import has_background_job
from sphinx_cli.referee.handshake import Greeting, shake_hands
from sphinx_cli.referee.seat import Fault, explain
from sphinx_cli.referee.suspender import Suspender
from sphinx_cli.text import printable, printable_lines, shorten

_FORFEIT_STDERR_CHARS = 2000
_FILE_TROUBLE = re.compile(r"(?i)no such file|not ?found|no module|cannot (find|open)|can't open|permission")
_COPY_HINT = (
    "It runs in a copy of its folder. If the copy lacks a file, list that under `reads` in bot.toml; "
    "a file that the bot changes goes under `writes`."
)
_BACKGROUND_WARNING = (
    "It keeps working while no answer is due. It is suspended while it is at no table, but during its "
    "games it takes CPU time from its opponents. --sandbox prevents that."
)


@frozen
class Prepared:
    """A bot that was built and shook hands: what it says of itself, and what to warn the user of."""

    id_name: str
    id_author: str
    warnings: list[str]
    buttons: list[str] = Factory(list)  # which of the options set for it are buttons


class _Placed(NamedTuple):
    """A bot as it is started, which for a folder bot is in its copy."""

    entrant: Entrant
    to_origin: Callable[[str], str] | None = None  # puts the author's paths in place of the copy's


class Launcher:
    """A context manager that owns the processes of bots. It touches no other child of the calling program."""

    def __init__(
        self,
        settings: Settings,
        field: Sequence[Entrant] = (),
        hidden: Sequence[str] = (),
        listener: Callable[[str, str, bytes], None] | None = None,
    ) -> None:
        """Under the sandbox, a bot sees neither the others in `field` nor the paths in `hidden`.

        `listener` is given a bot's name, and then the arguments of a `bot_process.Listener`.
        """
        self.settings = settings
        self.suspender = Suspender(one_at_a_time=settings.sandbox)
        self._listener = listener
        self._sandbox = open_sandbox() if settings.sandbox else None
        self._paths = None
        if settings.sandbox:
            stores = map(Store, {None, *(bot.copy.store for bot in field if bot.copy)})
            hidden = [*hidden, *(str(store.root) for store in stores)]
            self._paths = VisiblePaths(field, hidden, settings.fair_play)
        self._workspaces = Workspaces(settings.sandbox)
        self._placed: dict[str, _Placed | BrokenBot] = {}
        self._watchdog = Watchdog() if settings.sandbox or settings.memory_mb else None
        self._live: set[BotProcess] = set()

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
            self._workspaces.close()

    def seat(self, entrant: Entrant) -> BotSeat:
        """Return a seat for the bot. Its process starts when its first game begins."""
        return BotSeat(entrant, self)

    def build(self, entrant: Entrant, on_output: Callable[[str], None] | None = None) -> None:
        """Build the bot's copy unless that was done before, and check that its program exists.

        `on_output` is given the build's output, or that of the earlier build. Raises BrokenBot.
        """
        placed, to_origin = self._place(entrant, on_output)
        if problem := why_not_runnable(placed.command[0], is_tool=placed.kind == "folder", env=placed.env):
            lines = [to_origin(problem), *self._copy_hints(problem)] if to_origin else [problem]
            raise BrokenBot(entrant.name, "\n".join(lines))

    def warnings(self) -> Iterable[str]:
        """Return a warning for each bot that has written into its copy."""
        return self._workspaces.warnings()

    def greet(self, entrant: Entrant) -> Greeting:
        """Build the bot, shake hands with it and return its answer. Raise BrokenBot if that fails."""
        process, greeting = self._start_and_greet(entrant)
        self.retire([process])
        return greeting

    def prepare(self, entrant: Entrant) -> Prepared:
        """Do as `greet`, check the bot's options, and return what a run needs to know of it."""
        process, greeting = self._start_and_greet(entrant)
        is_unchecked = not self._sandbox and entrant.kind != "builtin"
        warnings = [_BACKGROUND_WARNING] if is_unchecked and has_background_job(process.child) else []
        self.retire([process])
        warnings += _option_warnings(entrant, greeting)
        declared = {name: greeting.options.get(name.lower()) for name in entrant.options}
        buttons = [name for name, option in declared.items() if option and option.kind == "button"]
        return Prepared(greeting.name, greeting.author, warnings, buttons)

    def start(self, entrant: Entrant) -> BotProcess:
        """Return a new process of the bot, not yet spoken to. Raise Fault if it cannot be started."""
        try:
            placed, to_origin = self._place(entrant)
            child = self._spawn(placed)
        except BrokenBot as broken:
            raise Fault("crash", f"It could not be started. {broken.why.splitlines()[0]}") from None
        except OSError as error:
            if system.is_out_of_resources(error):
                raise  # the machine's fault, and so nobody's forfeit
            raise Fault("crash", f"It could not be started: {_os_problem(error)}") from None
        except UnicodeError:
            raise Fault(
                "crash", "This locale cannot encode its command or `env`. Set PYTHONUTF8=1."
            ) from None
        listener = self._listener and partial(self._listener, entrant.name)
        process = BotProcess(child, self.settings.ready_timeout_ms, listener, to_origin)
        self._live.add(process)
        self.suspender.wake(process)
        return process

    def wake_only(self, process: BotProcess) -> None:
        """Let this bot run. Under the sandbox, that suspends the one that ran before it."""
        self.suspender.wake(process)

    def dismiss(self, process: BotProcess, fault: Fault) -> str:
        """End a process at once, add to `fault` what can be learnt from it, and return its stderr."""
        if isinstance(fault, NoAnswer) and process.seems_unflushed(fault.keyword):
            fault.message += " It is waiting for input. If it printed one, flush stdout after each line."
        stderr = process.take_stderr()
        fault.stderr = stderr[-_FORFEIT_STDERR_CHARS:]
        if verdict := self._end(process):
            fault.reason, fault.message = "crash", f"It {verdict}."
        elif process.to_origin:
            fault.message = " ".join([fault.message, *self._copy_hints(fault.stderr)])
        return stderr

    def retire(self, processes: Sequence[BotProcess]) -> None:
        """Send `quit`, and end whatever is left when the time for that is up."""
        for process in processes:
            self.suspender.release(process)
            process.ask_to_quit()
        deadline = time.monotonic() + self.settings.quit_timeout_ms / 1000
        for process in processes:
            process.exit_status(max(0, deadline - time.monotonic()))
            self._end(process)

    def _start_and_greet(self, entrant: Entrant) -> tuple[BotProcess, Greeting]:
        self.build(entrant)
        process = None
        try:
            process = self.start(entrant)
            return process, shake_hands(process, self.settings.start_timeout_ms)
        except Fault as fault:
            if process:
                self.dismiss(process, fault)
            why = [explain(fault.message, fault.line, (), fault.stderr), start_hint(entrant)]
            why += self._sandbox_hints(entrant)
            raise BrokenBot(entrant.name, "\n".join(filter(None, why))) from None

    def _place(self, entrant: Entrant, on_output: Callable[[str], None] | None = None) -> _Placed:
        """Return the bot as it is started. A folder bot is copied and built the first time."""
        if entrant.kind != "folder":
            return _Placed(entrant)
        key = repr((entrant.name, entrant.folder, entrant.copy, entrant.env))
        if key not in self._placed:
            try:
                workspace = self._workspaces.of(with_copy(entrant, self.settings.sandbox))
                earlier_output = workspace.make(partial(self._run_build, workspace, on_output))
                self._placed[key] = _Placed(workspace.placed(), workspace.to_origin)
                if on_output and earlier_output:
                    on_output(earlier_output)
            except BrokenBot as broken:
                self._placed[key] = broken
            except InputError as error:
                self._placed[key] = BrokenBot(entrant.name, str(error))
        if isinstance(placed := self._placed[key], BrokenBot):
            raise placed.with_traceback(None)
        return placed

    def _run_build(self, workspace: Workspace, on_output: Callable[[str], None] | None, bot: Entrant) -> str:
        """Build a bot in its copy, and return the output. Raise BrokenBot."""
        if problem := why_not_runnable(bot.build[0], is_tool=True, env=bot.env):
            raise BrokenBot(bot.name, workspace.to_origin(f"It cannot be built. {problem}"))
        output = []

        def keep(lines: str) -> None:
            output.append(printable_lines(workspace.to_origin(lines)) + "\n")
            if on_output:
                on_output(output[-1])

        try:
            child = self._spawn(bot, building=True)
        except OSError as error:
            raise BrokenBot(bot.name, f"It could not be built: {_os_problem(error)}") from None
        failure = follow_build(child, Path(bot.folder or ""), self.settings, keep)
        failure, log = (self._watchdog and self._watchdog.release(child)) or failure, "".join(output)
        if failure:
            command = shorten(printable(workspace.to_origin(" ".join(bot.build))), 400)
            lines = [f"Its build, `{command}`, {failure}:", log.rstrip(), shell_advice("build", bot.build)]
            raise BrokenBot(bot.name, "\n".join(filter(None, [*lines, *self._copy_hints(log)])))
        return log

    def _end(self, process: BotProcess) -> str | None:
        """End a process. If the watchdog had killed it, return why."""
        process.child.end()
        self.suspender.release(process)
        self._live.discard(process)
        return self._watchdog.release(process.child) if self._watchdog else None

    def _spawn(self, entrant: Entrant, building: bool = False) -> Child:
        command = entrant.build if building else entrant.command
        stderr = subprocess.STDOUT if building else subprocess.PIPE
        if self._sandbox and self._paths:
            child = self._sandbox.spawn(command, self._paths.confinement(entrant, building), stderr)
        else:
            child = spawn(command, {**os.environ, **entrant.env}, entrant.folder, stderr=stderr)
        if self._watchdog:
            build_memory_mb = self.settings.build_memory_mb if self._sandbox else None
            self._watchdog.watch(child, build_memory_mb if building else self.settings.memory_mb)
        return child

    def _copy_hints(self, output: str) -> list[str]:
        """Return advice for a folder bot that seems to lack a file. A confined one could not follow it."""
        lacks_file = _FILE_TROUBLE.search(output) and "PATH" not in output
        return [_COPY_HINT] if lacks_file and not self._sandbox else []

    def _sandbox_hints(self, entrant: Entrant) -> Iterable[str]:
        """Yield what the sandbox may have to do with a bot's failure to start."""
        for path in entrant.readable if self._sandbox else ():
            if not os.path.exists(path):
                yield printable(f"Its `readable` path {path} does not exist, so the sandbox cannot show it.")
        if self._sandbox and entrant.kind == "command":
            yield "In the sandbox it sees only its script's folder. If it needs more, give it a bot.toml."
        if self._sandbox and self.settings.fair_play and entrant.kind != "builtin":
            yield "Under fair play it cannot use the built-in opponents, `analysis` or `envs`."


def _os_problem(error: OSError) -> str:
    return printable(f"{str(error.strerror).rstrip('.')}{f' ({error.filename})' if error.filename else ''}.")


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
        fix = greeting.why_undeclared(name, offered, "It declares none.")
        problem = printable(f"It does not declare the option '{name}'. {fix}")
        # A bot of the user's own may take an option without declaring it.
        if entrant.kind == "builtin":
            raise BrokenBot(entrant.name, problem)
        yield problem
