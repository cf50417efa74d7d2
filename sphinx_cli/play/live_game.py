"""A game with people in it, played one answer at a time and saved before every question."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from attrs import evolve

from sphinx_cli.errors import SphinxError
from sphinx_cli.game.actions import RESIGN, Action
from sphinx_cli.game.state import State
from sphinx_cli.play.seating import level_of
from sphinx_cli.records.codec import Damaged, encode_game
from sphinx_cli.records.game import OUT_PREFIX, Forfeit, GameRecord, Play, Remark, Turn
from sphinx_cli.records.history import PastGame, add_record
from sphinx_cli.records.run import Run
from sphinx_cli.records.saved_game import SavedGame, damaged_save, forget, write_saved
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.referee.seat import Fault, Seat, explain
from sphinx_cli.referee.table import Table
from sphinx_cli.text import printable


class CannotUndo(Exception):
    """There is no choice to take back. The message says why."""


class Bot(Seat, Protocol):
    """A bot's seat."""

    def retire(self) -> None:
        """End its process, so that the next `begin` starts a new one."""


class LiveGame:
    """The referee's table, stopped at every question so that a display can drive it."""

    def __init__(self, run: Run, saved: SavedGame, bots: Mapping[int, Bot], writer: RunWriter | None) -> None:
        """`bots` are by seat. With no `writer`, nothing is kept. Raises InputError if `saved` is damaged."""
        fixture = run.schedule.fixture(1)
        self.run = run
        self.folder = writer.path if writer else Path()
        self.names = [printable(name) for name in fixture.seats]
        self.people = [seat for seat, player in enumerate(run.bots, 1) if player.kind == "person"]
        self.settings = evolve(saved, turns=[], forfeits=[])  # all of the saved game but its course
        self.record: GameRecord | None = None  # once the game is over and logged
        self._writer = writer
        self._bots = bots
        self._seats = [_WaitingSeat(bots.get(seat)) for seat in range(1, len(self.names) + 1)]
        self._table = Table(run, fixture, self._seats)
        if saved.turns or run.opening:
            try:
                self._table.restore(saved.turns, saved.forfeits)
            except Damaged as damage:
                raise damaged_save(self.folder, damage) from None

    @property
    def state(self) -> State:
        """The whole truth, which a display is only given through `Scenes`."""
        return self._table.state

    @property
    def turns(self) -> list[Turn]:
        """The turns so far, as they are logged."""
        return self._table.turns

    @property
    def forfeits(self) -> list[Forfeit]:
        """The forfeits so far, as they are logged."""
        return self._table.forfeits

    @property
    def waits_for_bot(self) -> bool:
        """Whether the next answer must come from `ask_bot`."""
        return not self.state.over and self.state.seat not in self.people

    def advance(self) -> None:
        """Play on to the next question, and save; or to the end, and log the game.

        The first call starts the bots, and raises SphinxError if a bot of a resumed game no longer starts.
        """
        try:
            record = self._table.play_on()
        except Fault as fault:
            why = explain(fault.message, fault.line, (), fault.stderr)
            raise SphinxError(
                f"A bot of this game no longer starts. Fix it; the game is kept.\n{why}"
            ) from None
        if not (record and self._writer):
            self.save()
            return
        if self.settings.help:
            record["help"] = self.settings.help
        self._writer.append(encode_game(record))
        self._writer.finish(1)
        forget(self.folder, self.run)
        points = record["result"]["points"][self.people[0] - 1]
        add_record(
            PastGame(
                folder=self.folder.resolve().as_posix(),
                level=level_of(self.run.bots),
                result="won" if points == 1 else "drawn" if points else "lost",
                help=self.settings.help,
                id=self.run.id,
            )
        )
        self.record = record

    def ask_bot(self) -> Play | Fault | None:
        """Return the answer of the bot whose turn it is. It changes nothing, so a thread may call it."""
        try:
            return self._bots[self.state.seat].ask(self.state)
        except Fault as fault:
            return fault

    def answer(self, answer: Play | Fault | None) -> None:
        """Give the answer of the seat that is asked, and advance."""
        self._seats[self.state.seat - 1].answer = answer
        self.advance()

    def play(self, action: Action, think_us: int) -> None:
        """Give a person's action or resignation. A time of 0 marks a choice that was made for them."""
        if action == RESIGN:
            fault = Fault(RESIGN, "resigned")
            fault.timing = (think_us, None)
            self.answer(fault)
        else:
            self.answer((action, think_us, None))

    def undo(self) -> Action:
        """Take back the person's last choice of this turn, and return it. Raises CannotUndo."""
        *earlier, turn = self.turns
        plays = turn["plays"]
        chosen = [index for index, play in enumerate(plays) if was_chosen(play)]
        if not chosen:
            raise CannotUndo("There is nothing to undo in this turn. Type takeback for the turn before.")
        for play in plays[chosen[-1] :]:
            if play[0].startswith(("peek", "guess")):
                what = "look" if play[0].startswith("peek") else "guess"
                raise CannotUndo(f"A {what} cannot be undone. Type takeback to begin the turn again.")
        shortened: Turn = {**turn, "plays": plays[: chosen[-1]]}
        # No bot has been told of this turn yet, so none needs to know.
        self._table.restore([*earlier, shortened], self.forfeits)
        self.save()
        action: Action = plays[chosen[-1]][0]
        return action

    def before_last_turn(self, seat: int) -> list[Turn]:
        """Return the game up to the first choice of the last turn in which `seat` chose.

        Raises CannotUndo.
        """
        for index, turn in reversed(list(enumerate(self.turns))):
            chosen = [place for place, play in enumerate(turn["plays"]) if was_chosen(play)]
            if turn["seat"] == seat and chosen:
                return [*self.turns[:index], {**turn, "plays": turn["plays"][: chosen[0]]}]
        raise CannotUndo("There is no turn to take back yet.")

    def take_back(self, turns: list[Turn]) -> None:
        """Go back to what `before_last_turn` returned. Raises SphinxError if a bot no longer starts.

        The protocol cannot make a bot forget, so the bots start anew and are told the shorter game.
        """
        self._table.restore(turns, forfeits_in(turns, self.forfeits))
        self.note_help("takeback")
        self.save()
        for seat in self._seats:
            seat.start_anew()
        self.advance()

    def change(self, **settings: Any) -> None:
        """Change fields of `settings`, and save."""
        self.settings = evolve(self.settings, **settings)
        self.save()

    def note_help(self, kind: str) -> None:
        """Mark the game as played with this kind of help."""
        if kind not in self.settings.help:
            self.change(help=[*self.settings.help, kind])

    def save(self) -> None:
        """Write the game to its folder."""
        if self._writer:
            write_saved(self.folder, evolve(self.settings, turns=self.turns, forfeits=self.forfeits))


