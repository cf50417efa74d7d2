"""`sphinx check`."""

from math import isnan

import click

from sphinx_cli import limits


@click.command("check")
@click.argument("bot")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0.001, limits.SECONDS),
    default=10,
    help="How long to wait for any one answer.  [default: 10]",
)
@click.option("--sandbox", is_flag=True, help="Confine the bot, as a contest may.")
@click.pass_context
def command(ctx: click.Context, bot: str, timeout: float, sandbox: bool) -> None:
    """Try a bot against the protocol, and say how to fix what fails.

    BOT is a built-in bot, a program, a script, a folder with a bot.toml, or a command line in quotes.
    The exit status is 1 if an item fails.
    """
    from sphinx_cli.check.checklist import Checker
    from sphinx_cli.check.evidence import describe, save_input
    from sphinx_cli.entrants.resolve import resolve_bots
    from sphinx_cli.records.run import Settings
    from sphinx_cli.referee.launcher import Launcher
    from sphinx_cli.ui.console.output import warn

    if isnan(timeout):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="--timeout")
    [entrant] = resolve_bots([bot], warn)
    failed = []
    settings = Settings(start_timeout_ms=round(timeout * 1000), sandbox=sandbox)
    with Launcher(settings, [entrant]) as launcher:
        launcher.build(entrant)
        click.echo(f"Checking {entrant.name}")
        for verdict in Checker(launcher, entrant).verdicts():
            failed += [verdict.name] if verdict.failure else []
            input_file = save_input(verdict.name, verdict.failure) if verdict.failure else None
            click.echo(describe(verdict, input_file, _coloured))
        warn(*launcher.warnings())
    click.echo(f"{entrant.name} failed: {', '.join(failed)}." if failed else f"{entrant.name} passed.")
    ctx.exit(1 if failed else 0)


def _coloured(mark: str) -> str:
    return click.style(mark, fg="green") if mark == "ok" else click.style(mark, fg="red", bold=True)
