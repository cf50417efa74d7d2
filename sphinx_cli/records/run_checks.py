"""What must hold in any `run.json`, so that an edited or damaged one is refused and not played."""

import re
from collections.abc import Iterator

from sphinx_cli import limits
from sphinx_cli.game.pieces import PLAYER_COUNTS
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.records.run import Run

MOST_MILLISECONDS = limits.SECONDS * 1000


def impossibilities(run: Run) -> Iterator[str]:
    """Yield a clause for each value that Sphinx could not have written. Only the first is reliable."""
    try:
        _ = run.board
    except ValueError as error:
        yield f"its board is impossible ({error})"
    for key, value, lowest, highest in _numbers(run):
        if value is not None and not lowest <= value <= highest:
            yield f"{key} is {value}, which is outside {lowest:,} to {highest:,}"
    yield from _in_the_bots(run)
    yield from _in_the_schedule(run)


def _numbers(run: Run) -> Iterator[tuple[str, int | None, int, int]]:
    """Yield each number's key, its value, and its lowest and highest possible value."""
    settings = run.settings
    yield "players", settings.players, min(PLAYER_COUNTS), max(PLAYER_COUNTS)
    yield "the number of bots", len(run.bots), settings.players, limits.ENTRANTS
    yield "games", settings.games, 1, limits.GAMES
    for games in settings.extensions:
        yield "an extension", games, 1, limits.GAMES
    yield "games_per_bot", settings.games_per_bot, 1, limits.GAMES
    yield "max_rounds", settings.max_rounds, 1, limits.ROUNDS
    yield "margin_ms", settings.margin_ms, 0, MOST_MILLISECONDS
    yield "start_timeout_ms", settings.start_timeout_ms, 1, MOST_MILLISECONDS
    yield "ready_timeout_ms", settings.ready_timeout_ms, 1, MOST_MILLISECONDS
    yield "quit_timeout_ms", settings.quit_timeout_ms, 0, MOST_MILLISECONDS
    yield "memory_mb", settings.memory_mb, 1, limits.MEMORY_MB
    yield "build_timeout_ms", settings.build_timeout_ms, 1, MOST_MILLISECONDS
    yield "build_memory_mb", settings.build_memory_mb, 1, limits.MEMORY_MB
    yield "build_disk_mb", settings.build_disk_mb, 1, limits.MEMORY_MB
    yield "concurrency", run.concurrency, 1, limits.CONCURRENCY
    for clock in _clocks(run):
        yield "time_ms", clock.time_ms, 0 if clock.inc_ms else 1, MOST_MILLISECONDS
        yield "inc_ms", clock.inc_ms, 0, 0 if clock.time_ms is None else MOST_MILLISECONDS
        yield "movetime_ms", clock.movetime_ms, 1, MOST_MILLISECONDS


def _clocks(run: Run) -> set[TimeControl]:
    return {run.settings.clock, *(bot.clock for bot in run.bots if bot.clock)}


def _in_the_bots(run: Run) -> Iterator[str]:
    if len(set(run.names)) < len(run.names):
        yield "two bots have the same name"
    paths = [word for bot in run.bots for word in (*bot.command, *bot.build, *bot.readable, *bot.files)]
    paths += [bot.folder or "" for bot in run.bots]
    copies = [bot.copy for bot in run.bots if bot.copy]
    paths += [copy.store or "" for copy in copies]
    if not all(re.fullmatch("[0-9a-f]+", copy.digest) for copy in copies):
        yield "the digest of a bot's copy is not hexadecimal"
    if "\0" in "".join([*paths, *run.hidden, run.board_file or ""]):
        yield "a path or a command holds a NUL character"
    if run.kind != "play" and any(bot.kind == "person" for bot in run.bots):
        yield "a person can sit only in a game of `sphinx play`"
    if any(clock.time_ms is not None and clock.movetime_ms is not None for clock in _clocks(run)):
        yield "a clock has both time_ms and movetime_ms"
    if run.settings.fair_play and not run.settings.sandbox:
        yield "fair_play is set without the sandbox"


def _in_the_schedule(run: Run) -> Iterator[str]:
    settings, pairings = run.settings, run.pairings
    if len(set(settings.gauntlet) & set(run.names)) < len(settings.gauntlet):
        yield "its gauntlet names a bot twice, or one that is not in the run"
    if pairings is None:
        if settings.duplicate and any(
            games % settings.players for games in (settings.games, *settings.extensions)
        ):
            yield "with duplicate deals, games must be a multiple of players"
    elif pairings.players != settings.players or pairings.bots_needed > len(run.bots):
        yield "its pairings do not fit its bots and seats"
    if run.schedule.games > limits.GAMES:
        yield f"it has more than the limit of {limits.GAMES:,} games"
    if settings.sprt and not (settings.sprt.is_sound and len(run.bots) == 2 and settings.duplicate):
        yield "its sequential test is out of range, or lacks two bots and duplicate deals"
