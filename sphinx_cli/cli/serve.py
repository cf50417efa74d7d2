"""`sphinx serve`: live pages of a run or a league, and an open league's uploads and ladder."""

import re
from datetime import datetime, time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from sphinx_cli import limits
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.cli.league_options import disclosure_options, sandbox_option
from sphinx_cli.cli.run_options import setting_options
from sphinx_cli.errors import InputError
from sphinx_cli.text import printable

_USUAL = ServeOptions(path=Path())
_MEGABYTES = click.IntRange(1, 1_000_000)


def _deadline(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
        if not re.search(r"\d[T ]\d", text):  # a day alone lasts until its end
            moment = datetime.combine(moment, time.max)
        return moment if moment.tzinfo else moment.astimezone()
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter(
            f"'{printable(text)}' is not a time. Write 2027-03-01 or '2027-03-01 18:00', in this machine's "
            "time zone, or add one, as in 2027-03-01T18:00+01:00."
        ) from None


def _base_path(_context: click.Context, _option: click.Parameter, text: str) -> str:
    parts = [part for part in text.split("/") if part]
    if not all(re.fullmatch(r"[A-Za-z0-9_~-][A-Za-z0-9_.~-]*", part) for part in parts):
        raise click.BadParameter(f"'{printable(text)}' is not a path such as /cs101.")
    return "".join(f"/{part}" for part in parts)


@click.command("serve", context_settings={"show_default": True})
@click.argument("path", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--host", default=_USUAL.host, help="Where to listen. 0.0.0.0 lets other machines in.")
@click.option(
    "--port", default=_USUAL.port, type=click.IntRange(0, 65535), metavar="N", help="0 takes a free one."
)
@click.option(
    "--base-path", default="", metavar="/PATH", callback=_base_path, help="Answer under this sub-path too."
)
@click.option("--title", help="The heading of the pages.")
@click.option(
    "--info/--no-info",
    default=None,
    help="Show the bots' `info` lines in public replays.  [on, but off for a league]",
)
@disclosure_options
@click.option("--deadline", metavar="TIME", callback=_deadline, help="Take no uploads after this time.")
@click.option(
    "--upload-size",
    default=_USUAL.upload_bytes // limits.MIB,
    type=click.IntRange(1, limits.SUBMISSION_BYTES // limits.MIB),
    metavar="MIB",
    help="The largest upload.",
)
@click.option(
    "--versions-per-day",
    default=_USUAL.versions_per_day,
    type=click.IntRange(1, 400),
    metavar="N",
    help="Working versions that an entrant may hand in within 24 hours.",
)
@click.option(
    "--build-timeout",
    "build_seconds",
    default=_USUAL.build_seconds,
    type=click.IntRange(1, limits.SECONDS),
    metavar="SECONDS",
    help="The longest build of an upload.",
)
@click.option(
    "--build-memory",
    default=_USUAL.build_memory,
    type=_MEGABYTES,
    metavar="MB",
    help="The memory that a build may hold.",
)
@click.option(
    "--build-disk", default=_USUAL.build_disk, type=_MEGABYTES, metavar="MB", help="What a build may write."
)
@click.option(
    "--games-per-bot",
    type=click.IntRange(1, limits.GAMES),
    metavar="N",
    help="The games that a version needs for a rank.  [the league's, or 100]",
)
@sandbox_option
@setting_options("concurrency", "cluster")
def command(path: Path, title: str | None, info: bool | None, upload_size: int, **flags: Any) -> None:
    """Serve the pages of a run or a league, and update them while games are played.

    For an open, confined league, also take the uploads of those whom `sphinx league invite` has invited,
    check them, and bring each new version up to the league's games per bot. Ctrl-C stops the server, and
    the same command goes on.
    """
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise InputError("`sphinx serve` needs the extra `arena`: pip install 'sphinx-referee[arena]'")
    from sphinx_cli.arena.server import serve
    from sphinx_cli.stats.contest import open_contest
    from sphinx_cli.tournament.config import config_of_flags

    config_of_flags(concurrency=flags["concurrency"], cluster=flags["cluster"])
    if not flags["host"].strip():
        raise InputError("--host is empty. To let other machines in, use --host 0.0.0.0.")
    contest = open_contest(path)
    if info and contest.league and not contest.league.record.closed:
        raise InputError("--info would show entrants each other's `info` lines. Close the league first.")
    options = ServeOptions(
        path=path,
        title=title and printable(title),
        info=contest.league is None if info is None else info,
        upload_bytes=upload_size * limits.MIB,
        **flags,
    )
    serve(contest, options)
