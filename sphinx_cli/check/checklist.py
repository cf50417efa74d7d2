"""The items of `sphinx check`, and the rules for which item a failure belongs to."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.check import scenarios
from sphinx_cli.check.conversation import Conversation, Dialect, Failure, Unflushed
from sphinx_cli.check.scenarios import Scenario, guesses, offers, with_unknown_lines, with_unknown_words
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.records.run import Entrant
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.wire.from_bot import split_keyword
from sphinx_cli.wire.options import Option, option_text, read_declaration

_OPTION_FORM: Final = "Declare an option as in `option name Depth type spin default 3 min 1 max 9`."


@frozen
class ChecklistItem:
    """One line of the checklist."""

    name: str
    trial: Callable[["Checker"], str | None]  # returns a remark
    fix: str  # for a failure whose symptom suggests none
    vital: bool = False  # if it fails, the later items would only fail in the same way


@frozen
class Verdict:
    """How a bot did on one item."""

    name: str
    tried: bool = True  # False after a failure that would only be repeated
    failure: Failure | None = None
    remark: str = ""  # on an item that passed
    vital: bool = False  # whether a bot that fails this item cannot play at all


class Checker:
    """Plays game after game on one process, as a run does, so that a bot that starts slowly is soon done."""

    def __init__(self, launcher: Launcher, entrant: Entrant) -> None:
        self._launcher = launcher
        self._entrant = entrant
        self._greeting: list[str] = []
        self._used: Conversation | None = None  # a process that has finished a game
        # Failures that came up during one item and belong to a later one.
        self._unflushed: Failure | None = None
        self._in_first_game: Failure | None = None
        self._in_reuse: Failure | None = None

    def verdicts(self) -> Iterator[Verdict]:
        """Try the bot, which must be built, and yield a verdict for each item in turn."""
        given_up = False
        for item in ITEMS:
            if given_up:
                yield Verdict(item.name, tried=False, vital=item.vital)
                continue
            try:
                yield Verdict(item.name, remark=item.trial(self) or "", vital=item.vital)
            except Failure as failure:
                failure.fix = failure.fix or item.fix
                given_up = item.vital or isinstance(failure, Unflushed)
                yield Verdict(item.name, failure=failure, vital=given_up)

    def other_boards(self) -> str | None:
        """Play on a bare and on a large board. As a run does, first solve them if the bot is master."""
        bare = Scenario(board=scenarios.BARE_BOARD, rounds=2)
        large = Scenario(board=scenarios.LARGE_BOARD, until=scenarios.nears_the_gate, rounds=2)
        if self._entrant.is_master:
            from sphinx_cli.opponents.master.preparation import ensure_prepared

            ensure_prepared(bare.board)
            ensure_prepared(large.board)
        return self.play(bare, large)

    def handshake(self) -> str | None:
        """Shake hands, and return the name and author that the bot gives."""
        conversation = Conversation(self._launcher, self._entrant)
        try:
            self._greeting = conversation.greet()
        except Unflushed as failure:
            self._unflushed = failure
            return None
        conversation.close()
        ids = dict(map(split_keyword, self._declared("id")))
        return " by ".join(ids[key] for key in ("name", "author") if "name" in ids and ids.get(key))

    def flushing(self) -> None:
        """Fail if an answer of the handshake or of a first game stayed in a buffer."""
        if self._unflushed:
            raise self._unflushed
        try:
            self.play(Scenario())
        except Unflushed:
            raise
        except Failure as failure:
            self._in_first_game = failure

    def two_seats(self) -> str | None:
        """Play a few rounds with two seats, and return a remark."""
        if self._in_first_game:
            raise self._in_first_game
        return self.play(Scenario(seat=2, rounds=3))

    def options(self) -> str:
        """Read the declared options, set each, and play. Return how many there are."""
        conversation = Conversation(self._launcher, self._entrant)
        conversation.greet()
        declared: dict[str, Option] = {}
        for text in self._declared("option"):
            try:
                option = read_declaration(text)
            except ValueError as problem:
                failure = Failure(f"`option {text}` cannot be used: {problem}.", _OPTION_FORM)
                raise conversation.failed(failure) from None
            declared[option.name.lower()] = option
        for name, value in self._entrant.options.items():
            try:
                declared.get(name.lower(), Option(name, "")).read(value)
            except ValueError as expected:
                failure = Failure(f"Its option {name} is set to '{value}'.", f"Set it to {expected}.")
                raise conversation.failed(failure) from None
        defaults = {
            option.name: option_text(option.default)
            for option in declared.values()
            if option.default not in (None, "")
        }
        conversation.set_options({"No Such Option": "two words"} | defaults)
        conversation.set_options(self._entrant.options)
        conversation.play(Scenario())
        conversation.close()
        if len(declared) > limits.BOT_OPTIONS:
            return f"{len(declared)} declared; Sphinx reads only the first {limits.BOT_OPTIONS}"
        return f"{len(declared)} declared" if declared else ""

    def later_version(self, dialect: Dialect) -> None:
        """Play a game in the lines that a later version of the protocol might send."""
        conversation = self._fresh(dialect)
        conversation.play(Scenario(until=offers("steal"), leaving=(2,)))
        conversation.close()

    def second_game(self) -> None:
        """Play two games in one process, and report a failure that only a used process had."""
        self.play(Scenario(seat=2), Scenario(seat=1))
        if self._in_reuse:
            raise self._in_reuse

    def quit(self) -> str:
        """Send `quit`, and return a remark on how the bot exited."""
        conversation, self._used = self._used or self._fresh(), None
        return conversation.quit()

    def end_of_input(self) -> str:
        """Close the bot's stdin, and return a remark on how it exited."""
        return self._fresh().end_input()

    def play(self, *games: Scenario) -> str | None:
        """Play these games, and return a remark if the bot resigned."""
        resigned = [self._play(scenario).resigned for scenario in games]
        return "it resigned" if any(resigned) else None

    def _play(self, scenario: Scenario) -> Conversation:
        """A game that fails on a used process and not on a fresh one belongs to `a second game`."""
        used, self._used, failure = self._used, None, None
        if used and not self._in_reuse:
            try:
                used.play(scenario)
            except Failure as error:
                failure = error
            else:
                self._used = used
                return used
        elif used:
            used.close()
        conversation = self._fresh()
        conversation.play(scenario)
        # One late answer that does not repeat is more likely caused by a busy machine.
        if failure and not scenario.timed:
            failure.message += " A fresh process played the same game without fault."
            failure.fix = ""
            self._in_reuse = failure
        self._used = conversation
        return conversation

    def _fresh(self, dialect: Dialect = bytes) -> Conversation:
        conversation = Conversation(self._launcher, self._entrant, dialect)
        conversation.greet()
        conversation.set_options(self._entrant.options)
        return conversation

    def _declared(self, keyword: str) -> list[str]:
        return [rest for word, rest in map(split_keyword, self._greeting) if word == keyword]


