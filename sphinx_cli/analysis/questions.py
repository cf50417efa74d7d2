"""The questions of a logged game. They are numbered from 1, in the order in which any seat was asked."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from sphinx_cli.errors import InputError
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, view_of
from sphinx_cli.records.replay import Step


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
    events, number = list(steps[0].events), 0
    for index, step in enumerate(steps[1:], 1):
        if step.think_us is not None:
            number += 1
            state = steps[index - 1].state.copy()
            state.events = events[:]
            yield Question(number, index, state, step)
        events += step.events


def find_question(steps: Sequence[Step], number: int) -> Question:
    """Return the question with this number, or raise InputError."""
    last = 0
    for question in questions(steps):
        if (last := question.number) == number:
            return question
    advice = f"Use 1 to {last}; `sphinx analyse DIR GAME` lists them." if last else "Nobody was asked in it."
    raise InputError(f"This game has no question {number}. {advice}")
