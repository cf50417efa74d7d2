"""What only one entrant may see: its forfeits, stderr, worst decisions, `info` lines and practice games."""

from contextlib import suppress
from typing import NamedTuple

import orjson

from sphinx_cli.analysis.cache import game_analysis
from sphinx_cli.arena.keeper import practice_folder
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.disk import file_stamp
from sphinx_cli.errors import InputError
from sphinx_cli.league.entries import scrubber_for
from sphinx_cli.league.feedback import Dossier, analyse_recent_games, read_dossiers
from sphinx_cli.league.public import public_contest
from sphinx_cli.league.uploads import invitee_for
from sphinx_cli.narration.comparison import compare
from sphinx_cli.records.folder import RUN_FILE, RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.league_folder import LEAGUE_FILE, League, Stage
from sphinx_cli.report.analyses import Mistake
from sphinx_cli.report.frames import replay_data, steps_of
from sphinx_cli.report.pages import render
from sphinx_cli.report.privacy import Censor
from sphinx_cli.stats.contest import Contest

ANALYSED_GAMES = 5  # an entrant's latest, in which its worst decisions are looked for


class PracticeGame(NamedTuple):
    """One line of the practice games."""

    record: GameRecord
    seat: int


class OwnPages:
    """Reads the logs for one entrant at a time. Each method takes that entrant's key."""

    def __init__(self, options: ServeOptions) -> None:
        self._options = options
        self._league: League | None = None
        self._stamp: object = None

    def feedback(self, key: str) -> str | None:
        """Return the part of the page with the forfeits and the stderr of its version in play."""
        league = self._open_league()
        if (member := invitee_for(league, key)) is None:
            return None
        return render(
            "arena/templates/feedback.html",
            censor=Censor(Contest(stages=(), league=league)),
            scrub=scrubber_for(league, member, *member.versions),
            dossier=read_dossiers(league, ANALYSED_GAMES, only=[member])[member.name],
        )

    def decisions(self, key: str) -> str | None:
        """Return the part of the page with its worst decisions. It takes a while, and names nobody else."""
        league = self._open_league()
        if (member := invitee_for(league, key)) is None:
            return None
        dossiers = read_dossiers(league, ANALYSED_GAMES, only=[member])
        with suppress(InputError):  # the board is too large to analyse
            analyse_recent_games(league, dossiers, 1, lambda *_: None)
        dossier = dossiers[member.name]
        return render(
            "arena/templates/decisions.html",
            censor=Censor(Contest(stages=(), league=league)),
            summary=dossier.decisions,
            mistakes=_mistakes(dossier),
        )

    def replay(self, key: str, run: int, game: int) -> bytes | None:
        """Return the replay of a game of the league, if this entrant played it."""
        league = self._open_league()
        if (member := invitee_for(league, key)) is None or not 1 <= run <= len(league.record.runs):
            return None
        contest = public_contest(Contest(stages=(), league=league), self._options.real_names)
        stage = contest.all_stages[run - 1]
        name = member.name if self._options.real_names else member.public_name
        return _own_replay(stage.folder, game, name, Censor(contest))

    def practice(self, key: str, number: int) -> str | None:
        """Return the part of the page that lists its practice games."""
        league = self._open_league()
        folder, member = self._practice_run(key, number), invitee_for(league, key)
        if folder is None or member is None:
            return None
        records = sorted(folder.games(set(range(1, folder.run.schedule.games + 1))), key=lambda r: r["game"])
        return render(
            "arena/templates/practice.html",
            censor=Censor(Contest(stages=[Stage(folder)])),
            scrub=scrubber_for(league, member, *member.versions),
            number=number,
            games=[
                PracticeGame(record, record["seats"].index(folder.run.names[0]) + 1) for record in records
            ],
        )

    def practice_replay(self, key: str, number: int, game: int) -> bytes | None:
        """Return the replay of one of its practice games."""
        if (folder := self._practice_run(key, number)) is None:
            return None
        return _own_replay(folder, game, folder.run.names[0], Censor(Contest(stages=[Stage(folder)])))

    def _open_league(self) -> League:
        """The last one is kept while its record is the same, so that its runs are not opened again."""
        if (stamp := file_stamp(self._options.path / LEAGUE_FILE)) != self._stamp or self._league is None:
            self._league, self._stamp = League(self._options.path), stamp
        return self._league

    def _practice_run(self, key: str, number: int) -> RunFolder | None:
        path = practice_folder(self._options.path, key, number)
        return RunFolder(path) if (path / RUN_FILE).exists() else None


def _own_replay(folder: RunFolder, game: int, name: str, censor: Censor) -> bytes | None:
    """Return an analysed replay with the `info` lines of this bot alone, or None if it did not play there."""
    record = next(folder.games({game}), None)
    if record is None or name not in record["seats"]:
        return None
    analysis = None
    with suppress(InputError):  # the board is too large to analyse
        analysis = game_analysis(folder, record)
    return orjson.dumps(replay_data(folder, record, analysis, censor, [record["seats"].index(name) + 1]))


def _mistakes(dossier: Dossier) -> list[Mistake]:
    mistakes = []
    for found in sorted(dossier.mistakes, key=lambda found: -found.decision.loss):
        stage, game = found.game
        record = stage.folder.game(game)
        seats = range(1, len(record["seats"]) + 1)
        names = ["your bot" if seat == found.decision.seat else f"seat {seat}" for seat in seats]
        comparison = compare(found.decision, steps_of(stage.folder, record), names)
        mistakes.append(Mistake((stage.number, game), found.decision, comparison))
    return mistakes
