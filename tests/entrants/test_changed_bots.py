"""A game counts only for the bot that the run began with, whatever happens to its files."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from attrs import evolve

from in_process import invoke
from mocks import bot_folder, lines_in, mock, started
from sphinx_cli import limits
from sphinx_cli.entrants.fingerprint import changed_files, fingerprint
from sphinx_cli.entrants.resolve import BotRequest, resolve_bots, resolve_field
from sphinx_cli.entrants.resuming import bots_for_resume
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.files.board_file import classic_board, layout_of
from sphinx_cli.records.run import Run, Settings
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.tournament.executors import guard
from sphinx_cli.tournament.executors.base import Backlog, Finished
from support import logged_games, wait_until
from tools_needed import POSIX_ONLY, require_tool


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def run_of(bot, sandbox=False):
    bots = [evolve(one, files=fingerprint(one, sandbox)) for one in resolve_bots([bot, "random"])]
    settings = Settings(games=10, sandbox=sandbox)
    return Run(kind="match", seed="1", settings=settings, layout=layout_of(classic_board()), bots=tuple(bots))


@pytest.fixture
def ada():
    write(
        {
            "ada/bot.toml": 'run = "bot.py --book=../book.xyz"\nwrites = ["logs"]',
            "ada/bot.py": 'import sys\nsys.path.append("../lib")\nimport search',
            "ada/weights.bin": "1",
            "ada/logs/old.txt": "1",
            "lib/search.py": "from deep import more",
            "lib/deep/more.py": "1",
            "lib/unused.py": "1",
            "book.xyz": "1",
        }
    )
    return "ada"


def test_a_bots_files_are_those_in_its_folder_and_those_that_it_names(ada):
    assert sorted(run_of(ada).bots[0].files) == [
        *("../book.xyz", "../lib/deep/more.py", "../lib/search.py", "bot.py", "bot.toml", "weights.bin")
    ]


def test_a_file_with_an_odd_space_in_its_name_counts(ada):
    write({"ada/opening\u00a0book": "1"})
    bot = run_of(ada).bots[0]
    write({"ada/opening\u00a0book": "2"})
    assert changed_files(bot) == ["opening\u00a0book"]


def test_a_loose_script_is_known_with_what_it_calls_and_not_with_its_neighbours():
    write(
        {"w.sh": 'exec sh "$(dirname "$0")/real.sh" # x', "real.sh": ". ./a.inc", "a.inc": "1", "b.sh": "1"}
    )
    assert sorted(run_of("w.sh").bots[0].files) == ["a.inc", "real.sh", "w.sh"]


@POSIX_ONLY
def test_links_are_followed_but_a_confined_bot_cannot_tie_itself_to_a_file_that_changes(ada):
    write({"busy.log": "1", "data/table.dat": "1"})
    for link, target in {"log": "../busy.log", "data": "../data", "up": "..", "same": "weights.bin"}.items():
        Path("ada", link).symlink_to(target)
    os.mkfifo("ada/pipe")
    free, confined = run_of(ada).bots[0], run_of(ada, sandbox=True).bots[0]
    write(dict.fromkeys(["busy.log", "data/table.dat", "book.xyz"], "2"))
    assert sorted(changed_files(free)) == ["../book.xyz", "data/table.dat", "log"]
    assert sorted(confined.files) == ["bot.py", "bot.toml", "same", "weights.bin"]


@POSIX_ONLY
@pytest.mark.parametrize("sandbox", [False, True])
def test_a_link_that_is_pointed_at_another_version_is_a_change(sandbox):
    write({"b/bot.toml": "run = 'sh current/bot.sh'", "b/v1/bot.sh": "1", "b/v2/bot.sh": "2"})
    Path("b/current").symlink_to("v1")
    bot = run_of("b", sandbox).bots[0]
    Path("b/current").unlink()
    Path("b/current").symlink_to("v2")
    assert changed_files(bot) == ["current/bot.sh"]


def test_a_confined_build_that_edits_its_own_source_does_not_block_a_resume():
    require_tool("bwrap")
    write(
        {"eve/bot.toml": "run = 'bot.py'\nbuild = \"sh -c 'echo >> bot.py; touch x$$.c'\"", "eve/bot.py": "1"}
    )
    run = run_of("eve", sandbox=True)
    with Launcher(run.settings, run.bots) as launcher:
        launcher.build(run.bots[0])
    assert Path("eve/bot.py").read_text() == "1\n"
    assert bots_for_resume(run, accept_changes=False)[1] == []


def test_a_file_that_is_added_before_a_resume_is_built_in_only_if_changes_are_accepted():
    join = "import glob; open('bot.py', 'w').write(' '.join(sorted(glob.glob('*.part'))))"
    build = json.dumps([sys.executable, "-c", join])
    write({"b/bot.toml": f"run = 'bot.py'\nbuild = {build}", "b/a.part": "1"})

    def built(run):
        with Launcher(run.settings, run.bots) as launcher:
            launcher.build(run.bots[0])
        return Path("b/bot.py").read_text(encoding="utf-8")

    assert built(run_of("b")) == "a.part"
    run = run_of("b")
    write({"b/z.part": "2"})
    assert built(bots_for_resume(run, accept_changes=False)[0]) == "a.part"
    assert built(bots_for_resume(run, accept_changes=True)[0]) == "a.part z.part"


def test_files_past_the_limit_go_by_size_and_time_and_readable_paths_count(monkeypatch):
    monkeypatch.setattr(limits, "BOT_DIGEST_BYTES", 5)
    write({"a/bot.py": "1", "weights/big.bin": "123456"})
    big = Path("weights/big.bin").absolute()
    [bot], _ = resolve_field([BotRequest(what="a/bot.py", base=Path.cwd(), readable=(str(big.parent),))])
    bot = evolve(bot, files=fingerprint(bot, confined=True))
    assert (bot.files[big.as_posix()], changed_files(bot)) == (f"6@{big.stat().st_mtime_ns}", [])
    os.utime(big, (1, 1))
    assert changed_files(bot) == [big.as_posix()]


@pytest.mark.parametrize("name", ["ada/bot.py", "ada/bot.toml", "ada/random.py", "lib/deep/more.py"])
def test_a_resume_refuses_changed_or_added_code_unless_it_is_accepted(ada, name):
    run = run_of(ada)
    write({name: "run = 'bot.py'"})
    with pytest.raises(InputError, match=f"ada has changed since the run began .*{Path(name).name}"):
        bots_for_resume(run, accept_changes=False)
    assert len(bots_for_resume(run, accept_changes=True)[1]) == 1


def test_a_resume_finds_an_interpreter_again(ada):
    run = run_of(ada)
    gone = evolve(run.bots[0], command=("/gone/bin/python3", *run.bots[0].command[1:]))
    resumed, notes = bots_for_resume(evolve(run, bots=(gone, run.bots[1])), accept_changes=False)
    assert (Path(resumed.bots[0].command[0]).is_file(), notes) == (True, [])


class ScriptedExecutor:
    """Plays no game, but calls `during(game)` for each, and lists them in `played`."""

    def __init__(self, during):
        self.during, self.played = during, []

    def play(self, _run, backlog):
        while games := backlog.take(1):
            self.played += games
            self.during(games[0])
            yield Finished(games[0], b"")


@pytest.fixture
def guarded(monkeypatch):
    monkeypatch.setattr(guard, "_QUIET_SECONDS", 0.02)
    monkeypatch.setattr(guard, "_QUICK_CHECK_SECONDS", 1000)

    def play(run, during):
        """The games that count, those that were played, the warnings, and the error."""
        executor, counted, warnings, error = ScriptedExecutor(during), [], [], None
        try:
            for game in filter(
                None, guard.BotGuard(executor, warnings.append).play(run, Backlog(range(1, 6), 5))
            ):
                counted.append(game.game)
        except SphinxError as stop:
            error = stop
        return counted, executor.played, warnings, error

    return play


def once_in_game_3(change):
    changes = [change]
    return lambda game: game == 3 and changes and changes.pop()()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda: write({"ada/bot.py": "new"}), "(bot.py)"),
        (lambda: write({"ada/weights.bin": "22"}), "under `writes`"),
        (lambda: write({"book.xyz": "22"}), "(../book.xyz)"),
        (lambda: write({"ada/json.py": "new"}), "(json.py)"),
        (lambda: Path("ada/weights.bin").unlink(), "weights.bin is missing"),
        (lambda: Path("ada").rename("moved"), "ada is missing"),
    ],
)
def test_a_change_stops_the_run_before_the_game_in_progress_counts(ada, guarded, change, words):
    run = run_of(ada)
    os.utime("ada", (1, 1))  # so that a new file changes the folder's time, however coarse that is
    counted, _, _, error = guarded(run, once_in_game_3(change))
    assert (counted, error.exit_code) == ([1, 2], 1)
    assert "ada has changed during the run" in str(error)
    assert words in str(error)


@POSIX_ONLY
def test_a_program_that_loses_its_run_bit_stops_the_run(guarded):
    write({"bot": "#!/bin/sh"})
    Path("bot").chmod(0o755)
    counted, _, _, error = guarded(run_of("bot"), once_in_game_3(lambda: Path("bot").chmod(0o644)))
    assert (counted, error.exit_code) == ([1, 2], 1)


def test_a_game_during_which_a_file_was_replaced_by_its_equal_is_played_again(ada, guarded):
    def replace():
        shutil.copy("ada/bot.py", "copy")
        Path("copy").replace("ada/bot.py")

    assert guarded(run_of(ada), once_in_game_3(replace)) == ([1, 2, 3, 4, 5], [1, 2, 3, 3, 4, 5], [], None)


def test_what_a_bot_writes_itself_does_not_stop_the_run(ada, guarded):
    def learn(game):
        write({"ada/weights.bin": Path("ada/weights.bin").read_text() + "1", f"ada/scratch{game}": "1"})
        write({"ada/logs/old.txt": str(game), "ada/logs/made.py": str(game)})

    run = run_of(ada)
    for _session in ("first", "resumed"):
        assert guarded(bots_for_resume(run, accept_changes=False)[0], learn) == (
            *([1, 2, 3, 4, 5], [1, 1, 2, 3, 4, 5]),
            *(["ada writes to its own files as it plays (weights.bin)."], None),
        )


def test_data_that_was_replaced_before_a_resume_is_refused_before_a_game_counts(ada, guarded):
    run = run_of(ada)
    write({"ada/weights.bin": "2"})
    counted, _, _, error = guarded(bots_for_resume(run, accept_changes=False)[0], lambda game: None)
    assert (counted, error.exit_code) == ([], 2)
    assert "since the run began (weights.bin)" in str(error)


def test_a_real_bot_whose_log_is_written_only_as_it_exits_can_be_resumed():
    bot = bot_folder("ada")
    source = (bot / "bot.py").read_text(encoding="utf-8")
    write({"ada/log.txt": "old", "ada/bot.py": f"{source}\nif games:\n    open('log.txt', 'a').write('new')"})
    invoke("match", bot, mock(), "--games", 2, "--max-rounds", 1, "-j", 1, "--out", "run")
    Path("run/finished.json").unlink()
    Path("run/games.jsonl").write_bytes(b"")
    assert "ada writes to its own files as it plays (log.txt)" in invoke("resume", "run").stderr
    assert lines_in("run/games.jsonl") == 2


def test_a_built_program_that_goes_stops_a_real_run_and_nobody_forfeits():
    bot = bot_folder("ada")
    copy = [sys.executable, "-c", "import shutil; shutil.copy('bot.py', 'built.py')"]
    (bot / "bot.toml").write_text(f"run = 'built.py one-game'\nbuild = {copy}")
    with started(
        "match", bot, mock(), "--games", 10_000, "--max-rounds", 1, "-j", 1, "--out", "run"
    ) as runner:
        wait_until(lambda: lines_in("run/games.jsonl") > 1, 60)
        (bot / "built.py").unlink()
        stderr = runner.communicate(timeout=60)[1]
    assert runner.returncode == 1
    assert "built.py is missing" in stderr
    assert "sphinx resume run" in stderr
    logged = lines_in("run/games.jsonl")
    with started("resume", "run"):
        wait_until(lambda: lines_in("run/games.jsonl") > logged + 1, 60)
    assert not any(game["forfeits"] for game in logged_games("run"))
