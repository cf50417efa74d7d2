"""The shape of the project: its layers, what is imported when, and its docs."""

import re
import subprocess
import sys

import click
import pytest

from sphinx_cli.cli import sphinx as group
from support import ROOT, has_own_traceback, sphinx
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


def commands_in(parent, words=("sphinx",)):
    for name in parent.list_commands(None):
        command = parent.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands_in(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def undocumented(name, flags):
    """Return the flags that no page has as a whole word, among the pages that name the command."""
    texts = [page.read_text(encoding="utf-8") for page in PAGES]
    docs = "\n".join(text for text in texts if re.search(rf"{name}(?![\w-])", text))
    return [flag for flag in [name, *flags] if not re.search(rf"(?<![\w-]){flag}(?![\w-])", docs)]


def test_every_flag_is_on_a_page_that_names_its_command():
    missing = {}
    for name, command in commands_in(group):
        options = [
            option for option in command.params if isinstance(option, click.Option) and not option.hidden
        ]
        flags = [f"(?:{'|'.join(option.opts + option.secondary_opts)})" for option in options]
        if found := undocumented(name, flags):
            missing[name] = found
    assert missing == {}


def test_a_part_of_a_flag_or_another_commands_flag_is_not_taken_for_documented():
    assert undocumented("sphinx prepare", ["--board", "--boa", "--anchor"]) == ["--boa", "--anchor"]


def test_a_traceback_is_recognised_on_this_system():
    crash = "import sphinx_cli.cli as cli; cli.steady_streams = None; cli.main()"
    assert has_own_traceback(
        subprocess.run([sys.executable, "-c", crash], capture_output=True, text=True).stderr
    )
    assert has_own_traceback(r'File "C:\env\sphinx_cli\cli\__init__.py", line 9, in main')


@pytest.mark.parametrize(
    ("typed", "offered"), [("sphinx tour", "tournament"), ("sphinx match --sp", "--sprt")]
)
def test_the_shell_is_offered_completions(typed, offered):
    env = {"_SPHINX_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert f"plain,{offered}" in sphinx(env=env).stdout.split()


def test_links_in_the_docs_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.heavy
def test_the_benchmark_prints_its_ratios():
    require_tool("cc")
    printed = sphinx("bench", "question", "playouts", "batch", "--games", 400, "--repeats", 1).stdout
    assert re.search(r"Sphinx .* \d+\.\d+ times the floor", printed)
    assert re.search(r"python-chess .* \d+\.\d+ times the floor", printed)
    assert re.search(r"engine is \d+ times as fast", printed) and "`Batch.step` is" in printed
    assert printed.count("OpenSpiel's backgammon") == 2
