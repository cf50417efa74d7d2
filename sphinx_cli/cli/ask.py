"""`sphinx ask`: put a question from a logged game to a bot again."""

from pathlib import Path

import click
from attrs import asdict, evolve

from sphinx_cli.analysis.evaluation import action_lines
from sphinx_cli.analysis.model import SAME_CHANCE, mark_of
from sphinx_cli.analysis.questions import Question, find_question
from sphinx_cli.entrants.resolve import refreshed, reread, resolve_bots
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.narration.analysis import change
from sphinx_cli.records.game import Play
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.records.verify import CheckedGame
from sphinx_cli.referee.dialogue_printer import DialoguePrinter
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.referee.seat import Fault, explain
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.text import printable, printable_lines
from sphinx_cli.tournament.bot_flags import BotFlags
from sphinx_cli.ui.console.analysis_text import question_lines
from sphinx_cli.ui.console.output import print_json
from sphinx_cli.ui.console.progress import prepare_judge


@click.command("ask")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("game")
@click.argument("number", metavar="QUESTION", type=int)
@click.argument("bot", required=False)
@click.option(
    "--option", "option_flags", multiple=True, metavar="NAME.KEY=VALUE", help="Set an option of the bot NAME."
)
@click.option("--no-clock", is_flag=True, help="No time limit, as for a debugger.  [the logged clock]")
@click.option("--sandbox/--no-sandbox", default=None, help="Confine the bot.  [as in the run]")
@click.option("--dialogue", is_flag=True, help="Show every line to and from the bot.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    folder: Path,
    game: str,
    number: int,
    bot: str | None,
    option_flags: tuple[str, ...],
    no_clock: bool,
    sandbox: bool | None,
    dialogue: bool,
    as_json: bool,
) -> None:
    """Put question number QUESTION of a logged game to BOT, and judge its answer.

    `sphinx analyse` numbers the questions. Without BOT, the bot that was asked then is started as its
    files are now, so you can see whether a change has fixed a mistake.
    """
    opened = open_contest(folder).open_game(game)
    run, seats = opened.folder.run, opened.record["seats"]
    question = find_question(opened.steps, number)
    asked = seats[question.answer.seat - 1]
    (entrant,) = BotFlags(options=option_flags).applied_to([_entrant(run, asked, bot)])
    settings = evolve(
        run.settings,
        clock=TimeControl() if no_clock else _logged_clock(run.clock_of(asked), question),
        sandbox=run.settings.sandbox if sandbox is None else sandbox,
    )
    prepare_judge(run.board)
    play, stderr = _ask(evolve(entrant, clock=None), settings, opened, question, dialogue)
    action, info = play[0], play[3] if len(play) > 3 else []
    lines = action_lines(question.view)
    loss = max(line.chance for line in lines.values()) - lines[action].chance
    played = question.answer.action if question.answer.kind == "play" else None
    if as_json:
        result = {
            "bot": entrant.name,
            "action": action,
            "played": played,
            "loss": loss,
            "mark": mark_of(loss),
        }
        answers = {answer: asdict(line) for answer, line in lines.items()}
        result |= {"info": info, "stderr": stderr, "answers": answers}
        print_json(result)
        return
    notes = {action: "then and now"} if action == played else {action: "now", played: "then"}
    click.echo("\n".join(question_lines(question, seats, lines, notes)) + "\n")
    for text in info:
        click.echo(f"info {printable(text)}")
    if stderr:
        click.echo(printable_lines(stderr), err=True)
    verdict = "the best answer"
    if loss >= SAME_CHANCE:
        verdict = f"{mark_of(loss) or 'close to the best'}, {change(-loss)}"
    click.echo(f"{entrant.name} answers {action}: {verdict}.")


def _entrant(run: Run, asked: str, bot: str | None) -> Entrant:
    """Return the bot that the user names, which may be one of the run's, or else the one that was asked."""
    try:
        if bot is not None:
            return resolve_bots([bot])[0]
    except InputError:
        if bot not in run.names:
            raise
    entrant = refreshed(reread(run.entrant(bot or asked)))
    if not entrant.command:
        why = "is a person" if entrant.kind == "person" else "was published without its command"
        raise InputError(
            f"{printable(entrant.name)} {why}. Name a bot to ask after QUESTION, such as master."
        )
    return entrant


def _logged_clock(clock: TimeControl, question: Question) -> TimeControl:
    """Return a clock that shows, at this question, the time that it showed then."""
    answer = question.answer
    if clock.time_ms is None or answer.clock_ms is None:
        return clock
    return TimeControl(time_ms=answer.clock_ms - clock.inc_ms * answer.round, inc_ms=clock.inc_ms)


def _ask(
    entrant: Entrant, settings: Settings, game: CheckedGame, question: Question, dialogue: bool
) -> tuple[Play, str]:
    """Tell a new process all that the seat had been told, and return its answer and its stderr."""
    record, seat = game.record, question.answer.seat
    hidden = (*game.folder.run.hidden, str(game.folder.path.absolute()))
    with Launcher(settings, [entrant], hidden, DialoguePrinter() if dialogue else None) as launcher:
        for warning in launcher.prepare(entrant).warnings:
            click.echo(f"Warning: {entrant.name}: {warning}", err=True)
        bot = launcher.seat(entrant)
        try:
            bot.begin(question.state, seat, record["bot_seeds"][seat - 1], record["deal"])
            play = bot.ask(question.state)
        except Fault as fault:
            why = explain(fault.message, fault.line, question.state.legal, fault.stderr)
            raise SphinxError(f"{entrant.name} would forfeit: {fault.reason}\n{why}") from None
        remarks = bot.end(question.state)
    return play, "".join(remark["text"] for remark in remarks if remark["kind"] == "stderr")
