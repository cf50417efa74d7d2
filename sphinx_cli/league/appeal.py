"""`league appeal`: has games played again, by the same versions in the same seats.

The deals are fresh, because the entrants may have seen the old ones. The games of each original run become
a run of their own. Once that has finished, its games count in place of the originals, which stay in the log.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import open_for_change, sole_player, stored_reason
from sphinx_cli.league.entries import bot_of
from sphinx_cli.league.running import can_resume, entry_for, finish_run, new_run, play_whole_field
from sphinx_cli.records.league import Appeal
from sphinx_cli.records.league_folder import League
from sphinx_cli.records.schedule import Pairings
from sphinx_cli.stats.contest import contest_of
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import PlayOptions


def play_again(
    path: Path, games: Sequence[str], reason: str, options: PlayOptions, listener: RunListener
) -> None:
    """Play the named games again, unless that has been done."""
    if not (reason := stored_reason(reason)):
        raise InputError("--reason is empty. Say why the games are played again; it is published.")
    with sole_player(path, tell=listener.tell):
        wanted = _find(open_for_change(path), games)
        for number, numbers in wanted.items():
            league = open_for_change(path)
            run = league.runs[number - 1]
            for game in sorted(numbers & run.replayed.keys()):
                listener.tell(f"Game {run.label(game)} was already played again, as {run.replayed[game]}.")
            if rest := tuple(sorted(numbers - run.replayed.keys())):
                _play(league, Appeal(run=number, games=rest, reason=reason), options, listener)


def _find(league: League, games: Sequence[str]) -> dict[int, set[int]]:
    """Return the games by run. Raise InputError unless each is logged, and counts."""
    contest, wanted = contest_of(league), defaultdict[int, set[int]](set)
    for text in (part for word in games for part in word.split(",") if part.strip()):
        run, game = contest.find_game(text)
        seats = run.folder.game(game)["seats"]
        if run.number not in contest.by_number or (run.final and not run.finished):
            raise InputError(
                f"Game {run.label(game)} does not count: its final or appeal is unfinished, or was replaced."
            )
        if not run.counts(seats):
            raise InputError(f"Game {run.label(game)} does not count, as a disqualified entrant sat in it.")
        wanted[run.number].add(game)
    if not wanted:
        raise InputError("Name the games to play again, such as 2:17.")
    return wanted


def _play(league: League, appeal: Appeal, options: PlayOptions, listener: RunListener) -> None:
    for run in reversed(league.runs):
        if run.appeal == appeal and can_resume(league, run):
            finish_run(league, run, options, listener)
            return
    original, entry = league.runs[appeal.run - 1].folder.run, league.record.runs[appeal.run - 1]
    tables = [original.schedule.fixture(game).seats for game in appeal.games]
    versions = {name: entry.versions[name] for table in tables for name in table}
    members = {member.name: member for member in league.record.entrants}
    bots = [bot_of(league, members[name], members[name].versions[n - 1]) for name, n in versions.items()]
    settings = evolve(league.record.settings, players=original.settings.players, games_per_bot=None)
    again = evolve(new_run(league, bots, settings), pairings=Pairings.of_names(list(versions), tables))
    continues = (entry.continues or entry.number) if entry.final else None
    new_entry = entry_for(league, versions, final=entry.final, continues=continues, appeal=appeal)
    play_whole_field(league, again, new_entry, options, listener)
