"""A bot with mistakes that authors make, named by its arguments. With none it is sound.

It tracks the pawns from the events, and stops if a `view` disagrees: the checker's games must be real ones.
"""

import sys
import time

flaws = sys.argv[1:]
DECLARED = {
    "bad-option": "option name Depth type spin default 30 min 1 max 9",
    "uci-options": "option name Clear type button\noption name Aim type combo default max var min var max",
    "known-options-only": "option name Depth type spin default 3",
}
COMMANDS = "sphinx setoption newgame board isready roll play stole return stop door seen wrong out view go"


def say(line):
    if "stderr" in flaws:
        print(line, file=sys.stderr, flush=True)
    else:
        lazy = "no-flush" in flaws or ("no-flush-bestmove" in flaws and line.startswith("best"))
        print(line, end="" if "no-newline" in flaws else "\n", flush=not lazy)


def answer(words):
    legal = words[words.index("legal") + 1 :]
    if "slow" in flaws and "movetime" in words:
        time.sleep(0.5)
    if "spends-all" in flaws and "time" in words and int(words[words.index("time") + 1]) < 900:
        time.sleep(0.4)
    assert "needs-a-clock" not in flaws or "time" in words or "movetime" in words, "no time given"
    assert "colon" not in flaws or all(":" in action or action == "skip" for action in legal), "no colon"
    assert "short-buffer" not in flaws or len(legal) <= 64, "too many actions"
    say(f"bestmove {legal[0].replace('+', '') if 'no-sign' in flaws else legal[0]}")
    if "twice" in flaws:
        say(f"bestmove {legal[0]}")


if "import-error" in flaws:
    sys.exit("No module named \x1b[31mnumpy")
while (line := sys.stdin.readline()) or "no-eof" in flaws:
    if not (words := line.split()):
        time.sleep(0.1)
        continue
    keys = dict(zip(words[1::2], words[2::2], strict=False))
    assert "strict" not in flaws or words[0] in [*COMMANDS.split(), "gameover", "quit"], "unknown command"
    match words:
        case ["sphinx", *_] if "uci" in flaws:
            say("uciok")
        case ["sphinx", *_] if "silent" not in flaws:
            time.sleep(1.2 if "slow-start" in flaws else 0)
            say(next((DECLARED[flaw] for flaw in flaws if flaw in DECLARED), "id name faulty"))
            say("sphinxok")
        case ["setoption", "name", name, *_]:
            assert "known-options-only" not in flaws or name == "Depth", "unknown option"
        case ["newgame", *_]:
            seat = int(words[4] if "positional" in flaws else keys["seat"])
            at = ["0"] * min(int(keys["players"]), 2 if "two-seats" in flaws else 4)
        case ["board", *_]:
            assert "classic-only" not in flaws or keys["gate"] == "77", "index out of range"
        case ["isready", *_]:
            say("readyok")
        case ["stop", mover, square, *_] | ["door", mover, _, square, *_]:
            at[int(mover) - 1] = square
        case ["wrong" | "out" as event, mover, *_]:
            at[int(mover) - 1] = "0" if event == "wrong" else "-"
        case ["view", *_]:
            shown = keys["at"].split(",")
            if keys["to"] != "-":
                at[seat - 1] = shown[seat - 1]
            assert shown == at, "lost track"
            assert "nobody-out" not in flaws or "-" not in shown, "not a number"
        case ["go", *_]:
            answer(words)
        case ["gameover", *_] if "one-game" in flaws:
            break
        case ["quit", *_] if "no-quit" not in flaws:
            break
