"""The functions of `process.system`, on POSIX."""

import errno
import os
import resource
import select
import shlex
import signal
import sys
import termios
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

# By version of Linux's control groups, which set CPU quotas:
# the folder under /sys/fs/cgroup, which is also the controller's name, and the quota's files.
_VERSIONS = (("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]))
_TERMINATION_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
# Beside a busy bot, such a process gets a tenth of a core: enough to answer, and too little to slow the bot.
_NICENESS = 10


def cores() -> int:
    """Return how many cores this process may keep busy, within a container's CPU quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    allowed = len(os.sched_getaffinity(0))
    return min(allowed, cores_in_quota() or allowed)


def allow_open_files(needed: int) -> int:
    """Raise the limit on open files towards `needed`, and return how many of those are now allowed."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return needed
    allowed = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed


def is_out_of_resources(error: OSError) -> bool:
    """Return whether a program failed to start through the machine's fault, and not its own."""
    return error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN)


def describe_exit(status: int) -> str:
    """Return how a process ended, in words that follow "it"."""
    if status >= 0:
        return f"exited with status {status}"
    try:
        return f"was killed by {signal.Signals(-status).name}"
    except ValueError:
        return f"was killed by signal {-status}"


def is_shutdown_status(status: int) -> bool:
    """Return whether a process ended in a way that may be about to end this process too."""
    return -status in (*_TERMINATION_SIGNALS, signal.SIGINT, signal.SIGKILL)


def interrupt_on_termination() -> None:
    """Make a request to terminate, or a closed terminal, raise KeyboardInterrupt as Ctrl-C does."""
    for number in _TERMINATION_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.default_int_handler)


def on_termination(handler: Callable[[], object]) -> None:
    """Call `handler` at Ctrl-C, at a request to terminate, and when the terminal closes."""
    for number in (signal.SIGINT, *_TERMINATION_SIGNALS):
        signal.signal(number, lambda *_: handler())


def start_session() -> None:
    """Leave the parent's session where the system shares out the processor by session, as Linux may."""
    if sys.platform == "linux":
        os.setsid()


def lower_priority() -> None:
    """Make this process give way to bots. Call `start_session` first."""
    os.nice(max(0, _NICENESS - os.nice(0)))
    # Linux may divide the processor between sessions first, and each bot has its own: see sched(7).
    with suppress(OSError):  # a kernel that does not has no such file
        Path("/proc/self/autogroup").write_text(str(_NICENESS))


def link_folder(link: Path, target: Path) -> None:
    """Make `link` lead to a folder."""
    link.symlink_to(target)


def discard_typed_input() -> None:
    """Drop what was typed at the terminal and not yet read. Do nothing if stdin is not a terminal."""
    with suppress(termios.error):
        termios.tcflush(0, termios.TCIFLUSH)


def quote_command(words: Iterable[object]) -> str:
    """Return a command line that the user can paste into this system's shell."""
    return shlex.join(map(str, words))


def poll_function(descriptor: int) -> Callable[[int], object]:
    """Return the cheapest call that waits up to some milliseconds until a pipe can be read."""
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return poller.poll


def cores_in_quota(root: Path = Path("/")) -> int | None:
    """Return the whole cores in this process's tightest quota (at least 1), or None if it has none.

    A part of a core is left out, because a process that passes its quota is paused on a bot's clock.
    """
    groups, quotas = _own_groups(root), []
    for controller, names in _VERSIONS:
        group = groups.get(controller, Path())
        # A group's parents limit it too. In a container, the top folder is the container's own group.
        for folder in (root / "sys/fs/cgroup" / controller / path for path in (group, *group.parents)):
            try:
                quota, period = (int(word) for name in names for word in (folder / name).read_bytes().split())
            except (OSError, ValueError):  # no such group, or the quota "max"
                continue
            quotas += [quota // period] if quota > 0 else []
    return max(1, min(quotas)) if quotas else None


def _own_groups(root: Path) -> dict[str, Path]:
    """Return the relative path of this process's group, by controller."""
    try:
        lines = (root / "proc/self/cgroup").read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return {}
    entries = (line.split(":", 2) for line in lines)
    return {name: Path(path.lstrip("/")) for _id, names, path in entries for name in names.split(",")}
