"""One game, from the deal to its record."""

from collections.abc import Sequence

from sphinx_cli.game.deal import Deal
from sphinx_cli.game.state import State
from sphinx_cli.records.game import OUT_PREFIX, Forfeit, GameRecord, Play, Turn, result_of, thinking
from sphinx_cli.records.replay import replay_turns
from sphinx_cli.records.run import FORMAT, Run
from sphinx_cli.records.schedule import Fixture
from sphinx_cli.referee.seat import Fault, Seat


class Table:
    """Plays one game. While a seat is being asked, `turns` and `forfeits` are all that `restore` needs."""

    def __init__(self, run: Run, fixture: Fixture, seats: Sequence[Seat]) -> None:
        self._run = run
        self._fixture = fixture
        self._seats = seats
        self._deal = deal = Deal(run.seed, fixture.deal)
        self._sphinxes = deal.sphinxes()
        self._bot_seeds = [deal.bot_seed(seat) for seat in range(1, len(seats) + 1)]
        self.state = State(run.board, len(seats), self._sphinxes, run.settings.max_rounds)
        self.turns: list[Turn] = []
        self.forfeits: list[Forfeit] = []

    def restore(self, turns: list[Turn], forfeits: list[Forfeit]) -> None:
        """Continue an unfinished game. Its seats are told all that has happened when they are first asked."""
        steps = list(replay_turns(self._run, self._fixture.deal, turns, forfeits))
        self.state = steps[-1].state
        self.state.events = [event for step in steps for event in step.events]
        self.turns, self.forfeits = turns, forfeits

    def play(self) -> GameRecord:
        """Play the game to its end, and return its record. Every seat must answer when it is asked."""
        record = self.play_on()
        assert record
        return record

    def play_on(self) -> GameRecord | None:
        """Play until the game ends, and return its record; or until a seat has no answer yet."""
        state, seats, turns, roll_for = self.state, self._seats, self.turns, self._deal.roll
        board = state.board
        self._begin()
        while not state.over:
            seat = state.seat
            if state.legal:
                plays = turns[-1]["plays"]
            else:
                roll, plays = roll_for(board, seat, state.round), []
                turns.append({"seat": seat, "roll": roll, "plays": plays})
                state.roll(roll)
            ask = seats[seat - 1].ask
            try:
                while legal := state.legal:
                    play: Play | None = ask(state) if len(legal) > 1 else legal
                    if play is None:
                        return None
                    plays.append(play)
                    state.apply(play[0])
            except Fault as fault:
                plays.append((OUT_PREFIX + fault.reason, *fault.timing))
                self._note_forfeit(seat, state.round, fault)
                state.forfeit(fault.reason)
        return self._end()

    def _begin(self) -> None:
        """Get the seats ready. In a restored game a fault is raised, so that it does not cost the game."""
        state, reasons = self.state, {}
        for seat in state.playing:
            try:
                self._seats[seat - 1].begin(state, seat, self._bot_seeds[seat - 1], self._fixture.deal)
            except Fault as fault:
                if self.turns:
                    raise
                reasons[seat] = fault.reason
                self._note_forfeit(seat, 0, fault)
        if reasons:
            state.forfeit_before_first_roll(reasons)

    def _note_forfeit(self, seat: int, round_: int, fault: Fault) -> None:
        self.forfeits.append(
            {
                "seat": seat,
                "reason": fault.reason,
                "round": round_,
                "message": fault.message,
                "line": fault.line,
                "legal": list(self.state.legal),
                "exit": fault.exit,
                "stderr": fault.stderr,
                **fault.cpu_use,
            }
        )

    def _end(self) -> GameRecord:
        remarks = [remark for seat in self._seats for remark in seat.end(self.state)]
        questions, think_us = thinking(self.turns, len(self._seats))
        record: GameRecord = {
            "format": FORMAT,
            "game": self._fixture.game,
            "deal": self._fixture.deal,
            "seats": self._fixture.seats,
            "result": result_of(self.state),
            "forfeits": self.forfeits,
            "questions": questions,
            "think_us": think_us,
            "sphinxes": self._sphinxes,
            "bot_seeds": self._bot_seeds,
            "turns": self.turns,
        }
        if remarks:
            record["remarks"] = remarks
        return record
