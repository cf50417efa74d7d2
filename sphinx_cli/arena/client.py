"""The entrant's side of the arena: packs a bot, uploads it and follows its check. It needs no extra."""

import io
import json
import os
import time
import urllib.request
import zipfile
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any, Final
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit, urlunsplit

from sphinx_cli import limits
from sphinx_cli.arena.options import too_large
from sphinx_cli.disk import replace_file
from sphinx_cli.entrants.contents import is_environment, is_litter, matches
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.files.bot_file import BOT_FILE, find_bot_file, read_bot_file
from sphinx_cli.files.user_folders import state_folder
from sphinx_cli.names import listed
from sphinx_cli.text import printable, printable_lines

OWN_PAGE: Final = "me.html"

_ANSWER_SECONDS = 120
_ANSWER_BYTES = 8 * limits.MIB
_POLL_SECONDS = 0.4
_OUTAGE_SECONDS = 60  # for which a server may be away while its check is awaited
_SECRETS_FILE = ".env"
_TOOL_MARKS = ("CACHEDIR.TAG", "CMakeCache.txt", "games.jsonl")  # in the folders of Cargo, CMake and a run


class WrongToken(SphinxError):
    """The server does not know the token."""


class _Unreachable(SphinxError):
    pass


def server_address(url: str) -> str:
    """Return the address of a server's folder, from any form of it: an invitation's link will do."""
    try:
        parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or "@" in parts.netloc or " " in parts.netloc:
        shown = printable(url.partition("#")[0])
        raise InputError(f"'{shown}' is not the address of a server. Write one like http://HOST:8000.")
    folder = parts.path.rpartition("/")[0] if parts.path.endswith(".html") else parts.path.rstrip("/")
    return urlunsplit((parts.scheme, parts.netloc.lower(), quote(folder, safe="/%~") + "/", "", ""))


def link_of(server: str, token: str) -> str:
    """Return the link that opens an entrant's own page."""
    return f"{server}{OWN_PAGE}#{token}"


def remembered_token(server: str) -> str | None:
    """Return the token that this user last used with this server."""
    return _remembered().get(server)


def remember_token(server: str, token: str) -> None:
    """Store a token in a folder that only this user can read."""
    _tokens_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_file(_tokens_file(), json.dumps(_remembered() | {server: token}, indent=2).encode(), private=True)


def _tokens_file() -> Path:
    return state_folder() / "arena" / "tokens.json"


def _remembered() -> dict[str, str]:
    with suppress(FileNotFoundError, ValueError, AttributeError):  # a lost token is asked for again
        return {server: str(token) for server, token in json.loads(_tokens_file().read_bytes()).items()}
    return {}


def pack(path: Path, limit: int, tell: Callable[[str], None]) -> tuple[str, bytes]:
    """Return the name and the bytes to upload: a file as it is, and a folder as a zip."""
    if path.name == BOT_FILE:
        path = path.parent
    if path.is_file():
        if path.stat().st_size > limit:
            raise SphinxError(too_large(path.stat().st_size, limit))
        return path.name, path.read_bytes()
    files, left_out = _files_to_send(path)
    if left_out:
        tell(printable(f"Left out: {listed(left_out)}."))
    if not files:
        raise InputError(printable(f"{path} holds no files. Name the folder of your bot."))
    size = sum((path / name).stat().st_size for name in files)
    if size > limits.SUBMISSION_BYTES:
        raise SphinxError(too_large(size, limit))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in files:
            archive.write(path / name, name)
    if packed.tell() > limit:
        raise SphinxError(too_large(packed.tell(), limit))
    return f"{path.resolve().name or 'bot'}.zip", packed.getvalue()


def _files_to_send(folder: Path) -> tuple[list[str], list[str]]:
    """Return the files of a bot, and what is left out besides the litter of editors and version control."""
    bot_file = find_bot_file(folder)
    ignored = read_bot_file(bot_file).ignore if bot_file else ()
    files, left_out, waiting = [], [], [folder]
    for parent in waiting:
        for path in sorted(parent.iterdir()):
            name = path.relative_to(folder).as_posix()
            if is_litter(path.name) or (matches(name, ignored) and path != bot_file):
                continue
            if path.is_file() and path.name != _SECRETS_FILE:
                files.append(name)
            elif path.is_dir() and not (path.is_symlink() or _is_made_by_a_tool(path)):
                waiting.append(path)
            else:
                left_out.append(name)
        if len(files) > limits.BOT_FOLDER_FILES:
            raise InputError(
                printable(f"{folder} holds over {limits.BOT_FOLDER_FILES:,} files. ")
                + "Name the folder of your bot alone."
            )
    return files, left_out


