"""`sphinx league`. Each of its commands imports what it needs, so that `--help` stays quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sphinx_cli import limits
from sphinx_cli.cli import league_entrants
from sphinx_cli.cli.league_options import advise, league_command, league_folder, out_option
from sphinx_cli.cli.results import details_option, print_results
from sphinx_cli.cli.run_options import clock_options, machine_options, rule_options, setting_option
from sphinx_cli.errors import InputError
from sphinx_cli.process.system import quote_command
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.league_entries import entries_table
from sphinx_cli.ui.console.output import print_json, warn

if TYPE_CHECKING:
    from sphinx_cli.tournament.session import PlayOptions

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
    now. With --sandbox, entries cannot use the built-in opponents, unless you add --no-fair-play.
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


for _command in league_entrants.COMMANDS:
    command.add_command(_command)


@command.command("play", short_help="Bring each current entry up to a number of games.")
@league_folder
@click.option("--games-per-bot", type=_GAMES, metavar="N", help="The total that each entry should have.")
@_skip_broken
@machine_options
@details_option
def play(folder: Path, games_per_bot: int | None, as_json: bool, details: bool, **flags: Any) -> None:
    """Bring each current entry up to N games, mostly against opponents of like strength.

    Games that it already has count, so the same command continues after an interruption, and after a
    resubmission plays only what the new version lacks.
    """
    from sphinx_cli.league.editing import editing
    from sphinx_cli.league.play import play_up_to
    from sphinx_cli.ui.console.progress import RunProgress

    with editing(folder) as league, RunProgress() as progress:
        if not (goal := games_per_bot or league.record.settings.games_per_bot):
            raise InputError("Say how many games each entry should have, such as --games-per-bot 200.")
        options = _play_options(flags, "play", folder, "--games-per-bot", goal)
        if not play_up_to(league, goal, options, progress):
            progress.tell(f"Nothing to play: each entry that can start has {plural(goal, 'game')} or more.")
    print_results([folder], "json" if as_json else "table", details=details)


@command.command("final", short_help="Play a round-robin among the best, which decides their places.")
@league_folder
@click.option("--top", required=True, type=click.IntRange(2), metavar="N", help="How many entries qualify.")
@click.option("--players", type=click.IntRange(2, 4), metavar="N", help="Seats at a table.  [the league's]")
@click.option("--games", type=_GAMES, metavar="N", help="Games at each table.  [the league's, or 100]")
@_skip_broken
@machine_options
@details_option
def final(
    folder: Path, top: int, players: int | None, games: int | None, as_json: bool, details: bool, **flags: Any
) -> None:
    """Play a round-robin on fresh deals among the best N. It decides their places, and is shown apart.

    The same command continues after an interruption. A later final replaces an earlier one.
    """
    from sphinx_cli.league.editing import editing
    from sphinx_cli.league.final import play_final
    from sphinx_cli.ui.console.progress import RunProgress

    given = {"--top": top, "--players": players, "--games": games}
    words = [word for flag, value in given.items() if value for word in (flag, value)]
    options = _play_options(flags, "final", folder, *words)
    with editing(folder) as league, RunProgress() as progress:
        play_final(league, top, players, games, options, progress)
    print_results([folder], "json" if as_json else "table", details=details)


@command.command("remove", short_help="Disqualify an entrant, or undo that.")
@league_folder
@click.argument("name")
@click.option("--reason", metavar="TEXT", help="Shown in the standings, on the pages and in the feedback.")
@click.option("--undo", is_flag=True, help="Let the entrant back in, with all its games.")
def remove(folder: Path, name: str, reason: str | None, undo: bool) -> None:
    """Disqualify the entrant NAME. Its games stay in the logs, but count for nobody."""
    from sphinx_cli.league.editing import set_disqualified

    if undo and reason is not None:
        raise click.UsageError("--undo takes no --reason.")
    member, was_disqualified = set_disqualified(folder, name, None if undo else reason or "")
    if undo:
        news = "is back in, and its games count again" if was_disqualified else "was not disqualified"
        click.echo(f"{member.name} {news}.")
    else:
        click.echo(f"{member.name} is disqualified, and its games no longer count.")
        advise("`sphinx league play` makes up the games that its opponents now lack.")
        advise(f"To undo it: {league_command('remove', folder, member.name, '--undo')}")


@command.command("close", short_help="End the league, reveal its secret, and publish it.")
@league_folder
@out_option("Where to write the pages and the logs.")
@click.option("--info", is_flag=True, help="Publish the bots' `info` lines too.")
def close(folder: Path, out: Path, info: bool) -> None:
    """End the league for good, reveal its secret, and write pages and logs that can be published.

    Anybody can check that folder with `sphinx verify`. It has no stderr, no sources and no local paths.
    A closed league can be published again.
    """
    from sphinx_cli.league.editing import editing
    from sphinx_cli.league.publication import close_league, publish_logs, require_site_folder
    from sphinx_cli.report.privacy import Censor
    from sphinx_cli.report.site import ReportOptions, write_report
    from sphinx_cli.stats.contest import contest_of, open_contest

    with editing(folder, even_closed=True) as league:
        require_site_folder(league, out)
        out.mkdir(parents=True, exist_ok=True)
        close_league(league)
        publish_logs(league, out, Censor(contest_of(league)), info)
    # The pages are made from the published logs, so they cannot show more than those do.
    warn(*write_report(open_contest(out), out, ReportOptions(info=info)).standings.warnings)
    click.echo(f"Commitment: {league.record.commitment}\nSecret: {league.record.secret}")
    check = quote_command(["sphinx", "verify", str(out), "--commitment", league.record.commitment])
    advise(f"The league is closed. Publish the folder {out}. Anybody can check it with:")
    advise(check)
    click.echo(printable(str(out / "index.html")))


def _play_options(flags: dict[str, Any], *words: object) -> "PlayOptions":
    """Return the options for a command that plays. `words` repeat that command after an interruption."""
    from sphinx_cli.tournament.config import config_of_flags
    from sphinx_cli.tournament.session import PlayOptions

    config_of_flags(**flags)
    cluster = ("--cluster", flags["cluster"]) if flags["cluster"] else ()
    return PlayOptions(**flags, resume_command=league_command(*words, *cluster))