def _games(*games: Scenario) -> Callable[[Checker], str | None]:
    return lambda checker: checker.play(*games)


ITEMS: Final = (
    ChecklistItem(
        "handshake",
        Checker.handshake,
        "Answer `sphinx 1` with `sphinxok`, and keep running. Its stderr may say what went wrong.",
        vital=True,
    ),
    ChecklistItem("flushing", Checker.flushing, "Flush stdout after every line.", vital=True),
    ChecklistItem(
        "2 seats",
        Checker.two_seats,
        "Answer `isready` and every `go`, and ignore the lines that you have no use for.",
        vital=True,
    ),
    ChecklistItem(
        "3 seats",
        _games(Scenario(players=3, seat=3, rounds=2)),
        "`at` and `hands` have an entry for each seat.",
    ),
    ChecklistItem(
        "4 seats", _games(Scenario(players=4, seat=4, rounds=2)), "`at` and `hands` have up to four entries."
    ),
    ChecklistItem(
        "a seat that goes out",
        _games(
            Scenario(players=4, seat=2, absent=(3,), leaving=(1,), rounds=3), Scenario(leaving=(2,), rounds=2)
        ),
        "After `out S REASON`, seat S has no more turns, and its entry in `at` is `-`, not a number.",
    ),
    ChecklistItem(
        "every kind of question",
        _games(
            *(Scenario(seat=2, until=offers(kind)) for kind in ("swap", "take", "peek", "steal", "enter")),
            Scenario(seat=2, until=offers("pass"), first_deal=121),
            Scenario(until=guesses(6)),
            Scenario(until=scenarios.follows_wrong_guess, first_deal=14),
        ),
        "Handle each action in the last `legal` list; `pass` and `skip` have no colon. If you track the "
        "game, follow your own `play` lines, not your answers: this game was taken over in the middle.",
    ),
    ChecklistItem(
        "the longest legal line",
        _games(Scenario(seat=2, until=guesses(120), first_deal=25)),
        "Make room for 120 actions in `legal`, and for lines of 16 KiB.",
    ),
    ChecklistItem(
        "another board",
        Checker.other_boards,
        "Take the layout from each game's `board` line. The gate may be far past 77, a die may show more "
        "than 6, and `mummies` or `doors` may be `-`.",
    ),
    ChecklistItem(
        "keeping to the clock",
        _games(
            Scenario(clock=TimeControl(movetime_ms=200), timed=True),
            Scenario(clock=TimeControl(time_ms=500, inc_ms=10), timed=True, rounds=3),
            Scenario(clock=TimeControl()),
        ),
        "`go` has `time` and `inc`, or `movetime`, or neither. All are milliseconds, and `time` must last "
        "for the whole game, so spend only a small share of it on one answer.",
    ),
    ChecklistItem(
        "a second game",
        Checker.second_game,
        "Keep running after `gameover`, and forget the last game's seat, board and position at `newgame`.",
    ),
    ChecklistItem(
        "options", Checker.options, "Accept `setoption name N value V`, and ignore a name that you lack."
    ),
    ChecklistItem(
        "unknown lines",
        partial(Checker.later_version, dialect=with_unknown_lines),
        "Ignore a line whose first word you do not know, and compare that word whole.",
    ),
    ChecklistItem(
        "unknown keys",
        partial(Checker.later_version, dialect=with_unknown_words),
        "In `newgame`, `board`, `view` and `go`, find keys by name and skip unknown ones. In other lines, "
        "allow any version, any reason for `out`, and more words at the end.",
    ),
    ChecklistItem("quit", Checker.quit, "Exit when a line's first word is `quit`."),
    ChecklistItem(
        "end of input",
        Checker.end_of_input,
        "Exit when reading gives end of file, as it does if the referee is killed.",
    ),
)
