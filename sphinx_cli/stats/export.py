"""Standings for programs and spreadsheets. Keys and columns are a contract: docs/ratings.md lists them."""

import csv
import io
import json
import re

from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.stats.standings import Results, Standing, Standings
from sphinx_cli.text import printable

# Where a spreadsheet could see a formula begin. In many locales a semicolon starts a new cell.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[-=+@－＝＋＠])""")


def as_json(standings: Standings) -> str:
    document: dict[str, object] = {
        "games": standings.games,
        "standings": [_bot(bot, standings) for bot in standings.bots],
        "deals": standings.deals,
        "seats": [
            {"players": seat.players, "seat": seat.seat}
            | _results(seat.results)
            | _elo("elo", seat.advantage)
            for seat in standings.seats
        ],
        "runs": [str(run.folder.path) for run in standings.runs],
        "finished": all(run.finished for run in standings.runs),
        "warnings": standings.warnings,
    }
    if len(tests := [run.test for run in standings.runs if run.test]) == 1:
        document["sprt"] = _test(tests[0])
    return json.dumps(document, allow_nan=False) + "\n"


def as_csv(standings: Standings) -> str:
    rows = [
        _summary(bot)
        | {"name": _FORMULA_START.sub(r"\1'", printable(bot.name))}
        | {f"forfeits_{reason}": bot.conduct.forfeits[reason] for reason in FORFEIT_REASONS}
        | {
            f"seat{seat}_{key}": _results(bot.by_seat[seat])[key]
            for seat in standings.seat_numbers
            for key in ("games", "points")
        }
        for bot in standings.bots
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _summary(bot: Standing) -> dict[str, object]:
    return {
        "name": bot.name,
        "rank": bot.rank,
        **_results(bot.results),
        "forfeits": bot.forfeits,
        **_elo("elo", bot.rating),
        **_elo("lead", bot.lead),
        "questions": bot.conduct.questions,
        "think_ms": _rounded(bot.think_ms, 3),
    }


def _bot(bot: Standing, standings: Standings) -> dict[str, object]:
    return _summary(bot) | {
        "forfeits_by_kind": {reason: bot.conduct.forfeits[reason] for reason in FORFEIT_REASONS},
        "by_seat": [{"seat": seat} | _results(bot.by_seat[seat]) for seat in standings.seat_numbers],
        "against": {
            rival: {
                "games": meetings.games,
                "points": round(meetings.points, 3),
                "rival_points": round(meetings.rival_points, 3),
            }
            for rival, meetings in sorted(bot.against.items())
        },
    }


def _results(results: Results) -> dict[str, object]:
    return {
        "games": results.games,
        "wins": results.wins,
        "draws": results.draws,
        "losses": results.losses,
        "points": round(results.points, 3),
        "score": _rounded(results.score, 4),
    }


def _elo(key: str, estimate: Estimate | None) -> dict[str, object]:
    keys = (key, f"{key}_low", f"{key}_high")
    if estimate is None:
        return dict.fromkeys(keys)
    values = (estimate.elo, estimate.low, estimate.high)
    return {name: _rounded(value, 1) for name, value in zip(keys, values, strict=True)}


def _test(test: SequentialTest) -> dict[str, object]:
    return {
        "verdict": test.verdict,
        "llr": _rounded(test.llr, 4),
        "lower": round(test.lower, 4),
        "upper": round(test.upper, 4),
        "elo0": test.sprt.elo0,
        "elo1": test.sprt.elo1,
        "alpha": test.sprt.alpha,
        "beta": test.sprt.beta,
        "pairs": test.pairs,
        "pentanomial": test.counts,
    }


def _rounded(value: float | None, digits: int) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return None if value is None else round(value, digits) + 0.0
