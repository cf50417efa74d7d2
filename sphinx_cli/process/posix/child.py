"""A child process on POSIX: non-blocking pipes, `poll`, and signals to process groups."""

import fcntl
import os
import select
import signal
import subprocess
import termios
import time
from array import array
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from os import read, write

import psutil

from sphinx_cli.process.child import CHUNK_BYTES, Child
from sphinx_cli.process.posix.families import Family, end_all_and_exit, members_of, reap_orphans, signal_group
from sphinx_cli.process.posix.kernel import KERNEL
from sphinx_cli.process.posix.lasting_thread import call_in_lasting_thread

__all__ = [
    "DESCRIPTORS_PER_CHILD",
    "adopt_orphans",
    "end_all_and_exit",
    "processes_of",
    "reap_orphans",
    "spawn",
    "wait_for_output",
]

DESCRIPTORS_PER_CHILD = 3 if KERNEL.counts_unread_at_write_end else 4

_SHELL_SIGNAL_BASE = 128  # a shell adds the number of the signal that killed its command
_QUICK_CHUNK_BYTES = 400  # small enough for Python's own allocator
_GROUPS_TRUSTED_SECONDS = 0.1  # looking for new process groups costs more than an instant bot's question


class _PosixChild(Child):
    """See `Child` for what each method does."""

    def __init__(self, family: Family, stdin: int, stdin_read_end: int | None, is_wrapped: bool) -> None:
        """`stdin_read_end` is kept where only that end of a pipe tells how much is unread."""
        super().__init__(popen := family.leader)
        assert popen.stdout
        self._family = family
        self._is_wrapped = is_wrapped
        self._stdin, self._stdin_read_end = stdin, stdin_read_end  # -1 and None once they are closed
        self._stdout = popen.stdout.fileno()
        self._stderr = popen.stderr.fileno() if popen.stderr else None  # None once it has ended
        self._poller = select.poll()
        os.set_blocking(stdin, False)
        for descriptor in filter(None, (self._stdout, self._stderr)):
            os.set_blocking(descriptor, False)
            self._poller.register(descriptor, select.POLLIN)
        self._only_output = [(self._stdout, select.POLLIN)]
        self._groups = {self.pid}
        self._groups_found = -_GROUPS_TRUSTED_SECONDS
        self._suspended = False

    def send(self, data: bytes) -> None:
        self.unsent += data
        try:
            self.unsent = self.unsent[write(self._stdin, self.unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self.input_broken = True

    def exchange(self, data: bytes, wait_ms: int) -> bytes:
        try:
            written = 0 if self.unsent else write(self._stdin, data)
        except OSError:
            written = 0
        if written != len(data):
            self.unsent += data[written:]
        elif self._poller.poll(wait_ms) == self._only_output:
            return read(self._stdout, _QUICK_CHUNK_BYTES)
        return b""

    def receive(self, wait_ms: int, read_output: bool = True) -> tuple[bytes, bytes]:
        is_writing = self._is_writing()
        if is_writing:
            self._poller.register(self._stdin, select.POLLOUT)
        ready = dict(self._poller.poll(wait_ms))
        if is_writing:
            self._poller.unregister(self._stdin)
            self.send(b"")
        output = b""
        if read_output and self._stdout in ready and not (output := read(self._stdout, CHUNK_BYTES)):
            self.output_ended = True
            self._poller.unregister(self._stdout)
        return output, self.read_stderr() if self._stderr in ready else b""

    def read_stderr(self) -> bytes:
        if self._stderr is not None:
            with suppress(BlockingIOError):
                if chunk := read(self._stderr, CHUNK_BYTES):
                    return chunk
                self._poller.unregister(self._stderr)
                self._stderr = None
        return b""

    def has_unread_input(self) -> bool:
        count = array("i", [0])
        if self._stdin >= 0:
            fcntl.ioctl(self._stdin_read_end or self._stdin, termios.FIONREAD, count)
        return bool(count[0] or self.unsent)

    def close_input(self) -> None:
        descriptors, self._stdin, self._stdin_read_end = (self._stdin, self._stdin_read_end), -1, None
        for descriptor in descriptors:
            if descriptor is not None and descriptor >= 0:
                os.close(descriptor)

    def exit_status(self, wait_seconds: float = 0) -> int | None:
        status = super().exit_status(wait_seconds)
        if self._is_wrapped and status is not None and 0 < status - _SHELL_SIGNAL_BASE < signal.NSIG:
            return _SHELL_SIGNAL_BASE - status
        return status

    def is_computing(self) -> bool:
        return KERNEL.is_computing(self.pid)

    def suspend(self) -> None:
        if not self._suspended and self._popen.returncode is None:
            self._suspended = True
            if time.monotonic() - self._groups_found > _GROUPS_TRUSTED_SECONDS:
                self._find_groups()
            for group in self._groups:
                signal_group(group, signal.SIGSTOP)

    def resume(self) -> None:
        if self._suspended:
            self._suspended = False
            for group in self._groups:
                signal_group(group, signal.SIGCONT)

    def kill(self) -> None:
        self._family.kill()

    def end(self) -> None:
        self._family.end()
        self._suspended, self._stderr = False, None
        self.close_input()
        for pipe in filter(None, (self._popen.stdout, self._popen.stderr)):
            pipe.close()

    def _is_writing(self) -> bool:
        return bool(self.unsent) and not self.input_broken and self._stdin >= 0

    def _find_groups(self) -> None:
        self._groups, self._groups_found = {self.pid}, time.monotonic()
        for process in members_of([self._family])[self._family]:
            with suppress(OSError):
                self._groups.add(os.getpgid(process.pid))


def spawn(
    command: Sequence[str],
    env: Mapping[str, str],
    cwd: str | None,
    stderr: int | None,
    is_worker: bool = False,
    pass_fds: Sequence[int] = (),
    is_wrapped: bool = False,
) -> Child:
    """Start a child in a session of its own, and return it. `children.spawn` describes the arguments.

    `is_wrapped` says that the command runs another, and reports a signal that kills it as a shell does.
    """
    read_end, write_end = os.pipe()

    def start(mark: int) -> "subprocess.Popen[bytes]":
        return call_in_lasting_thread(
            lambda: subprocess.Popen(
                command,
                env={**env, **KERNEL.marking_variables(mark)},
                cwd=cwd,
                stdin=read_end,
                stdout=subprocess.PIPE,
                stderr=stderr,
                bufsize=0,
                pass_fds=pass_fds,
                start_new_session=True,
                preexec_fn=partial(KERNEL.prepare_child, mark, is_worker),
            )
        )

    try:
        family = Family(start)
    except BaseException:
        os.close(read_end)
        os.close(write_end)
        raise
    if KERNEL.counts_unread_at_write_end:
        os.close(read_end)
        return _PosixChild(family, write_end, None, is_wrapped)
    return _PosixChild(family, write_end, read_end, is_wrapped)


def adopt_orphans() -> None:
    """Take charge of all descendants, which makes them quicker to find, and impossible to lose, on Linux.

    Call this only in a process that is wholly Sphinx's. Ending any child then also kills the processes
    in other sessions that belong to no child.
    """
    KERNEL.adopt_orphans()


def processes_of(children: Collection[Child]) -> dict[Child, list[psutil.Process]]:
    """Return each child's process and its descendants, even detached ones. Any thread may call this."""
    owners = {child._family: child for child in children if isinstance(child, _PosixChild)}
    return {owners[family]: members for family, members in members_of(owners).items()}


def wait_for_output(children: Collection[Child], wait_ms: int) -> list[Child]:
    """Wait until `receive` has work to do for any of the children, and return those."""
    poller, owners = select.poll(), dict[int, Child]()
    for child in children:
        assert isinstance(child, _PosixChild)
        owners[child._stdout] = owners[child._stdin] = child
        poller.register(child._stdout, select.POLLIN)
        if child._is_writing():
            poller.register(child._stdin, select.POLLOUT)
    return list(dict.fromkeys(owners[descriptor] for descriptor, _events in poller.poll(wait_ms)))
