"""`sphinx new-bot`, and the bots that it writes."""

import json
import sys
import tomllib
from pathlib import Path

import pytest

from sphinx_cli.cli.new_bot import SEARCH_LANGUAGES, SOURCES
from support import ROOT, logged_games, sphinx
from tools_needed import require_tool

TOOLS = {"python": [], "javascript": ["node"], "c": ["cc"], "rust": ["rustc"], "java": ["javac", "java"]}
MATCH = ["random", "--seed", "starters", "--no-clock", "--no-duplicate", "-j1", "--json", "--out", "run"]


def actions(games):
    return [[play[0] for turn in game["turns"] for play in turn["plays"]] for game in games]


@pytest.fixture(scope="module")
def hundred_games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python-starter")
    sphinx("new-bot", "mybot", cwd=folder)
    done = sphinx("match", "mybot", *MATCH, "--games", 100, cwd=folder)
    return json.loads(done.stdout), logged_games(folder / "run")


@pytest.mark.heavy
@pytest.mark.parametrize("lang", SOURCES)
def test_a_starter_builds_passes_the_check_and_beats_random(lang, hundred_games):
    for tool in TOOLS[lang]:
        require_tool(tool)
    # Node reads the nearest package.json above a .js file, and this one would forbid `import`.
    Path("package.json").write_text('{"type": "commonjs"}')
    sphinx("new-bot", "mybot", "--lang", lang)
    assert sorted(path.name for path in Path("mybot").iterdir()) == sorted([SOURCES[lang], "bot.toml"])
    assert sphinx("check", "mybot").stdout.endswith("mybot passed.\n")

    # It plays as the Python starter does, move for move, and that one's hundred games are counted.
    table, games = hundred_games
    assert table["standings"][0]["name"] == "mybot" and table["standings"][0]["wins"] >= 90
    if lang != "python":
        sphinx("match", "mybot", *MATCH, "--games", 10)
        assert actions(logged_games("run")) == actions(games[:10])


def test_a_wheel_will_hold_every_starter():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    patterns = setup["package-data"]["sphinx_cli.starters"]
    shipped = {path for pattern in patterns for path in (ROOT / "bots").glob(pattern)}
    starters = {**SOURCES, **{f"{lang}-search": SOURCES[lang] for lang in SEARCH_LANGUAGES}}
    assert shipped >= {
        ROOT / "bots" / folder / name for folder in starters for name in (starters[folder], "bot.toml")
    }


@pytest.mark.heavy
@pytest.mark.parametrize("lang", SEARCH_LANGUAGES)
def test_a_searching_starter_beats_greedy(lang):
    confined = []
    if lang == "c":
        require_tool("cc")
        confined = ["--sandbox"] if sys.platform == "linux" and require_tool("bwrap") else []
    sphinx("new-bot", "mybot", "--lang", lang, "--search")
    flags = ["--games", 30, "--option", "mybot.Card=4.5", *confined]
    table = json.loads(sphinx("match", "mybot", "greedy", *MATCH[1:], *flags).stdout)["standings"]
    assert (table[0]["name"], table[0]["forfeits"]) == ("mybot", 0) and table[0]["wins"] >= 19


def test_only_some_languages_have_a_searching_starter():
    assert (
        "--lang python or --lang c" in sphinx("new-bot", "x", "--lang", "java", "--search", expect=2).stderr
    )
    assert not Path("x").exists()


@pytest.mark.parametrize(
    ("folder", "name", "argument"),
    [
        ('deep/my "böt" \\1', 'my-"böt"-\\1', "'deep/my \"böt\" \\1'"),
        ("greedy", "greedy", "./greedy"),
        (".", "here", "."),
    ],
)
def test_the_bot_is_named_after_its_folder(folder, name, argument):
    Path("here").mkdir()
    done = sphinx("new-bot", folder, cwd="here")
    assert tomllib.loads(Path("here", folder, "bot.toml").read_text("utf-8"))["name"] == name
    assert f"  sphinx check {argument}\n" in done.stdout


@pytest.mark.parametrize("existing", ["mybot/bot.py", "mybot/Bot.toml", "mybot"])
def test_nothing_is_overwritten(existing):
    Path(existing).parent.mkdir(exist_ok=True)
    Path(existing).write_text("mine")
    done = sphinx("new-bot", "mybot", expect=2)
    assert existing in done.stderr and "Choose another DIR" in done.stderr
    assert {str(path): path.read_text() for path in Path().rglob("*") if path.is_file()} == {existing: "mine"}


def test_a_missing_toolchain_is_named_at_once_and_when_the_bot_is_used():
    assert (
        "`rustc` is not on PATH"
        in sphinx("new-bot", "mybot", "--lang", "RUST", env={"PATH": "/nowhere"}).stderr
    )
    assert "`rustc` is not on PATH" in sphinx("check", "mybot", env={"PATH": "/nowhere"}, expect=2).stderr


def test_an_edited_source_is_built_again_and_the_compilers_words_are_shown():
    require_tool("cc")
    sphinx("new-bot", "mybot", "--lang", "c")
    sphinx("check", "mybot")
    with Path("mybot/bot.c").open("a") as source:
        source.write("#error the riddle is unsolved\n")
    message = sphinx("check", "mybot", expect=2).stderr
    assert "bot.c:" in message and "the riddle is unsolved" in message
