"""All that depends on the operating system, but for the sandbox. POSIX is assumed; Linux adds safeguards."""

import errno
import fcntl
import os
import resource
import shlex
import signal
import sys
import termios
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

IS_LINUX = sys.platform == "linux"
IS_WINDOWS = sys.platform == "win32"
OUT_OF_RESOURCES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN)

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def cores() -> int:
    """The cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def pinned(count: int) -> Iterator[bool]:
    """Keep this process, and the children that it starts, on `count` cores. False if the system cannot."""
    if sys.platform == "linux":
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(allowed)[:count])
        try:
            yield True
        finally:
            os.sched_setaffinity(0, allowed)
    else:
        yield False


def interrupt_on_termination() -> None:
    """Make a request to terminate, or a closed terminal, raise KeyboardInterrupt as Ctrl-C does."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.default_int_handler)


def quote_command(words: Iterable[object]) -> str:
    """Return a command line that the user can paste into this system's shell."""
    return shlex.join(map(str, words))


def try_lock(descriptor: int) -> bool:
    """The lock goes with the process, so a runner that was killed leaves none behind."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def wait_for_lock(descriptor: int) -> None:
    fcntl.flock(descriptor, fcntl.LOCK_EX)


def duplicate_above(descriptor: int, lowest: int) -> int:
    return fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, lowest)


def allow_open_files(needed: int) -> int:
    """Raise the limit on open files towards `needed`, and return the limit now in force."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return needed
    allowed = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed


def forbid_core_dumps() -> None:
    """A bot that crashes in every game must not fill the disk."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def unread_bytes(pipe_input: int) -> int | None:
    """How much of what was written to a pipe its reader has yet to take; None if the system cannot say."""
    if not IS_LINUX:
        return None
    count = array("i", [0])
    fcntl.ioctl(pipe_input, termios.FIONREAD, count)
    return count[0]


def adopt_orphans() -> None:
    """Become the parent of descendants whose own parent dies, so that they can be found and reaped."""
    if IS_LINUX:
        _prctl()(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def exited_child() -> int | None:
    """The id of a child that waits to be reaped, which this does not do."""
    if sys.platform == "linux":
        with suppress(ChildProcessError):
            if found := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                return found.si_pid
    return None


def die_with_parent() -> Callable[[], object] | None:
    """A `preexec_fn` that has the kernel kill the child when its parent dies, however that happens."""
    return partial(_prctl(), _PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0) if IS_LINUX else None


def prefer_for_oom_kill(pid: int) -> None:
    """If the machine runs out of memory, the kernel is to kill this process before the referee."""
    with suppress(OSError):
        Path(f"/proc/{pid}/oom_score_adj").write_text("1000")


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    try:
        return f"was killed by {signal.Signals(-status).name}"
    except ValueError:
        return f"was killed by signal {-status}"


def user_folder(kind: str) -> Path:
    """Where Sphinx keeps a user's `cache` or `state`, by the XDG convention."""
    default = {"cache": ".cache", "state": ".local/state"}[kind]
    return Path(os.environ.get(f"XDG_{kind.upper()}_HOME") or Path.home() / default) / "sphinx-referee"


@cache
def _prctl() -> Callable[..., int]:
    import ctypes

    return ctypes.CDLL(None).prctl
