"""All the C compiles without warnings, and its test programs pass under the sanitizers."""

import runpy
import subprocess
import sys

import pytest

from support import ROOT
from tools_needed import require_tool

BUILD = runpy.run_path(ROOT / "tools" / "build_engine.py")
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
INCLUDES = [f"-I{folder}" for folder in [*ROOT.glob("sphinx_cli/**/c"), ROOT / "tests/engine/c"]]
COMPILE = ["cc", "-std=c11", "-O1", "-ffp-contract=off", *SANITIZERS, *INCLUDES]

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the sanitizers need a POSIX system")


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    require_tool("cc")
    folder = tmp_path_factory.mktemp("objects")
    sources = BUILD["c_files"](BUILD["LIBRARIES"]["opponents/libsphinx_opponents"])
    targets = [folder / f"{number}-{source.stem}.o" for number, source in enumerate(sources)]
    for source, target in zip(sources, targets, strict=True):
        subprocess.run([*COMPILE, *WARNINGS, "-c", source, "-o", target], check=True)
    return targets


@pytest.mark.heavy
@pytest.mark.parametrize("source", sorted(ROOT.glob("tests/**/c/test_*.c")), ids=lambda path: path.stem)
def test_a_c_program_passes_under_the_sanitizers(source, objects, tmp_path):
    program = tmp_path / "program"
    subprocess.run(
        [*COMPILE, "-Wall", "-Wextra", "-Werror", source, *objects, "-lm", "-o", program], check=True
    )
    done = subprocess.run([program], cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
