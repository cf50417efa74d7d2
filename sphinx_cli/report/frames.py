"""A logged game as the replay page draws it: a frame for each step, so that the page needs no rules."""

from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import groupby

from sphinx_cli.analysis.model import MARK_SYMBOLS, Decision, GameAnalysis
from sphinx_cli.analysis.questions import question_codes, question_numbers
from sphinx_cli.errors import SphinxError
from sphinx_cli.game.board import Board, spiral
from sphinx_cli.game.events import visible_to
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.analysis import SEAT_SCALE, account_lines, change, percent
from sphinx_cli.narration.comparison import compare
from sphinx_cli.narration.events import chance_to_win, duration, offer_in_words, step_sentence
from sphinx_cli.narration.routes import Route
from sphinx_cli.narration.scene import path_between
from sphinx_cli.records.codec import Damaged
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import Forfeit, GameRecord
from sphinx_cli.records.replay import Step, replay
from sphinx_cli.report.privacy import Censor, public_line

INFO_LINES = 20  # per step; the last are kept
WORST_DECISIONS = 3  # per seat, in the summary of a game
EXPLAINED_DECISIONS = 8  # per seat; a reason takes a moment, and a weak bot makes dozens of mistakes


def steps_of(folder: RunFolder, record: GameRecord) -> list[Step]:
    """Return the steps of a logged game. Raise SphinxError if it breaks the rules."""
    try:
        return list(replay(folder.run, record))
    except Damaged as damage:
        raise SphinxError(
            f"{folder.path}: game {record['game']} cannot be replayed: {damage}. "
            "Restore the log; `sphinx verify` checks all of it."
        ) from None


def replay_data(
    folder: RunFolder,
    record: GameRecord,
    analysis: GameAnalysis | None,
    censor: Censor,
    talking: Container[int],
) -> dict[str, object]:
    """Return what replay.js needs of a game. Only the seats in `talking` keep their `info` lines."""
    steps, names = steps_of(folder, record), [censor(name) for name in record["seats"]]
    forfeits = {out["seat"]: _forfeit(out, censor, out["seat"] in talking) for out in record["forfeits"]}
    findings = _findings(analysis, steps, names) if analysis else {}
    numbers, codes = question_numbers(steps), question_codes(steps)
    frames = []
    shown: dict[str, object] = {}
    squares, offer = [0] * len(names), ""
    for index, step in enumerate(steps):
        state = _state(step)
        frame = {
            # Only the keys that differ from the frame before.
            "state": {key: value for key, value in state.items() if key not in shown or shown[key] != value},
            **_words(step, names, offer),
            "roll": step.kind == "roll" or None,
            "question": numbers.get(index),
            "code": codes.get(index),
            "trail": _trail(step, squares),
            "think": None if step.think_us is None else duration(step.think_us),
            "forfeits": [
                forfeits[event[1]] for event in step.events if event[0] == "out" and event[1] in forfeits
            ]
            or None,
            **(_info(step, censor) if step.seat in talking else {}),
            **findings.get(index, {}),
        }
        frames.append({key: value for key, value in frame.items() if value is not None})
        shown, squares = state, step.state.at
        offer = offer_in_words(step.state.legal) if step.state.legal else ""
    return {
        "seats": [{"name": name} for name in names],
        "names": names,
        "board": _board(folder.run.board),
        "frames": frames,
        "summary": _summary(analysis, names) if analysis else [],
        "help": [censor(kind) for kind in record.get("help", ())],
    }


def judgement(decision: Decision) -> str:
    """Return the verdict on a decision. It names no chance to win: the graph's are on another scale."""
    if decision.agrees:
        return "The best choice."
    verdict = (decision.mark or "close").capitalize()
    return f"{verdict}: it cost {percent(decision.loss)}, {SEAT_SCALE}."


def _board(board: Board) -> dict[str, object]:
    return {
        "size": board.size,
        "cells": spiral(board.size),
        "gate": board.gate,
        "cards": board.cards,
        "mummies": board.mummies,
        "doors": board.doors,
    }


def _forfeit(forfeit: Forfeit, censor: Censor, info: bool) -> dict[str, object]:
    line = public_line(forfeit, info)
    return {"seat": forfeit["seat"], "message": censor(forfeit["message"]), "line": line and censor(line)}


def _info(step: Step, censor: Censor) -> dict[str, object]:
    """Return what the bot said while it thought."""
    return {
        "info": [censor.said(line) for line in step.info[-INFO_LINES:]] or None,
        "infoCut": max(0, len(step.info) - INFO_LINES) or None,
        "win": chance_to_win(step.info),
    }


def _findings(
    analysis: GameAnalysis, steps: Sequence[Step], names: Sequence[str]
) -> dict[int, dict[str, object]]:
    """Return what the analysis adds to each frame, by step."""
    findings: defaultdict[int, dict[str, object]] = defaultdict(dict)
    explained = [
        worst for seat in range(len(names)) for worst in analysis.worst(seat + 1, EXPLAINED_DECISIONS)
    ]
    for decision in analysis.decisions:
        found = findings[decision.step]
        found["judgement"] = judgement(decision)
        if decision.mark:
            comparison = compare(decision, steps, names)
            found["mark"], found["symbol"] = decision.mark, MARK_SYMBOLS[decision.mark]
            reasons = [comparison.reason] if decision in explained else []
            found["comparison"] = [comparison.played_in_words, comparison.better_in_words, *reasons]
            found["better"] = _squares_of(comparison.better)
    for event in analysis.chance_events:
        findings[event.step]["luck"] = f"Luck of this {event.kind}: {change(event.luck[event.seat - 1])}"
    for point in analysis.graph:
        findings[point.step]["chances"] = [round(chance, 3) for chance in point.chances]
    return findings


def _squares_of(route: Route) -> list[int]:
    """Return the squares that a route passes, in order, with those beyond its doors."""
    route = route.walked_out()
    squares: list[int] = []
    for leg in route.legs:
        squares += [leg.start, *path_between(leg.start, leg.landing)]
    return [square for square, _ in groupby([*squares, route.square])]


def _summary(analysis: GameAnalysis, names: Sequence[str]) -> list[dict[str, object]]:
    """Return, by seat, how its result came about and the steps of its worst decisions."""
    return [
        {
            "account": account_lines(analysis, seat, names),
            "worst": [decision.step for decision in analysis.worst(seat, WORST_DECISIONS)],
        }
        for seat in range(1, len(names) + 1)
    ]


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
