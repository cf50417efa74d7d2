"""How a run reports its progress to whoever started it."""

from sphinx_cli.records.game import Outcome
from sphinx_cli.stats.sprt import SequentialTest


class RunListener:
    """Hears what a run is doing, and ignores it. Subclasses override the methods that they need."""

    def tell(self, text: str) -> None:
        """Receive a message for the user."""

    def warn(self, text: str) -> None:
        """Receive a warning for the user."""

    def working(self, label: str, done: int, total: int) -> None:
        """Receive the progress of a job that comes before the games, such as solving the board."""

    def preparing(self, bots: int) -> None:
        """Learn that this many bots are being built and started."""

    def resuming(self, forfeits: int) -> None:
        """Learn how many forfeits the log already holds. This comes just before `playing`."""

    def playing(self, done: int, total: int, test: SequentialTest | None) -> None:
        """Learn that play begins, with `done` of `total` games already logged."""

    def logged(self) -> None:
        """Learn that one more game is in the log."""

    def forfeited(self, outcome: Outcome) -> None:
        """Receive a game with a forfeit, as it is logged."""
