"""The text of `league feedback`: plain files for each entrant.

An entrant's files name no other entrant, so each folder can be sent as it is.
"""

from collections.abc import Iterator, Sequence
from textwrap import indent, wrap

from sphinx_cli.league.adding import identical_entries
from sphinx_cli.league.entries import scrubber_for
from sphinx_cli.league.feedback import STDERR_CHARS, Cause, Dossier, Mistake
from sphinx_cli.league.grades import plays_like_master
from sphinx_cli.league.scale import can_tell_apart
from sphinx_cli.names import listed
from sphinx_cli.narration import standings as words
from sphinx_cli.narration.analysis import JUDGE_CAUTION, decision_text, position_lines, seat_names
from sphinx_cli.narration.reasons import why
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import League
from sphinx_cli.referee.seat import explain
from sphinx_cli.stats.standings import Standing, Standings
from sphinx_cli.text import plural

_WIDTH = 100
_FILES = {
    "build.txt": "what the build printed",
    "check.txt": "the result of `sphinx check` under the league's limits",
    "forfeits.txt": "the games that the bot forfeited, grouped by cause",
    "stderr.txt": "what the bot wrote to stderr",
    "decisions.txt": "the bot's worst decisions",
}


def entrant_files(league: League, standings: Standings, dossier: Dossier) -> dict[str, bytes]:
    """Return the files of an entrant's folder, by name. A file with nothing to say is left out."""
    member = dossier.member
    texts = {
        "build.txt": "\n\n".join(_kept_output(league, member, "build")),
        "check.txt": "\n\n".join(_kept_output(league, member, "check")),
        "forfeits.txt": "\n\n".join(_forfeits(dossier)),
        "stderr.txt": "\n\n".join(_stderr(dossier)),
        "decisions.txt": "\n\n".join(_decisions(dossier)),
    }
    listing = "\n".join(f"  {name}: {what}" for name, what in _FILES.items() if texts[name])
    summary = [*_summary(league, standings, member), *([f"In this folder:\n{listing}"] if listing else [])]
    texts["README.txt"] = "\n\n".join(summary)
    scrub = scrubber_for(league, member, *member.versions)
    return {name: f"{scrub(text)}\n".encode() for name, text in texts.items() if text}


def copy_warnings(league: League, dossiers: dict[str, Dossier]) -> Iterator[str]:
    """Yield, for the organiser, a sentence about each entry that may be a copy of another or of `master`."""
    for group in sorted({tuple(sorted([name, *twins])) for name, twins in identical_entries(league).items()}):
        yield f"These entries are identical: {listed(group)}."
    for name, dossier in dossiers.items():
        if dossier.decisions and plays_like_master(dossier):
            yield (
                f"{name} chooses as master does in {words.percent(dossier.decisions.agreement)} of "
                f"{plural(dossier.decisions.decisions, 'decision')}. It may be a copy: read its source."
            )


def _summary(league: League, standings: Standings, member: Member) -> Iterator[str]:
    alias = (
        "" if member.is_builtin else f"\nOn the published pages, this entry is called {member.public_name}."
    )
    yield f"{league.record.title}: feedback for {member.name}{alias}"
    if member.disqualified is not None:
        yield f"This entry is disqualified, and its games do not count. {member.disqualified}".rstrip()
    elif not member.submissions:
        yield "No submission has been taken in. If you handed one in, tell the organiser."
    elif member.working is None:
        yield "This entry has not played, because no version of it works."
    else:
        yield "\n".join(_results(standings, member.name, member.working))
    if member.submissions:
        yield "\n".join(["Submissions:", *(_version_text(member, version) for version in member.submissions)])


def _results(standings: Standings, name: str, version: Version) -> Iterator[str]:
    bot = next(bot for bot in standings.bots if bot.name == name)
    final = standings.deciding_final.ranked if standings.deciding_final else []
    finalist = next((one for one in final if one.name == name), None)
    place = f"Place {bot.rank} of {len(standings.ranked)}"
    if finalist:
        yield f"{place}, with version {finalist.version}, which played the final."
        score, games = words.percent(finalist.results.score), plural(finalist.results.games, "game")
        yield f"In the final: rank {finalist.rank}, with a score of {score} in {games}."
        yield from _luck(finalist, final, len(final))
    elif bot.rank:
        yield f"{place}, with version {bot.version}."
        played = [one for one in standings.ranked if one.results.games]
        yield from _luck(bot, standings.ranked[len(final) :], len(played))
    results = bot.results
    if not results.games:
        yield f"Version {version.number} is in play, and has no games yet, so it has no rating."
        return
    yield (
        f"Version {version.number} has played {plural(results.games, 'game')}"
        f"{' outside the final' if finalist else ''}: {results.wins:,} won, "
        f"{results.draws:,} drawn, {results.losses:,} lost, with {plural(bot.forfeits, 'forfeit')}."
    )
    yield f"Elo {words.signed(bot.rating.elo)} (95% interval: {words.interval(bot.rating).strip()})."
    if not bot.rank:
        yield "It needs more games before it has a place."


