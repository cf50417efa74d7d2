"""A bot in a seat: the dialogue of a game and its clock, with one process kept from game to game."""

import time
from collections.abc import Sequence
from time import perf_counter_ns
from typing import Protocol

from sphinx_cli import limits
from sphinx_cli.game.actions import RESIGN
from sphinx_cli.game.state import State
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.records.game import CpuUse, Play, Remark, was_starved
from sphinx_cli.records.run import Entrant, Settings
from sphinx_cli.referee.bot_process import NS_PER_MS, SLICE_MS, BotProcess
from sphinx_cli.referee.cpu_meter import describe_use
from sphinx_cli.referee.handshake import shake_hands
from sphinx_cli.referee.seat import Fault
from sphinx_cli.referee.suspender import Suspender
from sphinx_cli.text import shorten
from sphinx_cli.wire.from_bot import decode_line, split_keyword
from sphinx_cli.wire.options import setoption_lines
from sphinx_cli.wire.to_bot import SeatFeed, opening_lines

# To tell which game killed a process, the referee must see it read `gameover` before `newgame` is sent.
# Waiting for that is slow beside an instant bot's game, so an old process gets the benefit of the doubt.
_GAMEOVER_PATIENCE_MS = 100
_GAMES_WITH_PATIENCE = 10
_LONG_THOUGHT_US = 1000  # after a question that took this long, there is time to suspend idle bots
_SHORT_ALLOWANCE_US = 50_000  # with less time than this, a timeout would come before the CPU meter starts
_STARVED_FOR_MS = 1000  # a bot that is starved in less thinking than this may only have been unlucky

# Replies that have been parsed and found legal before, so at most one for each action there is.
_PLAIN_ANSWERS: dict[bytes, str] = {}


class ProcessSource(Protocol):
    """What a seat needs from the `Launcher`, which describes these methods."""

    settings: Settings
    suspender: Suspender

    def start(self, entrant: Entrant) -> BotProcess:
        """Return a new process of the bot."""

    def dismiss(self, process: BotProcess, fault: Fault) -> str:
        """End a process at once, and return its stderr."""

    def retire(self, processes: Sequence[BotProcess]) -> None:
        """Ask processes to quit, and end them."""


