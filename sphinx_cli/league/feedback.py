"""Gathers from the logs what each entrant is told: its forfeits, its stderr and its worst decisions."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from attrs import Factory, define

from sphinx_cli import limits
from sphinx_cli.analysis.cache import game_analyses
from sphinx_cli.analysis.model import Decision
from sphinx_cli.analysis.questions import find_question
from sphinx_cli.analysis.summary import BotSummary, Summary
from sphinx_cli.game.view import View
from sphinx_cli.records.codec import Damaged, decode_game, decode_outcome
from sphinx_cli.records.game import Forfeit, Outcome, Remark
from sphinx_cli.records.league_entrants import Member
from sphinx_cli.records.league_folder import League, Stage
from sphinx_cli.records.replay import replay

STDERR_CHARS = 64 * limits.KIB  # kept per entrant

_MOST_CAUSES = 20  # per entrant; further forfeits are grouped by their reason alone
_GAMES_LISTED = 10  # per cause
_WORST_DECISIONS = 5
_HAS_REMARKS = b'"remarks"'


class GameInRun(NamedTuple):
    """A game of the league."""

    run: Stage
    game: int

    @property
    def label(self) -> str:
        """What commands call it, such as `2:17`."""
        return self.run.label(self.game)


class Mistake(NamedTuple):
    """One of an entry's worst decisions, with the position as the entry knew it."""

    game: GameInRun
    decision: Decision
    view: View


@define
class Cause:
    """Forfeits that look alike."""

    example: Forfeit  # the first of them
    count: int = 0
    games: list[GameInRun] = Factory(list)  # the first few


@define
class Dossier:
    """What the logs say of one entrant's working version."""

    member: Member
    recent_games: deque[GameInRun]
    causes: dict[tuple[str, ...], Cause] = Factory(dict)
    stderr: dict[str, str] = Factory(dict)  # each different text, with the first game that it came in
    stderr_chars: int = 0
    decisions: BotSummary | None = None
    mistakes: list[Mistake] = Factory(list)

    def add_forfeit(self, forfeit: Forfeit, game: GameInRun) -> None:
        """Count a forfeit under its cause."""
        last_words = (
            "".join(forfeit["stderr"].strip().splitlines()[-1:]) if forfeit["reason"] == "crash" else ""
        )
        # Numbers and quoted actions differ from game to game, while the fault is the same.
        key: tuple[str, ...] = (
            forfeit["reason"],
            re.sub(r"\d+|`[^`]*`|'[^']*'", "", f"{forfeit['message']} {last_words}"),
        )
        if key not in self.causes and len(self.causes) >= _MOST_CAUSES:
            key = key[:1]
        cause = self.causes.setdefault(key, Cause(forfeit))
        cause.count += 1
        if len(cause.games) < _GAMES_LISTED:
            cause.games.append(game)

    def add_stderr(self, text: str, game: GameInRun) -> None:
        """Keep what the bot wrote to stderr in a game, until the cap is reached."""
        if text.strip() and text not in self.stderr and self.stderr_chars < STDERR_CHARS:
            self.stderr[text] = game.label
            self.stderr_chars += len(text)


def read_dossiers(
    league: League, games_to_analyse: int, only: Sequence[Member] | None = None
) -> dict[str, Dossier]:
    """Return a dossier for every entrant, or `only` for some, by name and without its analysis.

    Each log in which one of their working versions played is read once.
    """
    people = league.record.roster.people if league.record.roster else ()
    listed = {person.entrant for person in people}
    everyone = [one for one in league.record.entrants if one.submissions or one.folder in listed]
    members = everyone if only is None else only
    dossiers = {member.name: Dossier(member, deque(maxlen=games_to_analyse)) for member in members}
    for run in league.runs:
        own = {name: dossiers[name] for name in _working_in(run, dossiers)}
        for line in run.folder.lines() if own else ():
            try:
                outcome = decode_outcome(line.data, run.folder.run)
                remarks = decode_game(line.data).get("remarks", []) if _HAS_REMARKS in line.data else []
            except Damaged as damage:
                raise run.folder.damage_error(line, damage) from None
            _add_game(run, outcome, remarks, own)
    return dossiers


def analyse_recent_games(
    league: League,
    dossiers: dict[str, Dossier],
    concurrency: int | None,
    progress: Callable[[int, int], None],
) -> None:
    """Fill in each dossier's `decisions` and `mistakes`. Raise InputError if the board is too large."""
    wanted: dict[int, set[int]] = {}
    for dossier in dossiers.values():
        for run, game in dossier.recent_games:
            wanted.setdefault(run.number, set()).add(game)
    summary, total = Summary(_WORST_DECISIONS), sum(map(len, wanted.values()))
    for run in league.runs:
        if games := wanted.get(run.number):
            working, before = _working_in(run, dossiers), summary.games

            def run_progress(done: int, _total: int, before: int = before) -> None:
                progress(before + done, total)

            for analysis in game_analyses(
                run.folder, games=games, concurrency=concurrency, progress=run_progress
            ):
                names = [name if name in working else None for name in analysis.seats]
                summary.add(analysis, run.folder.path, names)
    for bot in summary.bots():
        dossiers[bot.name].decisions = bot
    for run in league.runs:
        _add_mistakes(run, summary.bots(), dossiers)


def _add_mistakes(run: Stage, bots: list[BotSummary], dossiers: dict[str, Dossier]) -> None:
    """Find the positions of all bots' worst decisions in a run, in one pass over its log."""
    by_game = defaultdict(list)
    for bot in bots:
        for found in bot.worst:
            if found.folder == run.folder.path:
                by_game[found.game].append((bot.name, found.decision))
    for record in run.folder.games(set(by_game)) if by_game else ():
        steps, game = list(replay(run.folder.run, record)), GameInRun(run, record["game"])
        for name, decision in by_game[game.game]:
            view = find_question(steps, decision.question).view
            dossiers[name].mistakes.append(Mistake(game, decision, view))


def _working_in(run: Stage, dossiers: dict[str, Dossier]) -> set[str]:
    """Return the bots of the run that have not been replaced since, disqualified ones too."""
    working = {name: dossier.member.working for name, dossier in dossiers.items()}
    return {name for name, version in working.items() if version and run.versions.get(name) == version.number}


def _add_game(run: Stage, outcome: Outcome, remarks: list[Remark], dossiers: dict[str, Dossier]) -> None:
    game = GameInRun(run, outcome.game)
    for seat, name in enumerate(outcome.seats, 1):
        if name in dossiers and (run.counts(outcome.seats, outcome.game) or name in run.disqualified):
            dossier = dossiers[name]
            for forfeit in outcome.forfeits:
                if forfeit["seat"] == seat:
                    dossier.add_forfeit(forfeit, game)
            for remark in remarks:
                if remark["seat"] == seat and remark["kind"] == "stderr":
                    dossier.add_stderr(remark["text"], game)
            # A game that was cut short has few decisions to learn from.
            if not outcome.forfeits or len(dossier.recent_games) < (dossier.recent_games.maxlen or 0):
                dossier.recent_games.append(game)
