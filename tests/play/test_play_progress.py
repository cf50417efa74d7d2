"""A player's progress and drills, and the records that they are kept in."""

import shutil
from pathlib import Path

import pytest

from human_games import Person, new_game, open_finished, person_in, refusal
from in_process import invoke
from sphinx_cli.analysis.evaluation import best_lines
from sphinx_cli.analysis.questions import read_view
from sphinx_cli.analysis.suite import shipped_suite
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.files.user_folders import state_folder
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.play import puzzles
from sphinx_cli.play.attempts import Drill
from sphinx_cli.play.commands import LINE_HELP
from sphinx_cli.play.dialogue import Quit
from sphinx_cli.play.new_games import NextDrill
from sphinx_cli.play.progress import LOSS_PER_TURN, Progress, measure_games
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.history import DrillNote, JudgedGame, PastGame, PastMistake, add_record, read_records
from sphinx_cli.records.saved_game import SavedGame
from support import ROOT, sphinx

SAMPLES = ROOT / "tests/samples"
DAY = 24 * 60 * 60
# Seat 1 can win with its 5. If it does not, its opponent very likely wins.
CERTAIN_WIN = read_view(
    "at 75,72 hands red+orange+yellow,red+orange+yellow sphinxes red,orange,yellow,green,blue,purple "
    "looked g1+g2+g3,g1+g2+g3 dice 5",
    classic_board(),
)


def add_game(level=3, result="lost", help=(), loss=None, mistakes=()):
    """Add a game of ten turns to the record; a measured one, if it has a loss per turn."""
    past = PastGame(
        folder="gone", level=level, result=result, help=list(help), id=str(len(Progress().history))
    )
    add_record(past)
    if loss is not None:
        losses = {"walk": 3 * loss, "swap": 7 * loss}
        add_record(
            JudgedGame(
                game=past.id, date="2026-01-02", players=2, turns=10, losses=losses, mistakes=list(mistakes)
            )
        )


def install(*files):
    """Put sample records into the state folder, with their games in the working directory."""
    shutil.copytree(SAMPLES / "play-2", ".", dirs_exist_ok=True)
    state_folder().mkdir(parents=True)
    for file in files:
        (state_folder() / file.name).write_text(file.read_text().replace("/home/ann", Path.cwd().as_posix()))


@pytest.mark.parametrize(
    ("games", "level"),
    [
        ([], 1),
        ([(3, "won")], 4),
        ([(8, "won")], 8),
        ([(3, "won", ["hint"])], 3),
        ([(3, "won"), (4, "lost")], 4),
        ([(4, "lost"), (4, "lost"), (None, "won")], 3),
        ([(1, "lost"), (1, "lost")], 1),
    ],
)
def test_until_games_are_measured_the_next_level_follows_the_results(games, level):
    for game in games:
        add_game(*game)
    assert Progress().suggested_level() == level


@pytest.mark.parametrize("level", LEVELS)
def test_the_level_follows_the_loss_of_the_latest_unaided_games_whatever_their_results(level):
    for _ in range(3):
        add_game(1, "won", loss=0.5)
    for _ in range(10):
        add_game(2, "lost", loss=LOSS_PER_TURN[level])
        add_game(2, "won", ["hint"], loss=0)
    progress = Progress()
    assert progress.suggested_level() == level and f"about level {level}." in progress.summary()


def test_stats_show_a_bar_for_each_game_and_the_weakest_kind():
    assert "No game has been measured yet" in invoke("play", "--stats").stdout
    for loss in (0.08, 0.04, 0.02):
        add_game(loss=loss)
    out = invoke("play", "--stats", "--plain").stdout
    assert [line.count("##") for line in out.splitlines()[1:9]] == [1, 1, 1, 1, 2, 2, 3, 3]
    assert out.isascii() and "80% |" in out and "swaps      32.7%" in out and "Weakest: swaps." in out


def test_games_from_before_progress_was_kept_are_measured_once_and_outlast_their_folders():
    install(SAMPLES / "play-2/history.jsonl")
    analysis = open_finished(RunFolder(Path("first")), 1).analysis
    for _ in range(2):
        measure_games()
    shutil.rmtree("first")
    first, helped = Progress().games
    assert first.loss == pytest.approx(analysis.loss(1), abs=1e-3) and helped.past.help == ["hint"]
    assert len(read_records(JudgedGame)) == 2 and Progress().record_at(3) == "Level 3: 1 lost"


def test_a_saved_game_with_help_and_the_tutor_is_taken_up():
    install()
    out = sphinx("play", "--continue", "unfinished", input="tutor\nresign\nyes\n").stdout
    assert "The tutor is off." in out and "Played with help: tutor, hint." in out


