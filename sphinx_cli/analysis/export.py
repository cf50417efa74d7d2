"""Analyses as JSON. docs/analysis.md lists the keys; later releases may add some, but remove none."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import asdict

from sphinx_cli.analysis.model import MARK_THRESHOLDS, Decision, GameAnalysis, Line
from sphinx_cli.analysis.rollouts import RolledOut, runner_up
from sphinx_cli.analysis.summary import BotSummary
from sphinx_cli.analysis.worst import ListedDecision
from sphinx_cli.game.actions import Action

_DECIMALS = 6


def bot_json(bot: BotSummary, worst: Sequence[ListedDecision]) -> dict[str, Any]:
    """Return one bot's figures, with its worst decisions."""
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
        "worst": [_listed_json(listed) for listed in worst],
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


def answers_json(lines: Mapping[Action, Line], rolled: Mapping[Action, RolledOut]) -> dict[str, Any]:
    """Return the line of each answer, with its rollout if it has one."""
    return {
        action: asdict(line) | (_rolled_json(rolled[action]) if action in rolled else {})
        for action, line in lines.items()
    }


def verdict_json(rolled: Mapping[Action, RolledOut]) -> dict[str, Any]:
    """Return the answer that scored best in a rollout, and its lead."""
    best, second = next(iter(rolled)), runner_up(rolled)
    gap = rolled[second or best]
    return {
        "best": best,
        "runner_up": second,
        "lead": gap.behind,
        "lead_margin": gap.behind_margin,
        "clear": gap.is_clearly_behind,
    }


def _listed_json(listed: ListedDecision) -> dict[str, Any]:
    place = {"game": listed.game, "code": listed.view.code(), "show": listed.show, "ask": listed.ask}
    result: dict[str, Any] = place | decision_json(listed.decision)
    if check := listed.check:
        result["best"] |= _rolled_json(check.best)
        result |= _rolled_json(check.played) | {"confirmed": check.is_confirmed}
    return result


def _rolled_json(rolled: RolledOut) -> dict[str, float]:
    return {
        "rollout": rolled.value,
        "rollout_margin": rolled.margin,
        "rollout_loss": rolled.behind,
        "rollout_loss_margin": rolled.behind_margin,
    }


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, _DECIMALS) + 0.0
