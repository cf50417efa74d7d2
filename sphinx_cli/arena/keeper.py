"""Does the work that entrants wait for: checks their uploads, and plays the ladder and practice games."""

import os
import shutil
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from math import ceil
from pathlib import Path

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.arena.queue import DISK_FULL, OUTPUT_BYTES, Place, Queue, Ticket, arena_folder, entrant_folder
from sphinx_cli.arena.reception import time_of
from sphinx_cli.entrants.resolve import BotRequest, BrokenBot, resolve_field
from sphinx_cli.errors import SphinxError
from sphinx_cli.league.entries import BuildLimits, bot_of, private_paths, scrubber_for
from sphinx_cli.league.ladder import Ladder
from sphinx_cli.league.uploads import add_upload, drop_old_files, invitee_for
from sphinx_cli.league.versions import AddedEntry
from sphinx_cli.process import system
from sphinx_cli.records.league_entrants import Member
from sphinx_cli.records.league_folder import League
from sphinx_cli.records.run import Run
from sphinx_cli.records.secret import new_secret
from sphinx_cli.text import printable
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import NewRun, PlayOptions

_POLL_SECONDS = 0.2
_RETRY_SECONDS = 10  # after a fault of the machine, such as a full disk
_PRACTICE_GAMES = 4  # rounded up, so that the entrant sits equally often in each seat
_PRACTICE_TURN_SECONDS = 15
_FEWEST_CHECKERS = 2  # so that one slow build never holds up the queue
_CORES_TO_SPARE_ONE = 4
_ROOM_FOR_A_BUILD = 64 * limits.MIB


def practice_folder(league: Path, key: str, number: int) -> Path:
    """Return the run folder of the practice games that have this ticket. The league does not list it."""
    return entrant_folder(league, key) / "games" / str(number)


def _play_options(options: ServeOptions) -> PlayOptions:
    """Where the organiser has not chosen, a machine that can spare a core keeps one for pages and builds."""
    record, concurrency = League(options.path).record, options.concurrency
    cluster = options.cluster or record.cluster
    if not (concurrency or cluster):
        concurrency = record.concurrency or system.cores() - (system.cores() >= _CORES_TO_SPARE_ONE)
    return PlayOptions(concurrency=concurrency, cluster=cluster)


def _rule_out_a_full_disk(problem: str, league: Path) -> None:
    """Raise OSError if an upload may have failed for lack of room. Its own words are no proof of that."""
    is_named = any(os.strerror(number) in problem for number in DISK_FULL)
    with tempfile.TemporaryFile(dir=arena_folder(league)) as probe:
        probe.write(bytes(_ROOM_FOR_A_BUILD if is_named else limits.MIB))


