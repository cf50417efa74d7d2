"""Plays a tuning's steps and its final match. Runs that are already finished are only read."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from math import fsum
from pathlib import Path
from uuid import uuid4

from attrs import evolve, frozen

from sphinx_cli.entrants.resolve import with_settings
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.folder import RUN_FILE, RunFolder
from sphinx_cli.records.game import Outcome
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.standings import RatingOptions, read_standings
from sphinx_cli.tournament.changes import as_it_is_today
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import PlayOptions, play_run
from sphinx_cli.tuning.folder import Tuning, games_per_cycle
from sphinx_cli.tuning.parameters import Parameter
from sphinx_cli.tuning.spsa import Point, Spsa
from sphinx_cli.wire.options import option_text

_TUNED, _START = "tuned", "start"


class TuningListener(RunListener):
    """Hears how a tuning goes. Each of its runs reports as any other run does."""

    def stage(self, games_before: int, games_in_all: int, best: Mapping[str, float]) -> None:
        """Learn that the next run begins, and the best values so far."""


@frozen(kw_only=True)
class TuningResult:
    """The values that were found, by option name, and how they did against the starting ones."""

    tuning: Tuning
    best: dict[str, float]
    start: dict[str, float]
    lead: Estimate | None  # of the best values; None if they are the starting ones, which needs no match
    forfeits: int  # by the tuned bot, in all its games


def tune(tuning: Tuning, options: PlayOptions, listener: TuningListener) -> TuningResult:
    """Play all that the tuning still lacks, and return its result."""
    plan = tuning.plan
    player = _Player(tuning, options, listener)
    start = {parameter.name: parameter.typed(parameter.start) for parameter in plan.parameters}
    search = Spsa(
        tuple(parameter.position(parameter.start) for parameter in plan.parameters),
        [parameter.smallest_change for parameter in plan.parameters],
        plan.steps,
        tuning.template.seed,
    )
    for step in range(1, plan.steps + 1):
        listener.stage(player.games, plan.games + plan.check_games, _values(plan.parameters, search.best))
        search.tell(player.step(step, [_values(plan.parameters, point) for point in search.trial()]))
    best, lead = _values(plan.parameters, search.best), None
    if best != start:
        listener.stage(player.games, plan.games + plan.check_games, best)
        lead = player.check(best)
    return TuningResult(tuning=tuning, best=best, start=start, lead=lead, forfeits=player.forfeits)


def _values(parameters: Sequence[Parameter], point: Point) -> dict[str, float]:
    return {p.name: p.value(position) for p, position in zip(parameters, point, strict=True)}


class _Player:
    """Plays the runs of one tuning, and counts their games and the tuned bot's forfeits."""

    def __init__(self, tuning: Tuning, options: PlayOptions, listener: RunListener) -> None:
        self._tuning = tuning
        self._listener = listener
        cluster = ["--cluster", options.cluster] if options.cluster else []
        self._options = evolve(
            options,
            concurrency=options.concurrency or (None if cluster else tuning.template.concurrency),
            resume_command=quote_command(["sphinx", "resume", str(tuning.path), *cluster]),
        )
        self._template = tuning.template
        if not (tuning.check_path / RUN_FILE).exists():
            self._template, changes = as_it_is_today(tuning.template, tuning.path, options.accept_changes, 0)
            for change in changes:
                listener.warn(change)
        self.games = self.forfeits = 0

    def step(self, step: int, trial: Sequence[Mapping[str, float]]) -> float:
        """Play one step, and return by how much the trial's first values outscored its second."""
        plan, opponents = self._tuning.plan, self._template.bots[2:]
        bots = [_with_values(bot, values) for bot, values in zip(self._template.bots, trial, strict=False)]
        first, second = (bot.name for bot in bots)
        tables = [(bot.name, opponent.name) for opponent in opponents for bot in bots] or [(first, second)]
        cycles = plan.games // games_per_cycle(len(opponents))
        repeats = cycles * step // plan.steps - cycles * (step - 1) // plan.steps
        run = self._run(f"step {step}", (*bots, *opponents))
        run = evolve(run, pairings=Pairings.of_names(run.names, tables * repeats))
        outcomes = self._play(self._tuning.step_path(step), run, (first, second))
        return _score(outcomes, first) - _score(outcomes, second)

    def check(self, best: Mapping[str, float]) -> Estimate:
        """Play the best values against the starting ones on fresh deals, and return their lead."""
        bot, path = self._template.bots[0], self._tuning.check_path
        run = self._run("check", (evolve(_with_values(bot, best), name=_TUNED), evolve(bot, name=_START)))
        settings = evolve(run.settings, games=self._tuning.plan.check_games)
        self._play(path, evolve(run, settings=settings), run.names)
        rating = RatingOptions(luck_adjusted=settings.luck_adjusted)
        leader = read_standings(open_contest(path), rating).bots[0]
        lead = leader.lead
        assert lead
        return lead if leader.name == _TUNED else Estimate(-lead.elo, -lead.high, -lead.low)

    def _run(self, label: str, bots: tuple[Entrant, ...]) -> Run:
        # Deals restart at 1 in each run, so each needs a seed of its own.
        seed = sha256(f"{self._template.seed} {label}".encode()).hexdigest()[:32]
        return evolve(self._template, id=uuid4().hex, seed=seed, bots=bots)

    def _play(self, path: Path, run: Run, tuned_names: Sequence[str]) -> list[Outcome]:
        play_run(path, run, self._options, self._listener)
        outcomes = list(RunFolder(path).outcomes())
        self.games += len(outcomes)
        self.forfeits += sum(
            outcome.seats[forfeit["seat"] - 1] in tuned_names
            for outcome in outcomes
            for forfeit in outcome.forfeits
        )
        return outcomes


def _with_values(bot: Entrant, values: Mapping[str, float]) -> Entrant:
    return with_settings(bot, {name: option_text(value) for name, value in values.items()}, {})


def _score(outcomes: Sequence[Outcome], name: str) -> float:
    """Return a bot's mean points less its luck. The sum is exact, so the order of the log does not matter."""
    results = [
        outcome.points[seat] - (outcome.luck[seat] if outcome.luck else 0)
        for outcome in outcomes
        for seat, seated in enumerate(outcome.seats)
        if seated == name
    ]
    return fsum(results) / len(results)