def test_stored_progress_and_drills_open_and_a_cut_line_costs_only_itself():
    install(*(SAMPLES / "player-record-1").iterdir())
    with (state_folder() / "drills.jsonl").open("a") as file:
        file.write('{"format":1,"co')
    add_record(DrillNote(code="new", time=1, outcome="solved"))
    assert [note.outcome for note in read_records(DrillNote)] == ["confirmed", "missed", "solved"]
    assert Progress().games[0].judged.turns == 8 and len(Progress().games) == 2


def test_a_record_of_a_newer_format_is_named_and_nonsense_is_left_out():
    add_game(loss=0.1)
    progress = state_folder() / "progress.jsonl"
    line = progress.read_text()
    progress.write_text(line + line.replace('"walk":', '"walk":-'))
    assert len(read_records(JudgedGame)) == 1
    progress.write_text(line.replace('"format":1', '"format":2'))
    assert "progress.jsonl was written by a newer Sphinx" in refusal("play", "--stats")


def test_practice_and_shared_games_are_not_measured():
    for request in (new_game(help=["practice"]), new_game(people=["Ann", "Bob"]), new_game()):
        with person_in(request) as person:
            person.type("", "+5", "resign", "yes")
    measure_games()
    assert [game.past.id for game in Progress().games] == [request.run.id]


def drill(sitting, *lines):
    """Try the next position, and return the verdict; None if none is due."""
    if not (puzzle := puzzles.next_puzzle(sitting, lambda *_: None)):
        return None
    person = Person(Drill(puzzle, sitting, SavedGame(), LINE_HELP))
    assert not person.question.route and not person.question.seen
    person.type(*lines)
    with pytest.raises(Quit):
        verdict = person.question.menu.question
        person.type("next")
    return verdict


def test_a_mistake_comes_back_at_growing_intervals_and_at_once_after_a_miss(monkeypatch):
    now = [0]
    monkeypatch.setattr(puzzles, "_now", lambda: now[0])
    monkeypatch.setattr(puzzles, "_shipped", dict)
    add_game(loss=0.1, mistakes=[PastMistake(code=CERTAIN_WIN.code(), played="move:-5", loss=0.8)])
    assert drill(NextDrill(), "gate").startswith("Right!")
    now[0] += DAY
    assert drill(NextDrill(), "-5").startswith("Not quite")
    assert not drill(NextDrill(asked=(CERTAIN_WIN.code(),)))
    assert "It wins at once." in drill(NextDrill(), "hint")
    for days in (1, 3, 7, 21):
        assert f"It comes back in {days} day" in drill(NextDrill(), "gate")
        now[0] += (days - 1) * DAY
        assert not drill(NextDrill())
        now[0] += DAY
    assert "comes back" not in drill(NextDrill(), "gate")
    now[0] += 999 * DAY
    assert not drill(NextDrill())
    assert [note.outcome for note in read_records(DrillNote)].count("confirmed") == 1


def test_a_mistake_that_the_rollout_does_not_confirm_is_never_put(monkeypatch):
    monkeypatch.setattr(puzzles, "_shipped", dict)
    monkeypatch.setattr(puzzles, "ROLLOUT_GAMES", (2,))  # too few to confirm anything
    add_game(loss=0.1, mistakes=[PastMistake(code=CERTAIN_WIN.code(), played="move:-5", loss=0.8)])
    assert not drill(NextDrill()) and not drill(NextDrill())
    assert [note.outcome for note in read_records(DrillNote)] == ["unclear"]


@pytest.mark.heavy
def test_a_newcomer_gets_puzzles_by_theme_and_only_the_missed_one_comes_back():
    first, second, *_ = (entry for entry in shipped_suite() if entry.theme == "steals")
    best = " ".join(best_lines(first.view(), 1)[0].actions)
    out = sphinx("play", "--drill", "Steals", input=f"code\n{best}\nnext\nhint\nstop\n").stdout
    before, _, after = out.partition("Right!")
    assert first.code in before and "A puzzle on steals." in before and "Best is" not in before
    assert "Best is" in after and "You solved 1 of 2 drills." in after
    assert puzzles.next_puzzle(NextDrill(), print).code == second.code
    assert not Path("runs").exists() and not Progress().history
    assert "Did you mean" in refusal("play", "--drill", "steels")


@pytest.mark.heavy
def test_every_shipped_puzzle_can_be_put():
    for entry in shipped_suite():
        puzzle = puzzles.Puzzle(entry.code, entry.view(), "", is_own=False)
        assert (
            Person(Drill(puzzle, NextDrill(), SavedGame(), LINE_HELP)).question.scene.view.code()
            == entry.code
        )
