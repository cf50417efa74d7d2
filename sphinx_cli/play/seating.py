"""Who sits where in a new game, and at which level `master` plays."""

import re
from collections.abc import Sequence
from typing import Final

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import resolve_bots
from sphinx_cli.errors import InputError
from sphinx_cli.game.pieces import PLAYER_COUNTS
from sphinx_cli.game.view import View
from sphinx_cli.narration.events import YOU
from sphinx_cli.opponents.master.levels import LEVELS
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import is_printable, plural, printable

DEFAULT_OPPONENT: Final = "greedy"
_LEVEL_OPTION: Final = "level"


def seat_players(
    people: Sequence[str], seats: Sequence[int], bots: Sequence[str], level: int | None = None
) -> list[Entrant]:
    """Return the players in the order of their seats. Raises InputError.

    `seats` are those of the first people. Other people, then the bots, take the free seats in order.
    `level` is that of every `master`, and brings one to the table if no bot is named.
    """
    names = [" ".join(name.split()) for name in people] or [YOU]
    for name in names:
        if not (is_printable(name) and 0 < len(name) <= limits.NAME_CHARS):
            raise InputError(
                f"--person '{printable(name)}': give a name of 1 to {limits.NAME_CHARS} letters."
            )
        if names.count(name) > 1:
            raise InputError(f"--person {name} is given twice. Give each person a name of their own.")
    if not bots and level:
        bots = ["master"]
    elif not bots and len(names) == 1:
        bots = [DEFAULT_OPPONENT]
    count = len(names) + len(bots)
    if count not in PLAYER_COUNTS:
        raise InputError(
            f"A table has at most {PLAYER_COUNTS[-1]} seats, and that makes {count} players, "
            f"{plural(len(bots), 'bot')} included. Leave some out."
        )
    if len(seats) > len(names) or len(set(seats)) < len(seats):
        raise InputError("Give --seat at most once for each person, each time with another seat.")
    if outside := [seat for seat in seats if not 1 <= seat <= count]:
        raise InputError(f"--seat {outside[0]}: this table has the seats 1 to {count}.")
    players = [Entrant(name=name, kind="person") for name in names]
    opponents = resolve_bots(bots)
    for bot in _at_level(opponents, level) if level else opponents:
        taken = {player.name for player in players}
        choices = [bot.name, *(f"{bot.name}-{repeat}" for repeat in range(2, count + 1))]
        players.append(evolve(bot, name=next(name for name in choices if name not in taken)))
    others = iter(players[len(seats) :])
    return [players[seats.index(seat)] if seat in seats else next(others) for seat in range(1, count + 1)]


def seat_around(
    view: View, people: Sequence[str], seats: Sequence[int], bots: Sequence[str], level: int | None
) -> list[Entrant]:
    """Return the players for a game that goes on from a view, as `seat_players` does. Raises InputError.

    The first person sits in the view's seat, unless `seats` say otherwise. With no bot named, `master` takes
    the seats that are left.
    """
    free = view.players - max(1, len(people))
    if free < 0 or len(bots) not in (0, free):
        raise InputError(
            f"That position has {view.players} seats, and you have named "
            f"{plural(view.players - free + len(bots), 'player')}. Name one for each seat, or no bot."
        )
    return seat_players(people, seats or [view.seat], bots or ["master"] * free, level)


def level_of(players: Sequence[Entrant]) -> int | None:
    """Return the level of a game between one person and one `master`; None for any other game."""
    bots = [player for player in players if player.kind != "person"]
    if len(players) != 2 or [bot.builtin for bot in bots] != ["master"]:
        return None
    level = bots[0].options.get(_LEVEL_OPTION, str(LEVELS[-1]))
    return next((number for number in LEVELS if str(number) == level), None)


def _at_level(bots: Sequence[Entrant], level: int) -> list[Entrant]:
    if not any(bot.builtin == "master" for bot in bots):
        raise InputError(
            "--level sets how well master plays, and no master is named. Leave out the bots or --level."
        )
    # Several are told apart by letters, as `level-3-2` would read like another level.
    letters = iter("abc" if sum(bot.builtin == "master" for bot in bots) > 1 else [""])
    return [
        evolve(
            bot,
            name=f"level-{level}{next(letters)}" if re.fullmatch(r"master(-[0-9])?", bot.name) else bot.name,
            options={_LEVEL_OPTION: str(level)},
        )
        if bot.builtin == "master"
        else bot
        for bot in bots
    ]
