"""Run folders for the tests of standings and reports, played by the real referee without processes."""

from pathlib import Path
from random import Random
from tomllib import loads

from sphinx_cli.files.board_file import Layout
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.game.view import view_of
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.records.codec import encode_game
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.referee.seat import Fault
from sphinx_cli.referee.table import Table
from support import ROOT

CLASSIC = Layout(**loads((ROOT / "sphinx_cli/files/classic.toml").read_text()))
MARKUP = "</script><img src=x onerror=alert(1)>"


class Player:
    """Plays as `greedy`, but at random in the share `slips` of its choices."""

    def __init__(self, slips=0.0, info=()):
        self.slips, self.info = slips, list(info)

    def begin(self, state, seat, bot_seed, deal):
        self.seed, self.rng = bot_seed, Random(bot_seed)

    def ask(self, state):
        if self.rng.random() < self.slips:
            action = self.rng.choice(state.legal)
        else:
            action = builtin_choose("greedy")(view_of(state, state.seat, state.events, self.seed))
        return (action, 1500, None, self.info) if self.info else (action, 1500, None)

    def end(self, state):
        return []


class Quitter(Player):
    """Forfeits at its first question."""

    def __init__(self, reason="resign", message="It resigned.", line=None, stderr=""):
        super().__init__()
        self.fault = Fault(reason, message, line)
        self.fault.stderr, self.fault.timing = stderr, (500, None)

    def ask(self, state):
        raise self.fault

    def end(self, state):
        return [{"seat": 1, "kind": "stderr", "text": self.fault.stderr}] if self.fault.stderr else []


class Absentee(Player):
    """Forfeits before the first roll."""

    def begin(self, state, seat, bot_seed, deal):
        raise Fault("crash", "It exited with status 1.")


def log_run(path, seats, *, seed=None, only=None, entrants=None, layout=CLASSIC, notes=(), **settings):
    """`seats` maps names to players. `only` picks the games to play, and leaves the run unfinished."""
    path = Path(path)
    entrants = entrants or {}
    run = Run(
        kind="tournament",
        seed=seed or f"seed of {path.name}",
        settings=Settings(**{"games": 4, "clock": TimeControl(), "max_rounds": 30} | settings),
        layout=layout,
        notes=notes,
        bots=tuple(Entrant(name=name, kind="command", **entrants.get(name, {})) for name in seats),
    )
    path.mkdir(parents=True)
    with RunWriter(path, run) as writer:
        for game in range(1, run.schedule.games + 1) if only is None else only:
            fixture = run.schedule.fixture(game)
            writer.append(encode_game(Table(run, fixture, [seats[name] for name in fixture.seats]).play()))
        if only is None:
            writer.finish(run.schedule.games)
    return path


def round_robin(wins):
    """Games for `write_results`, in alternating seats, from the wins of each pair, such as {"ab": (3, 1)}."""
    return [
        (pair[:: (-1) ** game], winner)
        for pair, counts in wins.items()
        for winner, count in zip(pair, counts, strict=True)
        for game in range(count)
    ]


def write_results(path, games, finished=True, luck_version=1, **settings):
    """A run with made-up results and no turns. Each game is (seats, winner), and perhaps its luck by name."""
    path, names = Path(path), sorted({name for game in games for name in game[0]})
    run = Run(
        kind="tournament",
        seed=f"seed of {path.name}",
        settings=Settings(players=len(games[0][0]), **settings),
        layout=CLASSIC,
        bots=tuple(Entrant(name=name, kind="command") for name in names),
        pairings=Pairings.of_names(names, [game[0] for game in games]),
    )
    path.mkdir(parents=True)
    with RunWriter(path, run) as writer:
        for number, (seats, winner, *luck) in enumerate(games, 1):
            points = [float(name == winner) for name in seats]
            record = {"format": 1, "game": number, "deal": number, "seats": list(seats), "forfeits": []}
            record["result"] = {"winner": seats.index(winner) + 1, "rounds": 1, "points": points}
            record["questions"] = record["think_us"] = [0] * len(seats)
            if luck:
                record["luck"] = {"version": luck_version, "points": [luck[0][name] for name in seats]}
            writer.append(encode_game(record | {"turns": []}))
        if finished:
            writer.finish(len(games))
    return path
