"""A bot that checks the referee against rules of its own. It shares no code with the referee.

    auditor_bot.py REPORT

It predicts every event, `view` and `legal` list, and compares word for word. Each game that held adds a JSON
line to REPORT, which counts the rules that came up. A difference adds a line too, and ends the process.
"""

import collections
import itertools
import json
import random
import sys

COLOURS = ["red", "orange", "yellow", "green", "blue", "purple"]
SLOTS = ["g1", "g2", "g3", "e1", "e2", "e3"]
SWAPS = [f"swap:{guard}:{edge}" for guard in SLOTS[:3] for edge in SLOTS[3:]]
history = collections.deque(maxlen=30)


class Won(Exception):
    pass


class Forfeited(Exception):
    pass


def report(entry):
    with open(sys.argv[1], "a") as file:  # noqa: PTH123
        file.write(json.dumps(entry) + "\n")


def differ(expected):
    report({"difference": expected, "after": list(history)})
    sys.exit(f"DIFFERENCE: expected {expected}, after:\n" + "\n".join(history))


def read():
    line = sys.stdin.buffer.readline().decode()
    history.append(line.rstrip("\n"))
    if not line.endswith("\n") or line[:-1].split() != line[:-1].split(" "):
        differ("words with single spaces, and a newline")
    return line[:-1]


def expect(line):
    if read() != line:
        differ(line)


def listed(items, joint=","):
    return joint.join(map(str, items)) or "-"


def keyed(line, keyword):
    words = line.split()
    if words[0] != keyword:
        differ(keyword)
    return dict(zip(words[1::2], words[2::2], strict=True))


def items(value):
    return [] if value == "-" else value.split(",")


