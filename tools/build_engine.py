"""Compiles the two C libraries. `pip install` runs this through setup.py; run it yourself to cross-compile.

It uses only the standard library, because it runs before anything is installed.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "sphinx_cli"

# By library: the packages whose `c` folders go into it. The opponents' library has its own copy of the
# rules, so that a contest can hide it and still give entrants the first.
LIBRARIES = {
    "engine/libsphinx": ["engine", "kit"],
    "opponents/libsphinx_opponents": ["engine", "kit", "opponents", "analysis", "envs"],
}
SUFFIXES = {"win32": ".dll", "darwin": ".dylib"}
# There is no -march, so a build can be copied to another machine. Without fused multiply-add that the
# source does not ask for, every compiler gives the same numbers.
FLAGS = ["-std=c11", "-O3", "-ffp-contract=off", "-fvisibility=hidden", "-DSPHINX_SHARED", "-Wall", "-Wextra"]
ZIG = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline"]
_PROBE = '#include <stdio.h>\n#include <math.h>\nint main(void) { return puts("") < 0; }\n'


def system_compiler() -> list[str] | None:
    """Return the command in CC, or else a compiler on PATH that can build a program, or None."""
    if named := os.environ.get("CC"):
        return [named] if os.path.isfile(named) else shlex.split(named)
    # A `cc` on Windows often builds for Cygwin, or for another processor than Python's.
    for name in () if sys.platform == "win32" else ("cc", "gcc", "clang"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "probe.c").write_text(_PROBE)
            try:
                subprocess.run([name, "probe.c"], cwd=folder, capture_output=True, check=True)
            except (OSError, subprocess.CalledProcessError):
                continue
            return [name]
    return None


def compiler() -> list[str]:
    """Return the system's compiler, or else the one in the `ziglang` package."""
    if command := system_compiler():
        return command
    if find_spec("ziglang"):
        return ZIG
    sys.exit("No C compiler was found. Install one, name it in CC, or run: pip install ziglang")


def c_files(packages: Sequence[str], pattern: str = "*.c") -> list[Path]:
    """Return the files in every `c` folder of these packages."""
    return sorted(path for package in packages for path in (PACKAGE / package).glob(f"**/c/{pattern}"))


def build(
    output: Path = PACKAGE,
    command: Sequence[str] | None = None,
    platform: str = sys.platform,
    extra_flags: Sequence[str] = (),
) -> list[Path]:
    """Build both libraries into the package folder `output`, and return their paths."""
    every_package = {package for packages in LIBRARIES.values() for package in packages}
    headers = c_files(sorted(every_package), "*.h")
    includes = [f"-I{folder}" for folder in sorted({header.parent for header in headers})]
    command = [*(command or compiler()), *FLAGS, *([] if platform == "win32" else ["-fPIC"]), *extra_flags]
    # Objects are named after all that goes into them, so a stale one is never used.
    settings = repr(command).encode() + b"".join(header.read_bytes() for header in headers)
    cache = ROOT / "build" / "engine"
    cache.mkdir(parents=True, exist_ok=True)

    def compiled(source: Path) -> str:
        target = cache / f"{source.stem}-{sha256(settings + source.read_bytes()).hexdigest()[:16]}.o"
        if not target.exists():
            _write_with([*command, *includes, "-c", str(source)], target)
        return str(target)

    libraries = []
    for name, packages in LIBRARIES.items():
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compiled, c_files(packages)))
        libraries.append(output / f"{name}{SUFFIXES.get(platform, '.so')}")
        _write_with([*command, "-shared", *objects, "-lm"], libraries[-1])
    return libraries


def _write_with(command: Sequence[str], target: Path) -> None:
    """Run the compiler, and replace `target` in one step, as a running bot may have it loaded."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        result = Path(folder, target.name)
        try:
            subprocess.run([*command, "-o", str(result)], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"{target.name} could not be built: {error}\nName a working C compiler in CC.")
        result.replace(target)


def main() -> None:
    """Build the libraries as the command line asks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=PACKAGE, help="the package folder to build into")
    parser.add_argument("--target", choices=["linux", "win32", "darwin"], default=sys.platform,
                        help="the system that the compiler in CC builds for")  # fmt: skip
    parser.add_argument("--flags", default="", help="more flags for the compiler, as --flags=-Werror")
    arguments = parser.parse_args()
    build(arguments.output, None, arguments.target, shlex.split(arguments.flags))


if __name__ == "__main__":
    main()
