"""protocol/vectors.txt, held to the referee's rules and to the auditor's."""

import io
import re
import runpy
import sys

import pytest

import auditor_bot
from support import ROOT

TEXT = (ROOT / "protocol" / "vectors.txt").read_text()


def cases():
    for paragraph in TEXT.split("\n\n"):
        lines = [line for line in paragraph.splitlines() if not line.startswith("#")]
        if lines[0].startswith("> board"):
            board = lines[0][2:]
        elif lines[0].startswith("case"):
            yield pytest.param(board, lines[1][2:], lines[2:], id=lines[0].split()[1])


def test_the_file_is_what_the_referee_gives():
    remade = runpy.run_path(ROOT / "tools" / "remake_vectors.py")["remade"]
    assert list(remade(TEXT.splitlines())) == TEXT.splitlines()
    assert TEXT.startswith("vectors 1\n")


def test_every_ruling_action_and_event_has_a_case():
    assert {int(number) for number in re.findall(r"Ruling (\d+)", TEXT)} == set(range(1, 13))
    actions = {"move", "enter", "swap", "pass", "steal", "take", "peek", "skip", "guess"}
    assert set(re.findall(r"(?m)^> play (\w+)", TEXT)) == actions
    events = {"roll", "play", "stole", "return", "stop", "door", "seen", "wrong", "out", "gameover"}
    assert set(re.findall(r"(?m)^\w+", TEXT)) >= events


class Port(auditor_bot.Game):
    """The auditor's rules as an author's port would use the file: it sees all, and is told each action."""

    def __init__(self, board, position):
        at, hands = position["at"].split(","), position["hands"].split(",")
        super().__init__({"seat": 1, "rounds": position["rounds"], "seed": 0, "players": len(at)}, board)
        self.at = {seat: int(square) for seat, square in enumerate(at, 1) if square != "-"}
        self.hands = {seat: set(hand.split("+")) - {"-"} for seat, hand in enumerate(hands, 1)}
        self.colourings = [tuple(position["sphinxes"].split(","))]
        self.seen = {seat: set() for seat in self.seats}
        self.dice, self.to, self.peeked, self.robbed = [], "-", False, set()
        self.round, self.mover = int(position["round"]), int(position["turn"])

    def play_case(self):
        while True:
            line = auditor_bot.read()
            if line.startswith("out"):
                self.remove(int(line.split()[1]), line)
                if sys.stdin.buffer.peek(1).startswith(b"o"):
                    continue
                self.round = 0
            else:
                try:
                    self.me = self.mover
                    self.turn(line)
                except auditor_bot.Forfeited:
                    pass
                except auditor_bot.Won:
                    return auditor_bot.expect(f"gameover winner {self.mover}")
            if len(self.at) == 1:
                return auditor_bot.expect(f"gameover winner {min(self.at)}")
            later = [seat for seat in self.at if seat > self.mover and self.round]
            self.round += not later
            if not self.at or self.round > self.rounds:
                return auditor_bot.expect("gameover draw")
            self.mover = min(later or self.at)
            auditor_bot.expect(self.position())

    def position(self):
        at_and_hands = re.search(r"at \S+ hands \S+", self.view())[0]
        sphinxes = ",".join(self.colourings[0][sphinx] for sphinx in self.sphinx)
        turn = f"rounds {self.rounds} round {self.round} turn {self.mover}"
        return f"position {turn} {at_and_hands} sphinxes {sphinxes}"

    def see(self, slot):
        super().see(slot)
        self.seen[self.mover].add(self.sphinx[auditor_bot.SLOTS.index(slot)])

    def choose(self, legal):
        self.known = [self.colourings[0][n] if n in self.seen[self.mover] else "?" for n in self.sphinx]
        auditor_bot.expect(self.view())
        auditor_bot.expect("legal " + " ".join(legal))
        line = auditor_bot.read()
        if line.startswith("out"):
            self.remove(self.mover, line)
            raise auditor_bot.Forfeited
        assert line.split()[:2] == ["play", str(self.mover)] and line.split()[2] in legal
        return line.split()[2]


@pytest.mark.parametrize(("board", "position", "lines"), list(cases()))
def test_a_port_of_the_rules_agrees(board, position, lines, monkeypatch):
    stream = io.BufferedReader(io.BytesIO("".join(f"{line}\n" for line in lines if line[0] != ">").encode()))

    def read():
        if line := stream.readline().decode():
            return line[:-1]
        raise EOFError

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    monkeypatch.setattr(auditor_bot, "read", read)
    monkeypatch.setattr(auditor_bot, "differ", lambda expected: pytest.fail(f"expected {expected}"))
    port = Port(auditor_bot.keyed(board, "board"), auditor_bot.keyed(position, "position"))
    if lines[-1].startswith("gameover"):
        port.play_case()
    else:
        with pytest.raises(EOFError):
            port.play_case()
    assert stream.read() == b""
