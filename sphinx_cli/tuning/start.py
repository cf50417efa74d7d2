"""A new tuning: from what the user asked for to a folder that describes it."""

from collections.abc import Sequence
from pathlib import Path

from attrs import evolve, frozen

from sphinx_cli.entrants.resolve import resolve_bots
from sphinx_cli.entrants.versions import recorded
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, layout_of, read_board
from sphinx_cli.game.deal import new_seed
from sphinx_cli.process.system import quote_command
from sphinx_cli.records.run import Run
from sphinx_cli.records.writer import RUNS_FOLDER, make_run_folder, refuse_used_folder
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.text import printable
from sphinx_cli.tournament.bot_flags import BotFlags
from sphinx_cli.tournament.config import TournamentConfig, whole_rotations
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.relocation import stored_path
from sphinx_cli.tournament.warm_up import after_handshake, pinned, prepare_board
from sphinx_cli.tuning.folder import Tuning, TuningPlan, is_tuning, next_leg, open_tuning
from sphinx_cli.tuning.parameters import Parameter, parameters_of, read_parameter_file

DEFAULT_GAMES = 2000


@frozen(kw_only=True)
class TuningRequest:
    """A tuning as the command line asks for it."""

    bot: str
    opponents: Sequence[str]
    parameters: Sequence[str]  # the `--param` flags
    parameter_file: Path | None
    bot_flags: BotFlags
    check_games: int | None
    config: TournamentConfig


def start_tuning(request: TuningRequest, listener: RunListener) -> Tuning:
    """Return a new tuning, or the one in `--out` if the same request began it. No game is played."""
    config = request.config
    out = None if config.out is None else Path(config.out)
    if out and not is_tuning(out):
        refuse_used_folder(out)
    in_file = read_parameter_file(request.parameter_file) if request.parameter_file else {}
    draft = _draft(request, listener)
    listener.preparing(len(draft.bots))
    draft = evolve(draft, bots=tuple(pinned(bot, draft) for bot in draft.bots))
    with Launcher(draft.settings, draft.bots, draft.hidden) as launcher:
        greeting = launcher.greet(draft.bots[0])
        for entrant in draft.bots:
            for warning in launcher.prepare(entrant).warnings:
                listener.warn(f"{entrant.name}: {warning}")
    bot, *opponents = (after_handshake(bot, is_new=True) for bot in draft.bots)
    plan = _plan(request, bot.name, parameters_of(request.parameters, greeting, bot.options, in_file))
    trials = [evolve(bot, name=bot.name + sign) for sign in "+-"]
    for opponent in opponents:
        if opponent.name in (trial.name for trial in trials):
            raise InputError(f"Tuning needs the name {opponent.name}. Rename that opponent, as in NAME=BOT.")
    template = prepare_board(evolve(draft, bots=(*trials, *opponents)), listener)
    if out and is_tuning(out):
        return _same_tuning(open_tuning(out), plan, template, config.seed)
    path = make_run_folder(out, "tune")
    template = recorded(template, path)
    tuning = Tuning(path, plan, evolve(template, hidden=(*template.hidden, stored_path(path))))
    tuning.save()
    return tuning


def _draft(request: TuningRequest, listener: RunListener) -> Run:
    config = request.config
    settings = evolve(config.settings(), duplicate=True, luck_adjusted=config.luck_adjusted is not False)
    return Run(
        kind="tune",
        seed=config.seed or new_seed(),
        settings=evolve(settings, games=settings.players),
        layout=layout_of(read_board(config.board) if config.board else classic_board()),
        bots=tuple(
            request.bot_flags.applied_to(resolve_bots([request.bot, *request.opponents], listener.warn))
        ),
        concurrency=config.concurrency,
        hidden=(stored_path(RUNS_FOLDER),),
    )


def _plan(request: TuningRequest, name: str, parameters: tuple[Parameter, ...]) -> TuningPlan:
    leg = next_leg((), request.config.games or DEFAULT_GAMES, len(parameters), len(request.opponents))
    check_games = whole_rotations(request.check_games or leg.check_games, 2)
    return TuningPlan(
        bot=name, parameters=parameters, steps=leg.steps, games=leg.games, check_games=check_games
    )


def _same_tuning(stored: Tuning, plan: TuningPlan, template: Run, seed: str | None) -> Tuning:
    def essence(run: Run) -> object:
        bots = [(bot.name, bot.command, bot.options, bot.copy and bot.copy.digest) for bot in run.bots]
        return run.settings, run.board, bots

    first_plan = evolve(stored.plan, format=plan.format, extensions=())
    if (first_plan, essence(stored.template)) != (plan, essence(template)) or seed not in (
        None,
        stored.template.seed,
    ):
        command = quote_command(["sphinx", "resume", str(stored.path)])
        raise InputError(
            printable(
                f"{stored.path} already holds another tuning, which is never overwritten. "
                f"Choose another --out. If that one was interrupted, `{command}` finishes it, and "
                "with --games it plays more."
            )
        )
    return stored
