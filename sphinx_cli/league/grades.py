"""The CSV of everybody, for grading. Its columns are a contract: docs/grades.md lists them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping

from sphinx_cli.league.adding import identical_entries
from sphinx_cli.league.directory import Directory
from sphinx_cli.league.feedback import Dossier
from sphinx_cli.league.roster_file import heading_key
from sphinx_cli.records.league_entrants import Member, Person, Roster
from sphinx_cli.records.league_folder import League
from sphinx_cli.stats.export import csv_text
from sphinx_cli.stats.standings import Standing, Standings

COLUMNS = (
    *("name", "status", "rank", "elo", "elo_low", "elo_high"),
    *("games", "wins", "draws", "losses", "points", "score", "forfeits"),
    *("final_rank", "final_games", "final_score", "version", "submissions"),
    *("loss_per_game", "agreement", "plays_like_master", "identical_to", "platform_id", "folder", "problem"),
)
LAST_COLUMNS = ("alias", "team", "late", "final_version", "grade")  # after the roster's own
_PROBLEM_LINES = 2  # what failed, and usually why


def grades_csv(
    league: League,
    standings: Standings,
    dossiers: dict[str, Dossier],
    folders: Mapping[str, str],
    grades: Mapping[str, str],
) -> bytes:
    """Return a row for each student and each other entrant, in order of place. Those with none come last.

    `folders` and `grades` are by the entrants' names. The byte-order mark tells Excel that it is UTF-8.
    """
    in_league = {bot.name: bot for bot in standings.bots}
    in_final = {bot.name: bot for bot in standings.deciding_final.ranked} if standings.deciding_final else {}
    twins, roster, directory = identical_entries(league), league.record.roster, Directory(league.record)
    own_columns = dict(_own_columns(roster)) if roster else {}
    text = io.StringIO()
    writer = csv.DictWriter(text, (*COLUMNS, *own_columns.values(), *LAST_COLUMNS), lineterminator="\n")
    writer.writeheader()
    for name in dict.fromkeys([*(bot.name for bot in standings.ranked), *sorted(dossiers)]):
        member = dossiers[name].member
        entry = (
            _entry_cells(dossiers[name])
            | _league_cells(in_league.get(name))
            | _final_cells(in_final.get(name))
        )
        entry |= {"identical_to": ", ".join(twins.get(name, [])), "folder": folders[name]}
        people = directory.people_of(member)
        rows = [
            entry | _person_cells(roster, one, member, len(people), own_columns) for one in people if roster
        ]
        for row in rows or [entry]:
            cells = {key: csv_text(value) if isinstance(value, str) else value for key, value in row.items()}
            writer.writerow(cells | {"grade": grades.get(name)})
    return text.getvalue().encode("utf-8-sig")


def plays_like_master(dossier: Dossier) -> bool:
    """Return whether an entry that is not a built-in bot nearly always chooses as `master` does."""
    version = dossier.member.working
    return bool(dossier.decisions and dossier.decisions.plays_like_master and version and not version.builtin)


def _entry_cells(dossier: Dossier) -> dict[str, object]:
    member, decisions = dossier.member, dossier.decisions
    last = member.submissions[-1] if member.submissions else None
    status = "playing" if member.working else "broken" if last else "missing"
    graded = member.working or last
    cells: dict[str, object] = {
        "name": member.name,
        "status": status if member.disqualified is None else "disqualified",
        "version": member.working and member.working.number,
        "submissions": len(member.submissions),
        "platform_id": next((one.platform_id for one in reversed(member.senders) if one.platform_id), ""),
        "problem": member.disqualified or (last and " ".join(last.problem.splitlines()[:_PROBLEM_LINES])),
        "alias": member.public_name,
        "late": "yes" if graded and graded.late else "",
    }
    if decisions and decisions.agreement is not None:
        cells["loss_per_game"] = round(decisions.loss_per_game, 4)
        cells["agreement"] = round(decisions.agreement, 4)
        cells["plays_like_master"] = "yes" if plays_like_master(dossier) else "no"
    return cells


def _own_columns(roster: Roster) -> Iterator[tuple[int, str]]:
    """Yield the index of each of the roster's columns, with a heading that no other column has."""
    taken = {*COLUMNS, *LAST_COLUMNS}
    for index, heading in enumerate(roster.columns):
        if heading := csv_text(heading.strip()):
            while heading in taken:
                heading += " (roster)"
            taken.add(heading)
            yield index, heading


def _person_cells(
    roster: Roster, person: Person, member: Member, team_size: int, columns: dict[int, str]
) -> dict[str, object]:
    row = roster.rows[person.row]
    cells: dict[str, object] = {heading: row[index] for index, heading in columns.items() if index < len(row)}
    if person.team or team_size > 1:
        cells |= {"name": person.name, "team": member.name}
    if member.submissions and any(map(_says_late, roster.columns, row)):
        cells["late"] = "yes"
    return cells


def _says_late(heading: str, cell: str) -> bool:
    """Moodle's worksheet and Sakai's say so in words, and Gradescope's gives the time."""
    key = heading_key(heading)
    if key in ("status", "late", "latesubmission"):
        return bool(re.search(r"\blate\b|zu spät|^yes$", cell, re.IGNORECASE))
    return key.startswith("lateness") and bool(re.search("[1-9]", cell))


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
        "final_version": bot.version,
        "final_games": bot.results.games,
        "final_score": round(bot.results.score or 0, 4),
    }
