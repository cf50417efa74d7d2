"""The addresses of the server, and what each answers.

An entrant's token travels only in the `Authorization` header, which the page's own script adds. There are no
cookies, so another site's form or script can do nothing in an entrant's name. An invitation's link holds the
token after its `#`, which a browser sends neither to a server nor as a referrer.
"""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO, Final

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import Receive, Scope, Send

from sphinx_cli import limits
from sphinx_cli.arena.documents import FRONT_PAGE, Document, PageCache
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.arena.own_page import OwnPages
from sphinx_cli.arena.processes import Remote
from sphinx_cli.arena.queue import DISK_FULL, file_in, new_draft
from sphinx_cli.arena.reception import Reception, Refusal, microseconds
from sphinx_cli.arena.site import LiveSite
from sphinx_cli.errors import SphinxError
from sphinx_cli.records.league_entrants import Member
from sphinx_cli.report.pages import static_files
from sphinx_cli.text import printable

# On every answer. The pages' own policy, in their heads, allows nothing from elsewhere.
HEADERS: Final = [
    ("Content-Security-Policy", "frame-ancestors 'none'"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
]
_PRIVATE = {"Cache-Control": "no-store"}
_DISCARDING_SECONDS = 10
_READINGS_PER_ENTRANT = 4  # that may wait for a reader at once


def make_app(options: ServeOptions, has_entrants: bool, warn: Callable[[str], None]) -> Starlette:
    """Return the application. `warn` tells the organiser of a fault, whose details no visitor gets."""
    site = Remote(LiveSite, options)
    cache = PageCache(
        lambda wanted: site.call(LiveSite.read, wanted), lambda path: site.call(LiveSite.document, path), warn
    )
    texts = static_files() | static_files(__package__)
    static = {name: Document.of(name, text) for name, text in texts.items()}

    async def public(request: Request) -> Response:
        path = request.path_params["path"] or FRONT_PAGE
        if (document := static.get(path) or await cache.get(path)) is None:
            raise HTTPException(404, "There is no such page.")
        return _send(request, document)

    async def failed(request: Request, error: Exception) -> Response:
        warn(printable(f"A request has failed. {error}"))
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            refusal = Refusal(507, "The server's disk is full. Tell the organiser, and try again.", 60)
        else:
            refusal = Refusal(503, "The server cannot do that now, and has told its organiser why.", 60)
        return _refused(request, refusal)

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        cache.begin_reading()  # the first takes longest, and need not wait for a visitor
        yield

    routes: list[BaseRoute] = [*_EntrantRoutes(options, site, cache).routes] if has_entrants else []
    routes.append(Route("/{path:path}", public))
    if base := options.base_path:
        # It answers with and without the prefix, whichever of the two a proxy passes on.
        to_folder = RedirectResponse(f"./{base.rpartition('/')[2]}/")
        routes = [Route(base, lambda _: to_folder), Mount(base, routes=routes), *routes]
    return Starlette(
        routes=routes,
        lifespan=lifespan,
        exception_handlers={Refusal: _refused, SphinxError: failed, OSError: failed},
    )


def _send(request: Request, document: Document) -> Response:
    headers = {"ETag": document.etag, "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
    if request.headers.get("If-None-Match") == document.etag:
        return Response(status_code=304, headers=headers)
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Response(document.compressed, 200, headers | {"Content-Encoding": "gzip"}, document.media_type)
    return Response(document.body, 200, headers, document.media_type)


def _refused(_request: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, Refusal)
    headers = _PRIVATE | ({"Retry-After": str(refusal.retry_seconds)} if refusal.retry_seconds else {})
    if refusal.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return _EarlyAnswer({"error": str(refusal)}, refusal.status, headers)


class _EarlyAnswer(JSONResponse):
    """Answers at once, and then discards the rest of the request.

    Many clients read nothing until they have sent all. Hanging up on them would hide the answer.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(_DISCARDING_SECONDS):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})


class _EntrantRoutes:
    """All that needs a token. No address names an entrant: the token alone says whose data is meant."""

    def __init__(self, options: ServeOptions, site: Remote[LiveSite], cache: PageCache) -> None:
        self._options, self._site, self._cache = options, site, cache
        self._reception, self._own = Reception(options), Remote(OwnPages, options)
        self._readings: dict[str, int] = {}  # by entrant: how many wait for a reader
        self.routes = [
            Route("/api/me", self._status),
            Route("/api/me/uploads", self._upload, methods=["POST"]),
            Route("/api/me/practice", self._ask_for_practice, methods=["POST"]),
            self._reading("/api/me/results", self._results),
            self._reading("/api/me/feedback", self._own_page(OwnPages.feedback)),
            self._reading("/api/me/decisions", self._own_page(OwnPages.decisions)),
            self._reading("/api/me/replays/{run:int}/{game:int}", self._own_page(OwnPages.replay)),
            self._reading("/api/me/practice/{number:int}", self._own_page(OwnPages.practice)),
            self._reading(
                "/api/me/practice/{number:int}/{game:int}", self._own_page(OwnPages.practice_replay)
            ),
        ]

    async def _entrant(self, request: Request) -> Member:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Refusal(401, "This needs your token, in the header `Authorization: Bearer TOKEN`.")
        return await run_in_threadpool(self._reception.entrant, token.strip())

    async def _status(self, request: Request) -> Response:
        status = await run_in_threadpool(self._reception.status, await self._entrant(request))
        return JSONResponse(status, headers=_PRIVATE)

    async def _ask_for_practice(self, request: Request) -> Response:
        member, opponent = await self._entrant(request), request.query_params.get("opponent", "")
        ticket = await run_in_threadpool(self._reception.ask_for_practice, member, opponent)
        return JSONResponse({"number": ticket.number}, 202, _PRIVATE)

    async def _upload(self, request: Request) -> Response:
        """Everything that can refuse an upload does so before its body is read."""
        arrived, member = microseconds(), await self._entrant(request)
        name, length = request.query_params.get("name", ""), request.headers.get("Content-Length", "")
        if not name:
            raise Refusal(400, "Give the file's name, as in ?name=bot.zip.")
        if not length.isdecimal() or "Transfer-Encoding" in request.headers:
            raise Refusal(411, "Send the file as the body of the request, with a Content-Length.")
        ticket = await run_in_threadpool(self._reception.begin_upload, member, name, int(length), arrived)
        draft: Path | None = None
        try:
            draft = await run_in_threadpool(new_draft, self._options.path)
            with file_in(draft, ticket.what).open("wb") as file:
                await _receive(request, file)
            await run_in_threadpool(self._reception.uploads.accept, draft, member.folder, ticket)
        finally:
            await run_in_threadpool(self._reception.end_upload, member)
            if draft:
                shutil.rmtree(draft, ignore_errors=True)
        return JSONResponse({"number": ticket.number}, 202, _PRIVATE)

    def _reading(self, path: str, read: Callable[..., Awaitable[str | bytes | None]]) -> Route:
        """Return the route of something that a reader makes: JSON as bytes, or a part of the page as text."""

        async def answer(request: Request) -> Response:
            member = await self._entrant(request)
            if self._readings.setdefault(member.folder, 0) >= _READINGS_PER_ENTRANT:
                raise Refusal(429, "Your earlier requests are still being answered.", 5)
            self._readings[member.folder] += 1
            try:
                body = await read(member, *request.path_params.values())
            finally:
                self._readings[member.folder] -= 1
            if body is None:
                raise Refusal(404, "You have no such game.")
            if isinstance(body, bytes):
                return Response(body, headers=_PRIVATE, media_type="application/json")
            return PlainTextResponse(body, headers=_PRIVATE)

        return Route(path, answer)

    def _own_page(
        self, method: Callable[..., str | bytes | None]
    ) -> Callable[..., Awaitable[str | bytes | None]]:
        return lambda member, *numbers: self._own.call(method, member.folder, *numbers)

    async def _results(self, member: Member) -> str:
        await self._cache.freshen()
        name = member.name if self._options.real_names else member.public_name
        return await self._site.call(LiveSite.own_results, name)


async def _receive(request: Request, file: IO[bytes]) -> None:
    """Write the body to the disk. The HTTP server sees to it that its length is the one announced."""
    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS):
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
    except (TimeoutError, ClientDisconnect):
        raise Refusal(
            408, f"The upload did not arrive whole within {limits.UPLOAD_SECONDS} s. Send it again."
        ) from None
    await run_in_threadpool(file.flush)
    await run_in_threadpool(os.fsync, file.fileno())
