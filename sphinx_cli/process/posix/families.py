"""Finds, kills and reaps a family: a child of this process, with all that it starts in turn.

A process belongs to a family if it is in the leader's session, carries the leader's mark, or has a parent
in the family. Which children we have is a fact about the whole process, so the register is module state.
"""

import os
import secrets
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NoReturn

import psutil

from sphinx_cli.process.posix.kernel import KERNEL

_ID_BITS = 31
_STRANGERS_TRUSTED_SECONDS = 1  # after that, a stranger's process id may have gone to one of ours
_DYING_SECONDS = 2  # the longest wait for killed processes to go

_lock = threading.RLock()
_families: set["Family"] = set()  # until they are ended


class Family:
    """A leader that has a session of its own, and its descendants."""

    def __init__(self, start: Callable[[int], "subprocess.Popen[bytes]"]) -> None:
        """`start` is given the mark, and starts the leader.

        A mark holds the id of this family and of the one that this process is in. So a runner can find
        the bots of a worker that has died.
        """
        self.id = secrets.randbits(_ID_BITS) or 1
        own_id = KERNEL.read_mark(os.getpid()) % (1 << _ID_BITS)
        with _lock:
            self.leader = start(own_id << _ID_BITS | self.id)
            _families.add(self)

    def leads(self, session: int) -> bool:
        """Return whether a session is this family's. Once the leader is reaped, its id can be reused."""
        return session == self.leader.pid and (
            self.leader.returncode is None or not psutil.pid_exists(session)
        )

    def kill(self) -> None:
        """Kill its processes without waiting for them."""
        with _lock:
            if self in _families:
                members = members_of([self])[self]
                if self.leads(self.leader.pid):
                    signal_group(self.leader.pid, signal.SIGKILL)
                _kill(members)

    def end(self) -> None:
        """Kill its processes, and wait until they are gone."""
        with _lock:
            if self not in _families:
                return
            self.kill()
            self.leader.wait()
            _kill_until_gone(self)
            _families.remove(self)


class _Census:
    """Knows the family of each process. It looks closely only at those that are new since the last time."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[psutil.Process, Family | None] | None] = {}  # None for a stranger
        self._taken = 0.0

    def take(self) -> list[tuple[psutil.Process, Family | None]]:
        """Return our descendants with their families. An adopted process that no family claims has None."""
        pids, known = KERNEL.possible_descendants(), self._known
        if time.monotonic() - self._taken > _STRANGERS_TRUSTED_SECONDS:
            known = {pid: entry for pid, entry in known.items() if entry and entry[0].is_running()}
        self._known = {pid: known[pid] for pid in pids if pid in known}
        self._taken = time.monotonic()
        return [entry for pid in pids if (entry := self._look_up(pid))]

    def _look_up(self, pid: int) -> tuple[psutil.Process, Family | None] | None:
        if pid not in self._known:
            self._known[pid] = None
            with suppress(psutil.Error, OSError):
                if pid > 1 and (session := os.getsid(pid)) != os.getsid(0):
                    process = psutil.Process(pid)
                    family = _claimant(pid, session) or self._family_of(process.ppid())
                    if family or KERNEL.is_adopting:
                        self._known[pid] = process, family
        return self._known[pid]

    def _family_of(self, pid: int) -> Family | None:
        entry = self._look_up(pid)
        return entry[1] if entry else None


_census = _Census()


def members_of(families: Iterable[Family]) -> dict[Family, list[psutil.Process]]:
    """Return each family's processes, including those that have exited and are not yet reaped."""
    members: dict[Family, list[psutil.Process]] = {family: [] for family in families}
    with _lock:
        for process, family in _census.take():
            if family in members:
                members[family].append(process)
    return members


def signal_group(group: int, number: signal.Signals) -> None:
    """Send a signal to a process group, if it still exists."""
    # macOS answers EPERM for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def end_all_and_exit(status: int) -> NoReturn:
    """Kill every child with its descendants, and exit at once. Any thread may call this."""
    _lock.acquire()  # never released, so that nothing can be started meanwhile
    for family in _families:
        family.kill()
    _kill_until_gone(*_families)
    os._exit(status)


def reap_orphans() -> None:
    """Free the process ids of adopted processes that have exited."""
    with _lock:
        if not (KERNEL.is_adopting and KERNEL.has_exited_child()):
            return
        leaders = {family.leader.pid for family in _families if family.leader.poll() is None}
        for pid in set(KERNEL.possible_descendants()) - leaders:
            with suppress(ProcessLookupError, ChildProcessError):
                # One in our own session was not started here, so someone else will ask for its status.
                if os.getsid(pid) != os.getsid(0):
                    os.waitpid(pid, os.WNOHANG)


def _claimant(pid: int, session: int) -> Family | None:
    ids = divmod(KERNEL.read_mark(pid), 1 << _ID_BITS)
    return next((family for family in _families if family.id in ids or family.leads(session)), None)


def _kill_until_gone(*families: Family) -> None:
    """A process can fork just before it is killed, so this repeats. Unclaimed adopted ones go too."""
    deadline = time.monotonic() + _DYING_SECONDS
    while time.monotonic() < deadline:
        reap_orphans()
        left = [process for process, family in _census.take() if family is None or family in families]
        _kill(left)
        # Without adoption, another process reaps the zombies, or fails to.
        if not left or not (KERNEL.is_adopting or any(map(_is_alive, left))):
            return
        time.sleep(0.001)


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
