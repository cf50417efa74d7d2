"""Under fair play an entry keeps the kit, and finds no copy of the built-in opponents."""

import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from attrs import evolve

from mocks import bot_folder
from sphinx_cli.entrants.resolve import BrokenBot, resolve_bots
from sphinx_cli.files.user_folders import cache_folder
from sphinx_cli.records.run import Settings
from sphinx_cli.referee.launcher import Launcher
from support import ROOT
from tools_needed import LINUX_ONLY, require_tool

pytestmark = LINUX_ONLY

# A build that prints what it can import and read. A build is confined as its bot is.
SURVEY = """
import json, os, sys
from importlib.util import find_spec
from sphinx_cli.kit import Game

assert Game(seed=1).playouts(10).choices
names = "opponents", "analysis", "envs", "engine"
modules = [name for name in names if find_spec(f"sphinx_cli.{name}")]
paths = [path for path in sys.argv[1:] if os.path.isfile(path) or (os.path.isdir(path) and os.listdir(path))]
print(json.dumps(modules + paths))
"""


@pytest.fixture(autouse=True)
def bubblewrap():
    require_tool("bwrap")


def write(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("x")
    return path


@pytest.mark.heavy
@pytest.mark.parametrize("fair_play", [False, True])
def test_no_copy_can_be_reached_even_in_folders_that_the_organiser_shows(tmp_path, fair_play):
    clone, installed = (
        tmp_path / "shared/clone",
        tmp_path / "shared/env/lib/python3.12/site-packages/sphinx_cli",
    )
    allowed = [ROOT / "sphinx_cli/engine/c/sphinx.h", ROOT / "README.md", write(clone / "pyproject.toml")]
    allowed += [write(clone / "sphinx_cli/__init__.py"), write(installed / "__init__.py")]
    forbidden = [
        ROOT / "sphinx_cli/opponents/libsphinx_opponents.so",
        ROOT / "sphinx_cli/opponents/master/data",
        write(clone / "sphinx_cli/opponents/greedy.py"),
        write(clone / ".git/objects/pack/all.pack"),
        write(clone / "build/sphinx_cli/__init__.py"),
        write(clone / "build/engine/search.o"),
        write(clone / "dist/sphinx.whl"),
        write(installed / "analysis/__init__.py"),
        write(cache_folder() / "master/solution.npz"),
    ]
    Path("link").symlink_to("shared")
    forbidden.append(tmp_path / "link/clone/.git/objects/pack/all.pack")
    Path("shortcut").symlink_to(clone / ".git/objects")
    forbidden.append(tmp_path / "shortcut/pack/all.pack")
    build = [sys.executable, "survey.py", *map(str, allowed + forbidden)]
    (bot_folder("ada", extra=f"build = {json.dumps(build)}") / "survey.py").write_text(SURVEY)
    shown = (
        ROOT,
        tmp_path / "shared",
        tmp_path / "link",
        tmp_path / "shortcut",
        cache_folder().parent,
        ROOT / "sphinx_cli/opponents",
    )
    entrant = evolve(resolve_bots(["ada"])[0], readable=tuple(map(str, shown)))
    with Launcher(Settings(sandbox=True, fair_play=fair_play)) as launcher:
        launcher.build(entrant, (output := []).append)
    expected = {"engine", *map(str, allowed)}
    if not fair_play:
        expected |= {
            "opponents",
            "analysis",
            *(["envs"] if find_spec("sphinx_cli.envs") else []),
            *map(str, forbidden),
        }
    assert set(json.loads("".join(output))) == expected


def test_an_entry_cannot_be_a_built_in_bot_but_the_organisers_own_plays(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{Path(shutil.which('bwrap')).parent}")
    Path("copycat").mkdir()
    Path("copycat/bot.toml").write_text('run = "sphinx bot master"')
    copycat, master = field = resolve_bots(["copycat", "master"])
    with Launcher(Settings(sandbox=True, fair_play=True), field) as launcher:
        assert launcher.prepare(master).id_name.startswith("master")
        with pytest.raises(BrokenBot, match=r"(?s)No module named 'sphinx_cli.opponents'.*Under fair play"):
            launcher.prepare(copycat)
