"""Reads from a project's own build file how to build and start it, where that file leaves no doubt."""

import json
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Final, NamedTuple, TypeAlias

from sphinx_cli.league.intake.listing import PathItem
from sphinx_cli.process.system import IS_WINDOWS

Files: TypeAlias = Mapping[str, PathItem]  # by their paths from the project's folder

_PLAIN_PATH: Final = re.compile(r"[\w.+-]+(?:/[\w.+-]+)*")
_MAKE_VARIABLE: Final = re.compile(r"^(\w+)[ \t]*[:?]*=[ \t]*(.*)", re.MULTILINE)
_MAKE_RULE: Final = re.compile(r"^([^\s:=][^\n:=]*):(?!:?=)(.*)((?:\n\t.*)*)", re.MULTILINE)
_MAKE_DEPTH: Final = 5  # of variables in variables, and of targets that only name others
_MAKE_CHARS: Final = 64 * 1024
_CMAKE_FOLDER: Final = "cmake-build"


class Commands(NamedTuple):
    """The `build` and the `run` of a `bot.toml`. An empty one is not given."""

    build: tuple[str, ...] = ()
    run: tuple[str, ...] = ()


class Project(NamedTuple):
    """What a build file says."""

    file: str
    commands: Commands


def read_projects(files: Files) -> Iterator[Project]:
    """Yield each way to build and start the project that one of the build files at its top gives."""
    for name, read in _READERS.items():
        # A file of the wrong shape says nothing, whichever way it is wrong.
        with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
            if name in files and (commands := read(files[name].text().replace("\r\n", "\n"), files)):
                yield Project(name, commands)


def _make(text: str, files: Files) -> Commands | None:
    """The program is the default goal, or the one file that it stands for, or what its recipe puts out."""
    if "CMAKE generated file" in text or not any(
        name.endswith((".c", ".cc", ".cpp", ".cxx", ".rs", ".go")) for name in files
    ):
        return None
    text = re.sub(r"#.*", "", text.replace("\\\n", " "))
    variables = {name: value.strip() for name, value in _MAKE_VARIABLE.findall(text)}
    for _ in range(_MAKE_DEPTH):
        # The count keeps a file that is written to explode from doing so.
        text = re.sub(
            r"\$[({](\w+)[)}]",
            lambda use: variables.get(use[1], use[0])[:500],
            text[:_MAKE_CHARS],
            count=1000,
        )
    rules = {target.strip(): (needs.split(), recipe) for target, needs, recipe in _MAKE_RULE.findall(text)}
    goals = [target for target in rules if not re.match(r"\.(?!/)", target) and "%" not in target]
    stated = re.search(r"^\.DEFAULT_GOAL[ \t]*:?=[ \t]*(\S+)", text, re.MULTILINE)
    goal = stated[1] if stated else goals[0]
    phony = {"all", "default", "build", *" ".join(re.findall(r"^\.PHONY *:(.*)", text, re.MULTILINE)).split()}
    for _ in range(_MAKE_DEPTH):
        needs, recipe = rules.get(goal, ([], ""))
        outputs = {output.replace("$@", goal) for output in re.findall(r"\s-o[ \t]*(\S+)", recipe)}
        programs = [output for output in outputs if not output.endswith(".o")]
        if not programs and goal in phony:
            [goal] = [need for need in needs if need not in ("clean", "|")]
        else:
            [program] = programs or [goal]
            # What the student's own computer made would otherwise count as up to date.
            return _starting(("make", "-B"), program) if program not in ("clean", "run", "help") else None
    return None


def _cmake(text: str, files: Files) -> Commands | None:
    project = re.search(r"\bproject\s*\(\s*\"?([\w.+-]+)", text, re.IGNORECASE)
    programs = []
    for path in [path for path in map(PurePosixPath, files) if path.name == "CMakeLists.txt"][:50]:
        listed = re.sub(r"#.*", "", files[str(path)].text())
        if re.search(r"OUTPUT_(?:NAME|DIRECTORY|PATH)", listed):
            return None
        for name in re.findall(r"\badd_executable\s*\(\s*\"?([^\s\")]+)", listed, re.IGNORECASE):
            name = re.sub(r"\$\{(?:CMAKE_)?PROJECT_NAME\}", project[1] if project else "$", name)
            programs.append(str(path.with_name(name)))
    [program] = programs if len(programs) == 1 else [name for name in programs if "test" not in name.lower()]
    steps = (
        f"cmake -S . -B {_CMAKE_FOLDER} -DCMAKE_BUILD_TYPE=Release"
        f" && cmake --build {_CMAKE_FOLDER} --config Release"
    )
    return _starting(
        ("cmd", "/c", steps) if IS_WINDOWS else ("sh", "-c", steps), f"{_CMAKE_FOLDER}/{program}"
    )


def _cargo(text: str, files: Files) -> Commands | None:
    manifest = tomllib.loads(text)
    package, stated = manifest["package"], manifest.get("bin", [])
    programs = {entry["name"] for entry in stated}
    unstated = set(files) - {entry.get("path") for entry in stated}
    programs |= {package["name"]} if "src/main.rs" in unstated else set()
    programs |= {
        found[1] for name in unstated if (found := re.fullmatch(r"src/bin/([^/]+?)(?:/main)?\.rs", name))
    }
    [program] = [package["default-run"]] if "default-run" in package else programs
    build = ("cargo", "build", "--release", "--offline", "--target-dir", "target", "--bin", program)
    return _starting(build, f"target/release/{program}")


def _npm(text: str, files: Files) -> Commands | None:
    package = json.loads(text)
    scripts = package.get("scripts", {})
    build = ("npm", "run", "build") if "build" in scripts else ()
    if "start" in scripts:
        # `npm start` itself would print a banner, which is not the protocol.
        words = tuple(shlex.split(scripts["start"]))
        return (
            Commands(build, words)
            if words[0] == "node" and not re.search(r"[&|;*$]", scripts["start"])
            else None
        )
    named = package.get("bin") or package.get("main", "index.js")
    [script] = named.values() if isinstance(named, dict) else [named]
    script = str(PurePosixPath(script))
    return Commands(build, ("node", f"./{script}")) if script in files or (build and "/" in script) else None


def _starting(build: tuple[str, ...], program: str) -> Commands | None:
    is_plain = _PLAIN_PATH.fullmatch(program) and ".." not in program
    return Commands(build, (f"./{PurePosixPath(program)}",)) if is_plain else None


# A Makefile beside one of the others is most often a shorthand for it.
_READERS: Final[dict[str, Callable[[str, Files], Commands | None]]] = {
    "Cargo.toml": _cargo,
    "CMakeLists.txt": _cmake,
    "GNUmakefile": _make,
    "makefile": _make,
    "Makefile": _make,
    "package.json": _npm,
}
