"""What `league.json` says. It holds no results: those come from the logs. See docs/contests.md."""

from hashlib import sha256
from typing import Final

import orjson
from attrs import Factory, define, evolve, field, frozen

from sphinx_cli import __version__
from sphinx_cli.files.board_file import Layout
from sphinx_cli.records.league_entrants import Member, Roster, now
from sphinx_cli.records.run import Run, Settings

FORMAT: Final = 2


@frozen(kw_only=True)
class Appeal:
    """Games of one run that the organiser had played again. Game N of the new run replaces the Nth."""

    run: int
    games: tuple[int, ...]
    reason: str


@frozen(kw_only=True)
class RunEntry:
    """The league's note of one of its runs, which lies in `runs/NUMBER`."""

    number: int  # from 1
    final: bool = False
    versions: dict[str, int]  # by entrant's name, the version that plays in it
    schedule_digest: str
    games_per_bot: int | None = None  # the goal of the `league play` that began it
    continues: int | None = None  # if it adds to a final, or replays games of one: that final's first run
    appeal: Appeal | None = None
    logged_as: dict[str, str] = Factory(dict)  # for entrants that have been renamed: the name in its logs
    games: int | None = None  # how many its log held when the league was closed


@define(kw_only=True)
class LeagueRecord:
    """The settings, entrants and runs of a league."""

    format: int = FORMAT
    version: str = __version__  # of the Sphinx that made the league
    created: str = field(factory=now)
    title: str
    commitment: str
    settings: Settings  # `games` is the default for a final, and `games_per_bot` for `league play`
    layout: Layout
    concurrency: int | None = None
    cluster: str | None = None
    hidden: list[str] = Factory(list)  # paths that no confined bot may see, such as the downloads
    readable: list[str] = Factory(list)  # paths that every confined entry may see, such as libraries
    allows_unconfined: bool = False  # whether the organiser has said --no-sandbox
    ladder_games: int | None = None  # the games that an arena gives each version, before which it has no rank
    closed: str | None = None  # the time at which it was closed
    secret: str | None = None  # only once it is closed
    entrants: list[Member] = Factory(list)
    runs: list[RunEntry] = Factory(list)
    roster: Roster | None = None

    def rename_in_runs(self, old: str, new: str) -> None:
        """Make every run know an entrant by its new name. The logs stay as they are."""
        for index, run in enumerate(self.runs):
            if old in run.versions:
                logged_as = dict(run.logged_as)
                logged_as[new] = logged_as.pop(old, old)
                versions = {new if name == old else name: number for name, number in run.versions.items()}
                self.runs[index] = evolve(run, versions=versions, logged_as=logged_as)


def schedule_digest(run: Run) -> str:
    """Return a digest of who sits where in all the games of a run."""
    digest = sha256(orjson.dumps([run.names, run.settings.players, run.schedule.games]))
    for table in run.pairings or ():
        digest.update(orjson.dumps(table))
    return digest.hexdigest()[:32]
