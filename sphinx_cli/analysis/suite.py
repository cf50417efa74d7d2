"""Regression suites: text files of questions with their acceptable answers, as EPD files are in chess.

A line is `CODE ANSWER... [THEME] # NOTE`, where the theme and the note are optional. A `board` line, as in
the protocol, holds for the lines after it; before the first one, the board is the classic one.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.analysis.evaluation import evaluate
from sphinx_cli.analysis.model import mark_of
from sphinx_cli.analysis.questions import read_question
from sphinx_cli.disk import replace_file
from sphinx_cli.engine.structs import c_board
from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board
from sphinx_cli.game.actions import Action
from sphinx_cli.game.board import Board
from sphinx_cli.game.view import View
from sphinx_cli.text import decode_text, printable, shorten
from sphinx_cli.wire.from_referee import parse_board
from sphinx_cli.wire.to_bot import board_line

SHIPPED_SUITE: Final = Path(__file__).parent / "data" / "suite.txt"
_THEME: Final = re.compile(r"\[([^\[\]]*)\]")
_HEADING: Final = "# A question a line: its code, the acceptable answers, a [theme] and a # note.\n"


@frozen
class SuiteEntry:
    """A question, and the answers that pass."""

    code: str
    answers: tuple[Action, ...]  # the best first
    theme: str
    note: str
    board: Board
    line: int = 0  # in its file

    def view(self) -> View:
        """Return the question."""
        return View.from_code(self.code, self.board)


def entry_for(view: View, theme: str, note: str) -> SuiteEntry:
    """Return a question as an entry that accepts every answer which the judge would not mark."""
    chances = evaluate(view)
    ranked = sorted(chances, key=lambda action: -chances[action])
    answers = tuple(action for action in ranked if not mark_of(chances[ranked[0]] - chances[action]))
    return SuiteEntry(view.code(), answers, theme, note, view.board)


def shipped_suite() -> list[SuiteEntry]:
    """Return the instructive questions that come with Sphinx."""
    return read_suite(SHIPPED_SUITE)


def read_suite(path: Path) -> list[SuiteEntry]:
    """Return a file's questions. An InputError names the file, the line and the cause."""
    return _parse(path, _read_text(path))[0]


def add_to_suite(path: Path, entries: Iterable[SuiteEntry]) -> int:
    """Add the questions that a file lacks to its end, and return their number. The file may be new."""
    text = _read_text(path) if path.exists() else _HEADING
    present, board = _parse(path, text)
    codes, lines, added = {entry.code for entry in present}, text.splitlines(), 0
    for entry in entries:
        if entry.code not in codes:
            if entry.board != board:
                lines.append(board_line(board := entry.board).decode().strip())
            lines.append(f"{entry.code} {' '.join(entry.answers)} [{entry.theme}] # {printable(entry.note)}")
            codes.add(entry.code)
            added += 1
    line_end = "\r\n" if "\r\n" in text else "\n"
    data = (line_end.join(lines) + line_end).encode()
    if len(data) > limits.SUITE_BYTES:
        raise InputError(f"{printable(str(path))} would pass the limit of 1 MiB. Start another suite.")
    try:
        if added or not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path.resolve(), data)
    except OSError as error:
        raise InputError(f"{printable(str(path))} cannot be written: {error.strerror}.") from None
    return added


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.SUITE_BYTES + 1)
    except OSError as error:
        raise InputError(f"The suite {printable(str(path))} cannot be read: {error.strerror}.") from None
    if len(data) > limits.SUITE_BYTES:
        raise InputError(f"{printable(str(path))} is larger than a suite's limit of 1 MiB. Split it.")
    return decode_text(data)


def _parse(path: Path, text: str) -> tuple[list[SuiteEntry], Board]:
    """Return the entries, and the board that holds at the end."""
    entries, board = [], classic_board()
    for number, line in enumerate(text.splitlines(), 1):
        content, _, note = line.partition("#")
        try:
            if content.lower().split()[:1] == ["board"]:
                board = _board_of(content.lower())
            elif words := list(_words(_THEME.sub(" ", content))):
                theme = found[1].strip().lower() if (found := _THEME.search(content)) else ""
                view = read_question(words[0], board, "Put that board's `board` line before it.")
                entries.append(
                    SuiteEntry(view.code(), _answers(words[1:], view), theme, note.strip(), board, number)
                )
        except InputError as error:
            raise InputError(f"{printable(str(path))}, line {number}: {error}") from None
    return entries, board


def _words(text: str) -> Iterator[str]:
    return filter(None, re.split(r"""[\s,;"']+""", text.lower()))


def _answers(words: list[str], view: View) -> tuple[Action, ...]:
    if not words:
        raise InputError(f"Name the acceptable answers after the code, such as {view.legal[0]}.")
    for word in words:
        if word not in view.legal:
            legal = shorten(" ".join(view.legal), 300)
            raise InputError(
                f"'{printable(shorten(word, 40))}' is not a legal answer here. Those are: {legal}"
            )
    return tuple(words)


def _board_of(line: str) -> Board:
    try:
        c_board(board := parse_board(line))
    except (ValueError, LookupError):
        raise InputError("This is not a whole `board` line, as protocol/README.md describes it.") from None
    return board
