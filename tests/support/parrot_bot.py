"""A bot that plays any seat of a transcript. In the transcript's own seat it writes down its dialogue.

parrot_bot.py TRANSCRIPT OUTPUT
"""

import itertools
import sys
from pathlib import Path

script = [line for line in Path(sys.argv[1]).read_text().splitlines() if not line.startswith("#")]
own_game = next(line for line in script if line.startswith("> newgame"))
decisions = [line.split()[1:] for line in script if line.startswith(("> play", "> out"))]
# What the transcript's bot said, a list for each time that it spoke.
runs = itertools.groupby(script, lambda line: line[0])
speeches = ([line[2:] for line in lines] for mark, lines in runs if mark == "<")
dialogue, decided, on_stage = [], 0, True

for line in sys.stdin:
    dialogue.append("> " + line.rstrip("\n"))
    word, answer = line.split()[0], []
    if word == "newgame":
        on_stage = dialogue[-1] == own_game
    elif word in ("play", "out"):
        decided += 1
    elif word == "gameover":
        if on_stage:
            Path(sys.argv[2]).write_text("\n".join(dialogue))
        decided = len(decisions)
    elif word in ("sphinx", "isready", "go") and on_stage:
        answer = next(speeches)
    elif word == "isready":
        answer = ["readyok"]
    elif word == "go":
        # In the match's later games it resigns. `bestmove illegal` is duly illegal.
        answer = ["bestmove " + (decisions[decided][2] if decided < len(decisions) else "resign")]
    for text in answer:
        dialogue.append("< " + text)
        print(text, flush=True)
