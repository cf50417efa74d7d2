"""Confines a bot with bubblewrap. docs/contests.md says what that does and does not protect."""

import os
import shutil
import site
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from sphinx_cli import limits
from sphinx_cli.entrants import visible_paths as sandbox_paths
from sphinx_cli.errors import InputError
from sphinx_cli.process import system
from sphinx_cli.process.sandbox.seccomp import stay_in_group_filter
from sphinx_cli.records.run import Entrant

_KEPT_VARIABLES = (
    "PATH",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "JAVA_HOME",
    "PYENV_VERSION",
    "RUSTUP_TOOLCHAIN",
)
_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")

# bubblewrap's own processes keep descriptors 0 and 1, which would hide it when a bot closes them. So the
# pipes travel as 3 and 4. The shell only moves descriptors: "$@" passes every word on untouched.
_HIDE_PIPES = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh")
_RESTORE_PIPES = ("/bin/sh", "-c", 'exec "$@" <&3 >&4 3<&- 4>&-', "sh")


class Sandbox:
    def __init__(self, field: Sequence[Entrant], hidden: Sequence[str]) -> None:
        self._bwrap, can_limit_size = working_bubblewrap()
        self._size = ["--size", str(limits.SANDBOX_TMP_BYTES)] if can_limit_size else []
        self._field = field
        self._hidden = [Path(path) for path in hidden]
        self._mounts: dict[tuple[str, bool], list[str]] = {}

    @contextmanager
    def confine(
        self, entrant: Entrant, command: Sequence[str], writable: bool
    ) -> Iterator[tuple[list[str], list[int]]]:
        """The command to start instead, with an empty environment, and the descriptors that it needs."""
        if (entrant.name, writable) not in self._mounts:
            self._mounts[entrant.name, writable] = self._mount_options(entrant, writable)
        options = [*_ISOLATION, *self._mounts[entrant.name, writable], "--chdir", entrant.folder or "/tmp"]
        # Set only inside: a bot's LD_PRELOAD must not reach bubblewrap itself.
        for name, value in _environment(entrant).items():
            options += ["--setenv", name, value]
        with _readable_bytes(stay_in_group_filter()) as program:
            options += ["--seccomp", str(program)]
            yield [*_HIDE_PIPES, self._bwrap, *options, "--", *_RESTORE_PIPES, *command], [program]

    def _mount_options(self, entrant: Entrant, writable: bool) -> list[str]:
        own = sandbox_paths.own_paths(entrant)
        shown = sandbox_paths.runtime_paths(entrant) | own
        others = [bot for bot in self._field if bot.name != entrant.name]
        mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
        if writable and entrant.folder:
            mounts[Path(entrant.folder)] = ["--bind", entrant.folder, entrant.folder]
        frozen = ["/", "/dev"]
        for path in sandbox_paths.masks(entrant, shown, others, self._hidden):
            mounts[path] = ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
            frozen += [str(path)] if path.is_dir() else []
        options = [*_system_mounts(), *self._size, "--tmpfs", "/tmp", *self._size, "--tmpfs", "/dev/shm"]
        for path in sorted(mounts):  # parents first, so that what lies deeper wins
            options += mounts[path]
        options += ["--dir", entrant.folder or "/tmp"]
        return options + [word for path in frozen for word in ("--remount-ro", path)]


@cache
def working_bubblewrap() -> tuple[str, bool]:
    """Its path, and whether it can limit a folder's size. Raises InputError if it cannot confine."""
    if not system.IS_LINUX:
        raise InputError("--sandbox needs bubblewrap, which exists only on Linux. Use a Linux machine or VM.")
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise InputError(
            "--sandbox needs bubblewrap, and `bwrap` is not on PATH. "
            "Install it with `sudo apt install bubblewrap`, or your distribution's equivalent."
        )
    stay_in_group_filter()
    trial = subprocess.run(
        [bwrap, *_ISOLATION, *_system_mounts(), "/bin/sh", "-c", ":"], capture_output=True, check=False
    )
    if trial.returncode != 0:
        raise InputError(
            f"--sandbox needs bubblewrap, which fails here: {trial.stderr.decode(errors='replace').strip()}\n"
            "It needs unprivileged user namespaces. Allow them (on Ubuntu: `sudo sysctl "
            "kernel.apparmor_restrict_unprivileged_userns=0`), or leave the container that forbids them."
        )
    return bwrap, b"--size" in subprocess.run([bwrap, "--help"], capture_output=True, check=False).stdout


def _system_mounts() -> list[str]:
    options = ["--proc", "/proc", "--dev", "/dev"]
    for path in sandbox_paths.system_paths():
        linked = path.is_symlink() and path.parent == Path("/")
        options += (
            ["--symlink", str(path.readlink()), str(path)] if linked else ["--ro-bind", *[str(path)] * 2]
        )
    return options


def _environment(entrant: Entrant) -> dict[str, str]:
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    homes = {"HOME": "/tmp", "TMPDIR": "/tmp", "RUSTUP_HOME": str(sandbox_paths.rustup_home())}
    homes["PYTHONUSERBASE"] = site.getuserbase()
    if entrant.kind == "builtin":
        homes["XDG_CACHE_HOME"] = str(system.user_folder("cache").parent)
    return kept | homes | entrant.env


@contextmanager
def _readable_bytes(data: bytes) -> Iterator[int]:
    reading, writing = os.pipe()
    # Above the descriptors that the shell moves the pipes to.
    descriptor = system.duplicate_above(reading, 10)
    try:
        os.write(writing, data)
        os.close(writing)
        os.close(reading)
        yield descriptor
    finally:
        os.close(descriptor)