class Keeper:
    """Works through an open league's queues, and keeps its ladder going. No fault stops it for good."""

    def __init__(self, options: ServeOptions, listener: RunListener) -> None:
        """Raise InputError if the league cannot be played on this machine."""
        self._options, self._path, self._listener = options, options.path, listener
        self._uploads, self._practices = Queue(self._path, "uploads"), Queue(self._path, "practice")
        self._play_options = _play_options(options)
        self._ladder = Ladder(self._path, self._play_options, listener, options.games_per_bot)
        self.goal = self._ladder.goal
        self._lock = threading.Lock()
        self._resting: dict[str, float] = {}  # by entrant: until when its uploads are left alone
        self._ladder_rests_until = 0.0

    def start_checking(self) -> None:
        """Check uploads from now on, in threads that end with the process."""
        for _ in range(max(_FEWEST_CHECKERS, system.cores() // 4)):
            threading.Thread(target=self._check_uploads, daemon=True).start()

    def play(self) -> None:
        """Give practice games a turn and then the ladder, or rest a moment if neither has games to play."""
        practised = self._attempt("Practice games", self._practise_for_a_turn)
        played = False
        if time.monotonic() >= self._ladder_rests_until:
            outcome = self._attempt("The ladder", partial(self._ladder.play_next, self._practice_waits))
            if outcome is None:
                self._ladder_rests_until = time.monotonic() + _RETRY_SECONDS
            played = bool(outcome)
        if not (practised or played):
            time.sleep(_RETRY_SECONDS if practised is None else _POLL_SECONDS)

    def _practice_waits(self) -> bool:
        return bool(self._practices.waiting())

    def _attempt(self, what: str, job: Callable[[], bool]) -> bool | None:
        """Return what the job returns, or None after telling the organiser why it failed."""
        try:
            return job()
        except SphinxError as error:
            why = str(error)
        except OSError as error:
            why = printable(f"{error.filename or self._path}: {error.strerror}.")
        except Exception:  # the pages and the other jobs can go on
            why = traceback.format_exc()
        self._listener.warn(f"{what} will be tried again in {_RETRY_SECONDS} s. {why}")
        return None

    def _check_uploads(self) -> None:
        while True:
            if place := self._next_upload():
                done = self._attempt(f"The upload of {place.key}", partial(self._check, place))
                with self._lock:
                    self._resting[place.key] = 0 if done else time.monotonic() + _RETRY_SECONDS
            else:
                time.sleep(_POLL_SECONDS)

    def _next_upload(self) -> Place | None:
        """Take the oldest upload. Each entrant's are checked one at a time, in their order."""
        with self._lock:
            now = time.monotonic()
            for place in self._uploads.waiting():
                if self._resting.get(place.key, 0) <= now:
                    self._resting[place.key] = float("inf")
                    return place
        return None

    def _check(self, place: Place) -> bool:
        """A fault of the machine is raised, and leaves the upload in the queue."""
        league, ticket = League(self._path), self._uploads.ticket(place)
        member = invitee_for(league, place.key)
        if member is None:
            return self._set_aside(place, ticket, "Its entrant has left the league.")
        if league.record.closed or not league.record.settings.sandbox:
            return self._set_aside(place, ticket, "The league is closed, or no longer confined.")
        try:
            entry = self._add(place, ticket)
        except (SphinxError, OSError):
            raise
        except Exception:  # it would fail again and again, and keep that entrant's next uploads waiting
            self._listener.warn(traceback.format_exc())
            return self._set_aside(place, ticket, "The server failed to check it.")
        drop_old_files(self._path, place.key)
        if entry.problem:
            _rule_out_a_full_disk(entry.problem, self._path)
        result = evolve(
            ticket,
            status=entry.status,
            version=entry.version,
            playing=entry.playing,
            problem=entry.problem,
            notes=(*entry.warnings, *entry.notes),
        )
        self._uploads.finish(place, result)
        version = f", version {entry.version}" if entry.version else ""
        self._listener.tell(printable(f"{member.name}{version}: {entry.status}"))
        return True

    def _add(self, place: Place, ticket: Ticket) -> AddedEntry:
        options = self._options
        with self._uploads.output_path(place).open("wb", buffering=0) as output:

            def show(text: str) -> None:
                output.write(text.encode(errors="replace")[: max(0, OUTPUT_BYTES - output.tell())])

            return add_upload(
                self._path,
                place.key,
                self._uploads.file(place),
                received=time_of(ticket.number).isoformat(),
                on_output=show,
                build_limits=BuildLimits(options.build_seconds, options.build_memory, options.build_disk),
            )

    def _set_aside(self, place: Place, ticket: Ticket, why: str) -> bool:
        kept = self._uploads.keep_file(place)
        self._uploads.finish(place, evolve(ticket, status="refused", problem=f"{why} Tell the organiser."))
        self._listener.warn(printable(f"The upload of {place.key} is not in. {why} It is kept as {kept}."))
        return True

    def _practise_for_a_turn(self) -> bool:
        places, end = self._practices.waiting(), time.monotonic() + _PRACTICE_TURN_SECONDS
        for place in places:
            if time.monotonic() < end:
                self._practise(place)
        return bool(places)

    def _practise(self, place: Place) -> None:
        league, ticket = League(self._path), self._practices.ticket(place)
        member = invitee_for(league, place.key)
        self._practices.output_path(place).touch()
        if member is None or not league.record.settings.sandbox:
            result = evolve(ticket, status="refused", problem="This league has no practice games for you.")
        else:
            try:
                result = self._play_practice(league, member, ticket)
            except BrokenBot as broken:
                problem = scrubber_for(league, member, *member.versions)(broken.why)
                result = evolve(ticket, status="refused", problem=problem)
            except Exception as error:  # trying again would keep everybody else's practice waiting
                self._listener.warn(f"The practice games of {printable(member.name)} failed. {error}")
                result = evolve(
                    ticket, status="refused", problem="The server could not play them. Try again."
                )
        self._practices.finish(place, result)

    def _play_practice(self, league: League, member: Member, ticket: Ticket) -> Ticket:
        """Play on a seed of its own, so that practice tells nothing about the league's deals."""
        if (version := member.current) is None:
            raise BrokenBot(member.name, "You have no version in play.")
        folder = practice_folder(self._path, member.folder, ticket.number)
        shutil.rmtree(folder.parent, ignore_errors=True)  # only the latest are kept
        players = league.record.settings.players
        names = [ticket.what] if players == 2 else [f"{ticket.what}-{n}" for n in range(1, players)]
        opponents, _ = resolve_field([BotRequest(what=ticket.what, base=folder, name=name) for name in names])
        games = ceil(_PRACTICE_GAMES / players) * players
        run = Run(
            kind="match",
            seed=new_secret(),
            settings=evolve(league.record.settings, games=games, games_per_bot=None, luck_adjusted=False),
            layout=league.record.layout,
            bots=(evolve(bot_of(league, member, version), name=f"version {version.number}"), *opponents),
            hidden=private_paths(league),
        )
        with NewRun(run, folder, self._play_options, RunListener()) as new:
            field = new.warm_up()
            if field.broken:
                raise field.broken[0]
            new.store(evolve(field.run, bots=field.everyone))
            new.play()
        return evolve(ticket, status="played", version=version.number)
