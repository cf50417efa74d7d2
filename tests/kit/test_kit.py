"""`sphinx_cli.kit`: its promises, its page, and the names that must never change."""

import inspect
import io
import json
import re
import runpy
import sys
from collections import Counter
from pathlib import Path
from random import Random

import attrs
import pytest

from doc_blocks import blocks
from sphinx_cli import kit
from sphinx_cli.game.deal import Deal
from sphinx_cli.game.state import State
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.game.view import view_of
from sphinx_cli.kit import COLOURS, Game, IllegalAction, Option, info, load_board, parse_action, run
from sphinx_cli.wire.to_bot import HELLO, SeatFeed, opening_lines
from support import ROOT, logged_games, sphinx

# Random play reaches the gate on this board, so looks, swaps and wrong guesses pile up.
SMALL = load_board(ROOT / "protocol/transcripts/small.toml")
PAGE = "docs/python-kit.md"


def converse(monkeypatch, lines, choose, **settings):
    answers = io.StringIO()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
        patch.setattr(sys, "stdout", answers)
        run(choose, **settings)
    return answers.getvalue().splitlines()


def positions(seeds):
    """Every position of some random games."""
    for seed in seeds:
        game, rng = Game(2 + seed % 3, seed=seed, board=SMALL, rounds=12), Random(seed)
        while not game.over:
            yield game
            game.apply(rng.choice(game.legal))
        yield game


def test_run_rebuilds_the_true_view_from_protocol_lines(monkeypatch):
    lines, expected = [HELLO], []
    for number in range(1, 19):
        players, board = 2 + number % 3, SMALL if number % 4 else load_board()
        deal, rng, seat = Deal("kit", number), Random(number), 1 + number % players
        state = State(board, players, deal.sphinxes(), 15)
        feed = SeatFeed(seat, TimeControl(time_ms=900, inc_ms=5))
        lines.append(opening_lines(board, players, seat, 15, number))
        while not state.over:
            if not state.legal:
                state.roll(deal.roll(board, state.seat, state.round))
            elif rng.random() < 0.003:
                state.forfeit("resign")
            else:
                if state.seat == seat and len(state.legal) > 1:
                    lines.append(feed.question(state, 800))
                    expected.append(
                        attrs.evolve(view_of(state, seat, state.events, number), time_ms=800, inc_ms=5)
                    )
                state.apply(rng.choice(state.legal))
        lines.append(feed.ending(state))
    views = []
    converse(monkeypatch, b"".join(lines), lambda view: views.append(view) or view.legal[0])
    assert views == expected
    assert any(view.wrong_guesses for view in views) and any(None in view.at for view in views)


def test_run_handles_options_info_prepare_and_print(monkeypatch, capsys):
    def choose(view):
        print("thinking")
        info(f"string {dict(view.options)}\non {prepared[0].gate}")
        return view.legal[-1]

    prepared = []
    state = State(SMALL, 2, COLOURS, 1)
    state.roll((2, 3, 2))
    lines = (
        b"sphinx 1\nsetoption name search depth value 4\nsetoption name Style value reckless\n"
        + opening_lines(SMALL, 2, 1, 1, 0)
        + SeatFeed(1, TimeControl()).question(state, None)
        + b"quit\nisready\n"
    )
    options = [Option("Search Depth", 3, 1, 9), Option("Style", "safe", choices=("safe", "bold"))]
    assert converse(
        monkeypatch, lines, choose, name="n", author="a", options=options, prepare=prepared.append
    ) == [
        "id name n",
        "id author a",
        "option name Search Depth type spin default 3 min 1 max 9",
        "option name Style type combo default safe var safe var bold",
        "sphinxok",
        "readyok",
        "info string {'Search Depth': 4, 'Style': 'safe'} on 21",
        "bestmove move:+3",
    ]
    info("nobody hears this")
    assert capsys.readouterr() == ("", "option Style is unchanged: it must be one of safe, bold\nthinking\n")


def test_the_arrangements_always_hold_the_truth():
    narrowed_by_a_guess = 0
    for step, game in enumerate(positions(range(6))):
        view = game.view(1 + step % game.view().players)
        possible = view.arrangements()
        assert game.sphinxes in possible and len(set(possible)) == len(possible)
        assert all(seen in (None, colour) for seen, colour in zip(view.known, possible[-1], strict=True))
        narrowed_by_a_guess += len(possible) not in (1, 2, 6, 24, 120, 720)
    assert narrowed_by_a_guess


def test_a_sample_agrees_with_the_view_and_can_be_played_on():
    rng = Random(1)
    for game in positions(range(6, 9)):
        view = game.view(rng.randint(1, game.view().players))
        sample = Game.sample(view, rng)
        assert attrs.evolve(sample.view(view.seat), seed=view.seed) == view
        assert (sample.over, sample.winner) == (game.over, game.winner)
        if not game.over:
            assert sample.apply(view.legal[0])[0] == ("play", view.turn, view.legal[0])


def test_samples_spread_evenly_and_do_not_leak_the_truth():
    view = next(game.view() for game in positions([1]) if game.view().known.count(None) == 3)
    rng = Random(1)
    drawn = Counter(Game.sample(view, rng).sphinxes for _ in range(600))
    assert set(drawn) == set(view.arrangements())
    assert max(drawn.values()) < 1.6 * min(drawn.values())


