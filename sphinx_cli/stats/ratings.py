"""Ratings and leads in Elo, with their 95 % intervals. A rating is a lead over the mean of some bots."""

from collections.abc import Collection, Sequence
from math import sqrt
from typing import Final, NamedTuple

from sphinx_cli.stats.groups import Groups
from sphinx_cli.stats.margins import PRIOR_MARGIN, Z_95, adjusted_margins, one_sided_margins
from sphinx_cli.stats.model import ELO, SEATS, fit
from sphinx_cli.stats.tally import Deals, Floats
from sphinx_cli.stats.totals import Totals

_MIN_MARGIN: Final = 0.1  # the precision to which ratings are published
_NOISY_VARIANCE_RATIO: Final = 1.5  # above this, luck adjustment has clearly made the results vary more


class Estimate(NamedTuple):
    """A number of Elo, and the ends of its 95 % interval."""

    elo: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The distance to the interval's end on the side of zero. A lead larger than this is beyond luck."""
        return self.elo - self.low if self.elo >= 0 else self.high - self.elo

    def shifted(self, elo: float) -> "Estimate":
        """Return the estimate with `elo` added to all three numbers."""
        return Estimate(self.elo + elo, self.low + elo, self.high + elo)


PRIOR: Final = Estimate(0.0, -ELO * PRIOR_MARGIN, ELO * PRIOR_MARGIN)  # the rating of a bot without games


class Ratings:
    """The ratings of bots that are numbered from 0."""

    def __init__(self, all_deals: Sequence[Deals], bots: int, is_luck_scaled: bool = False) -> None:
        """`is_luck_scaled` says that the luck has been through `with_scaled_luck`."""
        self._is_luck_scaled = is_luck_scaled
        self.totals = Totals(all_deals, bots)
        self.groups = Groups(self.totals)
        self._bots = bots
        self._luck_adjusted = any(deals.luck.any() for deals in all_deals)
        self._fit = fit(all_deals, bots)
        self._means: dict[tuple[int, ...], tuple[float, Floats, Floats]] = {}

    @property
    def luck_adds_noise(self) -> bool:
        """Whether the luck-adjusted results vary clearly more than the raw ones. Scaled luck adds none."""
        return not self._is_luck_scaled and self._fit.variance_ratio > _NOISY_VARIANCE_RATIO

    def reference(self, candidates: Collection[int]) -> list[int]:
        """Return the candidates whose mean is the zero of the scale.

        A rating that the games bound on one side only would make the mean uncertain, and so widen every
        interval. Such bots are left out, as long as two others remain.
        """
        played = [bot for bot in sorted(candidates) if self.totals.has_played(bot)]
        firm = set(self.groups.firmly_rated())
        chosen = [bot for bot in played if bot in firm and not self._is_near_0_or_100(bot)]
        return chosen if len(chosen) >= 2 else played

    def lead(self, bot: int, others: Sequence[int]) -> Estimate:
        """Return a bot's lead over the mean of `others`, which may include the bot itself."""
        return Estimate(0.0, 0.0, 0.0) if list(others) == [bot] else self._contrast(bot, others)

    def of_seat(self, players: int, seat: int) -> Estimate:
        """Return a seat's advantage over the mean of that table's other seats."""
        first = self._bots + SEATS.index((players, 1))
        others = [first + other for other in range(players) if other != seat - 1]
        return self._contrast(first + seat - 1, others)

    def _is_near_0_or_100(self, bot: int) -> bool:
        """Return whether a luck-adjusted score is within one standard error of 0 % or 100 %."""
        results = self.totals.of_bot(bot)
        total = results.points - results.luck
        error = sqrt(self._fit.result_variances[bot])
        return self._luck_adjusted and not error < total < results.games - error

    def _mean_of(self, parameters: tuple[int, ...]) -> tuple[float, Floats, Floats]:
        """Return the mean of some parameters, and each parameter's two covariances with that mean."""
        if parameters not in self._means:  # every rating is measured against the same mean
            fitted, rows = self._fit, list(parameters)
            self._means[parameters] = (
                float(fitted.strengths[rows].mean()),
                fitted.covariance[rows].mean(axis=0),
                fitted.model_covariance[rows].mean(axis=0),
            )
        return self._means[parameters]

    def _contrast(self, one: int, others: Sequence[int]) -> Estimate:
        """Return the difference between one parameter and the mean of others, among which it may be."""
        # The margins are those of the difference from the rest, of which this is a share.
        rest = [other for other in others if other != one]
        share = len(rest) / len(others)
        mean, with_mean, with_mean_by_model = self._mean_of(tuple(others))

        def margin_by(covariance: Floats, with_mean: Floats) -> float:
            variance = covariance[one, one] - 2 * with_mean[one] + with_mean[list(others)].mean()
            return Z_95 * sqrt(max(0.0, float(variance))) / share

        difference = float(self._fit.strengths[one] - mean) / share
        margin = margin_by(self._fit.covariance, with_mean)
        near = far = margin
        is_bot = one < self._bots
        if is_bot and self._luck_adjusted:
            model_margin = margin_by(self._fit.model_covariance, with_mean_by_model)
            near, far = adjusted_margins(difference, margin, model_margin)
            if self._is_luck_scaled:
                # Scaled luck fades out near 0 % and 100 %, so it leaves no noise that reaches beyond them.
                far = min(far, max(margin, model_margin))
        elif is_bot and self.groups.is_one_sided(one, rest):
            near, far = one_sided_margins(difference, margin)
        near, far = (max(_MIN_MARGIN, share * ELO * side) for side in (near, far))
        elo = share * ELO * difference
        return Estimate(elo, elo - near, elo + far) if elo >= 0 else Estimate(elo, elo - far, elo + near)
