"""What entrants have asked for, on disk: the uploads and practice games that wait, and what became of them.

    arena/drafts/NAME/                  an upload that is still arriving
    arena/KIND/NUMBER-KEY/              waits its turn: `ticket.json`, `output.txt`, and the upload in `file/`
    arena/entrants/KEY/KIND/NUMBER.json the ticket again, with its result
    arena/entrants/KEY/unchecked/       its last upload that could not be checked

A request is accepted by renaming its finished draft, and leaves the queue only after its result is stored.
So a kill at any moment loses nothing that was accepted; at worst, a request is handled twice.
"""

import errno
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Final, Literal, NamedTuple, TypeAlias

import cattrs
import orjson
from attrs import asdict, evolve, frozen

from sphinx_cli import limits
from sphinx_cli.disk import replace_file
from sphinx_cli.process.system import IS_WINDOWS

Kind: TypeAlias = Literal["uploads", "practice"]

OUTPUT_BYTES: Final = 128 * limits.KIB  # of a build and a check together
DISK_FULL: Final = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_RESULTS_KEPT = 200  # per entrant and kind, and any more that are still needed to count a day's
_TICKET_FILE = "ticket.json"
DAY_MICROSECONDS: Final = 24 * 3600 * 1_000_000


def arena_folder(league: Path) -> Path:
    """Return the folder in a league that holds all that only the arena needs."""
    return league / "arena"


def entrant_folder(league: Path, key: str) -> Path:
    """Return the folder of an entrant's results and practice games."""
    return arena_folder(league) / "entrants" / key


@frozen(kw_only=True)
class Ticket:
    """One request of an entrant. It waits while it has no `status`."""

    number: int  # the microsecond at which it came; no two have the same
    what: str  # the name of the uploaded file, or of the opponent
    size: int = 0  # of the file, in bytes
    status: str | None = None  # as `league add` gives it; or `played`, or `refused`
    version: int | None = None
    playing: int | None = None  # the entrant's version that was in play afterwards
    problem: str = ""
    notes: tuple[str, ...] = ()


class Place(NamedTuple):
    """A place in a queue. Places sort by their time."""

    number: int
    key: str  # of the entrant


class Queue:
    """The requests of one kind. The front adds to it and the keeper takes from it, without a lock."""

    def __init__(self, league: Path, kind: Kind) -> None:
        self._league, self._kind = league, kind
        self._folder = arena_folder(league) / kind

    def waiting(self) -> list[Place]:
        """Return the places of the requests that have no result yet, the oldest first."""
        try:
            names = [path.name.partition("-") for path in self._folder.iterdir()]
        except FileNotFoundError:
            return []
        return sorted(Place(int(number), key) for number, _, key in names if number.isdecimal() and key)

    def ticket(self, place: Place) -> Ticket:
        """Return a waiting request."""
        return _read_ticket(self._path(place) / _TICKET_FILE)

    def file(self, place: Place) -> Path:
        """Return the file of a waiting upload."""
        return file_in(self._path(place), self.ticket(place).what)

    def tickets_of(self, key: str) -> list[Ticket]:
        """Return an entrant's requests, waiting or not, the oldest first."""
        # The queue is read first, so a request that leaves it meanwhile is found among the results.
        paths = [self._path(place) / _TICKET_FILE for place in self.waiting() if place.key == key]
        tickets = {}
        for path in [*paths, *self._results(key).glob("[0-9]*.json")]:
            with suppress(FileNotFoundError):
                ticket = _read_ticket(path)
                tickets[ticket.number] = ticket
        return [tickets[number] for number in sorted(tickets)]

    def output_path(self, place: Place) -> Path:
        """Return the file for what a waiting request prints. It exists once the request's turn has come."""
        return self._path(place) / "output.txt"

    def output(self, place: Place) -> str | None:
        """Return what a request has printed, or None if it has not begun. Only the latest results keep it."""
        for path in (self.output_path(place), self._results(place.key) / f"{place.number}.txt"):
            with suppress(FileNotFoundError):
                return path.read_text(encoding="utf-8", errors="replace")
        return None

    def accept(self, draft: Path, key: str, ticket: Ticket) -> None:
        """Put a finished draft in the queue. Once this returns, the request survives a power cut."""
        replace_file(draft / _TICKET_FILE, orjson.dumps(asdict(ticket)))
        self._folder.mkdir(exist_ok=True)
        for folder in (draft / "file", draft):
            _sync_folder(folder)
        draft.rename(self._path(Place(ticket.number, key)))
        _sync_folder(self._folder)

    def keep_file(self, place: Place) -> Path:
        """Copy an upload that cannot be checked to where the organiser finds it, over the entrant's last."""
        file, folder = self.file(place), entrant_folder(self._league, place.key) / "unchecked"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return Path(shutil.copy(file, folder))

    def finish(self, place: Place, result: Ticket) -> None:
        """Store the result of a request, and take it out of the queue."""
        results = self._results(place.key)
        results.mkdir(parents=True, exist_ok=True)
        replace_file(results / f"{place.number}.txt", (self.output(place) or "").encode(), durable=False)
        replace_file(results / f"{place.number}.json", orjson.dumps(asdict(evolve(result, size=0))))
        # A rename takes it out at once, so that a kill cannot leave half a request in the queue.
        discarded = new_draft(self._league)
        self._path(place).rename(discarded / "finished")
        shutil.rmtree(discarded, ignore_errors=True)
        old = sorted(results.glob("[0-9]*.json"))[:-_RESULTS_KEPT]
        expired = [path for path in old if int(path.stem) < place.number - DAY_MICROSECONDS]
        for path in [*expired, *sorted(results.glob("[0-9]*.txt"))[:-3]]:
            path.unlink()

    def _path(self, place: Place) -> Path:
        return self._folder / f"{place.number}-{place.key}"

    def _results(self, key: str) -> Path:
        return entrant_folder(self._league, key) / self._kind


def new_draft(league: Path) -> Path:
    """Return a new folder in which to put a request together."""
    drafts = arena_folder(league) / "drafts"
    drafts.mkdir(exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=drafts))
    (draft / "file").mkdir()
    return draft


def file_in(request: Path, name: str) -> Path:
    """Return where the uploaded file lies in the folder of a draft or a waiting request."""
    return request / "file" / name


def discard_drafts(league: Path) -> None:
    """Remove what a killed server was still receiving. Nobody was told that it had been accepted."""
    shutil.rmtree(arena_folder(league) / "drafts", ignore_errors=True)


def _read_ticket(path: Path) -> Ticket:
    return cattrs.structure(orjson.loads(path.read_bytes()), Ticket)


def _sync_folder(folder: Path) -> None:
    if not IS_WINDOWS:  # where a folder cannot be opened
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
