"""A new tournament or match: from what the user asked for to a folder full of games."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from attrs import evolve, frozen

from sphinx_cli import limits
from sphinx_cli.entrants.resolve import BotRequest, BrokenBot, resolve_field
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, layout_of, read_board
from sphinx_cli.game.deal import new_seed
from sphinx_cli.records.run import Run, Sprt
from sphinx_cli.records.writer import RUNS_FOLDER
from sphinx_cli.tournament.bot_flags import BotFlags
from sphinx_cli.tournament.config import TournamentConfig
from sphinx_cli.tournament.field import checked_field, missing_readable, refuse_too_many
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.relocation import stored_path
from sphinx_cli.tournament.schedules.sizing import size_warnings, with_pairings
from sphinx_cli.tournament.session import NewRun, PlayOptions

SAFE_SEED_CHARS = 20


@frozen(kw_only=True)
class RunRequest:
    """A tournament or a match, as the command line and the tournament file ask for it."""

    kind: Literal["tournament", "match"]
    config: TournamentConfig
    bots: Sequence[BotRequest]
    bot_flags: BotFlags
    sprt: Sprt | None = None
    config_file: Path | None = None
    dialogue: bool = False


def start_run(request: RunRequest, listener: RunListener) -> Path:
    """Play a new run, and return its folder. Nothing is written until every bot has shaken hands."""
    config = request.config
    draft, unresolved = draft_run(request, listener)
    options = PlayOptions(
        concurrency=config.concurrency,
        cluster=config.cluster,
        stop_on_forfeits=bool(config.stop_on_forfeits),
        dialogue=request.dialogue,
    )
    with NewRun(draft, None if config.out is None else Path(config.out), options, listener) as new:
        field = new.warm_up()
        broken = [*unresolved, *field.broken]
        if not config.skip_broken:
            _refuse(broken, request)
        for bot in broken:
            listener.warn(f"Left out: {bot}")
        path = new.store(with_pairings(checked_field(evolve(field.run, bots=field.ready), _names(broken))))
        new.play()
    return path


def draft_run(request: RunRequest, listener: RunListener) -> tuple[Run, list[BrokenBot]]:
    """Return the run as it would be if all its bots start, and the bots that could not even be resolved."""
    config = request.config
    refuse_too_many(request.bots)
    if (most := max((len(set(bot.readable)) for bot in request.bots), default=0)) > limits.READABLE_PATHS:
        raise InputError(
            f"readable: one bot's paths and those for all bots make {most:,}, and the limit is "
            f"{limits.READABLE_PATHS:,}. Name their folder."
        )
    settings = config.settings(request.sprt)
    board = read_board(config.board) if config.board else classic_board()
    entrants, broken = resolve_field(request.bots, listener.warn)
    if len(entrants) < settings.players:
        _refuse(broken, request)
    secrets: list[str | Path] = [RUNS_FOLDER, *filter(None, [request.config_file]), *config.bot_folders]
    run = Run(
        kind=request.kind,
        seed=config.seed or new_seed(),
        settings=settings,
        layout=layout_of(board),
        bots=tuple(request.bot_flags.applied_to(entrants, _names(broken))),
        board_file=config.board and stored_path(config.board),
        concurrency=config.concurrency,
        hidden=tuple(map(stored_path, secrets)),
    )
    if settings.gauntlet and set(settings.gauntlet) <= set(_names(broken)):
        _refuse(broken, request)
    run = checked_field(run, _names(broken))
    for warning in (*size_warnings(run), *_secrecy_warnings(run), *missing_readable(run)):
        listener.warn(warning)
    return run, broken


def _secrecy_warnings(run: Run) -> Iterator[str]:
    """Yield the ways in which a confined bot could still learn a deal."""
    if not run.settings.sandbox:
        return
    if len(run.seed) < SAFE_SEED_CHARS:
        yield (
            "The seed is short. A bot can try seeds until one gives the dice that it has seen, and then "
            f"knows every deal, even in the sandbox. Leave out --seed, or use {SAFE_SEED_CHARS} or more "
            "random characters."
        )
    if run.settings.duplicate:
        yield (
            "With duplicate deals each deal is played more than once, so bots that work together could pass "
            "on what they saw, even in the sandbox. For bots that you do not trust, use --no-duplicate."
        )


def _names(broken: Sequence[BrokenBot]) -> list[str]:
    return [bot.name for bot in broken]


def _refuse(broken: Sequence[BrokenBot], request: RunRequest) -> None:
    if broken:
        can_skip = request.kind == "tournament" and not request.config.skip_broken
        fix = "`sphinx check BOT` helps to find the fault" + (
            "; --skip-broken plays without them." if can_skip else "."
        )
        raise InputError("\n".join([*map(str, broken), f"No game was played. {fix}"]))
