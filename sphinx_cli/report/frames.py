"""A logged game as the replay page draws it: a frame for each step, so that the page needs no rules."""

from collections import defaultdict
from collections.abc import Sequence

from sphinx_cli.analysis.model import MARK_SYMBOLS, GameAnalysis
from sphinx_cli.game.board import Board, spiral
from sphinx_cli.game.events import visible_to
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.analysis import change, decision_text
from sphinx_cli.narration.events import chance_to_win, duration, offer_in_words, step_sentence
from sphinx_cli.records.game import Forfeit, GameRecord
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.records.run import Run
from sphinx_cli.report.privacy import Censor

INFO_LINES = 20  # per step; the last are kept


def board_drawing(board: Board) -> dict[str, object]:
    """Return what the page needs to draw a board."""
    return {
        "size": board.size,
        "cells": spiral(board.size),
        "gate": board.gate,
        "cards": board.cards,
        "mummies": board.mummies,
        "doors": board.doors,
    }


def frames_of(
    run: Run, record: GameRecord, analysis: GameAnalysis | None, censor: Censor, with_info: bool
) -> list[dict[str, object]]:
    """Return a frame per step. A frame's `state` holds only the keys that differ from the frame before."""
    names = [censor(name) for name in record["seats"]]
    forfeits = {forfeit["seat"]: _forfeit(forfeit, censor) for forfeit in record["forfeits"]}
    findings = _findings(analysis) if analysis else {}
    frames = []
    shown: dict[str, object] = {}
    squares, offer = [0] * len(names), ""
    for index, step in enumerate(replay(run, record)):
        state = _state(step)
        frame = {
            "state": {key: value for key, value in state.items() if key not in shown or shown[key] != value},
            **_words(step, names, offer),
            "roll": step.kind == "roll" or None,
            "trail": _trail(step, squares),
            "think": None if step.think_us is None else duration(step.think_us),
            "forfeits": [
                forfeits[event[1]] for event in step.events if event[0] == "out" and event[1] in forfeits
            ]
            or None,
            **(_info(step, censor) if with_info else {}),
            **findings.get(index, {}),
        }
        frames.append({key: value for key, value in frame.items() if value is not None})
        shown, squares = state, step.state.at
        offer = offer_in_words(step.state.legal) if step.state.legal else ""
    return frames


def _forfeit(forfeit: Forfeit, censor: Censor) -> dict[str, object]:
    line = forfeit["line"]
    return {"seat": forfeit["seat"], "message": censor(forfeit["message"]), "line": line and censor(line)}


def _info(step: Step, censor: Censor) -> dict[str, object]:
    """Return what the bot said while it thought."""
    return {
        "info": [censor(line) for line in step.info[-INFO_LINES:]] or None,
        "infoCut": max(0, len(step.info) - INFO_LINES) or None,
        "win": chance_to_win(step.info),
    }


def _findings(analysis: GameAnalysis) -> dict[int, dict[str, object]]:
    """Return what the analysis adds to each frame, by step."""
    findings: defaultdict[int, dict[str, object]] = defaultdict(dict)
    for decision in analysis.decisions:
        findings[decision.step]["judgement"] = decision_text(decision)
        if decision.mark:
            findings[decision.step] |= {"mark": decision.mark, "symbol": MARK_SYMBOLS[decision.mark]}
    for event in analysis.chance_events:
        findings[event.step]["luck"] = f"Luck of this {event.kind}: {change(event.luck[event.seat - 1])}"
    for point in analysis.graph:
        findings[point.step]["chances"] = [round(chance, 3) for chance in point.chances]
    return findings


def _state(step: Step) -> dict[str, object]:
    views = [view_of(step.state, seat) for seat in range(1, len(step.state.at) + 1)]
    public = views[0]
    return {
        "seat": step.seat,
        "round": step.round,
        "at": public.at,
        "hands": public.hands,
        "dice": public.dice,
        "to": public.to,
        "known": [view.known for view in views],
        "sphinxes": step.state.sphinxes,
    }


def _words(step: Step, names: Sequence[str], offer: str) -> dict[str, object]:
    """Return the step in words and, if a seat may not know all of it, as each seat would tell it."""
    text = step_sentence(step.events, names, offer) or "The sphinxes are shuffled."
    seen = [[event for event in step.events if visible_to(seat + 1, event)] for seat in range(len(names))]
    secret = any(events != step.events for events in seen)
    return {
        "text": text,
        "told": [step_sentence(events, names, offer) for events in seen] if secret else None,
    }


def _trail(step: Step, squares_before: Sequence[int]) -> list[int] | None:
    """Return the squares that the mover crossed, and the one beyond a door."""
    if step.kind != "play":
        return None
    start, end = squares_before[step.seat - 1], step.state.at[step.seat - 1]
    stop = next((event[2] for event in step.events if event[0] == "stop"), None)
    if stop is None and step.state.to is None:
        return None
    walked_to = end if stop is None else stop
    direction = 1 if walked_to >= start else -1
    trail = [*range(start, walked_to + direction, direction), *([end] if end != walked_to else [])]
    return trail if len(trail) > 1 else None
