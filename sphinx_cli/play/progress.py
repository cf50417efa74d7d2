"""How a player is doing: their results, what their choices cost, and the level to play next.

A result is mostly luck, but the loss of a game's decisions is not, so a few games tell how well somebody
plays. The loss is compared with that of master's levels per turn, as a long game has more room for mistakes.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Final, NamedTuple

from sphinx_cli.analysis.model import DECISION_KINDS, MARK_THRESHOLDS
from sphinx_cli.errors import SphinxError
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.play.pages import Page
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.history import JudgedGame, PastGame, PastMistake, add_record, read_records
from sphinx_cli.records.verify import open_game
from sphinx_cli.text import plural

# By level: what it loses per turn, against all levels. `python tools/level_losses.py` measures them.
LOSS_PER_TURN: Final = {1: 0.131, 2: 0.113, 3: 0.104, 4: 0.095, 5: 0.071, 6: 0.039, 7: 0.027, 8: 0.0}
RECENT_GAMES: Final = 10
TURNS_FOR_A_LEVEL: Final = 15  # about two games
KIND_NAMES: Final = {
    "walk": "routes",
    "card": "cards",
    "steal": "steals",
    "look": "looks",
    "swap": "swaps",
    "enter": "the gate",
    "guess": "guesses",
}
_LOSSES_TO_STEP_DOWN: Final = 2
_NOT_OWN_GAMES: Final = frozenset({"guide", "practice"})
_BLOCKS: Final = " ▁▂▃▄▅▆▇█"
_ASCII_BLOCKS: Final = " .:#"
_AXIS_WIDTH: Final = len("100% |")
_WIDEST_BAR: Final = 3
_PAGE_GRAPH: Final = (72, 8)
_GAMES_BY_KIND: Final = 40
_GAMES_TO_CATCH_UP: Final = 60  # about what the graph holds; a long history must not delay the list


class MeasuredGame(NamedTuple):
    """A game of the history, and what its choices cost."""

    past: PastGame
    judged: JudgedGame

    @property
    def loss(self) -> float:
        """The loss of all its decisions, in points."""
        return sum(self.judged.losses.values())


class Progress:
    """The player's records, as they are when this is made."""

    def __init__(self) -> None:
        self.history = read_records(PastGame)
        judged = {game.game: game for game in read_records(JudgedGame)}
        latest = {game.key: game for game in self.history}
        self.games = [
            MeasuredGame(past, judged[past.key])
            for past in self.history
            if past.key in judged and latest[past.key] is past
        ]

    def playing_level(self) -> int | None:
        """Return the level that loses as much as the latest unaided duels did; None if they are too few."""
        duels = [game for game in self.games if game.judged.players == 2 and not game.past.help]
        recent = duels[-RECENT_GAMES:]
        if (turns := sum(game.judged.turns for game in recent)) < TURNS_FOR_A_LEVEL:
            return None
        return level_with_loss(sum(game.loss for game in recent) / turns)

    def suggested_level(self) -> int:
        """Return the level at which the person plays. Until that is known, go by the latest results."""
        if measured := self.playing_level():
            return measured
        if not (games := self._against_levels()):
            return LEVELS[0]
        last, level = games[-1], games[-1].level or LEVELS[0]
        if last.result == "won" and not last.help:
            return min(level + 1, LEVELS[-1])
        recent = [(game.level, game.result) for game in games[-_LOSSES_TO_STEP_DOWN:]]
        return max(level - 1, LEVELS[0]) if recent == [(level, "lost")] * _LOSSES_TO_STEP_DOWN else level

    def results_at(self, level: int, with_help: bool) -> Counter[str]:
        """Return how many games were `won`, `lost` and `drawn` at one level, either with help or without."""
        games = self._against_levels()
        return Counter(game.result for game in games if game.level == level and bool(game.help) == with_help)

    def record_at(self, level: int) -> str:
        """Return the record at one level, such as `Level 2: 3 won; with help 1 lost`, or nothing."""
        parts = []
        for title, with_help in (("", False), ("with help ", True)):
            if results := self.results_at(level, with_help):
                counts = (f"{results[kind]} {kind}" for kind in ("won", "lost", "drawn") if results[kind])
                parts.append(title + ", ".join(counts))
        return f"Level {level}: {'; '.join(parts)}" if parts else ""

    def summary(self) -> str:
        """Return the level of the latest games and their weakest kind of decision. There must be a game."""
        losses, level = self._recent_losses(), self.playing_level()
        weakest = max(losses, key=losses.__getitem__)
        like = (
            f"You play at about level {level}."
            if level
            else "Your level shows after two or three games without help."
        )
        return f"{like} Weakest: {KIND_NAMES[weakest]}." if losses[weakest] else like

    def graph(self, width: int, height: int, ascii: bool = False) -> list[str]:
        """Return a bar of `height` rows for the loss of each game, as many of the latest as fit."""
        room = max(1, width - _AXIS_WIDTH)
        losses = [game.loss for game in self.games[-room:]]
        top = max(0.1, ceil(max(losses) * 10) / 10)
        labels = {0: "0%", height - 1: f"{top:.0%}"}
        return [
            f"{labels.get(row, ''):>4} |{_bars([loss / top * height - row for loss in losses], room, ascii)}"
            for row in reversed(range(height))
        ]

    def page(self, ascii: bool = False) -> Page:
        """Return all that `--stats` shows."""
        level = self.suggested_level()
        advice = f"Suggested next: level {level}. Type: sphinx play --level {level}"
        if not self.games:
            why = "No game has been measured yet. Finish one against bots on the classic board."
            return Page("Your progress", [why, advice])
        width, height = _PAGE_GRAPH
        room, recent = width - _AXIS_WIDTH, self._recent_losses()
        shown, count = self.games[-room:], min(len(self.games), RECENT_GAMES)
        dates = [game.judged.date[:10] for game in (shown[0], shown[-1])]
        last = f"last {count} games" if count > 1 else "last game"
        helped = _bars([bool(game.past.help) for game in shown], room, ascii=True).replace("#", "h")
        return Page(
            "Your progress",
            [
                "Your loss per game: the chance to win that your choices gave away. Lower is better.",
                *(f" {line}" for line in self.graph(width, height, ascii)),
                *([f" {'':{_AXIS_WIDTH}}{helped}", "  h: played with help"] if helped else []),
                f"  {plural(len(shown), 'game')}, {' to '.join(dict.fromkeys(dates))}",
                "",
                f"By kind of decision: the mean loss of your {last}, and a bar for each game.",
                *self._rows_by_kind(recent, ascii),
                f"  {'in all':<9}{sum(recent.values()):>7.1%}",
                "",
                self.summary(),
                advice,
            ],
        )

    def _rows_by_kind(self, recent: dict[str, float], ascii: bool) -> list[str]:
        games = [game.judged.losses for game in self.games[-_GAMES_BY_KIND:]]
        top = max((loss for losses in games for loss in losses.values()), default=0) or 1
        return [
            f"  {KIND_NAMES[kind]:<9}{recent[kind]:>7.1%} |"
            + _bars([losses.get(kind, 0) / top for losses in games], _GAMES_BY_KIND, ascii)
            for kind in sorted(recent, key=lambda kind: -recent[kind])
        ]

    def _recent_losses(self) -> dict[str, float]:
        recent = self.games[-RECENT_GAMES:]
        return {kind: fmean(game.judged.losses.get(kind, 0) for game in recent) for kind in DECISION_KINDS}

    def _against_levels(self) -> list[PastGame]:
        """A practice game is the second half of a game that has been counted already."""
        return [game for game in self.history if game.level in LEVELS and "practice" not in game.help]