def test_a_copy_is_independent_and_has_the_same_future():
    for game in positions([9]):
        before = [game.view(seat) for seat in (1, 2)], game.sphinxes
        futures = []
        for twin in (game.copy(), game.copy()):
            futures.append([twin.apply(twin.legal[0]) for _ in range(8) if not twin.over])
        assert futures[0] == futures[1]
        assert ([game.view(seat) for seat in (1, 2)], game.sphinxes) == before


def test_misuse_is_refused_and_changes_nothing():
    game = Game(seed=1)
    before = game.view()
    with pytest.raises(IllegalAction, match="the legal actions are: move"):
        game.apply("enter:6")
    assert game.view() == before
    for misuse in (lambda: Game(5), lambda: Game(rounds=0), lambda: game.view(0), lambda: game.view(3)):
        with pytest.raises(ValueError, match="must be"):
            misuse()


def test_the_public_names_and_signatures_stay():
    def signature(function):
        parameters = inspect.signature(function).parameters.values()
        return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters if p.name != "self"]))

    assert set(kit.__all__) == {
        *("action_words", "encode", "observation_fields"),
        "COLOURS", "SLOTS", "Board", "Game", "IllegalAction", "Option", "View", "info", "load_board",
        "parse_action", "run", "Phase", "Playouts", "SearchBudgetExceeded", "TurnEnd", "turn_ends",
        "turns_alone",
    }  # fmt: skip
    functions = [
        run,
        info,
        Option,
        parse_action,
        load_board,
        Game,
        Game.apply,
        Game.view,
        Game.copy,
        Game.sample,
        Game.from_position,
        Game.playouts,
        Game.roll,
        kit.turn_ends,
    ]
    assert [f"{function.__name__}{signature(function)}" for function in functions] == [
        "run(choose, *, name='', author='', options=(), prepare=None)",
        "info(text)",
        "Option(name, default, min=None, max=None, choices=())",
        "parse_action(action)",
        "load_board(path=None)",
        "Game(players=2, *, seed=None, board=None, rounds=100, sphinxes=None, auto_roll=True)",
        "apply(action)",
        "view(seat=None)",
        "copy()",
        "sample(view, rng, *, sphinxes=None, auto_roll=True)",
        "from_position(text, *, seed=None, board=None, auto_roll=True)",
        "playouts(count, seed=None)",
        "roll(dice=None)",
        "turn_ends(view, *, peeks=None, swaps=None)",
    ]
    assert attrs.asdict(parse_action("move:-4")) == {"kind": "move", "steps": -4, "slots": (), "colours": ()}
    assert parse_action("swap:g2:e1").slots == (1, 3) and parse_action("take:red").colours == ("red",)


def test_the_page_describes_every_public_name_and_no_other():
    page = (ROOT / PAGE).read_text()
    assert all(re.search(rf"`{name}[`(]", page) for name in kit.__all__)

    def described(heading):
        cells = re.findall(r"(?m)^\| (`.*?) \|", page.split(f"## `{heading}`")[1].split("\n## ")[0])
        return set(re.findall(r"`(?:Game\.)?([a-z_]+)[`(]", " ".join(cells)))

    for thing in (Game(seed=1), Game(seed=1).view()):
        assert described(type(thing).__name__) == {name for name in dir(thing) if not name.startswith("_")}
    board = {"gate", "size", "special_die", "cards", "mummies", "doors", "card_at", "mummy_at", "door_to"}
    assert described("Board") == board <= set(dir(SMALL))


@pytest.mark.heavy
def test_the_examples_of_the_page_run(capsys):
    walker, playout, sampler, odds, solved = blocks(PAGE, "python")
    Path("odds.py").write_text(odds)
    runpy.run_path("odds.py")
    assert capsys.readouterr().out == "0.505\n"
    Path("playout.py").write_text(playout)
    runpy.run_path("playout.py")
    assert capsys.readouterr().out == "draw\n"

    Path("walker").mkdir()
    Path("walker/walker.py").write_text(walker)
    Path("walker/bot.toml").write_text('run = "./walker.py"')
    Path("sampler.py").write_text(sampler)
    flags = ["--games", 2, "--max-rounds", 2, "--no-clock", "--seed", 5, "-j1", "--json", "--out", "run"]
    Path("solved.py").write_text(solved)
    bots = ["--bot", "walker", "--bot", "sampler.py", "--bot", "solved.py"]
    done = sphinx("tournament", *bots, "--option", "walker.Collect=false", *flags)
    assert [row["forfeits"] for row in json.loads(done.stdout)["standings"]] == [0, 0, 0]
    game = logged_games("run")[0]
    plays = [play for turn in game["turns"] if turn["seat"] == 1 for play in turn["plays"]]
    assert plays[0][3] == ["string 720 arrangements are possible"]
    assert "skip" in [play[0] for play in plays] and not any(play[0].startswith("take") for play in plays)
    assert tuple(game["sphinxes"]) == Game(seed=5).sphinxes
