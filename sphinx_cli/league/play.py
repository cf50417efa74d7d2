"""`league play`: brings each current entry up to a number of games.

It goes in stages, each a run of its own, and rates the field before each. So an entry first meets opponents
of any strength, and then mostly its equals. An arena's ladder plays the same stages, one at a time.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import InputError
from sphinx_cli.league.confining import settle_sandbox
from sphinx_cli.league.editing import open_for_change, require_room, sole_player
from sphinx_cli.league.entries import bot_of
from sphinx_cli.league.pairing import Table, pair_by_strength
from sphinx_cli.league.running import (
    can_resume,
    entry_for,
    finish_run,
    list_run,
    new_run,
    next_run,
    require_field,
)
from sphinx_cli.records.league_folder import League, Stage
from sphinx_cli.records.run import Entrant
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.stats.contest import contest_of
from sphinx_cli.stats.standings import TallyCache, read_standings
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.schedules.balanced import balanced_pairings
from sphinx_cli.tournament.session import PlayOptions

_FEWEST_GAMES_TO_RATE = 6  # a stage with fewer games would say nothing about strength


class TooFewEntries(InputError):
    """Not enough entries can start to fill a table."""


def play_up_to(path: Path, goal: int, options: PlayOptions, listener: RunListener) -> bool:
    """Bring each current entry up to `goal` games, and return whether there was anything to play."""
    with sole_player(path, tell=listener.tell):
        league = open_for_change(path)
        players = league.record.settings.players
        require_field(league, players, f"A table of {players}")
        if goal * len(league.playing) > limits.GAMES * players:
            raise InputError(f"That is more than the limit of {limits.GAMES:,} games. Lower --games-per-bot.")
        stages, played = Stages(goal, (4, 2), options, listener), False
        if run := interrupted_stage(league, goal):
            finish_run(league, run, options, listener)
            played = True
        while stages.play_next(open_for_change(path)):
            played = True
        return played


def resume_league(
    path: Path, options: PlayOptions, listener: RunListener, sandbox: bool | None = None
) -> None:
    """Finish an interrupted final or appeal, and the last `league play`. Games that a log has lost return."""
    if League(path).record.closed:
        return
    settle_sandbox(path, sandbox, listener)
    with sole_player(path, tell=listener.tell):
        league = open_for_change(path)
        if not league.runs:
            raise InputError(f"{path} has no games yet. `sphinx league play` plays some.")
        for run in filter(_has_lost_games, league.runs):
            finish_run(league, run, options, listener)
        last, final = league.runs[-1], contest_of(league).pending_final
        for run in league.runs:
            if run is final or (run is last and run.appeal and not run.finished):
                if can_resume(league, run):
                    finish_run(league, run, options, listener)
                else:
                    listener.warn(
                        f"Run {run.number} cannot be finished, because its entries or the sandbox have "
                        f"changed. `sphinx league {'appeal' if run.appeal else 'final'}` starts another."
                    )
    if goal := league.record.runs[-1].games_per_bot:
        play_up_to(path, goal, options, listener)


def _has_lost_games(run: Stage) -> bool:
    return run.finished and sum(1 for _line in run.folder.lines()) < run.folder.run.schedule.games


def interrupted_stage(league: League, goal: int) -> Stage | None:
    """Return the last run, if it is an unfinished stage on the way to at most `goal` games, and can go on.

    One that aims beyond the goal is given up, or a mistyped number could never be taken back.
    """
    if not league.record.runs or not league.record.runs[-1].games_per_bot:
        return None
    run = league.open_run(league.record.runs[-1])
    return run if can_resume(league, run) and (run.folder.run.settings.games_per_bot or 0) <= goal else None


class Stages:
    """Plays runs towards `goal` games for each entry. Only the bots that sit in a run are started."""

    def __init__(self, goal: int, shares: Sequence[int], options: PlayOptions, listener: RunListener) -> None:
        """An entry pauses to be rated at each of `shares` of the goal: 4 is a quarter."""
        self._goal, self._shares = goal, shares
        self._options, self._listener = options, listener
        self._tallies = TallyCache()
        self._rated: League | None = None  # while it is held, its runs are not decoded again
        self.unfit: set[tuple[str, int]] = set()  # the versions that did not start, which are left out

    def play_next(self, league: League) -> bool:
        """Play one run, and return False if none is needed. Raises TooFewEntries."""
        standings = read_standings(contest_of(league).without_final(), cache=self._tallies)
        self._rated = league
        rated = [bot for bot in standings.bots if bot.results.games]
        games = {bot.name: bot.results.games for bot in rated}
        ratings = {bot.name: bot.rating.elo for bot in rated}
        players = league.record.settings.players
        while True:
            fit = [
                name for name, version in league.playing.items() if (name, version.number) not in self.unfit
            ]
            if len(fit) < players:
                raise TooFewEntries(f"Fewer than {players} entries can start. The warnings say why.")
            lacking = {name: self._lacking(games.get(name, 0), players) for name in fit}
            if not any(lacking.values()):
                return False
            aim = max(games.get(name, 0) + more for name, more in lacking.items() if more)
            if self._play(league, lacking, ratings, aim):
                return True

    def _lacking(self, games: int, players: int) -> int:
        """Return how many games an entry needs to reach its next stage."""
        early = (self._goal // share // players * players for share in self._shares)
        stages = [*(stage for stage in early if stage >= _FEWEST_GAMES_TO_RATE), self._goal]
        return next((stage - games for stage in stages if stage > games), 0)

    def _play(self, league: League, lacking: dict[str, int], ratings: dict[str, float], aim: int) -> bool:
        """Play the run. Return False if it must be planned again, without bots that have proved unfit."""
        settings, playing = evolve(league.record.settings, games_per_bot=aim), league.playing
        players = settings.players
        names, pairings = _pairings(lacking, ratings, players)
        bots = list(self._intact_bots(league, names))
        if len(bots) < len(names):
            return False
        with next_run(league, new_run(league, bots, settings), self._options, self._listener) as new:
            field = new.warm_up()
            if field.broken:
                for broken in field.broken:
                    self._leave_out(league, broken)
                lacking = {bot.name: lacking[bot.name] for bot in field.ready}
                if len(lacking) < players or not any(lacking.values()):
                    return False
                names, pairings = _pairings(lacking, ratings, players)
            ready = {bot.name: bot for bot in field.ready}
            run = evolve(field.run, bots=tuple(ready[name] for name in names), pairings=pairings)
            versions = {name: playing[name].number for name in names}
            list_run(league, new, run, entry_for(league, versions, games_per_bot=self._goal), self._listener)
            new.play()
        return True

    def _intact_bots(self, league: League, names: Sequence[str]) -> Iterator[Entrant]:
        members = {member.name: member for member in league.record.entrants}
        for name in names:
            try:
                if version := members[name].current:
                    yield bot_of(league, members[name], version)
            except BrokenBot as broken:
                self._leave_out(league, broken)

    def _leave_out(self, league: League, broken: BrokenBot) -> None:
        require_room(league)
        self.unfit.add((broken.name, league.playing[broken.name].number))
        self._listener.warn(str(broken))


def _pairings(
    lacking: Mapping[str, int], ratings: Mapping[str, float], players: int
) -> tuple[list[str], Pairings]:
    """Return the bots that get games, and their tables."""
    # Not the run's seed: once that is revealed, the draws would give away the order of the real names.
    random = Random()
    if ratings.keys().isdisjoint(lacking):
        order = random.sample(list(lacking), len(lacking))
        indexes = balanced_pairings(len(order), players, max(lacking.values()))
        tables: Iterator[Table] = (tuple(order[index] for index in table) for table in indexes)
    else:
        tables = pair_by_strength(lacking, ratings, players, random)
    seated: dict[str, int] = {}
    # What does not fit in one run is played in the next.
    pairings = Pairings(
        [seated.setdefault(name, len(seated)) for name in table]
        for table in islice(tables, limits.PAIRINGS // players * players)
    )
    return list(seated), pairings
