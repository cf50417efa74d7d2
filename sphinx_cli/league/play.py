"""`league play`: brings each current entry up to a number of games."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import editing
from sphinx_cli.league.entries import bot_of
from sphinx_cli.league.pairing import Table, pair_by_strength
from sphinx_cli.league.running import (
    finish_run,
    interrupted_run,
    new_run,
    next_run,
    play_listed,
    require_field,
)
from sphinx_cli.records.league_folder import League
from sphinx_cli.records.run import Entrant
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.stats.contest import contest_of
from sphinx_cli.stats.standings import read_standings
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.schedules.balanced import balanced_pairings
from sphinx_cli.tournament.session import PlayOptions

_FEWEST_GAMES_TO_RATE = 6  # a stage with fewer games would say nothing about strength


def play_up_to(league: League, goal: int, options: PlayOptions, listener: RunListener) -> bool:
    """Bring each current entry up to `goal` games, and return whether there was anything to play.

    It plays in stages, each a run of its own, and rates the field again before each.
    """
    players = league.record.settings.players
    require_field(league, players, f"A table of {players}")
    if goal * len(league.playing) > limits.GAMES * players:
        raise InputError(f"That is more than the limit of {limits.GAMES:,} games. Lower --games-per-bot.")
    resumed, runs_before = False, len(league.runs)
    run = interrupted_run(league)
    # A run that aims beyond the goal is given up, or a mistyped number could never be taken back.
    if run and not run.final and (run.folder.run.settings.games_per_bot or 0) <= goal:
        finish_run(league, run, options, listener)
        resumed = True
    bots = list(_intact_bots(league, listener))
    for stage_goal in _stage_goals(goal, players):
        while (stage := _NextRun(league, bots, stage_goal)).is_needed:
            bots = stage.play(goal, options, listener)
    return resumed or len(league.runs) > runs_before


def resume_league(path: Path, options: PlayOptions, listener: RunListener) -> None:
    """Finish the last `league play` or `league final`, if it was interrupted."""
    if League(path).record.closed:
        return
    with editing(path) as league:
        if not league.runs:
            raise InputError(f"{path} has no games yet. `sphinx league play` plays some.")
        last = league.runs[-1]
        if goal := league.record.runs[-1].games_per_bot:
            play_up_to(league, goal, options, listener)
        elif interrupted_run(league):
            finish_run(league, last, options, listener)


def _intact_bots(league: League, listener: RunListener) -> Iterator[Entrant]:
    for member in league.record.entrants:
        if version := member.current:
            try:
                yield bot_of(league, member, version)
            except BrokenBot as broken:
                listener.warn(str(broken))


def _stage_goals(goal: int, players: int) -> list[int]:
    """A quarter and a half of the goal come first, so that later games are paired by better ratings."""
    early = (goal // share // players * players for share in (4, 2))
    return [*(games for games in early if games >= _FEWEST_GAMES_TO_RATE), goal]


class _NextRun:
    """One run that brings `bots` up to `goal` games, paired by the standings as they are now."""

    def __init__(self, league: League, bots: list[Entrant], goal: int) -> None:
        self._league = league
        self._bots = bots
        self._settings = evolve(league.record.settings, games_per_bot=goal)
        ranked = read_standings(contest_of(league).without_final()).ranked
        games = {bot.name: bot.results.games for bot in ranked}
        self._ratings = {bot.name: bot.rating.elo for bot in ranked}
        self._lacking = {bot.name: max(0, goal - games.get(bot.name, 0)) for bot in bots}
        self.is_needed = any(self._lacking.values())

    def play(self, whole_goal: int, options: PlayOptions, listener: RunListener) -> list[Entrant]:
        """Play the run, without the bots that no longer start. Return the others."""
        self._require_table(len(self._bots))
        run = new_run(self._league, self._bots, self._settings)
        with next_run(self._league, run, options, listener) as new:
            field = new.warm_up()
            for broken in field.broken:
                listener.warn(str(broken))
            ready = [bot.name for bot in field.ready]
            self._require_table(len(ready))
            if any(self._lacking[name] for name in ready):
                pairings = Pairings.of_names(ready, self._pairings(ready, Random(run.seed)))
                play_listed(
                    self._league, new, evolve(field.run, bots=field.ready, pairings=pairings), whole_goal
                )
        return [bot for bot in self._bots if bot.name in ready]

    def _pairings(self, names: Sequence[str], random: Random) -> Iterator[Table]:
        players, lacking = self._settings.players, {name: self._lacking[name] for name in names}
        if self._ratings.keys().isdisjoint(names):
            order = random.sample(names, len(names))
            indexes = balanced_pairings(len(names), players, max(lacking.values()))
            tables: Iterator[Table] = (tuple(order[index] for index in table) for table in indexes)
        else:
            tables = pair_by_strength(lacking, self._ratings, players, random)
        # What does not fit in one run is played in the next.
        return islice(tables, limits.PAIRINGS // players * players)

    def _require_table(self, bots: int) -> None:
        if bots < self._settings.players:
            raise InputError(f"Fewer than {self._settings.players} entries can start. The warnings say why.")
