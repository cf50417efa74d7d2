"""The bots that one worker keeps alive from game to game."""

from sphinx_cli.records.run import Run, Settings
from sphinx_cli.records.schedule import Fixture
from sphinx_cli.referee.bot_seat import BotSeat
from sphinx_cli.referee.launcher import Launcher

_SPARE_ROOM = 8  # so that a small field is never restarted


def most_live_bots(settings: Settings) -> int:
    """With duplicate deals, each bot needs a process for each rotation of a deal."""
    return max(_SPARE_ROOM, settings.players**2 if settings.duplicate else settings.players)


class SeatPool:
    def __init__(self, run: Run, launcher: Launcher) -> None:
        self._run = run
        self._launcher = launcher
        self._capacity = most_live_bots(run.settings)
        self._seats: list[BotSeat] = []  # the least recently used first

    def seats_for(self, fixture: Fixture) -> list[BotSeat]:
        chosen = [self._take(name, fixture.deal) for name in fixture.seats]
        self._seats += chosen
        while len(self._seats) > self._capacity:
            self._seats.pop(0).retire()
        return chosen

    def _take(self, name: str, deal: int) -> BotSeat:
        # A process only ever moves on to later deals, so it cannot see one twice.
        for seat in reversed(self._seats):
            if seat.entrant.name == name and seat.last_deal < deal:
                self._seats.remove(seat)
                return seat
        return self._launcher.seat(self._run.entrant(name))
