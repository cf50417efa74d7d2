"""A bot that runs in place counts only as long as its files are those that the run began with."""

import json
import os
import shutil
from hashlib import sha256
from pathlib import Path

import pytest
from attrs import evolve

from in_process import invoke
from mocks import MOCK, bot_folder, cut_log, lines_in, mock, untimed, write
from sphinx_cli import limits
from sphinx_cli.entrants.resolve import BotRequest, resolve_bots, resolve_field
from sphinx_cli.entrants.watch import changed_files, files_in_place
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.files.board_file import classic_board, layout_of
from sphinx_cli.opponents.master import files as master_files
from sphinx_cli.records.run import Run, Settings
from sphinx_cli.tournament.changes import as_it_is_today
from sphinx_cli.tournament.executors import guard
from sphinx_cli.tournament.executors.base import Backlog, Finished
from sphinx_cli.tournament.warm_up import pinned
from tools_needed import POSIX_ONLY

QUICK = ["--games", 4, "--max-rounds", 1, "-j", 1, "--out", "run"]


def run_of(bot, sandbox=False):
    settings, bots = Settings(games=10, sandbox=sandbox), tuple(resolve_bots([bot, "random"]))
    run = Run(kind="match", seed="1", settings=settings, layout=layout_of(classic_board()), bots=bots)
    return evolve(run, bots=tuple(pinned(one, run) for one in bots))


def resumed(run, accept_changes=False):
    return as_it_is_today(run, Path("run"), accept_changes, played=2)


@pytest.fixture
def ada():
    write(
        {
            "ada/bot.py": 'import sys\nsys.path.append("../lib")\nimport search\nopen("notes.txt")',
            "ada/notes.txt": "1",
            "ada/other.py": "1",
            "lib/search.py": "from deep import more",
            "lib/deep/more.py": "1",
            "lib/unused.py": "1",
            "book.xyz": "1",
            "old.log": "1",
        }
    )
    return "python3 ada/bot.py --book=book.xyz --log old.log"


def test_a_commands_files_are_those_that_it_names_and_those_that_its_script_imports(ada):
    assert sorted(run_of(ada).bots[0].files) == [
        *("ada/bot.py", "ada/notes.txt", "book.xyz", "lib/deep/more.py", "lib/search.py")
    ]


def test_a_loose_script_is_known_with_what_it_calls_and_not_with_its_neighbours():
    write({"w.sh": 'exec sh "$(dirname "$0")/real.sh" # x', "real.sh": "$here/engine", "b.sh": "1"})
    Path("engine").write_bytes(b"\x7fELF\0")
    assert sorted(run_of("w.sh").bots[0].files) == ["engine", "real.sh", "w.sh"]


def test_a_confined_script_cannot_tie_itself_to_a_file_that_changes():
    write({"eve/bot.sh": ". ./lib.sh; cat ../busy.txt ../busy.sh", "eve/lib.sh": "1"})
    write({"busy.txt": "1", "busy.sh": "1"})
    assert sorted(run_of("eve/bot.sh", sandbox=True).bots[0].files) == ["bot.sh", "lib.sh"]


def test_files_past_the_limit_go_by_size_and_time_and_readable_paths_count(monkeypatch):
    monkeypatch.setattr(limits, "BOT_DIGEST_BYTES", 5)
    write({"a/bot.py": "1", "weights/big.bin": "123456"})
    big = Path("weights/big.bin").absolute()
    [bot], _ = resolve_field([BotRequest(what="a/bot.py", base=Path.cwd(), readable=(str(big.parent),))])
    bot = evolve(bot, files=files_in_place(bot, confined=True))
    assert (bot.files[big.as_posix()], changed_files(bot)) == (f"6@{big.stat().st_mtime_ns}", [])
    os.utime(big, (1, 1))
    assert changed_files(bot) == [big.as_posix()]


@pytest.mark.parametrize("name", ["ada/bot.py", "book.xyz", "lib/deep/more.py"])
def test_a_resume_refuses_a_change_unless_it_is_accepted(ada, name):
    run = run_of(ada)
    write({name: "2"})
    with pytest.raises(InputError, match=f"bot has changed since the run began .*{Path(name).name}"):
        resumed(run)
    assert "Both versions count" in resumed(run, accept_changes=True)[0].notes[0]


def test_a_resume_finds_an_interpreter_again(ada):
    run = run_of(ada)
    gone = evolve(run.bots[0], command=("/gone/bin/python3", *run.bots[0].command[1:]))
    today, notes = resumed(evolve(run, bots=(gone, run.bots[1])))
    assert (Path(today.bots[0].command[0]).is_file(), notes) == (True, [])


