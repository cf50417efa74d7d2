"""An arena's ladder: `league play` that never ends, and gives way to the organiser and to new entries."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from sphinx_cli.disk import file_stamp
from sphinx_cli.errors import InputError
from sphinx_cli.league.confining import require_leave_to_run
from sphinx_cli.league.editing import editing, ladder_turn, organiser_waits, save
from sphinx_cli.league.play import Stages, TooFewEntries, interrupted_stage
from sphinx_cli.league.running import finish_run
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.league_folder import LEAGUE_FILE, League
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import PlayOptions

DEFAULT_GOAL = 100
_LOOK_SECONDS = 0.5  # how often a run looks for somebody who waits
_LEAST_RUN_SECONDS = 15  # a run may go on for so long before a new entry ends it, since starting bots is slow
_RETRY_SECONDS = 600  # a bot that did not start is tried again after this, as the machine may have been busy


class _GiveWay(Exception):
    """Ends the ladder's run between two games."""


class Ladder:
    """Brings each version of an open league up to `goal` games. Until then, the version has no rank."""

    def __init__(
        self, path: Path, options: PlayOptions, listener: RunListener, games_per_bot: int | None = None
    ) -> None:
        """Store the goal in the league. Raises InputError if it is closed, or may not run its entries."""
        with editing(path, tell=listener.tell) as league:
            require_leave_to_run(league)
            self.goal = games_per_bot or _usual_goal(league.record)
            if league.record.ladder_games != self.goal:
                league.record.ladder_games = self.goal
                save(league)
        self._path, self._options = path, options
        self._listener = cast(RunListener, _AfterEachGame(listener, self._give_way_if_asked))
        self._stages = Stages(self.goal, (4,), options, self._listener)
        self._idle_at: object = None  # the state of the record when there was last nothing to play
        self._began = self._next_look = 0.0
        self._next_retry = time.monotonic() + _RETRY_SECONDS
        self._seen: object = None
        self._others_wait: Callable[[], bool] = bool

    def play_next(self, others_wait: Callable[[], bool] = bool) -> bool:
        """Play one run, and return False if there is none to play now. That answer is cheap to repeat.

        A long run pauses when `others_wait`, and the next call goes on with it.
        """
        self._others_wait = others_wait
        if self._stages.unfit and time.monotonic() > self._next_retry:
            self._stages.unfit.clear()
            self._idle_at, self._next_retry = None, time.monotonic() + _RETRY_SECONDS
        if (state := self._record_state()) == self._idle_at:
            return False
        with ladder_turn(self._path) as may_play:
            if not may_play:
                return False
            self._began, self._seen = time.monotonic(), None
            try:
                played = self._play(League(self._path))
            except _GiveWay:
                return True
        self._idle_at = None if played else state
        return played

    def _play(self, league: League) -> bool:
        if league.record.closed:
            return False
        if (run := interrupted_stage(league, self.goal)) and not self._has_newcomer(league):
            try:
                finish_run(league, run, self._options, self._listener)
            except InputError as error:  # one of its bots no longer starts, so a new run takes its place
                self._listener.warn(str(error))
            else:
                return True
        try:
            return self._stages.play_next(league)
        except TooFewEntries:
            return False

    def _give_way_if_asked(self) -> None:
        if (now := time.monotonic()) < self._next_look:
            return
        self._next_look = now + _LOOK_SECONDS
        if organiser_waits(self._path):
            raise _GiveWay
        if now - self._began <= _LEAST_RUN_SECONDS:
            return
        if self._others_wait():
            raise _GiveWay
        if (state := self._record_state()) != self._seen:
            self._seen = state
            if self._has_newcomer(League(self._path)):
                raise _GiveWay

    def _has_newcomer(self, league: League) -> bool:
        """Return whether a version that can start has never been given a game."""
        waiting = {(name, version.number) for name, version in league.playing.items()} - self._stages.unfit
        return bool(waiting.difference(*(run.versions.items() for run in league.record.runs)))

    def _record_state(self) -> object:
        return file_stamp(self._path / LEAGUE_FILE)


class _AfterEachGame:
    """Passes everything on to a listener, and calls `then` after each game that is logged."""

    def __init__(self, listener: RunListener, then: Callable[[], None]) -> None:
        self._listener, self._then = listener, then

    def __getattr__(self, name: str) -> Any:
        return getattr(self._listener, name)

    def logged(self) -> None:
        self._listener.logged()
        self._then()


def _usual_goal(record: LeagueRecord) -> int:
    last_play = next((run.games_per_bot for run in reversed(record.runs) if run.games_per_bot), None)
    return record.ladder_games or record.settings.games_per_bot or last_play or DEFAULT_GOAL
