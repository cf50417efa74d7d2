"""Standings for programs and spreadsheets. Keys and columns are a contract: docs/ratings.md lists them."""

import csv
import io
import re

from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.stats.table import PastVersion, Standing, Standings
from sphinx_cli.stats.totals import Results
from sphinx_cli.text import printable

# Where a spreadsheet could see a formula begin. In many locales a semicolon starts a new cell.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[-=+@－＝＋＠])""")
_FIRST_COLUMNS = (
    *("name", "rank", "games", "wins", "draws", "losses", "points", "score", "forfeits"),
    *("elo", "elo_low", "elo_high", "lead", "lead_low", "lead_high", "questions", "think_ms"),
)


def as_json(standings: Standings) -> dict[str, object]:
    """Return the standings as a JSON object."""
    options = standings.options
    document = _table(standings) | {
        "warnings": standings.warnings,
        "notes": standings.notes,
        "luck_adjusted": options.luck_adjusted,
    }
    if options.luck_adjusted:
        document["luck_factor"] = round(standings.luck_factor, 4)
    if options.anchor:
        document["anchor"] = {"name": options.anchor[0], "elo": options.anchor[1]}
    if len(tests := [run.test for run in standings.runs if run.test]) == 1:
        document["sprt"] = _test(tests[0])
    if standings.contest.league:
        document["disqualified"] = [
            {"name": name, "reason": why} for name, why in standings.disqualified.items()
        ]
        document["final"] = standings.final and _table(standings.final)
    return document


def as_csv(standings: Standings) -> str:
    """Return the standings as CSV, with a heading and a row per bot."""
    rows = [_csv_row(bot, standings) for bot in standings.bots]
    columns = list(rows[0]) if rows else _FIRST_COLUMNS
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def csv_text(text: str) -> str:
    """Return a user's text for a CSV cell: on one line, and never read as a formula by a spreadsheet."""
    return _FORMULA_START.sub(r"\1'", printable(text))


def _csv_row(bot: Standing, standings: Standings) -> dict[str, object]:
    return (
        _summary(bot)
        | {"name": csv_text(bot.name)}
        | {f"forfeits_{reason}": bot.conduct.forfeits[reason] for reason in FORFEIT_REASONS}
        | {
            f"seat{seat}_{key}": _results(bot.by_seat[seat])[key]
            for seat in standings.seat_numbers
            for key in ("games", "points")
        }
        | _extras(bot, standings)
    )


def _table(standings: Standings) -> dict[str, object]:
    return {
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
        "finished": standings.finished,
        "lead_rests_on_forfeits": standings.lead_rests_on_forfeits,
    }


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


def _extras(bot: Standing, standings: Standings) -> dict[str, object]:
    """Return the plain keys that only luck-adjusted standings, or only a league's, have."""
    extras: dict[str, object] = {}
    if standings.options.luck_adjusted:
        results = bot.results
        extras["raw_score"] = _rounded(results.raw_score, 4)
        extras["luck_per_game"] = _rounded(results.luck / results.games if results.games else None, 4)
    if standings.contest.league:
        extras["version"] = bot.version
    return extras


def _bot(bot: Standing, standings: Standings) -> dict[str, object]:
    document = _summary(bot) | _extras(bot, standings)
    document["forfeits_by_kind"] = {reason: bot.conduct.forfeits[reason] for reason in FORFEIT_REASONS}
    document["by_seat"] = [{"seat": seat} | _results(bot.by_seat[seat]) for seat in standings.seat_numbers]
    document["against"] = {
        opponent: {
            "games": meetings.games,
            "points": round(meetings.points, 3),
            "rival_points": round(meetings.opponent_points, 3),
        }
        for opponent, meetings in bot.against.items()
    }
    if bot.history:
        document["history"] = [_past_version(past) for past in bot.history]
    return document


def _past_version(past: PastVersion) -> dict[str, object]:
    version, row = past
    return {
        "version": version.number,
        "added": version.added,
        "problem": version.public_problem,
        **_results(row.results if row else Results()),
        "forfeits": row.forfeits if row else 0,
        **_elo("elo", row.rating if row and row.results.games else None),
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
    return {name: _rounded(value, 1) for name, value in zip(keys, estimate, strict=True)}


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
        "luck_adjusted": test.luck_adjusted,
        "forfeits": test.forfeits,
        "rests_on_forfeits": test.rests_on_forfeits,
    }


def _rounded(value: float | None, digits: int) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return None if value is None else round(value, digits) + 0.0
