"""`sphinx submit`: hand a bot in to an arena."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.text import printable, printable_lines
from sphinx_cli.ui.console.output import print_json

if TYPE_CHECKING:
    from sphinx_cli.arena.client import Client

_IN_PLAY = ("new", "updated", "unchanged")


@click.command("submit")
@click.argument("url")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(url: str, path: Path, as_json: bool) -> None:
    """Upload the bot at PATH to the arena at URL, and wait for its check. Exit with 1 if it is not in.

    PATH is a folder, an archive or one source file. The token of your invitation comes from SPHINX_TOKEN or
    a prompt, and is then remembered for that server.
    """
    from sphinx_cli.arena.client import OWN_PAGE, link_of, pack, server_address

    server = server_address(url)
    client, token, status = _sign_in(server, url.partition("#")[2])
    if status["refusal"]:
        raise SphinxError(printable(status["refusal"]))
    name, data = pack(path, status["upload_bytes"], _tell)
    number = client.upload(name, data)
    _tell(printable(f"Uploaded {name} for {status['name']}. Waiting for its check."))
    upload = client.await_check(number, _tell)
    # The token stays out of a pipe, which may end in a log.
    page = link_of(server, token) if sys.stdout.isatty() else server + OWN_PAGE
    if as_json:
        keys = "status", "version", "playing", "problem", "notes"
        print_json({key: upload[key] for key in keys} | {"page": page})
    else:
        lines = [_verdict(upload), upload["problem"], *upload["notes"], f"Your page: {page}"]
        click.echo(printable_lines("\n".join(filter(None, lines))))
    sys.exit(0 if upload["status"] in _IN_PLAY else 1)


def _sign_in(server: str, token_of_link: str) -> tuple["Client", str, dict[str, Any]]:
    """Return a client whose token the server knows, that token, and the entrant's status."""
    from sphinx_cli.arena.client import Client, WrongToken, remember_token, remembered_token

    given, remembered = token_of_link or os.environ.get("SPHINX_TOKEN"), remembered_token(server)
    if remembered and not given:
        try:
            client = Client(server, remembered)
            return client, remembered, client.status()
        except WrongToken:
            _tell("The token that was remembered for this server is no longer valid.")
    token = (given or _ask_for_token()).rpartition("#")[2].strip()  # the whole link will do
    client = Client(server, token)
    status = client.status()
    if token != remembered:
        try:
            remember_token(server, token)
        except OSError as error:
            _tell(f"Warning: the token cannot be remembered: {error.strerror}.")
    return client, token, status


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Your token", hide_input=True, err=True))
    if token := sys.stdin.readline().strip():
        return token
    raise InputError("There is no token. Set SPHINX_TOKEN to the one in your invitation.")


def _verdict(upload: dict[str, Any]) -> str:
    if upload["status"] == "unchanged":
        return f"Nothing has changed: version {upload['version']} has the same files, and stays in."
    if upload["status"] in _IN_PLAY:
        return f"Version {upload['version']} is in."
    return "It is not in." + (f" Version {upload['playing']} still plays." if upload["playing"] else "")


def _tell(text: str) -> None:
    click.echo(text, err=True)
