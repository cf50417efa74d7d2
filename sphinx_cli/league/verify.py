"""Checks a league: the secret against the commitment, and each run against both and the record."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from attrs import evolve

from sphinx_cli.analysis.luck.check import LuckCheck
from sphinx_cli.errors import InputError
from sphinx_cli.names import listed
from sphinx_cli.records.folder import GAMES_FILE, GameSet
from sphinx_cli.records.league import Appeal, RunEntry, schedule_digest
from sphinx_cli.records.league_folder import LEAGUE_FILE, RUNS_FOLDER, SECRET_FILE, League, Stage
from sphinx_cli.records.secret import commitment_to, run_seed
from sphinx_cli.records.verify import problems_in
from sphinx_cli.stats.contest import contest_of
from sphinx_cli.text import plural
from sphinx_cli.tournament.listener import RunListener

_UNFINISHED_SHOWN = 5  # an arena stops many runs early


class LeagueVerification:
    """One check of a league. Read `problems` to the end, and only then the rest."""

    def __init__(self, league: League, listener: RunListener) -> None:
        self._league, self._listener = league, listener
        self._stages: dict[int, Stage] = {}
        self.games: dict[int, int] = {}  # by run
        self.luck = LuckCheck()

    def problems(self) -> Iterator[str]:
        """Yield one sentence for each thing that is wrong."""
        league, secret = self._league, self._league.known_secret()
        if secret is None:
            yield f"the secret is not revealed and {SECRET_FILE} is missing, so the seeds cannot be checked"
        elif commitment_to(secret) != league.record.commitment:
            yield "the secret does not match the commitment"
        yield from self._unlisted_runs()
        for entry in league.record.runs:
            self._listener.working("Verifying runs", entry.number - 1, len(league.record.runs))
            try:
                self._stages[entry.number] = stage = league.open_run(entry)
            except InputError as error:
                yield f"run {entry.number}: {error}"
                continue
            for problem in chain(
                self._setup_problems(entry, stage, secret), self._game_problems(entry, stage)
            ):
                yield f"run {entry.number}: {problem}"

    def summary(self) -> Iterator[str]:
        """Yield what was verified, and what a reader of the results should know."""
        record, stages = self._league.record, self._stages.values()
        yield (
            f"{plural(sum(self.games.values()), 'game')} in {plural(len(record.runs), 'run')} verified "
            "against the rules, the pairings, the seeds and the clocks."
        )
        yield f"Every seed follows from the secret of the commitment {record.commitment}."
        unfinished = [stage for stage in stages if not stage.finished]
        for stage in unfinished[-_UNFINISHED_SHOWN:]:
            has, planned = self.games[stage.number], plural(stage.folder.run.schedule.games, "game")
            yield f"Run {stage.number} has not finished: it has {has:,} of its {planned}."
        if earlier := unfinished[:-_UNFINISHED_SHOWN]:
            yield f"Nor did {plural(len(earlier), 'earlier run')}."
        if unconfined := [str(stage.number) for stage in stages if not stage.folder.run.settings.sandbox]:
            yield f"There was no sandbox in {'runs' if len(unconfined) > 1 else 'run'} {listed(unconfined)}."
        yield from contest_of(self._league).notes

    def _unlisted_runs(self) -> Iterator[str]:
        league = self._league
        found = [
            log.parent for log in (league.path / RUNS_FOLDER).glob(f"*/{GAMES_FILE}") if log.stat().st_size
        ]
        # The record is read again, because a run may have begun since. It is listed before its first game.
        known = {league.run_path(entry.number) for entry in League(league.path).record.runs}
        for path in sorted(set(found) - known):
            yield f"{RUNS_FOLDER}/{path.name} holds games, but {LEAGUE_FILE} does not list that run"

    def _setup_problems(self, entry: RunEntry, stage: Stage, secret: str | None) -> Iterator[str]:
        run, record = stage.folder.run, self._league.record
        if secret is not None and run.seed != run_seed(secret, entry.number):
            yield "its seed does not follow from the league's secret"
        is_as_recorded = schedule_digest(stage.folder.logged_run) == entry.schedule_digest
        if set(run.names) != set(entry.versions) or not is_as_recorded:
            yield f"its bots or pairings are not those that {LEAGUE_FILE} recorded when it began"
        elif entry.appeal and not self._repeats_the_games(entry.appeal, stage):
            yield f"its tables are not those of the games of run {entry.appeal.run} that it replaces"
        # The numbers of games differ from run to run, and the organiser can confine a league at any time.
        own = ["games", "games_per_bot", "sandbox", "fair_play", "memory_mb", *["players"] * entry.final]
        expected = evolve(record.settings, **{key: getattr(run.settings, key) for key in own})
        has_odds = any(bot.clock for bot in run.bots)
        if run.settings != expected or run.layout != record.layout or run.settings.duplicate or has_odds:
            yield "its settings or its board are not the league's"

    def _repeats_the_games(self, appeal: Appeal, stage: Stage) -> bool:
        if (original := self._stages.get(appeal.run)) is None:
            return True  # that run's own problem has been reported
        old, new = original.folder.run.schedule, stage.folder.run.schedule
        return (
            stage.final == original.final
            and stage.versions.items() <= original.versions.items()
            and new.games == len(set(appeal.games)) == len(appeal.games)
            and all(1 <= game <= old.games for game in appeal.games)
            and all(old.fixture(game).seats == new.fixture(n).seats for n, game in enumerate(appeal.games, 1))
        )

    def _game_problems(self, entry: RunEntry, stage: Stage) -> Iterator[str]:
        found = GameSet()
        yield from problems_in(stage.folder, found)
        self.games[entry.number] = len(found)
        if entry.games is not None and entry.games != len(found):
            yield f"it has {plural(len(found), 'game')}, and had {entry.games:,} when the league was closed"
        if absent := [game for game in stage.replayed if game not in found]:
            yield f"game {absent[0]} was played again, but the original is not in the log"
        yield from self.luck.problems(
            stage.folder, partial(self._listener.working, "Checking the stored luck")
        )
