"""The bot's end of the protocol, for a bot that is one function."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from contextvars import ContextVar
from functools import partial
from typing import TextIO, TypeAlias, TypeVar

from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.view import View
from sphinx_cli.wire.from_referee import GameTracker
from sphinx_cli.wire.options import Option, OptionValue

Choose: TypeAlias = Callable[[View], Action]
Parsed = TypeVar("Parsed")

_referee: ContextVar[TextIO | None] = ContextVar("referee", default=None)


def info(text: str) -> None:
    """Send an `info` line, which the log keeps with the next action. Outside `run` it does nothing."""
    if referee := _referee.get():
        referee.write(f"info {' '.join(text.split())}\n")


def run(
    choose: Choose,
    *,
    name: str = "",
    author: str = "",
    options: Sequence[Option] = (),
    prepare: Callable[[Board], object] | None = None,
) -> None:
    """Play on stdin and stdout until `quit` or the end of input. `print` goes to stderr meanwhile.

    `prepare` is called before every game, off the clock.
    """
    referee = sys.stdout
    token = _referee.set(referee)
    ids = [f"id {key} {value}" for key, value in (("name", name), ("author", author)) if value]
    greeting = "\n".join([*ids, *(option.line() for option in options), "sphinxok"])
    values = {option.name: False if option.default is None else option.default for option in options}
    game: GameTracker | None = None

    def say(line: str) -> None:
        referee.write(line + "\n")
        referee.flush()

    try:
        with redirect_stdout(sys.stderr):
            for line in sys.stdin.buffer:
                match words := line.decode(errors="replace").split():
                    case ["quit", *_]:
                        break
                    case ["sphinx", *_]:
                        say(greeting)
                    case ["setoption", "name", *rest]:
                        values = values | _setting(options, " ".join(rest))
                    case ["newgame", *_]:
                        game = _unless_malformed(GameTracker, words)
                    case ["isready", *_]:
                        if prepare and game and game.board:
                            prepare(game.board)
                        say("readyok")
                    case ["go", *_] if game:
                        if view := _unless_malformed(partial(game.view, options=values), words):
                            say(f"bestmove {choose(view)}")
                    case [_, *_] if game:
                        _unless_malformed(game.read, words)
    finally:
        _referee.reset(token)


def _unless_malformed(read: Callable[[list[str]], Parsed], words: list[str]) -> Parsed | None:
    """Return what `read` makes of a line, or warn that it is wrong, as one typed by hand may be."""
    try:
        return read(words)
    except (ValueError, LookupError) as error:
        print(f"ignored, as it does not follow the protocol ({error!r}): {' '.join(words)}")
        return None


def _setting(options: Sequence[Option], text: str) -> dict[str, OptionValue]:
    name, _, value = f"{text} ".partition(" value ")
    for option in options:
        if option.name.lower() == name.strip().lower():
            try:
                return {option.name: option.read(value.strip())}
            except ValueError as expected:
                print(f"option {option.name} is unchanged: it must be {expected}")
    return {}
