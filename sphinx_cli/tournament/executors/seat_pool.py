"""The bots that one worker keeps alive from game to game."""

from sphinx_cli.records.folder import GameSet
from sphinx_cli.records.run import Run, Settings
from sphinx_cli.records.schedule import Fixture
from sphinx_cli.referee.bot_seat import BotSeat
from sphinx_cli.referee.launcher import Launcher

_SPARE_ROOM = 8  # so that a small field is never restarted


def most_live_bots(settings: Settings) -> int:
    """Return how many processes a worker keeps. With duplicate deals a bot needs one per rotation."""
    return max(_SPARE_ROOM, settings.players**2 if settings.duplicate else settings.players)


class SeatPool:
    """Hands out seats, and reuses a process for any game whose deal it has not seen."""

    def __init__(self, run: Run, launcher: Launcher) -> None:
        self._run = run
        self._launcher = launcher
        self._capacity = most_live_bots(run.settings)
        self._seats: dict[
            BotSeat, GameSet
        ] = {}  # with the deals that each has seen; least recently used first
        self._at_table: list[BotSeat] = []

    def seats_for(self, fixture: Fixture) -> list[BotSeat]:
        """Return the seats of the next game, in order. The bots of all other seats are suspended."""
        chosen = [self._take(name, fixture.deal) for name in fixture.seats]
        for seat in self._at_table:
            if seat not in chosen:
                seat.leave_table()
        self._at_table = chosen
        while len(self._seats) > self._capacity:
            oldest = next(iter(self._seats))
            del self._seats[oldest]
            oldest.retire()
        self._launcher.suspender.suspend_idle(may_wait=True)
        return chosen

    def _take(self, name: str, deal: int) -> BotSeat:
        for seat, deals in reversed(self._seats.items()):
            if seat.entrant.name == name and not (deal in deals and seat.has_process):
                del self._seats[seat]
                break
        else:
            seat, deals = self._launcher.seat(self._run.entrant(name)), GameSet()
        if self._run.settings.duplicate:  # otherwise no deal comes twice
            deals.add(deal)
        self._seats[seat] = deals
        return seat
