"""A folder bot plays from a copy, which is built once, and which nothing in its author's folder can touch."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from in_process import invoke
from mocks import MOCK, bot_folder, cut_log, lines_in, mock, started, untimed, write
from sphinx_cli import limits
from sphinx_cli.entrants.contents import Contents
from sphinx_cli.entrants.copies import Workspace, with_copy
from sphinx_cli.entrants.resolve import BrokenBot, resolve_bots
from sphinx_cli.entrants.store import Store
from sphinx_cli.entrants.watch import changed_files
from sphinx_cli.errors import InputError
from sphinx_cli.records.run import Settings
from sphinx_cli.referee.launcher import Launcher
from support import logged_games, wait_until
from tools_needed import POSIX_ONLY, require_tool

QUICK = ["--games", 4, "--max-rounds", 1, "-j", 1]


def python(code):
    return json.dumps([sys.executable, "-I", "-S", "-c", code])


def bot_that(code, extra="", folder="ada"):
    """A folder bot that runs `code` each time that it starts."""
    write({f"{folder}/bot.py": f"import os\n{code}\n{MOCK.read_text()}"})
    write({f"{folder}/bot.toml": f"run = {json.dumps([sys.executable, '-S', 'bot.py'])}\n{extra}"})


def greet(bot="ada", **settings):
    """Build the bot and start it once. Return the warnings."""
    with Launcher(Settings(**settings)) as launcher:
        launcher.greet(resolve_bots([bot])[0])
        return list(launcher.warnings())


def copied(folder="ada", confined=False):
    found = Contents(Path(folder), confined)
    return sorted(found.files), {name: entry.kind for name, entry in found.others.items()}


def await_more_games():
    goal = lines_in("run/games.jsonl") + 2
    wait_until(lambda: lines_in("run/games.jsonl") > goal, 60)


@pytest.mark.heavy
def test_editing_and_deleting_the_folder_touch_neither_a_run_nor_its_resume():
    bot = bot_folder("ada", "one-game")  # it is started anew for each game
    with started(
        "match", bot, mock(), "--games", 10_000, "--max-rounds", 1, "-j", 1, "--out", "run"
    ) as runner:
        for change in (lambda: None, lambda: write({"ada/bot.py": "broken"}), lambda: shutil.rmtree(bot)):
            change()
            await_more_games()
        runner.kill()
        assert "Warning" not in runner.communicate(timeout=60)[1]
    with started("resume", "run"):
        await_more_games()
    assert not any(game["forfeits"] for game in logged_games("run"))


@pytest.mark.heavy
def test_a_lost_copy_is_taken_again_only_from_the_same_files():
    bot = bot_folder("ada")
    invoke("match", bot, mock(), *QUICK, "--out", "run")
    unbroken = untimed("run")
    cut_log("run", keep=1)
    shutil.move(Store().root, "lost")
    write({"ada/new.txt": "1"})
    assert "its copy has gone" in invoke("resume", "run", expect=2).stderr
    Path("ada/new.txt").unlink()
    invoke("resume", "run")
    assert untimed("run") == unbroken


@pytest.mark.heavy
def test_accepted_changes_take_a_new_copy():
    bot = bot_folder("ada")
    invoke("match", bot, mock(), *QUICK, "--out", "run")
    cut_log("run", keep=2)
    write({"ada/bot.toml": 'run = "bot.py resign"'})
    assert "Both versions count" in invoke("resume", "run", "--accept-changes").stdout
    assert [bool(game["forfeits"]) for game in logged_games("run")] == [False, False, True, True]


def test_a_copy_is_built_once_and_leaves_the_folder_as_it_was(tmp_path):
    build = "import shutil; shutil.copy('source.txt', 'built.py'); "
    build += f"open({str(tmp_path / 'builds')!r}, 'a').write('x')"
    write({"ada/bot.toml": f"run = 'built.py'\nbuild = {python(build)}", "ada/source.txt": MOCK.read_text()})
    invoke("match", "ada", "ada", *QUICK, "-j", 2)
    Path("ada/source.txt").touch()
    greet()
    assert (Path("builds").read_text(), Path("ada/built.py").exists()) == ("x", False)
    write({"ada/source.txt": "raise SystemExit('the new source')"})
    with pytest.raises(BrokenBot, match="the new source"):
        greet()


def test_errors_lead_to_the_authors_own_file(tmp_path):
    own = str(tmp_path.resolve() / "ada" / "bot.py")
    bot_that("raise ValueError")
    with pytest.raises(BrokenBot) as start:
        greet()
    bot_that(
        "", "build = " + python("import os, sys; sys.exit(os.path.abspath('bot.py') + ':3: error: [oops]')")
    )
    with pytest.raises(BrokenBot) as build:
        greet()
    assert f'File "{own}", line 2' in start.value.why
    assert f"exited with status 1:\n{own}:3: error: [oops]" in build.value.why


@pytest.mark.parametrize(
    ("build", "words"),
    [("cobolc bot.cob", "toolchain is missing: `cobolc`"), ("cc a.c && strip a", "No shell runs this")],
)
def test_a_build_that_cannot_start_says_why(build, words):
    bot_that("", f'build = "{build}"')
    with pytest.raises(InputError, match=words):
        greet()


@pytest.mark.parametrize(
    ("code", "limit", "words"),
    [
        ("import time; time.sleep(60)", {"build_timeout_ms": 300}, "limit of 0.3 s"),
        ("open('big', 'wb').write(bytes(3 << 20))", {"build_disk_mb": 2}, "over 2 MB"),
        ("import time; x = b'x' * (99 << 20); time.sleep(60)", {"build_memory_mb": 50}, "limit is 50 MB"),
    ],
)
def test_a_confined_build_is_held_to_its_limits(code, limit, words):
    require_tool("bwrap")
    bot_that("", f"build = {python(code)}")
    with pytest.raises(BrokenBot, match=words):
        greet(sandbox=True, **limit)


def test_equal_files_are_stored_once_and_a_damaged_one_is_stored_again():
    for version, extra in enumerate(["", "", f"build = {python('pass')}"]):
        bot_that(f"# {version}\nassert os.path.getsize('weights') == 1 << 20", extra)
        Path("ada/weights").write_bytes(bytes(1 << 20))
        greet()
    assert 1 << 20 < Store().size() < 3 << 19
    [stored] = [path for path in Store().root.glob("files/*") if path.stat().st_size == 1 << 20]
    stored.chmod(0o644)
    stored.write_bytes(b"as root, a bot can do this")
    greet()


def test_what_a_bot_writes_into_its_copy_is_reported_once_and_undone():
    bot_that("open('made.txt', 'a').write('x'); open('table.txt', 'a').write('x')")
    write({"ada/table.txt": "1"})
    stderr = invoke("match", "ada", mock(), *QUICK).stderr
    assert stderr.count('writes = ["made.txt", "table.txt"]') == 1
    greet()
    copy = Workspace(with_copy(resolve_bots(["ada"])[0], False), False).folder
    assert [(copy / name).read_text() for name in ("made.txt", "table.txt")] == ["x", "1x"]
    assert Path("ada/table.txt").read_text() == "1"


def test_paths_under_writes_stay_in_the_authors_folder_and_make_no_version():
    paths = ["old.txt", "new.txt", "logs/a", "out/b", "c.tmp", "../beside.txt"]
    code = f"os.makedirs('out', exist_ok=True)\nfor path in {paths}: open(path, 'a').write('x')\n"
    code += "open('t', 'w').write(open('table').read() + 'x'); os.replace('t', 'table')"
    bot_that(code, 'writes = ["old.txt", "./new.txt", "logs/*", "out/", "*.tmp", "table", "../beside.txt"]')
    write({"ada/old.txt": "", "ada/logs/a": "", "ada/table": ""})
    assert (greet(), greet()) == ([], [])
    assert {Path("ada", path).read_text() for path in [*paths, "table"]} == {"xx"}
    assert len(list(Store().root.glob("copies/*"))) == 1


def test_what_is_left_out_of_a_copy():
    litter = [
        ".git/HEAD",
        "__pycache__/a.pyc",
        "bot.c~",
        "target/debug/x",
        "cmake/CMakeCache.txt",
        "data/big",
    ]
    results = ["runs/1/run.json", "runs/1/games.jsonl", "obj/bot.o", "env/pyvenv.cfg", "env/lib/x.py"]
    write({f"ada/{name}": "1" for name in [*litter, *results, "bot.c", "weights.bin"]})
    write({"ada/bot.toml": "run = './bot'\nbuild = 'make'\nignore = ['data']"})
    Path("ada/bot").write_bytes(b"\x7fELF\0")
    assert copied() == (["bot.c", "bot.toml", "weights.bin"], {"env": "environment", "obj": "folder"})


def test_without_a_build_the_copy_takes_what_the_command_names_in_a_build_folder():
    write({f"ada/{name}": "1" for name in ["Cargo.toml", "target/release/bot", "target/release/deps/x"]})
    write({"ada/bot.toml": "run = 'target/release/bot'"})
    assert copied()[0] == ["Cargo.toml", "bot.toml", "target/release/bot"]


def test_files_outside_the_folder_are_copied_to_the_same_relative_place():
    code = "for path in ('../book', os.environ['NET'], os.pardir + '/far/x'): open(path)"
    bot_that(code, "reads = ['../far']\nenv = { NET = '../../net' }", "project/ada")
    write(dict.fromkeys(["project/book", "net", "project/far/x", "project/unused"], "1"))
    assert copied("project/ada")[0] == ["../../net", "../book", "../far/x", "bot.py", "bot.toml"]
    assert copied("project/ada", confined=True)[0] == ["bot.py", "bot.toml"]
    bot = with_copy(resolve_bots(["project/ada"])[0], confined=False)
    shutil.rmtree("project")
    with Launcher(Settings()) as launcher:
        assert "mock" in launcher.greet(bot).name


def test_a_file_that_the_copy_lacks_is_explained():
    bot_that("open(os.pardir + '/book')")
    write({"book": "1"})
    with pytest.raises(BrokenBot, match="list that under `reads`"):
        greet()


def test_a_file_that_is_named_by_an_absolute_path_is_watched_in_place(tmp_path):
    bot_that(f"open('{(tmp_path / 'ada/own').as_posix()}')", f"options = {{ Net = '{tmp_path / 'net'}' }}")
    write({"net": "1", "ada/own": "1"})
    assert sorted(with_copy(resolve_bots(["ada"])[0], False).files) == [(tmp_path / "net").as_posix(), "own"]


@POSIX_ONLY
def test_links_are_followed_out_of_the_folder_unless_the_bot_is_confined():
    bot_that("")
    write({"secret": "1", "data/table": "1"})
    for link, target in {
        "out": "../secret",
        "data": "../data",
        "same": Path("ada/bot.py").absolute(),
    }.items():
        Path("ada", link).symlink_to(target)
    os.mkfifo("ada/pipe")
    assert copied() == (["bot.py", "bot.toml", "data/table", "out"], {"same": "link"})
    assert copied(confined=True) == (["bot.py", "bot.toml"], dict.fromkeys(["data", "out", "same"], "link"))
    Path("ada/up").symlink_to("..")
    with pytest.raises(InputError, match="up is a link to a folder that holds it"):
        copied()


@POSIX_ONLY
def test_a_confined_copy_only_links_to_what_is_readable(tmp_path):
    bot_that("open('../secret')", "reads = ['../data/table', '../data', 'data/table', 'here/bot.py']")
    write({"secret": "1", "data/table": "1"})
    Path("ada/data").symlink_to("../data")
    Path("ada/here").symlink_to(".")
    found = Contents(Path("ada"), confined=True, readable=[str(tmp_path)])
    assert sorted(found.files) == ["bot.py", "bot.toml"]
    assert {name: Path(entry.value).name for name, entry in found.others.items()} == {
        "../data": "data",
        "../secret": "secret",
        "data": "data",
        "here": "",
    }


@POSIX_ONLY
def test_an_environment_is_used_in_place_and_an_editable_install_leads_into_the_copy(tmp_path):
    site = Path(f"ada/venv/lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages")
    write(
        {
            "ada/venv/pyvenv.cfg": f"home = {sys.base_prefix}/bin",
            "ada/bot.toml": "run = 'venv/bin/python -m own'",
        }
    )
    write({site / "own.pth": str(tmp_path.resolve() / "ada/src"), "ada/src/own.py": MOCK.read_text()})
    Path("ada/venv/bin").mkdir()
    Path("ada/venv/bin/python").symlink_to(os.path.realpath(sys.executable))
    bot = with_copy(resolve_bots(["ada"])[0], confined=False)
    write({"ada/src/own.py": "broken"})
    with Launcher(Settings()) as launcher:
        assert "mock" in launcher.greet(bot).name
    (site / "numpy-2.0.dist-info").mkdir()
    assert changed_files(bot) == ["venv"]


def test_a_folder_that_is_too_large_is_refused_before_it_is_copied(monkeypatch):
    monkeypatch.setattr(limits, "BOT_FOLDER_BYTES", 100)
    bot_that("")
    with pytest.raises(BrokenBot, match=r"passes the limit .* under `ignore`"):
        greet()
    assert not Store().root.exists()
