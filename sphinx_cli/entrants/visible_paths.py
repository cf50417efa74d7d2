"""Which paths and variables a confined bot is shown, and which paths inside those are covered up."""

import os
import shutil
import site
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import sphinx_cli
from sphinx_cli.entrants.fair_play import forbidden_copies
from sphinx_cli.entrants.file_kinds import shebang
from sphinx_cli.entrants.programs import absolute
from sphinx_cli.entrants.resolve import main_file
from sphinx_cli.files.user_folders import cache_folder, cache_folders
from sphinx_cli.process.sandbox import Confinement, system_paths
from sphinx_cli.records.run import Entrant

# A script or a makefile may call any of these, wherever they are installed.
_COMMON_TOOLS = ("python3", "node", "java", "cc", "rustc", "go")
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
_MOST_LINKS = 16


def confinement_of(
    entrant: Entrant, field: Sequence[Entrant], hidden: Iterable[str], *, building: bool, fair_play: bool
) -> Confinement:
    """Return what the sandbox gives a bot or its build. It hides the rest of `field`, and `hidden`."""
    runtime = _runtime_paths(entrant)
    shown = runtime | own_paths(entrant)
    windows = shown | {path for path in system_paths() if not path.is_symlink()}
    covered = _outermost(_places_of(_secrets(entrant, field, hidden), windows, strictly_inside=True))
    if fair_play and entrant.kind != "builtin":
        # An entry's own folder is not searched: it could plant links there that lead anywhere.
        forbidden, allowed = forbidden_copies(windows - own_paths(entrant) | runtime)
        places = _places_of(forbidden, windows)
        readable = {path: path.resolve() for path in map(Path, entrant.readable)}
        shown -= {
            path
            for path, real in readable.items()
            if _is_within(real, forbidden) and not _is_within(real, allowed)
        }
        shown = {path for path in shown if not _is_within(path, places)}
        shown |= {path for path in _places_of(allowed, windows) if not _is_within(path, covered)}
        covered = _outermost(covered | places)
    return Confinement(
        shown=frozenset(shown),
        covered=frozenset(covered),
        folder=Path(entrant.folder) if entrant.folder else None,
        may_write_folder=building and bool(entrant.folder),
        env=_environment(entrant),
    )


def own_paths(entrant: Entrant) -> set[Path]:
    """Return a bot's folder. For a command that is its script's, never just where Sphinx was started."""
    paths = set()
    if entrant.folder and (entrant.kind == "folder" or entrant.folder in entrant.readable):
        paths.add(Path(entrant.folder))
    if named := main_file(entrant):
        # A script that lies loose in the home folder or /tmp is shown alone.
        paths |= {file if _is_common(file.parent) else file.parent for file in (named, named.resolve())}
    return {path for path in paths if not _is_common(path) and not _is_within(path, system_paths())}


def _runtime_paths(entrant: Entrant) -> set[Path]:
    """Return Sphinx's own Python, the installations of the bot's tools, and what the organiser allowed."""
    paths = {Path(sys.prefix), Path(sys.base_prefix), Path(sphinx_cli.__file__).parent}
    if site.ENABLE_USER_SITE:  # where `pip install --user` puts what Sphinx imports
        paths.add(Path(site.getusersitepackages()))
    programs = [*entrant.command[:1], *entrant.build[:1], *shebang(Path(entrant.command[0]))[:1]]
    for program in (*programs, *_COMMON_TOOLS, sys.executable):
        found = shutil.which(program)
        # The entrant writes its `bot.toml`, so that can only ask for what is on the organiser's PATH.
        trusted = program == sys.executable or (
            entrant.kind != "folder" and Path(program) != main_file(entrant)
        )
        if found and (trusted or str(Path(found).parent) in os.get_exec_path()):
            paths.update(_installation(Path(found).absolute()))
    if entrant.kind == "builtin":
        paths.update(cache_folders())
    paths = {path for path in paths if not _is_common(path)} | set(map(Path, entrant.readable))
    return _outermost({path for path in paths if path.exists() and not _is_within(path, system_paths())})


def _installation(program: Path) -> Iterator[Path]:
    """Yield what a program needs in order to run, and the same for each link on the way to it."""
    for _link in range(_MOST_LINKS):
        folder, prefix = program.parent, program.parent.parent
        if folder.name not in ("bin", "shims"):
            yield program
        elif _is_common(prefix) or prefix.name in (".local", ".cargo"):  # these hold private files too
            yield from (folder, prefix / "lib")
        else:
            yield prefix if folder.name == "shims" or (prefix / "lib").is_dir() else folder
        if (folder / "rustup").exists():
            yield _rustup_home()
        if not program.is_symlink():
            return
        program = absolute(program.readlink(), folder)


def _secrets(entrant: Entrant, field: Sequence[Entrant], hidden: Iterable[str]) -> set[Path]:
    """Return the real paths of the opponents' files and of `hidden`, except folders that the bot needs."""
    others = [bot for bot in field if bot.name != entrant.name]
    secrets = {Path(path).resolve() for path in hidden}.union(*map(_real_own_paths, others))
    # An opponent's program may lie beside Sphinx's Python, as `sphinx bot NAME` does.
    needed = _real_own_paths(entrant) | {Path(sys.executable).parent.resolve()}
    # A folder that it shares with an opponent stays visible; the opponent's script in it does not.
    return {path for path in secrets if path.exists() and not any(own.is_relative_to(path) for own in needed)}


def _real_own_paths(entrant: Entrant) -> set[Path]:
    return {path.resolve() for path in (*own_paths(entrant), main_file(entrant)) if path}


def _places_of(real_paths: set[Path], windows: Iterable[Path], strictly_inside: bool = False) -> set[Path]:
    """Return where the bot would find each of `real_paths`, given the paths that it is shown."""
    places = set()
    for window in windows:
        real = window.resolve()
        inside = (path for path in real_paths if path.is_relative_to(real))
        places |= {window / path.relative_to(real) for path in inside if path != real or not strictly_inside}
    return places


def _environment(entrant: Entrant) -> dict[str, str]:
    variables = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    variables |= {"RUSTUP_HOME": str(_rustup_home()), "PYTHONUSERBASE": site.getuserbase()}
    if entrant.kind == "builtin":
        variables["XDG_CACHE_HOME"] = str(cache_folder().parent)
    return variables | entrant.env


def _rustup_home() -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")


def _is_common(path: Path) -> bool:
    """Return whether a folder holds too much else to be shown: /tmp, the home folder, or one above it."""
    return path == Path("/tmp") or Path.home().is_relative_to(path)


def _is_within(path: Path, roots: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, roots))


def _outermost(paths: set[Path]) -> set[Path]:
    return {path for path in paths if paths.isdisjoint(path.parents)}
