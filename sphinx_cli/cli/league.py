"""`sphinx league`. Each of its commands imports what it needs, so that `--help` stays quick."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sphinx_cli import limits
from sphinx_cli.cli import league_entrants, league_invite
from sphinx_cli.cli.league_options import (
    advise,
    disclosure_options,
    league_command,
    league_folder,
    out_option,
    sandbox_option,
)
from sphinx_cli.cli.results import details_option, print_results
from sphinx_cli.cli.run_options import (
    clock_options,
    machine_options,
    readable_option,
    rule_options,
    setting_option,
)
from sphinx_cli.errors import InputError
from sphinx_cli.process.system import quote_command
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.league_entries import entries_table
from sphinx_cli.ui.console.output import print_json, warn

if TYPE_CHECKING:
    from sphinx_cli.tournament.session import PlayOptions
    from sphinx_cli.ui.console.progress import RunProgress

_GAMES = click.IntRange(1, limits.GAMES)
_skip_broken = click.option(
    "--skip-broken", is_flag=True, help="Finish an interrupted run although a bot cannot start; it forfeits."
)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("league", cls=_InOrder)
def command() -> None:
    """Run a contest over weeks in one folder, from the submissions to the grades.

    `standings`, `report`, `verify`, `forfeits`, `replay`, `analyse` and `resume` take that folder too.
    """


@command.command("new", short_help="Make a league, and publish a commitment to its secret.")
@league_folder
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--title", help="The heading of the pages and the feedback.  [the folder's name]")
@click.option("--bot", "bots", multiple=True, metavar="[NAME=]PATH", help="Add a bot at once.")
@click.option("--bots", "folders", multiple=True, metavar="DIR", help="Add every submission in DIR at once.")
@setting_option("players")
@setting_option("games_per_bot", help="The default for `league play`.")
@setting_option("games", help="The default for `league final`.  [100]")
@click.option("--duplicate/--no-duplicate", default=None, hidden=True)  # refused, with the reason
@click.option("--seed", hidden=True)
@click.option("--gauntlet", multiple=True, hidden=True)
@click.option("--skip-broken", is_flag=True, default=None, hidden=True)  # a league always does
@clock_options
@rule_options
@readable_option
@machine_options
def new(
    folder: Path,
    file: Path | None,
    title: str | None,
    bots: tuple[str, ...],
    folders: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Make a league in DIR with a tournament's settings, from the TOML FILE and the flags.

    It draws a secret, from which all deals follow, and prints a commitment to it. Give that to the entrants
    now. Entries run in the sandbox, with a memory limit and without the built-in opponents.
    """
    from sphinx_cli.league.adding import parse_source
    from sphinx_cli.league.creation import new_league, sources_of
    from sphinx_cli.tournament.config import TournamentConfig, config_of_flags, read_config

    config, requests = read_config(file) if file else (TournamentConfig(), [])
    config = config.overridden_by(config_of_flags(bot_folders=list(folders), **flags))
    sources = [*sources_of(config, requests), *map(parse_source, bots)]
    record = new_league(folder, config, title, file, warn)
    if as_json:
        print_json({"commitment": record.commitment})
    else:
        click.echo(f"Commitment: {record.commitment}")
    advise(f"Give this to the entrants now. Next: {league_command('add', folder, 'PATH')}")
    if sources:
        click.echo(
            entries_table(*league_entrants.add_sources(folder, sources, by_name=False, concurrency=None)),
            err=as_json,
        )


for _command in (*league_entrants.COMMANDS, league_invite.command):
    command.add_command(_command)


@command.command("play", short_help="Bring each current entry up to a number of games.")
@league_folder
@click.option("--games-per-bot", type=_GAMES, metavar="N", help="The total that each entry should have.")
@sandbox_option
@_skip_broken
@machine_options
@details_option
def play(
    folder: Path, games_per_bot: int | None, sandbox: bool | None, as_json: bool, details: bool, **flags: Any
) -> None:
    """Bring each current entry up to N games, mostly against opponents of like strength.

    Games that it already has count, so the same command continues after an interruption, and after a
    resubmission plays only what the new version lacks.
    """
    from sphinx_cli.league.editing import open_for_change
    from sphinx_cli.league.play import play_up_to

    record = open_for_change(folder).record
    if not (goal := games_per_bot or record.ladder_games or record.settings.games_per_bot):
        raise InputError("Say how many games each entry should have, such as --games-per-bot 200.")
    options = _play_options(flags, "play", folder, "--games-per-bot", goal)
    with _playing(folder, sandbox) as progress:
        if not play_up_to(folder, goal, options, progress):
            progress.tell(f"Nothing to play: each entry that can start has {plural(goal, 'game')} or more.")
    print_results([folder], "json" if as_json else "table", details=details)


@command.command("final", short_help="Play a round-robin among the best, which decides their places.")
@league_folder
@click.option("--top", required=True, type=click.IntRange(2), metavar="N", help="How many entries qualify.")
@click.option("--players", type=click.IntRange(2, 4), metavar="N", help="Seats at a table.  [the league's]")
@click.option("--games", type=_GAMES, metavar="N", help="Games at each table in all.  [the league's, or 100]")
@click.option("--anew", is_flag=True, help="Play another final, although the finalists are the same.")
@sandbox_option
@_skip_broken
@machine_options
@details_option
def final(
    folder: Path,
    top: int,
    players: int | None,
    games: int | None,
    anew: bool,
    sandbox: bool | None,
    as_json: bool,
    details: bool,
    **flags: Any,
) -> None:
    """Play a round-robin on fresh deals among the best N. Once finished, it decides their places.

    The same command continues after an interruption, and a larger --games extends the final. With other
    finalists or seats, it plays a new final, which replaces the earlier one when it has finished.
    """
    from sphinx_cli.league.final import play_final

    given = {"--top": top, "--players": players, "--games": games}
    words = [word for flag, value in given.items() if value for word in (flag, value)]
    options = _play_options(flags, "final", folder, *words)
    with _playing(folder, sandbox) as progress:
        play_final(folder, top, players, games, anew, options, progress)
    print_results([folder], "json" if as_json else "table", details=details)


