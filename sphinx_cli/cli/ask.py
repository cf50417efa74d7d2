"""`sphinx ask`: put a question from a logged game, a code or a suite to a bot, and judge its answer."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import click
from attrs import evolve, frozen

from sphinx_cli.analysis.evaluation import action_lines, evaluate
from sphinx_cli.analysis.export import answers_json
from sphinx_cli.analysis.model import SAME_CHANCE, mark_of
from sphinx_cli.analysis.questions import Question, find_question, read_question
from sphinx_cli.analysis.suite import SHIPPED_SUITE, SuiteEntry, read_suite
from sphinx_cli.entrants.resolve import refreshed, reread, resolve_bots
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.game.actions import Action
from sphinx_cli.game.state import State
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.game.view import View, state_of
from sphinx_cli.kit.game import load_board
from sphinx_cli.narration.analysis import change, seat_names
from sphinx_cli.records.run import Entrant, Run, Settings
from sphinx_cli.referee.bot_process import DialoguePrinter
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.referee.seat import Fault, explain
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.text import plural, printable, printable_lines, shorten
from sphinx_cli.tournament.bot_flags import BotFlags
from sphinx_cli.ui.console.analysis_text import question_lines
from sphinx_cli.ui.console.output import print_json, warn
from sphinx_cli.ui.console.progress import prepare_judge, work_progress

_SHIPPED = "shipped"  # in place of a suite's file


class _Reply(NamedTuple):
    action: Action | None  # None if the bot would forfeit
    info: Sequence[str] = ()
    stderr: str = ""
    forfeit: str = ""  # the reason, and what is known of it


# It takes a question, and the seed for the bot's own randomness.
_Asker: TypeAlias = Callable[[View, int], _Reply]


@frozen(kw_only=True)
class _Wishes:
    """The flags that apply to any question."""

    option_flags: tuple[str, ...]
    no_clock: bool
    sandbox: bool | None
    dialogue: bool
    as_json: bool

    def with_options(self, entrant: Entrant) -> Entrant:
        return BotFlags(options=self.option_flags).applied_to([entrant])[0]


@click.command("ask")
@click.argument("words", metavar="[DIR GAME QUESTION] [BOT]", nargs=-1)
@click.option(
    "--suite",
    metavar="FILE",
    help=f"Ask all questions of a suite; `{_SHIPPED}` is the one that comes with Sphinx.",
)
@click.option("--code", metavar="CODE", help="Ask the question in a code, or in a quoted position line.")
@click.option(
    "--board", metavar="FILE", type=click.Path(path_type=Path), help="The board of --code.  [classic]"
)
@click.option(
    "--option", "option_flags", multiple=True, metavar="NAME.KEY=VALUE", help="Set an option of the bot NAME."
)
@click.option("--no-clock", is_flag=True, help="No time limit, as for a debugger.  [the logged clock]")
@click.option("--sandbox/--no-sandbox", default=None, help="Confine the bot.  [as in the run]")
@click.option("--dialogue", is_flag=True, help="Show every line to and from the bot.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    words: tuple[str, ...], suite: str | None, code: str | None, board: Path | None, **flags: Any
) -> None:
    """Put question number QUESTION of a logged game to BOT, and judge its answer.

    `sphinx analyse` numbers the questions. Without BOT, the bot that was asked then is started as its
    files are now, so you can see whether a change has fixed a mistake. With --suite or --code, name only BOT.
    """
    wishes = _Wishes(**flags)
    if board and code is None:
        raise InputError("--board goes with --code. A run and a suite know their own boards.")
    match words:
        case [bot] if suite is not None and code is None:
            _ask_suite(Path(suite), wishes.with_options(resolve_bots([bot])[0]), wishes)
        case [bot] if code is not None and suite is None:
            view = read_question(code, load_board(board))
            entrant = wishes.with_options(resolve_bots([bot])[0])
            with _asking(entrant, Settings(), (), wishes) as ask:
                _show(entrant, ask(view, 0), view, seat_names(view), None, wishes)
        case [folder, game, number, *bots] if len(bots) < 2 and suite is None and code is None:
            _ask_again(Path(folder), game, number, bots[0] if bots else None, wishes)
        case _:
            raise InputError(
                "Write one of:\n  sphinx ask DIR GAME QUESTION [BOT]\n"
                "  sphinx ask --suite FILE BOT\n  sphinx ask --code CODE BOT"
            )


@contextmanager
def _asking(entrant: Entrant, settings: Settings, hidden: Sequence[str], wishes: _Wishes) -> Iterator[_Asker]:
    """Start the bot. Each question is a game of its own to it, in which it is told all that the seat was."""
    settings = evolve(
        settings,
        clock=TimeControl() if wishes.no_clock else settings.clock,
        sandbox=settings.sandbox if wishes.sandbox is None else wishes.sandbox,
    )
    entrant = evolve(entrant, clock=None)
    with Launcher(settings, [entrant], hidden, DialoguePrinter() if wishes.dialogue else None) as launcher:
        warn(*(f"{entrant.name}: {warning}" for warning in launcher.prepare(entrant).warnings))
        bot = launcher.seat(entrant)

        def ask(view: View, bot_seed: int) -> _Reply:
            prepare_judge(view.board)
            state = _state_behind(view)
            try:
                bot.begin(state, view.seat, bot_seed, 1)
                play = bot.ask(state)
            except Fault as fault:
                why = explain(fault.message, fault.line, view.legal, fault.stderr)
                reply = _Reply(None, forfeit=f"{fault.reason}\n{why}")
            else:
                reply = _Reply(play[0], play[3] if len(play) > 3 else [])
            state.events.append(("gameover", None))
            stderr = "".join(remark["text"] for remark in bot.end(state) if remark["kind"] == "stderr")
            return reply._replace(stderr=stderr)

        yield ask


def _state_behind(view: View) -> State:
    """Any colours will do, as the bot is told only those that its seat has seen."""
    state = state_of(view, view.arrangements()[0])
    state.events = list(view.events)
    return state


# ---- One question ----


def _ask_again(folder: Path, game: str, number: str, bot: str | None, wishes: _Wishes) -> None:
    opened = open_contest(folder).open_game(game)
    run, record = opened.folder.run, opened.record
    if not (number.isascii() and number.isdigit() and len(number) < 10):
        raise InputError(f"QUESTION must be a question's number, not '{printable(number)}'.")
    question = find_question(opened.steps, int(number))
    seat = question.answer.seat
    asked = record["seats"][seat - 1]
    entrant = wishes.with_options(_entrant(run, asked, bot))
    settings = evolve(run.settings, clock=_logged_clock(run.clock_of(asked), question))
    with _asking(entrant, settings, (*run.hidden, str(opened.folder.path.absolute())), wishes) as ask:
        reply = ask(question.view, record["bot_seeds"][seat - 1])
    _show(entrant, reply, question.view, record["seats"], question, wishes)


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


def _show(
    entrant: Entrant,
    reply: _Reply,
    view: View,
    names: Sequence[str],
    logged: Question | None,
    wishes: _Wishes,
) -> None:
    if (action := reply.action) is None:
        raise SphinxError(f"{entrant.name} would forfeit: {reply.forfeit}")
    lines = action_lines(view)
    loss = round(max(line.chance for line in lines.values()) - lines[action].chance, 6)
    played = logged.answer.action if logged and logged.answer.kind == "play" else None
    if wishes.as_json:
        result = {
            "bot": entrant.name,
            "action": action,
            "played": played,
            "loss": loss,
            "mark": mark_of(loss),
        }
        details = {"info": reply.info, "stderr": reply.stderr, "answers": answers_json(lines, {})}
        print_json(result | {"code": view.code()} | details)
        return
    notes = {action: "then and now" if action == played else "now"}
    if played and played != action:
        notes[played] = "then"
    heading = f"Question {logged.number}" if logged else "The question"
    click.echo("\n".join(question_lines(heading, view, names, lines, notes)) + "\n")
    for text in reply.info:
        click.echo(f"info {printable(text)}")
    if reply.stderr:
        click.echo(printable_lines(reply.stderr), err=True)
    verdict = "the best answer"
    if loss >= SAME_CHANCE:
        verdict = f"{mark_of(loss) or 'close to the best'}, {change(-loss)}"
    click.echo(f"{entrant.name} answers {action}: {verdict}.")


# ---- A suite ----


@frozen
class _Failure:
    entry: SuiteEntry
    reply: _Reply
    loss: float


def _ask_suite(path: Path, entrant: Entrant, wishes: _Wishes) -> None:
    entries = read_suite(SHIPPED_SUITE if str(path) == _SHIPPED and not path.is_file() else path)
    if not entries:
        raise InputError(f"{printable(str(path))} has no questions. `sphinx analyse --save-suite` adds some.")
    failures = []
    with (
        _asking(entrant, Settings(), (str(path.absolute()),), wishes) as ask,
        work_progress("Asking") as progress,
    ):
        for done, entry in enumerate(entries, 1):
            if (reply := ask(view := entry.view(), 0)).action not in entry.answers:
                chances = evaluate(view)
                loss = max(chances.values()) - (chances[reply.action] if reply.action else 0)
                failures.append(_Failure(entry, reply, round(loss, 6)))
            progress(done, len(entries))
    total = round(sum(failure.loss for failure in failures), 6)
    if wishes.as_json:
        counts = {"questions": len(entries), "passed": len(entries) - len(failures)}
        print_json(
            {"bot": entrant.name, **counts, "loss": total, "failures": [*map(_failure_json, failures)]}
        )
    else:
        click.echo("\n".join(_suite_lines(entrant.name, entries, failures, total)))
    if failures:
        raise click.exceptions.Exit(1)


def _failure_json(failure: _Failure) -> dict[str, object]:
    entry, reply = failure.entry, failure.reply
    asked = {"line": entry.line, "code": entry.code, "theme": entry.theme, "answers": entry.answers}
    return asked | {"action": reply.action, "forfeit": reply.forfeit or None, "loss": failure.loss}


def _suite_lines(
    name: str, entries: Sequence[SuiteEntry], failures: Sequence[_Failure], total: float
) -> Iterator[str]:
    for failure in failures:
        entry, reply = failure.entry, failure.reply
        answer = f"answered {reply.action}" if reply.action else "would forfeit"
        theme = f" [{printable(entry.theme)}]" if entry.theme else ""
        right = shorten(" ".join(entry.answers), 80)
        yield f"Line {entry.line}{theme} fails: {answer}, {change(-failure.loss)}; right: {right}"
        yield from (f"  {line}" for line in [*reply.forfeit.splitlines(), f"Code: {entry.code}"])
    asked = Counter(entry.theme for entry in entries)
    failed = Counter(failure.entry.theme for failure in failures)
    if failures and len(asked) > 1:
        themes = (f"{printable(theme) or 'other'} {n - failed[theme]}/{n}" for theme, n in asked.items())
        yield f"\nPassed by theme: {', '.join(themes)}."
    passed = f"{len(entries) - len(failures)} of {plural(len(entries), 'question')}"
    yield f"{name} passes {passed}. Total loss: {total:.3f} points, where a win is 1."
