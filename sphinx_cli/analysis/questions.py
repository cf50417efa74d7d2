"""Where questions come from: a logged game, a code or a typed position.

The questions of a game are numbered from 1, in the order in which any seat was asked.
"""

from collections.abc import Iterator, Sequence
from random import Random

from attrs import frozen

from sphinx_cli.analysis.evaluation import belief
from sphinx_cli.engine.structs import c_state
from sphinx_cli.errors import InputError
from sphinx_cli.game.board import Board
from sphinx_cli.game.code import History, history_of, looks_like_code, play_event, view_from_code
from sphinx_cli.game.pieces import ARRANGEMENTS, Arrangement
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, state_of, view_of
from sphinx_cli.kit.game import read_position
from sphinx_cli.records.replay import Step

_NAME_THE_BOARD = "Name its file with --board."


@frozen
class Question:
    """A moment at which a seat had a choice."""

    number: int
    step: int  # the index of `answer` among the game's steps
    state: State  # the whole truth when it was asked, with all events so far
    answer: Step  # a play, or a forfeit

    @property
    def view(self) -> View:
        """What the seat that was asked knew."""
        return view_of(self.state, self.answer.seat, self.state.events)


def questions(steps: Sequence[Step]) -> Iterator[Question]:
    """Yield the questions of a game, given all its steps."""
    events, numbers = list(steps[0].events), question_numbers(steps)
    for index, step in enumerate(steps[1:], 1):
        if index in numbers:
            state = steps[index - 1].state.copy()
            state.events = events[:]
            yield Question(numbers[index], index, state, step)
        events += step.events


def question_numbers(steps: Sequence[Step]) -> dict[int, int]:
    """Return the number of each question of a game, by the step that answers it."""
    answers = (index for index, step in enumerate(steps) if step.think_us is not None)
    return {index: number for number, index in enumerate(answers, 1)}


def question_codes(steps: Sequence[Step]) -> dict[int, str]:
    """Return the code of each question of a game, by the step that answers it."""
    start = steps[0].state
    if not history_of(view_of(start, 1, start.events), start.sphinxes):  # it began at a typed position
        return {question.step: question.view.code() for question in questions(steps)}
    history, codes = History(State(start.board, len(start.at), start.sphinxes, start.rounds)), {}
    for index, step in enumerate(steps):
        if step.think_us is not None:
            codes[index] = history.code(step.seat)
        history.follow(step.events)
    return codes


def find_question(steps: Sequence[Step], number: int) -> Question:
    """Return the question with this number, or raise InputError."""
    last = 0
    for question in questions(steps):
        if (last := question.number) == number:
            return question
    advice = f"Use 1 to {last}; `sphinx analyse DIR GAME` lists them." if last else "Nobody was asked in it."
    raise InputError(f"This game has no question {number}. {advice}")


def read_view(text: str, board: Board, board_advice: str = _NAME_THE_BOARD) -> View:
    """Return the view in a code, or that of the seat to act in a position line. Raises InputError."""
    is_code = looks_like_code(text) or len(text.split()) < 2
    try:
        if is_code:
            view = view_from_code(text, board)
            c_state(view)  # the engine checks the pawns and the walk
        else:
            state = read_position(text, board)
            view = view_of(state, state.seat)
    except ValueError as error:
        advice = f" {board_advice}" if "another board" in str(error) else ""
        raise InputError(f"The {'code' if is_code else 'position'} cannot be used: {error}{advice}") from None
    if view.phase == "over":
        raise InputError("This game is over, so there is nothing left to decide.")
    return view


def read_question(text: str, board: Board, board_advice: str = _NAME_THE_BOARD) -> View:
    """Return the view as `read_view` does, if its seat has to act."""
    view = read_view(text, board, board_advice)
    if not view.legal:
        raise InputError("A roll is due here, so there is no question. In a position, add `dice 3,5,snakes`.")
    if view.turn != view.seat:
        raise InputError(f"This is the view of seat {view.seat}, but the question is to seat {view.turn}.")
    return view


def draw_history(view: View, rng: Random) -> list[Step]:
    """Return the steps of a game that leads to a view, with colours drawn as its seat should believe."""
    return steps_behind(view, *rng.choices(ARRANGEMENTS, belief(view)))


def steps_behind(view: View, sphinxes: Arrangement) -> list[Step]:
    """Return the steps that lead to a view if the colours now lie as in `sphinxes`.

    A view that does not tell the game from its first roll has only one step, which is its position.
    """
    if not (history := history_of(view, sphinxes)):
        return [Step("start", state_of(view, sphinxes))]
    steps = [Step("start", history.start)]
    for event in view.events:
        before = steps[-1].state
        if event[0] == "out" and not before.legal:
            play_event(before, event)
        elif event[0] == "roll" or event[0] == "play" or event[0] == "out":
            play_event(state := before.copy(), event)
            action = "" if event[0] == "roll" else event[2]
            was_asked = len(before.legal) > 1
            steps.append(Step(event[0], state, before.seat, before.round, action, 1 if was_asked else None))
    return steps
