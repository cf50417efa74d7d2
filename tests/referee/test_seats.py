"""What a worker does with its bots from game to game: their clocks, their deals and their idle time."""

import sys
from pathlib import Path

from attrs import evolve

from mocks import bot_folder, lines_in, mock
from sphinx_cli.entrants.resolve import resolve_bots
from sphinx_cli.files.board_file import classic_board, layout_of
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.records.run import Run, Settings
from sphinx_cli.records.schedule import Fixture
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.referee.table import Table
from sphinx_cli.tournament.executors.seat_pool import SeatPool

TICKER = """
import threading, time
def tick():
    while True:
        with open(%r, "a") as ticks:
            ticks.write("\\n")
        time.sleep(0.002)
threading.Thread(target=tick, daemon=True).start()
"""


def games(bots, tables, **settings):
    """Play each `(deal, names)` in turn, as a worker does, and yield its record."""
    run = Run(
        kind="match",
        seed="1",
        settings=Settings(max_rounds=1, **settings),
        layout=layout_of(classic_board()),
        bots=tuple(bots),
    )
    with Launcher(run.settings) as launcher:
        pool = SeatPool(run, launcher)
        for number, (deal, names) in enumerate(tables, 1):
            fixture = Fixture(number, deal, names)
            yield Table(run, fixture, pool.seats_for(fixture)).play()


def test_a_bot_at_no_table_stands_still_until_its_next_game():
    script = bot_folder("ticker") / "bot.py"
    script.write_text(TICKER % str(Path("ticks").absolute()) + script.read_text())
    bots = resolve_bots(["ticker", mock("think", 0.03, "a"), mock("think", 0.03, "b")])
    tables = [(1, ("ticker", "a")), (2, ("a", "b")), (3, ("b", "a")), (4, ("a", "ticker"))]
    seated, idle, still_idle, seated_again = (lines_in("ticks") for _ in games(bots, tables))
    assert 0 < seated <= idle == still_idle < seated_again


def test_a_background_job_is_warned_of_and_a_wrapper_is_not():
    python = [sys.executable, "-I", "-S", "-c"]
    jobs = {"wrapper": "time.sleep(60)", "busy": f"while True: subprocess.run({[*python, '']})"}
    for name, job in jobs.items():
        helper = [*python, f"import subprocess, time\nprint(flush=True)\n{job}"]
        script = bot_folder(name) / "bot.py"
        start_helper = f"import subprocess\nsubprocess.Popen({helper}, stdout=-1).stdout.readline()\n"
        script.write_text(start_helper + script.read_text())
    wrapper, busy = resolve_bots(["wrapper", "busy"])
    with Launcher(Settings()) as launcher:
        assert launcher.prepare(wrapper).warnings == []
        # A loaded machine may give the job no time during one sample.
        assert any("no answer is due" in str(launcher.prepare(busy).warnings) for _ in range(10))


def test_a_process_plays_deals_in_any_order_but_none_twice(tmp_path):
    bots = resolve_bots([mock("record", tmp_path / "heard"), mock()])
    list(games(bots, [(deal, ("record", "plain")) for deal in (5, 2, 5, 1, 2)], duplicate=True))
    pids = [line.split()[0] for line in Path("heard").read_text().splitlines() if "newgame" in line]
    assert [pids.index(pid) for pid in pids] == [0, 0, 2, 2, 2]


def test_a_bot_is_held_to_its_own_clock():
    hurried, calm = resolve_bots([mock("think", 0.2, "hurried"), mock("think", 0.02, "calm")])
    bots = [evolve(hurried, clock=TimeControl(movetime_ms=10)), calm]
    (record,) = games(bots, [(1, ("calm", "hurried"))], margin_ms=0, clock=TimeControl(time_ms=60_000))
    shown = [next(play[2] for play in turn["plays"] if play[1:]) for turn in record["turns"]]
    assert shown == [60_000, 10]
    assert [(out["seat"], out["reason"]) for out in record["forfeits"]] == [(2, "timeout")]
