"""Margins for differences whose error is far from even on both sides. All are in logarithms of odds."""

from math import hypot, log, tanh
from typing import Final

from sphinx_cli.stats.model import BOT_PRIOR_ELO, ELO

Z_95: Final = 1.959964
PRIOR_MARGIN: Final = Z_95 * BOT_PRIOR_ELO / ELO


def one_sided_margins(difference: float, margin: float) -> tuple[float, float]:
    """Return the margins towards zero and away from it, where one side has taken all the points.

    The usual margin grows as fast as the difference there, so that 20 wins in 20 would pass for luck. The
    near end is instead the exact binomial bound, for as many games as give that margin.
    """
    score = _score(difference)
    # The last factor takes out what the prior, and not the games, adds to the precision.
    games = (Z_95 / margin) ** 2 / (score * (1 - score)) * abs(difference) / (1 + abs(difference))
    least_score = 0.025 ** (1 / max(games, 1e-3))
    return min(margin, abs(_log_odds(score) - _log_odds(least_score))), margin


def adjusted_margins(difference: float, margin: float, model_margin: float) -> tuple[float, float]:
    """Return the margins towards zero and away from it, for luck-adjusted results.

    Near 0 % and 100 % raw results stop varying, but adjusted ones do not. Their error is then even in score,
    and far from even in Elo. So the interval is made for the score, and converted back. Unless luck has
    added variance it is Wilson's interval, which is close to `margin` on both sides.
    """
    score = _score(difference)
    slope = score * (1 - score)
    # Wilson's z² / n. It allows for a variance that shrinks towards 0 % and 100 %, which noise does not.
    pull = min(margin, model_margin) ** 2 * slope * (model_margin / max(margin, model_margin)) ** 2
    centre = (score + pull / 2) / (1 + pull)
    half_width = hypot(margin * slope, pull / 2) / (1 + pull)
    near = _log_odds(score) - _log_odds(centre - half_width)
    far = _log_odds(centre + half_width) - _log_odds(score)
    return min(PRIOR_MARGIN, near), min(PRIOR_MARGIN, far)


def _score(difference: float) -> float:
    """Return the expected score of the stronger side."""
    return min(1 - 1e-12, (1 + tanh(abs(difference) / 2)) / 2)


def _log_odds(score: float) -> float:
    score = min(1 - 1e-16, max(1e-16, score))
    return log(score / (1 - score))
