"""Checks a run's log against the rules, the seed, the schedule and the clocks."""

from collections.abc import Iterator
from typing import NamedTuple

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.game.deal import Deal
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.codec import Damaged, decode_game, decode_outcome
from sphinx_cli.records.folder import GameSet, RunFolder
from sphinx_cli.records.game import GameRecord, result_of, thinking
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.records.run import Run
from sphinx_cli.records.saved_game import SAVED_FILE


def problems_in(folder: RunFolder, found: GameSet) -> Iterator[str]:
    """Yield one sentence for each game that is wrong or missing. `found` gains every game in the log."""
    # Read first: a run that finishes during the check must not seem to have lost games.
    finished = folder.finished_games()
    schedule = folder.run.schedule
    for line in folder.lines():
        try:
            if decode_outcome(line.data, folder.run).game in found:
                raise Damaged("the game is logged twice")
            verify_game(folder.run, decode_game(line.data))
        except Damaged as damage:
            yield f"{line}: {damage}"
        if (game := line.game) is not None and game <= schedule.games:
            found.add(game)
    if finished is not None:
        expected = min(finished, schedule.games) if folder.run.settings.sprt else schedule.games
        for game in range(1, expected + 1):
            if game not in found:
                yield f"game {game}: it is missing or cut short, though the run has finished"


def verify_game(run: Run, record: GameRecord) -> None:
    """Raise Damaged unless the record follows from the rules, the run's seed and its clocks."""
    deal, players = Deal(run.seed, record["deal"]), run.settings.players
    if tuple(record["sphinxes"]) != deal.sphinxes():
        raise Damaged("its sphinxes are not those that the seed deals")
    if record["bot_seeds"] != [deal.bot_seed(seat) for seat in range(1, players + 1)]:
        raise Damaged("its bot seeds do not follow from the seed")
    steps = list(replay(run, record))
    if not steps[-1].state.over:
        raise Damaged("it stops before the game is over")
    if record["result"] != (result := result_of(steps[-1].state)):
        raise Damaged(f"its turns give the result {result}, not {record['result']}")
    outs = [(event[1], event[2], step.round) for step in steps for event in step.events if event[0] == "out"]
    if outs != [(forfeit["seat"], forfeit["reason"], forfeit["round"]) for forfeit in record["forfeits"]]:
        raise Damaged("its forfeits are not those in its turns")
    if (record["questions"], record["think_us"]) != thinking(record["turns"], players):
        raise Damaged("its totals of questions and thinking time are not those of its turns")
    for seat, name in enumerate(record["seats"], 1):
        if run.entrant(name).kind != "person":
            own_steps = [step for step in steps if step.seat == seat]
            _verify_clock(run.clock_of(name), run.settings.margin_ms * 1000, own_steps)


def _verify_clock(clock: TimeControl, margin_us: int, steps: list[Step]) -> None:
    left_us = (clock.time_ms or 0) * 1000
    for step in steps:
        if step.kind == "roll":
            left_us += clock.inc_ms * 1000
        if step.think_us is None:
            continue
        if clock.movetime_ms is not None:
            left_us = clock.movetime_ms * 1000
        offered = None if clock.time_ms is None and clock.movetime_ms is None else max(0, left_us) // 1000
        where = f"round {step.round}, seat {step.seat}"
        if step.clock_ms != offered:
            raise Damaged(f"{where}: the clock should have shown {offered} ms, not {step.clock_ms}")
        if step.think_us < 0 or (
            step.kind == "play" and offered is not None and step.think_us > left_us + margin_us
        ):
            raise Damaged(f"{where}: {step.action} did not come in time, yet it was played")
        left_us -= step.think_us


class CheckedGame(NamedTuple):
    """A finished game that has been checked against the rules."""

    folder: RunFolder
    record: GameRecord
    steps: list[Step]


def open_game(folder: RunFolder, number: int) -> CheckedGame:
    """Return a logged game. Raises SphinxError if it is not over, or if `sphinx verify` would reject it."""
    if (folder.path / SAVED_FILE).exists() and not any(folder.lines()):
        finish = quote_command(["sphinx", "play", "--continue", str(folder.path)])
        raise InputError(f"The game in {folder.path} is not over. Finish it with `{finish}`.")
    record = folder.game(number)
    try:
        verify_game(folder.run, record)
    except Damaged as damage:
        raise SphinxError(
            f"{folder.path}: game {number} is damaged: {damage}. Restore the log from a copy; "
            "`sphinx verify` checks all its games."
        ) from None
    return CheckedGame(folder, record, list(replay(folder.run, record)))
