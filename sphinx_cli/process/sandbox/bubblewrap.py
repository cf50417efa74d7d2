"""The sandbox, made with bubblewrap."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.process.child import Child
from sphinx_cli.process.children import collect_output
from sphinx_cli.process.posix.child import spawn
from sphinx_cli.process.sandbox.confinement import HOME, Confinement, system_paths
from sphinx_cli.process.sandbox.seccomp import stay_in_group_filter

_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_SIZE = ("--size", str(limits.SANDBOX_TMP_BYTES))
_USER = "bot"
_TRIAL_SECONDS = 60
_TRIAL_OUTPUT_BYTES = 4096

# bubblewrap's own processes keep descriptors 0 and 1, which would hide it when a bot closes them. So the
# pipes travel as 3 and 4. The shell only moves descriptors: "$@" passes every word on untouched.
_HIDE_PIPES = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh")
_RESTORE_PIPES = ("/bin/sh", "-c", 'exec "$@" <&3 >&4 3<&- 4>&-', "sh")
_FIRST_FREE_DESCRIPTOR = 10

_MASKED_PROC = (
    "It cannot mount a new /proc, because parts of this one are masked, as containers do. "
    "Start the container with `--security-opt systempaths=unconfined` (Docker) or "
    "`--security-opt unmask=ALL` (Podman), or run Sphinx outside it."
)
_NO_NAMESPACES = (
    "It needs unprivileged user namespaces. On Ubuntu, allow them for bubblewrap alone:\n"
    "    sudo apt install apparmor-profiles\n"
    "    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/\n"
    "    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict\n"
    "In a container, allow them in its security options, or run Sphinx outside it."
)


class Bubblewrap:
    """A `Sandbox`. Making one tries bubblewrap out, and raises InputError if it cannot confine."""

    def __init__(self) -> None:
        bwrap = shutil.which("bwrap")
        if bwrap is None:
            raise InputError(
                "The sandbox needs bubblewrap, and `bwrap` is not on PATH. "
                "Install it with `sudo apt install bubblewrap`, or your distribution's equivalent."
            )
        self._bwrap = bwrap
        self._filter = stay_in_group_filter()
        self._size: Sequence[str] = _SIZE
        self.warnings: list[str] = []
        if self._trial_error() is None:
            return
        self._size = ()
        if (error := self._trial_error()) is not None:
            advice = _MASKED_PROC if "mount proc" in error else _NO_NAMESPACES
            raise InputError(f"The sandbox needs bubblewrap, which fails here: {error}\n{advice}")
        self.warnings.append(
            "This bubblewrap refuses --size, as setuid ones and those before 0.7 do. "
            "So the files that a bot puts in its /tmp and /dev/shm have no limit, and take memory."
        )

    def spawn(self, command: Sequence[str], confinement: Confinement, stderr: int | None) -> Child:
        """Start a confined command and return it."""
        with ExitStack() as opened:
            # Libraries such as PyTorch ask who the user is, and the real accounts are private.
            seccomp, passwd, group, hosts = descriptors = [
                _descriptor_of(data, opened)
                for data in (
                    self._filter,
                    f"{_USER}:x:{os.getuid()}:{os.getgid()}::{HOME}:/bin/sh\n".encode(),
                    f"{_USER}:x:{os.getgid()}:\n".encode(),
                    f"127.0.0.1 localhost {os.uname().nodename}\n".encode(),  # Gradle talks to itself
                )
            ]
            options = [*self._common_options(), "--seccomp", str(seccomp)]
            options += ["--file", str(passwd), "/etc/passwd", "--file", str(group), "/etc/group"]
            options += ["--file", str(hosts), "/etc/hosts"]
            options += _mount_options(confinement)
            # Set only inside: a bot's LD_PRELOAD must not reach bubblewrap itself.
            own = {"HOME": str(HOME), "TMPDIR": "/tmp", "USER": _USER, "LOGNAME": _USER}
            for name, value in {**own, **confinement.env}.items():
                options += ["--setenv", name, value]
            confined = [*_HIDE_PIPES, self._bwrap, *options, "--", *_RESTORE_PIPES, *command]
            return spawn(confined, {}, "/", stderr, pass_fds=descriptors, is_wrapped=True)

    def _common_options(self) -> list[str]:
        options = [*_ISOLATION, "--proc", "/proc", "--dev", "/dev"]
        for path in system_paths():
            if path.is_symlink() and path.parent == Path("/"):
                options += ["--symlink", str(path.readlink()), str(path)]
            else:
                options += ["--ro-bind", str(path), str(path)]
        return [*options, *self._size, "--tmpfs", "/tmp", *self._size, "--tmpfs", "/dev/shm"]

    def _trial_error(self) -> str | None:
        """Confine a command that does nothing. If that fails, return what bubblewrap said."""
        command = [self._bwrap, *self._common_options(), "/bin/sh", "-c", ":"]
        trial = spawn(command, {}, "/", subprocess.STDOUT)
        status, output = collect_output(trial, _TRIAL_SECONDS, _TRIAL_OUTPUT_BYTES)
        return None if status == 0 else output.decode(errors="replace").strip()


def _mount_options(confinement: Confinement) -> list[str]:
    folder = confinement.folder or Path("/tmp")
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in confinement.shown}
    if confinement.may_write_folder:
        mounts[folder] = ["--bind", str(folder), str(folder)]
    read_only = ["/", "/dev"]
    for path in confinement.covered:
        if path.is_dir():
            mounts[path] = ["--tmpfs", str(path)]
            read_only.append(str(path))
        elif path.exists():
            mounts[path] = ["--ro-bind", os.devnull, str(path)]
    # Parents come first, so that what lies deeper wins.
    options = [word for path in sorted(mounts) for word in mounts[path]]
    for link, target in confinement.links.items():
        if link != target:
            options += ["--symlink", str(target), str(link)]
    options += ["--dir", str(folder), "--chdir", str(folder)]
    return options + [word for path in read_only for word in ("--remount-ro", path)]


def _descriptor_of(data: bytes, opened: ExitStack) -> int:
    """Return a descriptor from which `data` can be read, above those that the shell moves the pipes to."""
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb"), os.fdopen(write_end, "wb") as writer:
        writer.write(data)
        descriptor = fcntl.fcntl(read_end, fcntl.F_DUPFD_CLOEXEC, _FIRST_FREE_DESCRIPTOR)
    opened.callback(os.close, descriptor)
    return descriptor
