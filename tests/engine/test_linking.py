"""The build lines of docs/engine.md link the engine into C++ and Rust."""

import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from doc_blocks import blocks
from support import sphinx
from tools_needed import POSIX_ONLY, require_tool

# Each prints the kind of action 3, which is a swap.
CPP = """
#include <cstdio>
#include "engine/sphinx.h"
int main() { std::printf("%d", sphinx_action_kind(3)); }
"""
RUST = """
extern "C" { fn sphinx_action_kind(action: i16) -> i32; }
fn main() { print!("{}", unsafe { sphinx_action_kind(3) }); }
"""


@POSIX_ONLY
@pytest.mark.parametrize(
    ("block", "file_name", "source"), [(0, "bot.cpp", CPP), (1, "bot.rs", RUST)], ids=["c++", "rust"]
)
def test_a_program_in_another_language_calls_the_engine(block, file_name, source):
    settings = tomllib.loads(blocks("docs/engine.md", "toml")[block])
    build = shlex.split(settings["build"])
    require_tool(build[0])
    sphinx("new-bot", ".", "--lang", "c", "--search")
    Path(file_name).write_text(source)
    subprocess.run(build, check=True)
    assert subprocess.run([settings["run"]], capture_output=True, text=True).stdout == "2"
