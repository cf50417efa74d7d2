"""Adds up the analyses of many games by bot, in memory that does not grow with the games."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from pathlib import Path

from attrs import Factory, define, frozen

from sphinx_cli.analysis.model import DECISION_KINDS, Decision, DecisionKind, GameAnalysis, Mark
from sphinx_cli.records.league_folder import Stage

# A bot that agrees with `master` this often, over this many decisions, is probably a copy of it.
COPY_AGREEMENT = 0.97
COPY_DECISIONS = 200


@frozen
class LocatedDecision:
    """A decision, and where it is logged."""

    folder: Path
    game: int
    decision: Decision


@define
class KindSummary:
    """One bot's decisions of one kind."""

    games: int = 0
    decisions: int = 0
    agreed: int = 0
    loss: float = 0.0

    @property
    def loss_per_game(self) -> float:
        """Return the mean loss per game, in points."""
        return self.loss / self.games

    @property
    def agreement(self) -> float | None:
        """Return the share of decisions that agree with `master`, or None if there were none."""
        return self.agreed / self.decisions if self.decisions else None


@define
class BotSummary:
    """One bot's decisions and luck. `points`, `luck` and `squared_losses` are sums over its games."""

    name: str
    games: int = 0
    points: float = 0.0
    luck: float = 0.0
    squared_losses: float = 0.0
    marks: Counter[Mark] = Factory(Counter)
    by_kind: dict[DecisionKind, KindSummary] = Factory(lambda: {k: KindSummary() for k in DECISION_KINDS})
    worst: list[LocatedDecision] = Factory(list)  # marked decisions, the largest loss first

    @property
    def decisions(self) -> int:
        """Return the number of questions that it answered."""
        return sum(kind.decisions for kind in self.by_kind.values())

    @property
    def loss_per_game(self) -> float:
        """Return the mean loss per game, in points."""
        return sum(kind.loss_per_game for kind in self.by_kind.values())

    @property
    def loss_margin(self) -> float | None:
        """Return the 95 % margin of `loss_per_game`, or None after a single game."""
        if self.games < 2:
            return None
        spread = max(0.0, self.squared_losses - self.games * self.loss_per_game**2)
        return 1.96 * sqrt(spread / (self.games - 1) / self.games)

    @property
    def luck_per_game(self) -> float:
        """Return the mean luck per game, in points."""
        return self.luck / self.games

    @property
    def agreement(self) -> float | None:
        """Return the share of decisions that agree with `master`, or None if there were none."""
        return sum(kind.agreed for kind in self.by_kind.values()) / self.decisions if self.decisions else None

    @property
    def plays_like_master(self) -> bool:
        """Return whether it nearly always chooses as `master` does."""
        return self.decisions >= COPY_DECISIONS and (self.agreement or 0) >= COPY_AGREEMENT


class Summary:
    """Collects a `BotSummary` per name. Each keeps its `worst` decisions."""

    def __init__(self, worst: int = 5) -> None:
        self.games = 0
        self._worst = worst
        self._bots: dict[str, BotSummary] = {}

    def add(self, analysis: GameAnalysis, folder: Path, names: Sequence[str | None] | None = None) -> None:
        """Count one game. `names` renames its seats, and a seat named None is left out."""
        self.games += 1
        for seat, name in enumerate(names or analysis.seats, 1):
            if name is not None:
                if name not in self._bots:
                    self._bots[name] = BotSummary(name)
                self._add_seat(self._bots[name], analysis, seat, folder)

    def bots(self) -> list[BotSummary]:
        """Return the bots that have played, the smallest loss per game first."""
        return sorted(self._bots.values(), key=lambda bot: (bot.loss_per_game, bot.name))

    def _add_seat(self, bot: BotSummary, analysis: GameAnalysis, seat: int, folder: Path) -> None:
        bot.games += 1
        bot.points += analysis.points[seat - 1]
        bot.luck += analysis.luck(seat)
        bot.squared_losses += analysis.loss(seat) ** 2
        for kind in bot.by_kind.values():
            kind.games += 1
        for decision in analysis.decisions:
            if decision.seat == seat:
                kind = bot.by_kind[decision.kind]
                kind.decisions += 1
                kind.agreed += decision.agrees
                kind.loss += decision.loss
                if mark := decision.mark:
                    bot.marks[mark] += 1
                    bot.worst.append(LocatedDecision(folder, analysis.game, decision))
        bot.worst.sort(key=lambda found: (-found.decision.loss, found.folder, found.game))
        del bot.worst[self._worst :]


def counted_names(stage: Stage, seats: Sequence[str], wanted: Sequence[str]) -> list[str | None]:
    """Return the names at a table, with None for each that no longer counts or, if any are, is not wanted."""
    counts = stage.counts(seats)
    return [
        name if counts and stage.is_current(name) and name in (wanted or seats) else None for name in seats
    ]


def counted_games(stage: Stage, wanted: Sequence[str]) -> set[int]:
    """Return the games of a stage that have a counted name."""
    outcomes = stage.folder.outcomes()
    games = {outcome.game for outcome in outcomes if any(counted_names(stage, outcome.seats, wanted))}
    return games - stage.replayed.keys()
