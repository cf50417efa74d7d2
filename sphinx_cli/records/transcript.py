"""Rebuilds the exact bytes that one seat was sent in a logged game."""

from sphinx_cli.game.events import Event
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.replay import replay
from sphinx_cli.records.run import Run
from sphinx_cli.wire.options import Option, setoption_lines
from sphinx_cli.wire.to_bot import HELLO, SeatFeed, opening_lines


def seat_input(run: Run, record: GameRecord, seat: int) -> bytes:
    """Return the handshake, the seat's options and the game's lines, as a fresh process would read them."""
    settings, bot = run.settings, run.entrant(record["seats"][seat - 1])
    buttons = {name.lower(): Option(name, None) for name in bot.buttons}
    sent = [
        HELLO,
        setoption_lines(bot.options, buttons),
        opening_lines(run.board, settings.players, seat, settings.max_rounds, record["bot_seeds"][seat - 1]),
    ]
    feed = SeatFeed(seat, settings.clock_for(bot))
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