@command.command("appeal", short_help="Have games played again, in place of the originals.")
@league_folder
@click.argument("games", metavar="GAME...", nargs=-1, required=True)
@click.option("--reason", required=True, metavar="TEXT", help="Why. It is published, so name nobody.")
@sandbox_option
@_skip_broken
@machine_options
@details_option
def appeal(
    folder: Path,
    games: tuple[str, ...],
    reason: str,
    sandbox: bool | None,
    as_json: bool,
    details: bool,
    **flags: Any,
) -> None:
    """Play each GAME, such as 2:17, again: by the same versions in the same seats, on a fresh deal.

    The new games count in place of the originals, which stay in the logs. The standings, the pages and
    `sphinx verify` say so. `sphinx forfeits DIR` shows how much CPU time a bot had before each timeout.
    """
    from sphinx_cli.league.appeal import play_again

    options = _play_options(flags, "appeal", folder, *games, "--reason", reason)
    with _playing(folder, sandbox) as progress:
        play_again(folder, games, reason, options, progress)
    print_results([folder], "json" if as_json else "table", details=details)


@command.command("remove", short_help="Disqualify an entrant, or undo that.")
@league_folder
@click.argument("name")
@click.option(
    "--reason", metavar="TEXT", help="For you and the entrant. It is published only with --reasons."
)
@click.option("--undo", is_flag=True, help="Let the entrant back in, with all its games.")
def remove(folder: Path, name: str, reason: str | None, undo: bool) -> None:
    """Disqualify the entrant NAME. Its games stay in the logs, but count for nobody."""
    from sphinx_cli.league.editing import editing, set_disqualified
    from sphinx_cli.league.final import effect_on_final

    if undo and reason is not None:
        raise click.UsageError("--undo takes no --reason.")
    with editing(folder, tell=advise) as league:
        member = league.entrant_named(name)
        if undo and member.disqualified is None:
            click.echo(f"{member.name} was not disqualified.")
            return
        set_disqualified(league, member, None if undo else reason or "")
    news = (
        "is back in, and its games count again" if undo else "is disqualified, and its games no longer count"
    )
    click.echo(f"{member.name} {news}.")
    if effect := effect_on_final(league, member):
        click.echo(effect)
    if not undo:
        advise("`sphinx league play` makes up the games that its opponents now lack.")
        advise(f"To undo it: {league_command('remove', folder, member.name, '--undo')}")


@command.command("close", short_help="End the league, reveal its secret, and publish it.")
@league_folder
@out_option("Where to write the pages and the logs.")
@disclosure_options
@click.option("--info", is_flag=True, help="Publish the bots' `info` lines too.")
@click.option(
    "--drop-unfinished", is_flag=True, help="Close although a final is unfinished. It will not count."
)
def close(folder: Path, out: Path, **choices: bool) -> None:
    """End the league for good, reveal its secret, and write pages and logs that can be published.

    It verifies the league first, and changes nothing if that fails. The folder shows aliases, and has no
    stderr, sources or local paths. Post the seal that this prints: with it, anybody can check the folder.
    A closed league can be published again.
    """
    from sphinx_cli.league.publication import Publisher, close_league
    from sphinx_cli.report.privacy import Censor
    from sphinx_cli.report.site import ReportOptions, write_report
    from sphinx_cli.stats.contest import open_contest
    from sphinx_cli.ui.console.progress import RunProgress

    with RunProgress() as progress:

        def write_pages(site: Path) -> None:
            written = write_report(open_contest(site), site, ReportOptions(info=choices["info"]))
            for warning in written.standings.warnings:
                progress.warn(warning)

        publisher = Publisher(censor_for=Censor, write_pages=write_pages, **choices)
        record, seal = close_league(folder, out, publisher, progress)
    click.echo(f"Commitment: {record.commitment}\nSecret: {record.secret}\nSeal: {seal}")
    advise(
        f"The league is closed. Publish the folder {out}, and post the seal. Anybody can then check it with:"
    )
    advise(quote_command(["sphinx", "verify", str(out), "--commitment", record.commitment, "--seal", seal]))
    click.echo(printable(str(out / "index.html")))


@contextmanager
def _playing(folder: Path, sandbox: bool | None) -> Iterator["RunProgress"]:
    """Act on --sandbox or --no-sandbox, and show the progress of the games that follow."""
    from sphinx_cli.league.confining import settle_sandbox
    from sphinx_cli.ui.console.progress import RunProgress

    with RunProgress() as progress:
        settle_sandbox(folder, sandbox, progress)
        yield progress


def _play_options(flags: dict[str, Any], *words: object) -> "PlayOptions":
    """Return the options for a command that plays. `words` repeat that command after an interruption."""
    from sphinx_cli.tournament.config import config_of_flags
    from sphinx_cli.tournament.session import PlayOptions

    config_of_flags(**flags)
    cluster = ("--cluster", flags["cluster"]) if flags["cluster"] else ()
    return PlayOptions(**flags, resume_command=league_command(*words, *cluster))
