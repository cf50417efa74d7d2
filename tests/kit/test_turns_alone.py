"""The solution for one player, in the kit and in the C starter's engine."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import mean

import pytest
from attrs import evolve

from doc_blocks import blocks
from sphinx_cli.errors import SphinxError
from sphinx_cli.kit import COLOURS, Game, load_board, turn_ends, turns_alone
from sphinx_cli.wire.to_bot import board_line
from support import ROOT, sphinx
from tools_needed import POSIX_ONLY, require_tool


def test_the_start_needs_the_turns_of_the_solution():
    assert turns_alone(Game(seed=1).view()) == pytest.approx(5.47, abs=0.02)


def test_a_position_is_worth_one_turn_more_than_the_mean_of_its_best_ends():
    game = Game.from_position("at 66,0 hands red+orange+yellow,- looked g1+g2+g3+e1+e2+e3,-", auto_roll=False)
    total = 0
    for dice, chance in game.chance_outcomes():
        rolled = game.copy()
        rolled.roll(dice)
        view = rolled.view(1)
        total += chance * min(turns_alone(view, end) for end in turn_ends(view))
    assert turns_alone(game.view(1)) == pytest.approx(1 + total, abs=0.04)


def test_a_look_is_the_mean_of_its_colours_and_a_guess_counts_its_chance():
    view = Game.from_position("at 14,0 hands red+orange+yellow,- dice 2,2,2").view()
    end = next(end for end in turn_ends(view) if end.looked[0])
    shown = [turns_alone(view, evolve(end, known=(colour, *end.known[1:]))) for colour in COLOURS]
    assert turns_alone(view, end) == pytest.approx(mean(shown)) and min(shown) < max(shown)

    seen = {"known": (*COLOURS[:3], None, None, None), "looked": (True,) * 3 + (False,) * 3}
    assert turns_alone(view, evolve(end, square=77, hand=COLOURS[:3], **seen)) == 0
    wrong = turns_alone(view, evolve(end, square=77, hand=COLOURS[1:4], **seen))
    assert wrong == turns_alone(view, evolve(end, square=0, hand=(), **seen))
    with pytest.raises(ValueError, match="not on the board"):
        turns_alone(view, evolve(end, square=78))


def test_without_the_opponents_it_names_fair_play(monkeypatch):
    monkeypatch.setitem(sys.modules, "sphinx_cli.opponents.master.model", None)
    with pytest.raises(SphinxError, match="fair play"):
        turns_alone(Game().view())


@POSIX_ONLY
@pytest.mark.heavy
def test_the_c_starter_solves_a_board_as_the_kit_does_but_not_under_fair_play():
    require_tool("cc")
    sphinx("new-bot", ".", "--lang", "c", "--search")
    Path("start.c").write_text(blocks("docs/engine.md", "c")[0])
    files = ["start.c", "engine/engine.c", "engine/one_player.c"]
    subprocess.run(["cc", "-O2", "-Wall", "-Werror", "-o", "start", *files], check=True)
    board = load_board(ROOT / "protocol/transcripts/small.toml")
    lines = "newgame players 2 seat 1 rounds 100 seed 1\n" + board_line(board).decode()

    def run(**variables):
        return subprocess.run(
            ["./start"], input=lines, capture_output=True, text=True, env=os.environ | variables
        )

    assert run().stdout == f"{turns_alone(Game(board=board).view()):.2f}\n"
    assert run(SPHINX_FAIR_PLAY="1").returncode == 1