def was_chosen(play: Play) -> bool:
    """Return whether somebody decided on a play: it was not forced, obvious or given by a code."""
    return len(play) > 1 and play[1] > 0


def forfeits_in(turns: list[Turn], forfeits: list[Forfeit]) -> list[Forfeit]:
    """Return those of a game's forfeits that had happened after these first turns of it."""
    gone = {turn["seat"] for turn in turns for play in turn["plays"] if play[0].startswith(OUT_PREFIX)}
    return [out for out in forfeits if out["round"] == 0 or out["seat"] in gone]


class _WaitingSeat:
    """A seat that gives the answer that it was handed, and otherwise stops the table."""

    def __init__(self, bot: Bot | None) -> None:
        self.answer: Play | Fault | None = None
        self._bot = bot
        self._has_begun = False

    def begin(self, state: State, seat: int, bot_seed: int, deal: int) -> None:
        if self._bot and not self._has_begun:
            self._has_begun = True
            self._bot.begin(state, seat, bot_seed, deal)

    def ask(self, state: State) -> Play | None:
        answer, self.answer = self.answer, None
        if isinstance(answer, Fault):
            raise answer
        return answer

    def end(self, state: State) -> list[Remark]:
        return self._bot.end(state) if self._bot else []

    def start_anew(self) -> None:
        self._has_begun = False
        if self._bot:
            self._bot.retire()
