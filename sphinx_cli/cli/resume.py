from pathlib import Path
from typing import Any

import click

from sphinx_cli.cli.results import print_results
from sphinx_cli.cli.run_options import machine_options
from sphinx_cli.tournament.config import plan_of_flags
from sphinx_cli.tournament.resume import ResumeOptions, resume_run
from sphinx_cli.ui.console.progress import RunProgress


@click.command("resume")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--accept-changes", is_flag=True, help="Go on although a bot's files have changed.")
@click.option("--skip-broken", is_flag=True, help="Go on although a bot cannot start; it forfeits its games.")
@machine_options
def command(folder: Path, as_json: bool, **flags: Any) -> None:
    """Finish an interrupted run. Games that are in its log are not played again."""
    plan_of_flags(concurrency=flags["concurrency"], cluster=flags["cluster"])
    with RunProgress() as progress:
        resume_run(folder, ResumeOptions(**flags), progress)
    print_results([folder], "json" if as_json else "table")
