"""The list of games: unfinished ones, new ones, the guided game and past ones, with the player's record."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from sphinx_cli.errors import SphinxError
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.events import listed, subject
from sphinx_cli.opponents.master.levels import DESCRIPTIONS, LEVELS
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.codec import Damaged
from sphinx_cli.records.folder import FINISHED_FILE, RunFolder
from sphinx_cli.records.game import Forfeit, Turn
from sphinx_cli.records.replay import replay_turns
from sphinx_cli.records.run import Run
from sphinx_cli.records.saved_game import SAVED_FILE, SavedGame, read_saved, unfinished_games
from sphinx_cli.text import printable
from sphinx_cli.ui.play.entries import QUIT, Entry
from sphinx_cli.ui.play.guide import guided_game
from sphinx_cli.ui.play.history import finished_games, read_history, record_at, suggested_level
from sphinx_cli.ui.play.new_games import NewGame, ResumeGame, ReviewGame, new_run
from sphinx_cli.ui.play.seating import DEFAULT_OPPONENT, seat_players
from sphinx_cli.ui.widgets.pages import Page
from sphinx_cli.ui.widgets.scene import Scene, without_looks

LISTED_GAMES: Final = 30  # of each kind, the latest


class ListedGame(NamedTuple):
    """An unfinished or a past game."""

    folder: Path
    summary: str  # such as `lost to greedy, with help`
    when: str
    run: Run
    turns: list[Turn]
    forfeits: list[Forfeit]


def lobby_entries(settings: SavedGame) -> list[list[Entry]]:
    """Return the rows of the list. Only the row of a new game has several entries: one for each opponent."""
    history, unfinished, past = read_history(), list(_unfinished()), list(_past())
    level = suggested_level(history)
    new_games = [
        _new_game(settings, number, level) for number in (*LEVELS[level - 1 :], None, *LEVELS[: level - 1])
    ]
    lesson = guided_game()
    guide = Entry(
        label="Guided game: learn the rules",
        leads_to=lesson,
        words=("guide",),
        details=["A short game in which each rule is explained as it comes up."],
        scene=partial(_position, lesson.run),
    )
    resumes = [[_entry(f"Continue {game.summary}", game, ResumeGame(game.folder))] for game in unfinished]
    reviews = [[_entry(f"Review: {game.summary}", game, ReviewGame(game.folder))] for game in past]
    starts = [new_games, [guide]] if history or past or unfinished else [[guide], new_games]
    return [*resumes[:1], *starts, *resumes[1:], *reviews, [QUIT]]


def record_lines() -> list[str]:
    """Return the player's record, a line for each level played, and the level to play next."""
    history = read_history()
    lines = [line for level in LEVELS if (line := record_at(history, level))]
    return [
        *(lines or ["No game against a level yet."]),
        f"Suggested next: level {suggested_level(history)}.",
    ]


def games_page() -> Page:
    """Return the list and the record as text, with the command for each game."""
    lines = []
    for title, flag, games in (("Unfinished", "--continue", _unfinished()), ("Past", "--review", _past())):
        rows = [
            f"  {game.when}, {game.summary}: sphinx play {flag} {printable(quote_command([game.folder]))}"
            for game in games
        ]
        lines += [f"{title} games:", *(rows or ["  none"])]
    command = f"sphinx play --level {suggested_level(read_history())}"
    *record, suggestion = record_lines()
    return Page(
        "Your games",
        [*lines, "Your record:", *(f"  {line}" for line in record), f"{suggestion} Type: {command}"],
    )


def _new_game(settings: SavedGame, level: int | None, suggested: int) -> Entry:
    run = new_run(seat_players([], [], [], level))
    opponent = f"level {level}" if level else DEFAULT_OPPONENT
    about = DESCRIPTIONS[level] if level else "a simple bot that heads straight for its goal"
    return Entry(
        label=f"New game: {opponent}{' (suggested)' if level == suggested else ''}",
        leads_to=NewGame(run, settings),
        words=(opponent, *(("new", "play") if level == suggested else ())),
        details=[f"{opponent.capitalize()}: {about}.", "← → chooses another opponent."],
        scene=partial(_position, run),
    )


def _entry(label: str, game: ListedGame, request: ResumeGame | ReviewGame) -> Entry:
    return Entry(
        label=label,
        leads_to=request,
        words=("continue",) if isinstance(request, ResumeGame) else ("review",),
        details=[game.when, printable(str(game.folder))],
        scene=partial(_position, game.run, game.turns, game.forfeits),
    )


def _unfinished() -> Iterator[ListedGame]:
    for folder in unfinished_games()[:LISTED_GAMES]:
        try:
            run, saved = RunFolder(folder).run, read_saved(folder)
        except SphinxError:  # `--continue` with its folder says what is wrong with it
            continue
        seats = range(1, run.settings.players + 1)
        round_ = max([1, *(sum(turn["seat"] == seat for turn in saved.turns) for seat in seats)])
        summary = f"{_players(run, 'against')}, round {round_}"
        yield ListedGame(folder, summary, _when(folder / SAVED_FILE), run, saved.turns, saved.forfeits)


def _past() -> Iterator[ListedGame]:
    for folder in finished_games()[:LISTED_GAMES]:
        try:
            logs = RunFolder(folder)
            run, record = logs.run, logs.game(1)
        except SphinxError:  # `sphinx verify` says what is wrong with it
            continue
        winner = record["result"]["winner"]
        if sum(player.kind == "person" for player in run.bots) > 1:
            result = f"{subject(printable(run.names[winner - 1]))} won" if winner else "a draw"
            summary = f"{_players(run)}, {result}"
        else:
            won = winner and run.bots[winner - 1].kind == "person"
            summary = _players(run, "beat" if won else "lost to" if winner else "drew with")
        summary += _help_mark(record.get("help", []))
        yield ListedGame(
            folder, summary, _when(folder / FINISHED_FILE), run, record["turns"], record["forfeits"]
        )


def _help_mark(kinds: Sequence[str]) -> str:
    """Return how a game with these kinds of help is marked in a list."""
    return " (practice)" if "practice" in kinds else " (with help)" if kinds else ""


def _players(run: Run, verb: str = "") -> str:
    """Return the opponents of a lone person after `verb`, or else all the players."""
    bots = [player.name for player in run.bots if player.kind != "person"]
    return printable(f"{verb} {listed(bots)}" if len(bots) == len(run.bots) - 1 else listed(run.names))


def _when(file: Path) -> str:
    return f"{datetime.fromtimestamp(file.stat().st_mtime):%Y-%m-%d %H:%M}"


def _position(run: Run, turns: Sequence[Turn] = (), forfeits: Sequence[Forfeit] = ()) -> Scene:
    """Return how a game stands, with no colour shown; its start, if it is damaged."""
    try:
        *_, last = replay_turns(run, 1, list(turns), list(forfeits))
    except Damaged:
        return _position(run)
    names = [printable(name) for name in run.names]
    return Scene(view=without_looks(view_of(last.state, 1)), names=names, viewer=None)
