"""A child process on Windows: overlapped pipes, and a job object for all that it starts."""

import os
import subprocess
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import NoReturn

import psutil

from sphinx_cli.process.child import Child
from sphinx_cli.process.windows.job import Job
from sphinx_cli.process.windows.machine import quote_command
from sphinx_cli.process.windows.pipes import Reader, Writer, is_set, wait_for_any

DESCRIPTORS_PER_CHILD = 3

_CREATE_SUSPENDED = 4
_DYING_SECONDS = 2  # the longest wait for killed processes to go, and so to release their files
# The protocol is UTF-8, but on a pipe Python would use the system's code page.
_DEFAULT_VARIABLES = {"PYTHONIOENCODING": "utf-8"}


class _WindowsChild(Child):
    """See `Child` for what each method does."""

    def __init__(
        self, popen: "subprocess.Popen[bytes]", job: Job, stdin: Writer, stdout: Reader, stderr: Reader | None
    ) -> None:
        super().__init__(popen)
        self._job: Job | None = job  # None once it is ended
        self._job_lock = threading.Lock()
        self._stdin, self._stdout, self._stderr = stdin, stdout, stderr
        self._is_closing_input = False
        self._suspended: list[psutil.Process] = []

    def send(self, data: bytes) -> None:
        self.unsent += data
        self.unsent = self.unsent[self._stdin.write(self.unsent) :]
        self.input_broken = self._stdin.is_broken and bool(self.unsent)
        # Closing drops what is unread, so it waits until nothing is.
        if self._is_closing_input and not self._stdin.unread_bytes():
            self._stdin.close()

    def exchange(self, data: bytes, wait_ms: int) -> bytes:
        self.send(data)
        if self.unsent:
            return b""
        wait_for_any(self._events(), wait_ms)
        return self._stdout.take()

    def receive(self, wait_ms: int, read_output: bool = True) -> tuple[bytes, bytes]:
        wait_for_any(self._events(), wait_ms)
        self.send(b"")
        output = self._stdout.take() if read_output else b""
        self.output_ended = self._stdout.has_ended and not output
        return output, self.read_stderr()

    def read_stderr(self) -> bytes:
        return self._stderr.take() if self._stderr else b""

    def has_unread_input(self) -> bool:
        return bool(self._stdin.unread_bytes() or self._stdin.is_broken or self.unsent)

    def close_input(self) -> None:
        self._is_closing_input = True
        self.send(b"")

    def exit_status(self, wait_seconds: float = 0) -> int | None:
        deadline = time.monotonic() + wait_seconds
        while self._is_closing_input and not self._stdin.is_closed and time.monotonic() < deadline:
            wait_for_any(self._stdin.events(), 1)
            self.send(b"")
        return super().exit_status(max(0, deadline - time.monotonic()))

    def suspend(self) -> None:
        if not self._suspended:
            self._suspended = self._processes()
            for process in self._suspended:
                with suppress(psutil.Error, OSError):
                    process.suspend()

    def resume(self) -> None:
        while self._suspended:
            with suppress(psutil.Error, OSError):
                self._suspended.pop().resume()

    def kill(self) -> None:
        with self._job_lock:
            if self._job:
                self._job.kill()

    def end(self) -> None:
        with self._job_lock:
            job, self._job = self._job, None
        if job is None:
            return
        job.kill()
        self._popen.wait()
        deadline = time.monotonic() + _DYING_SECONDS
        while job.pids() and time.monotonic() < deadline:
            time.sleep(0.001)
        job.close()
        self._suspended = []
        self._stdin.close()
        for reader in filter(None, (self._stdout, self._stderr)):
            reader.close()

    def _processes(self) -> list[psutil.Process]:
        with self._job_lock:
            pids = self._job.pids() if self._job else []
        found = []
        for pid in pids:
            with suppress(psutil.Error):
                found.append(psutil.Process(pid))
        return found

    def _events(self) -> list[int]:
        """Return the events that mean work for `receive`."""
        events = self._stdout.events() + (self._stderr.events() if self._stderr else [])
        return events + (self._stdin.events() if self.unsent or self._is_closing_input else [])

    def _has_work(self) -> bool:
        return self._stdout.has_ended or any(map(is_set, self._events()))


def spawn(
    command: Sequence[str], env: Mapping[str, str], cwd: str | None, stderr: int | None, is_worker: bool
) -> Child:
    """Start a child in a job of its own, and return it. `children.spawn` describes the arguments.

    Jobs nest, so a worker needs no special care: its bots end with it.
    """
    with ExitStack() as child_ends, ExitStack() as on_failure:
        job = Job()
        on_failure.callback(job.close)
        stdin, stdout, errors = Writer(), Reader(), Reader() if stderr == subprocess.PIPE else None
        pipes: list[Reader | Writer | None] = [stdin, stdout, errors]
        for pipe in filter(None, pipes):
            child_ends.callback(os.close, pipe.child_end)
            on_failure.callback(pipe.close)
        popen = subprocess.Popen(
            _command_line(command),
            env={**_DEFAULT_VARIABLES, **{name.upper(): value for name, value in env.items()}},
            cwd=cwd,
            stdin=stdin.child_end,
            stdout=stdout.child_end,
            stderr=errors.child_end if errors else stderr,
            # Suspended, so that it can start nothing before it is in the job.
            creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        on_failure.callback(popen.kill)
        job.add(popen.pid)
        psutil.Process(popen.pid).resume()
        on_failure.pop_all()
    return _WindowsChild(popen, job, stdin, stdout, errors)


def _command_line(command: Sequence[str]) -> str:
    """Windows hands a batch file to cmd, for which signs such as `&` need quotes too."""
    is_batch_file = command[0].lower().endswith((".bat", ".cmd"))
    return quote_command(command) if is_batch_file else subprocess.list2cmdline(command)


def processes_of(children: Collection[Child]) -> dict[Child, list[psutil.Process]]:
    """Return each child's process and its descendants, even detached ones. Any thread may call this."""
    return {child: child._processes() for child in children if isinstance(child, _WindowsChild)}


def wait_for_output(children: Collection[Child], wait_ms: int) -> list[Child]:
    """Wait until `receive` has work to do for any of the children, and return those."""
    ours = [child for child in children if isinstance(child, _WindowsChild)]
    if not any(child._has_work() for child in ours):
        wait_for_any([event for child in ours for event in child._events()], wait_ms)
    return [child for child in ours if child._has_work()]


def adopt_orphans() -> None:
    """Do nothing, because no descendant can leave its job."""


def reap_orphans() -> None:
    """Do nothing, because Windows has no zombies."""


def end_all_and_exit(status: int) -> NoReturn:
    """Exit at once. That closes every job, which kills its processes. Any thread may call this."""
    os._exit(status)
