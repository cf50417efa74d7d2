"""What a person can ask for next, and the games that follow from one: a rematch, a level, a second try."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from attrs import evolve, frozen

from sphinx_cli.files.board_file import Layout, classic_board, layout_of
from sphinx_cli.game.deal import new_seed
from sphinx_cli.game.pieces import DEFAULT_ROUNDS
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.play.seating import seat_players
from sphinx_cli.records.game import OUT_PREFIX, GameRecord, Turn
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.records.saved_game import SavedGame

DEFAULT_MOVETIME_MS = 2000
# A bot that is a little late, on a busy machine, should not spoil a person's game.
_MARGIN_MS = 1000


@frozen
class NewGame:
    """A game to start. A practice game has turns already."""

    run: Run
    saved: SavedGame
    out: Path | None = None  # its folder, if the user chose one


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


Request: TypeAlias = NewGame | ResumeGame | ReviewGame | ListGames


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
    turns: list[Turn] = []
    steps_before = 1  # the start
    for turn in record["turns"]:
        if steps_before < step:
            turns.append({**turn, "plays": turn["plays"][: step - steps_before - 1]})
        steps_before += 1 + len(turn["plays"])
    gone = {turn["seat"] for turn in turns for play in turn["plays"] if play[0].startswith(OUT_PREFIX)}
    forfeits = [out for out in record["forfeits"] if out["round"] == 0 or out["seat"] in gone]
    saved = evolve(settings, help=["practice"], turns=turns, forfeits=forfeits)
    return NewGame(_like(run, run.seed, run.bots), saved)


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
