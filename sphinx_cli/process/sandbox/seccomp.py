"""A system-call filter that keeps all of a confined bot's processes in one process group.

One signal to that group then suspends or ends them all, with no race against a process that forks.
`setsid` and `setpgid` report success and do nothing, so honest programs are not affected.
"""

import platform
import struct

from sphinx_cli.errors import InputError

# By machine: the audit number of its instruction set, and the numbers of `setpgid` and `setsid`.
_MACHINES = {
    "x86_64": (0xC000003E, 109, 112),
    "aarch64": (0xC00000B7, 154, 157),
    "riscv64": (0xC00000F3, 154, 157),
}
_LOAD, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_ALLOW, _PRETEND_SUCCESS, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_X32_CALLS = 0x40000000


def stay_in_group_filter() -> bytes:
    """Return the filter as a BPF program. Raise InputError on a processor whose call numbers are unknown."""
    if platform.machine() not in _MACHINES:
        raise InputError(f"The sandbox works on {', '.join(_MACHINES)}, not on {platform.machine()}.")
    architecture, setpgid, setsid = _MACHINES[platform.machine()]
    program = [  # operation, instructions skipped if true, and if false, operand
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_JUMP_IF_EQUAL, 0, 6, architecture),
        (_LOAD, 0, 0, _NUMBER_OFFSET),
        (_JUMP_IF_AT_LEAST, 4, 0, _X32_CALLS),
        (_JUMP_IF_EQUAL, 2, 0, setpgid),
        (_JUMP_IF_EQUAL, 1, 0, setsid),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _PRETEND_SUCCESS),
        (_RETURN, 0, 0, _KILL),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)
