"""Checks a league: the secret against the commitment, and each run against both and the record."""

from collections.abc import Iterator

from attrs import evolve

from sphinx_cli.errors import InputError
from sphinx_cli.records.folder import GAMES_FILE, GameSet, RunFolder
from sphinx_cli.records.league import RunEntry, schedule_digest
from sphinx_cli.records.league_folder import LEAGUE_FILE, RUNS_FOLDER, SECRET_FILE, League
from sphinx_cli.records.secret import commitment_to, run_seed
from sphinx_cli.records.verify import problems_in
from sphinx_cli.text import plural


class LeagueVerification:
    """One check of a league. Read `problems` to the end, and then `summary`."""

    def __init__(self, league: League, commitment: str | None) -> None:
        self._league = league
        self._commitment = commitment
        self._games = 0
        self._unfinished: list[str] = []

    def problems(self) -> Iterator[str]:
        """Yield one sentence for each thing that is wrong."""
        league, secret = self._league, self._league.known_secret()
        yield from self._commitment_problems(secret)
        listed = {league.run_path(entry.number) for entry in league.record.runs}
        for log in sorted((league.path / RUNS_FOLDER).glob(f"*/{GAMES_FILE}")):
            if log.parent not in listed and log.stat().st_size:
                yield f"{RUNS_FOLDER}/{log.parent.name} holds games, but {LEAGUE_FILE} does not list that run"
        for entry in league.record.runs:
            try:
                run = league.open_run(entry)
            except InputError as error:
                yield f"run {entry.number}: {error}"
                continue
            found = GameSet()
            for problem in self._run_problems(entry, run.folder, secret, found):
                yield f"run {run.number}: {problem}"
            self._games += len(found)
            if run.folder.finished_games() is None:
                self._unfinished.append(
                    f"Run {run.number} has not finished: it has {len(found):,} of its "
                    f"{plural(run.folder.run.schedule.games, 'game')}."
                )

    def summary(self) -> str:
        """Return what was verified, for a league that has no problems."""
        record = self._league.record
        verified = (
            f"{plural(self._games, 'game')} in {plural(len(record.runs), 'run')} verified against the rules, "
            "the pairings, the seeds and the clocks."
        )
        seeds = f"Every seed follows from the secret of the commitment {record.commitment}."
        return "\n".join([verified, seeds, *self._unfinished])

    def _commitment_problems(self, secret: str | None) -> Iterator[str]:
        stored = self._league.record.commitment
        if self._commitment is not None and self._commitment.strip().lower() != stored:
            yield f"the league's commitment is {stored}, not the one that you gave"
        if secret is None:
            yield f"the secret is not revealed and {SECRET_FILE} is missing, so the seeds cannot be checked"
        elif commitment_to(secret) != stored:
            yield "the secret does not match the commitment"

    def _run_problems(
        self, entry: RunEntry, folder: RunFolder, secret: str | None, found: GameSet
    ) -> Iterator[str]:
        run, record = folder.run, self._league.record
        if secret is not None and run.seed != run_seed(secret, entry.number):
            yield "its seed does not follow from the league's secret"
        if set(run.names) != set(entry.versions) or schedule_digest(run) != entry.schedule_digest:
            yield f"its bots or pairings are not those that {LEAGUE_FILE} recorded when it began"
        expected = evolve(record.settings, games=run.settings.games, games_per_bot=run.settings.games_per_bot)
        if entry.final:
            expected = evolve(expected, players=run.settings.players)
        has_odds = any(bot.clock for bot in run.bots)
        if run.settings != expected or run.layout != record.layout or run.settings.duplicate or has_odds:
            yield "its settings or its board are not the league's"
        yield from problems_in(folder, found)


def verify_league(league: League, commitment: str | None = None) -> LeagueVerification:
    """Return a check of the league. `commitment` is the one that was published at the start, if known."""
    return LeagueVerification(league, commitment)
