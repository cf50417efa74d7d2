"""Job objects, with which Windows keeps track of a process and all that it starts."""

import ctypes
from ctypes import wintypes

from sphinx_cli import limits

_PROCESS_ID_LIST, _EXTENDED_LIMITS = 3, 9  # classes of information about a job
_DIE_ON_UNHANDLED_EXCEPTION = 0x400  # so that a crash opens no dialog box
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x101  # the access to a process that assigning it needs

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = wintypes.HANDLE
_kernel32.OpenProcess.restype = wintypes.HANDLE


class _BasicLimits(ctypes.Structure):
    """JOBOBJECT_BASIC_LIMIT_INFORMATION."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_limits", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority_classes", wintypes.DWORD * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (("basic", _BasicLimits), ("io", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))


class _ProcessIds(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST, with room to see that a bot has passed its limit."""

    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("ids", ctypes.c_size_t * (4 * limits.BOT_PROCESSES)),
    )


class Job:
    """No process can leave a job. Windows kills them all when this process ends, however that happens."""

    def __init__(self) -> None:
        self._handle = wintypes.HANDLE(_checked(_kernel32.CreateJobObjectW(None, None)))
        wanted = _ExtendedLimits(_BasicLimits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION))
        size = ctypes.sizeof(wanted)
        _checked(
            _kernel32.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, ctypes.byref(wanted), size)
        )

    def add(self, pid: int) -> None:
        """Put a process in the job. What it starts from now on is in the job too."""
        process = wintypes.HANDLE(_checked(_kernel32.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)))
        try:
            _checked(_kernel32.AssignProcessToJobObject(self._handle, process))
        finally:
            _kernel32.CloseHandle(process)

    def pids(self) -> list[int]:
        """Return the ids of the job's live processes."""
        found = _ProcessIds()
        # If there are too many, the call fails, but still lists those that fit.
        _kernel32.QueryInformationJobObject(
            self._handle, _PROCESS_ID_LIST, ctypes.byref(found), ctypes.sizeof(found), None
        )
        return list(found.ids[: found.listed])

    def kill(self) -> None:
        """Kill the job's processes, without waiting for them."""
        _kernel32.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        """Give the job back to the system. It must not be used again."""
        _kernel32.CloseHandle(self._handle)


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
