"""Whatever a bot does costs only that bot. Every case is a real process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mocks import MOCK, bot_folder, entering, games_of, is_running, mock
from support import SPHINX, logged_games, sphinx
from tools_needed import LINUX_ONLY, POSIX_ONLY, USES_LINUX_KERNEL, require_tool

# With no clock, none of these may hang the run.
AT_ONCE = {
    "crash": ("crash", "exited with status 3"),
    "crash-leaving-children": ("crash", "exited with status 4"),
    "crash-at-newgame": ("crash", "exited with status 5"),
    "segfault": ("crash", "access violation" if psutil.WINDOWS else "SIGSEGV"),
    "close-stdout": ("crash", "closed its stdout"),
    "close-stdin": ("timeout", "its stdin"),
    "endless-line": ("protocol", "over 64 KiB"),
    "twice": ("protocol", "unasked"),
    "illegal": ("illegal", "`move:+99`"),
    "no-action": ("illegal", "no action"),
    "resign": ("resign", "resigned"),
    "hog": ("crash", "the limit is 100 MB"),
    "hog-by-proxy": ("crash", "the limit is 100 MB"),
}
if psutil.WINDOWS and sys.prefix != sys.base_prefix:
    # An environment's python.exe starts the real one, and holds the pipes open.
    del AT_ONCE["close-stdout"], AT_ONCE["close-stdin"]
HARMLESS = [
    "messy",
    "spacious",
    "in-pieces",
    "chatty",
    "too-chatty",
    "fill-stderr",
    "one-game",
    "talk-between-games",
    "ignore-quit",
]
TOO_SLOW = {
    "silent": "flush stdout",
    "only-info": "no `bestmove` within 400 ms",
    "never-reads": "did not read its stdin",
    "no-newline": "no newline",
    "stop-itself": "no `bestmove`",
    "no-readyok": "no `readyok` within 700 ms",
}


def gauntlet(folder, bots, *flags):
    done = sphinx(
        "tournament", *entering(mock(), *bots), "--gauntlet", "plain", "--max-rounds", 3, "--seed", 1,
        "--out", folder / "run", "--json", *flags,
    )  # fmt: skip
    done.run = folder / "run"
    return done


@pytest.fixture(scope="module")
def unclocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unclocked")
    bots = [mock(habit, folder / f"{habit}.pids") for habit in [*AT_ONCE, *HARMLESS]]
    flags = ["--games", 4, "--no-clock", "--memory", 100, "--quit-timeout", 0.1, "-j", 2]
    # Without Linux's additions, a closed stdin shows only as one that is not read.
    return gauntlet(folder, bots, *flags, *([] if USES_LINUX_KERNEL else ["--ready-timeout", 3]))


@pytest.fixture(scope="module")
def clocked(tmp_path_factory):
    bots = [*map(mock, TOO_SLOW), mock("late-in-seat-1", 0.8), mock("slow-start", 0.8)]
    bots += [mock("pause-referee", 0.8)] if psutil.POSIX else []
    flags = ["--games", 2, "--movetime", 300, "--ready-timeout", 0.7, "-j", 3]
    return gauntlet(tmp_path_factory.mktemp("clocked"), bots, *flags)


def forfeits_of(run, name):
    return [out for game, seat in games_of(run, name) for out in game["forfeits"] if out["seat"] == seat]


def remarks_of(run, name, kind):
    return [
        remark["text"]
        for game, seat in games_of(run, name)
        for remark in game.get("remarks", [])
        if (remark["seat"], remark["kind"]) == (seat, kind)
    ]


def info_of(game, seat):
    plays = [play for turn in game["turns"] if turn["seat"] == seat for play in turn["plays"]]
    return [text for play in plays if len(play) > 3 for text in play[3]]


@pytest.mark.parametrize("habit", AT_ONCE)
def test_a_fault_forfeits_each_game_with_its_reason(unclocked, habit):
    reason, words = AT_ONCE[habit]
    forfeits = forfeits_of(unclocked.run, habit)
    assert [forfeit["reason"] for forfeit in forfeits] == [reason] * 4
    assert all(words in forfeit["message"] for forfeit in forfeits)


@pytest.mark.parametrize("habit", TOO_SLOW)
def test_a_bot_that_does_not_answer_loses_on_time(clocked, habit):
    forfeits = forfeits_of(clocked.run, habit)
    assert [forfeit["reason"] for forfeit in forfeits] == ["timeout"] * 2
    assert all(TOO_SLOW[habit] in forfeit["message"] for forfeit in forfeits)


@pytest.mark.parametrize("habit", ["plain", *HARMLESS])
def test_odd_manners_and_an_opponents_faults_cost_nothing(unclocked, habit):
    assert len(games_of(unclocked.run, habit)) >= 4
    assert forfeits_of(unclocked.run, habit) == []


def test_runs_full_of_faults_verify(unclocked, clocked):
    assert f"{4 * len([*AT_ONCE, *HARMLESS])} games verified" in sphinx("verify", unclocked.run).stdout
    assert f"{18 if psutil.POSIX else 16} games verified" in sphinx("verify", clocked.run).stdout


def test_a_forfeit_keeps_the_line_the_legal_actions_the_status_and_stderr(unclocked):
    illegal, crash = (forfeits_of(unclocked.run, habit)[0] for habit in ("illegal", "crash"))
    assert illegal["line"] == "bestmove move:+99 \x1b[2J"
    assert illegal["legal"][0].startswith("move:+")
    assert illegal["stderr"] == "about to cheat\n"
    assert (crash["exit"], crash["stderr"]) == (3, "the last words\n")
    assert forfeits_of(unclocked.run, "crash-at-newgame")[0]["round"] == 0


def test_a_student_can_be_told_why_and_escapes_stay_text(unclocked):
    told = sphinx("forfeits", unclocked.run, "--bot", "illegal").stdout
    assert told.count("illegal forfeited game") == 4
    for text in (told, unclocked.stderr):
        assert "Its line: bestmove move:+99 \\x1b[2J" in text
        assert "Legal actions: move:+" in text
        assert "| about to cheat" in text
        assert "\x1b" not in text


def test_the_table_counts_forfeits(unclocked):
    table = {row["name"]: row for row in json.loads(unclocked.stdout)["standings"]}
    assert (table["twice"]["forfeits"], table["plain"]["forfeits"]) == (4, 0)
    assert table["twice"]["forfeits_by_kind"]["protocol"] == 4


def test_a_late_answer_is_a_timeout_and_the_next_game_is_untouched(clocked):
    by_seat = {seat: game["forfeits"] for game, seat in games_of(clocked.run, "late-in-seat-1")}
    assert ([forfeit["reason"] for forfeit in by_seat[1]], by_seat[2]) == (["timeout"], [])


def test_a_bot_that_is_only_slow_is_not_told_to_flush(clocked):
    slow = [*forfeits_of(clocked.run, "late-in-seat-1"), *forfeits_of(clocked.run, "only-info")]
    assert ["flush" in forfeit["message"] for forfeit in slow] == [False] * 3
    assert all(forfeit["message"].startswith("It sent no `bestmove` within 400 ms.") for forfeit in slow)


def test_a_slow_start_is_off_the_clock(clocked):
    assert forfeits_of(clocked.run, "slow-start") == []


@POSIX_ONLY
def test_a_delay_of_the_referees_is_not_charged_to_the_bot(clocked):
    assert forfeits_of(clocked.run, "pause-referee") == forfeits_of(clocked.run, "plain") == []


def test_more_games_at_once_than_cores_is_warned_of():
    done = sphinx("match", mock(), mock(), "--games", 2, "--max-rounds", 1, "-j", os.cpu_count() + 1)
    assert "is more than this machine's" in done.stderr


@POSIX_ONLY
def test_the_limit_on_open_files_is_checked_first():
    import resource

    done = subprocess.run(
        [*SPHINX, "match", "random", "random", "-j", "100"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
        capture_output=True,
        text=True,
    )
    advice = f"ulimit -n {232 if USES_LINUX_KERNEL else 332}"
    assert (done.returncode, advice in done.stderr, Path("runs").exists()) == (2, True, False)


def test_a_game_clock_runs_out_over_many_questions():
    sphinx(
        "match", mock("think", 0.1), mock(), "--games", 2, "--tc", "0.3+0.01", "--margin", 50, "--out", "run"
    )
    for game, seat in games_of("run", "think"):
        shown = [
            play[2] for turn in game["turns"] if turn["seat"] == seat for play in turn["plays"] if play[1:]
        ]
        assert shown[0] == 310
        assert 1 < len(shown) < 15
        assert [(out["seat"], out["reason"]) for out in game["forfeits"]] == [(seat, "timeout")]
    sphinx("verify", "run")


def test_the_end_of_a_flood_of_stderr_is_kept(unclocked):
    kept = remarks_of(unclocked.run, "fill-stderr", "stderr")
    assert len(kept) == 4
    assert all(text.endswith("noise the end\n") and len(text) < 17_000 for text in kept)


def test_info_is_kept_with_its_answer_up_to_a_cap(unclocked, clocked):
    assert info_of(*games_of(unclocked.run, "chatty")[0])[:2] == [
        f"string \x1b[31m<b>{n}</b>" for n in (1, 2)
    ]
    assert len(info_of(*games_of(unclocked.run, "too-chatty")[0])) == 2
    assert "are not kept" in remarks_of(unclocked.run, "too-chatty", "note")[0]
    assert sum(map(len, info_of(*games_of(clocked.run, "only-info")[0]))) < 65_536


def test_output_between_games_is_logged_and_otherwise_ignored(unclocked):
    assert remarks_of(unclocked.run, "talk-between-games", "between")[0].startswith(
        "bestmove pass\ngood game\n"
    )


def test_a_bot_that_exits_after_each_game_is_started_anew(unclocked):
    assert any("exited with status 0" in note for note in remarks_of(unclocked.run, "one-game", "note"))


@pytest.mark.parametrize("habit", ["ignore-quit", "crash-leaving-children"])
def test_children_and_daemons_are_ended_and_reaped(unclocked, habit):
    pids = (unclocked.run.parent / f"{habit}.pids").read_text().split()
    assert len(pids) >= 3
    assert not any(map(psutil.pid_exists if USES_LINUX_KERNEL else is_running, map(int, pids)))


def test_with_more_seats_the_others_play_on_and_a_seat_that_resigned_hears_the_end(tmp_path):
    bots = [mock("resign"), mock("crash"), mock(), mock("record", tmp_path / "heard")]
    done = sphinx("match", *bots, "--games", 4, "--max-rounds", 2, "--out", "run", "--dialogue")
    for game in logged_games("run"):
        points = dict(zip(game["seats"], game["result"]["points"], strict=True))
        assert points == {"resign": 0, "crash": 0, "plain": 0.5, "record": 0.5}
    assert done.stderr.count("resign > gameover draw") == 4
    assert "crash > gameover" not in done.stderr
    assert "crash ! the last words" in done.stderr


def test_a_worker_that_dies_costs_no_game_and_is_nobodys_forfeit(tmp_path):
    sphinx(
        "match",
        mock("kill-referee", tmp_path / "once"),
        mock(),
        "--games",
        4,
        "--max-rounds",
        2,
        "--out",
        "run",
    )
    assert (tmp_path / "once").exists()
    assert [(game["game"], game["forfeits"]) for game in logged_games("run")] == [
        (n, []) for n in (1, 2, 3, 4)
    ]


@pytest.fixture
def broken_field(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("not a program")
    (tmp_path / "garbage").write_bytes(b"\x00\x01")
    (tmp_path / "garbage").chmod(0o755)
    broken = [
        mock("dead-on-arrival"),
        mock("no-sphinxok"),
        mock("chess"),
        "gredy",
        "empty",
        "notes.txt",
        "./garbage",
        "x='a",
    ]
    return [*entering(mock(), mock(), *broken), "--start-timeout", 1.5, "--games", 2, "--max-rounds", 1]


def test_bots_that_cannot_start_are_each_named_and_no_game_is_played(broken_field):
    message = sphinx("tournament", *broken_field, expect=2).stderr
    for words in [
        "dead-on-arrival cannot play", "no module named brain", "no-sphinxok cannot play", "--start-timeout",
        "`gredy` was not found", "has no bot.toml", "garbage cannot play", "No closing quotation",
        "--skip-broken", "It answered `uciok`", "notes cannot play",
    ]:  # fmt: skip
        assert words in message
    assert "plain cannot" not in message
    assert not Path("runs").exists()


def test_skip_broken_plays_without_them(broken_field):
    done = sphinx("tournament", *broken_field, "--skip-broken", "--json")
    assert sorted(row["name"] for row in json.loads(done.stdout)["standings"]) == ["plain", "plain-2"]
    assert done.stderr.count("Left out") == 8


def test_scripts_without_a_run_bit_run_from_a_path_with_spaces_and_accents(tmp_path):
    require_tool("node")
    folder = tmp_path / "mes bots préférés"
    folder.mkdir()
    (folder / "Zoë bot.py").write_bytes(MOCK.read_bytes())
    (folder / "node bot.js").write_text(
        """const answers = {sphinx: "sphinxok", isready: "readyok", go: "bestmove resign"};
        require("readline").createInterface(process.stdin).on("line", (line) => {
            console.log(answers[line.split(" ")[0]] ?? "");
        });"""
    )
    sphinx("match", folder / "Zoë bot.py", "mes bots préférés/node bot.js", "--games", 2, "--out", "run")
    python, node = json.loads(Path("run/run.json").read_bytes())["bots"]
    assert (python["name"], python["command"][1]) == ("Zoë bot", str(folder / "Zoë bot.py"))
    assert (Path(node["command"][0]).name, node["command"][1]) == ("node", str(folder / "node bot.js"))
    assert [out["reason"] for game in logged_games("run") for out in game["forfeits"]] == ["resign"] * 2


def test_built_in_bots_start_beside_a_random_py_of_the_users():
    Path("random.py").write_text("raise SystemExit('the wrong random')")
    done = sphinx("match", "random", "greedy", "--games", 2, "--max-rounds", 2, "--json")
    assert [row["forfeits"] for row in json.loads(done.stdout)["standings"]] == [0, 0]


def test_no_line_argument_or_variable_gives_a_bot_the_seed(tmp_path):
    bots = [mock("record", tmp_path / "given"), mock("show-surroundings", tmp_path / "given")]
    sphinx("match", *bots, "--games", 2, "--max-rounds", 2, "--out", "run")
    seed, given = (
        json.loads(Path("run/run.json").read_text())["seed"],
        (tmp_path / "given").read_text("utf-8"),
    )
    assert len(seed) == 32
    assert "newgame" in given
    assert "PATH" in given
    assert seed not in given
    assert str(int(seed, 16)) not in given
    assert not any(map(is_running, {line.split()[0] for line in given.splitlines() if line[0].isdigit()}))


def test_not_reading_stdin_is_a_timeout_even_with_no_clock():
    flags = ["--games", 2, "--no-clock", "--ready-timeout", 1, "-j", 2, "--out", "run"]
    sphinx("match", mock("never-reads"), mock(), *flags)
    assert [forfeit["reason"] for forfeit in forfeits_of("run", "never-reads")] == ["timeout"] * 2


def test_a_crash_that_the_next_game_causes_forfeits_that_game():
    flags = ["--games", 4, "--no-duplicate", "--max-rounds", 1, "-j", 1, "--out", "run"]
    sphinx("match", mock("crash-at-newgame", 2), mock(), *flags)
    assert [len(game["forfeits"]) for game in logged_games("run")] == [0, 1, 0, 1]


@LINUX_ONLY
def test_odd_things_among_the_entries_cost_only_those_entries():
    for name in ("good", "fine", os.fsdecode(b"latin-\xe9")):
        bot_folder(Path("entries", name))
    Path("entries/forgot").mkdir()
    os.mkfifo(bot_folder("entries/pipe") / "pipe")
    Path("entries/pipe/bot.toml").write_text("run = './pipe'")
    Path("entries/good/loop").symlink_to("loop")
    Path("entries/good/far").symlink_to("x" * 300)
    bot_folder("entries/imitator", extra="name = 'good'")
    done = sphinx(
        "tournament",
        "--bots",
        "entries",
        "--no-sandbox",
        "--skip-broken",
        "--games",
        2,
        "--max-rounds",
        1,
        "--json",
    )
    assert sorted(row["name"] for row in json.loads(done.stdout)["standings"]) == ["fine", "good", "imitator"]
    for words in (
        "forgot has no readable bot.toml",
        "not valid UTF-8",
        "pipe cannot play",
        "named after their folders: good and imitator",
    ):
        assert words in done.stderr


@pytest.mark.skipif(not USES_LINUX_KERNEL, reason="only Linux lets a worker adopt orphans")
def test_a_bots_finished_background_jobs_are_reaped_as_the_run_goes_on(tmp_path):
    flags = ["--games", 20, "--no-duplicate", "--max-rounds", 1, "-j", 1, "--seed", 1]
    sphinx("match", mock("background-jobs", tmp_path / "counts"), mock(), *flags)
    children = list(map(int, (tmp_path / "counts").read_text().split()))
    assert max(children) < len(children)  # unreaped, there would be three for each question


def test_an_empty_clock_does_not_give_the_margin_at_every_question():
    flags = ["--games", 2, "--tc", "0.001+0", "--margin", 300, "--max-rounds", 20, "--out", "run"]
    sphinx("match", mock("think", 0.1), mock(), *flags)
    assert [forfeit["reason"] for forfeit in forfeits_of("run", "think")] == ["timeout"] * 2
    sphinx("verify", "run")


@LINUX_ONLY
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", ">&- <&-"])
def test_a_run_outlives_a_broken_stream(redirection):
    command = [*SPHINX, "match", mock("illegal"), mock(), "--games", "2", "--out", "run"]
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *command], capture_output=True)
    assert (done.returncode, len(logged_games("run"))) == (0, 2)
