"""Margins for rating differences whose error is not symmetric. All values are natural logarithms of odds."""

from math import hypot, log, tanh
from typing import Final

from sphinx_cli.stats.model import BOT_PRIOR_ELO, ELO

Z_95: Final = 1.959964  # standard deviations on each side of a 95 % interval
PRIOR_MARGIN: Final = Z_95 * BOT_PRIOR_ELO / ELO  # the margin of a bot without games


def one_sided_margins(difference: float, margin: float) -> tuple[float, float]:
    """Return the margins towards zero and away from it, where one side has taken all the points.

    The usual margin grows as fast as the difference there, so that 20 wins in 20 would pass for luck. The
    near end is instead the exact binomial bound, for as many games as give that margin.
    """
    score = _score(difference)
    # The last factor takes out what the prior, and not the games, adds to the precision.
    games = (Z_95 / margin) ** 2 / (score * (1 - score)) * abs(difference) / (1 + abs(difference))
    lowest_score = 0.025 ** (1 / max(games, 1e-3))
    return min(margin, abs(_log_odds(score) - _log_odds(lowest_score))), margin


def adjusted_margins(difference: float, margin: float, model_margin: float) -> tuple[float, float]:
    """Return the margins towards zero and away from it, for luck-adjusted results.

    Near 0 % and 100 % raw results stop varying, but adjusted ones do not. Their error is then symmetric in
    score, but not in Elo. So the interval is computed for the score, and converted back. The end towards zero
    is Wilson's, which also holds if luck is negligible. The other end is not pulled towards 50 % as his is.
    """
    score = _score(difference)
    slope = score * (1 - score)
    # Wilson's z² / n. It allows for a variance that shrinks towards 0 % and 100 %, which noise does not.
    pull = min(margin, model_margin) ** 2 * slope * (model_margin / max(margin, model_margin)) ** 2
    centre = (score + pull / 2) / (1 + pull)
    half_width = hypot(margin * slope, pull / 2) / (1 + pull)
    near = _log_odds(score) - _log_odds(centre - half_width)
    far = _log_odds(score + half_width) - _log_odds(score)
    return min(PRIOR_MARGIN, near), min(PRIOR_MARGIN, far)


def _score(difference: float) -> float:
    """Return the expected score of the stronger side."""
    return min(1 - 1e-12, (1 + tanh(abs(difference) / 2)) / 2)


def _log_odds(score: float) -> float:
    score = min(1 - 1e-16, max(1e-16, score))
    return log(score / (1 - score))
