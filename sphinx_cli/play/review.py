"""The look back on a finished game: its result, its luck, the worst decisions, and what to play next."""

from typing import Final

from attrs import evolve

from sphinx_cli.analysis.model import Decision
from sphinx_cli.game.pieces import GUARDS
from sphinx_cli.narration.comparison import joined_mistakes
from sphinx_cli.narration.events import listed, subject
from sphinx_cli.narration.scene import Scene
from sphinx_cli.play import new_games
from sphinx_cli.play.lobby import QUIT, MenuEntry
from sphinx_cli.play.progress import Progress
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.seating import level_of
from sphinx_cli.records.saved_game import SavedGame

WORST_DECISIONS: Final = 3


class Review:
    """What both displays show after a game of `sphinx play`."""

    def __init__(self, game: LoggedGame, settings: SavedGame) -> None:
        """`settings` are those of the games that may follow."""
        self.game = game
        self.people = game.people
        self._settings = settings
        self._progress = Progress()

    def result(self) -> str:
        """Return who won."""
        if (winner := self.game.steps[-1].state.winner) is None:
            return "A draw: the last round has ended."
        return f"{subject(self.game.names[winner - 1])} won{'!' if winner in self.people else '.'}"

    def verdict(self) -> str:
        """Return who won, and the guards' colours."""
        return f"{self.result()} The guards were {listed(self.game.steps[-1].state.sphinxes[: len(GUARDS)])}."

    def standing(self) -> list[str]:
        """Return the mark of a game with help, and the record at the game's level."""
        level = level_of(self.game.run.bots)
        record = self._progress.record_at(level) if level else ""
        return [*self.game.help_in_words(), *([f"{record}."] if record else [])]

    def next_level(self) -> int | None:
        """Return the level to suggest after this game; None for a table of more than two."""
        is_duel = len(self.people) == 1 and len(self.game.names) == 2
        return self._progress.suggested_level() if is_duel else None

    def accounts(self) -> list[str]:
        """Return, for each person, how luck and everybody's choices led to their result."""
        return list(dict.fromkeys(line for seat in self.people for line in self.game.accounts(seat)))

    def mistakes(self, seat: int | None = None) -> list[Decision]:
        """Return the mistakes of one person or of all, with the dice of a route as one decision."""
        own = [decision for decision in self.game.own_decisions() if seat in (None, decision.seat)]
        return list(joined_mistakes(own, self.game.steps))

    def worst_decisions(self) -> list[Decision]:
        """Return the people's largest mistakes, the largest first."""
        return sorted(self.mistakes(), key=lambda decision: -decision.loss)[:WORST_DECISIONS]

    def answer(self, decision: Decision) -> list[str]:
        """Return the better turn and the reason for it. The menu hides them, so that one can try first."""
        comparison = self.game.comparison(decision)
        return [comparison.better_in_words, comparison.reason]

    def entries(self) -> list[MenuEntry]:
        """Return the menu: the worst decisions, each to be tried again, and then what else can follow."""
        run = self.game.run
        entries: list[MenuEntry] = []
        # The guide chose its moves to show the rules, and its deal is good for one game only.
        if "guide" not in self.game.record.get("help", []):
            entries += map(self._second_try, self.worst_decisions())
            entries.append(
                MenuEntry(
                    label="Rematch",
                    leads_to=new_games.rematch(run, self._settings),
                    words=("rematch", "r"),
                    details=[f"A new deal. {subject(self.game.names[1])} will begin."],
                )
            )
        if (level := self.next_level()) and level != level_of(run.bots):
            next_game = new_games.at_level(run, self._settings, level)
            entries.append(
                MenuEntry(label=f"Play level {level}", leads_to=next_game, words=("next", f"level {level}"))
            )
        replay = MenuEntry(label="Step through the game", leads_to=self.game, words=("replay", "review"))
        return [
            *entries,
            replay,
            MenuEntry(label="All games", leads_to=new_games.ListGames(), words=("games", "list")),
            QUIT,
        ]

    def final_scene(self) -> Scene:
        """Return the end of the game, with the sphinxes turned up."""
        scene = self.game.scene(len(self.game.steps) - 1, None)
        viewer = self.people[0] if len(self.people) == 1 else None
        return evolve(scene, viewer=viewer, news=scene.news[:-1], unread=len(scene.names))

    def _second_try(self, decision: Decision) -> MenuEntry:
        game = self.game
        comparison = game.comparison(decision)
        about = game.names[decision.seat - 1] if len(self.people) > 1 else decision.mark
        return MenuEntry(
            label=f"Try again: round {decision.round}, {about} ({-decision.loss:.0%})",
            leads_to=new_games.practice(game.run, game.record, decision.step, self._settings),
            words=("retry", "try again", "again", "t"),
            details=[comparison.played_in_words, game.verdict_on(decision)],
            decision=decision,
        )
