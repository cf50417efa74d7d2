"""`league final`: a round-robin among the best, on fresh deals.

A final is one run, and another for each time that it was extended. Each counts only once it has finished.
"""

from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.league.editing import open_for_change, sole_player
from sphinx_cli.league.entries import bot_of
from sphinx_cli.league.running import (
    can_resume,
    entry_for,
    finish_run,
    new_run,
    play_whole_field,
    require_field,
)
from sphinx_cli.names import listed
from sphinx_cli.records.league_entrants import Member
from sphinx_cli.records.league_folder import League, Stage
from sphinx_cli.stats.contest import contest_of
from sphinx_cli.stats.standings import read_standings
from sphinx_cli.text import plural
from sphinx_cli.tournament.config import whole_rotations
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import PlayOptions


class _Final(NamedTuple):
    """The final that the organiser asks for."""

    versions: dict[str, int]  # by finalist, best first
    players: int
    games: int  # per table

    def has_field_of(self, run: Stage) -> bool:
        return run.versions == self.versions and run.folder.run.settings.players == self.players


def play_final(
    path: Path,
    top: int,
    players: int | None,
    games: int | None,
    anew: bool,
    options: PlayOptions,
    listener: RunListener,
) -> None:
    """Bring the final among the `top` best up to `games` per table. With `anew`, begin another."""
    with sole_player(path, tell=listener.tell):
        league = open_for_change(path)
        usual = league.record.settings
        players = players or usual.players
        games = whole_rotations(games or usual.games, players)
        if top < players:
            raise InputError(f"A table of {players} needs --top {players} or more. Or lower --players.")
        require_field(league, top, f"A final of {top}")
        versions = {name: league.playing[name].number for name in _finalists(league, top, listener)}
        wanted = _Final(versions, players, games)
        pending = contest_of(league).pending_final
        resumes = pending is not None and _leads_to(wanted, pending, league, anew)
        if pending and resumes:
            finish_run(league, pending, options, listener)
            league, anew = open_for_change(path), False
        earlier = finished_final(league)
        kept = earlier if earlier and not anew and wanted.has_field_of(earlier[0]) else []
        if games > _games_per_table(kept):
            _play(league, wanted, kept, options, listener)
        elif not resumes:
            listener.tell(
                f"Nothing to play: the final has {plural(_games_per_table(kept), 'game')} at each table. "
                "A larger --games extends it, and --anew plays another in its place."
            )


def finished_final(league: League) -> list[Stage]:
    """Return the runs of the final that decides the places. There are none until a final has finished."""
    return [run for run in contest_of(league).stages if run.final and run.finished]


def effect_on_final(league: League, member: Member) -> str:
    """Return what it does to the league's finals that this entrant is disqualified, or no longer is."""
    final, pending = finished_final(league), contest_of(league).pending_final
    name, is_out = member.name, member.disqualified is not None
    again = "`sphinx league final` plays a new one among the best who are now in."
    sentences = []
    if final and name in final[0].versions:
        games = [(run, outcome) for run in final for outcome in run.folder.outcomes()]
        games = [(run, outcome) for run, outcome in games if outcome.game not in run.replayed]
        left = sum(run.counts(outcome.seats) for run, outcome in games)
        sentences.append(f"It played in the final, of whose {plural(len(games), 'game')} {left:,} now count.")
        if is_out:
            rest = "They decide the other finalists' places" if left else "So the final decides no places"
            sentences.append(f"{rest}, and nobody moves up into the final. {again}")
    elif final:
        sentences.append(
            "It did not play in the final, whose places stand." + ("" if is_out else f" {again}")
        )
    if is_out and pending and name in pending.versions:
        sentences.append(f"The unfinished final, run {pending.number}, can no longer be finished.")
    return " ".join(sentences)


def _games_per_table(final: list[Stage]) -> int:
    return sum(run.folder.run.settings.games for run in final if not run.appeal)


def _leads_to(wanted: _Final, pending: Stage, league: League, anew: bool) -> bool:
    """Return whether finishing an interrupted run is a step towards the final that is wanted."""
    if pending.appeal or (anew and pending.continues) or not wanted.has_field_of(pending):
        return False
    before = finished_final(league) if pending.continues else []
    return can_resume(league, pending) and _games_per_table([*before, pending]) <= wanted.games


def _play(
    league: League, wanted: _Final, kept: list[Stage], options: PlayOptions, listener: RunListener
) -> None:
    """Play what the runs in `kept` lack of the final."""
    games, names = wanted.games - _games_per_table(kept), list(wanted.versions)
    settings = evolve(league.record.settings, players=wanted.players, games=games, games_per_bot=None)
    bots = [bot_of(league, league.entrant_named(name), league.playing[name]) for name in names]
    run = new_run(league, bots, settings)
    if run.schedule.games > limits.GAMES:
        raise InputError(f"That is more than the limit of {limits.GAMES:,} games. Lower --top or --games.")
    if not kept and (earlier := finished_final(league)):
        changed = sorted({name for name, _ in wanted.versions.items() ^ earlier[0].versions.items()})
        why = f"The finalists or their versions have changed ({listed(changed)}). " if changed else ""
        listener.warn(
            f"{why}Once it has finished, this final replaces the earlier one, which stays in the logs."
        )
    verb = "is extended by" if kept else "has"
    listener.tell(f"The final {verb} {plural(run.schedule.games, 'game')}, among {listed(names)}.")
    entry = entry_for(league, wanted.versions, final=True, continues=kept[0].number if kept else None)
    play_whole_field(league, run, entry, options, listener)


def _finalists(league: League, top: int, listener: RunListener) -> list[str]:
    ranked = read_standings(contest_of(league).without_final()).ranked
    if len(ranked) < top:
        raise InputError(
            f"A final of {top} needs {top} entries that have a rank, and there are {len(ranked)}. "
            "Use `sphinx league play` first."
        )
    if waiting := sorted(set(league.playing) - {bot.name for bot in ranked}):
        listener.warn(
            f"With no rank yet, {listed(waiting)} cannot qualify. `sphinx league play` gives them games."
        )
    last = ranked[top - 1]
    if len(ranked) > top and last.lead and last.lead.low <= 0:
        listener.warn(
            f"{last.name} qualifies ahead of {ranked[top].name} by a lead that may be luck. "
            "More games, or a larger --top, would make that fairer."
        )
    return [bot.name for bot in ranked[:top]]
