"""What each version of a bot changed, the tests that it played, and its rating among the other versions.

All results are read from the runs' logs. For the ratings those runs are pooled, after every bot has been
renamed for what it is: the same files with the same options get one name in all runs, and nothing else gets
that name.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import Factory, define, frozen

from sphinx_cli.entrants.copies import differing_files
from sphinx_cli.entrants.store import Listing
from sphinx_cli.entrants.versions import Archive, History, RunNote, Version
from sphinx_cli.errors import SphinxError
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.stats.contest import Contest
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.standings import RatingOptions, read_standings
from sphinx_cli.stats.table import Standings

_TESTS = ("match", "tournament")  # the kinds of run that are rated


@frozen(kw_only=True)
class Trial:
    """A run, a tuning or a game that a version played in."""

    note: RunNote
    path: Path
    name: str | None = None  # the version's name there
    standings: Standings | None = None  # None unless it is a match or a tournament that can be read
    problem: str | None = None  # why its results cannot be used


@define(kw_only=True)
class VersionReport:
    """One version, with all that is known of it."""

    version: Version
    is_present: bool  # whether the bot's folder holds these files now
    size: int
    changes: dict[str, list[str]]  # since the version before: the `added`, `changed` and `removed` files
    trials: list[Trial] = Factory(list)
    rating: Estimate | None = None  # None unless games connect it with the newest version that has played
    games: int = 0
    options: dict[str, str] = Factory(dict)  # those that differ from its own, if it only played with such


@frozen
class Progress:
    """The versions of one bot, the oldest first."""

    history: History
    versions: list[VersionReport]
    warnings: Sequence[str]


def read_progress(archive: Archive, history: History) -> Progress:
    """Read the logs of all runs that the bot's versions played in."""
    present, reports, before = archive.present_version(history), {}, Listing()
    for version in history.versions:
        listing = archive.store.listing(version.digest) or {}
        reports[version.digest] = VersionReport(
            version=version,
            is_present=version is present,
            size=sum(entry.size for entry in listing.values()),
            changes=_changes(before, listing),
        )
        before = listing
    rated = []
    for note in (note for note in archive.runs() if note.folders.keys() & reports.keys()):
        folder = note.opened(history)
        standings, problem = _results(note, folder)
        rated += [standings] if standings and standings.games else []
        bots = folder.run.bots if folder else ()
        for digest in note.folders.keys() & reports.keys():
            name = next((bot.name for bot in bots if bot.copy and bot.copy.digest == digest), None)
            path = folder.path if folder else Path(note.path)
            trial = Trial(note=note, path=path, name=name, standings=standings, problem=problem)
            reports[digest].trials.append(trial)
    return Progress(history, list(reports.values()), _rate(reports, rated))


def _changes(before: Listing, after: Listing) -> dict[str, list[str]]:
    return {
        "added": sorted(after.keys() - before.keys()),
        "changed": [name for name in differing_files(before, after) if name in before and name in after],
        "removed": sorted(before.keys() - after.keys()),
    }


def _results(note: RunNote, folder: RunFolder | None) -> tuple[Standings | None, str | None]:
    if folder is None:
        return None, None if note.kind == "tune" and Path(note.path).exists() else "moved or deleted"
    if note.mixed:
        return None, "not counted, as a bot changed in it"
    try:
        return read_standings(Contest(stages=[Stage(folder)])) if note.kind in _TESTS else None, None
    except SphinxError:
        return None, "its log is damaged"


def _rate(reports: Mapping[str, VersionReport], runs: Sequence[Standings]) -> list[str]:
    """Give each version its rating, against the oldest that can be compared. Return any warnings."""
    labels: dict[str, str] = {}  # by identity
    entrants: dict[str, Entrant] = {}  # this and the next by label
    met: dict[str, set[str]] = {}
    stages, games = list[Stage](), dict[str, int]()
    for standings in runs:
        folder = standings.runs[0].folder
        names = dict(_labelled(folder.run, labels))
        stages.append(Stage(RunFolder(folder.path, names), len(stages) + 1))
        for bot in standings.ranked:
            label = names[bot.name]
            entrants[label], games[label] = (
                folder.run.entrant(bot.name),
                games.get(label, 0) + bot.results.games,
            )
            met.setdefault(label, set()).update(names[other] for other in bot.against)
    chosen: dict[str, VersionReport] = {}  # the label under which each version is rated
    for digest, report in reports.items():
        own = {label: bot for label, bot in entrants.items() if bot.copy and bot.copy.digest == digest}
        if own:
            flagged = {label: _flagged_options(bot, report.version) for label, bot in own.items()}
            label = max(own, key=lambda label: (not (flagged[label] or own[label].clock), games[label]))
            chosen[label], report.games, report.options = report, games[label], flagged[label]
    if not chosen:
        return []
    connected = [[*chosen][-1]]
    for label in connected:
        connected += met[label].difference(connected)
    anchor = next(label for label in chosen if label in connected)
    pooled = read_standings(Contest(stages=stages), RatingOptions(anchor=(anchor, 0)))
    for bot in pooled.bots:
        if bot.name in chosen and bot.name in connected:
            chosen[bot.name].rating = bot.rating
    return [warning for warning in pooled.warnings if warning.startswith("The runs have different")]


def _labelled(run: Run, labels: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each bot's name in the run, and its label in all runs. `labels` gains those that are new."""
    seen = set()
    for bot in run.bots:
        program = bot.copy.digest if bot.copy else (bot.builtin, run.version) if bot.builtin else bot.command
        identity = repr(
            [program, sorted(bot.files.values()), sorted(bot.options.items()), bot.env, bot.clock]
        )
        if identity in seen:  # it was entered twice
            identity += f"{run.id} {bot.name}"
        seen.add(identity)
        yield bot.name, labels.setdefault(identity, f"bot {len(labels) + 1}")


def _flagged_options(bot: Entrant, version: Version) -> dict[str, str]:
    return {name: value for name, value in bot.options.items() if version.options.get(name) != value}
