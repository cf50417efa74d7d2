"""A logged game as one seat saw it, or with everything shown: moment by moment, in words."""

from collections.abc import Iterator
from functools import cached_property

from attrs import evolve

from sphinx_cli.game.events import Event
from sphinx_cli.game.view import View, view_of
from sphinx_cli.narration.events import chance_to_win, duration, step_sentence
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.records.run import Run
from sphinx_cli.referee.seat import explain
from sphinx_cli.text import printable, printable_lines
from sphinx_cli.ui.play.plain import sphinxes_in_words

_REMARK_TITLES = {"stderr": "stderr", "between": "output before the game", "note": "note"}


class LoggedGame:
    """Wherever there is a `viewer`, None sees everything. Raises Damaged if the game breaks the rules."""

    def __init__(self, run: Run, record: GameRecord) -> None:
        self.run = run
        self.record = record
        self.steps = list(replay(run, record))

    @cached_property
    def names(self) -> list[str]:
        return [printable(name) for name in self.record["seats"]]

    def view(self, step: Step, viewer: int | None) -> View:
        """The position after `step`, with that step's events."""
        view = view_of(step.state, viewer or 1, step.events)
        return view if viewer else evolve(view, known=step.state.sphinxes, events=tuple(step.events))

    def events(self, step: Step, viewer: int | None) -> tuple[Event, ...]:
        return self.view(step, viewer).events

    def sentence(self, step: Step, viewer: int | None) -> str:
        return step_sentence(self.events(step, viewer), self.names)

    def thinking(self, step: Step, viewer: int | None) -> str:
        if step.think_us is None:
            return "no choice" if step.kind == "play" else ""
        if step.think_us == 0 and self.run.entrant(self.record["seats"][step.seat - 1]).kind == "person":
            return "obvious, so not asked"
        words = f"thought {duration(step.think_us)}"
        if step.clock_ms is not None:
            words += f" of {duration(step.clock_ms * 1000)}"
        if viewer in (None, step.seat) and (chance := chance_to_win(step.info)) is not None:
            words += f"; chance to win {chance:.0%}"
        return words

    def details(self, step: Step, viewer: int | None) -> list[str]:
        """Why seats forfeited, and `info` lines. What a rival wrote is left out: it may tell a secret."""
        out = {event[1] for event in step.events if event[0] == "out"}
        lines = []
        for forfeit in self.record["forfeits"]:
            if forfeit["seat"] in out and viewer in (None, forfeit["seat"]):
                why = explain(forfeit["message"], forfeit["line"], forfeit["legal"], forfeit["stderr"])
                lines += why.splitlines()
        if viewer in (None, step.seat):
            lines += [f"info {printable(text)}" for text in step.info]
        return lines

    def as_text(self, viewer: int | None) -> Iterator[str]:
        seats = ", ".join(f"seat {seat} {name}" for seat, name in enumerate(self.names, 1))
        yield f"Game {self.record['game']}: {seats}."
        if viewer:
            yield f"As seat {viewer}, {self.names[viewer - 1]}, saw it."
        else:
            yield f"The sphinxes at the start: {sphinxes_in_words(self.steps[0].state.sphinxes)}."
        round_ = 0
        for step in self.steps:
            if step.round != round_:
                round_ = step.round
                yield from ("", f"Round {round_}")
            indent = "    " if step.kind in ("play", "out") else "  "
            if sentence := self.sentence(step, viewer):
                thinking = self.thinking(step, viewer)
                yield f"{indent}{sentence}{thinking and f' ({thinking})'}"
            yield from (f"{indent}  {line}" for line in self.details(step, viewer))
        known = sphinxes_in_words(self.view(self.steps[-1], viewer).known)
        yield ""
        yield f"{'Seen' if viewer else 'The sphinxes'} at the end: {known or 'no sphinx'}."

    def stderr_text(self, only_seat: int | None) -> Iterator[str]:
        """What was kept of the bots' own output, and why they forfeited."""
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
