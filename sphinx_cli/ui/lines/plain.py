"""The game as a dialogue in lines of ASCII text, for pipes and screen readers."""

import sys
import time
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import Final

from sphinx_cli.game.pieces import SLOTS
from sphinx_cli.narration.analysis import graph_lines
from sphinx_cli.narration.events import listed, sphinxes_in_words, subject
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play import coach
from sphinx_cli.play.attempts import Drill
from sphinx_cli.play.dialogue import Dialogue, PendingQuestion, Reply
from sphinx_cli.play.lobby import MenuEntry, entry_for
from sphinx_cli.play.menus import PLAYING_KINDS
from sphinx_cli.play.new_games import Request
from sphinx_cli.play.outlook import gate_warning
from sphinx_cli.play.pages import Page, board_page, log_page
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.review import Review
from sphinx_cli.play.typed import Mistake
from sphinx_cli.process import system
from sphinx_cli.ui.lines.terminal import ask_line, hide_earlier_lines, say

_PAUSE_SECONDS: Final = 0.6  # an answer to a pause that comes sooner is a slip, or a held key
_GRAPH_SIZE: Final = (72, 6)


class LineGame:
    """It says each thing once: the news as it comes, and a line of the position when that has changed."""

    def __init__(self, dialogue: Dialogue, explains: bool = True) -> None:
        """The dialogue must have started. With `explains`, the board and the commands are told first."""
        self._dialogue = dialogue
        self._explains = explains
        self._told: dict[int | None, list[str]] = {}  # by viewer
        self._position: list[str] = []
        self._asked: PendingQuestion | None = None

    def play(self) -> None:
        """Play until the game is over. Raises Quit, or EOFError at the end of input."""
        dialogue, game, reply = self._dialogue, self._dialogue.game, Reply()
        is_drill = isinstance(dialogue, Drill)
        while dialogue.question or not game.state.over:
            if (question := dialogue.question) and question.kind == "verdict" and not is_drill:
                say(question.menu.question)  # it needs no answer, so a script goes on as in any game
                reply = dialogue.choose(question.menu.choices[0])
            elif dialogue.question:
                self._show(dialogue.question, reply)
                reply = dialogue.submit(_answer_to(dialogue.question))
            else:
                dialogue.bot_answered(game.ask_bot())
                if sys.stdin.isatty():
                    # What was typed during the bot's turn would answer a question that nobody has seen.
                    system.discard_typed_input()
        self._tell_news(dialogue.scenes.final())

    def _show(self, question: PendingQuestion, reply: Reply) -> None:
        scene, menu = question.scene, question.menu
        is_new = question is not self._asked
        self._asked = question
        if question.hides and is_new:
            self._position = []
            hide_earlier_lines()
        if reply.page:
            say(*reply.page.paragraphs, "")
        if scene.viewer is not None and question.kind != "verdict":
            self._tell_news(scene)
            position = [f"{self._dialogue.title(scene)}.", *_position(scene)]
            say(*(line for line in position if line not in self._position))
            self._position = position
        replies = (
            coach.hint_lines(reply.advice, scene, menu)
            if reply.advice
            else list(filter(None, [reply.message]))
        )
        say(*replies)
        if is_new or not replies:
            if question.lesson and question.kind in PLAYING_KINDS:
                say(f"Guide: {question.lesson.text} Type: {question.lesson.as_typed(scene.view)}")
            say(*filter(None, [question.task, menu.question]))
            say(*(f"  {number}) {choice.label}" for number, choice in enumerate(menu.choices, 1)))
            say(*filter(None, [menu.note]))

    def _tell_news(self, scene: Scene) -> None:
        if self._explains and not self._told:
            say(*board_page(scene.view.board).paragraphs)
            say("Type a choice's number, or use a die with +4 or -4. A whole turn fits in a line: +4 -3 +3.")
            say("At any prompt: help, rules, routes, hint, why, odds, undo, takeback, log, quit.", "")
        lines = list(log_page(scene.news).paragraphs)
        read = list(log_page(scene.news[: len(scene.news) - scene.unread]).paragraphs)
        # A line that has grown during a walk is told again.
        told = self._told.get(scene.viewer, read)
        same = len(list(takewhile(bool, map(eq, told, lines))))
        say(*lines[same:])
        self._told[scene.viewer] = lines


def line_review(review: Review) -> Request | None:
    """Print the review of a finished game, and return what the person asks for next, if anything."""
    say(review.verdict(), *review.standing())
    if analysis := review.game.analysis:
        seat = review.people[0]
        say(f"{review.game.graph_title(seat)}:")
        say(*graph_lines(analysis, seat, *_GRAPH_SIZE, ascii=True, marked=review.mistakes(seat)))
    say(*review.accounts())
    entries = review.entries()
    while isinstance(chosen := _choose(entries, review).leads_to, LoggedGame | Page):
        say(*(chosen.paragraphs if isinstance(chosen, Page) else chosen.as_text(None)), "")
    return chosen


def _choose(entries: Sequence[MenuEntry], review: Review) -> MenuEntry:
    for number, entry in enumerate(entries, 1):
        say(f"  {number}) {entry.label}", *(f"     {line}" for line in entry.details))
        if decision := entry.decision:
            say(f"     Question {decision.question}, code {review.game.codes[decision.step]}")
    if entries[0].decision:
        say("To see a better turn without trying first, type why and its line's number: why 1.")
    while True:
        try:
            typed = ask_line(_prompt(len(entries))).lower()
            if not typed.startswith("why"):
                return entry_for(typed, entries)
            if not (decision := entry_for(typed.removeprefix("why").strip() or "1", entries).decision):
                raise Mistake("That line is not one of your decisions.")
            say(*review.answer(decision))
        except Mistake as mistake:
            say(str(mistake))
        except EOFError:
            return entries[-1]


def _answer_to(question: PendingQuestion) -> str:
    """A pause guards a secret, so on a terminal it ignores what was typed before it could be read."""
    is_guarded = question.kind in ("pause", "consent") and sys.stdin.isatty()
    while True:
        asked_at = time.monotonic()
        typed = ask_line(_prompt(len(question.menu.choices)))
        if not is_guarded or time.monotonic() - asked_at >= _PAUSE_SECONDS:
            return typed


def _prompt(choices: int) -> str:
    return f"Your choice (1-{choices})> " if choices > 1 else "Press Enter> "


def _position(scene: Scene) -> list[str]:
    view = scene.view
    lines = []
    for name, square, hand in zip(scene.names, view.at, view.hands, strict=True):
        place = (
            "out" if square is None else f"square {square}, holding {listed(hand) if hand else 'no cards'}"
        )
        lines.append(f"{subject(name)}: {place}.")
    if scene.reminders:
        lines.append(f"You have seen: {sphinxes_in_words(view.known) or 'no sphinx yet'}.")
    if scene.known != view.known:
        deduced = [colour if colour not in view.known else None for colour in scene.known]
        lines.append(f"That leaves: {sphinxes_in_words(deduced)}.")
    for seat, name in enumerate(scene.names, 1):
        if slots := [slot for slot in SLOTS if seat in scene.seen_by(slot)]:
            lines.append(f"Seen by {name}: {', '.join(slots)}.")
    if warning := gate_warning(scene):
        lines.append(f"Warning: {warning}")
    return lines
