"""A contest: one run, several runs together, or a league. Every command that reads games opens one."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from attrs import evolve, frozen

from sphinx_cli.errors import InputError
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.league_entrants import Member
from sphinx_cli.records.league_folder import League, Stage, is_league
from sphinx_cli.records.verify import CheckedGame, open_game
from sphinx_cli.text import plural, printable

_GAME_NAME = re.compile(r"\s*(?:([0-9]{1,9}):)?([0-9]{1,12})\s*")


@frozen(kw_only=True)
class Contest:
    """Runs that are rated together."""

    stages: Sequence[Stage]  # those that count
    league: League | None = None
    # In the public form of a league: takes its entrants' real names out of text that a bot wrote.
    hide_names: Callable[[str], str] = str

    @property
    def all_stages(self) -> Sequence[Stage]:
        """The stages, with those that do not count, such as a final that a later one has replaced."""
        return self.league.runs if self.league else self.stages

    @property
    def by_number(self) -> dict[int, Stage]:
        """The stages, by the run numbers that label their games."""
        return {stage.number: stage for stage in self.stages}

    @property
    def path(self) -> Path:
        """The folder that commands name: the league's, or the first run's."""
        return self.league.path if self.league else self.stages[0].folder.path

    @property
    def entries(self) -> Sequence[Member]:
        """A league's entrants that have handed something in."""
        return [member for member in self.league.record.entrants if member.submissions] if self.league else ()

    @property
    def games_for_rank(self) -> int:
        """The games that a bot needs before it has a rank. An arena asks for more than one."""
        return (self.league and self.league.record.ladder_games) or 1

    @property
    def pending_final(self) -> Stage | None:
        """The last run of a league's final, if it is unfinished."""
        last = next((stage for stage in reversed(self.all_stages) if stage.final), None)
        return last if last and not last.finished else None

    @property
    def notes(self) -> list[str]:
        """A sentence for each appeal, for whoever reads the results."""
        notes = []
        for stage in self.stages:
            if appeal := stage.appeal:
                games = ", ".join(
                    f"{appeal.run}:{old} as {stage.label(new)}" for new, old in enumerate(appeal.games, 1)
                )
                notes.append(printable(f"The organiser had games played again ({games}): {appeal.reason}"))
        return notes

    @property
    def names(self) -> list[str]:
        """The names of all bots, with the entrants that have not played."""
        played = {name for stage in self.stages for name in stage.folder.run.names}
        return sorted(played | {entry.name for entry in self.entries})

    @property
    def title(self) -> str | None:
        """A league's title."""
        return self.league.record.title if self.league else None

    @property
    def luck_adjusted(self) -> bool:
        """Whether luck is subtracted, unless the user chooses: as the league or all the runs were played."""
        if self.league:
            return self.league.record.settings.luck_adjusted
        return all(stage.folder.run.settings.luck_adjusted for stage in self.stages)

    @property
    def secrets(self) -> Sequence[str]:
        """Texts that no page may show."""
        secret = self.league.known_secret() if self.league and not self.league.record.closed else None
        return [secret] if secret else []

    @property
    def facts(self) -> Mapping[str, str]:
        """By label: more conditions to publish."""
        if not self.league:
            return {}
        record = self.league.record
        return {"Commitment": record.commitment} | ({"Secret": record.secret} if record.secret else {})

    def without_final(self) -> "Contest":
        """Return the contest as it stood before any final."""
        return evolve(self, stages=[stage for stage in self.stages if not stage.final])

    def open_game(self, text: str) -> CheckedGame:
        """Return the game that `text` names. Raises SphinxError if it is missing, unfinished or damaged."""
        stage, number = self.find_game(text)
        return open_game(stage.folder, number)

    def find_game(self, text: str) -> tuple[Stage, int]:
        """Return the stage and the game of `RUN:GAME`, or of a number that counts on through the runs."""
        found, stages = _GAME_NAME.fullmatch(text), self.all_stages
        if not found or not (game := int(found[2])):
            raise InputError(
                f"'{printable(text)}' is not a game. Give its number, or in a league RUN:GAME, such as 2:17."
            )
        if not self.league:
            if found[1]:
                raise InputError(
                    f"{self.path} is one run, not a league. Name the game by its number alone: {game}."
                )
            return stages[0], game
        if not stages:
            raise InputError(f"{self.path} has no games yet. `sphinx league play` plays some.")
        if found[1]:
            if not 1 <= int(found[1]) <= len(stages):
                raise InputError(f"{self.path} has no run {int(found[1])}. Use 1 to {len(stages)}.")
            return stages[int(found[1]) - 1], game
        earlier = 0
        for stage in stages:
            if game - earlier <= stage.folder.run.schedule.games:
                return stage, game - earlier
            earlier += stage.folder.run.schedule.games
        raise InputError(f"{self.path} has no game {game}. Its runs have {plural(earlier, 'game')}.")


def open_contest(*paths: Path) -> Contest:
    """Open one league's folder, or the folders of runs. Raises InputError if a run is named twice."""
    if league := next(filter(is_league, paths), None):
        if len(paths) > 1:
            raise InputError(
                f"{league} is a league, which cannot be rated with other folders. Name it alone."
            )
        return contest_of(League(league))
    folders: dict[str, RunFolder] = {}
    for folder in map(RunFolder, paths):
        if (first := folders.setdefault(folder.run.id, folder)) is not folder:
            raise InputError(
                f"{first.path} and {folder.path} are the same run, whose games would count twice. "
                "Name it once."
            )
    return Contest(stages=[Stage(folder, number) for number, folder in enumerate(folders.values(), 1)])


def contest_of(league: League) -> Contest:
    """Return the contest of a league that is already open.

    Of several finals, the last that has finished counts. A run that extends a final, or plays games again,
    counts once it has finished. An unfinished final is shown only if no other has finished.
    """
    finals = [stage for stage in league.runs if stage.final and not stage.continues]
    final = max(finals, key=lambda stage: (stage.finished, stage.number), default=None)

    def counts(stage: Stage) -> bool:
        if stage.final and final and (stage.continues or stage.number) != final.number:
            return False
        return stage.finished if stage.continues or stage.appeal else True

    return Contest(stages=list(filter(counts, league.runs)), league=league)
