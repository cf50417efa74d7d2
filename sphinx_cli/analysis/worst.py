"""A bot's worst decisions, ready to be listed: each with its question, its commands and its rollout."""

from pathlib import Path

from attrs import frozen

from sphinx_cli.analysis.evaluation import best_line
from sphinx_cli.analysis.model import Decision
from sphinx_cli.analysis.questions import find_question
from sphinx_cli.analysis.rollouts import Progress, RolledOut, roll_out_lines
from sphinx_cli.analysis.summary import LocatedDecision
from sphinx_cli.game.view import View
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.league_folder import Stage
from sphinx_cli.records.replay import replay


@frozen
class Check:
    """The rollout of a marked decision."""

    played: RolledOut
    best: RolledOut  # the judge's best

    @property
    def is_confirmed(self) -> bool:
        """Whether the answer that was played scored less, by more than the margin."""
        return self.played.is_clearly_behind


@frozen
class ListedDecision:
    """A decision, with all that is shown of it."""

    decision: Decision
    game: int | str  # in a league, RUN:GAME
    names: tuple[str, ...]  # by seat
    view: View
    show: str  # the command that opens it in the replay
    ask: str  # the command that puts it to the bot again
    check: Check | None = None


def listed_decision(found: LocatedDecision, stage: Stage, path: Path, in_league: bool) -> ListedDecision:
    """Look up a decision of this stage. `path` is the folder that commands name."""
    run, decision, label = stage.folder.run, found.decision, stage.label(found.game)
    record = stage.folder.game(found.game)
    entrant = run.entrant(record["seats"][decision.seat - 1])
    stand_in = [] if entrant.command or entrant.builtin else ["master"]
    return ListedDecision(
        decision=decision,
        game=label if in_league else found.game,
        names=tuple(record["seats"]),
        view=find_question(list(replay(run, record)), decision.question).view,
        show=quote_command(["sphinx", "replay", str(path), label, "--question", str(decision.question)]),
        ask=quote_command(["sphinx", "ask", str(path), label, str(decision.question), *stand_in]),
    )


def check_decision(
    view: View,
    decision: Decision,
    games: int,
    seed: str,
    concurrency: int | None = None,
    progress: Progress | None = None,
) -> Check:
    """Roll out the answer that was played and the judge's best, each with the judge's way to go on."""
    lines = [best_line(view, decision.action).actions, decision.best.actions]
    return Check(*roll_out_lines(view, lines, games, seed, concurrency, progress))
