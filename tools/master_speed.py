"""Master's speed and memory beside the first release's, in one run, and whether the two agree.

    python tools/master_speed.py RELEASE_PYTHON [search] [solve] [memory]

RELEASE_PYTHON is the interpreter of an environment in which the first release is installed. This file
also runs there, to take that release's measurements, so it imports Sphinx only inside its functions.
Times are CPU times. Memory is measured on Linux only.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from time import process_time
from typing import Any

GAMES = 60
PARTS = ("search", "solve", "memory")
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


def racer_questions(choose: Callable[[Any], str]) -> Iterator[tuple[Any, bool]]:
    """Yield each view of some games between racers, and whether it starts a turn. `choose` then plays."""
    from attrs import evolve

    from sphinx_cli.game.deal import Deal
    from sphinx_cli.game.state import State
    from sphinx_cli.game.view import view_of
    from sphinx_cli.kit import load_board

    board = load_board()
    for number in range(1, GAMES + 1):
        deal = Deal("speed", number)
        state = State(board, 2, deal.sphinxes(), 100)
        while not state.over:
            if starts_turn := not state.legal:
                state.roll(deal.roll(board, state.seat, state.round))
            view = evolve(view_of(state, state.seat, state.events), options={"style": "racer"})
            yield view, starts_turn
            state.apply(choose(view))


def release_search() -> dict[str, Any]:
    """In the first release: the racer's actions, and the value of each turn by its network, with the time."""
    from sphinx_cli.kit import load_board

    bot, players = (import_module(f"sphinx_cli.players.master.{name}") for name in ("bot", "player"))
    full = bot._players(load_board())["master"]
    player = players.Player(full.solution, full.judge, infers=False)
    actions: list[str] = []

    def choose(view: Any) -> str:
        actions.append(bot.choose(view))
        return actions[-1]

    turns = [view for view, starts_turn in racer_questions(choose) if starts_turn]
    start = process_time()
    values = [player.plan(view).win for view in turns]
    return {"seconds": process_time() - start, "values": values, "actions": actions}


def release_solve() -> dict[str, Any]:
    """In the first release: the time to solve the classic board and store the result."""
    from sphinx_cli.kit import load_board

    solver, solution = (import_module(f"sphinx_cli.players.master.{name}") for name in ("solver", "solution"))
    board, start = load_board(), process_time()
    solution.Solution.of(board, solver.solve(board, len)).save(Path("release.npz"))
    return {"seconds": process_time() - start}


def compare_search(release: dict[str, Any]) -> None:
    """Search the same turns with the same network and no inference, and print the ratio."""
    from attrs import evolve

    from sphinx_cli.kit import load_board
    from sphinx_cli.opponents.master import bot
    from sphinx_cli.opponents.master.model import general_model, model_of
    from sphinx_cli.opponents.master.player import Player
    from sphinx_cli.opponents.master.settings import INFER_NOTHING, settings_of

    release_actions, same = iter(release["actions"]), []

    def choose(view: Any) -> str:
        action: str = next(release_actions)
        same.append(bot.choose(view) == action)
        return action

    turns = [evolve(view, events=()) for view, starts_turn in racer_questions(choose) if starts_turn]
    print(f"racer: {sum(same):,} of {len(same):,} actions are the first release's")
    model = general_model(model_of(load_board()).solution)
    player = Player(model, settings_of().changed(inference=INFER_NOTHING, haste=0.001, samples=0))
    seconds, errors = 0.0, []
    for view, value in zip(turns, release["values"], strict=True):
        state = player.follow(view)
        start = process_time()
        _, chance = player.choose_in(state)
        seconds += process_time() - start
        errors.append(abs(chance - min(max(value, 0), 1)))
    new_ms, old_ms = (1000 * total / len(turns) for total in (seconds, release["seconds"]))
    print(f"search: {old_ms / new_ms:.1f} times as fast ({new_ms:.3f} ms per turn against {old_ms:.2f})")
    agreeing = sum(error < 1e-5 for error in errors)
    print(f"{agreeing} of {len(turns)} values agree; the largest error is {max(errors):.1e}")


def compare_solve(release: dict[str, Any]) -> None:
    """Solve the classic board, and print the ratio and how far the two tables differ."""
    import numpy as np

    from sphinx_cli.kit import load_board
    from sphinx_cli.opponents.master.solution import Solver

    board, start = load_board(), process_time()
    Solver(board).solve(Path("new.npz"))
    seconds = process_time() - start
    old, new = (np.load(name)["steps"].cumsum(axis=1, dtype=np.uint8) for name in ("release.npz", "new.npz"))
    errors = np.abs(old.astype(np.int16) - new)
    old_seconds = release["seconds"]
    print(f"solving: {old_seconds / seconds:.1f} times as fast ({seconds:.1f} s against {old_seconds:.1f})")
    print(f"{np.mean(errors > 0):.2%} of the table differs, by at most {errors.max()} step")


def bot_memory(python: str) -> float:
    """Return the peak memory, in MB, of an installation's master that is ready to play."""
    from sphinx_cli.kit import load_board
    from sphinx_cli.wire.to_bot import board_line

    game = "newgame players 2 seat 1 rounds 100 seed 1"
    lines = ["sphinx 1", game, board_line(load_board()).decode(), "isready", ""]
    command = [python, "-m", "sphinx_cli", "bot", "master"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as bot:
        assert bot.stdin and bot.stdout
        print("\n".join(lines), file=bot.stdin, flush=True)
        next(line for line in bot.stdout if line.startswith("readyok"))
        status = dict(line.split(":", 1) for line in Path(f"/proc/{bot.pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def main() -> None:
    """Take the measurements that the command line names."""
    if sys.argv[1:2] == ["--in-release"]:
        print(json.dumps({"search": release_search, "solve": release_solve}[sys.argv[2]]()))
        return
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    python, script = str(Path(sys.argv[1]).absolute()), Path(__file__).resolve()
    os.environ.update(ONE_THREAD)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in sys.argv[2:] or PARTS:
            if part == "memory":
                print(f"memory: {bot_memory(sys.executable):.0f} MB against {bot_memory(python):.0f}")
                continue
            release = json.loads(subprocess.check_output([python, script, "--in-release", part]))
            {"search": compare_search, "solve": compare_solve}[part](release)


if __name__ == "__main__":
    main()
