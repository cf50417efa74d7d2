import sys

for line in sys.stdin:
    word, legal = line.split()[0], line.partition(" legal ")[2].split()
    if word == "quit":
        break
    if word == "go":
        print("bestmove", legal[1 % len(legal)], flush=True)
    elif word in ("sphinx", "isready"):
        print("sphinxok" if word == "sphinx" else "readyok", flush=True)
