"""The functions of `process.system`, on Windows."""

import _winapi
import errno
import msvcrt
import re
import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

_CONTROL_C_EXIT = 0xC000013A
_CRASHES = {
    0xC0000005: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000374: "a damaged heap",
    0xC0000409: "an abort or a buffer overrun",
    _CONTROL_C_EXIT: "Ctrl-C or a closed console",
}
_NO_SYSTEM_RESOURCES, _PAGING_FILE_TOO_SMALL = 1450, 1455


def cores() -> int:
    """Return how many cores this process may keep busy."""
    import psutil  # late, because `sphinx --help` imports this module

    return len(psutil.Process().cpu_affinity())


def allow_open_files(needed: int) -> int:
    """Return `needed`, because pipes are handles here, and a process may have millions of those."""
    return needed


def is_out_of_resources(error: OSError) -> bool:
    """Return whether a program failed to start through the machine's fault, and not its own."""
    is_exhausted = error.winerror in (_NO_SYSTEM_RESOURCES, _PAGING_FILE_TOO_SMALL)
    return is_exhausted or error.errno in (errno.EMFILE, errno.ENOMEM, errno.EAGAIN)


def describe_exit(status: int) -> str:
    """Return how a process ended, in words that follow "it"."""
    if status in _CRASHES:
        return f"was ended by {_CRASHES[status]} (0x{status:08X})"
    return f"exited with status 0x{status:08X}" if status >> 31 else f"exited with status {status}"


def is_shutdown_status(status: int) -> bool:
    """Return whether a process ended in a way that may be about to end this process too."""
    return status == _CONTROL_C_EXIT


def interrupt_on_termination() -> None:
    """Make Ctrl-Break raise KeyboardInterrupt, as Ctrl-C does."""
    signal.signal(signal.SIGBREAK, signal.default_int_handler)


def on_termination(handler: Callable[[], object]) -> None:
    """Call `handler` at Ctrl-C and at Ctrl-Break."""
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: handler())


def start_session() -> None:
    """Do nothing: Windows shares out the processor by priority alone."""


def lower_priority() -> None:
    """Make this process give way to bots."""
    import psutil  # late, because `sphinx --help` imports this module

    psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)


def link_folder(link: Path, target: Path) -> None:
    """Make `link` lead to a folder. A junction needs no privilege, unlike a symbolic link."""
    _winapi.CreateJunction(str(target), str(link))


def discard_typed_input() -> None:
    """Drop what was typed at the console and not yet read. Do nothing if stdin is not a console."""
    while sys.stdin.isatty() and msvcrt.kbhit():
        msvcrt.getwch()


def quote_command(words: Iterable[object]) -> str:
    """Return a command line that the user can paste into cmd or PowerShell."""
    return " ".join(map(_quote, map(str, words)))


def poll_function(descriptor: int) -> Callable[[int], object]:
    """Return a call that does nothing, because an ordinary pipe cannot be polled here. The read must wait."""
    return lambda _wait_ms: None


def _quote(word: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # Backslashes are doubled only before a quotation mark, and the closing one counts.
    return '"' + re.sub(r'(\\*)("|$)', lambda found: 2 * found[1] + 2 * found[2], word) + '"'
