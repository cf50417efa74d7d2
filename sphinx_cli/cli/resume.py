"""`sphinx resume`."""

from pathlib import Path
from typing import Any

import click

from sphinx_cli.cli.league_options import sandbox_option
from sphinx_cli.cli.results import details_option, print_results
from sphinx_cli.cli.run_options import machine_options, setting_option
from sphinx_cli.errors import InputError
from sphinx_cli.league.play import resume_league
from sphinx_cli.records.league_folder import is_league, league_around
from sphinx_cli.tournament.config import config_of_flags
from sphinx_cli.tournament.session import PlayOptions, resume_run
from sphinx_cli.tuning.folder import is_tuning
from sphinx_cli.ui.console.progress import RunProgress


@click.command("resume")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--games", type=int, metavar="N", help="Extend a run to N games per table in all, or a tuning to N."
)
@click.option(
    "--games-per-bot", type=int, metavar="N", help="Extend balanced rounds to N games per bot in all."
)
@click.option("--accept-changes", is_flag=True, help="Go on with the bots' files as they are now.")
@click.option("--skip-broken", is_flag=True, help="Go on although a bot cannot start; it forfeits its games.")
@sandbox_option
@setting_option("stop_on_forfeits")
@machine_options
@details_option
def command(
    folder: Path, accept_changes: bool, sandbox: bool | None, as_json: bool, details: bool, **flags: Any
) -> None:
    """Finish an interrupted run, league or tuning, or extend one. Logged games are not played again."""
    folder = league_around(folder) or folder  # only its league may play a league's run
    given = config_of_flags(**flags)
    options = PlayOptions(
        concurrency=given.concurrency,
        cluster=given.cluster,
        accept_changes=accept_changes,
        skip_broken=bool(given.skip_broken),
        stop_on_forfeits=bool(given.stop_on_forfeits),
    )
    if is_tuning(folder) and given.games_per_bot:
        raise InputError("A tuning is extended with --games.")
    if is_league(folder) and (given.games or given.games_per_bot):
        raise InputError(
            "A league is not extended here. Use `sphinx league play`, "
            "or `sphinx league final` with a larger --games."
        )
    if sandbox is not None and not is_league(folder):
        raise InputError("Only a league's sandbox can be changed. A run keeps its own settings.")
    if is_tuning(folder):
        from sphinx_cli.cli.tune import resume_tuning

        resume_tuning(folder, options, given.games, as_json)
        return
    with RunProgress() as progress:
        if is_league(folder):
            resume_league(folder, options, progress, sandbox)
        else:
            resume_run(folder, options, progress, given.games, given.games_per_bot)
    print_results([folder], "json" if as_json else "table", details=details)
