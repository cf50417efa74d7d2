"""The list of games: unfinished ones, new ones, drills and past ones. The review has such entries too."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple, TypeAlias

from attrs import frozen

from sphinx_cli.analysis.model import Decision
from sphinx_cli.errors import SphinxError
from sphinx_cli.game.pieces import PLAYER_COUNTS
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.events import listed, subject
from sphinx_cli.narration.scene import Scene, for_onlookers
from sphinx_cli.opponents.master.levels import DESCRIPTIONS, LEVELS
from sphinx_cli.play.guide import guided_game
from sphinx_cli.play.new_games import NewGame, NextDrill, Request, ResumeGame, ReviewGame, new_run
from sphinx_cli.play.pages import Page
from sphinx_cli.play.progress import Progress
from sphinx_cli.play.puzzles import themes
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.seating import DEFAULT_OPPONENT, seat_players
from sphinx_cli.play.typed import Mistake
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.codec import Damaged
from sphinx_cli.records.folder import FINISHED_FILE, RunFolder
from sphinx_cli.records.game import Forfeit, Turn
from sphinx_cli.records.history import finished_games
from sphinx_cli.records.replay import replay_turns
from sphinx_cli.records.run import Run
from sphinx_cli.records.saved_game import SAVED_FILE, SavedGame, read_saved, unfinished_games
from sphinx_cli.text import printable, shorten

LISTED_GAMES: Final = 30  # of each kind, the latest

_PEOPLE: Final = [f"Player {seat}" for seat in range(1, PLAYER_COUNTS[-1] + 1)]


# Where an entry leads: to a request, to the replay of a game, to a page, or with None out of the program.
Destination: TypeAlias = Request | LoggedGame | Page | None


@frozen(kw_only=True)
class MenuEntry:
    """One line of a menu, and what the board shows while it is selected."""

    label: str
    leads_to: Destination
    words: tuple[str, ...] = ()  # what may be typed instead of its number
    details: Sequence[str] = ()
    scene: Callable[[], Scene] | None = None  # a function, since it may have to read a game
    decision: Decision | None = None  # the mistake that it offers to try again


QUIT = MenuEntry(label="Quit", leads_to=None, words=("quit", "q", "exit"))


def entry_for(typed: str, entries: Sequence[MenuEntry], numbered: bool = True) -> MenuEntry:
    """Return the entry that a typed word, or with `numbered` its number, names. Raises Mistake."""
    line = " ".join(typed.lower().split())
    for number, entry in enumerate(entries, 1):
        if (numbered and line.rstrip(").") == str(number)) or line in entry.words:
            return entry
    if close := get_close_matches(line, [word for entry in entries for word in entry.words], n=1, cutoff=0.7):
        raise Mistake(f"Did you mean {close[0]}?")
    reason = f"'{shorten(printable(line), 20)}' is not a choice here. " if line else ""
    raise Mistake(f"{reason}Type a number from 1 to {len(entries)}, or quit." if numbered else reason)


class ListedGame(NamedTuple):
    """An unfinished or a past game."""

    folder: Path
    summary: str  # such as `lost to greedy, with help`
    when: str
    run: Run
    turns: list[Turn]
    forfeits: list[Forfeit]


def lobby_entries(settings: SavedGame) -> list[list[MenuEntry]]:
    """Return the rows of the list. Those of new games have several entries, to choose the players."""
    progress, unfinished, past = Progress(), list(_unfinished()), list(_past())
    level = progress.suggested_level()
    new_games = [
        _new_game(settings, number, level) for number in (*LEVELS[level - 1 :], None, *LEVELS[: level - 1])
    ]
    about = ["A short game in which each rule is explained as it comes up."]
    guide = _start("Guided game: learn the rules", ("guide",), about, guided_game())
    resumes = [[_entry(f"Continue {game.summary}", game, ResumeGame(game.folder))] for game in unfinished]
    reviews = [[_entry(f"Review: {game.summary}", game, ReviewGame(game.folder))] for game in past]
    starts = [new_games, _larger_tables(settings, level), _drills()]
    if progress.games:
        about = ["Your loss per game, by kind of decision."]
        starts.append(
            [MenuEntry(label="Your progress", leads_to=progress.page(), words=("stats",), details=about)]
        )
    starts.insert(len(starts) if progress.history or past or unfinished else 0, [guide])
    return [*resumes[:1], *starts, *resumes[1:], *reviews, [QUIT]]


def games_page() -> Page:
    """Return the list and the record as text, with the command for each game."""
    lines = []
    for title, flag, games in (("Unfinished", "--continue", _unfinished()), ("Past", "--review", _past())):
        rows = [
            f"  {game.when}, {game.summary}: sphinx play {flag} {printable(quote_command([game.folder]))}"
            for game in games
        ]
        lines += [f"{title} games:", *(rows or ["  none"])]
    progress = Progress()
    record = [f"  {line}" for level in LEVELS if (line := progress.record_at(level))]
    lines += ["Your record:", *(record or ["  No game against a level yet."])]
    level = progress.suggested_level()
    return Page("Your games", [*lines, f"Suggested next: level {level}. Type: sphinx play --level {level}"])


def _new_game(settings: SavedGame, level: int | None, suggested: int) -> MenuEntry:
    run = new_run(seat_players([], [], [], level))
    opponent = f"level {level}" if level else DEFAULT_OPPONENT
    about = DESCRIPTIONS[level] if level else "a simple bot that heads straight for its goal"
    return _start(
        f"New game: {opponent}{' (suggested)' if level == suggested else ''}",
        (opponent, *(("new", "play") if level == suggested else ())),
        [f"{opponent.capitalize()}: {about}.", "← → chooses another opponent."],
        NewGame(run, settings),
    )


def _larger_tables(settings: SavedGame, level: int) -> list[MenuEntry]:
    """Return new games with more opponents, and with more people."""
    tables = [
        (
            f"{count} players",
            f"You and {count - 1} opponents of level {level}.",
            seat_players([], [], ["master"] * (count - 1), level),
        )
        for count in PLAYER_COUNTS[1:]
    ] + [
        (f"{count} people", "All share this keyboard.", seat_players(_PEOPLE[:count], [], []))
        for count in PLAYER_COUNTS
    ]
    return [
        _start(
            f"New game: {name}",
            (name,),
            [about, "← → chooses more players, or people."],
            NewGame(new_run(players), settings),
        )
        for name, about, players in tables
    ]


def _drills() -> list[MenuEntry]:
    """Return the player's own drills, and the puzzles of each theme."""
    keys = "← → chooses puzzles by theme."
    own = MenuEntry(
        label="Drills",
        leads_to=NextDrill(),
        words=("drill", "drills"),
        details=["Your past mistakes, then puzzles.", keys],
    )
    puzzles = (
        MenuEntry(
            label=f"Puzzles: {theme}",
            leads_to=NextDrill(theme),
            words=(theme,),
            details=["Find the best turn.", keys],
        )
        for theme in themes()
    )
    return [own, *puzzles]


def _start(label: str, words: tuple[str, ...], details: list[str], game: NewGame) -> MenuEntry:
    return MenuEntry(
        label=label, leads_to=game, words=words, details=details, scene=partial(_position, game.run)
    )


def _entry(label: str, game: ListedGame, request: ResumeGame | ReviewGame) -> MenuEntry:
    return MenuEntry(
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
        summary = f"{_players(run, 'against')}, round {round_}" + " (practice)" * ("practice" in saved.help)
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
        summary += help_mark(record.get("help", []))
        yield ListedGame(
            folder, summary, _when(folder / FINISHED_FILE), run, record["turns"], record["forfeits"]
        )


def help_mark(kinds: Sequence[str]) -> str:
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
    return Scene(view=for_onlookers(view_of(last.state, 1)), names=names, viewer=None)
