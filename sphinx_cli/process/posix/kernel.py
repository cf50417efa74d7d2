"""What the back end needs of a kernel: once with POSIX alone, as on macOS, and once with Linux's additions.

Set SPHINX_PORTABLE_POSIX=1 to use the first on Linux too. That is how it is tested.
"""

import ctypes
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path

import psutil

_MARK_VARIABLE = "SPHINX_PROCESS"
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_RLIMIT_LOCKS = 10


class PortableKernel:
    """Uses only what every POSIX system has.

    A mark is a number that a process passes on to all that it starts. It tells whose a daemon is.
    """

    counts_unread_at_write_end = False  # whether FIONREAD works on the end of a pipe that is written to
    is_adopting = False  # whether orphaned descendants become children of this process

    def marking_variables(self, mark: int) -> dict[str, str]:
        """Return what to add to the environment of a child that is to carry `mark`."""
        return {_MARK_VARIABLE: str(mark)}

    def prepare_child(self, mark: int, is_worker: bool) -> None:
        """Set up a new child. This runs in the child, between fork and exec, so it must take no lock."""
        # A bot that crashes in every game must not fill the disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def read_mark(self, pid: int) -> int:
        """Return the mark that a process carries, or 0."""
        with suppress(psutil.Error, OSError, ValueError, SystemError):  # the last comes from psutil on macOS
            return int(psutil.Process(pid).environ().get(_MARK_VARIABLE, 0))
        return 0

    def adopt_orphans(self) -> None:
        """Become the parent of descendants whose own parent dies, if the kernel allows that."""

    def possible_descendants(self) -> list[int]:
        """Return process ids that include all of this process's descendants, even detached ones."""
        return psutil.pids()

    def has_exited_child(self) -> bool:
        """Return whether a child waits to be reaped. Used only when adopting."""
        return False

    def is_computing(self, pid: int) -> bool:
        """Return whether a process's main thread is known to be running or waiting for the disk."""
        return False


class LinuxKernel(PortableKernel):
    """Adds adoption, death with the parent, and a mark that survives a cleared environment.

    The mark is kept as the soft limit on file locks, which Linux has not enforced since version 2.4.
    """

    counts_unread_at_write_end = True

    def __init__(self) -> None:
        self._prctl: Callable[..., int] = ctypes.CDLL(None).prctl
        self._lists_children = Path(f"/proc/self/task/{os.getpid()}/children").exists()

    def marking_variables(self, mark: int) -> dict[str, str]:
        """Return no variables, because `prepare_child` sets the mark."""
        return {}

    def prepare_child(self, mark: int, is_worker: bool) -> None:
        """Also mark the child. Unless it is a worker, have it die with its parent, or first for memory."""
        super().prepare_child(mark, is_worker)
        with suppress(ValueError):  # a lower hard limit
            resource.setrlimit(_RLIMIT_LOCKS, (mark, resource.RLIM_INFINITY))
        if not is_worker:
            self._prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
            with suppress(OSError):
                Path("/proc/self/oom_score_adj").write_bytes(b"1000")

    def read_mark(self, pid: int) -> int:
        """Return the mark that a process carries, or 0."""
        with suppress(OSError):
            return max(0, resource.prlimit(pid, _RLIMIT_LOCKS)[0])
        return 0

    def adopt_orphans(self) -> None:
        """Become the parent of descendants whose own parent dies."""
        self.is_adopting = self._prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0

    def possible_descendants(self) -> list[int]:
        """Return exactly the descendants when adopting, because then none can leave the tree."""
        if not self.is_adopting:
            return super().possible_descendants()
        if not self._lists_children:  # a kernel that was built without CONFIG_PROC_CHILDREN
            return [process.pid for process in psutil.Process().children(recursive=True)]
        found = list(_children_of(os.getpid()))
        for pid in found:
            found += _children_of(pid)
        return found

    def has_exited_child(self) -> bool:
        """Return whether a child waits to be reaped."""
        with suppress(ChildProcessError):
            return os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
        return False

    def is_computing(self, pid: int) -> bool:
        """Return whether a process's main thread is running or waiting for the disk."""
        with suppress(psutil.Error):
            return psutil.Process(pid).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        return False


def _children_of(pid: int) -> Iterator[int]:
    with suppress(OSError):  # it has just exited
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208 (pathlib would double the time)
            with suppress(OSError), FileIO(f"/proc/{pid}/task/{thread}/children") as children:
                yield from map(int, children.readall().split())


KERNEL = (
    LinuxKernel()
    if sys.platform == "linux" and not os.environ.get("SPHINX_PORTABLE_POSIX")
    else PortableKernel()
)
