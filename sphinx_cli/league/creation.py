"""`league new`: from a tournament's settings to a league's record."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from sphinx_cli.entrants.programs import absolute
from sphinx_cli.entrants.resolve import BotRequest
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, layout_of, read_board
from sphinx_cli.league.adding import AddRequest
from sphinx_cli.league.confining import UNCONFINED_WARNING, require_few_readable
from sphinx_cli.league.editing import create_league, require_league_folder
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.process.sandbox import open_sandbox
from sphinx_cli.records.league import LeagueRecord
from sphinx_cli.records.secret import commitment_to, new_secret
from sphinx_cli.text import printable, shorten
from sphinx_cli.tournament.config import TournamentConfig

_TITLE_CHARS = 200
_REFUSED = {
    "duplicate": "A league refuses duplicate deals: a bot could pass a deal on to itself in another seat",
    "seed": "A league takes no seed: it draws a secret, from which the seed of each run follows",
    "gauntlet": "A league has no gauntlet: it pairs all entrants by strength",
}
_WITHOUT_EFFECT = ("out", "stop_on_forfeits")


def new_league(
    path: Path, config: TournamentConfig, title: str | None, file: Path | None, warn: Callable[[str], None]
) -> LeagueRecord:
    """Make a league with these settings, which came from `file` if there is one. Return its record."""
    require_league_folder(path)
    for key, reason in _REFUSED.items():
        if getattr(config, key):
            raise InputError(f"{reason}. Leave out --{key}, and `{key}` in the file.")
    for key in _WITHOUT_EFFECT:
        if getattr(config, key):
            warn(f"`{key}` has no effect in a league.")
    settings, secret = config.for_other_peoples_bots().settings(), new_secret()
    record = LeagueRecord(
        title=shorten(printable(title or path.resolve().name), _TITLE_CHARS),
        commitment=commitment_to(secret),
        settings=settings,
        layout=layout_of(read_board(config.board) if config.board else classic_board()),
        concurrency=config.concurrency,
        cluster=config.cluster,
        hidden=[str(file.absolute())] if file else [],
        readable=config.readable,
        allows_unconfined=not settings.sandbox,
    )
    if settings.sandbox:
        open_sandbox()  # it raises now, and not at the first entry, if it cannot confine
    else:
        warn(UNCONFINED_WARNING)
    create_league(path, record, secret)
    return record


def sources_of(config: TournamentConfig, requests: Sequence[BotRequest]) -> list[AddRequest]:
    """Return the bots of a tournament file as things to add. Raise InputError for one that cannot be kept."""
    sources = [AddRequest(path=Path(folder)) for folder in config.bot_folders]
    for request in requests:
        what = request.what if isinstance(request.what, str) else " ".join(request.what)
        if request.clock:
            raise InputError(
                f"{printable(request.name or what)}: in a league, no bot has a clock of its own."
            )
        require_few_readable([*request.readable, *config.readable])
        builtin = what if what in BUILTIN_NAMES else None
        sources.append(
            AddRequest(
                path=None if builtin else absolute(what, request.base),
                builtin=builtin,
                name=request.name,
                options=request.options,
                env=request.env,
                readable=request.readable,
            )
        )
    for source in sources:
        if source.path and not os.path.exists(source.path):
            raise InputError(
                f"{printable(str(source.path))} does not exist. A league keeps a copy of each bot, so name a "
                "folder, an archive, a source file or a built-in bot, and not a command line."
            )
    return sources
