"""Decides which of a launcher's bots may run, so that those that wait take no CPU from those that play."""

import time

from sphinx_cli.referee.bot_process import BotProcess

# Suspending and resuming a bot costs about a tenth of an instant bot's whole game. So a bot is left alone
# until this long after its last game began; by then it has often been given another.
_MIN_CYCLE_SECONDS = 0.005
# A bot may be saving something after `gameover`, perhaps under a lock that its other processes need.
_GAMEOVER_SECONDS = 0.05


class Suspender:
    """Suspends the bots that are at no table, or with `one_at_a_time` all but the one that is asked."""

    def __init__(self, one_at_a_time: bool) -> None:
        self.one_at_a_time = one_at_a_time
        self._awake: BotProcess | None = None  # only with `one_at_a_time`
        self._idle: dict[BotProcess, tuple[float, float]] = {}  # when each may be suspended, and when it must

    def wake(self, process: BotProcess) -> None:
        """Let a bot run, because it is about to be spoken to."""
        if not self.one_at_a_time:
            self._idle.pop(process, None)
        elif process is not self._awake:
            if self._awake:
                self._awake.child.suspend()
            self._awake = process
        process.child.resume()

    def release(self, process: BotProcess) -> None:
        """Let a bot run beside any others, and forget it, because it is about to quit or be ended."""
        self._idle.pop(process, None)
        if self._awake is process:
            self._awake = None
        process.child.resume()

    def note_idle(self, process: BotProcess, game_began: float) -> None:
        """Note that a bot is at no table until it is next woken. `game_began` is by `time.monotonic`."""
        if not self.one_at_a_time:
            self._idle[process] = game_began + _MIN_CYCLE_SECONDS, time.monotonic() + _GAMEOVER_SECONDS

    def suspend_idle(self, may_wait: bool) -> None:
        """Suspend the idle bots. One that is still busy with `gameover` is waited for, or left for later."""
        for process, (earliest, latest) in list(self._idle.items()):
            if time.monotonic() < earliest:
                continue
            while (is_busy := time.monotonic() < latest and _is_busy(process)) and may_wait:
                time.sleep(0.0002)
            if not is_busy:
                process.child.suspend()
                del self._idle[process]


def _is_busy(process: BotProcess) -> bool:
    return process.child.has_unread_input() or process.child.is_computing()
