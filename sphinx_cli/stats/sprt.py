"""The sequential test of `match --sprt`: a generalised SPRT on pairs of games. docs/ratings.md derives it."""

from collections.abc import Sequence
from math import log
from typing import Final, Literal, TypeAlias

from sphinx_cli.records.game import Outcome
from sphinx_cli.records.run import Sprt
from sphinx_cli.text import plural, printable

Verdict: TypeAlias = Literal["H0", "H1", "undecided"]

# The first bot's share of a pair's two points.
PAIR_SCORES: Final = (0.0, 0.25, 0.5, 0.75, 1.0)
# The best-fitting lead also competes with the two hypotheses, at these odds against it.
_BEST_FIT_HANDICAP: Final = log(1000)
_ROUNDING: Final = 1e-6
_ELO_LIMIT: Final = 3000  # keeps an expected score strictly between 0 and 1


class SequentialTest:
    """Takes games in any order, reads them in pairs in schedule order, and stops at the first crossing."""

    def __init__(self, sprt: Sprt, first_bot: str) -> None:
        self.sprt = sprt
        self.lower = log(sprt.beta / (1 - sprt.alpha))
        self.upper = log((1 - sprt.beta) / sprt.alpha)
        self.llr = 0.0
        self.pairs = 0
        self.counts = [0] * len(PAIR_SCORES)
        self.verdict: Verdict = "undecided"
        self._first_bot = first_bot
        self._hypotheses = _Hypothesis(sprt.elo0), _Hypothesis(sprt.elo1)
        self._waiting: dict[int, int] = {}  # by game: the first bot's half points

    def add(self, outcome: Outcome) -> None:
        if self.verdict != "undecided" or outcome.game <= 2 * self.pairs:
            return
        seat = outcome.seats.index(self._first_bot)
        # By the difference, so that a game in which neither scores is level.
        waiting = self._waiting
        waiting[outcome.game] = 1 + round(outcome.points[seat] - outcome.points[1 - seat])
        while self.verdict == "undecided" and (game := 2 * self.pairs + 1) in waiting and game + 1 in waiting:
            self.add_pair(waiting.pop(game) + waiting.pop(game + 1))

    def add_pair(self, half_points: int) -> None:
        """The next pair, in which the first bot took 0 to 4 half points."""
        self.counts[half_points] += 1
        self.pairs += 1
        against_h0, against_h1 = (hypothesis.evidence_against(self.counts) for hypothesis in self._hypotheses)
        llr = against_h0 - against_h1
        # Without the best fit, a whitewash would take hundreds of games, and results that lie exactly
        # halfway between the hypotheses would never end.
        if llr > _ROUNDING:
            self.llr = max(llr, against_h0 - _BEST_FIT_HANDICAP)
        else:
            self.llr = min(llr, _BEST_FIT_HANDICAP - against_h1)
        if self.llr >= self.upper:
            self.verdict = "H1"
        elif self.llr <= self.lower:
            self.verdict = "H0"

    def sentence(self, second_bot: str) -> str:
        lead = f"{printable(self._first_bot)}'s lead over {printable(second_bot)}"
        elo0, elo1 = f"{self.sprt.elo0:g}", f"{self.sprt.elo1:g}"
        finding = {
            "H1": f"H1 accepted: {lead} is more than {elo0} Elo",
            "H0": f"H0 accepted: {lead} is less than {elo1} Elo",
            "undecided": f"undecided: it takes more games to tell whether {lead} is {elo0} or {elo1} Elo",
        }[self.verdict]
        return (
            f"SPRT {finding} (LLR {round(self.llr, 2) + 0.0:.2f} after {plural(self.pairs, 'pair')}; "
            f"bounds {self.lower:.2f} and {self.upper:.2f})."
        )


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-max(-_ELO_LIMIT, min(_ELO_LIMIT, elo)) / 400))


class _Hypothesis:
    """That a pair's mean score is that of this lead, however the scores are otherwise spread."""

    def __init__(self, elo: float) -> None:
        score = expected_score(elo)
        self._gaps = [pair_score - score for pair_score in PAIR_SCORES]
        self._tilts = (-1 / (1 - score), 1 / score)
        self._tilt = 0.0

    def evidence_against(self, counts: Sequence[int]) -> float:
        """The log-likelihood of the observed frequencies, less that of the likeliest ones with this mean.

        By Lagrange duality it is the maximum of the concave sum(count * log(1 + tilt * gap)) over the tilts
        that give no score a negative chance. Scores not yet seen count too, so a run of like results is
        never mistaken for a small variance.
        """
        terms = [(count, gap) for count, gap in zip(counts, self._gaps, strict=True) if count and gap]
        if not terms:
            return 0.0
        low, high = (tilt * (1 - 1e-12) for tilt in self._tilts)
        tilt = self._tilt
        # Newton's method from the last pair's answer, with bisection when it leaves the bracket.
        for _ in range(100):
            slope = curvature = 0.0
            for count, gap in terms:
                ratio = gap / (1 + tilt * gap)
                slope += count * ratio
                curvature += count * ratio * ratio
            low, high = (tilt, high) if slope > 0 else (low, tilt)
            step = slope / curvature
            if abs(slope) * min(abs(step), high - low) < 1e-9:
                break
            tilt = tilt + step if low < tilt + step < high else (low + high) / 2
        self._tilt = tilt
        return sum(count * log(1 + tilt * gap) for count, gap in terms)