class Game:
    def __init__(self, newgame, board):
        self.me, self.rounds = int(newgame["seat"]), int(newgame["rounds"])
        if not 0 <= int(newgame["seed"]) < 2**31:
            differ("a seed below 2^31")
        self.random = random.Random(int(newgame["seed"]))
        self.seats = range(1, int(newgame["players"]) + 1)
        self.gate, self.faces = int(board["gate"]), items(board["die"])
        self.cards = {int(card.split(":")[0]): card.split(":")[1] for card in items(board["cards"])}
        self.mummies = set(map(int, items(board["mummies"])))
        self.doors = {}
        for door in items(board["doors"]):
            one, other = map(int, door.split(":"))
            self.doors |= {one: other, other: one}
        self.at = dict.fromkeys(self.seats, 0)
        self.hands = {seat: set() for seat in self.seats}
        self.known = ["?"] * 6
        # Which sphinx is in each slot, and the colourings of the sphinxes that nothing has ruled out.
        self.sphinx = list(range(6))
        self.colourings = list(itertools.permutations(COLOURS))
        self.met = collections.Counter()
        self.carelessness = self.random.choice([0.05, 0.2, 0.6])

    def play(self):
        expect("isready")
        print("readyok", flush=True)
        line = read()
        while line.startswith("out "):
            self.remove(int(line.split()[1]), line)
            self.met["out before the first roll"] += 1
            line = read()
        try:
            self.play_rounds(line)
        except Won as won:
            self.met["win"] += 1
            expect(f"gameover winner {won.args[0]}")

    def play_rounds(self, line):
        for turn in itertools.product(range(1, self.rounds + 1), self.seats):
            self.round, self.mover = turn
            if len(self.at) < 2:
                break
            if self.mover in self.at:
                try:
                    self.turn(line)
                except Forfeited:
                    self.met["out"] += 1
                line = read()
        ending = f"gameover winner {min(self.at)}" if len(self.at) == 1 else "gameover draw"
        self.met["last one left" if len(self.at) == 1 else "draw"] += 1
        if line != ending:
            differ(ending)

    def remove(self, seat, line):
        if seat not in self.at or line not in [
            f"out {seat} {reason}" for reason in ("timeout", "illegal", "crash", "protocol", "resign")
        ]:
            differ(f"out {seat} REASON")
        del self.at[seat]
        self.hands[seat] = set()

    def turn(self, line):
        words = line.split()
        if words[:2] != ["roll", str(self.mover)] or len(words) != 5:
            differ(f"roll {self.mover} D D F")
        if not {*words[2:4]} <= {*"123456"} or words[4] not in self.faces:
            differ("faces that the dice have")
        self.dice, self.to, self.peeked, self.robbed = words[2:], "-", False, set()
        while self.dice:
            kind, *parts = self.choose(self.uses()).split(":")
            if kind == "pass":
                self.dice = []
            elif kind == "swap":
                self.dice.remove("snakes")
                one, other = map(SLOTS.index, parts)
                for row in (self.known, self.sphinx):
                    row[one], row[other] = row[other], row[one]
            elif kind == "move":
                self.dice.remove(parts[0][1:])
                self.walk(self.at[self.mover] + int(parts[0]))
                self.turn_door()
            else:
                self.dice.remove(parts[0])
                self.walk(self.gate)
                self.guess()

    def uses(self):
        here = self.at[self.mover]
        numbers = sorted({int(die) for die in self.dice if die != "snakes"})
        moves = [
            f"move:{step:+}"
            for number in numbers
            for step in (number, -number)
            if 0 <= here + step < self.gate and here + step not in self.at.values()
        ]
        doomed = {colour for square, colour in self.cards.items() if square > here}
        hand = self.hands[self.mover]
        reaching = [f"enter:{number}" for number in numbers if here + number >= self.gate]
        if reaching and len(hand) >= 3 > len(hand - doomed):
            self.met["enter barred by a card square"] += 1
        enters = reaching if len(hand - doomed) >= 3 else []
        if "snakes" in self.dice:
            return moves + enters + SWAPS
        return moves + enters if moves else [*enters, "pass"]

    def walk(self, end):
        mover, hand, self.to = self.mover, self.hands[self.mover], end
        step = 1 if end > self.at[mover] else -1
        while self.at[mover] != end:
            self.at[mover] += step
            square = self.at[mover]
            for victim in [seat for seat in self.at if seat != mover and self.at[seat] == square]:
                loot = [f"steal:{colour}" for colour in COLOURS if colour in self.hands[victim] - hand]
                if loot and victim in self.robbed:
                    self.met["no second steal"] += 1
                elif loot and (action := self.choose([*loot, "skip"])) != "skip":
                    colour = action.split(":")[1]
                    expect(f"stole {mover} {victim} {colour}")
                    self.hands[victim].remove(colour)
                    hand.add(colour)
                    self.robbed.add(victim)
            if (colour := self.cards.get(square)) in hand:
                expect(f"return {mover} {colour}")
                hand.remove(colour)
                self.met["return"] += 1
            elif colour and self.choose([f"take:{colour}", "skip"]) != "skip":
                hand.add(colour)
            if square in self.mummies and self.peeked:
                self.met["no second look"] += 1
            elif square in self.mummies:
                action = self.choose([*(f"peek:{slot}" for slot in SLOTS), "skip"])
                self.peeked = action != "skip"
                if self.peeked and mover == self.me:
                    self.see(action.split(":")[1])
        self.to = "-"
        expect(f"stop {mover} {end}")

    def turn_door(self):
        here = self.at[self.mover]
        if (there := self.doors.get(here)) is None:
            return
        expect(f"door {self.mover} {here} {there}")
        self.met["door"] += 1
        for seat in [seat for seat in self.at if self.at[seat] == there]:
            expect(f"door {seat} {there} {here}")
            self.at[seat] = here
            self.met["carried"] += 1
        self.at[self.mover] = there

    def see(self, slot):
        line, index = read(), SLOTS.index(slot)
        colour = line.removeprefix(f"seen {slot} ")
        self.narrow(lambda colouring: colouring[self.sphinx[index]] == colour, f"seen {slot} COLOUR")
        self.known[index] = colour

    def narrow(self, holds, what):
        self.colourings = list(filter(holds, self.colourings))
        if not self.colourings:
            differ(f"{what} that agrees with all that went before")

    def guess(self):
        hand = [colour for colour in COLOURS if colour in self.hands[self.mover]]
        action = self.choose([":".join(("guess", *three)) for three in itertools.permutations(hand, 3)])
        if self.mover == self.me:
            for slot in SLOTS[:3]:
                self.see(slot)
        right = not sys.stdin.buffer.peek(1).startswith(b"w")
        laid = action.split(":")[1:]
        self.narrow(
            lambda colouring: ([colouring[n] for n in self.sphinx[:3]] == laid) == right, "an outcome"
        )
        if right:
            raise Won(self.mover)
        expect(f"wrong {self.mover}")
        self.at[self.mover] = 0
        self.hands[self.mover].clear()
        self.dice = [die for die in self.dice if die == "snakes"]
        self.met["wrong, with a swap owed" if self.dice else "wrong"] += 1

    def choose(self, legal):
        """Follow one decision of the mover, who is asked only if there is a choice."""
        line, mine = read(), None
        if self.mover == self.me and len(legal) > 1:
            if line != self.view():
                differ(self.view())
            clock, _, offered = read().partition(" legal ")
            if offered.split() != legal or clock.split()[:1] != ["go"]:
                differ("go … legal " + " ".join(legal))
            mine = self.decide(legal)
            print("bestmove", mine, flush=True)
            line = read()
        if line.startswith("out ") and (mine is None or line == f"out {self.me} {mine}"):
            self.remove(self.mover, line)
            raise Forfeited
        if line not in [f"play {self.mover} {action}" for action in ([mine] if mine else legal)]:
            differ(f"play {self.mover} {mine or legal}")
        action = line.split()[2]
        self.met[action.split(":")[0]] += 1
        self.met["unasked"] += len(legal) == 1
        return action

    def view(self):
        hands = (listed((c for c in COLOURS if c in self.hands[seat]), "+") for seat in self.seats)
        return (
            f"view seat {self.me} round {self.round} at {listed(self.at.get(s, '-') for s in self.seats)}"
            f" hands {listed(hands)} dice {listed(self.dice)} to {self.to}"
            f" peeked {'yes' if self.peeked else 'no'} robbed {listed(sorted(self.robbed))}"
            f" known {listed(self.known)}"
        )

    def decide(self, legal):
        if self.random.random() < 0.002:
            return "resign"
        if self.random.random() < self.carelessness:
            return self.random.choice(legal)
        return max(legal, key=lambda action: self.appeal(action) + self.random.random())

    def appeal(self, action):
        """Gather cards and hurry to the gate, sure or not."""
        kind, *parts = action.split(":")
        if kind == "move":
            end = self.at[self.me] + int(parts[0])
            goal = self.gate if len(self.hands[self.me]) >= 3 else self.gate // 3
            return -abs(goal - self.doors.get(end, end)) / 10
        if kind == "guess":
            return sum(map(str.__eq__, parts, self.known))
        if kind == "peek":
            return 2 * (parts[0] in SLOTS[:3] and self.known[SLOTS.index(parts[0])] == "?")
        return {"skip": -2, "swap": -3, "enter": 2}.get(kind, 0)


def main():
    expect("sphinx 1")
    print("id name auditor\nsphinxok", flush=True)
    while sys.stdin.buffer.peek(1) and (line := read()) != "quit":
        game = Game(keyed(line, "newgame"), keyed(read(), "board"))
        game.play()
        report({"met": game.met})


if __name__ == "__main__":
    main()
