"""The CSV of all entrants, for grading. Its columns are a contract: docs/contests.md lists them."""

import csv
import io

from sphinx_cli.league.adding import identical_entries
from sphinx_cli.league.feedback import Dossier
from sphinx_cli.records.league_folder import League
from sphinx_cli.stats.export import csv_text
from sphinx_cli.stats.standings import Standing, Standings

COLUMNS = (
    *("name", "status", "rank", "elo", "elo_low", "elo_high"),
    *("games", "wins", "draws", "losses", "points", "score", "forfeits"),
    *("final_rank", "final_games", "final_score", "version", "submissions"),
    *("loss_per_game", "agreement", "plays_like_master", "identical_to", "platform_id", "folder", "problem"),
)
_PROBLEM_LINES = 2  # what failed, and usually why


def grades_csv(league: League, standings: Standings, dossiers: dict[str, Dossier]) -> str:
    """Return one row per entrant, in order of place. Those with no place come last."""
    in_league = {bot.name: bot for bot in standings.bots}
    in_final = {bot.name: bot for bot in standings.final.ranked} if standings.final else {}
    twins = identical_entries(league)
    order = dict.fromkeys([*(bot.name for bot in standings.ranked), *sorted(dossiers)])
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for name in order:
        row = _entry_cells(dossiers[name]) | {"identical_to": ", ".join(twins.get(name, []))}
        row |= _league_cells(in_league.get(name)) | _final_cells(in_final.get(name))
        writer.writerow(
            {key: csv_text(value) if isinstance(value, str) else value for key, value in row.items()}
        )
    return text.getvalue()


def plays_like_master(dossier: Dossier) -> bool:
    """Return whether an entry that is not a built-in bot nearly always chooses as `master` does."""
    version = dossier.member.working
    return bool(dossier.decisions and dossier.decisions.plays_like_master and version and not version.builtin)


def _entry_cells(dossier: Dossier) -> dict[str, object]:
    member, decisions = dossier.member, dossier.decisions
    status = "disqualified" if member.disqualified is not None else "playing" if member.working else "broken"
    cells: dict[str, object] = {
        "name": member.name,
        "status": status,
        "version": member.working and member.working.number,
        "submissions": len(member.versions),
        "platform_id": member.platform_id,
        "folder": member.folder,
        "problem": member.disqualified or " ".join(member.versions[-1].problem.splitlines()[:_PROBLEM_LINES]),
    }
    if decisions and decisions.agreement is not None:
        cells["loss_per_game"] = round(decisions.loss_per_game, 4)
        cells["agreement"] = round(decisions.agreement, 4)
        cells["plays_like_master"] = "yes" if plays_like_master(dossier) else "no"
    return cells


def _league_cells(bot: Standing | None) -> dict[str, object]:
    if bot is None or not bot.results.games:
        return {"games": 0, "rank": bot and bot.rank}
    results = bot.results
    return {
        "rank": bot.rank,
        "elo": round(bot.rating.elo, 1),
        "elo_low": round(bot.rating.low, 1),
        "elo_high": round(bot.rating.high, 1),
        "games": results.games,
        "wins": results.wins,
        "draws": results.draws,
        "losses": results.losses,
        "points": round(results.points, 3),
        "score": round(bot.results.score or 0, 4),
        "forfeits": bot.forfeits,
    }


def _final_cells(bot: Standing | None) -> dict[str, object]:
    if bot is None:
        return {}
    return {
        "final_rank": bot.rank,
        "final_games": bot.results.games,
        "final_score": round(bot.results.score or 0, 4),
    }
