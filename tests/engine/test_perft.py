"""`sphinx perft`, and the counts that protocol/ publishes."""

import json

import pytest

from in_process import invoke
from sphinx_cli.engine.perft import count_turn
from sphinx_cli.kit.game import read_position
from sphinx_cli.wire.from_referee import parse_board
from support import ROOT, sphinx


def test_the_published_counts_are_what_the_engine_gives():
    checked = 0
    for line in (ROOT / "protocol/perft.txt").read_text().splitlines():
        if line.startswith("board"):
            board = parse_board(line)
        elif line.startswith("position"):
            count = count_turn(read_position(line, board))
        elif line.startswith("ends"):
            assert line == f"ends {count.ends} paths {count.paths}"
            checked += 1
    assert checked >= 15


def test_the_command_prints_counts_that_add_up():
    position = "AT 20,24 hands Red,blue dice snakes,3,5"
    lines = sphinx("perft", *position.split(), "--divide").stdout.splitlines()
    assert (lines[1], lines[-1]) == ("move:+3 ends 207 paths 414", "ends 522 paths 3402")
    counts = json.loads(invoke("perft", position, "--divide", "--json").stdout)
    assert counts["position"] == lines[0]
    assert counts["paths"] == sum(part["paths"] for part in counts["divide"].values()) == 3402


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("at 5", "2 to 4 seats"),
        ("at 5, 6", "is not a whole number"),
        ("at 9,9", "share a square"),
        ("at 99,0", "past the gate"),
        ("at -,0", "must still be playing"),
        ("hands red", "each of the 2 seats"),
        ("hands rde,-", "Did you mean 'red'?"),
        ("dice 6,6,6", "no roll on this board"),
        ("dice", "exactly one value"),
        ("turn 3", "no seat 3"),
        ("round 0", "from 1 to"),
        ("phase take to 4", "no take to decide"),
        ("phase steal at 77,0 to 77", "no steal to decide"),
        ("sphinxes red,red", "6 different colours"),
        ("wrong g1:red+g2:orange+g3:yellow", "is right"),
        ("dices 1,2", "Did you mean 'dice'?"),
    ],
)
def test_a_bad_position_is_explained(position, cause):
    assert cause in invoke("perft", position, expect=2).stderr
