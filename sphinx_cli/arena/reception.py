"""Who is asking, and whether their upload or practice is accepted. It knows nothing of HTTP but its codes."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from math import ceil

from attrs import asdict

from sphinx_cli import limits
from sphinx_cli.arena.options import ServeOptions, too_large
from sphinx_cli.arena.queue import DAY_MICROSECONDS, Place, Queue, Ticket, new_draft
from sphinx_cli.arena.tokens import read_tokens, token_hash, tokens_path
from sphinx_cli.disk import file_stamp
from sphinx_cli.league.uploads import invitee_for
from sphinx_cli.names import file_name
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.records.league_entrants import Member
from sphinx_cli.records.league_folder import LEAGUE_FILE, League
from sphinx_cli.text import plural

_HOUR_MICROSECONDS = DAY_MICROSECONDS // 24
_TICKETS_SHOWN = 10
_NAME_BYTES = 100


class Refusal(Exception):
    """A request is not accepted. The message is for the entrant."""

    def __init__(self, status: int, message: str, retry_seconds: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_seconds = status, retry_seconds


def microseconds() -> int:
    """Return the time, as tickets are numbered."""
    return time.time_ns() // 1000


def time_of(number: int) -> datetime:
    """Return the time of a ticket's number."""
    return datetime.fromtimestamp(number // 1_000_000, UTC)


class Reception:
    """The entrants' side of a league. Its methods may be called from several threads."""

    def __init__(self, options: ServeOptions) -> None:
        self._options, self._path = options, options.path
        self.uploads, self.practices = Queue(self._path, "uploads"), Queue(self._path, "practice")
        self._lock = threading.RLock()
        self._stamp: object = None
        self._last_number = 0
        self._arriving: dict[str, int] = {}  # by entrant: the size of the upload that is being received
        self._sizes: dict[Place, int] = {}  # of the waiting uploads

    def entrant(self, token: str) -> Member:
        """Return the entrant whose token this is, as the league and the tokens are now."""
        with self._lock:
            if (stamp := file_stamp(self._path / LEAGUE_FILE, tokens_path(self._path))) != self._stamp:
                self._league, self._keys = League(self._path), read_tokens(self._path)
                self._stamp = stamp
            key = self._keys.get(token_hash(token))
            if key is None or (member := invitee_for(self._league, key)) is None:
                raise Refusal(401, "This token is not valid here. Ask the organiser for a new invitation.")
            return member

    def status(self, member: Member) -> dict[str, object]:
        """Return an entrant's latest requests, and whether it may upload now."""
        options, tickets = self._options, self.uploads.tickets_of(member.folder)
        try:
            self._require_upload_allowed(member, tickets, microseconds())
            refusal = None
        except Refusal as found:
            refusal = str(found)
        practices = self.practices.tickets_of(member.folder)[-1:]
        return {
            "name": member.name,
            "alias": member.name if options.real_names else member.public_name,
            "playing": member.current and member.current.number,
            "refusal": refusal,
            "upload_bytes": options.upload_bytes,
            "versions_left": max(
                0, options.versions_per_day - len(_versions_of_a_day(tickets, microseconds()))
            ),
            "deadline": options.deadline and options.deadline.isoformat(),
            "uploads": _described(self.uploads, member.folder, tickets[-_TICKETS_SHOWN:]),
            "practice": next(iter(_described(self.practices, member.folder, practices)), None),
        }

    def begin_upload(self, member: Member, name: str, size: int, arrived: int) -> Ticket:
        """Return the ticket for an upload whose first byte came at `arrived`. `end_upload` must follow."""
        with self._lock:
            self._require_upload_allowed(member, self.uploads.tickets_of(member.folder), arrived)
            if size > self._options.upload_bytes:
                raise Refusal(413, too_large(size, self._options.upload_bytes))
            if not size:
                raise Refusal(400, "The file is empty.")
            if member.folder in self._arriving:
                raise Refusal(429, "Another upload of yours is still arriving. Wait for it.", 5)
            sizes = [*self._waiting_sizes(), *self._arriving.values()]
            if len(sizes) >= limits.QUEUE_UPLOADS or sum(sizes) + size > limits.QUEUE_BYTES:
                raise Refusal(503, "The queue of uploads is full. Try again in a minute.", 60)
            self._arriving[member.folder] = size
            # A long name loses its start, because the suffix says what the file is.
            name = name.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore")
            return Ticket(number=self._new_number(arrived), what=file_name(name), size=size)

    def end_upload(self, member: Member) -> None:
        """Note that an entrant's upload has been accepted or given up."""
        with self._lock:
            del self._arriving[member.folder]

    def ask_for_practice(self, member: Member, opponent: str) -> Ticket:
        """Queue practice games against a built-in bot."""
        with self._lock:
            self._require_open(member)
            if opponent not in BUILTIN_NAMES:
                raise Refusal(400, f"The opponent must be one of: {', '.join(BUILTIN_NAMES)}.")
            if not member.current:
                raise Refusal(409, "You have no working version yet. Upload one first.")
            tickets, now = self.practices.tickets_of(member.folder), microseconds()
            if any(ticket.status is None for ticket in tickets):
                raise Refusal(429, "Your last practice games are still to be played. Wait for them.", 5)
            recent = [ticket for ticket in tickets if ticket.number > now - _HOUR_MICROSECONDS]
            _require_rate(
                recent, limits.PRACTICES_PER_HOUR, "round", "of practice an hour", _HOUR_MICROSECONDS
            )
            ticket = Ticket(number=self._new_number(now), what=opponent)
            self.practices.accept(new_draft(self._path), member.folder, ticket)
            return ticket

    def _require_open(self, member: Member) -> None:
        record = self._league.record
        if record.closed:
            raise Refusal(403, "The league is closed.")
        if not record.settings.sandbox:
            raise Refusal(403, "This league is not confined, so it takes no uploads. Tell the organiser.")
        if member.disqualified is not None:
            raise Refusal(403, f"You are disqualified. {member.disqualified}".rstrip())

    def _require_upload_allowed(self, member: Member, tickets: Sequence[Ticket], now: int) -> None:
        self._require_open(member)
        deadline = self._options.deadline
        if deadline and now / 1e6 > deadline.timestamp():
            raise Refusal(403, f"The deadline has passed. It was {deadline:%Y-%m-%d %H:%M %Z}.")
        if sum(ticket.status is None for ticket in tickets) >= limits.UPLOADS_WAITING:
            message = (
                f"You have {limits.UPLOADS_WAITING} uploads waiting, which is the limit. Try again later."
            )
            raise Refusal(429, message, 10)
        versions = _versions_of_a_day(tickets, now)
        _require_rate(versions, self._options.versions_per_day, "new version", "a day", DAY_MICROSECONDS)
        recent = [ticket for ticket in tickets if ticket.number > now - _HOUR_MICROSECONDS]
        _require_rate(recent, limits.UPLOADS_PER_HOUR, "upload", "an hour", _HOUR_MICROSECONDS)

    def _waiting_sizes(self) -> list[int]:
        sizes = {}
        for place in self.uploads.waiting():
            with suppress(FileNotFoundError):  # it has just been checked
                sizes[place] = self._sizes.get(place) or self.uploads.ticket(place).size
        self._sizes = sizes
        return list(sizes.values())

    def _new_number(self, now: int) -> int:
        self._last_number = max(now, self._last_number + 1)
        return self._last_number


def _versions_of_a_day(tickets: Sequence[Ticket], now: int) -> list[Ticket]:
    """Return the last day's uploads that became a working version, or still may."""
    return [
        ticket
        for ticket in tickets
        if ticket.number > now - DAY_MICROSECONDS and ticket.status in (None, "new", "updated")
    ]


def _require_rate(recent: Sequence[Ticket], limit: int, noun: str, per: str, period: int) -> None:
    if len(recent) >= limit:
        seconds = max(1, ceil((recent[-limit].number + period - microseconds()) / 1e6))
        minutes = ceil(seconds / 60)
        wait = plural(minutes, "minute") if minutes < 120 else plural(ceil(minutes / 60), "hour")
        raise Refusal(429, f"The limit is {plural(limit, noun)} {per}. Try again in {wait}.", seconds)


def _described(queue: Queue, key: str, tickets: Sequence[Ticket]) -> list[dict[str, object]]:
    """Return tickets as the entrant sees them, the latest first."""
    waiting, described = queue.waiting(), []
    for ticket in reversed(tickets):
        place = Place(ticket.number, key)
        output = queue.output(place)
        described.append(
            asdict(ticket)
            | {
                "received": time_of(ticket.number).isoformat(),
                "status": ticket.status or ("waiting" if output is None else "running"),
                "ahead": waiting.index(place) if place in waiting else 0,
                "output": output or "",
            }
        )
    return described
