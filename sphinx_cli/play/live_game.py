"""A game with people in it, played one answer at a time and saved before every question."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from sphinx_cli.game.actions import RESIGN, Action
from sphinx_cli.game.state import State
from sphinx_cli.play.history import add_to_history
from sphinx_cli.records.codec import Damaged, encode_game
from sphinx_cli.records.game import Forfeit, GameRecord, Play, Remark, Turn
from sphinx_cli.records.run import Run
from sphinx_cli.records.saved_game import SavedGame, damaged_save, forget, write_saved
from sphinx_cli.records.writer import RunWriter
from sphinx_cli.referee.seat import Fault, Seat
from sphinx_cli.referee.table import Table
from sphinx_cli.text import printable


class CannotUndo(Exception):
    """There is no choice to take back. The message says why."""


class LiveGame:
    """The referee's table, stopped at every question so that a display can drive it."""

    def __init__(self, run: Run, saved: SavedGame, bots: Mapping[int, Seat], writer: RunWriter) -> None:
        """`bots` are by seat; the other seats are people's. Raises InputError if `saved` breaks the rules."""
        fixture = run.schedule.fixture(1)
        seats = range(1, len(fixture.seats) + 1)
        self.run = run
        self.folder = writer.path
        self.names = [printable(name) for name in fixture.seats]
        self.people = [seat for seat in seats if seat not in bots]
        self.settings = evolve(saved, turns=[], forfeits=[])  # all of the saved game but its course
        self.record: GameRecord | None = None  # once the game is over and logged
        self._writer = writer
        self._bots = bots
        self._seats = [_WaitingSeat(bots.get(seat)) for seat in seats]
        self._table = Table(run, fixture, self._seats)
        if saved.turns:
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
        return not self.state.over and self.state.seat in self._bots

    def advance(self) -> None:
        """Play on to the next question, and save; or to the end, and log the game.

        The first call starts the bots, and raises Fault if a bot of a resumed game no longer starts.
        """
        try:
            record = self._table.play()
        except _NoAnswerYet:
            self.save()
            return
        if self.settings.help:
            record["help"] = self.settings.help
        self._writer.append(encode_game(record))
        self._writer.finish(1)
        forget(self.folder, self.run)
        add_to_history(self.folder, self.run, record)
        self.record = record

    def ask_bot(self) -> Play | Fault:
        """Return the answer of the bot whose turn it is. It changes nothing, so a thread may call it."""
        try:
            return self._bots[self.state.seat].ask(self.state)
        except Fault as fault:
            return fault

    def answer(self, answer: Play | Fault) -> None:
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
        chosen = [index for index, play in enumerate(plays) if len(play) > 1 and play[1]]
        if not chosen:
            raise CannotUndo("There is nothing to undo in this turn, and earlier turns cannot be undone.")
        for play in plays[chosen[-1] :]:
            if play[0].startswith(("peek", "guess")):
                raise CannotUndo(f"A {'look' if play[0].startswith('peek') else 'guess'} cannot be undone.")
        shortened: Turn = {**turn, "plays": plays[: chosen[-1]]}
        # No bot has been told of this turn yet, so none needs to know.
        self._table.restore([*earlier, shortened], self.forfeits)
        self.save()
        action: Action = plays[chosen[-1]][0]
        return action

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
        write_saved(self.folder, evolve(self.settings, turns=self.turns, forfeits=self.forfeits))


class _NoAnswerYet(Exception):
    """Stops the table at a question."""


class _WaitingSeat:
    """A seat that gives the answer that it was handed, and otherwise stops the table."""

    def __init__(self, bot: Seat | None) -> None:
        self.answer: Play | Fault | None = None
        self._bot = bot
        self._has_begun = False

    def begin(self, state: State, seat: int, bot_seed: int, deal: int) -> None:
        if self._bot and not self._has_begun:
            self._has_begun = True
            self._bot.begin(state, seat, bot_seed, deal)

    def ask(self, state: State) -> Play:
        answer, self.answer = self.answer, None
        if answer is None:
            raise _NoAnswerYet
        if isinstance(answer, Fault):
            raise answer
        return answer

    def end(self, state: State) -> list[Remark]:
        return self._bot.end(state) if self._bot else []
