"""Puts single questions to a bot, outside a game."""

from collections.abc import Sequence
from typing import NamedTuple

from sphinx_cli.analysis.questions import Question
from sphinx_cli.entrants.resolve import refreshed, reread, resolve_bots
from sphinx_cli.errors import InputError
from sphinx_cli.game.actions import Action
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.game.view import View, state_of
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.referee.bot_seat import BotSeat
from sphinx_cli.referee.seat import Fault, explain
from sphinx_cli.text import printable


class Reply(NamedTuple):
    """What a bot did with a question."""

    action: Action | None  # None if the bot would forfeit
    info: Sequence[str] = ()
    stderr: str = ""
    forfeit: str = ""  # the reason, and what is known of it


def ask(bot: BotSeat, view: View, bot_seed: int = 0) -> Reply:
    """Ask a question as a game of its own, in which the bot is told all that the view's seat was."""
    state = state_of(view, view.arrangements()[0])  # any colours will do, as it is told only those seen
    state.events = list(view.events)
    try:
        bot.begin(state, view.seat, bot_seed, 1)
        play = bot.ask(state)
    except Fault as fault:
        why = explain(fault.message, fault.line, view.legal, fault.stderr)
        reply = Reply(None, forfeit=f"{fault.reason}\n{why}")
    else:
        reply = Reply(play[0], play[3] if len(play) > 3 else [])
    state.events.append(("gameover", None))
    stderr = "".join(remark["text"] for remark in bot.end(state) if remark["kind"] == "stderr")
    return reply._replace(stderr=stderr)


def entrant_to_ask(run: Run, asked: str, bot: str | None) -> Entrant:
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


def logged_clock(clock: TimeControl, question: Question) -> TimeControl:
    """Return a clock that shows, at this question, the time that it showed then."""
    answer = question.answer
    if clock.time_ms is None or answer.clock_ms is None:
        return clock
    return TimeControl(time_ms=answer.clock_ms - clock.inc_ms * answer.round, inc_ms=clock.inc_ms)
