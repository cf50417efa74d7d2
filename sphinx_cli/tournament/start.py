"""A new run: from a plan to a folder full of games."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from attrs import evolve, frozen

from sphinx_cli.entrants.fingerprint import fingerprint
from sphinx_cli.entrants.resolve import BotRequest, BrokenBot, resolve_field
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, layout_of, read_board
from sphinx_cli.game.deal import new_seed
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.run import Entrant, Run, Sprt
from sphinx_cli.records.writer import RUNS_FOLDER, RunWriter, make_run_folder, refuse_used_folder
from sphinx_cli.tournament.config import TournamentConfig
from sphinx_cli.tournament.executors.base import Executor
from sphinx_cli.tournament.executors.selection import executor_for
from sphinx_cli.tournament.field import apply_option_flags, check_field, refuse_too_many
from sphinx_cli.tournament.resume import resume_advice
from sphinx_cli.tournament.runner import RunListener, Runner


@frozen(kw_only=True)
class Order:
    kind: Literal["tournament", "match"]
    plan: TournamentConfig
    requests: Sequence[BotRequest]
    option_flags: Sequence[str] = ()
    sprt: Sprt | None = None
    plan_file: Path | None = None
    dialogue: bool = False


def start_run(order: Order, observer: RunListener) -> Path:
    """Nothing is written until every bot has shaken hands."""
    plan = order.plan
    out = None if plan.out is None else Path(plan.out)
    if out:
        refuse_used_folder(out)
    run, broken = _draft(order, observer)
    with executor_for(
        run.settings, plan.concurrency, plan.cluster, order.dialogue, observer.warn
    ) as executor:
        ready = _prepare(run, broken, executor, observer)
        _refuse_or_skip(broken, order, observer)
        run = evolve(run, bots=tuple(ready))
        check_field(run)
        path = make_run_folder(out, order.kind)
        run = evolve(run, hidden=(*run.hidden, str(path.absolute())))
        with RunWriter(path, run) as writer, resume_advice(path, plan.cluster, observer):
            runner = Runner(RunFolder(path), writer, observer)
            runner.play(executor, run)
            runner.finish()
    return path


def _draft(order: Order, observer: RunListener) -> tuple[Run, list[BrokenBot]]:
    plan = order.plan
    refuse_too_many(order.requests)
    board = read_board(plan.board) if plan.board else classic_board()
    entrants, broken = resolve_field(order.requests, observer.warn)
    entrants = apply_option_flags(entrants, order.option_flags, [bot.name for bot in broken])
    secrets = [RUNS_FOLDER, *filter(None, [order.plan_file]), *map(Path, plan.bot_folders)]
    run = Run(
        kind=order.kind,
        seed=plan.seed or new_seed(),
        settings=plan.settings(order.sprt),
        layout=layout_of(board),
        bots=tuple(entrants),
        board_file=plan.board and str(Path(plan.board).absolute()),
        concurrency=plan.concurrency,
        hidden=tuple(str(path.absolute()) for path in secrets),
    )
    if len(entrants) < run.settings.players:
        _refuse(broken, order)
    if not broken:
        check_field(run)
    return run, broken


def _prepare(run: Run, broken: list[BrokenBot], executor: Executor, observer: RunListener) -> list[Entrant]:
    """The bots that can play. The others are added to `broken`."""
    observer.preparing(len(run.bots))
    # The trial needs no gauntlet, whose bot may be among the broken.
    results = executor.prepare(evolve(run, settings=evolve(run.settings, gauntlet=None, games=run.settings.players)))
    ready = []
    for bot in run.bots:
        try:
            if isinstance(result := results[bot.name], BrokenBot):
                raise result
            ready.append(
                evolve(bot, id_name=result.id_name, id_author=result.id_author, files=fingerprint(bot))
            )
        except BrokenBot as error:
            broken.append(error)
            continue
        for warning in result.warnings:
            observer.warn(f"{bot.name}: {warning}")
    return ready


def _refuse_or_skip(broken: list[BrokenBot], order: Order, observer: RunListener) -> None:
    if not order.plan.skip_broken:
        _refuse(broken, order)
    for bot in broken:
        observer.warn(f"Left out: {bot}")


def _refuse(broken: list[BrokenBot], order: Order) -> None:
    if broken:
        can_skip = order.kind == "tournament" and not order.plan.skip_broken
        mend = "`sphinx check BOT` helps to find the fault" + (
            "; --skip-broken plays without them." if can_skip else "."
        )
        raise InputError("\n".join([*map(str, broken), f"No game was played. {mend}"]))
