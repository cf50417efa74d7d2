"""`sphinx play --from`: playing on from a question's code, or from a position line."""

from itertools import islice
from pathlib import Path

import pytest

from human_games import new_game, open_finished, person_in, questions, refusal
from sphinx_cli.analysis.questions import read_view
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.play.new_games import from_view, practice
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.saved_game import SavedGame, read_saved
from support import ROOT, sphinx

FACTS = ("round", "rounds", "turn", "phase", "at", "hands", "dice", "to", "known", "looked", "legal")
AT_THE_GATE = (
    "position at 75,40 hands red+orange+yellow,- sphinxes red,orange,yellow,green,blue,purple "
    "looked g1+g2,- dice 1,1,5"
)


def facts(view):
    return {name: getattr(view, name) for name in FACTS}


def game_from(text, seed="1"):
    view = read_view(text, classic_board())
    return from_view(
        view, new_game(seed, bots=["greedy"] * (view.players - 1), seats=[view.seat], ask_all=True)
    )


@pytest.mark.heavy
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("form", ["code", "position"])
def test_the_game_begins_at_that_question_and_ends_in_a_valid_log(players, form):
    for game, view in islice(questions(players, "from", rounds=4), 0, None, 23):
        with person_in(game_from(view.code() if form == "code" else game.position())) as person:
            assert facts(person.question.scene.view) == facts(view)
            assert form != "code" or person.question.scene.view.code() == view.code()
            assert person.type("takeback").message == "There is no turn to take back yet."
            while person.question:
                person.type(builtin_choose("greedy")(person.question.scene.view))
            logged = person.verified()
        assert logged.record["help"] == ["practice"]
        first = logged.own_decisions()[0]
        with person_in(practice(logged.run, logged.record, first.step, SavedGame())) as again:
            assert facts(again.question.scene.view) == facts(view)


def test_the_colours_that_the_seat_has_not_seen_are_drawn_anew_for_each_seed():
    drawn = set()
    for seed in "abcdefgh":
        with person_in(game_from(AT_THE_GATE, seed)) as person:
            drawn.add(person.game.state.sphinxes[:3])
    assert {guards[:2] for guards in drawn} == {("red", "orange")} and len(drawn) > 1


@pytest.mark.heavy
def test_it_is_saved_resumed_and_told_to_a_real_bot():
    *_, (_, view) = islice(questions(2, "from"), 20)
    out = sphinx("play", "greedy", "--from", view.code().upper(), "--out", "game", input="code\n").stdout
    assert view.code() in out and "Practice: round" in out
    given = len(read_saved(Path("game")).turns)
    sphinx("play", "--continue", input="1\n" * 999)
    sphinx("verify", "game")
    game = open_finished(RunFolder(Path("game")), 1)
    assert len(game.record["turns"]) > given > 1 and not game.record["forfeits"]
    assert view.code() in game.codes.values()


@pytest.mark.parametrize("sample", ["from-code", "from-position"])
def test_stored_games_with_an_opening_open(sample):
    game = open_finished(RunFolder(ROOT / "tests/samples/play-3" / sample), 1)
    assert game.run.opening and game.steps[-1].state.over


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--from", "sx1-udatc-absyafkmlgaoa"], "damaged"),
        (["--from", "position at 1,99"], "The position cannot be used"),
        (["--from", AT_THE_GATE, "greedy", "greedy"], "has 2 seats"),
        (["--from", AT_THE_GATE, "--continue"], "not both"),
    ],
)
def test_what_cannot_be_played_on_is_refused_with_the_cause(args, words):
    assert words in refusal("play", *args)
    assert not Path("runs").exists()
