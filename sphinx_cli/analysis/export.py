"""Analyses as JSON. docs/analysis.md lists the keys; later releases may add some, but remove none."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import asdict

from sphinx_cli.analysis.model import MARK_THRESHOLDS, Decision, GameAnalysis
from sphinx_cli.analysis.summary import BotSummary, LocatedDecision

_DECIMALS = 6


def bot_json(bot: BotSummary, locate: Callable[[LocatedDecision], dict[str, Any]]) -> dict[str, Any]:
    """Return one bot's figures. `locate` gives the keys that say where a decision can be found."""
    return {
        "name": bot.name,
        "games": bot.games,
        "score": _rounded(bot.points / bot.games),
        "loss_per_game": _rounded(bot.loss_per_game),
        "loss_margin": _rounded(bot.loss_margin),
        "luck_per_game": _rounded(bot.luck_per_game),
        "decisions": bot.decisions,
        "agreement": _rounded(bot.agreement),
        "plays_like_master": bot.plays_like_master,
        "marks": {mark: bot.marks[mark] for mark in MARK_THRESHOLDS},
        "by_kind": {
            name: {
                "decisions": kind.decisions,
                "loss_per_game": _rounded(kind.loss_per_game),
                "agreement": _rounded(kind.agreement),
            }
            for name, kind in bot.by_kind.items()
        },
        "worst": [locate(found) | decision_json(found.decision) for found in bot.worst],
    }


def game_json(analysis: GameAnalysis, codes: Mapping[int, str]) -> dict[str, Any]:
    """Return the details of one game. `codes` are those of its questions, by step."""
    details = asdict(analysis)
    details["account"] = details.pop("accounts")
    details["decisions"] = [decision_json(d) | {"code": codes[d.step]} for d in analysis.decisions]
    return details


def decision_json(decision: Decision) -> dict[str, Any]:
    """Return a decision, with its loss and its mark."""
    return asdict(decision) | {"loss": _rounded(decision.loss), "mark": decision.mark}


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, _DECIMALS) + 0.0
