"""A logged game as one seat saw it, or with everything shown: step by step, with its analysis."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Final

from attrs import evolve

from sphinx_cli.analysis.model import MARK_SYMBOLS, Decision, GameAnalysis
from sphinx_cli.analysis.questions import question_codes, question_numbers
from sphinx_cli.errors import InputError
from sphinx_cli.game.events import Event, visible_to
from sphinx_cli.game.view import View, view_of
from sphinx_cli.narration.analysis import account_lines, position_lines
from sphinx_cli.narration.comparison import Comparison, compare
from sphinx_cli.narration.events import (
    chance_to_win,
    duration,
    info_without_chance,
    offer_in_words,
    passages,
    possessive,
    sphinxes_in_words,
    step_sentence,
    subject,
)
from sphinx_cli.narration.scene import Scene
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.records.run import Run
from sphinx_cli.referee.seat import explain
from sphinx_cli.text import printable, printable_lines

_REMARK_TITLES: Final = {"stderr": "stderr", "between": "output before the game", "note": "note"}
_TURNS_ANALYSED: Final = 400  # four players for the default number of rounds; more would delay the replay
_TURNS_TOLD: Final = 24  # more than a screen has room for


class LoggedGame:
    """A finished game, ready to be shown. Wherever there is a `viewer`, None sees everything."""

    def __init__(self, run: Run, record: GameRecord, notes: Sequence[str] = ()) -> None:
        """Replay the game, or raise Damaged. `notes` say what else to know of it, such as who played."""
        self.run = run
        self.record = record
        self.names = [printable(name) for name in record["seats"]]
        self.people = [
            seat for seat, name in enumerate(record["seats"], 1) if run.entrant(name).kind == "person"
        ]
        self.steps = list(replay(self.run, record))
        self.turn_starts = [index for index, step in enumerate(self.steps) if step.kind == "roll"]
        self.question_numbers = question_numbers(self.steps)  # by step
        self.notes = notes
        self.why_no_analysis = ""
        self._comparisons: dict[Decision, Comparison] = {}

    @cached_property
    def codes(self) -> dict[int, str]:
        """The code of each question, by the step that answers it."""
        return question_codes(self.steps)

    def code_at(self, index: int, viewer: int | None) -> str:
        """Return the code of a step's question; nothing if it has none, or it holds another seat's looks."""
        return self.codes.get(index, "") if viewer in (None, self.steps[index].seat) else ""

    @cached_property
    def analysis(self) -> GameAnalysis | None:
        """The game's analysis; None if there is none, and `why_no_analysis` then says why."""
        from sphinx_cli.analysis.game_analysis import analyse_game

        if len(self.turn_starts) > _TURNS_ANALYSED:
            self.why_no_analysis = "This game is too long to analyse here. `sphinx analyse` does it."
            return None
        try:
            return analyse_game(self.run, self.record)
        except InputError as error:
            self.why_no_analysis = f"There is no analysis: {error}"
            return None

    def help_in_words(self) -> list[str]:
        """Return whether this is a practice game, and what help was taken in it."""
        kinds = self.record.get("help", [])
        helped = printable(", ".join(kind for kind in kinds if kind != "practice"))
        return ["A practice game."] * ("practice" in kinds) + [f"Played with help: {helped}."] * bool(helped)

    def marked(self, viewer: int | None) -> dict[int, Decision]:
        """Return the marked decisions by step. A seat gets only its own, as the others' tell secrets."""
        mistakes = self.analysis.mistakes(viewer) if self.analysis else ()
        return {decision.step: decision for decision in mistakes}

    def own_decisions(self) -> list[Decision]:
        """Return the people's decisions. The analysis leaves out what the program chose for them."""
        decisions = self.analysis.decisions if self.analysis else ()
        return [decision for decision in decisions if decision.seat in self.people]

    def graph_title(self, seat: int) -> str:
        """Return the title of a seat's graph. It names the scale, which is not that of a seat's decisions."""
        return f"{subject(possessive(self.names[seat - 1]))} chance, by what anyone saw"

    def verdict_on(self, decision: Decision) -> str:
        """Return a marked decision's mark and loss, such as `?? Blunder, -12% by what you knew.`"""
        mark, name = decision.mark or "doubtful", self.names[decision.seat - 1]
        return f"{MARK_SYMBOLS[mark]} {mark.capitalize()}, {-decision.loss:.0%} by what {name} knew."

    def accounts(self, viewer: int | None) -> list[str]:
        """Return a paragraph for each seat, or for the viewer alone, on how its result came about."""
        if not (analysis := self.analysis):
            return [self.why_no_analysis]
        seats = [viewer] if viewer else range(1, len(self.names) + 1)
        return [" ".join(account_lines(analysis, seat, self.names)) for seat in seats]

    def luck_at(self, index: int, viewer: int | None) -> str:
        """Return what a step's roll or look was worth to its seat. It tells secrets, so no seat gets it."""
        events = self.analysis.chance_events if self.analysis and viewer is None else ()
        return "".join(
            f"The luck of this {event.kind}: {event.luck[event.seat - 1]:+z.0%}."
            for event in events
            if event.step == index
        )

    def comparison(self, decision: Decision) -> Comparison:
        """Return what was played from a decision on, beside the better turn."""
        if decision not in self._comparisons:
            self._comparisons[decision] = compare(decision, self.steps, self.names)
        return self._comparisons[decision]

    def view(self, step: Step, viewer: int | None) -> View:
        """Return the position after `step`."""
        view = view_of(step.state, viewer or 1)
        return view if viewer else evolve(view, known=step.state.sphinxes)

    def scene(self, index: int, viewer: int | None) -> Scene:
        """Return the position after the step of this index, with the last turns before it."""
        step = self.steps[index]
        events = tuple(event for told in self.steps[: index + 1] for event in _events(told, viewer))
        rolls = [place for place, event in enumerate(events) if event[0] == "roll"]
        view = evolve(self.view(step, viewer), turn=step.seat or step.state.seat, events=events)
        news = passages(events, self.names, start=rolls[-_TURNS_TOLD] if len(rolls) > _TURNS_TOLD else 0)
        return Scene(view=view, names=self.names, viewer=viewer, news=news, unread=min(1, len(news)))

    def sentence(self, index: int, viewer: int | None) -> str:
        """Return what happened in the step of this index."""
        offer = offer_in_words(self.steps[index - 1].state.legal)
        return step_sentence(_events(self.steps[index], viewer), self.names, offer)

    def thinking(self, step: Step, viewer: int | None) -> str:
        """Return how long a bot thought and the chance to win that it gave, or why nobody was asked."""
        if step.think_us is None:
            return "no choice" if step.kind == "play" else ""
        if not step.think_us and self.run.opening:  # the code gave it, or it was obvious
            return "not asked"
        if step.seat in self.people:
            return "" if step.think_us else "obvious, so not asked"
        if self.people and self.run.entrant(self.record["seats"][step.seat - 1]).builtin:
            return ""  # only the author of a bot cares for its clock
        words = f"thought {duration(step.think_us)}"
        if step.clock_ms is not None:
            words += f" of {duration(step.clock_ms * 1000)}"
        if viewer in (None, step.seat) and (chance := chance_to_win(step.info)) is not None:
            words += f"; it claimed a chance to win of {chance:.0%}"
        return words

    def details(self, step: Step, viewer: int | None) -> list[str]:
        """Return why seats forfeited, and `info` lines. A seat gets none of its opponents'."""
        out = {event[1] for event in step.events if event[0] == "out"}
        lines = []
        for forfeit in self.record["forfeits"]:
            if forfeit["seat"] in out and viewer in (None, forfeit["seat"]):
                why = explain(forfeit["message"], forfeit["line"], forfeit["legal"], forfeit["stderr"])
                lines += why.splitlines()
        if viewer in (None, step.seat):
            lines += [f"info {printable(text)}" for text in info_without_chance(step.info)]
        return lines

    def as_text(self, viewer: int | None) -> Iterator[str]:
        """Yield the whole game in lines. An answer to a question has that question's number before it."""
        yield from self._heading()
        if viewer:
            yield f"As seat {viewer}, {self.names[viewer - 1]}, saw it."
        else:
            yield f"The sphinxes at the start: {sphinxes_in_words(self.steps[0].state.sphinxes)}."
        yield from self.help_in_words()
        yield "The numbers are those of the questions. --question N gives one with its code."
        round_, marked = 0, self.marked(viewer)
        for index, step in enumerate(self.steps):
            if step.round != round_:
                round_ = step.round
                yield from ("", f"Round {round_}")
            yield from self._step_as_text(index, viewer, marked.get(index))
        known = sphinxes_in_words(self.view(self.steps[-1], viewer).known)
        yield ""
        yield f"{'Seen' if viewer else 'The sphinxes'} at the end: {known or 'no sphinx'}."
        yield from self.accounts(viewer)

    def question_as_text(self, index: int, viewer: int | None) -> Iterator[str]:
        """Yield one question in lines: the position, the answer, and the code."""
        step = self.steps[index]
        yield from self._heading()
        yield f"Question {self.question_numbers[index]}, in round {step.round}."
        events = (event for earlier in self.steps[:index] for event in earlier.events)
        yield from position_lines(
            view_of(self.steps[index - 1].state, viewer or step.seat, events), self.names
        )
        decision = self.marked(viewer).get(index)
        yield from self._step_as_text(index, viewer, decision)
        if not decision and (code := self.code_at(index, viewer)):
            yield f"Code: {code}"

    def _heading(self) -> list[str]:
        seats = ", ".join(f"seat {seat} {name}" for seat, name in enumerate(self.names, 1))
        return [f"Game {self.record['game']}: {seats}.", *self.notes]

    def _step_as_text(self, index: int, viewer: int | None, decision: Decision | None) -> Iterator[str]:
        step = self.steps[index]
        head = f"{self.question_numbers.get(index, ''):>5} " if step.kind in ("play", "out") else "  "
        if sentence := self.sentence(index, viewer):
            thinking = self.thinking(step, viewer)
            yield f"{head}{sentence}{thinking and f' ({thinking})'}"
        lines = self.details(step, viewer)
        if decision:
            comparison = self.comparison(decision)
            verdict = f"{self.verdict_on(decision)} {comparison.better_in_words}"
            lines += [verdict, comparison.reason, f"Code: {self.codes[index]}"]
        yield from (f"{'':{len(head)}}  {line}" for line in lines)

    def stderr_text(self, only_seat: int | None) -> Iterator[str]:
        """Yield what was kept of the bots' own output, and why they forfeited."""
        for seat, name in enumerate(self.names, 1):
            if only_seat not in (None, seat):
                continue
            remarks = [remark for remark in self.record.get("remarks", []) if remark["seat"] == seat]
            has_stderr = any(remark["kind"] == "stderr" for remark in remarks)
            sections = [(_REMARK_TITLES.get(remark["kind"], "remark"), remark["text"]) for remark in remarks]
            for out in self.record["forfeits"]:
                if out["seat"] == seat:
                    why = explain(
                        out["message"], out["line"], out["legal"], "" if has_stderr else out["stderr"]
                    )
                    sections.append((f"forfeit ({out['reason']})", why))
            for title, text in sections or [("nothing was written to stderr", "")]:
                yield f"== seat {seat}, {name}: {title}"
                yield from printable_lines(text).splitlines()


def _events(step: Step, viewer: int | None) -> list[Event]:
    return [event for event in step.events if viewer is None or visible_to(viewer, event)]
