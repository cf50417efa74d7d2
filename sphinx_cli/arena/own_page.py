"""What only one entrant may see: its forfeits, stderr, worst decisions, `info` lines and practice games."""

from contextlib import suppress
from typing import NamedTuple

import orjson

from sphinx_cli.analysis.cache import game_analysis
from sphinx_cli.arena.keeper import practice_folder
from sphinx_cli.arena.options import ServeOptions
from sphinx_cli.arena.site import open_public_contest
from sphinx_cli.errors import InputError
from sphinx_cli.league.entries import scrubber_for
from sphinx_cli.league.feedback import Dossier, analyse_recent_games, read_dossiers
from sphinx_cli.league.uploads import invitee_for
from sphinx_cli.narration.comparison import compare
from sphinx_cli.records.folder import RUN_FILE, RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.league_folder import League, Stage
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

    def feedback(self, key: str) -> str | None:
        """Return the part of the page about the games of its version in play. It names no other entrant."""
        league = League(self._options.path)
        if (member := invitee_for(league, key)) is None:
            return None
        dossiers = read_dossiers(league, ANALYSED_GAMES, only=[member])
        with suppress(InputError):  # the board is too large to analyse
            analyse_recent_games(league, dossiers, 1, lambda *_: None)
        dossier = dossiers[member.name]
        return render(
            "arena/templates/feedback.html",
            censor=Censor(Contest(stages=(), league=league)),
            scrub=scrubber_for(league, member, *member.versions),
            dossier=dossier,
            mistakes=_mistakes(dossier),
        )

    def replay(self, key: str, run: int, game: int) -> bytes | None:
        """Return the replay of a game of the league, if this entrant played it."""
        league = League(self._options.path)
        member = invitee_for(league, key)
        contest = open_public_contest(self._options)
        stage = next((stage for stage in contest.all_stages if stage.number == run), None)
        if member is None or stage is None:
            return None
        name = member.name if self._options.real_names else member.public_name
        return _own_replay(stage.folder, game, name, Censor(contest))

    def practice(self, key: str, number: int) -> str | None:
        """Return the part of the page that lists its practice games."""
        league = League(self._options.path)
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
