"""How much time a seat has."""

from attrs import frozen


@frozen
class TimeControl:
    """Time for a game with an increment each turn, or a fixed time per question, or with neither no limit."""

    time_ms: int | None = None
    inc_ms: int = 0
    movetime_ms: int | None = None

    def __str__(self) -> str:
        if self.time_ms is not None:
            return f"{self.time_ms / 1000:.10g}+{self.inc_ms / 1000:.10g}"
        return "no clock" if self.movetime_ms is None else f"{self.movetime_ms} ms per question"