def level_with_loss(loss_per_turn: float) -> int:
    """Return the level whose loss per turn is nearest to this one."""
    return min(LEVELS, key=lambda level: abs(LOSS_PER_TURN[level] - loss_per_turn))


def measure_games(progress: Callable[[int, int], None] = lambda _done, _total: None) -> None:
    """Measure the latest games of the history, unless that is done or their folders no longer hold them."""
    judged = {game.game for game in read_records(JudgedGame)}
    latest = {game.folder: game for game in read_records(PastGame)[-_GAMES_TO_CATCH_UP:]}.values()
    waiting = [game for game in latest if game.key not in judged and not _NOT_OWN_GAMES & set(game.help)]
    for done, past in enumerate(waiting):
        progress(done, len(waiting))
        with suppress(SphinxError, OSError, ValueError):  # it is gone; `sphinx verify` explains damage
            folder = RunFolder(Path(past.folder))
            if folder.run.kind == "play" and past.id in ("", folder.run.id):
                _measure(LoggedGame(folder.run, open_game(folder, 1).record), past.key)


def measure_game(game: LoggedGame) -> None:
    """Measure one game of the history, unless that is done."""
    past = [past.key for past in read_records(PastGame) if past.id == game.run.id]
    if past and not any(judged.game in past for judged in read_records(JudgedGame)):
        _measure(game, past[0])


def _measure(game: LoggedGame, key: str) -> None:
    """Only the classic board has levels to compare with, and only a lone person is sure to be the user."""
    is_own = len(game.people) == 1 and not _NOT_OWN_GAMES & set(game.record.get("help", []))
    if not (is_own and game.run.board == classic_board() and game.analysis):
        return
    if not (decisions := game.own_decisions()):
        return
    losses = dict.fromkeys((decision.kind for decision in decisions), 0.0)
    for decision in decisions:
        losses[decision.kind] += decision.loss
    mistakes = [
        PastMistake(code=game.codes[decision.step], played=decision.action, loss=round(decision.loss, 4))
        for decision in decisions
        if decision.loss >= MARK_THRESHOLDS["mistake"]
    ]
    add_record(
        JudgedGame(
            game=key,
            date=game.run.created,
            players=len(game.names),
            turns=len({decision.round for decision in decisions}),
            losses={kind: round(loss, 4) for kind, loss in losses.items()},
            mistakes=mistakes,
        )
    )


def _bars(fills: Sequence[float], room: int, ascii: bool) -> str:
    """Return one row of bars, each filled from 0 to 1. Few bars are wider, with a gap between them."""
    blocks = _ASCII_BLOCKS if ascii else _BLOCKS
    width = min(_WIDEST_BAR, room // len(fills))
    cells = (blocks[ceil(min(max(fill, 0), 1) * (len(blocks) - 1) - 0.1)] for fill in fills)
    return "".join((cell * max(1, width - 1)).ljust(width) for cell in cells).rstrip()