def _is_made_by_a_tool(folder: Path) -> bool:
    return is_environment(folder) or any(os.path.isfile(folder / mark) for mark in _TOOL_MARKS)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the token to an address that the user did not name."""

    def redirect_request(self, *_arguments: object, **_keywords: object) -> None:
        return None


class Client:
    """One entrant's requests to one server. A refusal is raised as a SphinxError with the server's words."""

    def __init__(self, server: str, token: str) -> None:
        if not (token.isascii() and token.isalnum()):
            raise WrongToken("That is not a token. Copy the letters and digits from your invitation.")
        self._server, self._token = server, token
        is_local = urlsplit(server).hostname in ("127.0.0.1", "::1", "localhost")
        proxies = urllib.request.ProxyHandler({} if is_local else None)
        self._opener = urllib.request.build_opener(_NoRedirects, proxies)

    def status(self) -> dict[str, Any]:
        """Return the entrant's latest uploads, and what it may upload now."""
        return self._request("api/me")

    def standings(self) -> list[dict[str, Any]]:
        """Return the rows of the public table."""
        return list(self._request("api/standings")["standings"])

    def upload(self, name: str, data: bytes) -> int:
        """Upload a file, and return the number of its ticket."""
        return int(
            self._request(f"api/me/uploads?name={quote(name, safe='', errors='replace')}", data)["number"]
        )

    def await_check(self, number: int, show: Callable[[str], None]) -> dict[str, Any]:
        """Return an upload once it is checked. Until then, `show` gets its place and its output."""
        shown, ahead, last_answer = 0, 0, time.monotonic()
        while True:
            try:
                [upload] = [found for found in self.status()["uploads"] if found["number"] == number] or [
                    None
                ]
                last_answer = time.monotonic()
            except _Unreachable as error:
                if time.monotonic() - last_answer > _OUTAGE_SECONDS:
                    raise SphinxError(
                        f"{error}\nThe upload was accepted. Its result will be on your page."
                    ) from None
                time.sleep(1)
                continue
            if upload is None:
                raise SphinxError("Later uploads have taken its place. Its result is on your page.")
            is_done = upload["status"] not in ("waiting", "running")
            if upload["status"] == "waiting" and ahead != (ahead := upload["ahead"]) and ahead:
                show(f"Uploads before yours: {ahead}")
            lines = upload["output"].splitlines(keepends=True)
            lines = [line for line in lines if is_done or line.endswith("\n")]
            for line in lines[shown:]:
                show(printable_lines(line))
            shown = len(lines)
            if is_done:
                return dict(upload)
            time.sleep(_POLL_SECONDS * (1 + min(ahead, 10)))

    def _request(self, path: str, data: bytes | None = None) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/octet-stream"}
        try:
            with self._opener.open(
                urllib.request.Request(self._server + path, data, headers), timeout=_ANSWER_SECONDS
            ) as answer:
                return dict(json.loads(answer.read(_ANSWER_BYTES)))
        except HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except (OSError, HTTPException) as error:
            why = getattr(error, "reason", error)
            raise _Unreachable(
                printable(f"Cannot reach {self._server}: {getattr(why, 'strerror', None) or why}. ")
                + "Check the address, and that the server is running."
            ) from None
        except (ValueError, TypeError):
            raise SphinxError(self._not_an_arena()) from None

    def _refusal(self, error: HTTPError) -> SphinxError:
        with suppress(ValueError, KeyError, TypeError, OSError):
            message = printable(str(json.loads(error.read(_ANSWER_BYTES))["error"]))
            return WrongToken(message) if error.code == 401 else SphinxError(message)
        if target := error.headers.get("Location"):
            return SphinxError(
                printable(f"{self._server} has moved to {target.partition('api/me')[0]}. Name that.")
            )
        if error.code == 413:
            return SphinxError(
                "A proxy in front of the server finds the upload too large. Tell the organiser."
            )
        if error.code >= 500:
            return _Unreachable(f"{self._server} is not answering (HTTP {error.code}). Try again later.")
        return SphinxError(self._not_an_arena())

    def _not_an_arena(self) -> str:
        return f"{self._server} takes no uploads. Use the address from your invitation."
