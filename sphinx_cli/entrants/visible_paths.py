"""Which paths a confined bot is shown, and which inside those are covered up."""

import os
import shutil
import site
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import sphinx_cli
from sphinx_cli.entrants.programs import absolute, shebang
from sphinx_cli.entrants.resolve import main_file
from sphinx_cli.process import system
from sphinx_cli.records.run import Entrant

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store")
_SETTINGS = ("ld.so.*", "alternatives", "localtime", "java*", "python3*", "perl", "mono", "ssl/openssl.cnf")
# A script or a makefile may call any of these, wherever they are installed.
_COMMON_TOOLS = ("python3", "node", "java", "cc", "rustc", "go")


@cache
def system_paths() -> list[Path]:
    settings = [path for pattern in _SETTINGS for path in sorted(Path("/etc").glob(pattern))]
    return [path for path in (*(Path("/", name) for name in _SYSTEM), *settings) if path.exists()]


def rustup_home() -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")


def own_paths(entrant: Entrant) -> set[Path]:
    """Its folder; for a command, that of its program or script, but never just where Sphinx was started."""
    paths = set()
    if entrant.folder and (entrant.kind == "folder" or entrant.folder in entrant.readable):
        paths.add(Path(entrant.folder))
    if named := main_file(entrant):
        # A script that lies loose in the home folder or /tmp is shown alone.
        paths |= {file if _is_common(file.parent) else file.parent for file in (named, named.resolve())}
    return {path for path in paths if not _is_common(path) and not _is_system(path)}


def runtime_paths(entrant: Entrant) -> set[Path]:
    """Sphinx's own Python, the installations of the bot's tools, and what the organiser allowed."""
    paths = {Path(sys.prefix), Path(sys.base_prefix), Path(sphinx_cli.__file__).parent}
    if site.ENABLE_USER_SITE:  # where `pip install --user` puts what Sphinx imports
        paths.add(Path(site.getusersitepackages()))
    programs = [*entrant.command[:1], *entrant.build[:1], *shebang(Path(entrant.command[0]))[:1]]
    for program in (*programs, *_COMMON_TOOLS, sys.executable):
        found = shutil.which(program)
        # A `bot.toml` is the bot's own word, so it can only ask for what is on the organiser's PATH.
        trusted = program == sys.executable or (
            entrant.kind != "folder" and Path(program) != main_file(entrant)
        )
        if found and (trusted or str(Path(found).parent) in os.get_exec_path()):
            paths.update(_installation(Path(found).absolute()))
    if entrant.kind == "builtin":
        paths.add(system.user_folder("cache"))
    paths = {path for path in paths if not _is_common(path)} | set(map(Path, entrant.readable))
    outside = {path for path in paths if path.exists() and not _is_system(path)}
    return {path for path in outside if not any(parent in outside for parent in path.parents)}


def masks(entrant: Entrant, shown: set[Path], others: Sequence[Entrant], hidden: Iterable[Path]) -> set[Path]:
    """The places where a rival's files, or anything `hidden`, would show through a path in `shown`."""
    # A rival's program may lie beside Sphinx's Python, as `sphinx bot NAME` does.
    own = _belongings(entrant) | {Path(sys.executable).parent.resolve()}
    secrets = {path.resolve() for path in hidden}.union(*map(_belongings, others))
    # A folder that it shares with a rival stays visible; the rival's script in it does not.
    secrets = {
        path for path in secrets if path.exists() and not any(mine.is_relative_to(path) for mine in own)
    }
    places = set()
    for window in (*shown, *(path for path in system_paths() if not path.is_symlink())):
        real = window.resolve()
        places |= {window / path.relative_to(real) for path in secrets if real in path.parents}
    return {place for place in places if not any(parent in places for parent in place.parents)}


def _belongings(entrant: Entrant) -> set[Path]:
    return {path.resolve() for path in (*own_paths(entrant), main_file(entrant)) if path}


def _installation(program: Path) -> Iterator[Path]:
    for _hop in range(16):
        folder, prefix = program.parent, program.parent.parent
        if folder.name not in ("bin", "shims"):
            yield program
        elif _is_common(prefix) or prefix.name in (".local", ".cargo"):  # these hold private files too
            yield from (folder, prefix / "lib")
        else:
            yield prefix if folder.name == "shims" or (prefix / "lib").is_dir() else folder
        if (folder / "rustup").exists():
            yield rustup_home()
        if not program.is_symlink():
            return
        program = absolute(program.readlink(), folder)


def _is_common(path: Path) -> bool:
    return path == Path("/tmp") or Path.home().is_relative_to(path)


def _is_system(path: Path) -> bool:
    return any(path.is_relative_to(root) for root in system_paths())
