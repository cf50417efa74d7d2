"""Rebuilds the exact bytes that one seat was sent in a logged game."""

from sphinx_cli.game.events import Event
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.replay import replay
from sphinx_cli.records.run import Run
from sphinx_cli.wire.to_bot import HELLO, SeatFeed, opening_lines, option_lines


def seat_input(run: Run, record: GameRecord, seat: int) -> bytes:
    """The handshake, the seat's options and the game's lines, as a fresh process would read them."""
    settings = run.settings
    sent = [
        HELLO,
        option_lines(run.entrant(record["seats"][seat - 1]).options),
        opening_lines(run.board, settings.players, seat, settings.max_rounds, record["bot_seeds"][seat - 1]),
    ]
    feed = SeatFeed(seat, run.clock_of(record["seats"][seat - 1]))
    events: list[Event] = []
    steps = replay(run, record)
    before = next(steps).state
    events += before.events
    for step in steps:
        if step.seat == seat and step.think_us is not None:
            before.events = events
            sent.append(feed.question(before, step.clock_ms))
        events += step.events
        before = step.state
    # The process of a seat that forfeits is ended, unless it resigned.
    if all(forfeit["seat"] != seat or forfeit["reason"] == "resign" for forfeit in record["forfeits"]):
        before.events = events
        sent.append(feed.ending(before))
    return b"".join(sent)
