"""The answers that the front keeps in memory, and how it keeps them up to date."""

import asyncio
import gzip
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Final, NamedTuple

from sphinx_cli import limits
from sphinx_cli.errors import SphinxError

FRONT_PAGE: Final = "index.html"
STANDINGS_JSON: Final = "api/standings"
LATEST_JSON: Final = "api/latest"

_POLLED = (FRONT_PAGE, STANDINGS_JSON, LATEST_JSON)  # made with each reading, so that nobody waits for them
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", "": "application/json"}
_CACHE_BYTES = 32 * limits.MIB
_REST_FACTOR = 2  # after reading the logs, rest for this many times the CPU time that it took
_SHORTEST_REST_SECONDS = 0.1
_QUIET_SECONDS = 5  # after so long without a request, what is in memory may be very old
# How long the request that starts a reading waits for it, before it makes do with the last one.
_PATIENCE_SECONDS = 0.3
_PATIENCE_AFTER_QUIET_SECONDS = 10


class Document(NamedTuple):
    """The body of an answer, ready to be sent."""

    body: bytes
    compressed: bytes
    etag: str
    media_type: str

    @classmethod
    def of(cls, path: str, text: str | bytes) -> "Document":
        """Return the document at `path` that has this text."""
        body, suffix = text.encode() if isinstance(text, str) else text, PurePosixPath(path).suffix
        if suffix == ".html":
            body = b"<!doctype html>\n" + body
        etag = f'W/"{sha256(body).hexdigest()[:24]}"'
        return cls(body, gzip.compress(body, compresslevel=4, mtime=0), etag, _MEDIA_TYPES[suffix])


class Reading(NamedTuple):
    """The result of looking at the logs again."""

    documents: dict[str, Document] | None  # None if nothing has changed
    cpu_seconds: float


class PageCache:
    """The public pages as of the last reading of the logs. The logs are read only while somebody looks."""

    def __init__(
        self,
        read: Callable[[Collection[str]], Awaitable[Reading]],
        make: Callable[[str], Awaitable[Document | None]],
        warn: Callable[[str], None],
    ) -> None:
        """`read` looks at the logs and makes the pages that it is given. `make` makes any other."""
        self._read, self._make, self._warn = read, make, warn
        self._documents: OrderedDict[str, Document] = OrderedDict()  # the least recently used first
        self._making: dict[str, asyncio.Task[Document | None]] = {}
        self._polled = {FRONT_PAGE}
        self._reading: asyncio.Task[None] | None = None
        self._has_read = False
        self._next_reading = self._last_request = 0.0

    async def get(self, path: str) -> Document | None:
        """Return a page, or None if there is no such page. Raise SphinxError if it cannot be made."""
        if path in _POLLED:
            self._polled.add(path)
        await self.freshen()
        if path in self._documents:
            self._documents.move_to_end(path)
            return self._documents[path]
        if path not in self._making:
            self._making[path] = asyncio.create_task(self._make_and_keep(path))
        return await asyncio.shield(self._making[path])

    async def freshen(self) -> None:
        """Begin a reading if one is due, and wait for it as long as is reasonable."""
        now = time.monotonic()
        was_quiet, self._last_request = now - self._last_request > _QUIET_SECONDS, now
        patience = None
        if self._reading is None and now >= self._next_reading:
            self.begin_reading()
            patience = _PATIENCE_AFTER_QUIET_SECONDS if was_quiet else _PATIENCE_SECONDS
        if self._reading and (patience or not self._has_read):
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(self._reading), patience if self._has_read else None)

    def begin_reading(self) -> None:
        """Look at the logs again, in the background."""
        self._reading = asyncio.create_task(self._read_again())

    async def _read_again(self) -> None:
        polled, self._polled = self._polled, {FRONT_PAGE}
        rest = float(_QUIET_SECONDS)
        try:
            documents, cpu_seconds = await self._read(polled)
            if documents is None:
                self._polled |= polled
            else:
                self._documents, self._has_read = OrderedDict(documents), True
            rest = max(_SHORTEST_REST_SECONDS, _REST_FACTOR * cpu_seconds)
        except SphinxError as error:
            self._warn(f"The pages cannot be brought up to date. {error}")
        finally:
            self._reading, self._next_reading = None, time.monotonic() + rest

    async def _make_and_keep(self, path: str) -> Document | None:
        try:
            document = await self._make(path)
        finally:
            del self._making[path]
        if document:
            self._documents[path] = document
            while len(self._documents) > 1 and self._size() > _CACHE_BYTES:
                self._documents.popitem(last=False)
        return document

    def _size(self) -> int:
        return sum(len(document.body) + len(document.compressed) for document in self._documents.values())
