"""The shape of the project: its layers, what is imported when, and its docs."""

import re
import subprocess
import sys

import pytest

from sphinx_cli.cli import COMMANDS
from sphinx_cli.cli import sphinx as group
from support import ROOT, sphinx
from tools_needed import require_tool

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("protocol/**/*.md")]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["sphinx_cli", "--help"], {"numpy", "rich", "cattrs", "psutil", "jinja2"}),
        (["sphinx_cli.opponents", "greedy"], {"numpy", "rich", "cattrs", "psutil", "click"}),
    ],
)
def test_start_up_imports_nothing_heavy(arguments, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", *arguments], input="", capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "sphinx_cli" in imported, imported & unwanted) == (0, True, set())


def test_every_command_and_flag_is_in_the_docs():
    docs = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = [group.get_command(None, name) for name in COMMANDS]
    flags = {
        flag for command in commands for option in command.params for flag in option.opts if flag[0] == "-"
    }
    assert [word for word in [*flags, *(f"sphinx {name}" for name in COMMANDS)] if word not in docs] == []


def test_links_in_the_docs_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_benchmark_prints_its_ratios():
    require_tool("cc")
    printed = sphinx("bench", "question", "playouts", "batch", "--games", 400, "--repeats", 1).stdout
    assert re.search(r"Sphinx .* \d+\.\d+ times the floor", printed)
    assert re.search(r"python-chess .* \d+\.\d+ times the floor", printed)
    assert re.search(r"engine is \d+ times as fast", printed) and "`Batch.step` is" in printed
    assert printed.count("OpenSpiel's backgammon") == 2
