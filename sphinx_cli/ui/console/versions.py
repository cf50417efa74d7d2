"""A bot's versions as text and as JSON."""

import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from sphinx_cli.entrants.progress import Progress, Trial, VersionReport
from sphinx_cli.entrants.store import Store
from sphinx_cli.entrants.versions import History
from sphinx_cli.names import listed
from sphinx_cli.narration import standings as words
from sphinx_cli.records.run import Entrant
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.output import table_lines

_DRAWING_WIDTH = 25
_OTHER_KINDS = {"tune": "a tuning", "play": "a game with a person", "league": "a run of a league"}


def progress_lines(progress: Progress) -> Iterator[str]:
    """Yield what each version changed and played, and then the table of their ratings."""
    name, reports = printable(Path(progress.history.folder).name), progress.versions
    for report in reports:
        version = report.version
        facts = [datetime.fromisoformat(version.created).astimezone().strftime("%Y-%m-%d %H:%M")]
        facts += (
            [f"commit {version.commit[:8]}{' with changes' * version.uncommitted}"] if version.commit else []
        )
        facts += ["pruned" if version.pruned else size_text(report.size)]
        yield f"{name}@{version.number}  {', '.join(facts)}{'  (the present files)' * report.is_present}"
        yield from (f"    {how} {listed(names)}" for how, names in report.changes.items() if names)
        yield from (printable(f"    {_short(trial.path)}: {_outcome(trial)}") for trial in report.trials)
    yield ""
    if rated := [report for report in reports if report.games]:
        yield from _rating_lines(name, rated)
        yield ""


def _rating_lines(name: str, reports: Sequence[VersionReport]) -> Iterator[str]:
    ratings = [report.rating for report in reports if report.rating]
    low, high = min(rating.low for rating in ratings), max(rating.high for rating in ratings)
    rows = []
    for report in reports:
        cells = [words.NOTHING, words.NOTHING, ""]
        if rating := report.rating:
            cells = [words.signed(rating.elo), words.interval(rating), _drawn(rating, low, high)]
        rows.append([f"{name}@{report.version.number}", f"{report.games:,}", *cells])
    yield from table_lines(["Version", "Games", "Elo", "95% interval", "Progress"], rows, left=(0, 4))
    if len(ratings) < len(reports):
        yield "A version with no Elo has met neither the later versions nor any of their opponents."
    for report in reports:
        if report.options:
            flags = ", ".join(f"{option}={value}" for option, value in report.options.items())
            yield printable(f"{name}@{report.version.number} has played only with other options: {flags}.")


def _drawn(rating: Estimate, low: float, high: float) -> str:
    """Return the interval as a line and the rating as a dot, on a scale from `low` to `high`."""
    scale = (_DRAWING_WIDTH - 1) / max(high - low, 1)
    start, dot, end = (round((elo - low) * scale) for elo in (rating.low, rating.elo, rating.high))
    return " " * start + "─" * (dot - start) + "●" + "─" * (end - dot)


def _outcome(trial: Trial) -> str:
    """Return a trial's result in a few words, as its version saw it."""
    result = _trial_json(trial)
    if trial.problem or not (trial.standings and trial.name):
        return trial.problem or _OTHER_KINDS.get(trial.note.kind, trial.note.kind)
    parts = [f"{plural(result['games'], 'game')} against {listed(result['opponents'])}"]
    if lead := _lead(trial):
        parts.append(f"lead {words.with_margin(lead)} Elo")
    elif result["rank"]:
        parts.append(f"place {result['rank']} of {len(result['opponents']) + 1}")
    if result["sprt"]:
        role = "" if result["sprt"]["is_tested"] else "as the baseline of "
        parts.append(f"{role}SPRT {result['sprt']['elo0']:g},{result['sprt']['elo1']:g}")
    verdict = "unfinished" if not result["finished"] else result["verdict"]
    return ", ".join(parts) + (f": {verdict}" if verdict else "")


def _lead(trial: Trial) -> Estimate | None:
    """Return the version's lead over its one opponent."""
    ranked = trial.standings.ranked if trial.standings else []
    if len(ranked) != 2 or not (lead := ranked[0].lead):
        return None
    return lead if ranked[0].name == trial.name else Estimate(-lead.elo, -lead.high, -lead.low)


def _trial_json(trial: Trial) -> dict[str, Any]:
    result: dict[str, Any] = {"folder": str(trial.path), "kind": trial.note.kind, "problem": trial.problem}
    result |= dict.fromkeys(["name", "opponents", "games", "finished", "rank", "lead", "sprt", "verdict"])
    if not (trial.standings and trial.name):
        return result
    run, lead = trial.standings.runs[0], _lead(trial)
    own, names = next(bot for bot in trial.standings.bots if bot.name == trial.name), run.folder.run.names
    opponents = [_lasting_name(bot) for bot in run.folder.run.bots if bot.name != own.name]
    result |= {"name": own.name, "opponents": opponents, "rank": own.rank}
    result |= {"games": own.results.games, "finished": run.finished}
    if lead:
        result["lead"] = {"elo": lead.elo, "low": lead.low, "high": lead.high}
        result["verdict"] = "better" if lead.low > 0 else "worse" if lead.high < 0 else "unclear"
    if test := run.test:
        result["sprt"] = {"elo0": test.sprt.elo0, "elo1": test.sprt.elo1, "is_tested": names[0] == own.name}
        result["verdict"] = test.verdict
    return result


def _lasting_name(bot: Entrant) -> str:
    """What `mybot` or `mybot@last` meant in a run is not what it means today."""
    return f"{Path(bot.folder or '').name}@{bot.copy.version}" if bot.copy and bot.copy.version else bot.name


def progress_json(progress: Progress, store: Store) -> dict[str, Any]:
    """Return a bot's versions as `--json` prints them."""

    def of_version(report: VersionReport) -> dict[str, Any]:
        version, rating = report.version, report.rating
        return {
            "version": version.number,
            "date": version.created,
            "commit": version.commit,
            "uncommitted": version.uncommitted,
            "present": report.is_present,
            "pruned": version.pruned,
            "bytes": report.size,
            "files": report.changes,
            "tests": list(map(_trial_json, report.trials)),
            "games": report.games,
            "rating": rating and {"elo": rating.elo, "low": rating.low, "high": rating.high},
        }

    versions = list(map(of_version, progress.versions))
    return {"folder": progress.history.folder, "versions": versions, **store_json(store)}


def bots_lines(histories: Sequence[History]) -> list[str]:
    """Return a table of all bots that have versions."""
    rows = [
        [
            printable(_short(Path(bot.folder))),
            f"{len(bot.versions):,}",
            f"{sum(v.pruned for v in bot.versions):,}",
        ]
        for bot in histories
    ]
    return [*table_lines(["Bot", "Versions", "Pruned"], rows), ""] if rows else ["No bot has a version yet."]


def store_json(store: Store) -> dict[str, Any]:
    """Return where the copies lie and how large they are."""
    return {"store": str(store.root), "store_bytes": store.size()}


def store_sentence(store: Store) -> str:
    """Return a sentence that says where the copies lie and how large they are."""
    return printable(f"The copies of all your bots take {size_text(store.size())}, in {store.root}")


def size_text(size: int) -> str:
    """Return a number of bytes as text, such as `3.2 MB`."""
    unit, scale = ("GB", 1e9) if size >= 1e9 else ("MB", 1e6) if size >= 1e6 else ("kB", 1e3)
    return f"{size / scale:,.1f} {unit}"


def _short(path: Path) -> str:
    here = Path(os.path.realpath(Path.cwd()))
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
