"""Starts children so that each, with all that it starts in turn, can be found, ended and reaped.

Who our children are is a fact about the whole process, so the register here is module state.
"""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias
from uuid import uuid4

import psutil

from sphinx_cli.process import system

Child: TypeAlias = "subprocess.Popen[bytes]"

# Inherited through fork and exec, it tells whose a process is once it has left its leader's session.
_TAG = "SPHINX_PROCESS"
_SWEEPS = 50

_lock = threading.RLock()
_children: dict[int, tuple[Child, str]] = {}  # with their tags, by process id, until they are ended
_adopting = threading.Event()


def adopt_orphans() -> None:
    """Call this only in a process that is wholly Sphinx's: `end` then kills any child that nobody claims."""
    system.adopt_orphans()
    _adopting.set()


def spawn(command: Sequence[str], env: Mapping[str, str], **options: Any) -> Child:
    """The child leads a session of its own, so that Ctrl-C at the terminal does not reach it."""
    tag = uuid4().hex
    with _lock:
        child = subprocess.Popen(
            command, env={**env, _TAG: tag}, start_new_session=True, bufsize=0, **options
        )
        _children[child.pid] = child, tag
    return child


def signal_group(leader: int, number: signal.Signals) -> None:
    # macOS answers EPERM for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def end(child: Child) -> None:
    """Kill the child and its descendants, reap them, and close its pipes."""
    with _lock:
        if _children.pop(child.pid, None) is None:
            return
        descendants = _descendants(child.pid) if child.returncode is None else []
        signal_group(child.pid, signal.SIGKILL)
        kill(descendants)
        child.wait()
        _end_strays()
    for pipe in (child.stdin, child.stdout, child.stderr):
        if pipe:
            pipe.close()


def end_all_and_exit(status: int) -> None:
    """For any thread. The lock is never released, so nothing can be started meanwhile."""
    _lock.acquire()
    descendants = _descendants(os.getpid())
    for leader in _children:
        signal_group(leader, signal.SIGKILL)
    kill(descendants)
    _children.clear()
    _end_strays()
    os._exit(status)


def reap_orphans() -> None:
    """Adopted processes that have exited hold their process ids until this is called."""
    with _lock:
        while _adopting.is_set() and (pid := system.exited_child()):
            if pid in _children and _children[pid][0].returncode is None:
                if _children[pid][0].poll() is None:
                    return  # another thread is waiting for it
                continue
            with suppress(ProcessLookupError, ChildProcessError):
                if os.getsid(pid) == os.getsid(0):
                    return  # not started here, so someone else will ask for its status
                os.waitpid(pid, 0)


def members_by_leader() -> dict[int, list[psutil.Process]]:
    """The processes that belong to each live child, itself included."""
    members: dict[int, list[psutil.Process]] = {}
    leaders: dict[int, int | None] = {}
    for process in _descendants(os.getpid()):  # parents come before their children
        with suppress(psutil.Error):
            leader = leaders[process.pid] = leaders.get(process.ppid()) or _leader_of(process)
            if leader is not None:
                members.setdefault(leader, []).append(process)
    return members


def _end_strays() -> None:
    """Killing a stray makes its children ours, so this goes on until none is left."""
    for _ in range(_SWEEPS if _adopting.is_set() else 0):
        strays = [child for child in psutil.Process().children() if _is_stray(child)]
        if not strays:
            return
        for stray in strays:
            with suppress(OSError):
                if (group := os.getpgid(stray.pid)) not in _children:
                    signal_group(group, signal.SIGKILL)
        kill(strays)
        for stray in strays:
            with suppress(ChildProcessError):
                os.waitpid(stray.pid, 0)


def _is_stray(child: psutil.Process) -> bool:
    try:
        return os.getsid(child.pid) != os.getsid(0) and _leader_of(child) is None
    except OSError:
        return False


def _leader_of(process: psutil.Process) -> int | None:
    try:
        if (session := os.getsid(process.pid)) in _children:
            return session
        tag = process.environ().get(_TAG)
    except (OSError, psutil.Error):
        return None
    return next((leader for leader, (_child, own) in list(_children.items()) if own == tag), None)


def _descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
