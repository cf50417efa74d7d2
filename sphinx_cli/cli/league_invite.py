"""`sphinx league invite`: the entrants' tokens and links for the arena."""

import csv
import sys
from pathlib import Path

import click

from sphinx_cli.cli.league_options import advise, league_folder
from sphinx_cli.text import plural


@click.command("invite", short_help="Give the entrants their tokens and links for `sphinx serve`.")
@league_folder
@click.option("--url", required=True, help="The address at which the entrants reach `sphinx serve`.")
@click.option(
    "--replace", multiple=True, metavar="NAME", help="Give this entrant a new token, and end its old one."
)
@click.option("--replace-all", is_flag=True, help="Do that for everybody.")
def command(folder: Path, url: str, replace: tuple[str, ...], replace_all: bool) -> None:
    """Give a token to each entrant or team that has none yet, and print CSV: name, token, link.

    The league keeps only the tokens' hashes, so they are printed this once. Send each entrant its own link.
    """
    from sphinx_cli.arena.client import link_of, server_address
    from sphinx_cli.arena.tokens import invite
    from sphinx_cli.stats.export import csv_text

    server = server_address(url)
    tokens = invite(folder, replace, replace_all)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["name", "token", "link"])
    writer.writerows([csv_text(name), token, link_of(server, token)] for name, token in tokens.items())
    sys.stdout.flush()
    if tokens:
        advise(f"{plural(len(tokens), 'invitation')}. Send each entrant its own link; it is not shown again.")
    else:
        advise("Everybody has a token already. For a lost one, add --replace NAME, or --replace-all.")
