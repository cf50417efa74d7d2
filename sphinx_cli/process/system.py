"""What Sphinx asks of the machine and of its own process, in the same words on every system."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    from sphinx_cli.process.windows import machine as _machine
else:
    from sphinx_cli.process.posix import machine as _machine

IS_WINDOWS = sys.platform == "win32"
NAME = {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, "Linux")
LIBRARY_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
PROGRAM_SUFFIX = ".exe" if IS_WINDOWS else ""

allow_open_files = _machine.allow_open_files
cores = _machine.cores
describe_exit = _machine.describe_exit
discard_typed_input = _machine.discard_typed_input
interrupt_on_termination = _machine.interrupt_on_termination
is_out_of_resources = _machine.is_out_of_resources
is_shutdown_status = _machine.is_shutdown_status
link_folder = _machine.link_folder
lower_priority = _machine.lower_priority
on_termination = _machine.on_termination
poll_function = _machine.poll_function
quote_command = _machine.quote_command
start_session = _machine.start_session


def ignore_interrupts() -> None:
    """Make Ctrl-C do nothing to this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def pinned(count: int) -> Iterator[bool]:
    """Keep this process, and the children that it starts, on `count` cores. Yield False if it cannot."""
    import psutil  # late, because `sphinx --help` imports this module

    process = psutil.Process()
    if not hasattr(process, "cpu_affinity"):  # macOS
        yield False
        return
    allowed = process.cpu_affinity()
    process.cpu_affinity(allowed[:count])
    try:
        yield True
    finally:
        process.cpu_affinity(allowed)
