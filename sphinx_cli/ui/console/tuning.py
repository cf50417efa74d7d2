"""A tuning's progress on stderr, and its result."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sphinx_cli.narration.standings import with_margin
from sphinx_cli.process.system import quote_command
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.text import plural, printable
from sphinx_cli.tuning.tuner import TuningListener, TuningResult
from sphinx_cli.ui.console.progress import RunProgress
from sphinx_cli.wire.options import option_text

_REPORTS = 10
_PATH_WIDTH = 48
_PATH_ROWS = 4
_BARS = " ▁▂▃▄▅▆▇█"
_VERDICTS = {
    "better": "The tuned values beat the starting ones.",
    "worse": "The tuned values lost to the starting ones. Keep those.",
    "unclear": "That is within the 95% margin, so it does not show that the tuned values are better.",
    "unchanged": "Tuning ended at the starting values, so no match between the two was played.",
}


class TuningProgress(RunProgress, TuningListener):
    """Shows the many runs of a tuning as one, with the best values after each tenth of the games."""

    def __init__(self) -> None:
        super().__init__()
        self._games_before = self._games_in_all = 0
        self._best: Mapping[str, float] = {}
        self._reported: int | None = None  # in tenths; None until a game is played
        self._warnings: set[str] = set()

    def stage(self, games_before: int, games_in_all: int, best: Mapping[str, float]) -> None:
        """Note where the next run begins."""
        self._games_before, self._games_in_all, self._best = games_before, games_in_all, best

    def warn(self, text: str) -> None:
        """Print a warning, but only once, although each run may repeat it."""
        if text not in self._warnings:
            self._warnings.add(text)
            super().warn(text)

    def preparing(self, bots: int) -> None:
        """Show that bots are being started, unless the bar already counts games."""
        if self._reported is None:
            super().preparing(bots)

    def resuming(self, forfeits: int) -> None:
        """Keep the count of forfeits from one run to the next."""

    def playing(self, done: int, total: int, test: SequentialTest | None) -> None:
        """Begin to count games at the first run, and report the values now and then."""
        tenths = self._games_before * _REPORTS // self._games_in_all
        if self._reported is None:
            super().playing(self._games_before + done, self._games_in_all, None)
        elif tenths > self._reported:
            values = ", ".join(f"{name} {option_text(value)}" for name, value in self._best.items())
            self.tell(printable(f"After {plural(self._games_before, 'game')}: {values}"))
        self._reported = tenths


def result_lines(result: TuningResult) -> Iterator[str]:
    """Yield the values with their paths, the final match's verdict, and any flags to paste."""
    plan, lead = result.tuning.plan, result.lead
    yield f"Tuned {printable(plan.bot)} in {plural(plan.all_games, 'game')}:"
    for parameter in plan.parameters:
        low, high, start, best = map(
            option_text, (parameter.low, parameter.high, parameter.start, result.best[parameter.name])
        )
        yield printable(f"  {parameter.name} = {best}  (was {start}; searched {low}..{high})")
        positions = [parameter.position(values[parameter.name]) for values in result.path]
        yield from _path_lines(positions, low, high, _PATH_ROWS if len(plan.parameters) <= _PATH_ROWS else 1)
    yield ""
    if lead:
        adjusted = ", luck-adjusted" if result.tuning.template.settings.luck_adjusted else ""
        games = plural(plan.legs[-1].check_games, "fresh game")
        yield f"Their lead over the starting values in {games}{adjusted}: {with_margin(lead)} Elo."
    yield _VERDICTS[_verdict(result)]
    if result.forfeits:
        yield f"Warning: the bot had {plural(result.forfeits, 'forfeit')}, and they count as losses."
    if lead and (flags := _flags(result)):
        yield from ("", "To play with them:", printable(f"  {quote_command(flags)}"))
    elif _verdict(result) == "unclear":
        yield "They measured worse, so keep the starting ones."
    if _verdict(result) in ("worse", "unclear"):
        command = ["sphinx", "resume", str(result.tuning.path), "--games", str(2 * plan.all_games)]
        yield from ("", "To tune further:", printable(f"  {quote_command(command)}"))


def _path_lines(positions: Sequence[float], low: str, high: str, rows: int) -> Iterator[str]:
    """Draw a parameter's best value after each step, as bars from the bottom of its range to the top."""
    columns = [positions[round(x * (len(positions) - 1) / (_PATH_WIDTH - 1))] for x in range(_PATH_WIDTH)]
    eighths = [1 + round(position * (8 * rows - 1)) for position in columns]
    for row in reversed(range(rows)):
        label = "" if rows == 1 else high if row == rows - 1 else low if row == 0 else ""
        bars = "".join(_BARS[min(max(height - 8 * row, 0), 8)] for height in eighths)
        yield f"    {label:>{max(len(low), len(high)) * (rows > 1)}} │{bars}".rstrip()


def result_json(result: TuningResult) -> dict[str, Any]:
    """Return the result as `--json` prints it."""
    plan, lead = result.tuning.plan, result.lead
    check = lead and {"games": plan.legs[-1].check_games, "elo": lead.elo, "low": lead.low, "high": lead.high}
    return {
        "bot": plan.bot,
        "best": result.best,
        "start": result.start,
        "ranges": {p.name: [p.typed(p.low), p.typed(p.high)] for p in plan.parameters},
        "games": plan.all_games,
        "path": {name: [values[name] for values in result.path] for name in result.best},
        "luck_adjusted": result.tuning.template.settings.luck_adjusted,
        "forfeits": result.forfeits,
        "check": check,
        "verdict": _verdict(result),
        "flags": _flags(result),
        "folder": str(result.tuning.path),
    }


def _verdict(result: TuningResult) -> str:
    if result.lead is None:
        return "unchanged"
    return "better" if result.lead.low > 0 else "worse" if result.lead.high < 0 else "unclear"


def _flags(result: TuningResult) -> list[str]:
    if result.lead and result.lead.elo < 0:
        return []
    settings = (
        f"{result.tuning.plan.bot}.{name}={option_text(value)}" for name, value in result.best.items()
    )
    return [word for setting in settings for word in ("--option", setting)]
