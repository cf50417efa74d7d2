"""What a person can ask for next, and the games that follow from one: a rematch, a level, a second try."""

from collections.abc import Sequence
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import TypeAlias

from attrs import evolve, frozen

from sphinx_cli.files.board_file import Layout, classic_board, layout_of
from sphinx_cli.game.deal import Deal, new_seed
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.game.view import View
from sphinx_cli.play.live_game import forfeits_in
from sphinx_cli.play.seating import seat_players
from sphinx_cli.records.game import OUT_PREFIX, Forfeit, GameRecord, Turn
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.records.run import Entrant, Opening, Run, Settings
from sphinx_cli.records.saved_game import SavedGame
from sphinx_cli.wire.position import position_line

DEFAULT_MOVETIME_MS = 2000
# A bot that is a little late, on a busy machine, should not spoil a person's game.
_MARGIN_MS = 1000


@frozen
class NewGame:
    """A game to start. A practice game has turns already."""

    run: Run
    saved: SavedGame
    out: Path | None = None  # its folder, if the user chose one
    is_second_try: bool = False  # its first decision was a mistake once, and the new attempt is judged


@frozen
class ResumeGame:
    """An unfinished game to go on with."""

    folder: Path


@frozen
class ReviewGame:
    """A finished game to look back on."""

    folder: Path


@frozen
class ListGames:
    """The list of games, to choose from."""


@frozen
class NextDrill:
    """The next position of a sitting of drills."""

    theme: str | None = None  # with one, only the shipped puzzles of that theme
    asked: tuple[str, ...] = ()  # the codes of this sitting so far
    solved: int = 0
    is_over: bool = False  # the person wants only the score


Request: TypeAlias = NewGame | ResumeGame | ReviewGame | ListGames | NextDrill


def new_run(
    players: Sequence[Entrant],
    seed: str | None = None,
    layout: Layout | None = None,
    max_rounds: int = DEFAULT_ROUNDS,
    movetime_ms: int = DEFAULT_MOVETIME_MS,
) -> Run:
    """Return the run of one game between `players`, who are in the order of their seats."""
    clock = TimeControl(movetime_ms=movetime_ms)
    return Run(
        kind="play",
        seed=seed or new_seed(),
        settings=Settings(
            players=len(players), games=1, max_rounds=max_rounds, clock=clock, margin_ms=_MARGIN_MS
        ),
        layout=layout or layout_of(classic_board()),
        bots=tuple(players),
    )


def rematch(run: Run, settings: SavedGame) -> NewGame:
    """Return a game of the same players on a new deal. The next player begins, as seat 1 has an edge."""
    return NewGame(_like(run, new_seed(), [*run.bots[1:], run.bots[0]]), evolve(settings, help=[]))


def at_level(run: Run, settings: SavedGame, level: int) -> NewGame:
    """Return a game of the same person, on the same board, against `master` at `level`."""
    people = [player.name for player in run.bots if player.kind == "person"]
    return NewGame(_like(run, new_seed(), seat_players(people, [], [], level)), evolve(settings, help=[]))


def practice(run: Run, record: GameRecord, step: int, settings: SavedGame) -> NewGame:
    """Return a game that goes as `record` did up to the play of this replay step, which is asked anew."""
    plays_left = sum(each.kind in ("play", "out") for each in islice(replay(run, record), step))
    turns: list[Turn] = []
    for turn in record["turns"]:
        if plays_left >= 0:
            turns.append({**turn, "plays": turn["plays"][:plays_left]})
        plays_left -= len(turn["plays"])
    saved = evolve(settings, help=["practice"], turns=turns, forfeits=forfeits_in(turns, record["forfeits"]))
    # The dice that were given stay so only as far as this game follows the other.
    opening = run.opening and evolve(run.opening, turns=min(run.opening.turns, len(turns)))
    return NewGame(evolve(_like(run, run.seed, run.bots), opening=opening), saved, is_second_try=True)


def from_view(view: View, game: NewGame) -> NewGame:
    """Return `game` as a practice game that plays on from a view, with colours drawn as its seat believes.

    If the view tells its game from the first roll, all of that is logged and told to the bots.
    """
    from sphinx_cli.analysis.questions import draw_history

    run = game.run
    steps = draw_history(view, Random(run.seed))
    start = steps[0].state
    # A log's sphinxes follow from its seed, so the seed is one that deals these: about one in 720 does.
    seeds = (f"{run.seed}-{number}" for number in count())
    seed = next(seed for seed in seeds if Deal(seed, 1).sphinxes() == start.sphinxes)
    turns, forfeits = _as_logged(steps, run)
    if start.legal:  # any roll will do that has the dice which are left
        roll = next(
            roll
            for roll in (start.dice, *run.board.rolls)
            if roll in run.board.rolls and all(start.dice.count(die) <= roll.count(die) for die in start.dice)
        )
        turns = [{"seat": start.seat, "roll": roll, "plays": []}]
    opening = Opening(position=position_line(start) if len(steps) == 1 else None, turns=len(turns))
    run = evolve(run, seed=seed, opening=opening, settings=evolve(run.settings, max_rounds=view.rounds))
    return evolve(game, run=run, saved=evolve(game.saved, help=["practice"], turns=turns, forfeits=forfeits))


def _as_logged(steps: Sequence[Step], run: Run) -> tuple[list[Turn], list[Forfeit]]:
    """Return steps that nobody at this table chose, which a thinking time of 0 says, in the log's form."""
    turns: list[Turn] = []
    for step in steps[1:]:
        if step.kind == "roll":
            turns.append({"seat": step.seat, "roll": step.state.dice, "plays": []})
            continue
        action = OUT_PREFIX * (step.kind == "out") + step.action
        clock_ms = None if run.bots[step.seat - 1].kind == "person" else run.settings.clock.movetime_ms
        turns[-1]["plays"].append([action] if step.think_us is None else [action, 0, clock_ms])
    why = "It forfeited in the game that the code comes from."
    forfeits = [
        Forfeit(
            seat=event[1],
            reason=event[2],
            round=step.round,
            message=why,
            line=None,
            legal=[],
            exit=None,
            stderr="",
        )
        for step in steps
        for event in step.events
        if event[0] == "out"
    ]
    return turns, forfeits


def _like(run: Run, seed: str, players: Sequence[Entrant]) -> Run:
    """Return a run with an id and a date of its own, and otherwise the settings of `run`."""
    return Run(
        kind="play",
        seed=seed,
        settings=run.settings,
        layout=run.layout,
        board_file=run.board_file,
        bots=tuple(players),
    )
