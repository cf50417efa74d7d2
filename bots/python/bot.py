"""A Sphinx bot. To make it stronger, improve `score`.

It looks under the guards, fetches their cards and walks to the gate. Debug output goes to stderr.
"""

import sys

SLOTS = ("g1", "g2", "g3", "e1", "e2", "e3")


class Board:
    """The layout, from the `board` line."""

    def __init__(self, keys: dict[str, str]) -> None:
        self.gate = int(keys["gate"])
        self.mummies = [int(square) for square in items(keys["mummies"])]
        # Cards are listed from the start inward, so this keeps each colour's card nearest the gate.
        self.last_card = {colour: int(square) for square, colour in pairs(keys["cards"])}
        self.doors: dict[int, int] = {}
        for one, other in pairs(keys["doors"]):
            self.doors |= {int(one): int(other), int(other): int(one)}


class View:
    """What this seat knows, from the `view` line."""

    def __init__(self, keys: dict[str, str]) -> None:
        me = int(keys["seat"]) - 1
        self.square = int(keys["at"].split(",")[me])
        self.hand = items(keys["hands"].split(",")[me], "+")
        self.to = self.square if keys["to"] == "-" else int(keys["to"])
        # The colour under each sphinx, or "?".
        self.known = {SLOTS[place]: colour for place, colour in enumerate(items(keys["known"]))}
        self.guards = items(keys["known"])[:3]


def score(action: str, board: Board, view: View) -> int:
    """How good is this action? The legal action with the highest score is played."""
    kind, *parts = action.split(":")
    if kind == "move":
        target, end = goal(board, view), view.square + int(parts[0])
        reaches = view.square < target <= end or end <= target < view.square
        return (100 if reaches else 0) - abs(target - board.doors.get(end, end))
    if kind == "enter":
        return 1000 if goal(board, view) == board.gate else -2000
    if kind == "take":
        # Any other card would go back to the supply on the way to the gate.
        return 1 if view.square == board.last_card[parts[0]] and view.to >= view.square else -1
    if kind == "steal":
        return 2 if parts[0] in view.guards else 1
    if kind == "peek":
        return (2 if parts[0].startswith("g") else 1) if view.known[parts[0]] == "?" else -1
    if kind == "guess":
        return sum(colour == view.guards[place] for place, colour in enumerate(parts))
    if kind in ("swap", "pass"):
        return -1000  # last of all, and any swap will do
    return 0


def goal(board: Board, view: View) -> int:
    """The square to head for: a mummy hand, then each missing card, then the gate."""
    if "?" in view.guards and board.mummies:
        return min(board.mummies, key=lambda square: abs(square - view.square))
    missing = [colour for colour in view.guards if colour != "?" and colour not in view.hand]
    return min((board.last_card[colour] for colour in missing), default=board.gate)


def items(value: str, separator: str = ",") -> list[str]:
    """Split a list of the protocol, where `-` is the empty one."""
    return [] if value == "-" else value.split(separator)


def pairs(value: str) -> list[list[str]]:
    """Split a list such as `g1:red,g2:blue`."""
    return [item.split(":") for item in items(value)]


def main() -> None:
    """Answer the referee until it says `quit`."""
    for line in sys.stdin:
        command, *words = line.split() or [""]
        keys = {words[place]: words[place + 1] for place in range(0, len(words) - 1, 2)}
        if command == "sphinx":
            print("sphinxok", flush=True)
        elif command == "isready":
            print("readyok", flush=True)
        elif command == "board":
            board = Board(keys)
        elif command == "view":
            view = View(keys)
        elif command == "go":
            scores = {action: score(action, board, view) for action in words[words.index("legal") + 1 :]}
            print("bestmove", max(scores, key=scores.__getitem__), flush=True)
        elif command == "quit":
            break


if __name__ == "__main__":
    main()
