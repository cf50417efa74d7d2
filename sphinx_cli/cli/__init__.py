"""The `sphinx` command: one module per subcommand, imported only when it is run."""

from importlib import import_module

import click

from sphinx_cli import __version__
from sphinx_cli.errors import SphinxError
from sphinx_cli.process import system
from sphinx_cli.process.streams import steady_streams
from sphinx_cli.text import printable, suggestion

EXIT_INTERRUPTED = 130

# The summaries stand here so that `sphinx --help` imports none of the commands.
COMMAND_GROUPS = {
    "Start here": {
        "play": "Play a game in the terminal.",
        "new-bot": "Write a starter bot.",
        "match": "Play one table of bots, or test which of two is stronger.",
        "tournament": "Play a tournament between bots.",
        "league": "Run a contest over weeks, from submissions to grades.",
    },
    "Improve a bot": {
        "check": "Check that a bot follows the protocol.",
        "analyse": "Find the mistakes and the luck in games, and check a judgement by rollout.",
        "ask": "Put a logged question, or a suite of them, to a bot.",
        "versions": "List, rate, restore and prune a bot's versions.",
        "tune": "Find good values for a bot's numeric options.",
        "submit": "Hand a bot in to an arena.",
    },
    "Use the results": {
        "standings": "Show the table of one or more runs.",
        "replay": "Step through a logged game.",
        "forfeits": "Say why each forfeited game was lost.",
        "report": "Write web pages of one or more runs.",
        "serve": "Serve live pages, and run a league as an arena.",
        "verify": "Check a run's log against the rules and the seed.",
        "resume": "Finish an interrupted run.",
    },
    "Rarely needed": {
        "bot": "Run a built-in bot on stdin and stdout.",
        "perft": "Count the ends of a turn, to check a port of the rules.",
        "prepare": "Prepare the master bot for a board.",
        "train": "Train the master bot's network by self-play.",
        "bench": "Measure speed and memory.",
    },
}
COMMANDS = [name for group in COMMAND_GROUPS.values() for name in group]


class LazyGroup(click.Group):
    """Imports a command only when it runs, and prints errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names of the commands."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import a command's module and return the command, or None if there is none of that name."""
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Find the command that was typed, and suggest one after a typing error."""
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. {suggestion(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands, grouped by who uses them."""
        width = max(map(len, COMMANDS))
        for title, summaries in COMMAND_GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries.items()])

    def invoke(self, ctx: click.Context) -> object:
        """Run the command, and turn each error that a user can fix into a message and an exit status."""
        try:
            return super().invoke(ctx)
        except SphinxError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)
        except UnicodeError as error:
            click.echo(f"Error: a name or path cannot be encoded ({error}). Set PYTHONUTF8=1.", err=True)
            ctx.exit(2)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            click.echo(printable(f"Error: {where}{error.strerror or error}."), err=True)
            ctx.exit(1)


@click.group(
    cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="sphinx")
def sphinx() -> None:
    """A referee, tournament runner and opponent for the board game Sphinx.

    `sphinx COMMAND --help` explains a command.
    """


def main() -> None:
    """Run the command line."""
    system.interrupt_on_termination()
    steady_streams()
    sphinx(prog_name="sphinx")