class BotSeat:
    """A `Seat` that a bot's process fills. After a fault, the next game gets a new process."""

    def __init__(self, entrant: Entrant, launcher: ProcessSource) -> None:
        self.entrant = entrant
        self._launcher = launcher
        self._suspender = launcher.suspender
        self._takes_turns = launcher.suspender.one_at_a_time
        self._settings = settings = launcher.settings
        self._clock = clock = settings.clock_for(entrant)
        self._process: BotProcess | None = None
        self._game_began = 0.0
        self._games_of_process = 0
        self._seat = 0
        self._feed: SeatFeed | None = None
        self._remarks: list[Remark] = []
        self._info_room = 0
        self._margin_us = settings.margin_ms * 1000
        self._inc_us = clock.inc_ms * 1000
        self._movetime_ms = clock.movetime_ms
        # Without the increments: a seat rolls once a round, so those follow from the round's number.
        # Time taken from the margin is owed, or an empty clock would give the margin at every question.
        self._balance_us: int | None = None

    @property
    def has_process(self) -> bool:
        """Whether a process is left from an earlier game, and so may remember it."""
        return self._process is not None

    def begin(self, state: State, seat: int, bot_seed: int, deal: int) -> None:
        """Start a process if there is none, send it the new game, and wait for `readyok`."""
        clock = self._clock
        self._game_began = time.monotonic()
        self._seat = seat
        self._feed = SeatFeed(seat, clock)
        self._info_room = limits.INFO_BYTES
        self._balance_us = None if clock.time_ms is None else clock.time_ms * 1000
        opening = opening_lines(state.board, len(state.at), seat, state.rounds, bot_seed)
        try:
            if not (self._process and self._reuse(self._process, opening)):
                self._process = process = self._launcher.start(self.entrant)
                self._games_of_process = 0
                greeting = shake_hands(process, self._settings.start_timeout_ms)
                process.meter = None
                self._get_ready(process, setoption_lines(self.entrant.options, greeting.options) + opening)
        except Fault as fault:
            self._dismiss(fault)
            raise
        self._games_of_process += 1
        self._process.meter = None

    def ask(self, state: State) -> Play:
        """Put the question to the bot, on its clock, and return its legal answer."""
        process, feed, balance_us = self._process, self._feed, self._balance_us
        assert process and feed
        if balance_us is not None:
            left_us = balance_us + self._inc_us * state.round
            shown_ms: int | None = left_us // 1000 if left_us > 0 else 0
            allowed_us: int | None = left_us + self._margin_us
        else:
            shown_ms = self._movetime_ms
            allowed_us = None if shown_ms is None else shown_ms * 1000 + self._margin_us
        if self._takes_turns:
            self._suspender.wake(process)
        question = feed.question(state, shown_ms)
        if (
            process.unread
            or process.listener
            or (allowed_us is not None and allowed_us < _SHORT_ALLOWANCE_US)
        ):
            play = self._ask_with_care(process, question, state, allowed_us, shown_ms)
        else:
            # Between quick bots nearly every question ends here, so the stopwatch is not even set.
            start = perf_counter_ns()
            reply = process.child.exchange(question, SLICE_MS)
            think_us, action = (perf_counter_ns() - start) // 1000, _PLAIN_ANSWERS.get(reply)
            if think_us <= _LONG_THOUGHT_US and action in state.legal:
                play = (action, think_us, shown_ms)
            else:
                process.time_since(start)
                process.unread += reply
                play = self._await_answer(process, state, allowed_us, shown_ms, [])
        if balance_us is not None:
            self._balance_us = balance_us - play[1]
        process.has_answered = True
        return play

    def end(self, state: State) -> list[Remark]:
        """Tell the bot how the game ended, and return what else is to be logged of it."""
        if (process := self._process) and self._feed:
            if process.meter and self._clock != TimeControl():
                self._note_starvation(process.meter.use())
            process.meter = None
            try:
                self._suspender.wake(process)
                process.send(self._feed.ending(state))
                process.flush(self._settings.ready_timeout_ms * NS_PER_MS)
                self._remark("stderr", process.take_stderr())
            except Fault as fault:
                self._dismiss(fault)
                self._remark("note", f"After its last answer, too late to cost it the game: {fault.message}")
        remarks, self._remarks = self._remarks, []
        return remarks

    def leave_table(self) -> None:
        """Note that the next game is played without this seat, so that its process can be suspended."""
        if self._process:
            self._suspender.note_idle(self._process, self._game_began)

    def retire(self) -> None:
        """Give up its process. The next game, if there is one, starts another."""
        if self._process:
            self._launcher.retire([self._process])
        self._process = None

    def _reuse(self, process: BotProcess, opening: bytes) -> bool:
        """Get an old process ready. Return False if its last game killed it, which costs no game."""
        self._suspender.wake(process)
        is_young = self._games_of_process <= _GAMES_WITH_PATIENCE
        read_gameover = process.has_read_all(_GAMEOVER_PATIENCE_MS if is_young else 0)
        try:
            self._get_ready(process, opening)
        except Fault as fault:
            if fault.reason != "crash" or (read_gameover and process.has_read_all()):
                raise
            self._dismiss(fault)
            self._remark("note", f"Started anew, because after its previous game: {fault.message}")
            return False
        return True

    def _get_ready(self, process: BotProcess, opening: bytes) -> None:
        reply = process.exchange(opening)
        if reply == b"readyok\n":
            return
        process.unread += reply
        limit_ns, output = self._settings.ready_timeout_ms * NS_PER_MS, ""
        try:
            while True:
                try:
                    text = decode_line(process.read_line(limit_ns, "`readyok`"))
                except Fault as fault:
                    if fault.reason != "protocol":
                        raise
                    text = fault.line or ""  # between games, even an endless line is only logged
                if split_keyword(text)[0] == "readyok":
                    process.flush(limit_ns)
                    return
                if text and len(output) < limits.BETWEEN_GAMES_BYTES:
                    output += text + "\n"
        finally:
            self._remark("between", output[: limits.BETWEEN_GAMES_BYTES])

    def _ask_with_care(
        self, process: BotProcess, question: bytes, state: State, allowed_us: int | None, shown_ms: int | None
    ) -> Play:
        info = self._read_unasked(process)
        if allowed_us is not None and allowed_us < _SHORT_ALLOWANCE_US:
            process.start_meter(0)
        process.unread += process.exchange(question)
        return self._await_answer(process, state, allowed_us, shown_ms, info)

    def _read_unasked(self, process: BotProcess) -> list[str]:
        """Go through what came after the last answer. Its `info` lines count towards the next."""
        info: list[str] = []
        try:
            while (line := process.buffered_line()) is not None:
                if (text := self._unless_info(line, info)) is not None:
                    raise Fault(
                        "protocol", "It sent `bestmove` unasked. Answer each `go` exactly once.", text
                    )
        except Fault as fault:
            self._dismiss(fault)
            raise
        return info

    def _await_answer(
        self, process: BotProcess, state: State, allowed_us: int | None, shown_ms: int | None, info: list[str]
    ) -> Play:
        limit_ns = None if allowed_us is None else allowed_us * 1000
        if process.spent_ns > _LONG_THOUGHT_US * 1000:
            self._suspender.suspend_idle(may_wait=False)
        try:
            while (text := self._unless_info(process.read_line(limit_ns, "`bestmove`"), info)) is None:
                pass
            process.flush(limit_ns)
            process.stop_meter()
            if limit_ns is not None and process.spent_ns > limit_ns:
                took_ms = process.spent_ns // NS_PER_MS
                raise Fault("timeout", f"It answered after {took_ms:,} ms, and had {shown_ms:,} ms.", text)
            action = _legal_action(text, state)
        except Fault as fault:
            fault.timing = _timing(process, shown_ms, info)
            if fault.reason != "resign":
                self._dismiss(fault)
            raise
        _PLAIN_ANSWERS[b"bestmove %s\n" % action.encode()] = action
        return (action, *_timing(process, shown_ms, info))

    def _unless_info(self, line: bytes, info: list[str]) -> str | None:
        """Return the line's text if it is a `bestmove`. Add an `info` line to `info` while there is room."""
        text = decode_line(line)
        keyword, rest = split_keyword(text)
        if keyword == "info" and self._info_room >= 0:
            self._info_room -= len(line)
            if self._info_room >= 0:
                info.append(rest)
            else:
                self._remark(
                    "note", f"Its `info` lines past {limits.INFO_BYTES // limits.KIB} KiB are not kept."
                )
        return text if keyword == "bestmove" else None

    def _dismiss(self, fault: Fault) -> None:
        if process := self._process:
            process.stop_meter()
            self._remark("stderr", self._launcher.dismiss(process, fault))
            if fault.reason == "timeout" and process.meter:
                fault.cpu_use = process.meter.use()
                fault.message += f" {describe_use(fault.cpu_use)}"
        self._process = None

    def _note_starvation(self, use: CpuUse) -> None:
        if use["wall_ms"] >= _STARVED_FOR_MS and was_starved(use):
            self._remark("starved", describe_use(use))

    def _remark(self, kind: str, text: str) -> None:
        if text:
            self._remarks.append({"seat": self._seat, "kind": kind, "text": text})


def _legal_action(text: str, state: State) -> str:
    action = split_keyword(split_keyword(text)[1])[0]
    if action == RESIGN:
        raise Fault("resign", "It resigned.", text)
    if action not in state.legal:
        what = f"`{shorten(action, 40)}`, which is not" if action else "no action. It must name one"
        raise Fault("illegal", f"It answered with {what} in the `legal` list.", text)
    return state.legal[state.legal.index(action)]  # the rules' own object, which compares by identity


def _timing(process: BotProcess, shown_ms: int | None, info: list[str]) -> Play:
    timing = (process.spent_ns // 1000, shown_ms)
    return (*timing, info) if info else timing
