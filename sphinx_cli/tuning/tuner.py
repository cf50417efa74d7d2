"""Plays a tuning's steps and its final match. Runs that are already finished are only read."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import count
from math import fsum
from pathlib import Path
from uuid import uuid4

from attrs import evolve, frozen

from sphinx_cli.entrants.resolve import with_settings
from sphinx_cli.entrants.versions import record_finished, recorded
from sphinx_cli.errors import InputError
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.folder import RUN_FILE, RunFolder
from sphinx_cli.records.game import Forfeit, Outcome
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.standings import RatingOptions, read_standings
from sphinx_cli.text import plural, printable
from sphinx_cli.tournament.changes import as_it_is_today
from sphinx_cli.tournament.forfeit_watch import FIRST_GAMES, GAMES_IN_A_ROW
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import PlayOptions, play_run
from sphinx_cli.tournament.warm_up import pinned
from sphinx_cli.tuning.folder import Leg, Tuning, games_per_cycle
from sphinx_cli.tuning.parameters import Parameter
from sphinx_cli.tuning.spsa import Point, Spsa
from sphinx_cli.wire.options import option_text

_TUNED, _START = "tuned", "start"


class OnlyForfeits(InputError):
    """The games say nothing about the values, and a resume would play the same faulty copy again."""

    exit_code = 1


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
    path: list[dict[str, float]]  # the best values before the first step, and after each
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
    path, games_in_all = [start], plan.all_games + plan.legs[-1].check_games
    for number, leg in enumerate(plan.legs):
        search.extend(leg.steps if number else 0)
        for step in range(leg.steps):
            listener.stage(player.games, games_in_all, path[-1])
            trial = [_values(plan.parameters, point) for point in search.trial()]
            search.tell(player.step(len(path), trial, _cycles(leg, step, len(tuning.template.bots) - 2)))
            path.append(_values(plan.parameters, search.best))
    best, lead = path[-1], None
    player.require_played_games()
    if best != start:
        listener.stage(player.games, games_in_all, best)
        lead = player.check(best)
    record_finished(tuning.template)
    return TuningResult(tuning=tuning, best=best, start=start, path=path, lead=lead, forfeits=player.forfeits)


def _cycles(leg: Leg, step: int, opponents: int) -> int:
    """Return how often a step plays its pairings. The leg's games are spread evenly over its steps."""
    cycles = leg.games // games_per_cycle(opponents)
    return cycles * (step + 1) // leg.steps - cycles * step // leg.steps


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
            on_game=self._note_game,
            resume_command=quote_command(["sphinx", "resume", str(tuning.path), *cluster]),
        )
        self._template, self._is_checked = tuning.template, False
        self.games = self.forfeits = 0
        self._played_out = 0  # games without a forfeit
        self._in_a_row = 0  # games with one
        self._forfeiting: set[str] = set()  # the bots that forfeited those, in this run

    def step(self, step: int, trial: Sequence[Mapping[str, float]], repeats: int) -> float:
        """Play one step, and return by how much the trial's first values outscored its second."""
        path = self._tuning.step_path(step)
        self._check_bots(path)
        opponents = self._template.bots[2:]
        bots = [_with_values(bot, values) for bot, values in zip(self._template.bots, trial, strict=False)]
        first, second = (bot.name for bot in bots)
        tables = [(bot.name, opponent.name) for opponent in opponents for bot in bots] or [(first, second)]
        run = self._run(f"step {step}", (*bots, *opponents))
        run = evolve(run, pairings=Pairings.of_names(run.names, tables * repeats))
        outcomes = self._play(path, run, (first, second))
        return _score(outcomes, first) - _score(outcomes, second)

    def check(self, best: Mapping[str, float]) -> Estimate:
        """Play the best values against the starting ones on fresh deals, and return their lead."""
        plan, path = self._tuning.plan, self._tuning.check_path
        label = f"check {len(plan.legs)}" if plan.extensions else "check"
        if (path / RUN_FILE).exists() and RunFolder(path).run.seed != self._run(label, ()).seed:
            free = (path.with_name(f"check-{number}") for number in count(1))
            path.rename(next(other for other in free if not other.exists()))
        self._check_bots(path)
        bot = self._template.bots[0]
        run = self._run(label, (evolve(_with_values(bot, best), name=_TUNED), evolve(bot, name=_START)))
        settings = evolve(run.settings, games=plan.legs[-1].check_games)
        self._play(path, evolve(run, settings=settings), run.names)
        rating = RatingOptions(luck_adjusted=settings.luck_adjusted)
        leader = read_standings(open_contest(path), rating).bots[0]
        lead = leader.lead
        assert lead
        return lead if leader.name == _TUNED else Estimate(-lead.elo, -lead.high, -lead.low)

    def require_played_games(self) -> None:
        """Raise OnlyForfeits if every game so far was forfeited."""
        if not self._played_out:
            raise self._only_forfeits(self.games)

    def _note_game(self, seats: Sequence[str], forfeits: Sequence[Forfeit]) -> None:
        """Stop when nothing but forfeits come. One trial point may forfeit: the search moves away from it."""
        self._in_a_row = self._in_a_row + 1 if forfeits else 0
        self._played_out += not forfeits
        self._forfeiting = (
            self._forfeiting | {seats[out["seat"] - 1] for out in forfeits} if forfeits else set()
        )
        is_one_point = len(self._forfeiting) == 1 and self._forfeiting.isdisjoint(self._template.names[2:])
        if self._in_a_row >= (GAMES_IN_A_ROW if self._played_out else FIRST_GAMES + 1) and not is_one_point:
            raise self._only_forfeits(self._in_a_row)

    def _only_forfeits(self, games: int) -> OnlyForfeits:
        opponents = self._forfeiting.intersection(self._template.names[2:])
        return OnlyForfeits(
            printable(f"{min(opponents, default=self._tuning.plan.bot)} only forfeits: ")
            + f"{plural(games, 'game')} in a row ended so, and such games say nothing about the values. "
            "The tuning has stopped. Fix the bot or narrow the ranges, and tune again; `sphinx check` helps."
        )

    def _check_bots(self, path: Path) -> None:
        """Before the first run that is still to be played, see that the bots are those of the start."""
        if self._is_checked or ((path / RUN_FILE).exists() and RunFolder(path).finished_games() is not None):
            return
        tuning, self._is_checked = self._tuning, True
        template, changes = as_it_is_today(tuning.template, tuning.path, self._options.accept_changes, 0)
        for change in changes:
            self._listener.warn(change)
        template = evolve(template, bots=tuple(pinned(bot, template) for bot in template.bots))
        self._template = recorded(template, tuning.path)
        if self._template != tuning.template:
            evolve(tuning, template=self._template).save()

    def _run(self, label: str, bots: tuple[Entrant, ...]) -> Run:
        # Deals restart at 1 in each run, so each needs a seed of its own.
        seed = sha256(f"{self._template.seed} {label}".encode()).hexdigest()[:32]
        return evolve(self._template, id=uuid4().hex, seed=seed, bots=bots)

    def _play(self, path: Path, run: Run, tuned_names: Sequence[str]) -> list[Outcome]:
        self._forfeiting, played_out = set(), self._played_out
        play_run(path, run, self._options, self._listener)
        outcomes = list(RunFolder(path).outcomes())
        self.games += len(outcomes)
        self._played_out = played_out + sum(not outcome.forfeits for outcome in outcomes)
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