def _luck(bot: Standing, rivals: Sequence[Standing], field: int) -> Iterator[str]:
    places = [one.rank or 0 for one in rivals if not can_tell_apart(bot.rating, one.rating, field)]
    if len(places) > 1:
        first, last = min(places), max(max(places), min(places) + len(places) - 1)
        yield f"This place could be luck: the games cannot tell it apart from places {first} to {last}."


def _version_text(member: Member, version: Version) -> str:
    if version.failed_step:
        state = "not entered"
    else:
        state = "in play" if version is member.current else "no longer in play"
    details = "\n".join(filter(None, [version.problem, *version.warnings, *version.notes]))
    when = f"{version.added[:10]}, late" if version.late else version.added[:10]
    heading = f"  Version {version.number}, added on {when}: {state}"
    return f"{heading}\n{indent(details, ' ' * 6)}".rstrip()


def _kept_output(league: League, member: Member, step: str) -> Iterator[str]:
    """Yield the output for the latest version, and for the one that plays if that is another."""
    numbers = {version.number for version in (*member.submissions[-1:], member.working) if version}
    for number in sorted(numbers, reverse=True):
        path = league.output_path(member, number, step)
        if path.exists() and (text := path.read_text(encoding="utf-8", errors="replace").rstrip()):
            yield f"Version {number}:\n{text}"


def _forfeits(dossier: Dossier) -> Iterator[str]:
    for cause in sorted(dossier.causes.values(), key=lambda cause: -cause.count):
        yield _cause_text(cause)


def _cause_text(cause: Cause) -> str:
    forfeit = cause.example
    games = ", ".join(game.label for game in cause.games) + (
        ", ..." if cause.count > len(cause.games) else ""
    )
    when = f"in round {forfeit['round']}" if forfeit["round"] else "before the first roll"
    details = explain(forfeit["message"], forfeit["line"], forfeit["legal"], forfeit["stderr"])
    return (
        f"{forfeit['reason']}: {plural(cause.count, 'game')} ({games})\n"
        f"  The first time, in seat {forfeit['seat']} {when}:\n{indent(details, '    ')}"
    )


def _stderr(dossier: Dossier) -> Iterator[str]:
    for text, game in dossier.stderr.items():
        yield f"Game {game}:\n{indent(text.rstrip(), '  ')}"
    if dossier.stderr_chars >= STDERR_CHARS:
        yield f"Later games are left out, because this file is capped at {STDERR_CHARS:,} characters."


def _decisions(dossier: Dossier) -> Iterator[str]:
    if not (summary := dossier.decisions) or not summary.decisions:
        return
    yield (
        f"In {plural(summary.games, 'game')}, the bot made {plural(summary.decisions, 'decision')}. "
        f"They cost it {summary.loss_per_game:.3f} points per game, where a win is 1.\n"
        f"Each is judged by what the bot knew. Percentages are its chance to win. Forced actions do not "
        f"count.\n{JUDGE_CAUTION}"
    )
    for mistake in sorted(dossier.mistakes, key=lambda mistake: -mistake.decision.loss):
        yield _mistake_text(mistake)
    if dossier.mistakes:
        yield "`sphinx analyse --code CODE` judges a question again. `sphinx play --from CODE` plays on."
    else:
        yield "None of them was a clear mistake."


def _mistake_text(mistake: Mistake) -> str:
    game, decision, view = mistake
    names = seat_names(view)
    reason = why(view, decision.best.actions, [decision.action], names, you=True)
    lines = [
        f"Game {game.label}, question {decision.question}, round {decision.round}, in seat {view.seat}",
        *position_lines(view, names),
        decision_text(decision),
        *wrap(f"Why: {reason}", _WIDTH),
        f"Code: {view.code()}",
    ]
    return "\n  ".join(lines)
