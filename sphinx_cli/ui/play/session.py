"""One sitting at a game: from its folder, through play, to a save or a finished log."""

import os
import shlex
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from sphinx_cli.entrants.resolve import refreshed
from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.process import system
from sphinx_cli.records.codec import Damaged, encode_game, encode_run
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.run import Entrant, Run
from sphinx_cli.records.saved_game import SavedGame, damaged_save, forget, read_saved, remember, write_saved
from sphinx_cli.records.writer import RUNS_FOLDER, RunWriter, make_run_folder, refuse_used_folder
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.referee.seat import Fault, explain
from sphinx_cli.text import printable
from sphinx_cli.ui.play.display import Display
from sphinx_cli.ui.play.host import Host
from sphinx_cli.ui.play.plain import Plain, say
from sphinx_cli.ui.play.prompt import Quit
from sphinx_cli.ui.play.screen import Screen
from sphinx_cli.ui.widgets import terminal


def start_game(run: Run, saved: SavedGame, out: Path | None, plain: bool) -> None:
    """A bot that cannot start stops this before any folder is made."""
    encode_run(run)
    if out:
        refuse_used_folder(out)
    with Launcher(run.settings) as launcher:
        run = evolve(run, bots=tuple(_prepared(launcher, entrant) for entrant in run.bots))
        can_write_here = os.access(RUNS_FOLDER if RUNS_FOLDER.exists() else ".", os.W_OK)
        parent = RUNS_FOLDER if can_write_here else system.user_folder("state") / RUNS_FOLDER
        folder = make_run_folder(out, run.kind, parent)
        with RunWriter(folder, run) as writer:
            write_saved(folder, saved)
            _sit(run, saved, writer, launcher, plain)


def continue_game(folder: Path, plain: bool, ask_all: bool) -> None:
    logs = RunFolder(folder)
    run = logs.run
    if not any(entrant.kind == "person" for entrant in run.bots):
        raise InputError(f"{folder} is a {run.kind} between bots. `sphinx resume {folder}` finishes it.")
    with RunWriter(folder) as writer, Launcher(run.settings) as launcher:
        saved = read_saved(folder)
        if any(logs.lines()):  # it was stopped between logging the game and tidying up
            writer.finish(1)
            forget(folder, run)
            print(f"That game is over. See it again with: sphinx replay {_quoted(folder)} 1")
            return
        out = {forfeit["seat"] for forfeit in saved.forfeits}
        for seat, entrant in enumerate(run.bots, 1):
            if entrant.build and seat not in out:
                launcher.build(entrant)
        _sit(run, evolve(saved, ask_all=saved.ask_all or ask_all), writer, launcher, plain)


def _prepared(launcher: Launcher, entrant: Entrant) -> Entrant:
    if entrant.kind in ("person", "builtin"):
        return entrant
    prepared = launcher.prepare(entrant)
    for warning in prepared.warnings:
        print(f"Warning: {entrant.name}: {warning}", file=sys.stderr)
    return evolve(entrant, id_name=prepared.id_name, id_author=prepared.id_author)


def _sit(run: Run, saved: SavedGame, writer: RunWriter, launcher: Launcher, plain: bool) -> None:
    folder = writer.path
    remember(folder, run)

    def save(game: SavedGame) -> str:
        write_saved(folder, game)
        return f"Saved in {printable(str(folder))}, as after every choice."

    display: Display = Screen() if not plain and terminal.can_draw() else Plain()
    bots = {
        seat: launcher.seat(refreshed(entrant))
        for seat, entrant in enumerate(run.bots, 1)
        if entrant.kind != "person"
    }
    try:
        host = Host(run, saved, bots, display, save)
    except Damaged as damage:
        raise damaged_save(folder, damage) from None
    # A terminal that closes ends the bots as Ctrl-C does.
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        with display.opened():
            record = host.play()
            writer.append(encode_game(record))
            writer.finish(1)
            forget(folder, run)
    except (Quit, EOFError):
        _say_saved(folder)
        return
    except KeyboardInterrupt:
        _say_saved(folder)
        raise
    except Fault as fault:
        why = explain(fault.message, fault.line, (), fault.stderr)
        raise SphinxError(f"A bot of this game no longer starts. Mend it; the game is kept.\n{why}") from None
    display.finish(host.final_scene(), host.verdict())
    _say_logged(run, record, folder, say if isinstance(display, Plain) else print)


def _say_saved(folder: Path) -> None:
    with suppress(OSError):  # the terminal may be gone
        print(f"The game is saved in {_quoted(folder)}.\nTake it up again with: sphinx play --continue")


def _say_logged(run: Run, record: GameRecord, folder: Path, tell: Callable[[str], None]) -> None:
    for out in record["forfeits"]:
        entrant = run.bots[out["seat"] - 1]
        if entrant.kind != "person":
            legal = out["legal"] if out["reason"] == "illegal" else ()
            why = explain(out["message"], out["line"], legal, out["stderr"])
            tell(f"{printable(entrant.name)} forfeited ({out['reason']}): {why}")
    print(f"See it again: sphinx replay {_quoted(folder)} 1")
    winner = record["result"]["winner"]
    opponents = [entrant.builtin for entrant in run.bots if entrant.kind != "person"]
    if (
        winner
        and run.bots[winner - 1].kind == "person"
        and opponents
        and set(opponents) <= set(BUILTIN_NAMES[:-1])
    ):
        strongest = max(BUILTIN_NAMES.index(name) for name in opponents if name)
        print(f"For a harder game: sphinx play {BUILTIN_NAMES[strongest + 1]}")


def _quoted(folder: Path) -> str:
    return printable(shlex.quote(str(folder)))
