"""Which paths and variables a confined bot is shown, and which paths inside those are covered up."""

import os
import shutil
import site
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import sphinx_cli
from sphinx_cli.entrants.fair_play import forbidden_copies
from sphinx_cli.entrants.file_kinds import shebang
from sphinx_cli.entrants.programs import absolute
from sphinx_cli.entrants.resolve import main_file
from sphinx_cli.files.user_folders import cache_folder
from sphinx_cli.process.sandbox import Confinement, build_tools, system_paths
from sphinx_cli.records.run import Entrant

# A script or a makefile may call any of these, wherever they are installed.
_COMMON_TOOLS = ("python3", "node", "java", "cc", "rustc", "go", *build_tools.PROGRAMS)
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


class VisiblePaths:
    """Works out the confinement of each bot in a run. What all bots have in common is looked up once."""

    def __init__(self, field: Sequence[Entrant], hidden: Iterable[str], fair_play: bool) -> None:
        """No bot sees the rest of `field`, nor the paths in `hidden`."""
        self._fair_play = fair_play
        self._hidden = {Path(path).resolve() for path in hidden}
        self._files_by_bot = {bot.name: _real_own_paths(bot) for bot in field}
        self._origins = {bot.name: Path(bot.folder or "").resolve() for bot in field if bot.kind == "folder"}
        self._common = _common_runtime_paths()
        self._system = {path: path.resolve() for path in system_paths() if not path.is_symlink()}
        self._forbidden_copies = cache(forbidden_copies)

    def confinement(self, entrant: Entrant, building: bool) -> Confinement:
        """Return what the sandbox gives a bot, or its build."""
        wanted, own = self._common | _own_runtime_paths(entrant), own_paths(entrant)
        windows = self._system | {path: path.resolve() for path in _outermost(wanted) | own}
        secrets = self._secrets(entrant)
        places = _places_of(secrets, windows)
        if entrant.folder and entrant.name in self._origins:  # its copy has all that lay in its folder
            places |= _places_of(secrets, {Path(entrant.folder): self._origins[entrant.name]})
        covered = set(filter(os.path.exists, places - windows.keys() - wanted))
        # A hidden folder, such as a league's, may hold what the bot needs. That is shown again.
        runtime = _outermost(wanted) | _outermost(_within(wanted, covered))
        shown = runtime | own
        windows |= {path: path.resolve() for path in runtime - windows.keys()}
        if self._fair_play and entrant.kind != "builtin":
            # An entry's own folder is not searched: it could plant links there that lead anywhere.
            forbidden, allowed = self._forbidden_copies(frozenset({*self._system, *runtime}))
            places = _places_of(forbidden, windows)
            real_runtime = {windows[path] for path in runtime if str(path) in entrant.readable}
            barred = _within(real_runtime, forbidden) - _within(real_runtime, allowed)
            again = {path for path in _places_of(allowed, windows) if not _is_under(path, covered, shown)}
            shown = {path for path in shown - _within(shown, places) if windows[path] not in barred} | again
            covered |= places
        links = build_tools.store_links(entrant.readable)
        return Confinement(
            shown=frozenset(shown),
            covered=frozenset(path for path in covered if not _is_under(path.parent, covered, shown)),
            folder=Path(entrant.folder) if entrant.folder else None,
            may_write_folder=building and bool(entrant.folder),
            env=build_tools.offline_variables(links)
            | _environment(entrant)
            | ({"SPHINX_FAIR_PLAY": "1"} if self._fair_play else {}),
            links=links,
        )

    def _secrets(self, entrant: Entrant) -> set[Path]:
        """Return the real paths of what is hidden, and of the other bots but for folders that it needs."""
        others = {
            path for name, paths in self._files_by_bot.items() if name != entrant.name for path in paths
        }
        # An opponent's program may lie beside Sphinx's Python, as `sphinx bot NAME` does.
        needed = _real_own_paths(entrant) | {Path(sys.executable).parent.resolve()}
        # A folder that it shares with an opponent stays visible; the opponent's script in it does not.
        return (self._hidden - needed) | others.difference(needed, *(path.parents for path in needed))


def own_paths(entrant: Entrant) -> set[Path]:
    """Return a bot's folder. For a command that is its script's, never just where Sphinx was started."""
    paths = set()
    if entrant.folder and (entrant.kind == "folder" or entrant.folder in entrant.readable):
        paths.add(Path(entrant.folder))
    if named := main_file(entrant):
        # A script that lies loose in the home folder or /tmp is shown alone.
        paths |= {file if _is_common(file.parent) else file.parent for file in (named, named.resolve())}
    return _worth_showing(paths)


def _common_runtime_paths() -> set[Path]:
    """Return Sphinx, its Python, and the installations of the tools that any bot may call."""
    paths = {Path(sys.prefix), Path(sys.base_prefix), Path(sphinx_cli.__file__).parent}
    if site.ENABLE_USER_SITE:  # where `pip install --user` puts what Sphinx imports
        paths.add(Path(site.getusersitepackages()))
    for found in filter(None, map(shutil.which, (*_COMMON_TOOLS, sys.executable))):
        paths.update(_installation(Path(found).absolute()))
    return set(filter(os.path.exists, _worth_showing(paths)))


def _own_runtime_paths(entrant: Entrant) -> set[Path]:
    """Return the installations of the bot's own tools, and what the organiser allowed it."""
    paths = {cache_folder()} if entrant.kind == "builtin" else set()
    for program in (*entrant.command[:1], *entrant.build[:1], *shebang(Path(entrant.command[0]))[:1]):
        found = shutil.which(program)
        # The entrant writes its `bot.toml`, so that can only ask for what is on the organiser's PATH.
        trusted = entrant.kind != "folder" and Path(program) != main_file(entrant)
        if found and (trusted or str(Path(found).parent) in os.get_exec_path()):
            paths.update(_installation(Path(found).absolute()))
    readable = set(map(Path, entrant.readable))
    return set(filter(os.path.exists, _worth_showing(paths) | readable - _within(readable, system_paths())))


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


def _real_own_paths(entrant: Entrant) -> set[Path]:
    return {path.resolve() for path in (*own_paths(entrant), main_file(entrant)) if path}


def _places_of(real_paths: set[Path], windows: dict[Path, Path]) -> set[Path]:
    """Return where a bot would find `real_paths`. `windows` holds the real path of each that it is shown."""
    visible = _within(real_paths, windows.values())
    return {
        window / path.relative_to(real)
        for window, real in windows.items()
        for path in _within(visible, [real])
    }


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


def _worth_showing(paths: set[Path]) -> set[Path]:
    return {path for path in paths - _within(paths, system_paths()) if not _is_common(path)}


def _within(paths: Iterable[Path], roots: Iterable[Path]) -> set[Path]:
    """Return the paths that are roots or lie in one. For hundreds of bots, `is_relative_to` is too slow."""
    prefixes = tuple(f"{root}/".replace("//", "/") for root in roots)
    return {path for path in paths if f"{path}/".startswith(prefixes)}


def _is_under(path: Path, covered: set[Path], shown: set[Path]) -> bool:
    """Return whether a path is covered up: the deepest of the paths that hold it decides."""
    return next((one for one in (path, *path.parents) if one in covered or one in shown), None) in covered


def _outermost(paths: set[Path]) -> set[Path]:
    prefixes = tuple(f"{path}/" for path in paths)
    return {path for path in paths if not str(path).startswith(prefixes)}