def test_a_resume_notices_that_masters_network_was_replaced():
    run = run_of("master")
    assert resumed(run)[1] == []
    write({master_files.cache_folder() / master_files.network_name(run.board): "trained"})
    with pytest.raises(InputError, match=r"master has changed .*its trained network"):
        resumed(run)


class ScriptedExecutor:
    """Plays no game, but calls `during(game)` for each, and lists them in `played`."""

    def __init__(self, during):
        self.during, self.played = during, []

    def prepare(self, _run):
        return {}

    def play(self, _run, backlog):
        while games := backlog.take(1):
            self.played += games
            self.during(games[0])
            yield Finished(games[0], b"")


@pytest.fixture
def guarded(monkeypatch):
    monkeypatch.setattr(guard, "_CHECK_SECONDS", 0)
    monkeypatch.setattr(guard, "_PLAY_PER_CHECK", 0)

    def play(run, during):
        """The games that count, those that were played, the warnings, and the error."""
        executor, counted, warnings, error = ScriptedExecutor(during), [], [], None
        checked = guard.BotGuard(executor, False, warnings.append)
        checked.prepare(run)
        try:
            for game in filter(None, checked.play(run, Backlog(range(1, 6), 5))):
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
        (lambda: write({"ada/bot.py": "new"}), "(ada/bot.py)"),
        (lambda: write({"book.xyz": "22"}), "(book.xyz)"),
        (lambda: write({"lib/search.py": "new"}), "(lib/search.py)"),
        (lambda: Path("ada").rename("moved"), "bot.py is missing"),
    ],
)
def test_a_change_stops_the_run_before_the_game_in_progress_counts(ada, guarded, change, words):
    counted, _, _, error = guarded(run_of(ada), once_in_game_3(change))
    assert (counted, error.exit_code) == ([1, 2], 1)
    assert "bot has changed during the run" in str(error)
    assert words in str(error)


def test_games_that_wait_for_a_check_do_not_count_if_it_fails(ada, guarded, monkeypatch):
    monkeypatch.setattr(guard, "_CHECK_SECONDS", 1000)
    counted, _, _, error = guarded(run_of(ada), once_in_game_3(lambda: write({"book.xyz": "22"})))
    assert (counted, error.exit_code) == ([1], 1)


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


def test_a_scripts_own_notes_are_warned_of_once_and_no_game_is_played_twice(ada, guarded):
    def note(game):
        write(dict.fromkeys(["ada/notes.txt", "old.log", "ada/other.py"], "1" * (game + 1)))

    counted, played, [warning], error = guarded(run_of(ada), note)
    assert (counted, played, error) == ([1, 2, 3, 4, 5], [1, 2, 3, 4, 5], None)
    assert "has changed (ada/notes.txt)" in warning


def test_a_file_that_a_command_writes_as_it_starts_is_its_own():
    write({"record.txt": "from an earlier run\n"})
    assert "Warning" not in invoke("match", mock("record", "record.txt"), mock(), *QUICK).stderr
    assert lines_in("run/games.jsonl") == 4


def test_a_run_of_format_2_resumes_only_with_the_same_files_and_then_keeps_a_copy():
    bot = bot_folder("ada")
    invoke("match", bot, mock(), *QUICK)
    unbroken, stored = untimed("run"), json.loads(Path("run/run.json").read_text())
    write({"ada/notes.txt": "game 1\n"})
    digests = {name: sha256((bot / name).read_bytes()).hexdigest()[:16] for name in ("bot.py", "notes.txt")}
    old = {key: value for key, value in stored["bots"][0].items() if key != "copy"}
    stored["bots"][0] = old | {"files": digests | {"built": "0"}}
    write({"run/run.json": json.dumps(stored | {"format": 2}), "ada/.sphinx-build": '{"outputs": ["built"]}'})
    cut_log("run", keep=1)
    for name in ("bot.py", "random.py", "notes.txt"):
        write({bot / name: "changed"})
        assert name in invoke("resume", "run", expect=2).stderr
        shutil.copy(MOCK, bot / "bot.py")
    (bot / "random.py").unlink()
    write({"ada/notes.txt": "game 1\ngame 2\n"})
    assert "has changed (notes.txt)" in invoke("resume", "run").stderr
    cut_log("run", keep=2)
    shutil.rmtree(bot)
    invoke("resume", "run")
    assert untimed("run") == unbroken
