"""Steps a logged game through the rules and the seed. Whatever shows or checks a game starts here."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sphinx_cli.game.deal import Deal
from sphinx_cli.game.events import FORFEIT_REASONS, Event
from sphinx_cli.game.state import State
from sphinx_cli.records.codec import Damaged
from sphinx_cli.records.game import OUT_PREFIX, Forfeit, GameRecord, Play, Turn
from sphinx_cli.records.run import Opening, Run
from sphinx_cli.text import printable, shorten
from sphinx_cli.wire.options import Option, setoption_lines
from sphinx_cli.wire.position import parse_position
from sphinx_cli.wire.to_bot import HELLO, SeatFeed, opening_lines


class Step(NamedTuple):
    """One step of a game. `state` is the whole truth after it, hidden colours included."""

    kind: Literal["start", "roll", "play", "out"]
    state: State
    seat: int = 0  # who rolled, played or went out
    round: int = 0  # in which it happened; `state.round` may already be the next
    action: str = ""  # for `out`, the reason
    think_us: int | None = None  # None if nobody was asked
    clock_ms: int | None = None  # the time that its question offered
    info: Sequence[str] = ()  # the bot's `info` lines

    @property
    def events(self) -> list[Event]:
        """The events that this step caused."""
        return self.state.events


def replay(run: Run, record: GameRecord) -> Iterator[Step]:
    """Yield a logged game's steps. Raise Damaged at the first that the rules or the seed do not allow."""
    return replay_turns(run, record["deal"], record["turns"], record["forfeits"])


def replay_turns(run: Run, deal_number: int, turns: list[Turn], forfeits: list[Forfeit]) -> Iterator[Step]:
    """Yield steps as `replay` does, for a game that may not be over."""
    deal, players = Deal(run.seed, deal_number), run.settings.players
    state = State(run.board, players, deal.sphinxes(), run.settings.max_rounds)
    # Only a person's practice game may be given its start. The seed decides all of any other game.
    opening = run.opening if run.opening and run.kind == "play" else Opening()
    if opening.position:
        state = _given_position(run, opening.position)
        if state.legal and turns:  # it stands in the middle of its first turn, whose roll is no step
            first, second, special = turns[0]["roll"]
            state.events.append(("roll", state.seat, int(first), int(second), special))
    early = {forfeit["seat"]: forfeit["reason"] for forfeit in forfeits if forfeit["round"] == 0}
    if not all(1 <= seat <= players and reason in FORFEIT_REASONS for seat, reason in early.items()):
        raise Damaged("a forfeit has an unknown seat or reason")
    if early or not opening.position:
        state.forfeit_before_first_roll(early)
    yield Step("start", state)
    for index, turn in enumerate(turns):
        seat, round_ = state.seat, state.round
        where = f"round {round_}, seat {seat}"
        if state.over:
            raise Damaged("turns follow the end of the game")
        if (state.legal and index > 0) or turn["seat"] != seat:
            raise Damaged(f"{where}: the turn is cut short, or the next belongs to another seat")
        roll = deal.roll(run.board, seat, round_)
        if index < opening.turns:
            roll = next((dice for dice in run.board.rolls if dice == tuple(turn["roll"])), roll)
        if tuple(turn["roll"]) != roll:
            raise Damaged(f"{where}: the seed rolls {list(roll)}, not {_shown(list(turn['roll']))}")
        if not state.legal:
            state = state.copy()
            state.roll(roll)
            yield Step("roll", state, seat, round_)
        for play in turn["plays"]:
            state = state.copy()
            yield _step(state, play, seat, round_, where)


def _given_position(run: Run, line: str) -> State:
    try:
        state = parse_position(line, run.board)
    except ValueError as error:
        raise Damaged(f"its opening is no position: {error}") from None
    if len(state.at) != run.settings.players:
        raise Damaged("its opening has another number of seats")
    return state


def _step(state: State, play: Play, seat: int, round_: int, where: str) -> Step:
    info: list[str]
    match play:
        case [str(action)]:
            think_us, clock_ms, info = None, None, []
        case [str(action), int(think_us), int() | None as clock_ms]:
            info = []
        case [str(action), int(think_us), int() | None as clock_ms, [*info], *_] if all(
            isinstance(text, str) for text in info
        ):
            pass
        case _:
            raise Damaged(f"{where}: {_shown(play)} is not a play")
    reason = action.removeprefix(OUT_PREFIX)
    if reason != action and reason in FORFEIT_REASONS and state.legal:
        state.forfeit(reason)
        return Step("out", state, seat, round_, reason, think_us, clock_ms, info)
    if action not in state.legal:
        raise Damaged(f"{where}: {_shown(action)} is not legal; legal are: {' '.join(state.legal) or 'none'}")
    if (think_us is None) != (len(state.legal) == 1):
        raise Damaged(f"{where}: {action} should have a thinking time exactly if there was a choice")
    state.apply(action)
    return Step("play", state, seat, round_, action, think_us, clock_ms, info)


def _shown(value: object) -> str:
    return shorten(printable(str(value)), 60)


def seat_input(run: Run, record: GameRecord, seat: int) -> bytes:
    """Return the handshake, the seat's options and the game's lines, as a fresh process would read them."""
    settings, bot = run.settings, run.entrant(record["seats"][seat - 1])
    buttons = {name.lower(): Option(name, None) for name in bot.buttons}
    sent = [
        HELLO,
        setoption_lines(bot.options, buttons),
        opening_lines(run.board, settings.players, seat, settings.max_rounds, record["bot_seeds"][seat - 1]),
    ]
    feed = SeatFeed(seat, settings.clock_for(bot))
    events: list[Event] = []
    steps = replay(run, record)
    before = next(steps).state
    events += before.events
    for step in steps:
        if step.seat == seat and step.think_us is not None:
            before.events = events
            sent.append(feed.question(before, step.clock_ms))
        events += step.events
        before = step.state
    # The process of a seat that forfeits is ended, unless it resigned.
    if all(forfeit["seat"] != seat or forfeit["reason"] == "resign" for forfeit in record["forfeits"]):
        before.events = events
        sent.append(feed.ending(before))
    return b"".join(sent)
