"""Writes the folder of `league feedback`: plain text files for each entrant, and the CSV for grading.

An entrant's files name no other entrant, so each folder can be sent as it is.
"""

import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from textwrap import indent

from sphinx_cli.disk import require_free
from sphinx_cli.errors import InputError
from sphinx_cli.league.adding import identical_entries
from sphinx_cli.league.entries import scrubber_for
from sphinx_cli.league.feedback import STDERR_CHARS, Cause, Dossier, Mistake
from sphinx_cli.league.grades import grades_csv, plays_like_master
from sphinx_cli.names import listed
from sphinx_cli.narration import standings as words
from sphinx_cli.narration.analysis import JUDGE_CAUTION, decision_text, position_lines
from sphinx_cli.records.league_entrants import Member, Version
from sphinx_cli.records.league_folder import GRADES_FILE, League
from sphinx_cli.referee.seat import explain
from sphinx_cli.stats.standings import Standings
from sphinx_cli.text import plural

# Holds the digest of the CSV, so that a later call never overwrites grades that were typed in.
_MARK_FILE = ".sphinx-feedback"
_FILES = {
    "build.txt": "what the build printed",
    "check.txt": "the result of `sphinx check` under the league's limits",
    "forfeits.txt": "the games that the bot forfeited, grouped by cause",
    "stderr.txt": "what the bot wrote to stderr",
    "decisions.txt": "the bot's worst decisions",
}


def require_feedback_folder(league: League, out: Path) -> None:
    """Raise InputError unless `out` is new, empty, or this league's earlier feedback."""
    mark = (out / _MARK_FILE).read_bytes().split() if os.path.isfile(out / _MARK_FILE) else []
    if mark[:1] != [league.record.commitment.encode()]:
        require_free(out)
    grades = out / GRADES_FILE
    if grades.exists() and sha256(grades.read_bytes()).hexdigest().encode() not in mark:
        raise InputError(
            f"{grades} has been edited, and would be overwritten. Move it, or choose another --out."
        )


def write_feedback(league: League, standings: Standings, dossiers: dict[str, Dossier], out: Path) -> None:
    """Write a folder for each entrant, and the CSV of all."""
    out.mkdir(parents=True, exist_ok=True)
    grades = grades_csv(league, standings, dossiers).encode()
    (out / _MARK_FILE).write_bytes(f"{league.record.commitment}\n{sha256(grades).hexdigest()}\n".encode())
    (out / GRADES_FILE).write_bytes(grades)
    for dossier in dossiers.values():
        member = dossier.member
        texts = {
            "build.txt": "\n\n".join(_kept_output(league, member, "build")),
            "check.txt": "\n\n".join(_kept_output(league, member, "check")),
            "forfeits.txt": "\n\n".join(_forfeits(dossier)),
            "stderr.txt": "\n\n".join(_stderr(dossier)),
            "decisions.txt": "\n\n".join(_decisions(dossier)),
        }
        listing = "\n".join(f"  {name}: {what}" for name, what in _FILES.items() if texts[name])
        summary = [
            *_summary(league, standings, member),
            *([f"In this folder:\n{listing}"] if listing else []),
        ]
        texts["README.txt"] = "\n\n".join(summary)
        scrub, folder = scrubber_for(league, member, *member.versions), out / member.folder
        folder.mkdir(exist_ok=True)
        for name, text in texts.items():
            if text:
                (folder / name).write_bytes(f"{scrub(text)}\n".encode())
            else:
                (folder / name).unlink(missing_ok=True)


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
    yield f"{league.record.title}: feedback for {member.name}"
    if member.disqualified is not None:
        yield f"This entry is disqualified, and its games do not count. {member.disqualified}".rstrip()
    elif member.working is None:
        yield "This entry has not played, because no version of it works."
    else:
        yield "\n".join(_results(standings, member.name, member.working))
    yield "\n".join(["Submissions:", *(_version_text(member, version) for version in member.versions)])


def _results(standings: Standings, name: str, version: Version) -> Iterator[str]:
    bot = next((bot for bot in standings.ranked if bot.name == name), None)
    if bot is None:
        yield f"Version {version.number} is in play, and has no games yet."
        return
    results = bot.results
    yield f"Place {bot.rank} of {len(standings.ranked)}, with version {version.number}."
    yield (
        f"{plural(results.games, 'game')}: {results.wins:,} won, {results.draws:,} drawn, "
        f"{results.losses:,} lost, with {plural(bot.forfeits, 'forfeit')}."
    )
    yield f"Elo {words.signed(bot.rating.elo)} (95% interval: {words.interval(bot.rating).strip()})."
    for finalist in standings.final.ranked if standings.final else []:
        if finalist.name == name:
            score, games = words.percent(finalist.results.score), plural(finalist.results.games, "game")
            yield f"In the final: rank {finalist.rank}, with a score of {score} in {games}."


def _version_text(member: Member, version: Version) -> str:
    state = (
        "not entered"
        if version.failed_step
        else "in play"
        if version is member.current
        else "no longer in play"
    )
    details = "\n".join(filter(None, [version.problem, *version.notes]))
    heading = f"  Version {version.number}, added on {version.added[:10]}: {state}"
    return f"{heading}\n{indent(details, ' ' * 6)}".rstrip()


def _kept_output(league: League, member: Member, step: str) -> Iterator[str]:
    """Yield the output for the latest version, and for the one that plays if that is another."""
    numbers = {member.versions[-1].number, *([member.working.number] if member.working else [])}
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
        f"Each is judged by what the bot knew. Percentages are its chance to win.\n{JUDGE_CAUTION}"
    )
    for mistake in sorted(dossier.mistakes, key=lambda mistake: -mistake.decision.loss):
        yield _mistake_text(mistake, dossier.member.name)
    if not dossier.mistakes:
        yield "None of them was a clear mistake."


def _mistake_text(mistake: Mistake, name: str) -> str:
    game, decision, view = mistake
    seats = game.run.folder.run.schedule.fixture(game.game).seats
    names = [name if seated == name else "an opponent" for seated in seats]
    heading = f"Game {game.label}, round {decision.round}, question {decision.question}"
    return "\n  ".join([heading, *position_lines(view, names), decision_text(decision)])
