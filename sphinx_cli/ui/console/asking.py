"""The work of `sphinx ask`: it puts a question or a suite to a bot, and prints how it did."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from attrs import evolve, frozen

from sphinx_cli.analysis.evaluation import action_lines, evaluate
from sphinx_cli.analysis.export import answers_json
from sphinx_cli.analysis.model import SAME_CHANCE, mark_of
from sphinx_cli.analysis.questions import Question, find_question
from sphinx_cli.analysis.suite import SHIPPED_SUITE, SuiteEntry, read_suite
from sphinx_cli.entrants.resolve import resolve_bots
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.game.view import View
from sphinx_cli.narration.analysis import change, seat_names
from sphinx_cli.records.run import Entrant, Settings
from sphinx_cli.referee.asking import Reply, ask, entrant_to_ask, logged_clock
from sphinx_cli.referee.bot_process import DialoguePrinter
from sphinx_cli.referee.bot_seat import BotSeat
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.stats.contest import open_contest
from sphinx_cli.text import plural, printable, printable_lines, shorten
from sphinx_cli.tournament.bot_flags import BotFlags
from sphinx_cli.ui.console.analysis_text import question_lines
from sphinx_cli.ui.console.output import print_json, warn
from sphinx_cli.ui.console.progress import prepare_judge, work_progress

SHIPPED = "shipped"  # in place of a suite's file


@frozen(kw_only=True)
class AskOptions:
    """The flags that apply to any question."""

    option_flags: tuple[str, ...]
    no_clock: bool
    sandbox: bool | None
    dialogue: bool
    as_json: bool

    def applied_to(self, entrant: Entrant) -> Entrant:
        """Return the bot with the options that `--option` sets."""
        return BotFlags(options=self.option_flags).applied_to([entrant])[0]


@contextmanager
def _started(
    entrant: Entrant, settings: Settings, hidden: Sequence[str], options: AskOptions
) -> Iterator[BotSeat]:
    settings = evolve(
        settings,
        clock=TimeControl() if options.no_clock else settings.clock,
        sandbox=settings.sandbox if options.sandbox is None else options.sandbox,
    )
    entrant = evolve(entrant, clock=None)
    with Launcher(settings, [entrant], hidden, DialoguePrinter() if options.dialogue else None) as launcher:
        warn(*(f"{entrant.name}: {warning}" for warning in launcher.prepare(entrant).warnings))
        yield launcher.seat(entrant)


# ---- One question ----


def ask_question(view: View, bot: str, options: AskOptions) -> None:
    """Put a question from a code to a bot, and print the judgement of its answer."""
    entrant = options.applied_to(resolve_bots([bot])[0])
    others_looks = (looks for seat, looks in enumerate(view.looked, 1) if seat != view.seat)
    if not view.events and (view.wrong_guesses or any(map(any, others_looks))):
        warn("A typed position has no past, so the bot is not told of others' looks or of wrong guesses.")
    prepare_judge(view.board)
    with _started(entrant, Settings(), (), options) as player:
        reply = ask(player, view)
    _show(entrant, reply, view, seat_names(view), None, options)


def ask_again(folder: Path, game: str, number: str, bot: str | None, options: AskOptions) -> None:
    """Do the same with a question of a logged game. Without `bot`, it goes to the one that was asked."""
    opened = open_contest(folder).open_game(game)
    run, record = opened.folder.run, opened.record
    if not (number.isascii() and number.isdigit() and len(number) < 10):
        raise InputError(f"QUESTION must be a question's number, not '{printable(number)}'.")
    question = find_question(opened.steps, int(number))
    seat = question.answer.seat
    asked = record["seats"][seat - 1]
    entrant = options.applied_to(entrant_to_ask(run, asked, bot))
    settings = evolve(run.settings, clock=logged_clock(run.clock_of(asked), question))
    prepare_judge(run.board)
    with _started(entrant, settings, (*run.hidden, str(opened.folder.path.absolute())), options) as player:
        reply = ask(player, question.view, record["bot_seeds"][seat - 1])
    _show(entrant, reply, question.view, record["seats"], question, options)


def _show(
    entrant: Entrant,
    reply: Reply,
    view: View,
    names: Sequence[str],
    logged: Question | None,
    options: AskOptions,
) -> None:
    if (action := reply.action) is None:
        raise SphinxError(f"{entrant.name} would forfeit: {reply.forfeit}")
    lines = action_lines(view)
    loss = round(max(line.chance for line in lines.values()) - lines[action].chance, 6)
    played = logged.answer.action if logged and logged.answer.kind == "play" else None
    if options.as_json:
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
    reply: Reply
    loss: float


def ask_suite(path: Path, bot: str, options: AskOptions) -> bool:
    """Put a suite's questions to a bot, print what fails, and return whether all passed."""
    entries = read_suite(SHIPPED_SUITE if str(path) == SHIPPED and not path.is_file() else path)
    if not entries:
        raise InputError(f"{printable(str(path))} has no questions. `sphinx analyse --save-suite` adds some.")
    entrant, failures = options.applied_to(resolve_bots([bot])[0]), []
    for board in dict.fromkeys(entry.board for entry in entries):
        prepare_judge(board)
    with (
        _started(entrant, Settings(), (str(path.absolute()),), options) as player,
        work_progress("Asking") as progress,
    ):
        for done, entry in enumerate(entries, 1):
            reply = ask(player, view := entry.view())
            if not reply.action or reply.action not in entry.answers:
                chances = evaluate(view)
                loss = max(chances.values()) - (chances[reply.action] if reply.action else 0)
                failures.append(_Failure(entry, reply, round(loss, 6)))
            progress(done, len(entries))
    total = round(sum(failure.loss for failure in failures), 6)
    if options.as_json:
        counts = {"questions": len(entries), "passed": len(entries) - len(failures)}
        print_json(
            {"bot": entrant.name, **counts, "loss": total, "failures": [*map(_failure_json, failures)]}
        )
    else:
        click.echo("\n".join(_suite_lines(entrant.name, entries, failures, total)))
    return not failures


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
