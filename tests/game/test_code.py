"""A view as one word."""

from random import Random

import pytest
from attrs import evolve

from bot_games import muddled, odd_board
from logged_runs import Absentee, Player, Quitter, log_run
from sphinx_cli.analysis.questions import question_codes, questions, steps_behind
from sphinx_cli.game import code
from sphinx_cli.kit import Game, View, load_board
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.replay import replay
from support import logged_games

POSITION = (
    "at 60,70,- hands red+blue+green,purple,- looked g1,e2,- wrong g1:blue+e1:red+g3:green dice 3,snakes"
)
ODD_BOARD = odd_board(1, 5, [9, 40, "snakes"])


def views(game, every=1):
    bot, count = muddled("greedy", 0.3), 0
    while not game.over:
        if (count := count + 1) % every == 0:
            yield game.view(count // every % game.view().players + 1)
        game.apply(bot(game.view()))
    yield from (game.view(seat) for seat in (1, 2))


@pytest.mark.parametrize(
    "game",
    [
        lambda: Game(2, seed=1, rounds=12),
        lambda: Game(3, seed=2, rounds=3),
        lambda: Game(4, seed=3, board=ODD_BOARD, rounds=6),
        lambda: Game.from_position(f"rounds 4 {POSITION}", seed=4),
    ],
)
def test_a_code_holds_the_whole_view_but_no_seed_or_clock(game):
    for view in views(game(), every=3):
        text = evolve(view, time_ms=500, inc_ms=5, options={"level": 3}).code()
        assert text == evolve(view, seed=7).code() and text.replace("-", "").isalnum()
        assert View.from_code(text, view.board) == evolve(view, seed=0)


def test_a_code_is_short_and_tells_no_colour_that_its_seat_has_not_seen():
    for view in list(views(Game(seed=5, rounds=6), every=5))[:-2]:
        assert len(view.code()) < 80
        for sphinxes in Random(1).choices(view.arrangements(), k=2):
            steps = steps_behind(view, sphinxes)
            assert steps[-1].state.sphinxes == sphinxes
            history = code.History(steps[0].state)
            history.follow(event for step in steps for event in step.events)
            assert history.code(view.seat) == view.code()


def test_the_codes_of_a_logged_game_with_forfeits_are_those_of_its_views():
    seats = {"absent": Absentee(), "quits": Quitter(), "a": Player(0.2), "b": Player()}
    path = log_run("run", seats, players=4, games=4, max_rounds=3, only=[1])
    steps = list(replay(RunFolder(path).run, logged_games(path)[0]))
    codes = question_codes(steps)
    for question in questions(steps):
        assert View.from_code(codes[question.step]) == question.view
        assert codes[question.step] == question.view.code()
    behind = steps_behind(question.view, question.state.sphinxes)
    assert [(step.kind, step.events) for step in behind] == [
        (step.kind, step.events) for step in steps[: question.step]
    ]


def test_codes_of_version_1_keep_their_meaning():
    played = list(views(Game(seed=1, rounds=12), every=20))[1]
    assert View.from_code("sx1-udatc-anvwygmfiswbghyidqxpcvgcfbiuirxmbbfeuqacd7ws") == evolve(played, seed=0)
    typed = Game.from_position(POSITION).view()
    assert View.from_code("sx1-udatc-iazjaqai6y4aemyaaqcqadsaaaygakcnfaxlnhc") == evolve(typed, seed=0)


def test_a_code_survives_pasting():
    text = Game(seed=1).view().code()
    assert View.from_code(f" `{text[:12].upper()}\r\n{text[12:]}`.\n") == View.from_code(text)


def test_any_damage_is_refused():
    text = list(views(Game(seed=1, rounds=3), every=10))[1].code()
    for place, letter in enumerate(text):
        before, after = text[:place], text[place + 1 :]
        for damaged in (before, before + after, before + ("b" if letter == "a" else "a") + after):
            with pytest.raises(ValueError, match="damaged"):
                View.from_code(damaged)


def test_nonsense_with_a_right_checksum_is_refused_or_is_a_view():
    random, refused = Random(1), 0
    for _ in range(300):
        try:
            View.from_code(code._sealed(load_board(), f"{random.getrandbits(200):0200b}"))
        except ValueError as error:
            refused += "damaged" in str(error)
    assert refused > 200


def test_another_board_or_version_is_named():
    with pytest.raises(ValueError, match=r"for another board .* than classic"):
        View.from_code(Game(seed=1, board=ODD_BOARD).view().code())
    with pytest.raises(ValueError, match="has version 2"):
        View.from_code(Game(seed=1).view().code().replace("sx1", "sx2", 1))
