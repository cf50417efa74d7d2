"""`league final`: a round-robin among the best, on fresh deals."""

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.league.entries import bot_of
from sphinx_cli.league.running import (
    finish_run,
    interrupted_run,
    new_run,
    next_run,
    play_listed,
    require_field,
)
from sphinx_cli.names import listed
from sphinx_cli.records.league_folder import League
from sphinx_cli.stats.contest import contest_of
from sphinx_cli.stats.standings import read_standings
from sphinx_cli.text import plural
from sphinx_cli.tournament.config import whole_rotations
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.session import PlayOptions, refuse_or_warn


def play_final(
    league: League,
    top: int,
    players: int | None,
    games: int | None,
    options: PlayOptions,
    listener: RunListener,
) -> None:
    """Play a final among the `top` best with `games` per table, or finish it if it was interrupted."""
    usual = league.record.settings
    players = players or usual.players
    games = whole_rotations(games or usual.games, players)
    settings = evolve(usual, players=players, games=games, games_per_bot=None)
    if top < players:
        raise InputError(f"A table of {players} needs --top {players} or more. Or lower --players.")
    require_field(league, top, f"A final of {top}")
    names = _finalists(league, top, listener)

    last = interrupted_run(league)
    if last and last.final and set(last.versions) == set(names) and last.folder.run.settings == settings:
        finish_run(league, last, options, listener)
        return
    bots = [bot_of(league, league.entrant_named(name), league.playing[name]) for name in names]
    run = new_run(league, bots, settings)
    if run.schedule.games > limits.GAMES:
        raise InputError(f"That is more than the limit of {limits.GAMES:,} games. Lower --top or --games.")
    if any(earlier.final for earlier in league.runs):
        listener.warn("This final replaces the earlier one, which stays in the logs but no longer counts.")
    listener.tell(f"The final has {plural(run.schedule.games, 'game')}, among {listed(names)}.")
    with next_run(league, run, options, listener) as new:
        field = new.warm_up()
        refuse_or_warn(field, options, listener, "let them forfeit")
        play_listed(league, new, evolve(field.run, bots=field.everyone))


def _finalists(league: League, top: int, listener: RunListener) -> list[str]:
    ranked = read_standings(contest_of(league).without_final()).ranked
    if len(ranked) < top:
        raise InputError(
            f"A final of {top} needs {top} entries that have played, and there are {len(ranked)}. "
            "Use `sphinx league play` first."
        )
    if waiting := sorted(set(league.playing) - {bot.name for bot in ranked}):
        listener.warn(
            f"With no games yet, {listed(waiting)} cannot qualify. `sphinx league play` gives them some."
        )
    last = ranked[top - 1]
    if len(ranked) > top and last.lead and last.lead.low <= 0:
        listener.warn(
            f"{last.name} qualifies ahead of {ranked[top].name} by a lead that may be luck. "
            "More games, or a larger --top, would make that fairer."
        )
    return [bot.name for bot in ranked[:top]]
